"""Least squares for cues: every strike has an unknown start or force, and some cues are wild.

Errors are taken to follow Cauchy's distribution, under which a wild one hardly pulls at all.
"""

import numpy as np

from pilehit.engine.arrays import Floats
from pilehit.engine.locating import averages


def trust(errors: Floats) -> Floats:
    """The weight of errors in units of the usual one. Zero where missing."""
    return np.nan_to_num(1 / (1 + errors * errors), copy=False)


def surprise(errors: Floats) -> Floats:
    """Minus the log probability of errors in units of the usual one. Zero where missing."""
    return np.fmax(np.log1p(errors * errors), 0)


def common_part(errors: Floats, usual: Floats, axis: int = -1) -> Floats:
    """What the errors along an axis share, given how far each usually strays from it."""
    common = np.expand_dims(averages.median(errors, axis), axis)
    known = np.isfinite(errors)
    errors = np.where(known, errors, 0)
    for _ in range(2):
        apart = errors - common
        weights = known / (usual * usual + apart * apart)
        total = weights.sum(axis, keepdims=True) + 1e-30
        common += (weights * apart).sum(axis, keepdims=True) / total
    return common


def usual_error(errors: Floats) -> Floats:
    """Of [cue, strike, k], as [cue, 1, 1]; from differences, in which the common part cancels."""
    steps = np.diff(errors, axis=2).reshape(len(errors), -1)
    least = 1e-3 * np.sqrt(averages.mean(steps**2, axis=1)) + 1e-12  # whole samples often tie
    return np.maximum(averages.deviation(steps, axis=1) / np.sqrt(2), least)[:, None, None]


def normal_equations(design: Floats, values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each cue's matrix and right side, with the strikes' common parts eliminated.

    `design` is [strike, k, unknown]; the others are [cue, strike, k].
    """
    matrices, sides = [], []
    for cue_values, cue_weights in zip(np.nan_to_num(values), weights, strict=True):
        shares = cue_weights / (cue_weights.sum(axis=1, keepdims=True) + 1e-30)
        centred = (design - shares[:, None] @ design).reshape(-1, design.shape[2])
        weighted = centred.T * cue_weights.ravel()
        matrices.append(weighted @ centred)
        sides.append(weighted @ cue_values.ravel())
    return np.array(matrices), np.array(sides)
