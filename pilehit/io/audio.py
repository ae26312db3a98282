"""PortAudio, which the sound card source and the window's sounds share."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pilehit.engine.errors import UserError

_lock = threading.Lock()


@contextmanager
def portaudio(rescan: bool = False) -> Iterator[Any]:
    """The sounddevice module, for one thread at a time. Its errors become OSError."""
    try:
        import sounddevice
    except (ImportError, OSError) as error:
        raise UserError(
            "sound needs PortAudio: pip install sounddevice (on Linux also libportaudio2)"
        ) from error
    with _lock:
        try:
            if rescan:  # PortAudio lists the devices only as it starts
                sounddevice._terminate()
                sounddevice._initialize()
            yield sounddevice
        except (sounddevice.PortAudioError, ValueError) as error:
            raise OSError(" ".join(str(error).split())) from error
