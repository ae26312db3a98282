"""Oscilloscope CSV: a row of names, in the Keysight and Rigol layouts over a row of units."""

import re

import numpy as np

from pilehit.engine.arrays import Floats
from pilehit.engine.errors import UserError
from pilehit.engine.setup import Sensor
from pilehit.engine.strikes import Level
from pilehit.io.readers.continuous import Signal, numbered, read_signals
from pilehit.io.readers.formats import SCOPE_HEADER
from pilehit.io.readers.recording import Reading, Recording
from pilehit.io.readers.text import number, read_lines, sample_columns


def read(recording: Recording) -> Reading:
    lines = read_lines(recording)
    matches = (re.match(SCOPE_HEADER, line, re.IGNORECASE) for line in lines)
    row, match = next(((n, match) for n, match in enumerate(matches) if match), (0, None))
    if match is None:
        raise UserError("it lacks an oscilloscope's header")
    kind, separator = match[1].lower(), match[2]
    above = next((line for line in reversed(lines[:row]) if line.strip(",; \t")), "")
    units = _cells(lines[row], separator)
    names = units if kind.startswith("time") else _cells(above, separator)
    is_indexed = kind == "sequence"
    names = names[1 : len(units) - 2] if is_indexed else names[1:]
    table = sample_columns(lines, row + 1, separator, 1 + len(names))
    start_s, rate_hz = _clock(_times_s(table[:, 0], units) if is_indexed else table[:, 0])
    channels = _channels(names)
    recording.sensors = {c: Sensor(c, name) for c, name in zip(channels, names, strict=True)}
    signal = Signal(
        lambda start, stop: table[start:stop, 1:],
        *(len(table), channels, rate_hz),
        level=Level.INPUT_VOLTS,
        start_s=start_s,
    )
    yield from read_signals(recording, signal)


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in line.rstrip(f"{separator} ").split(separator)]


def _times_s(indices: Floats, units: list[str]) -> Floats:
    try:
        start_s, step_s = map(number, units[-2:])
    except ValueError:
        raise UserError("its second row lacks the start and the increment") from None
    with np.errstate(all="ignore"):
        return start_s + indices * step_s


def _clock(times_s: Floats) -> tuple[float, float]:
    """Times are rounded in the file, so the rate comes from the whole span."""
    span_s = float(times_s[-1]) - float(times_s[0])
    if not (np.isfinite(times_s).all() and 0 < span_s < np.inf):
        raise UserError("its times do not increase")
    even_s = np.linspace(times_s[0], times_s[-1], len(times_s))
    if np.abs(times_s - even_s).max() > span_s * max(0.75 / len(times_s), 1e-4):
        raise UserError("its samples are not evenly spaced in time; rows may be missing")
    return float(times_s[0]), float(f"{(len(times_s) - 1) / span_s:.6g}")


def _channels(names: list[str]) -> tuple[int, ...]:
    """The scope's own numbers, so that CH3 stays 3 when CH2 is switched off."""
    matches = [re.fullmatch(r"(?:ch|channel)? ?([1-9]\d?)", name.lower()) for name in names]
    own = tuple(int(match[1]) for match in matches if match)
    return own if len(set(own)) == len(names) else numbered(len(names))
