"""The numeric arrays in a MAT file before version 7.3, also those inside structs.

scipy's reader for these is not used, since a damaged file crashes the whole program in it.
"""

import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pilehit.engine import limits

Named = Iterator[tuple[str, NDArray[Any]]]
Elements = Iterator[tuple[int, memoryview]]

HEADER_BYTES = 128
MATRIX, COMPRESSED = 14, 15
STRUCT_CLASS, COMPLEX_FLAG = 2, 0x800
STORED_TYPES = {
    1: "i1",
    2: "u1",
    3: "i2",
    4: "u2",
    5: "i4",
    6: "u4",
    7: "f4",
    9: "f8",
    12: "i8",
    13: "u8",
}
CLASSES = dict(enumerate(("f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"), start=6))


def mat_arrays(data: bytes) -> Named:
    order = {b"IM": "<", b"MI": ">"}.get(data[HEADER_BYTES - 2 : HEADER_BYTES])
    if order is None:
        raise ValueError("it lacks the header of MATLAB 5 or later")
    unpacked = 0
    for kind, body in _elements(memoryview(data)[HEADER_BYTES:], order):
        if kind == COMPRESSED:
            _, size = struct.unpack(f"{order}II", zlib.decompressobj().decompress(body, 8))
            limits.LOADED_BYTES.check(unpacked := unpacked + size)
            kind, body = MATRIX, _inflated(body, 8 + size)[8:]
        if kind == MATRIX:
            yield from _matrix(body, order)


def _inflated(data: memoryview, size: int) -> memoryview:
    inflater = zlib.decompressobj()
    inflated = inflater.decompress(data, size + 1)
    if not inflater.eof:
        raise ValueError("a variable is damaged")
    return memoryview(inflated)


def _elements(data: memoryview, order: str) -> Elements:
    at = 0
    while at + 8 <= len(data):
        kind, size = struct.unpack_from(f"{order}II", data, at)
        if kind >> 16:  # up to four bytes share the tag with their type and size
            yield kind & 0xFFFF, data[at + 4 : at + 4 + (kind >> 16)]
            at += 8
            continue
        if at + 8 + size > len(data):
            raise ValueError("it is cut short")
        yield kind, data[at + 8 : at + 8 + size]
        at += 8 + size + (0 if kind == COMPRESSED else -size % 8)


def _matrix(data: memoryview, order: str, name: str = "") -> Named:
    """Flags, shape and name come first. A struct's members have no names of their own."""
    parts = _elements(data, order)
    flags = int(_numbers(parts, order)[0]) if len(data) else 0
    kind = flags & 0xFF
    if flags & COMPLEX_FLAG or kind not in (*CLASSES, STRUCT_CLASS):
        return
    shape = _numbers(parts, order).tolist()
    name += _numbers(parts, order).tobytes().decode("latin-1")
    if kind in CLASSES:
        yield (
            name,
            _numbers(parts, order).astype(CLASSES[kind], copy=False).reshape(shape, order="F"),
        )
    elif set(shape) == {1}:
        width = int(_numbers(parts, order)[0])
        members = _numbers(parts, order).view(f"S{width}")
        for member, (_, body) in zip(members.tolist(), parts, strict=True):
            yield from _matrix(body, order, f"{name}/{member.decode('latin-1')}")


def _numbers(parts: Elements, order: str) -> NDArray[Any]:
    kind, data = next(parts, (0, b""))
    if kind not in STORED_TYPES:
        raise ValueError("a variable is damaged")
    return np.frombuffer(data, order + STORED_TYPES[kind])
