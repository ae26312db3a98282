"""Which pile was struck, and on which side."""

from dataclasses import dataclass

import numpy as np

from pilehit.engine.arrays import Ints
from pilehit.engine.locating.examples import Examples
from pilehit.engine.locating.folds import position_blocks, spread_out
from pilehit.engine.locating.linear import Ridge, Standardiser, fit_ridge, inputs_of
from pilehit.engine.locating.measuring import Measurements
from pilehit.engine.locating.networks import BLOCKS
from pilehit.engine.locating.panel import MOST_STRIKES
from pilehit.engine.locating.phase import Matches


@dataclass(frozen=True, eq=False)
class Namer:
    standardiser: Standardiser
    line: Ridge  # an output for each pair of pile and side

    @classmethod
    def fitted(cls, examples: Examples, rows: Ints) -> "Namer | None":
        """None if all strikes are on one side of one pile."""
        if len(examples.kind_names) < 2:
            return None
        chosen = examples[rows[spread_out(examples.positions_m[rows], MOST_STRIKES)]]
        inputs = inputs_of(chosen.measured)
        standardiser = Standardiser.fitted(inputs)
        wanted = np.eye(len(examples.kind_names))[chosen.kinds]
        blocks = position_blocks(chosen.positions_m, BLOCKS)
        return cls(standardiser, fit_ridge(standardiser(inputs), wanted, blocks)[0])


def kinds_of(measured: Measurements, namer: Namer | None, matches: Matches | None) -> Ints:
    """A matching waveform is the surer sign: it knows the polarity, which levels do not."""
    if namer is None:
        return np.zeros(len(measured), int)
    kinds = namer.line.predict(namer.standardiser(inputs_of(measured))).argmax(axis=1)
    return kinds if matches is None else np.where(matches.kinds >= 0, matches.kinds, kinds)
