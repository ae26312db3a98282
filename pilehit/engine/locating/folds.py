"""Which strikes are held out together, and which are enough to learn from."""

from collections.abc import Sequence

import numpy as np

from pilehit.engine.arrays import Bools, Floats, Ints

FEWEST_POSITIONS = 3  # one of them must lie between the others
MOST_SINGLE_POSITIONS, FOLDS_BEYOND = 60, 10


def distinct(positions_m: Floats) -> tuple[Floats, Ints]:
    """The different positions in order, and which of them each row has."""
    places_m, which = np.unique(positions_m, axis=0, return_inverse=True)
    return places_m, which.ravel()


def position_folds(positions_m: Floats) -> list[Ints]:
    """The rows to hold out in turn: all at a position together. Empty with too few positions."""
    places_m, which = distinct(positions_m)
    if len(places_m) < FEWEST_POSITIONS:
        return []
    count = len(places_m) if len(places_m) <= MOST_SINGLE_POSITIONS else FOLDS_BEYOND
    return [np.flatnonzero(which % count == fold) for fold in range(count)]


def position_blocks(positions_m: Floats, most: int) -> list[Ints]:
    """Up to `most` interleaved sets of rows. With one position, the rows themselves take turns."""
    places_m, which = distinct(positions_m)
    turns = which if len(places_m) > 1 else np.arange(len(which))
    return [np.flatnonzero(turns % most == block) for block in range(min(most, turns.max() + 1))]


def repeat_folds(positions_m: Floats, kinds: Ints, seed: int) -> list[Ints]:
    """A third of the strikes at each point that was struck more than once."""
    points: dict[tuple[int, int], list[int]] = {}
    for row, point in enumerate(zip(distinct(positions_m)[1], kinds, strict=True)):
        points.setdefault(point, []).append(row)
    random = np.random.default_rng(seed)
    held = [random.permutation(rows)[: (len(rows) + 1) // 3] for rows in points.values()]
    return [np.sort(np.concatenate(held))] if any(map(len, held)) else []


def setup_folds(setups: Sequence[str]) -> list[Ints]:
    """Whole set-ups or, with only one, the last fifth of the strikes."""
    names, which = np.unique(setups, return_inverse=True)
    if len(names) > 1:
        count = min(len(names), FOLDS_BEYOND)
        return [np.flatnonzero(which % count == fold) for fold in range(count)]
    last = np.arange(len(setups) - len(setups) // 5, len(setups))
    return [last] if last.size else []


def spread_out(positions_m: Floats, most: int) -> Ints:
    """At most `most` rows, with as even a share for each position as there can be."""
    if len(positions_m) <= most:
        return np.arange(len(positions_m))
    shuffled = np.random.default_rng(0).permutation(len(positions_m))
    which = distinct(positions_m)[1][shuffled]
    order = np.argsort(which, kind="stable")
    turn = np.empty_like(order)
    turn[order] = np.arange(len(order)) - np.searchsorted(which[order], which[order])
    return np.sort(shuffled[np.argsort(turn, kind="stable")[:most]])


def beyond(positions_m: Floats, trained_m: Floats) -> Floats:
    """How far each coordinate lies outside the trained range; zero inside it."""
    below, above = trained_m.min(axis=0) - positions_m, positions_m - trained_m.max(axis=0)
    return np.maximum(np.maximum(below, above), 0)


def is_beyond(positions_m: Floats, trained_m: Floats, margin_m: Floats | float = 0.0) -> Bools:
    return np.count_nonzero(beyond(positions_m, trained_m) > margin_m, axis=-1) > 0
