"""The open session, as every view shares it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import Flag, auto
from typing import Any

from PySide6.QtCore import QObject, Signal

from pilehit.engine.edits import Change, Edit
from pilehit.engine.errors import UserError
from pilehit.engine.jobs import Job, Progress, T
from pilehit.gui.history import History, Step
from pilehit.gui.workers import Worker, Workers
from pilehit.io.session import Session

KINDS_WITH_A_CHOICE = ("locator", "diagnoser")


class Topic(Flag):
    """What has changed."""

    STRIKES = auto()
    LABELS = auto()
    SETUP = auto()
    ARRIVALS = auto()
    ENTRIES = auto()
    SELECTION = auto()
    ALL = STRIKES | LABELS | SETUP | ARRIVALS | ENTRIES | SELECTION


NOTHING = Topic(0)


class Document(QObject):
    changed = Signal(object)  # a Topic, or several joined
    said = Signal(str)  # news for the user
    failed = Signal(object)  # an exception to show
    view_requested = Signal(str)  # a tab's title
    command_requested = Signal(str)  # a name in the table of actions

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.history = History()
        self.is_closing = False
        self.selection: tuple[int, ...] = (0,) if session.labels else ()
        self.workers = Workers(self)
        self.workers.polled.connect(self.sync)
        self._seen = self._state()

    @property
    def current(self) -> int | None:
        """The selected strike whose waveforms are shown."""
        return self.selection[0] if self.selection else None

    def select(self, strikes: Iterable[int]) -> None:
        selection = tuple(map(int, strikes))
        if selection != self.selection:
            self.selection = selection
            self.changed.emit(Topic.SELECTION)

    def edit(self, description: str, change: Change) -> bool:
        """Save a change as one step of undo. If that is refused, tell the user and give False."""
        with self.reporting():
            edit = self.session.edit(description, change)
            self.history.record(Step(edit, self.selection))
            self._announce(edit)
            return True
        return False

    def undo(self) -> None:
        if self.history.done:
            self._travel(self.history.undo, "Undone")

    def redo(self) -> None:
        if self.history.undone:
            self._travel(self.history.redo, "Redone")

    def run(
        self,
        title: str,
        job: Job[T],
        on_finished: Callable[[T], object] | None = None,
        on_progress: Callable[[Progress], object] | None = None,
    ) -> Worker:
        """Run a job beside the window. What it writes is announced, and a failure is shown."""
        worker = self.workers.start(title, job)
        worker.failed.connect(self.failed)
        if on_finished:
            worker.finished.connect(on_finished)
        if on_progress:
            worker.progressed.connect(on_progress)
        return worker

    def sync(self, topics: Topic = NOTHING) -> None:
        """Announce whatever was written to the session since the last call."""
        before, self._seen = self._seen, self._state()
        for topic, value in self._seen.items():
            if value is not before[topic] and value != before[topic]:
                topics |= topic
        if not self.selection and Topic.STRIKES in topics:
            self.selection = (0,)
            topics |= Topic.SELECTION
        if topics:
            self.changed.emit(topics)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show bad input or a refused write to the user, and leave the block."""
        try:
            yield
        except (UserError, OSError) as error:
            self.failed.emit(error)

    def close(self) -> None:
        self.is_closing = True
        self.workers.stop()
        self.session.close()

    def _travel(self, move: Callable[[Callable[[Edit], object]], Step], verb: str) -> None:
        with self.reporting():
            step = move(self.session.apply)
            self._announce(step.edit)
            self.select(step.selection)
            self.said.emit(f"{verb}: {step.edit.description}")

    def _announce(self, edit: Edit) -> None:
        labels = Topic.LABELS if edit.after.labels else NOTHING
        self.sync(labels | (Topic.ARRIVALS if edit.after.arrivals else NOTHING))

    def _state(self) -> dict[Topic, Any]:
        session = self.session
        return {
            Topic.STRIKES: (len(session.labels), session.hit_count),
            Topic.LABELS: session.labels,
            Topic.SETUP: session.setup,
            Topic.ENTRIES: (session.entries(), [*map(session.current, KINDS_WITH_A_CHOICE)]),
        }
