"""Averages that pass over missing values, quickly and without a warning when all are missing."""

import numpy as np

from pilehit.engine.arrays import Floats

MAD_TO_DEVIATION = 1.4826


def mean(values: Floats, axis: int = 0) -> Floats:
    known = np.isfinite(values)
    counts = known.sum(axis)
    return np.where(known, values, 0).sum(axis) / np.where(counts, counts, np.nan)


def median(values: Floats, axis: int = 0) -> Floats:
    ordered = np.sort(values, axis)  # NaN comes last
    counts = (~np.isnan(values)).sum(axis, keepdims=True)
    low, high = (np.take_along_axis(ordered, at, axis) for at in ((counts - 1) // 2, counts // 2))
    return ((low + high) / 2).squeeze(axis)


def deviation(errors: Floats, axis: int = 0) -> Floats:
    """The standard deviation about zero, unmoved by a minority of wild errors."""
    return MAD_TO_DEVIATION * median(np.abs(errors), axis)


def lowest_between_steps(costs: Floats) -> Floats:
    """The fractional index of the minimum along the last axis, by a parabola through it."""
    best = np.clip(costs.argmin(-1), 1, costs.shape[-1] - 2)[..., None]
    before, at, after = (np.take_along_axis(costs, best + step, -1) for step in (-1, 0, 1))
    bend = np.maximum(before + after - 2 * at, 1e-12)
    return (best + np.clip((before - after) / (2 * bend), -1, 1))[..., 0]
