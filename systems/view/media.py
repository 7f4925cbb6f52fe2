"""Decodes the pictures and sounds that the rules name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from components.errors import UserError

_MAX_CACHED_ICONS = 256
# A PNG that has any of these metadata keys may carry an EXIF orientation, and so may need rotating when it is loaded.
_ORIENTATION_METADATA = {"exif", "Raw profile type exif", "XML:com.adobe.xmp"}

MAX_SOUND_BYTES = 16_000_000
_MAX_SOUND_SECONDS = 60
# When a sound's length is checked, its sample rate is capped at this value. A file therefore cannot get round the
# length limit, and use up memory, by claiming a huge rate.
_MAX_SAMPLE_RATE = 192_000


class Pictures:
    """The game's picture files, keyed by the name that the rules use for them.

    The files' bytes are held in memory, so editing a file on disk cannot corrupt a picture that is in use.
    """

    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files
        # The caches belong to the instance, so that they are freed when the pictures are reloaded.
        self._decoded = cache(self._decode)
        self.icon = lru_cache(_MAX_CACHED_ICONS)(self._make_icon)

    def size(self, key: str) -> tuple[int, int]:
        """Returns a picture's width and height once it is upright. For speed, a plain PNG is not decoded for this."""
        with Image.open(BytesIO(self.files[key])) as image:
            is_upright = image.format == "PNG" and _ORIENTATION_METADATA.isdisjoint(image.info)
            return image.size if is_upright else self._decoded(key).size

    def scaled(
        self, key: str, size: tuple[int, int], box: tuple[float, float, float, float] | None = None
    ) -> Image.Image:
        """Returns a picture resized to `size`. With `box`, only that (left, top, right, bottom) part of it is used."""
        return self._decoded(key).resize(size, Image.Resampling.LANCZOS, box)

    def _decode(self, key: str) -> Image.Image:
        return upright_rgba(Image.open(BytesIO(self.files[key])))

    def _make_icon(self, key: str, side: int, degrees: int) -> Image.Image:
        """Returns a picture as a square icon of `side` pixels, rotated by `degrees`.

        If the picture is neither square nor rotated, its transparent border is cut off first.
        """
        picture = self._decoded(key)
        if degrees or picture.width == picture.height:
            drawing = picture.rotate(degrees, Image.Resampling.BICUBIC)
        else:
            drawing = picture.crop(picture.getbbox())
        side = max(1, side)
        return ImageOps.pad(drawing, (side, side), Image.Resampling.LANCZOS)


def upright_rgba(image: Image.Image) -> Image.Image:
    """Returns an image in RGBA, turned upright as its EXIF data says, since cameras often store photos sideways."""
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode == "I;16":
        # Scale 16-bit grey down to 8 bits (65535 / 257 = 255). Pillow's own conversion would clip it instead.
        image = image.point(lambda grey: grey / 257)
    return image.convert("RGBA")


@dataclass(frozen=True)
class SoundFile:
    """A sound that is read only when it is first needed. `read()` returns the bytes of the file at `path`."""

    path: str
    read: Callable[[], bytes]

    def samples(self) -> tuple[NDArray[np.float32], int]:
        """Returns the samples, with a column for each of at most two channels, and the sample rate."""
        import soundfile

        try:
            with soundfile.SoundFile(BytesIO(self.read())) as file:
                if file.frames > _MAX_SOUND_SECONDS * min(file.samplerate, _MAX_SAMPLE_RATE):
                    raise UserError(f"{self.path}: is longer than {_MAX_SOUND_SECONDS} seconds, the limit for a sound.")
                return file.read(dtype="float32", always_2d=True)[:, :2], file.samplerate
        except soundfile.SoundFileError:
            raise UserError(f"{self.path}: is damaged, or is not a WAV, Ogg, FLAC or MP3 file.") from None


@dataclass(frozen=True, eq=False)
class Sounds:
    """The resource that holds all sounds of the game and its mods."""

    by_name: dict[str, SoundFile]
