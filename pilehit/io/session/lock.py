"""One writer at a time, and readers beside it. The system drops a dead process's lock."""

import os
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pilehit.engine.errors import UserError

LONGEST_PAUSE_S = 1.0


class SessionReadOnly(UserError):
    """The session cannot be written, but may be opened read-only."""


class SessionLocked(SessionReadOnly):
    """Another program is writing the session."""


@contextmanager
def writer_lock(path: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout  # readers should not pay for this import

    lock_path, owner_path = (path.with_name(path.name + end) for end in (".lock", ".owner"))
    lock = FileLock(lock_path, blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        owner = "another program"
        with suppress(OSError):
            owner = owner_path.read_text("utf-8", "replace") or owner
        raise SessionLocked(
            f"{path.name} is being written by {owner}; close it there, or open it read-only"
        ) from None
    try:
        with suppress(OSError):  # a full disk must not keep anyone from their data
            owner_path.write_text(f"pilehit on {platform.node()} (process {os.getpid()})", "utf-8")
        yield
    finally:
        with suppress(OSError):  # Windows cannot remove the open lock file; filelock then does
            owner_path.unlink(missing_ok=True)
            lock_path.unlink()
        lock.release()


@contextmanager
def pause_requested(path: Path) -> Iterator[None]:
    """Ask a busy writer to hold its next commit, so that a reader can see one whole state."""
    with suppress(OSError):  # nobody writes to read-only media
        _pause_path(path).touch()
    try:
        yield
    finally:
        with suppress(OSError):
            _pause_path(path).unlink()


def honour_pause(path: Path) -> None:
    """Wait for a reader, but not for one that has died."""
    deadline = time.monotonic() + LONGEST_PAUSE_S
    while _pause_path(path).exists():
        if time.monotonic() > deadline:
            with suppress(OSError):
                _pause_path(path).unlink()
            return
        time.sleep(0.002)


def _pause_path(path: Path) -> Path:
    return path.with_name(path.name + ".pause")
