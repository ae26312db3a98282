"""Runs jobs beside the window. No other file of the window knows about threads."""

import gc
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from enum import Enum, auto
from functools import cache
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from pilehit.engine.jobs import Job, Progress

POLL_MS = 10
TURN_S = 0.01  # for which a job on the window's thread runs at each poll
# Painting takes the GIL back hundreds of times, and beside a busy job waits this long each time.
SWITCH_INTERVAL_S = 0.00005


class Outcome(Enum):
    FINISHED = auto()
    CANCELLED = auto()
    FAILED = auto()


def call(function: Callable[..., Any], *arguments: Any) -> Job[Any]:
    """A plain function call as a job."""
    yield Progress(None)
    return function(*arguments)


class Worker(QObject):
    """One job on its own thread. Every signal is raised on the window's thread."""

    progressed = Signal(object)  # each Progress that has a detail, and of the rest the latest
    finished = Signal(object)  # the job's result
    cancelled = Signal()
    failed = Signal(object)  # the exception
    ended = Signal()  # after any of the three

    def __init__(self, title: str, job: Job[Any], parent: QObject) -> None:
        super().__init__(parent)
        self.title = title
        self.outcome: Outcome | None = None
        self._details: deque[Progress] = deque()
        self._latest: deque[Progress] = deque(maxlen=1)
        self._stop = threading.Event()
        self._end: tuple[Outcome, Any] | None = None
        self._steps = self._run(job)
        self._start()

    def cancel(self) -> None:
        """Stop the job at its next yield."""
        self._stop.set()

    def join(self) -> None:
        self._thread.join()

    def _start(self) -> None:
        self._thread = threading.Thread(target=self._run_to_end, name=f"job {self.title}")
        self._thread.start()

    def _run_to_end(self) -> None:
        for _ in self._steps:
            pass

    def _run(self, job: Job[Any]) -> Iterator[None]:
        try:
            with closing(job):
                while not self._stop.is_set():
                    progress = next(job)
                    (self._latest if progress.detail is None else self._details).append(progress)
                    yield
            self._end = Outcome.CANCELLED, None
        except StopIteration as stop:
            self._end = Outcome.FINISHED, stop.value
        except BaseException as error:
            self._end = Outcome.FAILED, error

    def deliver_progress(self) -> bool:
        """Pass on what the job has yielded; say whether that was the last of it."""
        has_ended = self._end is not None
        for waiting in (self._details, self._latest):
            for progress in [waiting.popleft() for _ in range(len(waiting))]:
                self.progressed.emit(progress)
        return has_ended

    def deliver_outcome(self) -> None:
        self.join()
        assert self._end is not None
        (self.outcome, value), self._end = self._end, None
        if self.outcome is Outcome.FINISHED:
            self.finished.emit(value)
        elif self.outcome is Outcome.FAILED:
            self.failed.emit(value)
        else:
            self.cancelled.emit()
        self.ended.emit()


class QtWorker(Worker):
    """Runs a job that makes Qt objects in short turns on the window's thread.

    All Qt objects share a few locks. On two threads, one would sooner or later hold such a lock
    and want the GIL while the other holds the GIL and wants that lock.
    """

    def join(self) -> None:
        self._run_to_end()

    def deliver_progress(self) -> bool:
        end = time.perf_counter() + TURN_S
        for _ in self._steps:
            if time.perf_counter() > end:
                break
        return super().deliver_progress()

    def _start(self) -> None:
        pass


class Workers(QObject):
    """The running jobs. A timer collects their news, so no job can flood the window."""

    started = Signal(object)  # the Worker
    polled = Signal()  # before any news is passed on

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: list[Worker] = []
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)
        sys.setswitchinterval(SWITCH_INTERVAL_S)

    def start(self, title: str, job: Job[Any], uses_qt: bool = False) -> Worker:
        """Start a job. One without a title is housekeeping, which the user is not shown."""
        gc.disable()  # a collection on the job's thread would destroy Qt objects there
        worker = (QtWorker if uses_qt else Worker)(title, job, self)
        self.running.append(worker)
        if not self._timer.isActive():
            self._timer.start()
        self.started.emit(worker)
        return worker

    @property
    def titles(self) -> list[str]:
        return [worker.title for worker in self.running if worker.title]

    def wait(self, worker: Worker) -> None:
        """Let a job run to its end, and pass that on."""
        worker.join()
        self._poll()

    def stop(self) -> None:
        """Cancel every job and wait until its thread is gone."""
        while self.running:
            for worker in self.running:
                worker.cancel()
            for worker in self.running:
                worker.join()
            self._poll()

    def _poll(self) -> None:
        self.polled.emit()
        for worker in list(self.running):
            # A slot that waits for a job polls again, and may so have ended this one.
            if worker.deliver_progress() and worker in self.running:
                self.running.remove(worker)
                self.polled.emit()
                worker.deliver_outcome()
                worker.setParent(None)
        _collect_garbage()
        if not self.running:
            self._timer.stop()


@cache
def exempt_code_from_collection() -> None:
    """Call when all is imported. Else each full collection walks every module, for 100 ms."""
    gc.freeze()


def _collect_garbage() -> None:
    """Do here, on the window's thread, what Python would do on whichever thread allocates."""
    if not any(thread.name.startswith("job ") for thread in threading.enumerate()):
        gc.enable()
    elif gc.get_count()[0] > gc.get_threshold()[0]:
        gc.collect(1)
