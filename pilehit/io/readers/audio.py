"""WAV and FLAC."""

import re
from typing import Any

import soundfile
from numpy.typing import NDArray

from pilehit.engine.errors import UserError
from pilehit.io.readers.continuous import Signal, numbered, read_signals
from pilehit.io.readers.recording import Reading, Recording

# The type that holds each kind of sample exactly, and its full scale.
SAMPLE_TYPES = {
    **dict.fromkeys(("PCM_S8", "PCM_U8", "PCM_16"), ("int16", 2**15)),
    **dict.fromkeys(("PCM_24", "PCM_32"), ("int32", 2**31)),
    "DOUBLE": ("float64", 1),
}
UNKNOWN_BYTES = 0x7FFF0000  # a program that streams a WAV declares about the largest length


def read(recording: Recording) -> Reading:
    try:
        with recording.path.open("rb") as file:
            sound = soundfile.SoundFile(file.fileno(), closefd=False)
            with sound:
                yield from read_signals(recording, _signal(recording, sound))
    except soundfile.LibsndfileError as error:
        raise UserError(f"not a readable WAV or FLAC file ({error.error_string})") from None


def _signal(recording: Recording, sound: soundfile.SoundFile) -> Signal:
    kind, full_scale = SAMPLE_TYPES.get(sound.subtype, ("float32", 1))

    def read_block(start: int, stop: int) -> NDArray[Any]:
        sound.seek(start)
        return sound.read(stop - start, kind, always_2d=True)

    # libsndfile opens a WAV that is shorter than it declares, and tells only its log.
    sizes = re.search(r"^data : (\d+) \(should be (\d+)\)", sound.extra_info, re.MULTILINE)
    if sizes and int(sizes[2]) < int(sizes[1]) < UNKNOWN_BYTES:
        recording.cut_short(f"the last {1 - int(sizes[2]) / int(sizes[1]):.0%} of it is missing")
    channels = numbered(sound.channels)
    return Signal(read_block, sound.frames, channels, float(sound.samplerate), 1 / full_scale)
