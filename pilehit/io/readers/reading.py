"""Files to strikes: runs their readers, keeps their failures apart, and groups their hits."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing

from pilehit.engine import limits
from pilehit.engine.errors import UserError
from pilehit.engine.grouping import Group, Grouper
from pilehit.engine.jobs import Progress
from pilehit.engine.strikes import Hit, Strike
from pilehit.io.readers.formats import reader_for, series_of
from pilehit.io.readers.recording import Reading, Record, Recording

SETTLE_S = 5.0  # a hit is written when it ends, which is at most about a second after its time


def read_strikes(recording: Recording) -> list[Strike]:
    """All strikes of one file."""
    strikes = [item.strike for item in read_records([recording]) if isinstance(item, Record)]
    if recording.failure:
        raise recording.failure
    return strikes


def read_records(recordings: Sequence[Recording]) -> Generator[Record | Progress, None, None]:
    """The strikes of several files. A bad file gets its `failure`, and the others go on."""
    series = _Series(None)
    for number, recording in enumerate(recordings):
        message = f"Reading {recording.path.name}"
        yield Progress(number / len(recordings), message)
        with closing(_guarded(recording)) as items:
            for item in items:
                if isinstance(item, Progress):
                    yield Progress((number + (item.fraction or 0)) / len(recordings), message)
                elif isinstance(item, Record):
                    yield from series.flush()
                    yield item
                elif item:
                    if not series.includes(recording):
                        yield from series.flush()
                        series = _Series(recording)
                    yield from series.add(item, recording.path.name)
    yield from series.flush()


def _guarded(recording: Recording) -> Reading:
    path = recording.path
    try:
        size = path.stat().st_size
        limits.FILE_BYTES.check(size)
        if not size:
            raise UserError("the file is empty")
        reader = reader_for(path)
        if reader is None:
            raise UserError("this kind of file is not supported")
        yield from reader.read(recording)
    except UserError as error:
        is_named = str(error).startswith(path.name)
        recording.failure = error if is_named else type(error)(f"{path.name}: {error}")
    except OSError as error:
        recording.failure = UserError(f"{path.name}: {error.strerror or error}")
    except MemoryError:
        recording.failure = UserError(f"{path.name}: there is not enough memory to read it")
    except ModuleNotFoundError as error:
        recording.failure = UserError(f"{path.name}: to read it, run: pip install {error.name}")


class _Series:
    """Files in a row whose hits are on one clock, so that a strike may span several."""

    def __init__(self, first: Recording | None) -> None:
        self._clock = first and _clock(first)
        self._started_at = first.started_at if first else None
        self._grouper = Grouper(SETTLE_S)
        self._files: dict[tuple[int, float | None], str] = {}  # of the hits that wait

    def includes(self, recording: Recording) -> bool:
        return self._clock == _clock(recording)

    def add(self, hits: list[Hit], file: str) -> Iterator[Record]:
        self._files.update({(hit.channel, hit.crossing_s): file for hit in hits})
        self._grouper.add(hits)
        return map(self._record, self._grouper.settled(hits[-1].crossing_s or 0))

    def flush(self) -> Iterator[Record]:
        return map(self._record, self._grouper.flush())

    def _record(self, group: Group) -> Record:
        file, *others = [self._files.pop((hit.channel, hit.crossing_s), "") for hit in group.hits]
        time_s = group.hits[0].crossing_s or 0
        recorded_at = None if self._started_at is None else self._started_at + time_s
        strike = Strike(group.hits, file, recorded_at=recorded_at)
        return Record(strike, other_files=frozenset(others) - {file}, is_late=group.is_late)


def _clock(recording: Recording) -> tuple[str, float | None]:
    return series_of(recording.path.name), recording.started_at
