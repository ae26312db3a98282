"""What a session keeps beside its strikes: runs, studies, sensor checks and gaps."""

import time
from dataclasses import dataclass

import h5py
import numpy as np

from pilehit.io.session.layout import TABLES, TITLE_BYTES, fit_text, member
from pilehit.io.session.packing import T, pack, unpack
from pilehit.io.session.table import Table


@dataclass(frozen=True)
class Entry:
    number: int  # from 1, over all kinds
    kind: str
    title: str
    time: float  # seconds since 1970
    labels_digest: int = 0  # of the labels that it was made from; 0 if it depends on none


class Entries:
    def __init__(self, file: h5py.File) -> None:
        self._table = Table(member(file, "entries", TABLES["entries"]))
        self._group = member(file, "entry")
        self.all = [self._entry(number) for number in range(1, len(self._table) + 1)]

    def add(self, kind: str, title: str, value: object, labels_digest: int) -> Entry:
        text, arrays = pack(value)
        number = len(self.all) + 1
        group = self._group.create_group(str(number))
        for name, array in [("json", text), *enumerate(arrays)]:
            checked = array.ndim > 0 and array.size > 0  # HDF5 has no checksum for the others
            group.create_dataset(str(name), data=array, fletcher32=checked)
        title_bytes = fit_text(title, TITLE_BYTES)
        self._table.append([(kind, title_bytes, time.time(), self._next_rank(), labels_digest)])
        self.all.append(self._entry(number))
        return self.all[-1]

    def load(self, entry: Entry, as_type: type[T]) -> T:
        group = member(self._group, str(entry.number))
        text = member(group, "json", np.uint8)[:]
        return unpack(text, as_type, lambda number: member(group, str(number))[...])

    def current(self, kind: str) -> Entry | None:
        ranks = self._table.rows["rank"]
        of_kind = (entry for entry in self.all if entry.kind == kind)
        return max(of_kind, key=lambda entry: ranks[entry.number - 1], default=None)

    def choose(self, entry: Entry) -> None:
        self._table.rows["rank"][entry.number - 1] = self._next_rank()
        self._table.save(entry.number - 1)

    def _next_rank(self) -> int:
        return int(self._table.rows["rank"].max(initial=0)) + 1

    def _entry(self, number: int) -> Entry:
        kind, title, made, _, labels_digest = self._table.rows[number - 1].item()
        return Entry(number, kind.decode(), title.decode(), made, labels_digest)
