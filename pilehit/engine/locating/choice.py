"""Whom to believe and how far, as held-out strikes have shown."""

from dataclasses import dataclass

import numpy as np

from pilehit.engine.arrays import Bools, Floats, Ints
from pilehit.engine.locating.estimates import NETWORK, PHASE, STRETCH, Estimates
from pilehit.engine.locating.folds import is_beyond
from pilehit.engine.locating.results import COVERAGE

LEAST_ANSWERED = 0.3  # of the held-out strikes, for an estimator to be judged
COMPANY = 1.6  # an estimator joins the best one if its error is at most this many times as large
FAR = 0.2  # beyond the trained range, as a share of it
HANDICAP = 5.0  # on the network's error there
LOST = 1.6  # times the misfit that counts as strange
TAME = 2.0  # times the interval of the typical strikes
STRANGE = 1.5  # times the misfit that few held-out strikes pass


@dataclass(frozen=True, eq=False)
class Blend:
    """A row per strike; NaN where no estimator has an answer or a scale is unknown."""

    position_m: Floats
    half_width_m: Floats  # of the interval
    strangeness: Floats  # above 1, the strike is unlike the training strikes
    leader: Ints  # the estimator that counted most


@dataclass(frozen=True, eq=False)
class Choice:
    """A row per estimator."""

    errors_m: Floats  # infinite for one that could not be judged
    widths: Floats  # [estimator, axis]: turns a spread into half an interval
    misfit_limits: Floats

    @classmethod
    def judged(cls, held_out: Estimates, actual_m: Floats, untypical: Bools) -> "Choice":
        """From each estimator's answers for strikes that it had not seen.

        `untypical` strikes help to rank the estimators, but set their intervals only if tame.
        """
        count = len(held_out.misfit)
        unknown = Estimates.none(count, axes=actual_m.shape[1])
        choice = cls(np.full(count, np.inf), unknown.spread, unknown.misfit)
        for index, misfit in enumerate(held_out.misfit):
            answered = np.isfinite(misfit)
            if answered.sum() <= LEAST_ANSWERED * len(misfit):
                continue
            errors_m = np.abs(held_out.position_m[index] - actual_m)
            lengths_m = np.linalg.norm(errors_m[answered], axis=1)
            # Capped, so that a few wrong labels do not decide.
            choice.errors_m[index] = np.minimum(lengths_m, np.quantile(lengths_m, 0.9)).mean()
            rows = answered & ~untypical if (answered & ~untypical).any() else answered
            ratios = errors_m / np.maximum(held_out.spread[index], 1e-12)
            # Midway between two positions their biases cancel, which flatters. The ends lack that.
            tame = answered & (ratios <= TAME * _upper_quantile(ratios[rows])).all(axis=1)
            choice.widths[index] = _upper_quantile(ratios[rows | tame])
            choice.misfit_limits[index] = STRANGE * _upper_quantile(misfit[rows])
        return choice

    def shares(self, answered: Bools, handicaps: Floats | float = 1.0) -> Floats:
        """Each estimator's weight, as [estimator, strike], given which of them have an answer."""
        unjudged_m = 1e6 * (2 * COMPANY) ** np.arange(len(self.errors_m))  # keeps their order
        errors_m = np.minimum(self.errors_m + 1e-12, unjudged_m)[:, None] * handicaps
        ratios = errors_m / np.where(answered, errors_m, np.inf).min(axis=0)
        return np.where(answered & (ratios <= COMPANY), np.maximum(ratios, 1) ** -4.0, 0)

    def blend(self, estimates: Estimates, trained_m: Floats) -> Blend:
        answered, strikes = np.isfinite(estimates.misfit), np.arange(estimates.misfit.shape[1])
        strangeness = estimates.misfit / (self.misfit_limits[:, None] + 1e-12)
        # Held-out positions hardly test extrapolation, at which physics does better than networks.
        handicaps = np.ones(answered.shape)
        far_m = FAR * np.ptp(trained_m, axis=0)
        handicaps[NETWORK, is_beyond(estimates.position_m[STRETCH], trained_m, far_m)] = HANDICAP
        first = self.shares(answered, handicaps).argmax(axis=0)
        # On a side never struck no waveform matches, and the coarser estimators do better.
        lost = np.zeros_like(answered)
        lost[PHASE] = (strangeness[PHASE] > LOST) & (strangeness[STRETCH] <= 1)
        weights = self.shares(answered & ~lost, handicaps)
        leader = weights.argmax(axis=0)
        half_widths_m = estimates.spread * self.widths[:, None]
        # One that contradicts the leader is out of its depth, as a network is far outside.
        apart_m = np.abs(estimates.position_m - estimates.position_m[leader, strikes])
        weights[(apart_m > 2 * half_widths_m[leader, strikes] + 1e-12).any(axis=2)] = 0
        total = np.where(weights.any(axis=0), weights.sum(axis=0), np.nan)[:, None]

        def mean(values: Floats) -> Floats:
            return np.where(weights[..., None] > 0, weights[..., None] * values, 0).sum(0) / total

        return Blend(
            mean(estimates.position_m), mean(half_widths_m), strangeness[first, strikes], leader
        )


def _upper_quantile(values: Floats) -> Floats:
    """What a new value stays below with the chance `COVERAGE`; steadier than one ranked value."""
    levels = COVERAGE + np.linspace(-0.03, 0.05, 5)  # new places err a little more
    return np.quantile(values, levels, axis=0, method="median_unbiased").mean(axis=0)
