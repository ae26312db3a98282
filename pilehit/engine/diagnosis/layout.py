"""What kind of records a diagnoser reads, and how it cuts them into pieces of one length."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pilehit.engine.arrays import Floats
from pilehit.engine.errors import UserError
from pilehit.engine.signals.faults import is_dead
from pilehit.engine.strikes import LOST_FROM, Features, Hit, Strike

LEAST_SAMPLES = 32
MOST_SAMPLES = 2**17  # in a piece
MOST_PIECES = 256  # of a record
RATE_TOLERANCE = 0.99
TAP_LEAD = 20  # samples kept ahead of a tap's rise
TAP_BLOCKS = 16  # into which a record is cut to see whether it is a tap
TAP_RISE = 0.25  # of its peak
LEAST_FREQUENCIES = 16  # columns that make a spectrum
MOST_BLANK = 0.1  # of a row's values


class Misfit(Exception):
    """A record of another kind than the layout's. The message completes "the record ..."."""


@dataclass(frozen=True)
class Waveforms:
    """Taps that die away, or steady vibration. A tap is one piece; a steady record may be many."""

    channels: tuple[int, ...]
    rate_hz: float
    is_tap: bool
    samples: int  # in a piece
    step: int  # from one piece to the next

    def pieces(self, strike: Strike) -> Floats:
        """Changes from sample to sample: piece × channel × sample. An absent channel is NaN.

        Differences keep slow sway, which is far stronger, from leaking over the whole spectrum.
        """
        hits = {row: strike.hit(channel) for row, channel in enumerate(self.channels)}
        waves = {row: self._wave(hit) for row, hit in hits.items() if hit and _is_live(hit)}
        if not waves:
            raise Misfit(f"has no signal on channel {_listed(self.channels)}")
        length = min(map(len, waves.values()))
        if length < max(self.samples // (4 if self.is_tap else 2), LEAST_SAMPLES):
            raise Misfit(
                f"lasts {length / self.rate_hz:.3g} s, "
                f"where {self.samples / self.rate_hz:.3g} s were trained on"
            )
        length = self.samples if self.is_tap else length
        record = np.full((len(hits), max(length, self.samples)), np.nan, np.float32)
        for row, wave in waves.items():
            kept = (wave[_rise(wave) :] if self.is_tap else wave)[:length]
            record[row, : len(kept)] = kept
            record[row, len(kept) :] = 0
        spare = record.shape[1] - self.samples
        step = max(self.step, math.ceil(spare / (MOST_PIECES - 1)))
        return sliding_window_view(record, self.samples, axis=1)[:, ::step].swapaxes(0, 1)

    def absent(self, strike: Strike) -> str:
        """The channels that a record lacks, in words; empty if none."""
        live = {hit.channel for hit in strike.hits if _is_live(hit)}
        lacking = [channel for channel in self.channels if channel not in live]
        return f"has no signal on channel {_listed(lacking)}" if lacking else ""

    def suits(self, strike: Strike) -> bool:
        """A sensor may die, but a record without its channel is of another arrangement."""
        return all(map(strike.hit, self.channels))

    def _wave(self, hit: Hit) -> Floats:
        if hit.rate_hz < RATE_TOLERANCE * self.rate_hz:
            raise Misfit(
                f"has {hit.rate_hz:,.0f} samples a second, "
                f"where {self.rate_hz:,.0f} were trained on"
            )
        wave = _changes(hit)
        length = max(round(len(wave) * self.rate_hz / hit.rate_hz), 2)
        if length == len(wave):
            return wave
        # A difference over a longer step is the larger, and the more so at low frequencies.
        lines = np.fft.rfft(wave)[: length // 2 + 1]
        cycles = np.arange(len(lines))
        return np.fft.irfft(lines * np.sinc(cycles / length) / np.sinc(cycles / len(wave)), length)


@dataclass(frozen=True)
class Columns:
    """Rows of ready-made features, which are a spectrum if their names are rising frequencies."""

    names: tuple[str, ...]
    is_linear: bool  # magnitudes, which are turned into decibels

    @property
    def frequencies_hz(self) -> Floats | None:
        try:
            numbers = np.array([float(name.lower().rstrip("_ hz")) for name in self.names])
        except ValueError:
            return None
        return (
            numbers if len(numbers) >= LEAST_FREQUENCIES and (np.diff(numbers) > 0).all() else None
        )

    def pieces(self, strike: Strike) -> Floats:
        if not strike.features:
            raise Misfit("is not a row of ready-made features")
        values = self._values(strike.features).astype(np.float32)
        values[np.isinf(values)] = np.nan
        if self.is_linear:
            values = 20 * np.log10(np.where(values > 0, values, np.nan))
        if np.isnan(values).all():
            raise Misfit("has no values")
        return values[None, None]

    def absent(self, strike: Strike) -> str:
        blank = np.isnan(self.pieces(strike)).mean()
        return f"lacks {blank:.0%} of its values" if blank > MOST_BLANK else ""

    def suits(self, strike: Strike) -> bool:
        return not self.absent(strike)

    def _values(self, features: Features) -> Floats:
        if features.names == self.names:
            return features.values
        by_name = dict(zip(features.names, features.values, strict=True))
        try:
            return np.array([by_name[name] for name in self.names])
        except KeyError as missing:
            raise Misfit(f"has no column {missing}") from None


Layout = Waveforms | Columns


def survey(sample: Sequence[Strike], channels: tuple[int, ...] | None) -> Layout:
    """The layout that most of the records share, with each of them as one piece."""
    tables = [strike.features for strike in sample if strike.features]
    if 2 * len(tables) > len(sample):
        if channels:
            raise UserError("a table of features has no channels to choose from")
        return _survey_columns(tables)
    hits = [hit for strike in sample for hit in strike.hits if _is_live(hit)]
    counts = Counter(hit.channel for hit in hits)
    if not counts:
        raise UserError("the labelled records hold no waveforms with a signal to learn from")
    if unknown := [channel for channel in channels or () if channel not in counts]:
        raise UserError(f"the labelled records have no signal on channel {_listed(unknown)}")
    # A channel that few records have would leave the others incomplete.
    usual = (channel for channel in counts if counts[channel] >= max(counts.values()) / 4)
    channels = tuple(sorted(set(channels or usual)))
    hits = [hit for hit in hits if hit.channel in channels]
    # Faster records can be slowed down, but not the other way round.
    rate_hz = float(np.quantile([hit.rate_hz for hit in hits], 0.1, method="lower"))
    is_tap = _are_taps(hits)
    lengths = [
        (hit.samples.size - 1 - (_rise(_changes(hit)) if is_tap else 0)) * rate_hz / hit.rate_hz
        for hit in hits
    ]
    samples = max(int(np.quantile(lengths, 0.25)), LEAST_SAMPLES)
    samples = min(samples, MOST_SAMPLES) if is_tap else samples
    return Waveforms(channels, rate_hz, is_tap, samples, samples)


def _survey_columns(tables: list[Features]) -> Columns:
    names = Counter(table.names for table in tables).most_common(1)[0][0]
    values = np.concatenate([table.values for table in tables if table.names == names])
    values = values[np.isfinite(values)]
    # Decibels may all be positive too, but their peaks do not tower over the rest.
    towering = values.size and values.min() >= 0 and values.max() > 5 * np.median(values)
    return Columns(names, bool(towering) and Columns(names, False).frequencies_hz is not None)


def _are_taps(hits: list[Hit]) -> bool:
    """Whether the energy comes in one short burst, or at the same moment in every record."""
    energies = [np.square(_changes(hit), dtype=float) for hit in hits]
    blocks = np.array([_block_sums(energy, TAP_BLOCKS) for energy in energies])
    shares = blocks / (blocks.sum(axis=1, keepdims=True) + 1e-300)
    usual = np.quantile(shares, 0.25, axis=0)
    is_one_burst = np.quantile(shares.max(axis=1), 0.25) > 0.5
    is_one_moment = usual.max() > 4 * np.median(usual)
    return bool(is_one_burst or is_one_moment)


def _block_sums(values: Floats, count: int) -> Floats:
    return values[: len(values) // count * count].reshape(count, -1).sum(axis=1)


def _is_live(hit: Hit) -> bool:
    return hit.samples.size > LEAST_SAMPLES and hit.rate_hz > 0 and not is_dead(hit.samples)


def _changes(hit: Hit) -> Floats:
    """Without the sensor's levels, so that describing a sensor later leaves a diagnoser valid."""
    samples = hit.samples
    if samples.dtype.kind == "f":
        samples = np.where(np.abs(samples) < LOST_FROM, samples, np.nan)
    changes = np.diff(np.multiply(samples, hit.scale, dtype=np.float32))
    changes[np.isnan(changes)] = 0  # a lost sample must not become a click
    return changes


def _rise(changes: Floats) -> int:
    """Just ahead of the tap's strong part, which may come well after its first faint wave."""
    size = np.abs(changes)
    return max(int(np.argmax(size >= TAP_RISE * size.max())) - TAP_LEAD, 0)


def _listed(channels: Sequence[int]) -> str:
    return ", ".join(map(str, channels))
