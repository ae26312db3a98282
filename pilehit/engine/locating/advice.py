"""What to do after training: labels to check, and places to strike next."""

from collections.abc import Sequence
from statistics import mode

import numpy as np

from pilehit.engine.arrays import Bools, Floats
from pilehit.engine.labels import Label
from pilehit.engine.locating import averages
from pilehit.engine.locating.estimates import PHASE
from pilehit.engine.locating.examples import Examples
from pilehit.engine.locating.folds import distinct, is_beyond, spread_out
from pilehit.engine.locating.results import Gap, Score, Suspect
from pilehit.engine.locating.validation import Trial
from pilehit.engine.positions import Axis

WILD = 8.0  # times the median error
MOST_GAPS, MOST_PLACES = 3, 300
MOST_SUSPECT = 0.15  # of the strikes; beyond that the locator is likelier wrong than the labels
SURE_NAMING = 0.9  # the share of right piles and sides above which a wrong one is suspect


def place_text(axes: Sequence[Axis], position_m: Sequence[float] | Floats) -> str:
    pairs = zip(axes, position_m, strict=True)
    return ", ".join(f"{a.name} {a.from_metres(value) + 0:.4g} {a.unit}" for a, value in pairs)


def suspects(
    examples: Examples, labels: Sequence[Label], score: Score, trial: Trial
) -> tuple[Suspect, ...]:
    """Held-out strikes that are clearly located elsewhere than their label says."""
    blend = trial.choice(examples).blend(trial.estimates, examples.positions_m)
    # Only where the locator is sure of itself: an odd strike is no reason to doubt its label.
    outside = is_beyond(score.predicted_m, examples.positions_m, 2 * blend.half_width_m)
    sure = (blend.strangeness <= 1) & ~outside
    doubt = score.errors_m / (np.linalg.norm(blend.half_width_m, axis=1) + 1e-12)
    clear = doubt > WILD * averages.median(doubt)
    misplaced = _misplaced(score) & sure & clear
    misnamed = trial.kinds != examples.kinds[trial.rows]
    misnamed &= (misnamed.mean() <= 1 - SURE_NAMING) & sure & (blend.leader == PHASE)
    if (misplaced | misnamed).mean() > MOST_SUSPECT:
        return ()
    places_m, tolerance_m = distinct(examples.positions_m)[0], WILD * np.median(score.errors_m)
    found = []
    for row in np.flatnonzero(misplaced | misnamed):
        likely_m = score.predicted_m[row] if misplaced[row] else score.actual_m[row]
        apart_m = np.linalg.norm(places_m - likely_m, axis=1)
        if apart_m.min() <= tolerance_m:
            likely_m = places_m[apart_m.argmin()]
        kind = trial.kinds[row] if misnamed[row] else examples.kinds[trial.rows[row]]
        found.append(_suspect(examples, labels, trial.rows[row], likely_m, kind))
    return tuple(sorted(found, key=lambda suspect: suspect.strike))


def _suspect(
    examples: Examples, labels: Sequence[Label], row: int, likely_m: Floats, kind: int
) -> Suspect:
    there = (examples.positions_m == likely_m).all(axis=1) & (examples.kinds == kind)
    point = mode([labels[strike].point for strike in examples.strikes[there]] or [""])
    said = _point_text(examples, examples.positions_m[row], examples.kinds[row])
    heard = _point_text(examples, likely_m, kind) + (f" (point {point})" if point else "")
    strike, (pile, side) = int(examples.strikes[row]), examples.kind_names[kind]
    text = f"Strike {strike + 1} is labelled {said}, but sounds like {heard}."
    return Suspect(strike, tuple(likely_m.tolist()), pile, side, point, text)


def _misplaced(score: Score) -> Bools:
    places_m, which = distinct(score.actual_m)
    offsets_m = score.predicted_m - score.actual_m
    counts = np.bincount(which)
    # At the ends, an error that a position's strikes share is the locator's own.
    for place in np.intersect1d(np.flatnonzero(counts >= 3), which[score.extrapolated]):
        offsets_m[which == place] -= averages.median(offsets_m[which == place])
    errors_m = np.linalg.norm(offsets_m, axis=1)
    least_m = max(WILD * np.median(score.errors_m), _spacing_m(places_m) / 2)
    judged = ~score.extrapolated | (counts[which] >= 3)
    return judged & (np.minimum(errors_m, score.errors_m) > least_m)


def _spacing_m(places_m: Floats) -> float:
    """The usual distance from a position to its nearest neighbour."""
    some_m = places_m[spread_out(places_m, MOST_PLACES)]
    apart_m = np.linalg.norm(some_m[:, None] - places_m, axis=2)
    return float(np.median(np.partition(apart_m, 1, axis=1)[:, 1]))


def _point_text(examples: Examples, position_m: Floats, kind: int) -> str:
    pile, side = examples.kind_names[kind]
    parts = place_text(examples.axes, position_m), side and f"side {side}", pile and f"pile {pile}"
    return ", ".join(filter(None, parts))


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
