"""What a column's heading means, however it is spelled."""

import re
import unicodedata
from functools import lru_cache

from pilehit.engine.labels import TEXT_BYTES
from pilehit.engine.positions import COORDINATES, UNITS_PER_METRE

UNITS = {unit: unit for unit in UNITS_PER_METRE} | {"inch": "in", "inches": "in", "feet": "ft"}
UNITS |= {
    f"{prefix}{word}": f"{symbol}m"
    for prefix, symbol in (("", ""), ("centi", "c"), ("milli", "m"))
    for word in ("metre", "metres", "meter", "meters")
}
LEVELS = ("gain_db", "full_scale_v", "threshold_db")
NAMES = ("file", "strike", "strikes", "check", "channel", "name", "group", "actual", "predicted")

# Keyed by the heading's letters alone, so that "Full scale (V)" and "fullScaleV" are one name.
_KNOWN = (
    {name.replace("_", ""): name for name in (*NAMES, *LEVELS, *TEXT_BYTES, *COORDINATES)}
    | {
        f"{name}{link}{word}": f"{name}_{unit}"
        for name in (*COORDINATES, "actual", "predicted")
        for link in ("", "in")
        for word, unit in UNITS.items()
    }
    | {"filename": "file", "strikeno": "strike", "channelno": "channel", "notes": "note"}
)


@lru_cache(maxsize=4096)
def column_name(heading: str) -> str:
    """Our spelling of a heading: `Depth (m)` is `depth_m`, and the frequency `0,50` is `0.5`."""
    text = (
        unicodedata.normalize("NFKC", heading).casefold().replace("\N{GREEK SMALL LETTER MU}", "u")
    )
    if re.fullmatch(r"[-+]?\d+([.,]\d+)?(e[-+]?\d+)?", text):
        return f"{float(text.replace(',', '.')):.15g}"
    return _KNOWN.get(re.sub(r"[\W_]", "", text)) or "_".join(re.findall(r"[^\s_()\[\]]+", text))


def is_known(name: str) -> bool:
    return name.replace("_", "") in _KNOWN


def is_unit(cell: str) -> bool:
    return column_name(cell) in (*UNITS, "db", "v", "s", "ms", "us", "hz", "khz")
