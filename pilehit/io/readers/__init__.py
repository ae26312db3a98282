"""Recordings of every supported kind. A new format is one module and one line in `formats`."""

from pilehit.io.readers.formats import READERS, reader_for
from pilehit.io.readers.reading import read_records, read_strikes
from pilehit.io.readers.recording import OptionNeeded, ReadOptions, Record, Recording

__all__ = [
    "READERS",
    "OptionNeeded",
    "ReadOptions",
    "Record",
    "Recording",
    "read_records",
    "read_strikes",
    "reader_for",
]
