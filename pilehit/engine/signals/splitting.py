"""Finding the strikes in a continuous recording, with settings taken from the recording itself."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pilehit.engine.arrays import Bools, Floats
from pilehit.engine.signals.trigger import Cut, Trigger, TriggerSettings

Blocks = Iterable[NDArray[Any]]  # each [sample, channel]

FIRST_STEP = 32  # samples in each step of the outline, until a long recording makes it coarser
MOST_VALUES = 2**19  # in the outline, which bounds the memory
NOISE_MARGIN = 4.0  # times the usual peak of the noise in a step
WEAKEST_STRIKE = 0.02  # as a share of a channel's strongest


def split(read_blocks: Callable[[], Blocks]) -> Iterator[Cut]:
    """Every strike, in two passes over the recording and in memory that does not grow with it."""
    settings = fit_trigger(read_blocks())
    if settings is None:
        return
    trigger = Trigger(settings)
    for block in read_blocks():
        yield from trigger.feed(block)
    yield from trigger.flush()


def fit_trigger(blocks: Blocks) -> TriggerSettings | None:
    """Settings that suit the noise and the strikes' length; None if there is only noise."""
    lows, highs, step = _outline(blocks)
    if not len(lows):
        return None
    offset = np.median((lows + highs) / 2, axis=0)
    peaks = np.maximum(highs - offset, offset - lows)
    noise = np.quantile(peaks, 0.1, axis=0)
    threshold = np.maximum(NOISE_MARGIN * noise, WEAKEST_STRIKE * peaks.max(axis=0))
    lengths = _burst_lengths((peaks > threshold).any(axis=1))
    if not lengths:
        return None
    ringing = step * int(np.quantile(lengths, 0.75) + 1)
    return TriggerSettings(threshold, ringing // 4, ringing * 3 // 2, ringing // 4, offset)


def _outline(blocks: Blocks) -> tuple[Floats, Floats, int]:
    """The lowest and highest sample in each step of the recording, and the step's length."""
    lows: list[Floats] = []
    highs: list[Floats] = []
    step, count = FIRST_STEP, 0
    for block in blocks:
        if not len(block):
            continue
        starts = np.arange(0, len(block), step)
        lows.append(_reduce(np.fmin, block, starts))
        highs.append(_reduce(np.fmax, block, starts))
        count += lows[-1].size
        if count > MOST_VALUES:
            pairs = np.arange(0, count // block.shape[1], 2)
            lows = [_reduce(np.fmin, np.concatenate(lows), pairs)]
            highs = [_reduce(np.fmax, np.concatenate(highs), pairs)]
            step, count = 2 * step, lows[0].size
    if not lows:
        return np.empty(0), np.empty(0), step
    return np.concatenate(lows), np.concatenate(highs), step


def _reduce(extreme: np.ufunc, values: NDArray[Any], starts: NDArray[Any]) -> Floats:
    return np.nan_to_num(extreme.reduceat(values, starts).astype(np.float32), posinf=0, neginf=0)


def _burst_lengths(loud: Bools) -> list[int]:
    """Lengths of the loud stretches. A pause below half the length so far does not end one."""
    edges = np.flatnonzero(np.diff(loud, prepend=False, append=False)).reshape(-1, 2)
    bursts: list[list[int]] = []
    for start, end in edges.tolist():
        if bursts and start - bursts[-1][1] <= (bursts[-1][1] - bursts[-1][0]) / 2:
            bursts[-1][1] = end
        else:
            bursts.append([start, end])
    return [end - start for start, end in bursts]
