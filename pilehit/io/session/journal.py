"""A file whose changes reach the disk all together or not at all.

h5py works on this object, and its writes stay in memory, so HDF5 never meets a full disk and a
crash never meets a half-updated tree. A commit syncs the appended tail, then a checksummed journal
of the changed pages, and only then patches those pages in place.
"""

import io
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from pilehit.io.session import disk

PAGE = 4096
MAGIC = b"pilehit journal\n"
RECORD = np.dtype([("page", "<u8"), ("bytes", "u1", PAGE)])


def journal_path(path: Path) -> Path:
    return path.with_name(path.name + ".journal")


def encode_journal(pages: dict[int, bytearray], file_size: int) -> bytes:
    records = (number.to_bytes(8, "little") + page for number, page in pages.items())
    body = b"".join([MAGIC, file_size.to_bytes(8, "little"), *records])
    return body + zlib.crc32(body).to_bytes(4, "little")


def decode_journal(journal: bytes, file_size: int) -> dict[int, bytearray]:
    """The pages to redo: none if the journal was cut short or belongs to another file."""
    header = MAGIC + file_size.to_bytes(8, "little")
    body, checksum = journal[:-4], int.from_bytes(journal[-4:], "little")
    whole = zlib.crc32(body) == checksum and (len(body) - len(header)) % RECORD.itemsize == 0
    if not (whole and body.startswith(header)):
        return {}
    records = np.frombuffer(body, RECORD, offset=len(header))
    inside = records[records["page"] < file_size / PAGE]
    return {int(record["page"]): bytearray(record["bytes"]) for record in inside}


class JournaledFile(io.RawIOBase):
    def __init__(self, path: Path, writable: bool) -> None:
        self._path = path
        self._file = io.FileIO(path, "r+" if writable else "r")
        self._journal: io.FileIO | None = None
        self._position = 0
        self.reset()

    def reset(self) -> None:
        """Forget uncommitted writes, and overlay a commit that was left half done."""
        self._disk_size = os.fstat(self._file.fileno()).st_size
        self._tail = bytearray()
        self._unfinished: dict[int, bytearray] | None = None
        with suppress(FileNotFoundError):
            journal = journal_path(self._path).read_bytes()
            self._unfinished = decode_journal(journal, self._disk_size)
        self._pages = {number: page.copy() for number, page in (self._unfinished or {}).items()}

    def replay(self) -> None:
        """Finish on disk the commit that `reset` found. It must precede the next commit."""
        if self._unfinished is not None:
            self._patch(self._unfinished)
            self._remove_journal()
            self._unfinished = None

    def commit(self) -> None:
        self._restore_if_removed()
        if self._tail:
            self._append_tail()
        self._pages = {n: page for n, page in self._pages.items() if page != self._read_page(n)}
        if self._pages:
            self._write_journal()
            self._patch(self._pages)
            self._pages = {}
            # Not synced: should the old journal come back, redoing it changes nothing.
            self._open_journal().truncate(0)

    def _append_tail(self) -> None:
        try:
            disk.write_at(self._file, self._disk_size, self._tail)
            disk.sync(self._file)
        except OSError:
            self._file.truncate(self._disk_size)  # hand back what room a full disk had left
            raise
        last, used = divmod(self._disk_size, PAGE)
        if last in self._pages:  # the page in which the tail begins
            self._pages[last][used:] = self._tail[: PAGE - used].ljust(PAGE - used, b"\0")
        self._disk_size, self._tail = self._size, bytearray()

    def _write_journal(self) -> None:
        journal = self._open_journal()
        disk.write_at(journal, 0, encode_journal(self._pages, self._disk_size))
        disk.sync(journal)

    def _open_journal(self) -> io.FileIO:
        if self._journal is None:
            self._journal = io.FileIO(journal_path(self._path), "w")
            disk.sync_folder(self._path.parent)
        return self._journal

    def _remove_journal(self) -> None:
        if self._journal:
            self._journal.close()
        self._journal = None
        journal_path(self._path).unlink(missing_ok=True)

    def _patch(self, pages: dict[int, bytearray]) -> None:
        for number, page in pages.items():
            disk.write_at(self._file, number * PAGE, page[: self._disk_size - number * PAGE])
        disk.sync(self._file)

    def _restore_if_removed(self) -> None:
        """A file deleted while open still exists for us alone, so put it back."""
        if os.fstat(self._file.fileno()).st_nlink > 0 or self._path.exists():
            return
        self._path.parent.mkdir(parents=True, exist_ok=True)
        disk.write_whole(self._path, self._file)
        self._file.close()
        self._file = io.FileIO(self._path, "r+")
        self._remove_journal()

    def close(self) -> None:
        if self.closed or not hasattr(self, "_file"):  # Python also closes one that failed to open
            return
        try:
            if self._file.writable():
                self._restore_if_removed()
            if self._journal and os.fstat(self._journal.fileno()).st_size == 0:
                self._remove_journal()
        finally:
            self._file.close()
            if self._journal:
                self._journal.close()
            super().close()

    @property
    def is_replaced(self) -> bool:
        """Whether the path now names another file, which our writes would never reach."""
        ours = os.fstat(self._file.fileno())
        return self._path.exists() and not os.path.samestat(ours, self._path.stat())

    @property
    def stamp(self) -> tuple[int, int]:
        """Changes whenever any process writes the file."""
        status = os.fstat(self._file.fileno())
        return status.st_size, status.st_mtime_ns

    # What h5py calls.

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origins = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}
        self._position = origins[whence] + offset
        return self._position

    def tell(self) -> int:
        return self._position

    def truncate(self, size: int | None = None) -> int:
        self._grow(size or 0)  # never shrinks: HDF5 ignores what lies past its own end
        return self._size

    def readinto(self, buffer: Any) -> int:
        target = memoryview(buffer).cast("B")
        start, on_disk = self._position, self._bytes_on_disk(len(target))
        self._file.seek(start)
        self._file.readinto(target[:on_disk])
        if self._pages:
            for number, in_page, in_buffer in _page_spans(start, on_disk):
                if number in self._pages:
                    target[in_buffer] = self._pages[number][in_page]
        in_tail = max(start - self._disk_size, 0)
        rest = len(target) - on_disk
        target[on_disk:] = self._tail[in_tail : in_tail + rest].ljust(rest, b"\0")
        self._position += len(target)
        return len(target)

    def write(self, buffer: Any) -> int:
        source = memoryview(buffer).cast("B")
        start, on_disk = self._position, self._bytes_on_disk(len(source))
        for number, in_page, in_buffer in _page_spans(start, on_disk):
            if number not in self._pages:
                self._pages[number] = self._read_page(number)
            self._pages[number][in_page] = source[in_buffer]
        self._grow(start)
        in_tail = max(start - self._disk_size, 0)
        self._tail[in_tail : in_tail + len(source) - on_disk] = source[on_disk:]
        self._position += len(source)
        return len(source)

    @property
    def _size(self) -> int:
        return self._disk_size + len(self._tail)

    def _grow(self, size: int) -> None:
        self._tail.extend(bytes(max(size - self._size, 0)))

    def _bytes_on_disk(self, wanted: int) -> int:
        return max(min(wanted, self._disk_size - self._position), 0)

    def _read_page(self, number: int) -> bytearray:
        page = bytearray(PAGE)
        self._file.seek(number * PAGE)
        self._file.readinto(page)
        return page


def _page_spans(start: int, length: int) -> list[tuple[int, slice, slice]]:
    """Each page that a stretch of the file touches, with its part of the page and the stretch."""
    spans, done = [], 0
    while done < length:
        number, offset = divmod(start + done, PAGE)
        size = min(PAGE - offset, length - done)
        spans.append((number, slice(offset, offset + size), slice(done, done + size)))
        done += size
    return spans
