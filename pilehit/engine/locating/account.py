"""A run in plain words: what it relied on, and what would make it better."""

import numpy as np

from pilehit.engine.locating.estimates import ESTIMATORS
from pilehit.engine.locating.examples import Examples
from pilehit.engine.locating.folds import FEWEST_POSITIONS
from pilehit.engine.locating.locator import Locator
from pilehit.engine.locating.results import Score
from pilehit.engine.signals.parameters import PARAMETERS

NO_SKILL = 0.8  # of the error of guessing the mean


def account(locator: Locator) -> str:
    """One sentence."""
    phrases = [_phrase(locator, name) for name in relied_on(locator)]
    if not phrases:
        return "The strikes hold nothing to tell positions by, so the locator only guesses."
    return f"The locator relies on {', together with '.join(dict.fromkeys(phrases))}."


def relied_on(locator: Locator) -> list[str]:
    """The estimators that count for a usual strike, the weightiest first."""
    fitted = np.array([[getattr(locator.panel, name) is not None] for name in ESTIMATORS])
    shares = locator.choice.shares(fitted)[:, 0]
    return [ESTIMATORS[index] for index in np.argsort(-shares) if shares[index] > 0]


def _phrase(locator: Locator, name: str) -> str:
    panel, layout = locator.panel, locator.layout
    if name in ("phase", "stretch"):
        return "the delay between the first, fast wave and the slower ones"
    if name == "survey" and panel.survey:
        kinds = ["arrival times" if timed else "levels" for timed in panel.survey.timed]
        timed = ", with a fitted wave speed" if panel.survey.timed.any() else ""
        return f"differences in {' and '.join(dict.fromkeys(kinds))} between the sensors{timed}"
    if panel.paper:
        title = PARAMETERS[panel.paper.parameter].title.lower()
        return f"the paper's network, with each hit's {title} as its one input"
    inputs = "arrival times, levels and hit parameters" if layout.rates_hz else "hit parameters"
    networks = "one plain network" if panel.plain else "a small ensemble of networks"
    return f"{networks} on the {'columns of the table' if layout.features else inputs}"


def notes(
    locator: Locator, examples: Examples, score: Score | None, suspects: int
) -> tuple[str, ...]:
    layout, used, found = examples.layout, relied_on(locator), []
    if score is None:
        found.append(
            f"Too few points for a score at new positions: {len(locator.trained_m)} positions were "
            f"struck and at least {FEWEST_POSITIONS} are needed. Until then, every interval "
            "covers the whole trained range."
        )
    elif (metrics := score.metrics())["mae"] > NO_SKILL * metrics["baseline_mae"]:
        found.append(
            "At new positions the locator does little or no better than guessing. "
            "Check the labels, and strike positions that lie closer together."
        )
    if suspects:
        found.append(
            f"Strikes whose labels look wrong were left out of the locator: {suspects}. "
            "They still count in the scores."
        )
    if examples.unheard:
        found.append(f"Labelled strikes that no sensor heard were left out: {examples.unheard}.")
    if "survey" in used and not layout.features and not all(s.position for s in layout.sensors):
        found.append("Giving every sensor's position would make it more accurate.")
    if "survey" not in used and not layout.features and not layout.rates_hz:
        found.append(
            "There are only hit parameters. Recording waveforms, or placing sensors on both "
            "sides of the strikes, would make it more accurate."
        )
    if layout.cut_short and not {"survey", "phase"} & set(used):
        found.append(
            "The records end before the slow waves have passed. "
            "Longer records would make it more accurate."
        )
    return tuple(found)
