"""Writes that survive a power cut."""

import io
import os
import shutil
from pathlib import Path


def write_at(file: io.FileIO, offset: int, data: bytes | bytearray) -> None:
    file.seek(offset)
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]


def sync(file: io.FileIO) -> None:
    os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    """Make a new file's name survive a power cut. NTFS does so by itself."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_whole(path: Path, content: io.FileIO | io.BytesIO) -> None:
    """Build a file under another name, so that a crash leaves all of it or nothing."""
    draft = path.with_name(path.name + ".new")
    try:
        with draft.open("wb") as file:
            content.seek(0)
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)
