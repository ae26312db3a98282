import numpy as np
import pytest

from benchmarks.picking import picker_errors_ms
from pilehit.engine.signals.arrivals import onset_index, pick_arrival
from pilehit.engine.strikes import Hit


def arriving(at, period, length):
    age = np.maximum(np.arange(length) - at, 0) / period
    return np.sin(2 * np.pi * age) * np.exp(-age / 4)


def noise(length, level):
    return np.random.default_rng(1).normal(0, level, length)


@pytest.mark.parametrize("period", [6, 40, 300, 3000])
def test_the_pick_holds_at_any_number_of_samples_a_period(period):
    wave = 3 + arriving(12 * period, period, 50 * period) + noise(50 * period, 0.01)
    assert onset_index(wave) == pytest.approx(12 * period, abs=max(period / 20, 1))


def test_a_weak_fast_wave_is_picked_ahead_of_the_strong_one():
    wave = 0.01 * arriving(400, 40, 4096) + arriving(800, 50, 4096) + noise(4096, 5e-4)
    assert onset_index(wave) == pytest.approx(400, abs=4)


@pytest.mark.parametrize("phase", [0, 1, 2])
def test_mains_hum_is_not_taken_for_the_first_wave(phase):
    wave = 0.01 * arriving(1400, 40, 4096) + arriving(1800, 50, 4096) + noise(4096, 2e-4)
    hum = 0.01 * np.sin(phase + 2 * np.pi * np.arange(4096) / 4000)
    assert onset_index(wave + hum) == pytest.approx(1400, abs=4)


def test_a_strike_late_in_a_long_record():
    wave = arriving(150_000, 60, 200_000) + noise(200_000, 0.02)
    assert onset_index(wave) == pytest.approx(150_000, abs=3)


@pytest.mark.parametrize("samples", [noise(2000, 1), np.zeros(50), np.full(50, np.nan), np.ones(0)])
def test_nothing_arrives_in_silence(samples):
    assert pick_arrival(Hit(1, samples, 1e3)) is None


def test_a_correction_replaces_the_pick():
    samples = arriving(200, 20, 1000)
    assert pick_arrival(Hit(1, samples, 1e3, start_s=7.0)) == pytest.approx(0.2, abs=0.002)
    assert pick_arrival(Hit(1, samples, 1e3, corrected_arrival_s=0.0)) == 0


def test_real_hammer_shots_are_picked_as_a_geophysicist_did(shared_data):
    errors_ms = np.concatenate(picker_errors_ms(shared_data / "real" / "hammer-line"))
    assert np.mean(errors_ms <= 2) >= 0.85
