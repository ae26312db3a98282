"""The time at which the first wave reaches a sensor."""

import numpy as np

from pilehit.engine.arrays import Floats
from pilehit.engine.setup import Sensor
from pilehit.engine.signals.faults import is_silent
from pilehit.engine.strikes import Hit


def pick_arrival(hit: Hit) -> float | None:
    """Seconds from the hit's first sample: the user's correction, or else the automatic pick.

    None where no wave stands out of the noise. Add `hit.start_s` to compare channels.
    """
    if hit.corrected_arrival_s is not None:
        return hit.corrected_arrival_s
    onset = onset_index(hit.volts(Sensor(hit.channel)))
    return None if onset is None else onset / hit.rate_hz


def onset_index(wave: Floats) -> int | None:
    if is_silent(wave):
        return None
    size = np.abs(wave - wave[0])
    lead = wave[: int(np.argmax(size >= 0.2 * size.max())) + 10].astype(float)
    count = np.arange(1, lead.size)
    energy = np.cumsum((lead - lead[0]) ** 2) + 1e-30
    before, after = energy[:-1] / count, (energy[-1] - energy[:-1] + 1e-30) / count[::-1]
    return int(np.argmin((count * np.log(before) + count[::-1] * np.log(after))[4:])) + 5
