"""Which sensors heard a strike, and when. In a large array most record only noise."""

from collections.abc import Sequence

import numpy as np

from pilehit.engine.arrays import Floats
from pilehit.engine.setup import Sensor
from pilehit.engine.signals.arrivals import onset_index
from pilehit.engine.signals.faults import is_dead
from pilehit.engine.strikes import Hit

FEWEST_SAMPLES = 16  # of a waveform worth measuring
FAINT = 0.2  # of the loudest sensor's peak
CLEAR = 3.0  # a faint wave's deviation where it is strongest, over that of the noise ahead of it
STRETCHES = 16


def arrivals_s(hits: Sequence[Hit | None], sensors: Sequence[Sensor]) -> Floats:
    """Each hit's first arrival on the instrument's clock. NaN where it holds no wave."""
    waves = {n: hit.volts(sensors[n]) for n, hit in enumerate(hits) if hit}
    found_s = np.array([_arrival_s(hit, waves[n]) if hit else np.nan for n, hit in enumerate(hits)])
    heard = [(n, hit) for n, hit in enumerate(hits) if hit and np.isfinite(found_s[n])]
    peaks = {n: float(np.ptp(waves[n])) for n, _ in heard}
    loudest = max(peaks, key=peaks.__getitem__, default=0)
    # Rumble can pass for a wave, but not beside what came before the strike reached any sensor.
    for n, hit in heard:
        is_certain = hit.crossing_s is not None or hit.corrected_arrival_s is not None
        if peaks[n] < FAINT * peaks[loudest] and not is_certain:
            lead = round((found_s[loudest] - hit.start_s) * hit.rate_hz)
            if lead >= FEWEST_SAMPLES and _is_steady(waves[n], lead):
                found_s[n] = np.nan
    return found_s


def without_hum(wave: Floats) -> Floats:
    """Less its mean over the period just past, so nothing appears ahead of the arrival."""
    steps = np.diff(wave)
    period = 2 * np.pi * wave.std() / (np.sqrt(steps @ steps / steps.size) + 1e-30)
    width = int(np.clip(period, FEWEST_SAMPLES, wave.size))
    sums = np.cumsum(np.r_[np.full(width, wave[:width].mean()), wave], dtype=float)
    return (wave - (sums[width:] - sums[:-width]) / width).astype(np.float32)


def _arrival_s(hit: Hit, wave: Floats) -> float:
    if hit.samples.size < FEWEST_SAMPLES or is_dead(hit.samples):
        return np.nan
    if hit.corrected_arrival_s is not None:
        return hit.start_s + hit.corrected_arrival_s
    onset = onset_index(without_hum(wave))
    arrival_s = np.nan if onset is None else hit.start_s + onset / hit.rate_hz
    if hit.crossing_s is None:
        return arrival_s
    # A short pre-trigger leaves the picker little to go by, but the wave came before it triggered.
    return float(np.fmin(arrival_s, max(hit.crossing_s, hit.start_s)))


def _is_steady(wave: Floats, lead: int) -> bool:
    power = (wave - wave.mean()) ** 2
    stretches = power[: power.size - power.size % STRETCHES].reshape(STRETCHES, -1)
    return bool(stretches.mean(axis=1).max() < CLEAR**2 * power[:lead].mean())
