"""A threshold trigger that cuts strikes from a stream of samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pilehit.engine.arrays import Floats


@dataclass(frozen=True)
class TriggerSettings:
    """Levels are in the samples' own unit: one for all channels, or one for each."""

    threshold: float | Floats
    pre_samples: int  # kept ahead of the first crossing
    length_samples: int  # of a whole record, with those
    dead_samples: int  # without a crossing, before the next strike can trigger
    offset: float | Floats = 0.0


@dataclass(frozen=True, eq=False)
class Cut:
    start: int  # the first sample's place in the stream
    samples: NDArray[Any]  # [sample, channel], in the stream's type


class Trigger:
    """Fires when any channel passes its threshold. The cuts do not depend on the block size."""

    def __init__(self, settings: TriggerSettings) -> None:
        self._settings = settings
        self._blocks: list[NDArray[Any]] = []  # the stream from `_kept_from` to `_end`
        self._kept_from = self._end = 0
        self._last_crossing = -settings.dead_samples - 1
        self._busy_until = 0
        self._starts: list[int] = []  # of the records that are still filling

    def feed(self, block: NDArray[Any]) -> list[Cut]:
        """Take the next block[sample, channel]; give the records that it completes."""
        self._find_starts(block)
        self._blocks.append(block.copy())  # a driver may use its buffer again
        self._end += len(block)
        length = self._settings.length_samples
        cuts = self._cut(sum(start + length <= self._end for start in self._starts))
        needed_from = min(self._starts, default=self._end - self._settings.pre_samples)
        while self._blocks and self._kept_from + len(self._blocks[0]) <= needed_from:
            self._kept_from += len(self._blocks.pop(0))
        return cuts

    def flush(self) -> list[Cut]:
        """At the stream's end, give what there is of an unfinished record."""
        return self._cut(len(self._starts))

    def _find_starts(self, block: NDArray[Any]) -> None:
        settings = self._settings
        beyond = np.abs(np.subtract(block, settings.offset, dtype=np.float32)) > settings.threshold
        crossings = self._end + np.flatnonzero(beyond) // block.shape[1]
        pauses = np.diff(crossings, prepend=self._last_crossing)
        for crossing in crossings[pauses > settings.dead_samples].tolist():
            if crossing >= self._busy_until:
                self._starts.append(max(crossing - settings.pre_samples, 0))
                self._busy_until = self._starts[-1] + settings.length_samples
        if crossings.size:
            self._last_crossing = int(crossings[-1])

    def _cut(self, count: int) -> list[Cut]:
        if not count:
            return []
        starts, self._starts = self._starts[:count], self._starts[count:]
        kept, length = np.concatenate(self._blocks), self._settings.length_samples
        return [Cut(start, kept[start - self._kept_from :][:length].copy()) for start in starts]
