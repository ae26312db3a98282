"""The background noise, and the threshold that it calls for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pilehit.engine.setup import Setup
from pilehit.engine.signals.levels import NOISE_MARGIN, is_calibrated, noise_rms, to_db
from pilehit.engine.site.strike_checks import hit_peak_v
from pilehit.engine.strikes import Hit

HEADROOM = 2.0  # 6 dB above the loudest noise


@dataclass(frozen=True)
class Noise:
    text: str
    threshold: float | None = None  # at the recorder's input: in volts, or as a share of its range


def measure_noise(quiet: Sequence[Hit], struck: Sequence[Hit], setup: Setup) -> Noise:
    """`quiet` was heard while nobody struck. Of `struck`, only what precedes the blow is used."""
    peaks = [(hit_peak_v(hit, setup.sensor(hit.channel)), hit) for hit in quiet]
    peaks += [(NOISE_MARGIN * noise_rms(h.volts(setup.sensor(h.channel))), h) for h in struck]
    peak_v, loudest = max(peaks, key=lambda peak: peak[0], default=(0.0, None))
    if loudest is None or not peak_v:
        return Noise("The recorder shows no noise, so its threshold can stay as it is.")
    sensor, threshold_v = setup.sensor(loudest.channel), HEADROOM * peak_v
    if is_calibrated(loudest, sensor):
        levels = f"{to_db(peak_v):.0f} dB", f"{math.ceil(to_db(threshold_v))} dB"
    else:
        levels = _of_range(peak_v), _of_range(threshold_v)
    text = f"Noise reaches {levels[0]} on {sensor.title}. Proposed threshold: {levels[1]}."
    gain = loudest.scale / (loudest.volts_per_unit(sensor) or loudest.scale)
    return Noise(text, threshold_v * gain)


def _of_range(share: float) -> str:
    return f"{np.format_float_positional(100 * share, 2, fractional=False, trim='-')} % of range"
