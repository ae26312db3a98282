"""Numbers as people type them, in either decimal convention."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

Cell = str | float  # a workbook's numbers arrive as numbers

NO_VALUE = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "none", "null"}
_OTHER_MARK = {".": ",", ",": "."}
_PLAIN = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([., '’])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d*)?")
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")


class NotANumber(ValueError):
    """Its text completes a sentence that begins with the cell."""


@dataclass(frozen=True)
class Marks:
    """The marks that some cells leave no doubt about."""

    decimal: frozenset[str] = frozenset()
    thousands: frozenset[str] = frozenset()

    @classmethod
    def seen_in(cls, cells: Iterable[Cell]) -> "Marks":
        decimal, thousands = set(), set()
        for text in (_tidy(cell) for cell in set(cells) if isinstance(cell, str)):
            if _AMBIGUOUS.fullmatch(text):
                continue
            if grouped := _GROUPED.fullmatch(text):
                thousands.add(grouped[1])
                decimal.add(grouped[2] or _OTHER_MARK.get(grouped[1], ""))
            elif _PLAIN.fullmatch(text):
                decimal.update(text)
        return cls(frozenset(decimal & set(_OTHER_MARK)), frozenset(thousands))


def is_ambiguous(cell: Cell) -> bool:
    """Whether the cell is like 1.234, which is a thousand times larger in half of the world."""
    return isinstance(cell, str) and bool(_AMBIGUOUS.fullmatch(_tidy(cell)))


def is_number(cell: Cell) -> bool:
    if isinstance(cell, float):
        return True
    return bool(_PLAIN.fullmatch(text := _tidy(cell)) or _GROUPED.fullmatch(text))


def parse_number(cell: Cell, marks: Marks) -> float:
    """NaN for a cell without a value."""
    if isinstance(cell, float):
        return cell
    text = _tidy(cell)
    if text in NO_VALUE:
        return math.nan
    ambiguous = _AMBIGUOUS.fullmatch(text)
    if ambiguous and len(marks.decimal) == 1 and ambiguous[1] in marks.decimal:
        return float(text.replace(",", "."))
    if ambiguous and (ambiguous[1] in marks.decimal or ambiguous[1] not in marks.thousands):
        whole = text.replace(ambiguous[1], "")
        raise NotANumber(f"could be {whole} or a decimal; write {whole} or {text}0")
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    if not _PLAIN.fullmatch(text) or math.isinf(value := float(text.replace(",", "."))):
        raise NotANumber("is not a number")
    return value


def _tidy(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    return text.lower()
