"""Exact damped Gauss–Newton steps, from whichever of JᵀJ and JJᵀ is smaller."""

from collections.abc import Callable
from itertools import combinations_with_replacement

import numpy as np

from pilehit.engine import limits
from pilehit.engine.arrays import Floats
from pilehit.engine.trainers.objective import Trial

Steps = Callable[[float], Floats]  # damping -> step
WORKING_VALUES = 2_000_000  # cases are taken in batches that need about this many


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
    if outputs * cases < weights:
        return _error_gram(trial)
    batch = max(WORKING_VALUES // weights, 1)
    gram = _weight_gram(trial, slice(batch))
    for start in range(batch, cases, batch):
        gram += _weight_gram(trial, slice(start, start + batch))
    return gram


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


def _weight_gram(trial: Trial, cases: slice) -> Floats:
    """JᵀJ. A layer's part of J is deltas ⊗ inputs, so outputs are summed before inputs enter."""
    deltas = output_deltas(trial, cases)
    feeds = [feed[:, cases] for feed in trial.feeds]
    ends = np.cumsum([0] + [matrix.size for matrix in trial.matrices]).tolist()
    if len(trial.errors) == 1:
        jacobian = np.empty((ends[-1], feeds[0].shape[1]), trial.weights.dtype)
        for delta, feed, start, end in zip(deltas, feeds, ends, ends[1:], strict=False):
            np.multiply(delta[0, :, None], feed, out=jacobian[start:end].reshape(-1, *feed.shape))
        return jacobian @ jacobian.T
    gram = np.zeros((ends[-1], ends[-1]), trial.weights.dtype)
    for first, second in combinations_with_replacement(range(len(feeds)), 2):
        pairs = np.einsum("kin,kjn->ijn", deltas[first], deltas[second])
        height, width = len(feeds[first]), len(feeds[second])
        for unit, pair in enumerate(pairs):
            skipped = unit if first == second else 0  # below the diagonal
            right = (pair[skipped:, None] * feeds[second]).reshape(-1, pair.shape[1])
            rows = slice(ends[first] + unit * height, ends[first] + (unit + 1) * height)
            columns = slice(ends[second] + skipped * width, ends[second + 1])
            gram[rows, columns] = block = feeds[first] @ right.T
            gram[columns, rows] = block.T
    return gram
