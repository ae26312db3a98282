"""Training a session's locator, and locating a session's strikes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pilehit.engine.errors import UserError
from pilehit.engine.jobs import Job
from pilehit.engine.locating.results import PRESETS, Locations, Options
from pilehit.engine.locating.run import Run
from pilehit.engine.locating.training import train
from pilehit.io.session import Session

KIND = "locator"
DEFAULT_OPTIONS = Options()


def train_locator(session: Session, options: Options = DEFAULT_OPTIONS) -> Job[Run]:
    """Train, and keep the run in the session."""
    dataset = session.dataset()
    with _naming(session):
        run = yield from train(dataset, options)
    title = f"{PRESETS[options.preset]}, {options.trainer}, {run.strikes} strikes"
    session.keep(KIND, title, run, made_from=dataset)
    return run


def current_run(session: Session) -> Run | None:
    entry = session.current(KIND)
    return session.load(entry, Run) if entry else None


def locate(session: Session, model_session: Session | None = None) -> Job[Locations]:
    """Every strike of the session, by the model session's current run."""
    model_session = model_session or session
    if (run := current_run(model_session)) is None:
        raise UserError(f"{model_session.path.name}: it has no locator; train it first")
    with _naming(session):
        return (yield from run.locate(session.strikes, session.setup))


def location_header(locations: Locations) -> list[str]:
    lengths = [f"{end}_{a.column}" for a in locations.axes for end in ("predicted", "low", "high")]
    named = (("predicted_side", locations.sides), ("predicted_pile", locations.piles))
    return ["strike", "file", *lengths, "warning", *(name for name, texts in named if any(texts))]


def location_rows(session: Session, locations: Locations) -> list[dict[str, object]]:
    columns: list[Sequence[object]] = [range(1, len(locations.warnings) + 1), session.files]
    for index, axis in enumerate(locations.axes):
        for lengths_m in (locations.position_m, locations.low_m, locations.high_m):
            columns.append(axis.from_metres(lengths_m[:, index]).round(5).tolist())
    columns += [locations.warnings, *filter(any, (locations.sides, locations.piles))]
    header = location_header(locations)
    return [dict(zip(header, row, strict=True)) for row in zip(*columns, strict=False)]


@contextmanager
def _naming(session: Session) -> Iterator[None]:
    """Put the session's name on the engine's refusals, as the engine knows no files."""
    try:
        yield
    except UserError as error:
        if session.path.name in str(error):
            raise
        raise UserError(f"{session.path.name}: {error}") from error
