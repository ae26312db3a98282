"""A study in words and tables, for the window, the command line and the report alike."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pilehit.engine.advice import FOR_COMPARING
from pilehit.engine.metrics import METRICS, correlation_strength, format_score
from pilehit.engine.setup import ALL_SENSORS
from pilehit.engine.study.results import Result, Study
from pilehit.engine.study.statistics import (
    SEVEN_METRICS,
    correlations,
    is_clearly_worse,
    sensitivity,
)
from pilehit.engine.trainers import TRAINERS

BEST, WITHIN_CHANCE, WORSE, UNTESTED = "best", "within chance", "steadily worse", "untested"
METRICS_CAPTION = (
    "Each metric's sensitivity (CV), and its correlation with the others over the results. "
    "MAPE and SMAPE leave out zeros."
)
METHODS = {
    "paper": "Scored on a random 15% of the hits, as in the paper. The same points are also "
    "trained on, so the error at new places may be larger.",
    "plain": "Scored at positions that were held out of training, the end positions included.",
}


class Place(NamedTuple):
    result: Result
    verdict: str  # against the best


def ranking(study: Study, results: Iterable[Result] | None = None) -> list[Place]:
    """All results, or these, from the lowest mean MSE."""
    best, *others = sorted(study.results if results is None else results, key=_mse)
    return [Place(best, BEST), *(Place(each, _verdict(study, each, best)) for each in others)]


def findings(study: Study) -> list[str]:
    """Which trainer and which sensors to prefer."""
    best = ranking(study)[0].result
    return [_trainer_finding(study, best), _placement_finding(study, best)]


def method(study: Study) -> str:
    return " ".join([METHODS[study.options.preset], *study.notes])


def ranking_table(study: Study) -> list[list[str]]:
    """The header, and then a row per result."""
    others = ("mae", "smape_nonzero", "r2", "r")
    header = ["Trainer", "Group", f"{METRICS['mse'].heading(study.unit)} ± SD", "Verdict"]
    rows = [[*header, *(METRICS[key].heading(study.unit) for key in others), "Correlation"]]
    for result, verdict in ranking(study):
        means, spread = result.means, result.spread("mse")
        mse = format_score(means["mse"]) + f" ± {format_score(spread, 2)}" * math.isfinite(spread)
        values = [*(format_score(means[key]) for key in others), correlation_strength(means["r"])]
        rows.append([result.trainer, result.group, mse, verdict, *values])
    return rows


def metrics_table(study: Study) -> list[list[str]]:
    """The header, and then each metric's sensitivity and its correlation with the others."""
    means = [result.means for result in study.results]
    variation, matrix = sensitivity(means), correlations(means)
    titles = {key: METRICS[key.removesuffix("_nonzero")].title for key in SEVEN_METRICS}
    rows = [["Metric", "CV", *titles.values()]]
    for key in SEVEN_METRICS:
        values = [variation[key], *(matrix[key][other] for other in SEVEN_METRICS)]
        rows.append([titles[key], *("–" if math.isnan(v) else f"{v:.3f}" for v in values)])
    return rows


def summary(study: Study) -> dict[str, object]:
    """The object that `compare --json` prints."""
    means = [result.means for result in study.results]
    verdicts = dict(ranking(study))
    runs = [
        {"trainer": result.trainer, "group": result.group, **result.means}
        | {"sd": {key: result.spread(key) for key in METRICS}, "verdict": verdicts[result]}
        for result in study.results
    ]
    return {
        "preset": study.options.preset,
        "repeats": study.options.repeats,
        "unit": study.unit,
        "method": method(study),
        "runs": runs,
        "correlation": correlations(means),
        "sensitivity": sensitivity(means),
        "advice": FOR_COMPARING,
        "findings": findings(study),
    }


def _mse(result: Result) -> float:
    return float(np.nan_to_num(result.means["mse"], nan=math.inf))


def _verdict(study: Study, result: Result, best: Result) -> str:
    if len(best.split_mse) < 2:
        return UNTESTED
    worse = is_clearly_worse(result.split_mse, best.split_mse, study.held_share)
    return WORSE if worse else WITHIN_CHANCE


def _trainer_finding(study: Study, best: Result) -> str:
    _, *others = ranking(study, (r for r in study.results if r.group == best.group))
    miss = f"{format_score(best.means['mae'], 3)} {study.unit}"
    text = f"Lowest error: {TRAINERS[best.trainer].title} ({best.name}), mean miss {miss}."
    if len(best.split_mse) < 2:
        return f"{text} One repeat cannot tell a real difference from chance."
    if close := [result.trainer for result, verdict in others if verdict == WITHIN_CHANCE]:
        return f"{text} Within chance of it: {', '.join(close)}."
    return text + " Every other trainer is clearly worse there." * bool(others)


def _placement_finding(study: Study, best: Result) -> str:
    """Groups are compared under the best trainer, as the paper does."""
    by_group = {r.group: r for r in study.results if r.trainer == best.trainer}
    together = by_group.pop(ALL_SENSORS, None)
    if len(by_group) < 2:
        return "To compare sensor placements, put the sensors into two or more groups."
    (first, _), *others = ranking(study, by_group.values())
    (second, verdict), unit = others[0], METRICS["mse"].unit(study.unit)
    figures = f"MSE {format_score(_mse(first))} against {format_score(_mse(second))} {unit}"
    if verdict == UNTESTED:
        return f"Sensors: “{first.group}” leads “{second.group}” ({figures})."
    if close := [f"“{result.group}”" for result, verdict in others if verdict == WITHIN_CHANCE]:
        text = f"Sensors: “{first.group}” leads, but within chance of {', '.join(close)}"
        text += f" ({figures})."
    else:
        text = f"Sensors: prefer “{first.group}” to “{second.group}” ({figures})."
    if together is None:
        return text
    (leader, _), (_, verdict) = ranking(study, (first, together))
    gain = "clearly better" if leader is together else "clearly worse"
    return f"{text} All sensors together do {gain if verdict == WORSE else 'about as well'}."
