"""The arrival picker against a geophysicist's picks, and hit parameters against other libraries."""

import csv
import time
from pathlib import Path

import numpy as np
import openae.features as openae
import soundfile
import vallenae.features as vallenae

from pilehit.cli.output import print_table
from pilehit.engine.setup import Setup
from pilehit.engine.signals import parameters
from pilehit.engine.signals.arrivals import onset_index
from pilehit.engine.signals.levels import from_db
from pilehit.engine.strikes import Hit, Level

HAMMER_LINE = Path(__file__).parents[2] / "shared" / "data" / "real" / "hammer-line"
BADLY_TRIGGERED = {"shot-06.wav", "shot-08.wav", "shot-09.wav", "shot-25.wav"}
RATE_HZ, THRESHOLD_DB = 1e6, 40.0
THRESHOLD_V = from_db(THRESHOLD_DB)


def verdict(is_met):
    return "met" if is_met else "MISSED"


def picker_rows():
    with (HAMMER_LINE / "picks.csv").open() as table:
        picks = [row for row in csv.DictReader(table) if row["file"] not in BADLY_TRIGGERED]
    errors_ms = {}
    for name in sorted({row["file"] for row in picks}):
        waves, rate_hz = soundfile.read(HAMMER_LINE / "hits" / name, dtype="float32")
        errors_ms[name] = [
            abs(
                (onset_index(waves[:, int(row["channel"]) - 1]) or np.inf) / rate_hz * 1e3
                - float(row["arrival_ms"])
            )
            for row in picks
            if row["file"] == name
        ]
    shots = list(errors_ms.values())
    yield "hammer-line shots", "traces", "median error", "within 2 ms", "target 85 %"
    for title, part in ("developed on", shots[::2]), ("the others", shots[1::2]), ("all", shots):
        errors = np.concatenate(part)
        share = np.mean(errors <= 2)
        yield (
            title,
            errors.size,
            f"{np.median(errors):.2f} ms",
            f"{share:.1%}",
            verdict(share >= 0.85),
        )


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


def our_times(waves):
    for wave in waves:
        parameters.time_parameters(wave, RATE_HZ, THRESHOLD_V)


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
        all_s = best_s(lambda hits: list(parameters.recompute_all(hits, Setup())), hits)
        for title, peer, peer_s, our_s in (
            ("vallenae's 6", "vallenae", vallenae_s, times_s),
            ("all 9", "both together", vallenae_s + openae_s, all_s),
            ("our 9, its 4", "openae", openae_s, all_s),
        ):
            each = [f"{1e6 * total_s / len(hits):.1f}" for total_s in (peer_s, our_s)]
            yield length, title, peer, *each, f"{peer_s / our_s:.1f}×", verdict(peer_s >= 2 * our_s)


if __name__ == "__main__":
    if HAMMER_LINE.is_dir():
        print_table(picker_rows())
        print()
    print_table(speed_rows())
