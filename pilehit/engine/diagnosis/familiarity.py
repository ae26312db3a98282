"""Whether a record resembles those that were trained on. A classifier cannot tell by itself."""

from dataclasses import dataclass

import numpy as np

from pilehit.engine.arrays import Floats
from pilehit.engine.diagnosis.experts import (
    MOST_EXAMPLES,
    Standard,
    mean_squared_distances,
    spread_sample,
)
from pilehit.engine.diagnosis.rows import Rows, choosing_folds

MARGIN = 1.5  # over the distance that nearly all held-out rows stay within
UNFAMILIAR = "resembles no known state"


@dataclass(frozen=True)
class Familiarity:
    standard: Standard
    examples: Floats
    limit: float

    @classmethod
    def fitted(cls, rows: Rows, seed: int) -> "Familiarity":
        standard = Standard.fitted(rows.features[0])
        points = standard(rows.features[0])
        chosen = spread_sample(rows.states, MOST_EXAMPLES, seed)
        distances = mean_squared_distances(points, points[chosen])
        folds = choosing_folds(rows, 4)
        distances[folds[:, None] == folds[chosen]] = np.inf
        usual = np.quantile(distances.min(axis=1), 0.95, method="higher")
        return cls(standard, points[chosen], float(MARGIN * usual + 1e-6))

    def strangeness(self, features: list[Floats]) -> Floats:
        """Per row; above 1, the nearest example is too far away."""
        distances = mean_squared_distances(self.standard(features[0]), self.examples)
        return distances.min(axis=1) / self.limit
