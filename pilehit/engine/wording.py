"""Phrases that many messages share."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listed(items: Sequence[Item], most: int, name: Callable[[Item], str] = str) -> str:
    """Such as "A1, A2 and 5 more"."""
    names = ", ".join(map(name, items[:most]))
    return f"{names} and {len(items) - most} more" if len(items) > most else names
