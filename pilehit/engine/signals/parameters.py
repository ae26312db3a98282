"""The customary acoustic emission parameters of a hit."""

import math
from dataclasses import dataclass

import numpy as np

from pilehit.engine.arrays import Floats
from pilehit.engine.setup import Sensor
from pilehit.engine.signals.levels import from_db, given_threshold_db, noise_threshold, to_db
from pilehit.engine.strikes import Hit

LOAD_OHMS = 10_000  # the trade's convention for turning V² s into energy


@dataclass(frozen=True)
class Parameter:
    name: str  # the key inside, with its SI unit
    title: str
    unit: str  # the unit that users read
    column: str  # the heading in exported tables, with that unit
    per_si: float = 1.0  # users' units in one SI unit
    is_level: bool = False  # has an unknown factor or offset on an uncalibrated channel

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title


MEASURED = (
    Parameter("amplitude_db", "Amplitude", "dB", "amplitude_db", is_level=True),
    Parameter("rise_time_s", "Rise time", "µs", "rise_time_us", 1e6),
    Parameter("duration_s", "Duration", "µs", "duration_us", 1e6),
    Parameter("counts", "Counts", "", "counts"),
    Parameter("signal_strength_vs", "Signal strength", "nV s", "signal_strength_nvs", 1e9, True),
    Parameter("energy_j", "Absolute energy", "aJ", "absolute_energy_aj", 1e18, True),
    Parameter("average_frequency_hz", "Average frequency", "kHz", "average_frequency_khz", 1e-3),
    Parameter("peak_frequency_hz", "Peak frequency", "kHz", "peak_frequency_khz", 1e-3),
    Parameter("centroid_hz", "Centroid frequency", "kHz", "centroid_khz", 1e-3),
)
THRESHOLD = Parameter("threshold_db", "Threshold", "dB", "threshold_db", is_level=True)
STORED_ONLY = (
    Parameter("marse", "Energy (MARSE)", "", "marse", is_level=True),
    Parameter("counts_to_peak", "Counts to peak", "", "counts_to_peak"),
    Parameter("initiation_hz", "Initiation frequency", "kHz", "initiation_khz", 1e-3),
    Parameter("reverberation_hz", "Reverberation frequency", "kHz", "reverberation_khz", 1e-3),
    Parameter("rms_v", "Background RMS", "µV", "rms_uv", 1e6, True),
    Parameter("asl_db", "Average signal level", "dB", "asl_db", is_level=True),
)
PARAMETERS = {parameter.name: parameter for parameter in (*MEASURED, THRESHOLD, *STORED_ONLY)}


def hit_parameters(hit: Hit, sensor: Sensor) -> dict[str, float]:
    """The instrument's values where it stored any, and ours for the rest."""
    return recomputed_parameters(hit, sensor) | hit.stored


def recomputed_parameters(hit: Hit, sensor: Sensor) -> dict[str, float]:
    """`MEASURED` and the threshold, from the waveform. NaN is undefined, as in silence."""
    if not hit.samples.size:
        return {}
    wave = hit.volts(sensor)
    level_db = given_threshold_db(hit, sensor)
    threshold = noise_threshold(wave) if level_db is None else from_db(level_db)
    return {
        **time_parameters(wave, hit.rate_hz, threshold),
        **frequency_parameters(wave, hit.rate_hz),
        "threshold_db": to_db(threshold) if level_db is None else level_db,
    }


def time_parameters(wave: Floats, rate_hz: float, threshold: float) -> dict[str, float]:
    size = np.abs(wave)
    peak = int(size.argmax())
    above = (size > threshold).tobytes()
    first, end = max(above.find(1), 0), above.rfind(1) + 1
    span = size[first:end]
    positive = wave[max(first - 1, 0) : end] > threshold
    counts = np.count_nonzero(positive[1:] > positive[:-1])
    duration_s = max(end - 1 - first, 0) / rate_hz
    return {
        "amplitude_db": to_db(float(size[peak])),
        "rise_time_s": (peak - first) / rate_hz if end else 0.0,
        "duration_s": duration_s,
        "counts": float(counts),
        "signal_strength_vs": float(span.sum()) / rate_hz,
        "energy_j": float(span @ span) / rate_hz / LOAD_OHMS,
        "average_frequency_hz": float(counts) / duration_s if duration_s else 0.0,
    }


def frequency_parameters(wave: Floats, rate_hz: float) -> dict[str, float]:
    magnitudes = np.abs(np.fft.rfft(wave))
    magnitudes[0] = 0  # an offset is not a frequency
    total = float(magnitudes.sum())
    if not total:
        return {"peak_frequency_hz": math.nan, "centroid_hz": math.nan}
    step_hz = rate_hz / wave.size
    moment = float(magnitudes @ np.arange(magnitudes.size, dtype=magnitudes.dtype))
    return {
        "peak_frequency_hz": step_hz * int(magnitudes.argmax()),
        "centroid_hz": step_hz * moment / total,
    }
