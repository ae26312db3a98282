"""Exact damped Gauss–Newton steps, from whichever of JᵀJ and JJᵀ is smaller."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, combinations_with_replacement

import numpy as np

from pilehit.engine import limits
from pilehit.engine.arrays import Floats, Ints
from pilehit.engine.trainers.objective import Trial

Steps = Callable[[float], Floats]  # damping -> step


def exact_steps(trial: Trial, gram: Floats) -> Steps:
    decay, count = trial.objective.decay, trial.errors.size
    if len(gram) == len(trial.weights):
        downhill = trial.gradient * (-count / 2)
        return lambda damping: solve_damped(gram, damping + decay, downhill)

    def dual_step(damping: float) -> Floats:
        shrink = trial.weights * (-decay / (damping + decay))
        errors = trial.errors + trial.forward(shrink)
        pull = solve_damped(gram, damping + decay, errors.ravel())
        return shrink - trial.backward(pull.reshape(errors.shape))

    return dual_step


def solve_damped(gram: Floats, damping: float, right: Floats) -> Floats:
    """Solve (gram + damping × I) x = right. A singular system gives no step."""
    damped = gram.copy()
    damped.flat[:: len(gram) + 1] += damping
    try:
        return np.linalg.solve(damped, right)
    except np.linalg.LinAlgError:
        return np.zeros_like(right)


def smaller_gram(trial: Trial) -> Floats:
    weights, (outputs, cases) = len(trial.weights), trial.errors.shape
    limits.DENSE_UNKNOWNS.check(min(weights, outputs * cases))
    return _error_gram(trial) if outputs * cases < weights else _weight_gram(trial)


def output_deltas(trial: Trial, cases: slice = slice(None)) -> list[Floats]:
    """Per layer, the derivative of each output by each unit's sum: outputs × units × cases."""
    outputs, count = trial.errors[:, cases].shape
    each_output = np.eye(outputs, dtype=trial.weights.dtype)[:, :, None].repeat(count, axis=2)
    return trial.deltas(each_output, cases)


def _error_gram(trial: Trial) -> Floats:
    """JJᵀ: each layer adds the product of its deltas' and its inputs' Gram matrices."""
    outputs, cases = trial.errors.shape
    gram = np.zeros((outputs, cases, outputs, cases), trial.weights.dtype)
    for delta, feed in zip(output_deltas(trial), trial.feeds, strict=True):
        rows = delta.transpose(0, 2, 1).reshape(outputs * cases, -1)
        gram += (rows @ rows.T).reshape(gram.shape) * (feed.T @ feed)[:, None, :]
    return gram.reshape(outputs * cases, -1)


def _weight_gram(trial: Trial) -> Floats:
    """JᵀJ without J.

    A layer's part of J is deltas ⊗ inputs, so the block of two layers is one product: of their
    pairs of deltas, already summed over the outputs, with their pairs of inputs.
    """
    sums: dict[tuple[int, int], Floats | float] = defaultdict(float)
    for deltas, feeds in _batches(trial):
        for a, b in combinations_with_replacement(range(len(feeds)), 2):
            units = np.einsum("kin,kjn->ijn", deltas[a], deltas[b])
            if a == b:  # both kinds of pair are symmetric, which saves three quarters
                sums[a, b] += units[_upper(len(units))] @ _upper_products(feeds[a]).T
            else:
                sums[a, b] += _flat(units) @ _flat(feeds[a][:, None] * feeds[b]).T
    ends = [0, *accumulate(matrix.size for matrix in trial.matrices)]
    gram = np.empty((ends[-1], ends[-1]))
    for (a, b), total in sums.items():
        (i, p), (j, q) = trial.matrices[a].shape, trial.matrices[b].shape
        if a == b:
            total = np.take(total, _packed_places(p), 1)[_packed_places(i)]
        block = np.reshape(total, (i, j, p, q)).transpose(0, 2, 1, 3).reshape(i * p, j * q)
        gram[ends[a] : ends[a + 1], ends[b] : ends[b + 1]] = block
        gram[ends[b] : ends[b + 1], ends[a] : ends[a + 1]] = block.T
    return gram


def _batches(trial: Trial) -> Iterator[tuple[list[Floats], list[Floats]]]:
    """Deltas and inputs of so few cases at a time that their pairs take at most 64 MB."""
    size = min(1024, 1 + 8_000_000 // (max(trial.objective.shape.sizes) + 1) ** 2)
    for start in range(0, trial.errors.shape[1], size):
        cases = slice(start, start + size)
        yield output_deltas(trial, cases), [feed[:, cases] for feed in trial.feeds]


def _flat(pairs: Floats) -> Floats:
    return pairs.reshape(-1, pairs.shape[-1])


@cache
def _upper(size: int) -> tuple[Ints, ...]:
    return np.triu_indices(size)


def _upper_products(rows: Floats) -> Floats:
    first, second = _upper(len(rows))
    products = rows[first]
    products *= rows[second]
    return products


@cache
def _packed_places(size: int) -> Ints:
    """Where each element of a symmetric matrix lies among those of its upper triangle."""
    first, second = _upper(size)
    places = np.empty((size, size), int)
    places[first, second] = places[second, first] = np.arange(len(first))
    return places
