"""AEwin's text export: one hit in each file, under lines of `KEY: value`."""

import math
import re
from contextlib import suppress

from pilehit.engine import limits
from pilehit.engine.errors import UserError
from pilehit.engine.strikes import Hit, Level
from pilehit.io.readers.dates import local_time
from pilehit.io.readers.recording import (
    MOST_GAIN_DB,
    VOLTS,
    Reading,
    Recording,
    check_rate,
    rate_of_interval,
)
from pilehit.io.readers.text import number, read_lines, sample_columns

LENGTH_STEP = 1024
SAMPLE_LINE = re.compile(r"\s*[-+]?[.,]?\d[^:]*")


def read(recording: Recording) -> Reading:
    lines = read_lines(recording)
    first = next((n for n, line in enumerate(lines) if SAMPLE_LINE.fullmatch(line)), len(lines))
    header = {
        _key(key): value.strip() for key, _, value in (x.partition(":") for x in lines[:first])
    }
    interval_s, time_s = _value(header, "sample interval"), _value(header, "time of test")
    rate_hz = rate_of_interval(interval_s) if interval_s else 0.0
    check_rate(rate_hz)
    channel = int(_value(header, "channel number"))
    if not 0 < channel <= limits.CHANNELS.most:
        raise UserError(f"there is no channel {channel}")
    samples = sample_columns(lines, first, *_columns(lines[first : first + 1]))[:, -1].copy()
    scale, level = _levels(header)
    if level is Level.INPUT_VOLTS:
        recording.lacks_gain([channel])
    recording.started_at = _start_time(header)
    recording.open_options.add("pretrigger_samples")
    start_s = time_s - (recording.options.pretrigger_samples or 0) / rate_hz
    if recording.is_cut:  # the file is one hit, and part of it is no whole hit
        return
    if len(samples) % LENGTH_STEP:
        recording.warnings.append(
            f"may be cut short: AEwin saves multiples of {LENGTH_STEP} samples"
        )
    yield [Hit(channel, samples, rate_hz, start_s, scale, level, time_s)]


def _key(text: str) -> str:
    return " ".join(text.partition("(")[0].lower().split())


def _value(header: dict[str, str], key: str) -> float:
    with suppress(KeyError, ValueError):
        if math.isfinite(value := number(header[key])):
            return value
    raise UserError(f'its header has no number for "{key.upper()}"')


def _columns(first_lines: list[str]) -> tuple[str | None, range]:
    """The separator and the columns: some versions write the time before each voltage."""
    line = "".join(first_lines).strip(",; \t")
    separator = ";" if ";" in line else "," if "," in line and "." in line else None
    return separator, range(len(line.split(separator)))


def _levels(header: dict[str, str]) -> tuple[float, Level]:
    unit = header.get("signal units") or header.get("units") or "volts"
    if unit.lower() not in VOLTS:
        raise UserError(f'its unit is "{unit}"; export it in volts')
    if "pre-amp gain" in header:
        gain_db = _value(header, "pre-amp gain")
        if abs(gain_db) > MOST_GAIN_DB:
            raise UserError(f"its gain of {gain_db:g} dB is impossible")
        return VOLTS[unit.lower()] / 10 ** (gain_db / 20), Level.SENSOR_VOLTS
    return VOLTS[unit.lower()], Level.INPUT_VOLTS


def _start_time(header: dict[str, str]) -> float | None:
    """`Tuesday, September 12, 2023` and `11:26:10`. Other languages leave the time unknown."""
    with suppress(KeyError, ValueError):
        _, month, day, year = header["date"].replace(",", " ").split()
        return local_time(year, month, day, header["time"])
    return None
