"""The sounds that can be played. A file is read when it is first wanted."""

from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO

import numpy as np
from numpy.typing import NDArray

from components.errors import UserError

MOST_SOUND_BYTES = 16_000_000
LONGEST_SECONDS = 60


@dataclass(frozen=True)
class SoundFile:
    path: str
    read: Callable[[], bytes]

    def samples(self) -> tuple[NDArray[np.float32], int]:
        """A column for each of one or two channels, and how many rows make a second."""
        import soundfile

        try:
            with soundfile.SoundFile(BytesIO(self.read())) as file:
                if file.frames > LONGEST_SECONDS * min(file.samplerate, 192_000):
                    raise UserError(f"{self.path}: is longer than {LONGEST_SECONDS} seconds, the limit for a sound.")
                return file.read(dtype="float32", always_2d=True)[:, :2], file.samplerate
        except soundfile.SoundFileError:
            raise UserError(f"{self.path}: is damaged, or is not a WAV, Ogg, FLAC or MP3 file.") from None


@dataclass(frozen=True, eq=False)
class Sounds:
    by_name: dict[str, SoundFile]
