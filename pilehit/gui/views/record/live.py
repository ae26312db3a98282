"""The recording as a job, which also prepares the latest strike for the screen."""

import time
from contextlib import closing
from dataclasses import dataclass

from pilehit.engine.errors import UserError
from pilehit.engine.jobs import Job, Progress, finish
from pilehit.engine.locating.results import Locations
from pilehit.engine.locating.run import Run
from pilehit.engine.site.guide import Outcome
from pilehit.gui.widgets.lanes import Lane, marked_lanes
from pilehit.io.locating import KIND, current_run
from pilehit.io.recording.bookmark import Bookmark
from pilehit.io.recording.news import Mode, Saved
from pilehit.io.recording.recorder import Recorder
from pilehit.io.session import Entry, Session
from pilehit.io.sources import SOURCES

DRAWING_SHARE = 0.15  # of the time, at most: in a flood, saving comes first


@dataclass(frozen=True)
class Picture:
    index: int
    lanes: list[Lane]
    located: Locations | None
    problem: str = ""  # why the locator cannot be used


def record(kind: str, address: str, session: Session) -> Job[None]:
    """Its first detail is the `Recorder`; then come that one's news, and pictures."""
    # A test that is under way goes on at once, so that strikes made during a crash count.
    is_counting = Bookmark.of(session).is_counting or kind == "replay"
    mode = Mode.STRIKING if is_counting else Mode.PAUSED
    recorder, painter = Recorder(SOURCES[kind].make(address, session), mode), _Painter(session)
    yield Progress(None, detail=recorder)
    latest: Saved | None = None
    due_at = 0.0
    with closing(recorder.run()) as job:
        for progress in job:
            yield progress
            if isinstance(progress.detail, Saved):
                latest = progress.detail
            is_newest = latest and latest.index == len(session.labels) - 1
            if latest and is_newest and (began := time.monotonic()) >= due_at:
                picture, latest = painter.picture(latest), None
                due_at = began + (time.monotonic() - began) / DRAWING_SHARE
                yield Progress(None, detail=picture)


class _Painter:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._loaded: tuple[Entry | None, Run | None] = (None, None)

    def picture(self, saved: Saved) -> Picture:
        session, index = self._session, saved.index
        strike = session.strikes[index]
        lanes = marked_lanes(strike, session.setup)
        try:
            if (entry := session.current(KIND)) != self._loaded[0]:
                self._loaded = entry, current_run(session)
            run = self._loaded[1] if saved.verdict.outcome is Outcome.ACCEPTED else None
            located = finish(run.locate([strike], session.setup)) if run else None
            return Picture(index, lanes, located)
        except UserError as error:
            return Picture(index, lanes, None, str(error))
