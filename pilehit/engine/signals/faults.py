"""Records that cannot be taken at face value: clipped, dead or silent."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pilehit.engine.arrays import Floats
from pilehit.engine.setup import Sensor
from pilehit.engine.signals.levels import NOISE_MARGIN, background
from pilehit.engine.strikes import Hit, Level

SATURATED_DB = 99  # the top of an AE instrument's amplitude scale


def is_dead(samples: NDArray[Any]) -> bool:
    """Whether there is not even noise: the samples are all alike, or all lost."""
    finite = samples[np.isfinite(samples)]
    return not finite.size or bool(finite.min() == finite.max())


def is_silent(wave: Floats) -> bool:
    """Whether nothing stands out of the noise. A dead channel is silent too."""
    offset, noise = background(wave)
    return is_dead(wave) or float(np.abs(wave - offset).max()) <= NOISE_MARGIN * noise


def is_clipped(hit: Hit) -> bool:
    """Whether the signal ran into the recorder's range, or into an amplifier's below that."""
    if hit.stored.get("amplitude_db", 0) >= SATURATED_DB and not hit.samples.size:
        return True
    wave = hit.volts(Sensor(hit.channel))
    if is_silent(wave):
        return False
    size = np.abs(wave)
    if hit.level is Level.FULL_SCALE and 0.9999 <= size.max() <= 1:
        return True
    top = size >= 0.9999 * size.max()
    return bool((top[2:] & top[1:-1] & top[:-2]).any())
