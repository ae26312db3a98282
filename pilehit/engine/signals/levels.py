"""Noise, thresholds and the decibel scale."""

import math

import numpy as np

from pilehit.engine.arrays import Floats
from pilehit.engine.setup import Sensor
from pilehit.engine.strikes import Hit

REFERENCE_V = 1e-6
NOISE_MARGIN = 6.0  # in standard deviations: Gaussian noise passes it once in 500 million samples
DYNAMIC_RANGE = 1e-3  # keeps the threshold of a noiseless record above its rounding errors
NOISE_BLOCKS = 8
FADING = 3.0  # how much livelier than its quiet parts a record starts, if it starts in a strike


def to_db(volts: float) -> float:
    return 20 * math.log10(volts / REFERENCE_V) if volts > 0 else math.nan


def from_db(level_db: float) -> float:
    return REFERENCE_V * 10 ** (level_db / 20)


def is_calibrated(hit: Hit, sensor: Sensor) -> bool:
    """Whether levels are volts at the sensor. If not, they only compare within the channel."""
    return hit.samples.size == 0 or hit.volts_per_unit(sensor) is not None


def background(wave: Floats) -> tuple[float, float]:
    """The offset and the standard deviation of the noise ahead of the strike."""
    if wave.size < 2 * NOISE_BLOCKS:
        return 0.0, 0.0
    size = np.abs(wave - wave[0])
    peak = float(size.max())
    lead = wave[: np.argmax(size >= peak / 4)]
    if lead.size >= 4 * NOISE_BLOCKS and lead.std() < peak / 20:
        return _quiet_block(lead)
    lead_of_weak_wave = wave[: np.argmax(size >= peak / 100)]
    for ahead in (lead, lead_of_weak_wave):
        if _hovers(ahead):
            return _quiet_block(ahead)
    offset, noise = _quiet_block(wave)
    if peak and not noise:
        # Instruments fill a record with zeros after its hit. The converter's rounding remains.
        return offset, float(np.diff(np.unique(wave)).min()) / math.sqrt(12)
    if peak < 2 * NOISE_MARGIN * noise:
        # A record that starts within the strike and swings to its end is quiet only in its detail.
        steps = np.diff(wave)
        hiss = _quiet_block(steps)[1]
        if steps[: wave.size // NOISE_BLOCKS].std() > FADING * hiss:
            return offset, hiss
    return offset, noise


def _quiet_block(wave: Floats) -> tuple[float, float]:
    blocks = wave[: wave.size - wave.size % NOISE_BLOCKS].reshape(NOISE_BLOCKS, -1)
    offset = np.sort(blocks.mean(axis=1))[NOISE_BLOCKS // 2]
    centred = blocks - offset
    powers = np.sort(np.vecdot(centred, centred)) / blocks.shape[1]
    # A weak early wave may fill the later blocks, so one of the quieter ones stands for all.
    return float(offset), math.sqrt(powers[NOISE_BLOCKS // 4])


def _hovers(lead: Floats) -> bool:
    """Whether it starts about one level, unlike the first slope of slow noise or of a wave."""
    if lead.size < 3 * NOISE_BLOCKS:
        return False
    early = lead[: lead.size // 2]
    above = early > early.mean()
    crossings = np.count_nonzero(above[1:] != above[:-1])
    return bool(crossings >= 4)


def noise_rms(wave: Floats) -> float:
    return background(wave)[1]


def given_threshold_db(hit: Hit, sensor: Sensor) -> float | None:
    """The user's threshold, or else the instrument's. Neither applies to unknown levels."""
    if not is_calibrated(hit, sensor):
        return None
    return hit.stored.get("threshold_db") if sensor.threshold_db is None else sensor.threshold_db


def threshold_v(hit: Hit, sensor: Sensor) -> float:
    """On the scale of `Hit.volts`: the given threshold, or else one just above the noise."""
    level_db = given_threshold_db(hit, sensor)
    return noise_threshold(hit.volts(sensor)) if level_db is None else from_db(level_db)


def noise_threshold(wave: Floats) -> float:
    offset, noise = background(wave)
    floor = DYNAMIC_RANGE * float(np.abs(wave).max(initial=0))
    return abs(offset) + max(NOISE_MARGIN * noise, floor)
