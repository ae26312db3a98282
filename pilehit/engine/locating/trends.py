"""How each cue changes with the distance to its sensor. For a time, that is the wave's speed.

Arrays are [cue, strike, k], for the k sensors nearest to each strike. Lengths are in units of the
trained range's diagonal.
"""

from dataclasses import dataclass

import numpy as np

from pilehit.engine.arrays import Floats, Ints
from pilehit.engine.locating import averages, robust

ITERATIONS = 8
NEAR = 0.02  # keeps the logarithm of a distance finite
NEAR_FIELD = 0.05
TERM_PULLS = (1e-9, 0.1, 0.1)  # toward zero, in units of one cue's weight


@dataclass(frozen=True, eq=False)
class Trends:
    slopes: Floats  # [cue, term]
    offsets: Floats  # [cue, sensor]: each one's own delay or gain
    common: Floats  # [cue, strike]: its start or its force
    errors: Floats
    telling: Floats  # by cue: how far its change from strike to strike outdoes its errors


def terms(distances: Floats) -> Floats:
    """A steady wave needs only the first; spreading, refraction and the near field, the others."""
    return np.stack([distances, np.log(distances + NEAR), np.exp(-distances / NEAR_FIELD)], axis=-1)


def by_sensor(values: Floats, sensors: Ints, count: int) -> Floats:
    """[cue, strike, k] as [cue, strike, sensor]."""
    spread = np.full((*values.shape[:2], count), np.nan)
    np.put_along_axis(spread, sensors[None], values, axis=2)
    return spread


def fit_trends(values: Floats, sensors: Ints, distances: Floats, count: int) -> Trends:
    design, split = np.dstack([terms(distances), np.eye(count)[sensors]]), len(TERM_PULLS)
    weights = np.isfinite(values).astype(float)
    pulls = np.tile(np.r_[TERM_PULLS, np.full(count, 0.1)], (len(values), 1))
    for _ in range(ITERATIONS):
        matrices, sides = robust.normal_equations(design, values, weights)
        matrices += pulls[..., None] * np.eye(split + count)
        fit = np.linalg.solve(matrices, sides[..., None])[..., 0]
        errors = values - (design @ fit.T).transpose(2, 0, 1)
        usual = robust.usual_error(errors)
        common = robust.common_part(errors, usual)
        weights = robust.trust((errors - common) / usual)
        # A sensor's own offset is drawn to zero, unless it is clearly large.
        pulls[:, split:] = 2 * robust.trust(fit[:, split:] / usual[:, 0]) + 1e-9

    trend = (design[..., :split] @ fit[:, :split].T).transpose(2, 0, 1)
    change = by_sensor(np.where(np.isnan(values), np.nan, trend), sensors, count)
    change -= averages.mean(change, axis=2)[..., None]
    change -= np.nan_to_num(change).mean(axis=1, keepdims=True)  # falling silent is a change too
    size = np.sqrt(averages.mean((change**2).reshape(len(values), -1), axis=1))
    telling = np.nan_to_num(size / usual.ravel())
    return Trends(fit[:, :split], fit[:, split:], common[..., 0], errors - common, telling)
