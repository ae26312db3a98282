"""Strikes as numbers. This is the only pass over the samples."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from pilehit.engine.arrays import Bools, Complexes, Floats, Ints
from pilehit.engine.errors import UserError
from pilehit.engine.jobs import Job, Progress
from pilehit.engine.locating import averages, hearing
from pilehit.engine.locating.cues import ENERGY_SHARES, energy_times_s, octave_cues
from pilehit.engine.locating.declipping import declipped
from pilehit.engine.locating.layout import FRAMES, Guided, Layout, sensor_columns
from pilehit.engine.locating.spectrogram import Wave, log_energies, spectrogram
from pilehit.engine.setup import Setup
from pilehit.engine.signals.faults import is_clipped
from pilehit.engine.signals.levels import to_db
from pilehit.engine.signals.parameters import MEASURED, recompute_all
from pilehit.engine.strikes import Features, Hit, Strike

PARAMETER_NAMES = tuple(parameter.name for parameter in MEASURED)
# The places of a hit's cues, which `timed_cues` lists
AMPLITUDE, CROSSING, ARRIVAL, FIRST_OF_WAVEFORM = range(4)


@dataclass(frozen=True, eq=False)
class Measurements:
    """Each array has a row per strike. What could not be measured is NaN, or zero in `waves`."""

    cues: Floats  # [strike, cue, sensor]; each grows with the distance, so levels are negated
    parameters: Floats  # [strike, hit parameter, sensor]
    features: Floats  # [strike, ready-made column]
    waves: Complexes  # [strike, band, frame, guided sensor]
    energies: Floats  # [strike, band, frame]: the logarithm of their power, over all sensors
    clipped: Bools  # [strike, sensor]

    def __len__(self) -> int:
        return len(self.cues)

    def __getitem__(self, rows: Ints | Bools) -> "Measurements":
        return Measurements(*(getattr(self, field.name)[rows] for field in fields(self)))

    def without_waves(self) -> "Measurements":
        return replace(self, waves=self.waves[:, :0], energies=self.energies[:, :0])

    @property
    def heard(self) -> Bools:
        """[strike, sensor]"""
        return np.isfinite(self.cues).sum(axis=1) > 0

    @property
    def is_blank(self) -> Bools:
        return self.heard.sum(axis=1) + np.isfinite(self.features).sum(axis=1) == 0


def check_parameter_name(name: str) -> None:
    """An empty name leaves the choice to training."""
    if name not in ("", *PARAMETER_NAMES):
        raise UserError(f'there is no hit parameter "{name}"; use {", ".join(PARAMETER_NAMES)}')


def timed_cues(layout: Layout) -> Bools:
    """Whether each cue is a time rather than a level.

    Of hits they are the amplitude and the threshold crossing; then, with waveforms, the arrival,
    the energy times, and each octave's time and level.
    """
    if layout.features:
        return np.array([not name.endswith("_db") for name in _quantities(layout)], bool)
    octaves = len(layout.octaves_hz)
    of_waves = [True] * (1 + len(ENERGY_SHARES) + octaves) + [False] * octaves
    return np.array([False, True] + (of_waves if layout.rates_hz else []))


def measure(strikes: Sequence[Strike], indices: Sequence[int], layout: Layout) -> Job[Measurements]:
    count, sensors, guided = len(indices), len(layout.sensors), layout.guided
    wave_shape = (len(guided.bands_hz), FRAMES, len(guided.columns)) if guided else (0, 0, 0)
    measured = Measurements(
        np.full((count, len(timed_cues(layout)), sensors), np.nan),
        np.full((count, len(PARAMETER_NAMES), sensors), np.nan),
        np.full((count, len(layout.features)), np.nan),
        np.zeros((count, *wave_shape), np.complex64),
        np.full((count, *wave_shape[:2]), np.nan),
        np.zeros((count, sensors), bool),
    )
    for row, index in enumerate(indices):
        yield Progress(row / count, "Measuring strikes")
        strike = strikes[index]
        if not layout.features:
            _measure_hits(measured, row, strike, layout)
        elif strike.features:
            measured.features[row] = _columns(strike.features, layout.features)
    _copy_table_cues(measured, layout)
    return measured


def _quantities(layout: Layout) -> list[str]:
    return list(dict.fromkeys(name for name, _ in sensor_columns(layout.features).values()))


def _columns(features: Features, names: tuple[str, ...]) -> Floats:
    given = dict(zip(features.names, features.values, strict=True))
    values = np.array([given.get(name, np.nan) for name in names])
    return np.where(np.isfinite(values), values, np.nan)


def _copy_table_cues(measured: Measurements, layout: Layout) -> None:
    quantities, timed = _quantities(layout), timed_cues(layout)
    for index, (name, channel) in sensor_columns(layout.features).items():
        cue, sensor = quantities.index(name), layout.channels.index(channel)
        sign = 1 if timed[cue] else -1
        measured.cues[:, cue, sensor] = sign * measured.features[:, index]


def _measure_hits(measured: Measurements, row: int, strike: Strike, layout: Layout) -> None:
    hits, arrivals_s = _heard_hits(strike, layout)
    if not hits:
        return
    cues, parameters = measured.cues[row], measured.parameters[row]
    ours = recompute_all(hits.values(), Setup(sensors=layout.sensors))
    for (column, hit), recomputed in zip(hits.items(), ours, strict=True):
        values = recomputed | hit.stored
        parameters[:, column] = [values.get(name, np.nan) for name in PARAMETER_NAMES]
        cues[AMPLITUDE, column] = -values.get("amplitude_db", np.nan)
        cues[CROSSING, column] = np.nan if hit.crossing_s is None else hit.crossing_s
        measured.clipped[row, column] = is_clipped(hit)
    first_s = _first_arrival_s(hits, arrivals_s, layout.guided)
    cues[CROSSING] -= averages.median(cues[CROSSING]) if np.isnan(first_s) else first_s
    waves = {}
    for column in np.flatnonzero(np.isfinite(arrivals_s)).tolist():
        hit = hits[column]
        wave = hit.volts(layout.sensors[column])
        if "amplitude_db" not in hit.stored:  # without the converter's offset
            cues[AMPLITUDE, column] = -to_db(float(np.abs(wave - wave.mean()).max()))
        wave = declipped(wave) if measured.clipped[row, column] else wave
        waves[column] = Wave(wave - wave.mean(), hit.rate_hz, hit.start_s - first_s)
    if waves:
        cues[ARRIVAL] = arrivals_s - first_s
        _measure_cues(waves, cues[FIRST_OF_WAVEFORM:], layout)
    if waves and layout.guided:
        measured.waves[row] = spectrogram(waves, layout.guided)
        measured.energies[row] = log_energies(measured.waves[row])
    cues[np.isinf(cues)] = np.nan
    parameters[np.isinf(parameters)] = np.nan


def _measure_cues(waves: dict[int, Wave], cues: Floats, layout: Layout) -> None:
    for size, rate_hz in {(wave.volts.size, wave.rate_hz) for wave in waves.values()}:
        alike = [c for c, w in waves.items() if (w.volts.size, w.rate_hz) == (size, rate_hz)]
        block = np.array([waves[column].volts for column in alike])
        times_s, levels_db = octave_cues(block, rate_hz, layout.octaves_hz)
        times_s = np.vstack([energy_times_s(block, rate_hz), times_s])
        cues[:, alike] = np.vstack([times_s + [waves[c].start_s for c in alike], -levels_db])


def _heard_hits(strike: Strike, layout: Layout) -> tuple[dict[int, Hit], Floats]:
    """The hits that hold more than noise, and their arrivals on the instrument's clock."""
    every = [strike.hit(channel) for channel in layout.channels]
    arrivals_s = hearing.arrivals_s(
        [hit if layout.rates_hz else None for hit in every], layout.sensors
    )
    hits = {
        column: hit
        for column, hit in enumerate(every)
        if hit and (hit.stored or hit.crossing_s is not None or np.isfinite(arrivals_s[column]))
    }
    return hits, arrivals_s


def _first_arrival_s(hits: dict[int, Hit], arrivals_s: Floats, guided: Guided | None) -> float:
    """The time that all sensors' picks agree on. The user's picks overrule the others."""
    if guided is None or np.isnan(arrivals_s[list(guided.columns)]).all():
        return float(averages.median(arrivals_s))
    picks_s = arrivals_s[list(guided.columns)] - guided.lags_s
    corrected = [c in hits and hits[c].corrected_arrival_s is not None for c in guided.columns]
    if any(corrected):
        return float(averages.median(picks_s[corrected]))
    # A picker that misses the weak first wave is late, so the earliest two that agree count most.
    picks_s = np.sort(picks_s[np.isfinite(picks_s)])
    agreeing = np.flatnonzero(np.diff(picks_s) < guided.frame_s / 2)
    if agreeing.size:
        picks_s = picks_s[np.abs(picks_s - picks_s[agreeing[0]]) < guided.frame_s / 2]
    return float(averages.median(picks_s))
