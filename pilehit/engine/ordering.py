"""The order in which people expect names."""

import re


def natural_key(text: str) -> list[str | int]:
    """Puts "state 2" ahead of "State 10"."""
    parts = re.split(r"(\d+)", text.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
