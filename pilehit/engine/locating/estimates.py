"""What every estimator answers."""

from dataclasses import dataclass

import numpy as np

from pilehit.engine.arrays import Floats

# In the order of preference that holds until held-out positions say otherwise.
ESTIMATORS = ("phase", "stretch", "survey", "network")
PHASE, STRETCH, SURVEY, NETWORK = range(len(ESTIMATORS))


@dataclass(frozen=True, eq=False)
class Estimates:
    """A row per strike, NaN where the estimator has no answer.

    Spreads and misfits need only rank strikes. Held-out positions give them their scale.
    """

    position_m: Floats  # [strike, axis]
    spread: Floats  # [strike, axis]; grows with the likely error
    misfit: Floats  # grows the less a strike is like the training strikes

    @classmethod
    def none(cls, *rows: int, axes: int) -> "Estimates":
        return cls(*(np.full(shape, np.nan) for shape in [(*rows, axes), (*rows, axes), rows]))

    @classmethod
    def joined(cls, parts: list["Estimates"]) -> "Estimates":
        """For answers that have an estimator's index ahead of the strike's."""
        columns = zip(*((part.position_m, part.spread, part.misfit) for part in parts), strict=True)
        return cls(*(np.concatenate(column, axis=1) for column in columns))

    def of_strikes(self, rows: slice) -> "Estimates":
        """Likewise for answers by estimator."""
        return Estimates(self.position_m[:, rows], self.spread[:, rows], self.misfit[:, rows])

    def with_axis(self, axis: int, better: "Estimates") -> "Estimates":
        """With one coordinate, and the misfit, taken from an estimator that tells only that."""
        position_m, spread = self.position_m.copy(), self.spread.copy()
        position_m[:, axis], spread[:, axis] = better.position_m[:, 0], better.spread[:, 0]
        return Estimates(position_m, spread, better.misfit)
