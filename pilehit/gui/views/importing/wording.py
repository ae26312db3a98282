"""The importer's messages serve the command line too."""

import re


def for_window(message: str) -> str:
    """Without the names of options, such as (--rate)."""
    return re.sub(r" \(--\w+\)", "", message)
