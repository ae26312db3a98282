"""The session file at size: opening, `pilehit info`, an edit and a strike on 100,000 hits."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from pilehit.engine.edits import Change
from pilehit.engine.labels import Label
from pilehit.engine.strikes import Hit, Strike
from pilehit.io.session import Session

CHANNELS, SAMPLES, BATCH = 6, 25_000, 100
NOISE = np.random.default_rng(0).integers(-999, 999, SAMPLES, np.int16)


def strike(number):
    hits = (Hit(channel + 1, NOISE, 1e6, start_s=number) for channel in range(CHANNELS))
    return Strike(tuple(hits), f"{number}.wav")


def median_s(action, repeats=9):
    times = []
    for number in range(repeats):
        start = time.perf_counter()
        action(number)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hits", type=int, default=100_200)
    count = parser.parse_args().hits // CHANNELS
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.h5")
        with Session.create(path) as session:
            for first in range(0, count, BATCH):
                numbers = range(first, first + BATCH)
                labels = [Label(f"P{n}", position={"height": n / 1e4}) for n in numbers]
                session.add([strike(n) for n in numbers], labels)
            print(f"{session.hit_count:,} hits, {path.stat().st_size / 1e9:.1f} GB")
            edit_s = median_s(lambda n: session.edit("Edit", Change({n * 7: Label("Q")})))
            add_s = median_s(lambda n: session.add([strike(-1 - n)]))
            read_s = median_s(lambda n: session.strikes[n * count // 9])
        open_s = median_s(lambda _: Session.open(path, writable=True).close())
        info = [sys.executable, "-m", "pilehit", "info", path]
        info_s = median_s(lambda _: subprocess.run(info, check=True, capture_output=True))
    print(f"save a label {edit_s * 1e3:.1f} ms, save a strike {add_s * 1e3:.1f} ms")
    print(f"read a strike {read_s * 1e3:.1f} ms")
    for name, seconds, target in (("open", open_s, 0.5), ("pilehit info", info_s, 0.4)):
        print(
            f"{name} {seconds:.2f} s, target {target}: {'met' if seconds <= target else 'MISSED'}"
        )


if __name__ == "__main__":
    main()
