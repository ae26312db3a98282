"""The networks' inputs, and the straight-line model that lets them extrapolate."""

from dataclasses import dataclass

import numpy as np

from pilehit.engine.arrays import Floats, Ints
from pilehit.engine.locating import averages
from pilehit.engine.locating.measuring import PARAMETER_NAMES, Measurements

MULTIPLIED_BY_FORCE = [PARAMETER_NAMES.index(name) for name in ("signal_strength_vs", "energy_j")]
COMPONENTS = 10
FILLING_ROUNDS = 5
WILDEST = 8.0  # in standard deviations
LEAST_LEFT = 0.003  # the squared errors on the training rows, over those on held-out rows
RIDGES = 10.0 ** np.arange(-4, 1.1)  # as a share of a standardised column's sum of squares


def sensor_inputs(measured: Measurements) -> Floats:
    """[strike, quantity, sensor]"""
    parameters = measured.parameters.copy()
    sizes = parameters[:, MULTIPLIED_BY_FORCE]
    parameters[:, MULTIPLIED_BY_FORCE] = np.log(np.where(sizes > 0, sizes, np.nan))
    return np.concatenate([measured.cues, parameters], axis=1)


def inputs_of(measured: Measurements) -> Floats:
    """[strike, input]"""
    if measured.features.shape[1]:
        return measured.features
    return sensor_inputs(measured).reshape(len(measured), -1)


@dataclass(frozen=True, eq=False)
class Standardiser:
    """Scales the inputs, and fills a missing one from those that usually go with it."""

    columns: Ints  # those that vary
    centre: Floats
    deviation: Floats
    components: Floats  # [component, column]
    usually_known: float  # the share of the columns that a row has

    @classmethod
    def fitted(cls, inputs: Floats) -> "Standardiser":
        centre = averages.mean(inputs)
        deviation = np.sqrt(averages.mean((inputs - centre) ** 2))
        columns = np.flatnonzero(deviation > 1e-9 * np.abs(centre))
        centre, deviation = centre[columns], deviation[columns]
        scaled = np.nan_to_num((inputs[:, columns] - centre) / deviation)
        components = np.linalg.svd(scaled, full_matrices=False).Vh
        known = np.isfinite(inputs[:, columns]).sum() / max(scaled.size, 1)
        count = min(COMPONENTS, len(inputs) // 2)
        return cls(columns, centre, deviation, components[:count], float(known))

    def __call__(self, inputs: Floats) -> Floats:
        scaled = ((inputs[:, self.columns] - self.centre) / self.deviation).clip(-WILDEST, WILDEST)
        missing = np.isnan(scaled)
        scaled[missing] = 0
        if not missing.any():
            return scaled
        for _ in range(FILLING_ROUNDS):
            scaled[missing] = (scaled @ self.components.T @ self.components)[missing]
        return scaled

    def novelty(self, inputs: Floats) -> Floats:
        """About 1 for a row like the training rows; more for one that is unusual or has gaps."""
        squares = ((inputs[:, self.columns] - self.centre) / self.deviation) ** 2
        known = np.isfinite(squares).mean(axis=1) / self.usually_known
        return averages.mean(np.minimum(squares, WILDEST**2), axis=1) / known.clip(0.01, 1) ** 2


@dataclass(frozen=True, eq=False)
class Ridge:
    weights: Floats
    intercept: Floats

    def predict(self, scaled: Floats) -> Floats:
        return scaled @ self.weights + self.intercept


def fit_ridge(scaled: Floats, targets: Floats, blocks: list[Ints]) -> tuple[Ridge, Floats]:
    """Shrunk by as much as best predicts each block from the others; and those errors."""
    centre, mean = scaled.mean(axis=0), targets.mean(axis=0)
    left, sizes, right = np.linalg.svd(scaled - centre, full_matrices=False)
    along = left.T @ (targets - mean)
    gains = sizes / (sizes**2 + len(scaled) * RIDGES[:, None])  # [ridge, component]
    errors = np.zeros((len(RIDGES), *targets.shape))
    for rows in blocks if len(blocks) > 1 else ():
        own = left[rows] * (gains * sizes)[:, None]
        unexplained = np.eye(len(rows)) - own @ left[rows].T - 1 / len(scaled)
        errors[:, rows] = np.linalg.solve(unexplained, targets[rows] - mean - own @ along)
    # With more inputs than rows a line can pass through them all, and leave nothing to learn.
    remaining = targets - mean - (left * (gains * sizes)[:, None]) @ along
    by_heart = (remaining**2).sum(axis=(1, 2)) < LEAST_LEFT * (errors**2).sum(axis=(1, 2))
    best = np.lexsort((np.abs(errors).sum(axis=(1, 2)), by_heart))[0]
    weights = right.T @ (gains[best, :, None] * along)
    return Ridge(weights, mean - centre @ weights), errors[best]
