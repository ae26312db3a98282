"""Arrival times and levels as a function of position, for strikes that lie among the sensors.

Each cue follows the distance to its sensor, which for a time is a fitted wave speed. Each sensor
adds its own delay or gain, and a smooth correction takes up what is uneven in the material.
"""

from dataclasses import dataclass

import numpy as np

from pilehit.engine.arrays import Floats, Ints
from pilehit.engine.locating import averages, robust
from pilehit.engine.locating.estimates import Estimates
from pilehit.engine.locating.folds import beyond, distinct, spread_out
from pilehit.engine.locating.geometry import Geometry, first_guess, refined
from pilehit.engine.locating.search import search

MOST_STRIKES, MOST_SENSORS, MOST_CUES = 200, 12, 6
ITERATIONS = 8
NEAR = 0.02  # lengths are in units of the trained range's diagonal
SMOOTH = 0.3  # the length over which corrections are alike
NUGGETS = (0.03, 0.1, 0.3, 1.0, 1e3)  # chance over unevenness; the last one corrects nothing
MARGIN = 0.3  # searched round the trained range and the sensors


@dataclass(frozen=True, eq=False)
class Survey:
    origin_m: Floats
    size_m: float
    geometry: Geometry
    sites: Floats  # the trained positions
    cues: Ints  # those that are used, the most telling first
    usual: Floats  # each one's usual error, which is the unit of the following
    slopes: Floats  # [cue, term]
    offsets: Floats  # [sensor, cue]
    corrections: Floats  # [sensor, site, cue]

    def slope_per_m(self, distance: float) -> float:
        """How quickly the most telling cue grows; for a time, one over the wave speed."""
        rise = np.diff(_terms(np.array([distance / 2, distance * 3 / 2])) @ self.slopes[0])
        return float(rise[0] * self.usual[0] / distance / self.size_m)

    def estimate(self, cues: Floats) -> Estimates:
        found = Estimates.none(len(cues), axes=self.sites.shape[1])
        sensors, values = _nearest(cues)
        values = values[self.cues] / self.usual[:, None, None]
        freedom = np.maximum(np.isfinite(values).sum(axis=2) - 1, 0).sum(axis=0)
        rows = np.flatnonzero(freedom >= self.sites.shape[1])
        sensors, values = sensors[rows], values[:, rows].transpose(2, 1, 0).astype(np.float32)
        span = np.vstack([self.sites, self.geometry.sensors])
        box = span.min(axis=0) - MARGIN, span.max(axis=0) + MARGIN

        def costs(batch: Ints, points: Floats) -> Floats:
            return self._costs(values[:, batch], sensors[batch], points)

        points, spreads, least = search(costs, len(rows), *box)
        found.position_m[rows] = self.origin_m + self.size_m * points
        found.misfit[rows] = np.expm1(least / freedom[rows]) + 0.5
        found.spread[rows] = spreads * np.sqrt(found.misfit[rows, None])
        return found

    def _costs(self, values: Floats, sensors: Ints, points: Floats) -> Floats:
        """Minus the log probability of points [strike, point, axis], given [k, strike, cue]."""
        distances = self.geometry.distances(points, sensors[:, None]).transpose(2, 0, 1)
        expected = _terms(distances) @ self.slopes.T + self.offsets[sensors.T][:, :, None]
        expected += _likeness(points, self.sites) @ self.corrections[sensors.T]
        errors = robust.without_common(values[:, :, None] - expected.astype(np.float32), axis=0)
        surprise = np.nansum(np.log1p(errors * errors / robust.TAIL), axis=0).sum(axis=2)
        # Strikes seldom land outside the trained range, but clear cues can put them there.
        outside = (beyond(points, self.sites) ** 2).sum(axis=2) / NEAR**2
        return (robust.TAIL + 1) / 2 * surprise + 2 * np.log1p(outside)


def fit_survey(cues: Floats, positions_m: Floats, listed_m: Floats | None) -> Survey | None:
    """`listed_m` has the sensors' coordinates, the labels' first. None where no cue is telling."""
    rows = spread_out(positions_m, MOST_STRIKES)
    cues, origin_m = cues[rows], positions_m.mean(axis=0)
    size_m = float(np.linalg.norm(np.ptp(positions_m, axis=0)))
    points = (positions_m[rows] - origin_m) / size_m
    sensors, values = _nearest(cues)
    compared = np.isfinite(np.diff(values, axis=2)).sum(axis=(1, 2))
    used = np.flatnonzero(compared >= max(len(rows) // 2, 3))
    if not used.size:
        return None
    listed = listed_m
    if listed_m is not None:
        listed = (listed_m - np.pad(origin_m, (0, listed_m.shape[1] - origin_m.size))) / size_m
    geometry = first_guess(cues[:, used[0]], points, listed)
    distances = geometry.distances(points, sensors)
    telling = _follow_distance(values[used], sensors, distances, cues.shape[2])[-1]
    if telling.max() < 1:
        return None
    used = used[np.argsort(-telling)[:MOST_CUES]]
    geometry = refined(geometry, values[used[0]], sensors, points, listed)
    distances = geometry.distances(points, sensors)
    slopes, offsets, errors, _ = _follow_distance(values[used], sensors, distances, cues.shape[2])
    sites, corrections, usual = _unevenness(errors, sensors, points, cues.shape[2])
    scaled = slopes / usual[:, None], offsets.T / usual, corrections / usual
    return Survey(origin_m, size_m, geometry, sites, used, usual, *scaled)


def _nearest(cues: Floats) -> tuple[Ints, Floats]:
    """Each strike's nearest sensors by the first cue, and their cues as [cue, strike, k]."""
    first = np.where(np.isfinite(cues).any(axis=1), np.nan_to_num(cues[:, 0], nan=1e30), np.inf)
    count = np.clip(np.isfinite(first).sum(axis=1).max(initial=0), 2, MOST_SENSORS)
    sensors = np.argsort(first, axis=1)[:, :count]
    return sensors, np.take_along_axis(cues, sensors[:, None], axis=2).transpose(1, 0, 2)


def _terms(distances: Floats) -> Floats:
    """A steady wave needs only the first; spreading and refraction need the second."""
    return np.stack([distances, np.log(distances + NEAR)], axis=-1)


def _likeness(points: Floats, sites: Floats) -> Floats:
    """Matérn's covariance of order 3/2."""
    squares = np.vecdot(points, points)[..., None] - 2 * points @ sites.T + np.vecdot(sites, sites)
    apart = np.sqrt(np.abs(squares, dtype=np.float32)) * np.float32(np.sqrt(3) / SMOOTH)
    return (1 + apart) * np.exp(-apart)


def _follow_distance(
    values: Floats, sensors: Ints, distances: Floats, count: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """Each cue's slopes, offsets, errors, and how far its change outdoes its errors."""
    design = np.dstack([_terms(distances), np.eye(count)[sensors]])
    weights = np.isfinite(values).astype(float)
    pull = np.tile(np.r_[1e-9, 1e-3, np.full(count, 0.1)], (len(values), 1))
    for _ in range(ITERATIONS):
        matrices, sides = robust.normal_equations(design, values, weights)
        fit = np.linalg.solve(matrices + pull[..., None] * np.eye(count + 2), sides[..., None])[
            ..., 0
        ]
        errors = values - (design @ fit.T).transpose(2, 0, 1)
        usual = robust.usual_error(errors)[:, None]
        errors = robust.without_common(errors / usual[..., None])
        weights = robust.trust(errors)
        # A sensor's own offset is drawn to zero, unless it is clearly large.
        pull[:, 2:] = 2 * robust.trust(fit[:, 2:] / usual) + 1e-9
    trend = np.where(np.isnan(values), np.nan, (design[..., :2] @ fit[:, :2].T).transpose(2, 0, 1))
    by_sensor = np.full((*values.shape[:2], count), np.nan)
    np.put_along_axis(by_sensor, sensors[None], trend, axis=2)
    # Where few sensors hear each strike, the change between its own sensors tells the position.
    change = by_sensor - averages.mean(by_sensor, axis=2)[..., None]
    change -= averages.mean(change, axis=1)[:, None]
    telling = np.sqrt(averages.mean((change**2).reshape(len(values), -1), axis=1)) / usual[:, 0]
    return fit[:, :2], fit[:, 2:], errors * usual[..., None], np.nan_to_num(telling)


def _unevenness(
    errors: Floats, sensors: Ints, points: Floats, count: int
) -> tuple[Floats, Floats, Floats]:
    """Sites, kriging weights [sensor, site, cue], and each cue's error at a site left out."""
    usual = robust.usual_error(errors)
    sites, which = distinct(points)
    tame = np.full((*errors.shape[:2], count), np.nan)
    limit = 3 * usual[:, None, None]
    np.put_along_axis(tame, sensors[None], errors.clip(-limit, limit), axis=2)
    members = np.eye(len(sites))[which].T
    means = members @ np.nan_to_num(tame) / np.maximum(members @ np.isfinite(tame), 1)

    likeness = _likeness(sites, sites)
    options = []
    for nugget in NUGGETS:
        inverse = np.linalg.inv(likeness + nugget * np.eye(len(sites)))
        weights = inverse @ means  # [cue, site, sensor]
        from_others = (means - weights / np.diag(inverse)[:, None])[:, which]
        left = errors - np.take_along_axis(from_others, sensors[None], axis=2)
        steps = np.diff(left, axis=2).reshape(len(left), -1) / usual[:, None]
        options.append(
            (averages.mean(np.log1p(steps**2), axis=1), weights, robust.usual_error(left))
        )
    costs, weights, usuals = map(np.array, zip(*options, strict=True))
    best, cue = np.nan_to_num(costs).argmin(axis=0), np.arange(len(errors))
    return sites, weights[best, cue].transpose(2, 1, 0), usuals[best, cue]
