"""The default method: experts on many views, weighted by how well they do on held-out rows.

The weights are how window length, bands and normalisation are chosen. They come from the training
rows alone, so a score that holds rows out of this whole procedure is honest.
"""

from dataclasses import dataclass

import numpy as np

from pilehit.engine.arrays import Floats, Ints
from pilehit.engine.diagnosis.experts import Expert, fit_experts, log_chances
from pilehit.engine.diagnosis.familiarity import Patterns
from pilehit.engine.diagnosis.rows import Rows, balanced_weights, choosing_folds
from pilehit.engine.jobs import Job, Progress

FOLDS = 4
# Pulls the weights towards each other. One set-up cannot show which view carries over to another,
# so the pull weakens only as set-ups are added.
CAUTION = 0.1
SCALE_CAUTION = 0.003  # over the number of rows: keeps the scale finite where no row is missed


@dataclass(frozen=True)
class Committee:
    experts: tuple[Expert, ...]  # the weightiest first
    known: Ints  # the states that it was trained on
    state_count: int
    patterns: Patterns

    def evidence(self, features: list[Floats]) -> Floats:
        nothing = np.zeros((len(features[0]), len(self.known)))
        return sum((expert.evidence(features) for expert in self.experts), nothing)

    def outputs(self, evidence: Floats) -> Floats:
        """Row × state: each state's chance, stretched from −1 to 1."""
        chances = np.zeros((len(evidence), self.state_count))
        chances[:, self.known] = np.exp(log_chances(evidence))
        return 2 * chances - 1


def fit_committee(rows: Rows, seed: int) -> Job[Committee]:
    known, states = np.unique(rows.states, return_inverse=True)
    folds = choosing_folds(rows, FOLDS)
    fitted: list[tuple[Expert, Floats]] = []
    for view, features in enumerate(rows.features):
        yield Progress(view / len(rows.features))
        fitted += fit_experts(view, features, states, folds, seed)
    evidence = np.array([held_out for _, held_out in fitted], np.float32)
    weights = _weights(evidence, states, CAUTION / len(np.unique(rows.setups)))
    if weights.any():  # caution has also made the chances too timid
        weights /= weights.sum()
        combined = np.tensordot(weights, evidence, 1)
        weights *= _weights(combined[None], states, SCALE_CAUTION / len(rows))[0]
    order = [index for index in np.argsort(-weights) if weights[index] > 0]
    experts = tuple(fitted[index][0].weighted(float(weights[index])) for index in order)
    patterns = Patterns.fitted(np.tensordot(weights, evidence, 1), states)
    return Committee(experts, known, len(rows.state_names), patterns)


def _weights(evidence: Floats, states: Ints, caution: float) -> Floats:
    """Weights of no less than zero that minimise the logarithmic loss of the summed evidence."""
    from scipy.optimize import minimize  # slow to import, and only training needs it

    flat = evidence.reshape(len(evidence), -1).astype(float)
    shares = balanced_weights(states)[:, None]
    wanted = np.eye(evidence.shape[2])[states] * shares

    def loss(weights: Floats) -> tuple[float, Floats]:
        chances = log_chances((weights @ flat).reshape(wanted.shape))
        slope = flat @ (np.exp(chances) * shares - wanted).ravel() + 2 * caution * weights
        return float(caution * weights @ weights - np.sum(wanted * chances)), slope

    start = np.full(len(flat), 1 / len(flat))
    return minimize(loss, start, jac=True, bounds=[(0, None)] * len(flat), method="L-BFGS-B").x
