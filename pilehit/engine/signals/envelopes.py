"""Long waveforms reduced for drawing, with no peak lost."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pilehit.engine.arrays import Ints


def min_max_envelope(samples: NDArray[Any], columns: int) -> tuple[Ints, NDArray[Any]]:
    """Sample indices and values of a line through each column's lowest and highest sample.

    It is quickest on samples as recorded: scale the result. Lost samples are passed over.
    """
    if samples.size <= 2 * columns:
        return np.arange(samples.size), samples
    starts = np.arange(columns) * samples.size // columns
    values = np.empty(2 * columns, samples.dtype)
    values[0::2] = np.fmin.reduceat(samples, starts)
    values[1::2] = np.fmax.reduceat(samples, starts)
    return starts.repeat(2), values
