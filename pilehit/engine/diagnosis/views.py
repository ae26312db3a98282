"""Ways of seeing a piece of a record as a row of numbers."""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations, pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pilehit.engine.arrays import Complexes, Floats, Ints
from pilehit.engine.diagnosis.layout import Columns, Layout, Waveforms
from pilehit.engine.signals.spectra import fast_length

# How the channels are combined
EACH = "each"  # side by side
POOLED = "pooled"  # summed, which keeps the resonances when sensors move
COHERENCE = "coherence"  # how pairs move together, which does not depend on the excitation

# What is kept of a spectrum
LEVEL = "level"  # all of it
SHAPE = "shape"  # all but its mean level
PEAKS = "peaks"  # what stands out of the neighbouring bands

BATCH_SAMPLES = 2**20
MOST_FRAMES = 256
MOST_CHANNELS_PAIRED = 6  # with more, only neighbours are paired
QUIET_FRAME = 0.2  # of the mean loudness: quieter frames are hardly raised any further


@dataclass(frozen=True)
class View:
    window: int  # samples; 0 for ready-made features
    bands: int  # at most
    mix: str = EACH
    keeps: str = SHAPE
    channel: int = 0  # the only one that is looked at; 0 for all
    top: float = 1.0  # the share of the spectrum that is looked at, from its low end


def measure(layout: Layout, views: tuple[View, ...], pieces: Floats) -> list[Floats]:
    """For each view, a row of levels in decibels per piece. NaN where a channel is absent."""
    if isinstance(layout, Columns):
        return [_normalised(_banded(pieces, view), view)[:, 0] for view in views]
    count = max(BATCH_SAMPLES // pieces[0].size, 1)
    starts = range(0, len(pieces), count)
    batches = [_measure_waves(layout, views, pieces[start : start + count]) for start in starts]
    return [np.concatenate(parts) for parts in zip(*batches, strict=True)]


def _measure_waves(layout: Waveforms, views: tuple[View, ...], pieces: Floats) -> list[Floats]:
    @cache
    def lines(window: int) -> Complexes:
        return _lines(layout, pieces, window)

    @cache
    def power(window: int) -> Floats:
        return np.mean(lines(window).real ** 2 + lines(window).imag ** 2, axis=2) + 1e-30

    def levels(view: View) -> Floats:
        if view.mix == COHERENCE:
            return _coherence(lines(view.window), power(view.window), view)
        chosen = power(view.window)
        if view.channel:
            chosen = chosen[:, [layout.channels.index(view.channel)]]
        if view.mix == POOLED:
            chosen = _pooled(chosen)
        return _normalised(10 * np.log10(_banded(chosen, view)), view)

    return [levels(view).reshape(len(pieces), -1).astype(np.float32) for view in views]


def band_centres_hz(layout: Layout, view: View) -> Floats | None:
    """None for ready-made features that are no spectrum."""
    if isinstance(layout, Waveforms):
        length = _transform_length(layout, view.window)
        return _banded(np.fft.rfftfreq(length, 1 / layout.rate_hz)[1:], view)
    return None if layout.frequencies_hz is None else _banded(layout.frequencies_hz, view)


def _transform_length(layout: Waveforms, window: int) -> int:
    """All windows of a tap are padded alike, so that even the shortest has lines for each band."""
    return fast_length(layout.samples * 3 // 2) if layout.is_tap else window


def _lines(layout: Waveforms, pieces: Floats, window: int) -> Complexes:
    """Fourier lines without the constant one: piece × channel × frame × line."""
    if layout.is_tap:
        # The start of a tap says the most, and a taper at both ends would erase it.
        frames = pieces[:, :, None, :window]
    else:
        step = max(window // 3, (layout.samples - window) // MOST_FRAMES)
        frames = sliding_window_view(pieces, window, axis=2)[:, :, ::step]
    tapered = frames * _taper(window, layout.is_tap)
    # Loud frames are toned down, or one passing lorry would leave a single frame to average over.
    loudness = np.einsum("pcfs,pcfs->pcf", tapered, tapered)[..., None] + 1e-30
    relative = loudness / loudness.mean(axis=2, keepdims=True)
    tapered *= np.sqrt((1 + QUIET_FRAME) / (relative + QUIET_FRAME))
    return np.fft.rfft(tapered, _transform_length(layout, window))[..., 1:]


@lru_cache(maxsize=16)
def _taper(window: int, is_tap: bool) -> Floats:
    return (np.hanning(2 * window)[window:] if is_tap else np.hanning(window)).astype(np.float32)


def _pooled(power: Floats) -> Floats:
    """Every live channel counts alike, whatever its gain."""
    power = power[:, ~np.isnan(power[0, :, 0])]
    strengths = power.mean(axis=2, keepdims=True)
    return np.mean(power / strengths, axis=1, keepdims=True) * strengths.mean(axis=1, keepdims=True)


def _coherence(lines: Complexes, power: Floats, view: View) -> Floats:
    """The part in phase: 1 where two sensors move together, −1 where against each other."""
    channels = range(lines.shape[1])
    few = len(channels) <= MOST_CHANNELS_PAIRED
    one, other = np.array(list(combinations(channels, 2) if few else pairwise(channels))).T
    cross = np.mean((lines[:, one] * lines[:, other].conj()).real, axis=2)
    return _banded(cross / np.sqrt(power[:, one]) / np.sqrt(power[:, other]), view)


def _banded(values: Floats, view: View) -> Floats:
    edges = _band_edges(max(round(values.shape[-1] * view.top), 1), view.bands)
    return np.add.reduceat(values[..., : edges[-1]], edges[:-1], axis=-1) / np.diff(edges)


@lru_cache(maxsize=64)
def _band_edges(lines: int, bands: int) -> Ints:
    """Bands start one line wide and widen by a constant factor, as shifts of frequency do."""
    if lines <= bands:
        return np.arange(lines + 1)
    offsets = np.geomspace(1, 1000 * lines, 200)
    offset = offsets[np.argmax(offsets * ((1 + lines / offsets) ** (1 / bands) - 1) >= 1)]
    return np.unique(np.round(np.geomspace(offset, offset + lines, bands + 1) - offset).astype(int))


def _normalised(levels: Floats, view: View) -> Floats:
    if view.keeps == LEVEL:
        return levels
    if view.keeps == SHAPE:
        known = ~np.isnan(levels)
        counts = np.maximum(known.sum(axis=-1, keepdims=True), 1)
        return levels - levels.sum(axis=-1, keepdims=True, where=known) / counts
    reach = max(levels.shape[-1] // 64, 2)
    padded = levels.take(np.arange(-reach, levels.shape[-1] + reach), axis=-1, mode="clip")
    return levels - sliding_window_view(padded, 2 * reach + 1, axis=-1).mean(axis=-1)
