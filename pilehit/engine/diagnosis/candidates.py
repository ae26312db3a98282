"""The pieces and views that each method starts from. None of this looks at a record's state."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from pilehit.engine.diagnosis.layout import (
    LEAST_SAMPLES,
    MOST_SAMPLES,
    Columns,
    Layout,
    Misfit,
    Waveforms,
)
from pilehit.engine.diagnosis.views import (
    COHERENCE,
    EACH,
    LEVEL,
    PEAKS,
    POOLED,
    SHAPE,
    View,
    band_centres_hz,
    measure,
)
from pilehit.engine.strikes import Strike

FINE = 512  # bands
MOST_COLUMNS = 1280  # in a view of all channels side by side
MOST_SINGLE_CHANNELS = 8
PIECES_PER_STATE = 24  # long records are cut until there are as many
LEAST_PIECE = 1024  # samples
PAPER_WINDOWS = 123  # per state and set-up
PAPER_LINES = 4096  # at most
LEAST_PAPER_WINDOW = 256  # samples

# The first view has one column per band: it is the one that is drawn and compared with new records.
Candidates = tuple[Layout, tuple[View, ...]]


def default_candidates(
    layout: Layout, sample: Sequence[Strike], records_per_state: float
) -> Candidates:
    if isinstance(layout, Columns):
        views = _column_views(layout)
    elif layout.is_tap:
        views = _tap_views(layout, _loud_share(layout, sample))
    else:
        parts = min(math.ceil(PIECES_PER_STATE / records_per_state), layout.samples // LEAST_PIECE)
        samples = min(layout.samples // max(parts, 1), MOST_SAMPLES)
        layout = replace(layout, samples=samples, step=samples)
        views = _steady_views(layout)
    return layout, tuple(dict.fromkeys(views))


def paper_candidates(layout: Layout, records_per_state_and_setup: float) -> Candidates:
    """Plain spectra of windows that overlap by half, about as many as the paper has."""
    if isinstance(layout, Columns):
        return layout, (View(0, len(layout.names), keeps=LEVEL),)
    if not layout.is_tap:
        exact = 2 * layout.samples * records_per_state_and_setup / PAPER_WINDOWS
        wanted = 2 ** round(np.log2(exact))
        window = int(min(max(wanted, LEAST_PAPER_WINDOW), 2 * PAPER_LINES, layout.samples))
        layout = replace(layout, samples=window, step=window // 2)
    return layout, (View(layout.samples, PAPER_LINES, POOLED, LEVEL),)


def _column_views(layout: Columns) -> list[View]:
    if layout.frequencies_hz is None:
        return [View(0, len(layout.names), keeps=LEVEL)]
    return [View(0, bands, EACH, keeps) for bands in (FINE, 128) for keeps in (SHAPE, LEVEL, PEAKS)]


def _tap_views(layout: Waveforms, top: float) -> list[View]:
    """No view keeps the level, which tells only how hard the tap was."""
    shortest = max(min(layout.samples // 16, 256), LEAST_SAMPLES)
    windows = np.geomspace(shortest, layout.samples, 5).round().astype(int).tolist()
    several = len(layout.channels) > 1
    views = [View(windows[-1], 96, POOLED if several else EACH, top=top)]
    for window in windows:
        views += [View(window, _per_channel(layout, bands), top=top) for bands in (24, 48)]
        if several:
            views.append(View(window, 48, POOLED, top=top))
    return [
        *views,
        # Over the whole spectrum, in case a state shows above what most taps excite.
        View(windows[-1], FINE, views[0].mix),
        View(windows[2], _per_channel(layout, 48)),
    ]


def _loud_share(layout: Waveforms, sample: Sequence[Strike]) -> float:
    """The share of the spectrum that the taps excite. A fast recorder leaves the rest to noise."""
    view = View(layout.samples, FINE, POOLED)
    spectra = []
    for strike in sample:
        with suppress(Misfit):
            spectra.append(measure(layout, (view,), layout.pieces(strike))[0][0])
    centres_hz = band_centres_hz(layout, view)
    if not spectra or centres_hz is None:
        return 1.0
    typical_db = np.median(spectra, axis=0)
    floor_db = typical_db[typical_db.argmax() :].min()
    loud_hz = centres_hz[typical_db >= (typical_db.max() + floor_db) / 2]
    return float(loud_hz[-1] / centres_hz[-1])


def _steady_views(layout: Waveforms) -> list[View]:
    longest = max(2 ** int(np.log2(layout.samples / 4)), LEAST_SAMPLES)
    long, middle, short, shortest = (max(longest // share, 16) for share in (1, 2, 4, 16))
    views = [
        View(window, FINE, POOLED, keeps) for window in (long, short) for keeps in (SHAPE, PEAKS)
    ]
    views.append(View(shortest, _per_channel(layout, 32), keeps=LEVEL))
    if len(layout.channels) > 1:
        views.append(View(middle, _per_channel(layout, FINE)))
        views.append(View(short, _per_channel(layout, FINE), keeps=PEAKS))
        views.append(View(short, _per_channel(layout, 64), COHERENCE))
    if 1 < len(layout.channels) <= MOST_SINGLE_CHANNELS:
        # A sensor that stays in place while others move is then trusted the more.
        views += [View(middle, FINE, channel=channel) for channel in layout.channels]
    return views


def _per_channel(layout: Waveforms, bands: int) -> int:
    return min(bands, MOST_COLUMNS // len(layout.channels))
