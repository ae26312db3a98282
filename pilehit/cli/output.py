"""Printing that the commands share."""

import json
import sys
from collections.abc import Iterable, Sequence

import msgspec

from pilehit.engine.jobs import Job, Progress, T, finish


def run_with_progress(job: Job[T]) -> T:
    """Run a job with a bar on standard error, if that is a terminal."""
    from tqdm import tqdm  # costs start-up time that `info` should not pay

    layout = "{desc} {percentage:3.0f}%|{bar}|"
    with tqdm(total=1.0, bar_format=layout, disable=None, leave=False) as bar:

        def show(progress: Progress) -> None:
            bar.set_description_str(progress.message, refresh=False)
            bar.update(min(progress.fraction or 0, 1) - bar.n)

        return finish(job, show)


def print_json(value: object) -> None:
    """Print valid JSON: infinite and undefined numbers become null."""
    encoded = msgspec.json.encode(value, enc_hook=lambda array: array.tolist())
    print(json.dumps(json.loads(encoded)))  # in ASCII, which every console passes on unchanged


def print_table(rows: Iterable[Sequence[object]]) -> None:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def warn(message: str) -> None:
    print(f"pilehit: warning: {message}", file=sys.stderr)
