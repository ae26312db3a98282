"""A fast Levenberg–Marquardt whose steps are only as exact as they need to be.

A step comes from a few conjugate-gradient iterations that never form JᵀJ. They are preconditioned
by each layer's block of it, taken as a Kronecker product (Martens and Grosse 2015).
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from pilehit.engine.arrays import Floats
from pilehit.engine.trainers.curvature import output_deltas
from pilehit.engine.trainers.marquardt import MOST_DAMPING
from pilehit.engine.trainers.objective import Trial

MOST_ITERATIONS = 10
TOLERANCE = 0.1
SAMPLED_CASES = 256
FIRST = 0.01

Eigen = tuple[Floats, Floats]


def inexact_levenberg_marquardt(trial: Trial) -> Iterator[Trial]:
    cases = trial.errors.shape[1]
    damping, inputs = FIRST * cases, _eigen(trial.feeds[0])
    while True:
        factors = _kronecker_factors(trial, inputs)
        start = trial
        while trial is start:
            step, promised = _step(start, factors, damping)
            if damping > MOST_DAMPING or not promised > 0:
                return
            moved = start.moved(step)
            agreement = (start.cost - moved.cost) / promised
            if agreement > 0:
                trial = moved
                damping *= max(1 / 3, 1 - (2 * agreement - 1) ** 3)
            else:
                damping *= 4
        yield trial


def _eigen(columns: Floats) -> Eigen:
    values, vectors = np.linalg.eigh(columns @ columns.T)
    return np.maximum(values, 0), vectors


def _kronecker_factors(trial: Trial, inputs: Eigen) -> list[tuple[Floats, Floats, Floats]]:
    sample = slice(None, None, max(trial.errors.shape[1] // SAMPLED_CASES, 1))
    factors = []
    for layer, delta in enumerate(output_deltas(trial, sample)):
        by_unit, left = _eigen(delta.transpose(1, 0, 2).reshape(delta.shape[1], -1))
        by_input, right = _eigen(trial.feeds[layer]) if layer else inputs
        factors.append((left, by_unit[:, None] * by_input / delta.shape[2], right))
    return factors


def _step(trial: Trial, factors, damping: float) -> tuple[Floats, float]:
    damping += trial.objective.decay
    downhill = trial.gradient * (-trial.errors.size / 2)
    step, residual = np.zeros_like(downhill), downhill.copy()
    precondition = partial(_preconditioned, trial, [(l, 1 / (v + damping), r) for l, v, r in factors])
    direction = precondition(residual)
    size = first = float(residual @ direction)
    promised = 0.0
    for i in range(1, MOST_ITERATIONS + 1):
        image = trial.backward(trial.forward(direction)) + damping * direction
        bend = float(direction @ image)
        if not bend > 0:
            break
        step += size / bend * direction
        promised += size * size / bend
        if i * size * size / bend < TOLERANCE * promised or i == MOST_ITERATIONS:
            break
        residual -= size / bend * image
        eased = precondition(residual)
        size, before = float(residual @ eased), size
        direction = eased + size / before * direction
    promised += (damping - trial.objective.decay) * float(step @ step)
    return step, promised / trial.errors.size


def _preconditioned(trial: Trial, factors, vector: Floats) -> Floats:
    blocks = trial.objective.shape.matrices(vector)
    return np.concatenate(
        [
            (left @ ((left.T @ block @ right) * scale) @ right.T).ravel()
            for block, (left, scale, right) in zip(blocks, factors, strict=True)
        ]
    )
