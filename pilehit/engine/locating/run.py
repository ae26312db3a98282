"""One training with its options, locator, scores and advice."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pilehit.engine.arrays import Floats
from pilehit.engine.jobs import Job
from pilehit.engine.locating.folds import FEWEST_POSITIONS
from pilehit.engine.locating.locator import Locator
from pilehit.engine.locating.results import (
    PRESETS,
    SCORES,
    Gap,
    Locations,
    Options,
    Score,
    Suspect,
)
from pilehit.engine.metrics import format_score
from pilehit.engine.positions import Axis
from pilehit.engine.setup import Setup
from pilehit.engine.strikes import Strike


@dataclass(frozen=True, eq=False)
class Run:
    options: Options
    locator: Locator
    strikes: int  # how many it was trained on
    account: str  # what it relies on, in one sentence
    notes: tuple[str, ...]
    scores: dict[str, Score]  # by the keys of SCORES; one that the data cannot give is absent
    rivals: dict[str, Score]  # the other presets at the same held-out positions
    named_rightly: dict[str, float]  # the share of held-out strikes, for "side" and "pile"
    suspects: tuple[Suspect, ...]
    gaps: tuple[Gap, ...]

    @property
    def axes(self) -> tuple[Axis, ...]:
        return self.locator.axes

    @property
    def trained_m(self) -> Floats:
        return self.locator.trained_m

    @property
    def curve(self) -> Floats:
        """The final network's training and validation MSE at each epoch, in square metres."""
        network = self.locator.panel.network
        return network.curve if network else np.empty((0, 2))

    @property
    def headline(self) -> str:
        if "new_point" not in self.scores:
            return (
                "Too few positions were struck to measure the error at a new one: "
                f"at least {FEWEST_POSITIONS} are needed."
            )
        metrics, unit = self.scores["new_point"].metrics(), self.axes[0].unit
        return (
            "At positions held out of training, a strike is located with a mean error of "
            f"{_rounded(metrics['mae'])} {unit}; always guessing the mean position gives "
            f"{_rounded(metrics['baseline_mae'])} {unit}."
        )

    def locate(self, strikes: Sequence[Strike], setup: Setup) -> Job[Locations]:
        return self.locator.locate(strikes, setup)

    def summary(self) -> dict[str, object]:
        return {
            "preset": self.options.preset,
            "trainer": self.options.trainer,
            "channels": self.locator.layout.channels,
            "seed": self.options.seed,
            "strikes": self.strikes,
            "unit": self.axes[0].unit,
            "account": self.account,
            "scores": {k: self.scores[k].metrics() if k in self.scores else None for k in SCORES},
            "new_point_parts": {name: part.metrics() for name, part in self.parts.items()},
            "rivals": {preset: score.metrics() for preset, score in self.rivals.items()},
            "named_rightly": self.named_rightly,
            "notes": self.notes,
            "suspects": [{"strike": s.strike + 1, "advice": s.text} for s in self.suspects],
            "more_strikes": [gap.text for gap in self.gaps],
        }

    def table(self) -> list[list[str]]:
        """The scores for people, under a row of headings."""
        titled = [(SCORES[key], self.scores[key]) for key in SCORES if key in self.scores]
        parts = {"between": "  between trained positions", "ends": "  at the ends (extrapolated)"}
        titled[1:1] = [(parts[name], part) for name, part in self.parts.items()]
        titled += [(f"{PRESETS[k]}, at positions held out", s) for k, s in self.rivals.items()]
        unit = self.axes[0].unit
        rows = [["Score", f"Mean error ({unit})", f"Guessing the mean ({unit})", "R²"]]
        for title, score in titled:
            metrics = score.metrics()
            rows.append([title, *(format_score(metrics[k]) for k in ("mae", "baseline_mae", "r2"))])
        return rows

    @property
    def parts(self) -> dict[str, Score]:
        """The headline score split into "between" and "ends", if it has both."""
        score = self.scores.get("new_point")
        if score is None or score.extrapolated.all() or not score.extrapolated.any():
            return {}
        return {"between": score.only(~score.extrapolated), "ends": score.only(score.extrapolated)}


def _rounded(value: float) -> str:
    """Two or three digits, which is all that an error is good for."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 1 else f"{value:.2g}"
