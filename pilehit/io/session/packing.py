"""Dataclasses to JSON and arrays, and back. Loading checks every type and runs no code."""

import json
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import msgspec
import numpy as np

T = TypeVar("T")


def pack(value: object) -> tuple[np.ndarray, list[np.ndarray]]:
    """The value as JSON bytes, in which `{"array": n}` stands for the nth of its arrays."""
    arrays: list[np.ndarray] = []

    def set_aside(item: Any) -> Any:
        if isinstance(item, np.generic):
            return item.item()
        if not isinstance(item, np.ndarray) or item.dtype.kind not in "biufc":
            raise TypeError(f"cannot store {item!r}")
        arrays.append(item)
        return {"array": len(arrays) - 1}

    # The json module keeps NaN and infinity, which msgspec would turn into null.
    text = json.dumps(msgspec.to_builtins(value, enc_hook=set_aside, str_keys=True))
    return np.frombuffer(text.encode(), np.uint8), arrays


def _no_array(number: int) -> NoReturn:
    raise LookupError(f"array {number} is missing")


def unpack(text: np.ndarray, as_type: type[T], array: Callable[[int], Any] = _no_array) -> T:
    """`array` gives the nth array, for a value that has any."""
    return msgspec.convert(
        json.loads(text.tobytes()),
        as_type,
        dec_hook=lambda _, reference: array(reference["array"]),
        str_keys=True,
    )
