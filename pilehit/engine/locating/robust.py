"""Least squares for cues: every strike has an unknown start or force, and some cues are wild."""

import numpy as np

from pilehit.engine.arrays import Floats
from pilehit.engine.locating import averages

TAIL = 2.0  # the degrees of freedom of Student's distribution, which the errors are taken to have


def trust(errors: Floats) -> Floats:
    """The weight of each error, given in units of the usual one. Zero where it is missing."""
    return np.nan_to_num(1 / (1 + errors * errors / TAIL), copy=False)


def without_common(errors: Floats, axis: int = -1) -> Floats:
    """Errors less the part that all sensors share. They are in units of the usual one."""
    errors = errors - np.expand_dims(averages.median(errors, axis), axis)
    known = np.isfinite(errors)
    errors[~known] = 0
    for _ in range(2):
        weights = known / (TAIL + errors * errors)
        total = weights.sum(axis, keepdims=True) + 1e-30
        errors -= (weights * errors).sum(axis, keepdims=True) / total
    errors[~known] = np.nan
    return errors


def usual_error(errors: Floats) -> Floats:
    """For each cue of [cue, strike, sensor], from differences, in which the shared part cancels."""
    steps = np.diff(errors, axis=2).reshape(len(errors), -1)
    least = 1e-3 * np.sqrt(averages.mean(steps**2, axis=1)) + 1e-15  # whole samples often tie
    return np.maximum(averages.deviation(steps, axis=1) / np.sqrt(2), least)


def normal_equations(design: Floats, values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each cue's matrix and right side, with the strikes' shared parts eliminated.

    `design` is [strike, sensor, unknown]; the others are [cue, strike, sensor].
    """
    matrices, sides = [], []
    for cue_values, cue_weights in zip(np.nan_to_num(values), weights, strict=True):
        shares = cue_weights / (cue_weights.sum(axis=1, keepdims=True) + 1e-30)
        centred = (design - shares[:, None] @ design).reshape(-1, design.shape[2])
        weighted = centred.T * cue_weights.ravel()
        matrices.append(weighted @ centred)
        sides.append(weighted @ cue_values.ravel())
    return np.array(matrices), np.array(sides)
