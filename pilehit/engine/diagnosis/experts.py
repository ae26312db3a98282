"""An expert weighs the evidence for each state in one view, by Fisher's linear discriminant.

A straight expert works on the view's columns. A curved one works on a row's likeness to a few
hundred training rows, and so can learn a state that has several looks.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pilehit.engine.arrays import Floats, Ints
from pilehit.engine.diagnosis.rows import NEVER_HELD_OUT, balanced_weights, group_means

MOST_DIRECTIONS = 256
MOST_EXAMPLES = 256
SHRINKAGES = (3.0, 0.3, 0.03, 0.003)  # of the scatter within states, towards a sphere
OUTLIER = 6.0  # standard deviations
LIKENESS_WIDTH = 8  # the mean squared distance at which a likeness has fallen to 1/e


@dataclass(frozen=True)
class Standard:
    """Brings columns to a mean of 0 and a deviation of 1. An absent value counts as the mean."""

    mean: Floats
    deviation: Floats

    @classmethod
    def fitted(cls, features: Floats) -> "Standard":
        known = ~np.isnan(features)
        counts = np.maximum(known.sum(axis=0), 1)
        mean = features.sum(axis=0, where=known, dtype=float) / counts
        deviation = np.sqrt(np.square(features - mean).sum(axis=0, where=known) / counts)
        constant = deviation <= 1e-6 * np.abs(mean)
        return cls(
            mean.astype(np.float32), np.where(constant, np.inf, deviation).astype(np.float32)
        )

    def __call__(self, features: Floats) -> Floats:
        scaled = np.clip((features - self.mean) / self.deviation, -OUTLIER, OUTLIER)
        scaled[np.isnan(scaled)] = 0
        return scaled


@dataclass(frozen=True)
class Expert:
    view: int
    standard: Standard
    examples: Floats | None  # None for a straight expert
    slopes: Floats  # column or example × state
    offsets: Floats

    def evidence(self, features: list[Floats]) -> Floats:
        """Row × state: logarithms of the odds, up to a factor."""
        inputs = self.standard(features[self.view])
        if self.examples is not None:
            inputs = _likeness(inputs, self.examples)
        return inputs @ self.slopes + self.offsets

    def weighted(self, weight: float) -> "Expert":
        return replace(self, slopes=self.slopes * weight, offsets=self.offsets * weight)


def fit_experts(
    view: int, features: Floats, states: Ints, folds: Ints, seed: int
) -> Iterator[tuple[Expert, Floats]]:
    """The straight and the curved expert, each with its evidence on rows that it had not seen."""
    standard = Standard.fitted(features)
    inputs = standard(features)
    slopes, offsets, evidence = _discriminant(inputs, _main_directions(inputs), states, folds)
    yield Expert(view, standard, None, slopes, offsets), evidence

    examples = inputs[spread_sample(states, MOST_EXAMPLES, seed)]
    # Nyström's map: distances along these directions are those that the likeness stands for.
    sizes, directions = np.linalg.eigh(_likeness(examples, examples).astype(float))
    directions = (directions / np.sqrt(np.maximum(sizes, 1e-3))).astype(np.float32)
    likeness = _likeness(inputs, examples)
    slopes, offsets, evidence = _discriminant(likeness, directions, states, folds)
    yield Expert(view, standard, examples, slopes, offsets), evidence


def spread_sample(states: Ints, most: int, seed: int) -> Ints:
    """Random rows, among which a rare state is as likely as a common one."""
    random = np.random.default_rng(seed)
    return random.choice(
        len(states), min(most, len(states)), replace=False, p=balanced_weights(states)
    )


def mean_squared_distances(rows: Floats, examples: Floats) -> Floats:
    squares = np.square(rows).sum(axis=1)[:, None] + np.square(examples).sum(axis=1)
    return np.maximum(squares - 2 * rows @ examples.T, 0) / rows.shape[1]


def log_chances(evidence: Floats) -> Floats:
    shifted = evidence - evidence.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def _likeness(rows: Floats, examples: Floats) -> Floats:
    return np.exp(-mean_squared_distances(rows, examples) / LIKENESS_WIDTH)


def _main_directions(inputs: Floats) -> Floats:
    """The directions in which the rows differ most, found through the smaller of two squares."""
    if inputs.shape[1] <= len(inputs):
        return np.linalg.eigh(inputs.T @ inputs)[1][:, -MOST_DIRECTIONS:]
    sizes, mixtures = np.linalg.eigh(inputs @ inputs.T)
    lengths = np.sqrt(np.maximum(sizes, 1e-5 * sizes[-1] + 1e-12))
    return inputs.T @ (mixtures / lengths)[:, -MOST_DIRECTIONS:]


def _discriminant(
    inputs: Floats, directions: Floats, states: Ints, folds: Ints
) -> tuple[Floats, Floats, Floats]:
    """Slopes, offsets and held-out evidence at the shrinkage that does best across the folds."""
    centre = inputs.mean(axis=0)
    points = (inputs - centre) @ directions
    whole = _fisher(points, states)
    evidence = np.array([points @ slopes + offsets for slopes, offsets in whole])
    for fold in np.setdiff1d(folds, NEVER_HELD_OUT):
        held = folds == fold
        for tried, (slopes, offsets) in enumerate(_fisher(points[~held], states[~held])):
            evidence[tried, held] = points[held] @ slopes + offsets
    evidence -= evidence.mean(axis=2, keepdims=True)
    sizes = evidence.std(axis=(1, 2)) + 1e-12
    losses = [_least_loss(each / size, states) for each, size in zip(evidence, sizes, strict=True)]
    best = int(np.argmin(losses))
    slopes, offsets = (part / sizes[best] for part in whole[best])
    slopes = (directions @ slopes).astype(np.float32)
    return slopes, offsets - centre @ slopes, evidence[best] / sizes[best]


def _fisher(points: Floats, states: Ints) -> list[tuple[Floats, Floats]]:
    """Slopes and offsets at each shrinkage. Every state is taken to be as likely as any other."""
    means = group_means(points, states)
    root_weights = np.sqrt(balanced_weights(states), dtype=np.float32)
    deviations = (points - means[states]) * root_weights[:, None]
    scatter = (deviations.T @ deviations).astype(float)
    sphere = np.eye(len(scatter)) * (scatter.trace() / len(scatter) + 1e-4 * means.var() + 1e-12)
    solutions = (np.linalg.solve(scatter + shrinkage * sphere, means.T) for shrinkage in SHRINKAGES)
    return [(slopes, -np.sum(means.T * slopes, axis=0) / 2) for slopes in solutions]


def _least_loss(evidence: Floats, states: Ints) -> float:
    """The logarithmic loss at the most fitting degree of confidence."""
    confidences = np.array([0.3, 1, 2, 4, 8, 16, 32], np.float32)
    chances = log_chances(confidences[:, None, None] * evidence.astype(np.float32))
    return float(np.min(-chances[:, np.arange(len(states)), states] @ balanced_weights(states)))
