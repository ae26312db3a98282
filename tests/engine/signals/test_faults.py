import numpy as np
import pytest

from pilehit.engine.signals.faults import clipped_samples, is_clipped, is_dead, is_silent
from pilehit.engine.strikes import Hit

AGE = np.maximum(np.arange(4000) - 500, 0) / 120
WAVE = np.sin(2 * np.pi * AGE) * np.exp(-AGE / 5)
HISS = np.random.default_rng(0).normal(size=WAVE.size)


def test_samples_at_full_scale_are_counted():
    samples = np.clip(1.2 * WAVE * 32768, -32768, 32767).astype(np.int16)
    assert clipped_samples(Hit(1, samples, 1e3, scale=2**-15)) == np.sum(
        np.abs(1.2 * WAVE) > 0.9999
    )


@pytest.mark.parametrize("ripple", [0, 1e-4])
def test_flat_tops_below_full_scale_are_clipped(ripple):
    assert is_clipped(Hit(1, np.clip(0.2 * WAVE, -0.05, 0.05) + ripple * HISS, 1e3))


@pytest.mark.parametrize(
    "samples",
    [WAVE / np.abs(WAVE).max(), np.rint(20 * WAVE), 0.5 * np.sin(AGE), np.rint(HISS), 0 * HISS],
    ids=["normalised", "coarse", "tone", "noise", "dead"],
)
def test_round_tops_are_not_clipped(samples):
    assert not is_clipped(Hit(1, samples, 1e3))


def test_equal_samples_on_a_lower_crest_are_not_clipping():
    age = np.arange(3000) / 200
    wave = np.sin(2 * np.pi * age) * np.exp(-age / 5)
    wave[247:251] = wave[247:251].max()
    assert not is_clipped(Hit(1, 0.3 * wave, 1e6))


def test_an_instrument_at_the_top_of_its_scale_is_clipped():
    assert is_clipped(Hit(1, stored={"amplitude_db": 99}))
    assert not is_clipped(Hit(1, stored={"amplitude_db": 98}))


def test_dead_means_not_even_noise():
    assert is_dead(np.full(9, 3, np.int16))
    assert is_dead(np.array([np.nan, 1, 1]))
    assert not is_dead(HISS)


@pytest.mark.parametrize(
    "wave",
    [HISS + 9, np.convolve(HISS, np.hanning(40), "valid"), np.rint(HISS / 5), np.sin(AGE[500:])],
    ids=["hiss", "rumble", "flicker", "hum"],
)
def test_noise_alone_is_silent(wave):
    assert is_silent(wave)


def test_a_weak_strike_and_a_clipped_one_are_not_silent():
    assert not is_silent(WAVE + HISS / 10)
    assert not is_silent(np.clip(300 * WAVE, -1, 1) + np.sin(np.arange(4000) / 100) / 20)
