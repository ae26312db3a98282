"""Where more strikes would help most."""

from collections.abc import Sequence

import numpy as np

from pilehit.engine.arrays import Floats
from pilehit.engine.locating.folds import distinct, spread_out
from pilehit.engine.locating.results import Gap, Score
from pilehit.engine.positions import Axis

MOST_GAPS, MOST_PLACES = 3, 300


def place_text(axes: Sequence[Axis], position_m: Sequence[float] | Floats) -> str:
    pairs = zip(axes, position_m, strict=True)
    return ", ".join(f"{a.name} {a.from_metres(value):z.4g} {a.unit}" for a, value in pairs)


def gaps(score: Score) -> tuple[Gap, ...]:
    """Midpoints of neighbouring positions, where these are far apart and were hard to locate."""
    places_m, which = distinct(score.actual_m)
    errors_m = np.bincount(which, score.errors_m) / np.bincount(which)
    errors_m[which[score.extrapolated]] = np.median(errors_m)  # no midpoint is extrapolated
    kept = spread_out(places_m, MOST_PLACES)
    places_m, errors_m = places_m[kept], errors_m[kept] + np.median(errors_m)
    apart_m = np.linalg.norm(places_m[:, None] - places_m, axis=2)
    nearest = np.argsort(apart_m, axis=1)[:, 1 : 1 + 4 * places_m.shape[1]]
    one, other = np.repeat(np.arange(len(places_m)), nearest.shape[1]), nearest.ravel()
    middles_m = (places_m[one] + places_m[other]) / 2
    clear_m = np.linalg.norm(middles_m[:, None] - places_m, axis=2).min(axis=1)
    found: list[Gap] = []
    while len(found) < MOST_GAPS and clear_m.max() > 1e-6:
        best = np.argmax(clear_m * (errors_m[one] + errors_m[other] + 1e-12))
        text = f"More strikes would help at {place_text(score.axes, middles_m[best])}."
        found.append(Gap(tuple(middles_m[best].tolist()), text))
        clear_m = np.minimum(clear_m, np.linalg.norm(middles_m - middles_m[best], axis=1))
    return tuple(found)
