"""The waveforms of the selected strike, read beside the window and ahead of the user."""

from collections.abc import Callable, Sequence
from typing import Any

from pilehit.engine.edits import Arrival, Change
from pilehit.engine.jobs import Job, Progress
from pilehit.gui.document import Document, Topic
from pilehit.gui.view import View
from pilehit.gui.widgets.basics import column
from pilehit.gui.widgets.lanes import CLEAR, Lane, Lens, lanes_of, with_marks
from pilehit.gui.widgets.waveforms import Waveforms
from pilehit.gui.workers import Worker
from pilehit.io.session import Session

NO_STRIKE = "Select a strike to see its waveforms."
NOT_HEARD = "There is nothing to show of this strike for these sensors."
NO_WAVEFORMS = "This strike is a row of ready-made features, and has no waveforms."


class SelectedWaveforms(View):
    watches = Topic.STRIKES | Topic.SETUP | Topic.ARRIVALS | Topic.SELECTION

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.strike: int | None = None  # the one on the screen
        self.lens = CLEAR
        self.neighbours: Callable[[int], Sequence[int]] = lambda strike: (strike + 1, strike - 1)
        self.plot = Waveforms()
        self.plot.arrivals_movable = document.session.writable
        self.plot.arrival_moved.connect(self._correct)
        self.setLayout(column(self.plot))
        self._ready: dict[int, list[Lane]] = {}
        self._reading: tuple[int, Worker] | None = None

    def set_lens(self, lens: Lens) -> None:
        self.lens = lens
        self.invalidate()

    def refresh(self, changed: Topic) -> None:
        current = self.document.current
        is_outdated = changed != Topic.SELECTION
        if is_outdated:
            self._ready = {}  # a job that is still running fills the old one
        if self._reading and (is_outdated or current not in (self._reading[0], *self._ready)):
            self._reading[1].cancel()
        if current is None:
            self._show(None, [])
        elif current in self._ready:
            self._show(current, self._ready[current])
        self._read_next()

    def _read_next(self) -> None:
        current, session = self.document.current, self.document.session
        if self._reading or current is None or self.document.is_closing:
            return
        wanted = [s for s in (current, *self.neighbours(current)) if 0 <= s < len(session.labels)]
        for strike in set(self._ready) - set(wanted):
            del self._ready[strike]
        if (missing := next((s for s in wanted if s not in self._ready), None)) is not None:
            self._read(missing)

    def _read(self, strike: int) -> None:
        ready = self._ready

        def show(lanes: Any) -> None:
            if lanes is not None and strike == self.document.current and ready is self._ready:
                self._show(strike, lanes)

        def keep(lanes: list[Lane]) -> None:
            ready[strike] = lanes
            show(lanes)

        def go_on() -> None:
            self._reading = None
            self._read_next()

        job = _prepare(self.document.session, strike, self.lens)
        worker = self.document.run("", job, keep, lambda step: show(step.detail))
        worker.failed.connect(lambda _: keep([]))
        worker.ended.connect(go_on)
        self._reading = strike, worker

    def _show(self, strike: int | None, lanes: list[Lane]) -> None:
        self.strike = strike
        has_hits = strike is not None and not lanes and self.document.session.hit_counts[strike]
        message = NOT_HEARD if has_hits else NO_WAVEFORMS
        self.plot.show_lanes(lanes, NO_STRIKE if strike is None else message)

    def _correct(self, channel: int, time_s: float) -> None:
        if self.strike is not None:
            description = f"Correct the arrival of strike {self.strike + 1}, channel {channel}"
            change = Change(arrivals=(Arrival(self.strike, channel, time_s),))
            if not self.document.edit(description, change):
                self.refresh(Topic.ARRIVALS)


def _prepare(session: Session, index: int, lens: Lens) -> Job[list[Lane]]:
    strike, setup = session.strikes[index], session.setup
    lanes = lanes_of(strike, setup, lens)
    yield Progress(None, detail=lanes)
    marked = []
    for lane in lanes:
        marked.append(with_marks(lane, strike, setup))
        yield Progress(None)
    return marked
