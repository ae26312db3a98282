"""A fast Levenberg–Marquardt whose steps are only as exact as they need to be.

A step is the best mix of the step before and a few conjugate directions, found without forming
JᵀJ. The directions are preconditioned by each layer's block of JᵀJ, taken as a Kronecker product
(Martens and Grosse 2015; Botev, Ritter and Barber 2017).
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from typing import NamedTuple

import numpy as np

from pilehit.engine.arrays import Floats
from pilehit.engine.trainers.marquardt import MOST_DAMPING
from pilehit.engine.trainers.objective import Objective, Trial

DIRECTIONS = 4
FIRST_DAMPING = 0.03
CASES_PER_WEIGHT = 3  # enough to measure the curvature; the gradient always uses every case


class _Eigen(NamedTuple):
    values: Floats
    vectors: Floats


class _Curvature(NamedTuple):
    sample: Trial
    blocks: list[tuple[_Eigen, _Eigen]]  # per layer: over its units, and over its inputs


def inexact_levenberg_marquardt(trial: Trial) -> Iterator[Trial]:
    """The damping, here per case, follows Nielsen's rule."""
    inputs, damping, last_step = _moments(trial.feeds[0]), FIRST_DAMPING, None
    for batch in cycle(_batches(trial)):
        sample = trial if batch is trial.objective else Trial(batch, trial.weights)
        start, curvature = trial, _Curvature(sample, _kronecker_blocks(sample, inputs))
        while trial is start:
            step, promised = _step(start, curvature, damping, last_step)
            if damping > MOST_DAMPING or not promised > 0:
                return
            moved = start.moved(step)
            agreement = min((start.cost - moved.cost) / promised, 1)
            if agreement > 0:
                trial, last_step = moved, step
                damping = max(damping * max(0.1, 1 - (2 * agreement - 1) ** 3), 1e-12)
            else:
                damping *= 4
        yield trial


def _batches(trial: Trial) -> list[Objective]:
    whole, cases = trial.objective, trial.errors.shape[1]
    count = cases // (CASES_PER_WEIGHT * len(trial.weights))
    if count < 2:
        return [whole]
    # Shuffled, as rows often come sorted by label.
    parts = np.array_split(np.random.default_rng(0).permutation(cases), count)
    return [
        replace(whole, inputs=whole.inputs.take(part, 1), targets=whole.targets.take(part, 1))
        for part in parts
    ]


def _eigen(matrix: Floats) -> _Eigen:
    values, vectors = np.linalg.eigh(matrix)
    return _Eigen(np.maximum(values, 0), vectors)


def _moments(columns: Floats) -> _Eigen:
    return _eigen(columns @ columns.T / columns.shape[1])


def _kronecker_blocks(trial: Trial, inputs: _Eigen) -> list[tuple[_Eigen, _Eigen]]:
    """The outputs' mean curvature is passed back through the layers."""
    outputs, cases = trial.errors.shape
    identity = np.eye(outputs, dtype=trial.weights.dtype)
    steepness = identity.diagonal()
    if trial.objective.shape.tanh_outputs:
        steepness = np.vecdot(trial.slopes[-1], trial.slopes[-1]) / cases
    curvature, by_unit = identity * steepness, [_Eigen(steepness, identity)]
    for layer in range(len(trial.matrices) - 1, 0, -1):
        matrix, slopes = trial.matrices[layer][:, :-1], trial.slopes[layer - 1]
        curvature = (matrix.T @ curvature @ matrix) * (slopes @ slopes.T) / cases
        by_unit.insert(0, _eigen(curvature))
    return list(zip(by_unit, [inputs, *map(_moments, trial.feeds[1:])], strict=True))


def _step(
    trial: Trial, curvature: _Curvature, damping: float, last_step: Floats | None
) -> tuple[Floats, float]:
    """The step, and the fall in cost that the Gauss–Newton model promises for it."""
    sample, (outputs, cases) = curvature.sample, trial.errors.shape
    ridge, share = damping + trial.objective.decay / cases, 1 / sample.errors.shape[1]
    divisors = [units.values[:, None] * inputs.values + ridge for units, inputs in curvature.blocks]
    residual = trial.gradient * (-outputs / 2)
    step, promised = np.zeros_like(residual), 0.0
    taken: list[tuple[Floats, Floats]] = []
    for left in reversed(range(DIRECTIONS)):
        if last_step is None or taken:
            direction = _preconditioned(curvature, divisors, residual)
        else:
            direction = last_step
        for earlier, image in taken:
            direction -= (direction @ image) * earlier
        change = sample.forward(direction)
        bend = share * float(np.vdot(change, change)) + ridge * float(direction @ direction)
        if not bend > 1e-30:
            break
        length = float(residual @ direction) / bend
        step += length * direction
        promised += length * length * bend
        if left:
            image = share * sample.backward(change) + ridge * direction
            residual -= length * image
            taken.append((direction, image / bend))
    return step, (promised + damping * float(step @ step)) / outputs


def _preconditioned(curvature: _Curvature, divisors: list[Floats], vector: Floats) -> Floats:
    result = vector.copy()
    layers = curvature.sample.objective.shape.matrices(result)
    for layer, (units, inputs), divisor in zip(layers, curvature.blocks, divisors, strict=True):
        rotated = units.vectors.T @ layer @ inputs.vectors / divisor
        np.matmul(units.vectors @ rotated, inputs.vectors.T, out=layer)
    return result
