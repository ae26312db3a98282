"""The training algorithms. Each yields one trial per epoch and ends when it can do no better."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from pilehit.engine.trainers.marquardt import levenberg_marquardt
from pilehit.engine.trainers.objective import Trial


@dataclass(frozen=True)
class Trainer:
    title: str
    epochs: Callable[[Trial], Iterator[Trial]]
    least_gradient: float
    precision: DTypeLike = np.float64
    regularises_itself: bool = False  # then validation does not stop it, and its last epoch counts


TRAINERS = {
    "lm": Trainer("Levenberg–Marquardt", levenberg_marquardt, 1e-7),
}
PAPER_TRAINERS = ("lm", "bfg", "cgb", "cgp", "rp", "scg")
