"""National Instruments TDMS."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from nptdms import TdmsChannel, TdmsFile
from nptdms.log import log_manager
from numpy.typing import NDArray

from pilehit.engine import limits
from pilehit.engine.errors import UserError
from pilehit.engine.setup import Sensor
from pilehit.engine.strikes import Level
from pilehit.io.readers.continuous import Signal, read_signals
from pilehit.io.readers.recording import VOLTS, Reading, Recording, rate_of_interval

EARLIEST_START = np.datetime64("1971")  # an unset time reads as 1904

log_manager.set_level(logging.CRITICAL)  # it prints what is reported here as a warning

Identity = tuple[str, float]  # a channel's name and rate


def read(recording: Recording) -> Reading:
    try:
        # An open file keeps npTDMS from trusting a .tdms_index that may be out of date.
        with recording.path.open("rb") as stream, TdmsFile.open(stream) as file:
            if file.file_status.incomplete_final_segment:
                recording.cut_short("its last segment is incomplete")
            numbers: dict[Identity, int] = {}
            for channels in _records(recording, file):
                for name, rate_hz in channels:
                    number = numbers.setdefault((name, rate_hz), len(numbers) + 1)
                    recording.sensors[number] = Sensor(number, name)
                limits.CHANNELS.check(len(numbers))
                yield from read_signals(recording, *_signals(recording, channels, numbers))
            if not numbers:
                raise UserError("it holds no samples")
    except (UserError, OSError, MemoryError):
        raise
    except Exception as error:  # npTDMS raises every kind on bad bytes, the bare one included
        raise UserError(f"not a readable TDMS file ({error})") from None


def _records(recording: Recording, file: TdmsFile) -> Iterator[dict[Identity, TdmsChannel]]:
    """Groups belong to one record until a channel comes again, as in a group per trigger."""
    record: dict[Identity, TdmsChannel] = {}
    for group in file.groups():
        numeric = [c for c in group.channels() if len(c) and c.dtype.kind in "iuf"]
        timed = [channel for channel in numeric if channel.properties.get("wf_increment")]
        channels = {(c.name, _rate_hz(recording, c)): c for c in timed or numeric}
        if record.keys() & channels.keys():
            yield record
            record = {}
        record |= channels
    if record:
        yield record


def _rate_hz(recording: Recording, channel: TdmsChannel) -> float:
    interval_s = channel.properties.get("wf_increment")
    return rate_of_interval(interval_s) if interval_s else recording.rate_from_user()


def _signals(
    recording: Recording, channels: dict[Identity, TdmsChannel], numbers: dict[Identity, int]
) -> Iterator[Signal]:
    """Channels side by side. A cut leaves them unequal, and they end with the shortest."""
    alike: dict[tuple, dict[int, TdmsChannel]] = defaultdict(dict)
    for (name, rate_hz), channel in channels.items():
        length = 0 if recording.is_cut else len(channel)
        unit = str(channel.properties.get("unit_string", "")).lower()
        offset_s = float(channel.properties.get("wf_start_offset", 0))
        alike[rate_hz, VOLTS.get(unit, 1.0), offset_s, length][numbers[name, rate_hz]] = channel
    for (rate_hz, scale, offset_s, _), members in alike.items():
        yield _signal(members, rate_hz, scale, offset_s)


def _signal(
    members: dict[int, TdmsChannel], rate_hz: float, scale: float, start_s: float
) -> Signal:
    channels = list(members.values())
    cursors = [_Cursor(channel) for channel in channels]

    def read_block(start: int, stop: int) -> NDArray[Any]:
        return np.stack([cursor.read(start, stop) for cursor in cursors]).T

    start = channels[0].properties.get("wf_start_time")
    is_set = isinstance(start, np.datetime64) and start > EARLIEST_START
    started_at = float((start - np.datetime64(0, "s")) / np.timedelta64(1, "s")) if is_set else None
    length, numbers = min(map(len, channels)), tuple(members)
    return Signal(
        read_block, length, numbers, rate_hz, scale, Level.INPUT_VOLTS, start_s, started_at
    )


class _Cursor:
    """Reads a channel onward. A slice would load its whole chunk each time, and that may be all."""

    def __init__(self, channel: TdmsChannel) -> None:
        self._channel = channel

    def read(self, start: int, stop: int) -> NDArray[Any]:
        """From the beginning, or from where the last call stopped."""
        if start == 0:
            self._chunks = (chunk[:] for chunk in self._channel.data_chunks())
            self._rest = np.empty(0, self._channel.dtype)
        parts, wanted = [], stop - start
        while len(self._rest) < wanted:
            parts.append(self._rest)
            wanted -= len(self._rest)
            if (chunk := next(self._chunks, None)) is None:
                raise EOFError("it holds fewer samples than it declares")
            self._rest = chunk
        parts.append(self._rest[:wanted])
        self._rest = self._rest[wanted:]
        return np.concatenate(parts)
