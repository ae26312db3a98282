"""The mode delay, coarsely: a strike's envelope stretches with its distance from the sensors.

A pile carries several waves at different speeds, so every delay behind the first arrival is in
proportion to the distance. One template and one rate of stretch then describe all positions, also
those far outside the trained range.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pilehit.engine.arrays import Floats
from pilehit.engine.locating import averages
from pilehit.engine.locating.estimates import Estimates
from pilehit.engine.locating.folds import distinct, spread_out
from pilehit.engine.locating.layout import FRAMES, FRAMES_PER_RISE

MOST_STRIKES = 200
TEMPLATE_FRAMES = np.arange(1.0, 1.35 * FRAMES_PER_RISE)  # later come echoes, which do not stretch
GROWTHS = np.geomspace(0.02, 1.0, 12)  # of the distance, over the trained range
FACTORS = np.geomspace(0.2, 1.8, 130)  # distances searched, over that of the trained range's middle
USELESS = 0.5  # an error on the training strikes, over their positions' standard deviation
WILD = 5.0  # standard deviations of the errors on the training strikes
LEAST_VARIANCE = 0.01  # of a log energy


@dataclass(frozen=True, eq=False)
class Stretch:
    middle_m: float
    per_m: float  # the distance's relative growth along the axis; negative toward the sensors
    template: Floats  # [band, frame] of log energy
    variance: Floats

    def factors(self, position_m: Floats) -> Floats:
        return 1 + self.per_m * (position_m - self.middle_m)

    def estimate(self, energies: Floats) -> Estimates:
        costs, recorded = self._costs(energies), np.isfinite(energies).sum(axis=1) > 0
        factors = np.interp(averages.lowest_between_steps(costs), np.arange(FACTORS.size), FACTORS)
        factors[~recorded.any(axis=1)] = np.nan
        position_m = self.middle_m + (factors - 1) / self.per_m
        # A record shorter than the template fits it too easily.
        frames = recorded.sum(axis=1) / np.isfinite(self.template[0]).sum()
        misfit = np.where(frames > 0, costs.min(axis=1), np.nan) / frames.clip(0.1, 1) ** 4
        # The rate's own error counts for more the further it is carried.
        carried = np.hypot(1, 3 * (factors - 1))
        spread = np.sqrt(misfit) * carried
        return Estimates(position_m[:, None], spread[:, None], misfit / carried)

    @cached_property
    def _stretched(self) -> tuple[Floats, Floats, Floats]:
        """The template, its weights and its extent at each factor, as [band, frame, factor]."""
        stretching = _stretching()
        template, variance, unknown = (
            np.tensordot(np.nan_to_num(values).astype(np.float32), stretching, 1).astype(float)
            for values in (self.template, self.variance, np.isnan(self.variance))
        )
        inside = stretching.sum(axis=0, dtype=float)  # fades out at the template's ends
        extent = inside * (unknown == 0)
        return template / (inside + 1e-9), extent * inside / (variance + 1e-9), extent

    def _costs(self, energies: Floats) -> Floats:
        """[strike, factor]: the mean square misfit, with each band free to take its own level."""
        template, weights, extent = self._stretched
        known, energies = np.isfinite(energies).astype(float), np.nan_to_num(energies)
        weighted = weights * template
        costs = np.tensordot(energies**2, weights) - 2 * np.tensordot(energies, weighted)
        costs += np.tensordot(known, weighted * template)
        for band in range(len(weights)):
            level = energies[:, band] @ weights[band] - known[:, band] @ weighted[band]
            costs -= level**2 / (known[:, band] @ weights[band] + 1e-9)
        return costs.clip(0) / (np.tensordot(known, extent) + 1e-9)


@cache
def _stretching() -> Floats:
    """Each template frame's share in each frame, as [template frame, frame, factor]."""
    apart = np.arange(FRAMES)[:, None] / FACTORS - TEMPLATE_FRAMES[:, None, None]
    return np.maximum(1 - np.abs(apart), 0).astype(np.float32)


def fit_stretch(energies: Floats, position_m: Floats) -> Stretch | None:
    """None where stretching explains nothing, as when sensors surround the strikes."""
    rows = spread_out(position_m[:, None], MOST_STRIKES)
    energies, position_m = energies[rows], position_m[rows]
    # A wrong label would tilt the rate, and most of all a stray one far from the others.
    low_m, high_m = np.quantile(position_m, [0.1, 0.9], method="nearest")
    from_middle_m = np.abs(position_m - (low_m + high_m) / 2)
    central = (from_middle_m <= high_m - low_m) | (low_m == high_m)
    stretch = _fitted(energies[central], position_m[central])
    errors_m = np.abs(stretch.estimate(energies).position_m[:, 0] - position_m)
    if not averages.median(errors_m) < USELESS * position_m[central].std():
        return None
    agreeing = errors_m <= np.maximum(WILD * averages.deviation(errors_m), from_middle_m / 4)
    if (agreeing == central).all() or not np.ptp(position_m[agreeing]):
        return stretch
    return _fitted(energies[agreeing], position_m[agreeing])


def _fitted(energies: Floats, position_m: Floats) -> Stretch:
    middle_m, range_m = (position_m.min() + position_m.max()) / 2, np.ptp(position_m)
    energies = _levelled(energies)
    places_m, which = distinct(position_m)
    means = np.array([averages.mean(energies[which == place]) for place in range(len(places_m))])
    scatter = averages.mean((energies - means[which]) ** 2)[:, TEMPLATE_FRAMES.astype(int)]

    def fitted(growth: float) -> Stretch:
        factors = 1 + growth * (places_m - middle_m) / range_m
        shapes = _unstretched(means, factors)
        template = averages.mean(shapes)
        variance = averages.mean((shapes - template) ** 2) + scatter + LEAST_VARIANCE
        return Stretch(float(middle_m), float(growth / range_m), template, variance)

    def cost(growth: float) -> float:
        return float(np.nan_to_num(averages.mean(np.log(fitted(growth).variance).ravel())))

    rough = min(np.r_[-GROWTHS, GROWTHS], key=cost)
    close = rough * np.geomspace(0.7, 1.4, 7)
    step = averages.lowest_between_steps(np.array([cost(growth) for growth in close]))
    return fitted(float(np.interp(step, np.arange(close.size), close)))


def _unstretched(energies: Floats, factors: Floats) -> Floats:
    frames = factors[:, None] * TEMPLATE_FRAMES
    return _levelled(at_frames(energies, frames))


def _levelled(energies: Floats) -> Floats:
    """Without each band's mean, which depends on the force and the contact."""
    return energies - averages.mean(energies, axis=2)[..., None]


def at_frames(values: NDArray[Any], frames: Floats) -> NDArray[Any]:
    """Interpolate [row, band, frame, ...] at each row's own `frames`, given as [row, frame]."""
    frames = np.clip(frames, 0, values.shape[2] - 1.001)
    before, rows = frames.astype(int), np.arange(len(values))[:, None]
    low, high = values[rows, :, before], values[rows, :, before + 1]
    shares = np.expand_dims(frames - before, tuple(range(2, values.ndim))).astype(np.float32)
    return np.ascontiguousarray((low + (high - low) * shares).swapaxes(1, 2))
