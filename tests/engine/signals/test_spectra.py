import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pilehit.engine.signals.envelopes import min_max_envelope
from pilehit.engine.signals.spectra import band_pass, spectrogram, spectrum

TIMES_S = np.arange(4000) / 1e4
LOW, HIGH = np.sin(2 * np.pi * 100 * TIMES_S), np.sin(2 * np.pi * 2000 * TIMES_S)


def test_the_spectrum_gives_a_tone_its_amplitude():
    frequencies_hz, amplitudes = spectrum(7 + 3 * HIGH, 1e4)
    assert (frequencies_hz[amplitudes.argmax()], amplitudes.max()) == pytest.approx((2000, 3))


def test_the_spectrogram_tells_when_each_tone_sounds():
    times_s, frequencies_hz, levels_db = spectrogram(np.where(TIMES_S < 0.2, LOW, HIGH), 1e4)
    loudest_hz = frequencies_hz[levels_db.argmax(axis=1)]
    assert np.interp([0.1, 0.3], times_s, loudest_hz) == pytest.approx([100, 2000], abs=40)


@pytest.mark.parametrize(
    ("band_hz", "kept"), [((800, 4500), HIGH), ((0, 400), LOW + 2), ((0, np.inf), LOW + HIGH + 2)]
)
def test_band_pass_keeps_the_band_without_delay(band_hz, kept):
    assert band_pass(LOW + HIGH + 2, 1e4, *band_hz)[300:-300] == pytest.approx(
        kept[300:-300], abs=0.01
    )


@given(arrays(np.int16, st.integers(1, 500)), st.integers(1, 40))
def test_the_envelope_loses_no_peak(samples, columns):
    places, values = min_max_envelope(samples, columns)
    assert places.size == values.size <= 2 * columns
    assert (values.min(), values.max()) == (samples.min(), samples.max())


def test_the_envelope_passes_over_lost_samples():
    _, values = min_max_envelope(np.array([1, np.nan, 5, np.nan, -2, 0]), 2)
    assert values.tolist() == [1, 5, -2, 0]
