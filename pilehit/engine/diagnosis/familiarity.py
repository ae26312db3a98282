"""Whether a record resembles those that were trained on. A classifier cannot tell by itself."""

from dataclasses import dataclass

import numpy as np

from pilehit.engine.arrays import Floats, Ints
from pilehit.engine.diagnosis.experts import (
    MOST_EXAMPLES,
    Standard,
    mean_squared_distances,
    spread_sample,
)
from pilehit.engine.diagnosis.rows import Rows, choosing_folds, group_means

FOLDS = 4
NEARLY_ALL = 0.95
MARGIN = 1.5  # over the distance that nearly all held-out rows stay within
UNFAMILIAR = "resembles no known state"


@dataclass(frozen=True)
class Familiarity:
    """Tells a record of another kind altogether, by its distance from the nearest example."""

    standard: Standard
    examples: Floats
    limit: float

    @classmethod
    def fitted(cls, rows: Rows, seed: int) -> "Familiarity":
        standard = Standard.fitted(rows.features[0])
        points = standard(rows.features[0])
        chosen = spread_sample(rows.states, MOST_EXAMPLES, seed)
        distances = mean_squared_distances(points, points[chosen])
        folds = choosing_folds(rows, FOLDS)
        distances[folds[:, None] == folds[chosen]] = np.inf
        usual = np.quantile(distances.min(axis=1), NEARLY_ALL, method="higher")
        return cls(standard, points[chosen], float(MARGIN * usual + 1e-6))

    def strangeness(self, features: list[Floats]) -> Floats:
        """Per row; above 1, the nearest example is too far away."""
        distances = mean_squared_distances(self.standard(features[0]), self.examples)
        return distances.min(axis=1) / self.limit


@dataclass(frozen=True)
class Patterns:
    """Tells a new state of a known structure, by evidence in a pattern that no known state gives.

    Noise hides such a state among the spectra themselves, but the evidence has little of it left.
    """

    whitening: Floats  # scaled so that the limit is a distance of 1
    centres: Floats  # whitened, per state

    @classmethod
    def fitted(cls, held_out_evidence: Floats, states: Ints) -> "Patterns":
        centres = group_means(held_out_evidence, states)
        deviations = held_out_evidence - centres[states]
        sizes, directions = np.linalg.eigh(deviations.T @ deviations / len(states))
        # The last term keeps very clean training records from making every new one look strange.
        whitening = directions / np.sqrt(np.abs(sizes) + 0.002 * centres.var() + 1e-12)
        usual = np.quantile(
            np.square(deviations @ whitening).mean(axis=1), NEARLY_ALL, method="higher"
        )
        whitening /= np.sqrt(MARGIN * max(usual, 1))
        whitening -= whitening.mean(axis=0)  # evidence counts only by its differences
        return cls(whitening, centres @ whitening)

    def strangeness(self, evidence: Floats) -> Floats:
        return mean_squared_distances(evidence @ self.whitening, self.centres).min(axis=1)
