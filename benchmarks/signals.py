"""The speed of hit parameters beside vallenae and openae."""

import time

import numpy as np
import openae.features as openae
import vallenae.features as vallenae

from pilehit.cli.output import print_table
from pilehit.engine.setup import Sensor, Setup
from pilehit.engine.signals import parameters
from pilehit.engine.signals.levels import from_db
from pilehit.engine.strikes import Hit, Level

RATE_HZ, THRESHOLD_DB = 1e6, 40.0
STRIKE_HITS = 6  # the product measures a strike's hits together
THRESHOLD_V = from_db(THRESHOLD_DB)


def make_hits(length):
    rng = np.random.default_rng(length)
    age = np.maximum(np.arange(length) / length - 0.1, 0)
    shape = 3 + 4e5 * age * np.exp(-25 * age)
    stored = {"threshold_db": THRESHOLD_DB}
    return [
        Hit(
            1,
            samples.astype(np.int16),
            RATE_HZ,
            scale=3e-6,
            level=Level.SENSOR_VOLTS,
            stored=stored,
        )
        for samples in rng.normal(size=(2**22 // length, length)) * shape
    ]


def by_vallenae(waves):
    for wave in waves:
        vallenae.peak_amplitude(wave)
        vallenae.rise_time(wave, THRESHOLD_V, RATE_HZ)
        vallenae.duration(wave, THRESHOLD_V, RATE_HZ)
        vallenae.counts(wave, THRESHOLD_V)
        vallenae.signal_strength(wave, RATE_HZ)
        vallenae.energy(wave, RATE_HZ)


def by_openae(waves):
    for wave in waves:
        signal = openae.Input(RATE_HZ, wave, np.fft.rfft(wave))
        openae.peak_amplitude(signal)
        openae.energy(signal)
        openae.spectral_peak_frequency(signal)
        openae.spectral_centroid(signal)


def spectral_by_openae(waves):
    for wave in waves:
        signal = openae.Input(RATE_HZ, wave, np.fft.rfft(wave))
        openae.spectral_peak_frequency(signal)
        openae.spectral_centroid(signal)


def our_frequencies(waves):
    for start in range(0, len(waves), STRIKE_HITS):
        batch = np.array(waves[start : start + STRIKE_HITS])
        parameters.frequency_parameters(batch, RATE_HZ)


def our_times(waves):
    for wave in waves:
        parameters.time_parameters(wave, RATE_HZ, THRESHOLD_V)


def our_nine(hits):
    setup = Setup(sensors=(Sensor(1),))
    for start in range(0, len(hits), STRIKE_HITS):
        list(parameters.recompute_all(hits[start : start + STRIKE_HITS], setup))


def best_s(function, argument):
    times_s = []
    for _ in range(5):
        start = time.perf_counter()
        function(argument)
        times_s.append(time.perf_counter() - start)
    return min(times_s)


def speed_rows():
    """Neither peer has every parameter: vallenae has no spectrum, and openae no threshold."""
    yield "samples", "parameters", "peer", "peer µs", "ours µs", "ratio", "target 2×"
    for length in 1024, 4096, 65536:
        hits = make_hits(length)
        waves = [hit.volts(Setup().sensor(1)) for hit in hits]
        vallenae_s, openae_s = best_s(by_vallenae, waves), best_s(by_openae, waves)
        times_s = best_s(our_times, waves)
        spectral_s = best_s(spectral_by_openae, waves), best_s(our_frequencies, waves)
        all_s = best_s(our_nine, hits)
        for title, peer, peer_s, our_s in (
            ("vallenae's 6", "vallenae", vallenae_s, times_s),
            ("2 spectral", "openae", *spectral_s),
            ("all 9", "both together", vallenae_s + openae_s, all_s),
            ("our 9, its 4", "openae", openae_s, all_s),
        ):
            each = [f"{1e6 * total_s / len(hits):.1f}" for total_s in (peer_s, our_s)]
            yield (
                length,
                title,
                peer,
                *each,
                f"{peer_s / our_s:.1f}×",
                "met" if peer_s >= 2 * our_s else "MISSED",
            )


if __name__ == "__main__":
    print_table(speed_rows())
