"""Reading every checksum of a session."""

import math
from functools import partial

import h5py

from pilehit.engine.jobs import Job, Progress
from pilehit.io.session.contents import Contents
from pilehit.io.session.layout import Damage, member
from pilehit.io.session.store import Store

PIECE_BYTES = 4_000_000  # a longer read would hold up every other user of h5py


def verify(store: Store) -> Job[None]:
    pieces = store.read(_pieces)
    for done, (path, span) in enumerate(pieces):
        store.read(partial(_read, path, span))
        yield Progress(done / len(pieces), "Checking")


def _pieces(contents: Contents) -> list[tuple[str, slice]]:
    paths: list[str] = []
    contents.file.visit(paths.append)
    pieces = []
    for path in paths:
        array = member(contents.file, path)
        if not isinstance(array, h5py.Dataset) or not array.chunks:
            continue
        # HDF5 would read a chunk that has gone missing as zeros.
        sizes = zip(array.shape, array.chunks, strict=True)
        if array.id.get_num_chunks() != math.prod(math.ceil(size / chunk) for size, chunk in sizes):
            raise Damage(f"a part of {path} is missing")
        step = max(PIECE_BYTES * len(array) // max(array.nbytes, 1), 1)
        pieces += [(path, slice(start, start + step)) for start in range(0, len(array), step)]
    return pieces


def _read(path: str, span: slice, contents: Contents) -> None:
    try:
        contents.file[path][span]
    except OSError as error:
        raise Damage(f"a checksum fails in {path}") from error
