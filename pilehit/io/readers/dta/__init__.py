"""MISTRAS DTA: a run of little-endian messages, each a 16-bit length and a body led by its id."""

from pilehit.io.readers.dta.parser import DtaParser
from pilehit.io.readers.dta.settings import ChannelSettings

__all__ = ["ChannelSettings", "DtaParser"]
