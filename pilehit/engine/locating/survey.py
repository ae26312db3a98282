"""The arrival-time search, which also weighs levels. It suits strikes that lie among the sensors.

Every cue is modelled as a function of position, and a strike is put where its cues fit best.
Lengths inside are in units of the trained range's diagonal.
"""

from dataclasses import dataclass

import numpy as np

from pilehit.engine.arrays import Bools, Floats, Ints
from pilehit.engine.locating import averages, robust
from pilehit.engine.locating.estimates import Estimates
from pilehit.engine.locating.folds import beyond, distinct, spread_out
from pilehit.engine.locating.geometry import Geometry, first_guess, refined
from pilehit.engine.locating.search import search
from pilehit.engine.locating.trends import fit_trends, terms
from pilehit.engine.locating.unevenness import fit_unevenness, likeness

MOST_STRIKES, MOST_SENSORS, MOST_CUES = 200, 12, 10
NEAR_PER_AXIS = 4  # the sensors that count, of an array of more than MOST_SENSORS
MARGIN = 0.3  # searched round the trained range and the sensors
EDGE = 0.02  # beyond the trained range, where a strike starts to be unlikely


@dataclass(frozen=True, eq=False)
class Survey:
    origin_m: Floats
    size_m: float
    geometry: Geometry
    sites: Floats  # the trained positions
    cues: Ints  # those that are used, the most telling first
    timed: Bools  # which of them are times
    slopes: Floats  # [cue, term]
    offsets: Floats  # [sensor, cue]
    corrections: Floats  # [sensor, site, cue]
    usual: Floats  # [k, cue]: the error at the kth nearest sensor
    slack: Floats  # by cue: how far its start or force strays from that of the others

    def estimate(self, cues: Floats) -> Estimates:
        axes = self.sites.shape[1]
        found = Estimates.none(len(cues), axes=axes)
        sensors, values = _nearest(cues, len(self.usual))
        freedom = np.isfinite(values[self.cues]).sum(axis=(0, 2)) - len(set(self.timed))
        rows = np.flatnonzero(freedom >= axes)
        sensors, values = sensors[rows], values[self.cues][:, rows].T
        span = np.vstack([self.sites, self.geometry.sensors])

        def costs(batch: Ints, points: Floats, blur: float) -> Floats:
            return self._costs(values[:, batch], sensors[batch], points, blur)

        points, spreads, least = search(
            costs, len(rows), span.min(0) - MARGIN, span.max(0) + MARGIN
        )
        found.position_m[rows] = self.origin_m + self.size_m * points
        found.misfit[rows] = np.expm1(least / freedom[rows]) + 0.5
        found.spread[rows] = spreads * np.sqrt(found.misfit[rows, None])
        return found

    def _costs(self, values: Floats, sensors: Ints, points: Floats, blur: float) -> Floats:
        """Minus the log probability of points [strike, point, axis], given [k, strike, cue]."""
        distances = self.geometry.distances(points, sensors[:, None]).transpose(2, 0, 1)
        expected = terms(distances) @ self.slopes.T + self.offsets[sensors.T][:, :, None]
        expected += likeness(points, self.sites) @ self.corrections[sensors.T]
        blurs = blur * self.slopes[:, 0]
        errors = values[:, :, None] - expected
        usual = np.hypot(self.usual[: len(values), None, None], blurs)
        common = robust.common_part(errors, usual, axis=0)
        costs = robust.surprise((errors - common) / usual).sum(axis=0).sum(axis=2)
        # All waves start together, so the delay between them tells the distance at one sensor.
        for kind in _kinds(self.timed):
            starts, slack = common[0][..., kind], np.hypot(self.slack, blurs)[kind]
            costs += robust.surprise((starts - robust.common_part(starts, slack)) / slack).sum(2)
        # Strikes seldom land outside the trained range, but clear cues can put them there.
        return costs + 2 * np.log1p((beyond(points, self.sites) ** 2).sum(axis=2) / EDGE**2)


def fit_survey(
    cues: Floats, timed: Bools, positions_m: Floats, listed_m: Floats | None
) -> Survey | None:
    """`listed_m` has the sensors' coordinates, the labels' first. None where no cue is telling."""
    rows, count = spread_out(positions_m, MOST_STRIKES), cues.shape[2]
    origin_m, size_m = positions_m.mean(axis=0), float(np.linalg.norm(np.ptp(positions_m, axis=0)))
    cues, points = cues[rows], (positions_m[rows] - origin_m) / size_m
    compared = np.maximum(np.isfinite(cues).sum(axis=2) - 1, 0).sum(axis=0)
    used = np.flatnonzero(compared >= max(len(rows) // 2, 3))
    if not used.size:
        return None
    listed = listed_m
    if listed_m is not None:
        listed = (listed_m - np.pad(origin_m, (0, listed_m.shape[1] - origin_m.size))) / size_m
    geometry = first_guess(cues[:, used[0]], points, listed)
    most = min(NEAR_PER_AXIS * points.shape[1], MOST_SENSORS) if count > MOST_SENSORS else count
    # What a far sensor picks up may be interference, which would tilt every trend.
    ranks = geometry.distances(points, np.arange(count)[None]).argsort(axis=1).argsort(axis=1)
    sensors, values = _nearest(np.where(ranks[:, None] < most, cues, np.nan), most)
    telling = fit_trends(values[used], sensors, geometry.distances(points, sensors), count).telling
    if telling.max() < 1:
        return None

    used = used[np.argsort(-telling)[:MOST_CUES]]
    guide = used[timed[used].argmax()]  # the best time, as levels are no line in the distance
    geometry = refined(geometry, values[guide], sensors, points, listed)
    trends = fit_trends(values[used], sensors, geometry.distances(points, sensors), count)
    sites, which = distinct(points)
    corrections, usual = fit_unevenness(trends.errors, sensors, sites, which, count)
    leads, slack = _leads(trends.common, timed[used], usual.min(axis=0) / 2)
    model = trends.slopes, trends.offsets.T + leads, corrections, usual, slack
    return Survey(origin_m, size_m, geometry, sites, used, timed[used], *model)


def _nearest(cues: Floats, most: int) -> tuple[Ints, Floats]:
    """Each strike's nearest sensors by the first cue, and their cues as [cue, strike, k]."""
    first = np.where(np.isfinite(cues).any(axis=1), np.nan_to_num(cues[:, 0], nan=1e30), np.inf)
    count = np.clip(np.isfinite(first).sum(axis=1).max(initial=0), 2, most)
    sensors = np.argsort(first, axis=1)[:, :count]
    return sensors, np.take_along_axis(cues, sensors[:, None], axis=2).transpose(1, 0, 2)


def _kinds(timed: Bools) -> list[Bools]:
    """The times, which share a start, and the levels, which share a force."""
    return [kind for kind in (timed, ~timed) if kind.sum() > 1]


def _leads(common: Floats, timed: Bools, least_slack: Floats) -> tuple[Floats, Floats]:
    """How far each cue's common part lies from the first of its kind, and how much that varies."""
    leads, slack = np.zeros(len(common)), least_slack.copy()
    for kind in _kinds(timed):
        leads[kind] = np.nan_to_num(averages.median(common[kind] - common[kind][0], axis=1))
        starts = common[kind] - leads[kind, None]
        apart = averages.deviation(starts[:, None] - starts, axis=2)
        np.fill_diagonal(apart, np.nan)
        slack[kind] = np.fmax(np.fmin.reduce(apart), slack[kind])
    return leads, slack
