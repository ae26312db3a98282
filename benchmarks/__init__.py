"""Speed and accuracy, measured beside the peers. Run one with `python -m benchmarks.NAME`."""

from pathlib import Path

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
