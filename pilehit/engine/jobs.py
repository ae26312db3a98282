"""Long jobs are generators that yield progress and return their result. Closing one cancels it."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    fraction: float | None  # None where the end is unknown
    message: str = ""
    detail: object = None  # a partial result to show at once, such as a learning curve's point


Job = Generator[Progress, None, T]


def finish(job: Job[T], on_progress: Callable[[Progress], object] = lambda _: None) -> T:
    """Run a job to its end."""
    with closing(job):
        while True:
            try:
                progress = next(job)
            except StopIteration as stop:
                return stop.value
            on_progress(progress)


def relayed(job: Job[T], alter: Callable[[Progress], Progress]) -> Job[T]:
    """The same job, with each of its progress reports altered."""
    with closing(job):
        while True:
            try:
                progress = next(job)
            except StopIteration as stop:
                return stop.value
            yield alter(progress)


def stage(job: Job[T], start: float, end: float, message: str = "") -> Job[T]:
    """Run a job as the stretch from `start` to `end` of a larger one."""

    def within(progress: Progress) -> Progress:
        fraction = start + (end - start) * (progress.fraction or 0)
        return replace(progress, fraction=fraction, message=message or progress.message)

    return relayed(job, within)


def equal_stage(job: Job[T], index: int, count: int, message: str = "") -> Job[T]:
    """Run a job as one of `count` stages that take equally long."""
    return stage(job, index / count, (index + 1) / count, message)
