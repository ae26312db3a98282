"""Labelled records as rows of numbers, and the ways of holding some of them out."""

from dataclasses import dataclass

import numpy as np

from pilehit.engine.arrays import Bools, Floats, Ints

NEVER_HELD_OUT = -1


@dataclass(frozen=True)
class Rows:
    """A row per piece of a record, in the order of recording."""

    features: list[Floats]  # per view
    numbers: Ints  # from 0, among all rows
    strikes: Ints
    states: Ints
    setups: Ints
    state_names: tuple[str, ...]
    setup_names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.strikes)

    def only(self, chosen: Ints | Bools) -> "Rows":
        return Rows(
            [matrix[chosen] for matrix in self.features],
            self.numbers[chosen],
            self.strikes[chosen],
            self.states[chosen],
            self.setups[chosen],
            self.state_names,
            self.setup_names,
        )

    def apart_from(self, held: Bools) -> "Rows":
        """Also without the pieces that border on held ones, since they may overlap."""
        same_record = self.strikes[1:] == self.strikes[:-1]
        near = held.copy()
        near[1:] |= held[:-1] & same_record
        near[:-1] |= held[1:] & same_record
        return self.only(~near)


def setup_folds(rows: Rows, count: int) -> Ints:
    """Deals whole set-ups into folds. Specimens of one state each are spread evenly over them."""
    _, first, setup = np.unique(rows.setups, return_index=True, return_inverse=True)
    turns = np.argsort(np.argsort(rows.states[first], kind="stable"))  # their ranks by state
    return turns[setup] % count


def time_folds(rows: Rows, count: int) -> Ints:
    """Cuts each state's records into stretches. Only a state's sole record is itself divided."""
    folds = np.full(len(rows), NEVER_HELD_OUT)
    for state in np.unique(rows.states):
        own = rows.states == state
        order = np.unique(rows.strikes[own], return_inverse=True)[1]
        if not order.any():  # a sole record is cut between its pieces
            order = np.arange(len(order))
        if order.any():
            folds[own] = order * count // (order.max() + 1)
    return folds


def choosing_folds(rows: Rows, count: int) -> Ints:
    """Whole set-ups where a state can spare them, else stretches of time."""
    folds, stretches = setup_folds(rows, count), time_folds(rows, count)
    for state in np.unique(rows.states):
        own = rows.states == state
        if np.ptp(folds[own]) == 0:
            folds[own] = stretches[own]
    return folds


def balanced_weights(states: Ints) -> Floats:
    """Weights that sum to one, with the same total for each state, however rare."""
    counts = np.bincount(states)
    return 1 / (counts[states] * np.count_nonzero(counts))


def group_means(values: Floats, groups: Ints) -> Floats:
    """A row for each group, in rising order."""
    order = np.argsort(groups, kind="stable")
    _, starts, counts = np.unique(groups[order], return_index=True, return_counts=True)
    return np.add.reduceat(values[order], starts) / counts[:, None].astype(values.dtype)
