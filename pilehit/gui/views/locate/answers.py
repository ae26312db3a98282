"""Keeps located strikes up to date, at the cost of those that changed."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pilehit.engine.arrays import Ints
from pilehit.engine.errors import UserError
from pilehit.engine.jobs import Job
from pilehit.engine.locating.results import Locations
from pilehit.gui.document import Document
from pilehit.io.locating import current_run, locate
from pilehit.io.session import Entry, Session

FEW_STRIKES = 50  # so many can be read at once; after more have changed, all are located again


@dataclass(frozen=True)
class Question:
    """All that the answers depend on."""

    locator: Entry | Path | None  # a run of this session, or another session
    setup: object
    hit_counts: tuple[int, ...]
    corrected: tuple[int, ...]

    @classmethod
    def of(cls, document: Document, model_path: Path | None) -> "Question":
        session, setup = document.session, document.session.setup
        sensors = [replace(sensor, name="", group="") for sensor in setup.sensors]
        return cls(
            model_path or session.current("locator"),
            (sensors, setup.pile_height_m, setup.pile_diameter_m),
            tuple(session.hit_counts.tolist()),
            tuple(document.corrected),
        )

    def changed_since(self, old: "Question") -> Ints:
        """The strikes whose answers to the old question no longer hold."""
        is_changed, count = np.ones(len(self.hit_counts), bool), len(old.hit_counts)
        if (self.locator, self.setup) == (old.locator, old.setup) and count <= len(is_changed):
            is_changed[:count] = np.not_equal(self.hit_counts[:count], old.hit_counts)
            is_changed[list(self.corrected[len(old.corrected) :])] = True
        return np.flatnonzero(is_changed)


@dataclass(frozen=True)
class Answers:
    question: Question
    locations: Locations


def answer(session: Session, question: Question, old: Answers | None) -> Job[Answers]:
    if isinstance(question.locator, Path):
        with Session.open(question.locator) as model:
            return Answers(question, (yield from _locate(session, model, question, old)))
    return Answers(question, (yield from _locate(session, session, question, old)))


def _locate(
    session: Session, model: Session, question: Question, old: Answers | None
) -> Job[Locations]:
    count = len(question.hit_counts)
    changed = question.changed_since(old.question) if old else np.arange(count)
    if old and len(changed) < min(count, FEW_STRIKES) and (run := current_run(model)):
        strikes = [session.strikes[strike] for strike in changed.tolist()]
        with suppress(UserError):  # among the others, an unsuited strike only gets a warning
            fresh = yield from run.locate(strikes, session.setup)
            return _patched(old.locations, fresh, changed, count)
    return (yield from locate(session, model))


def _patched(old: Locations, fresh: Locations, changed: Ints, count: int) -> Locations:
    both, rows = Locations.joined(old.axes, [old, fresh]), np.arange(count)
    rows[changed] = len(old.warnings) + np.arange(len(changed))
    lengths = {name: getattr(both, name)[rows] for name in ("position_m", "low_m", "high_m")}
    texts = {
        name: tuple(map(getattr(both, name).__getitem__, rows))
        for name in ("warnings", "sides", "piles")
    }
    return replace(both, **lengths, **texts)
