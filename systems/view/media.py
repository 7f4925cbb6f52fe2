"""The pictures and fonts that the rules and the theme name.
The sounds that can be played. A file is read when it is first wanted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFont, ImageOps

from components.errors import UserError

_ICONS_KEPT = 256
_TURN_NOTES = {"exif", "Raw profile type exif", "XML:com.adobe.xmp"}
_SPARE_FONT = "Sans_Regular"


class Pictures:
    """Picture files by their key in the rules. They are read whole, so that a later save cannot tear one."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files
        # The caches are each instance's own, so that they go when the pictures are reloaded.
        self._decoded = cache(self._decode)
        self.icon = lru_cache(_ICONS_KEPT)(self._icon)

    def size(self, key: str) -> tuple[int, int]:
        """Only a picture that may lie on its side is decoded for this."""
        with Image.open(BytesIO(self.files[key])) as image:
            return (
                image.size if image.format == "PNG" and not image.info.keys() & _TURN_NOTES else self._decoded(key).size
            )

    def scaled(
        self, key: str, size: tuple[int, int], box: tuple[float, float, float, float] | None = None
    ) -> Image.Image:
        """All of a picture, or the part within a box of its pixels."""
        return self._decoded(key).resize(size, Image.Resampling.LANCZOS, box)

    def _decode(self, key: str) -> Image.Image:
        return upright_rgba(Image.open(BytesIO(self.files[key])))

    def _icon(self, key: str, side: int, turn: int) -> Image.Image:
        """The drawing itself, without the clear space around it, as large as fits."""
        whole = self._decoded(key)
        if turn or whole.width == whole.height:
            drawn = whole.rotate(turn, Image.Resampling.BICUBIC)
        else:
            drawn = whole.crop(whole.getbbox())
        return ImageOps.pad(drawn, (max(1, side),) * 2, Image.Resampling.LANCZOS)


def upright_rgba(image: Image.Image) -> Image.Image:
    # A camera stores its pixels as it was held, with a note of which way is up.
    ImageOps.exif_transpose(image, in_place=True)
    # Pillow clips 16-bit grey instead of scaling it.
    return (image.point(lambda grey: grey / 257) if image.mode == "I;16" else image).convert("RGBA")


@cache
def load_font(name: str, size: int) -> ImageFont.FreeTypeFont:
    """A file by its whole path, or a name such as "FiraSans-Bold", "Vollkorn-Black" or Liberation's "Serif_Bold"."""
    family, _, weight = name.partition("-")
    if Path(name).is_absolute():
        path = Path(name)
    elif family == "FiraSans":
        path = _folder_of("fontpkg_fira_sans") / f"files/{name}.ttf"
    elif family == "Vollkorn":
        path = _folder_of("fontpkg_vollkorn") / f"files/Vollkorn{'-Italic' * ('Italic' in weight)}[wght].ttf"
    else:
        path = _folder_of("arcade") / f"resources/system/fonts/ttf/Liberation/Liberation_{name}.ttf"
    face = ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
    if family == "Vollkorn":
        try:
            face.set_variation_by_name(weight)
        except ValueError:
            raise OSError(f'Vollkorn has no weight "{weight}"') from None
    return face


def font_for(text: str, name: str, size: int) -> ImageFont.FreeTypeFont:
    """That font or, if it lacks one of these letters, Liberation, which has the rarest Latin, Greek and Cyrillic."""
    lacks = not text.isascii() and any(
        lacks_glyph(name, each) and not lacks_glyph(_SPARE_FONT, each) for each in set(text)
    )
    return load_font(_SPARE_FONT if lacks else name, size)


@lru_cache(maxsize=4096)
def lacks_glyph(name: str, letter: str) -> bool:
    """Pillow cannot say, but draws the same box for every letter that a font lacks."""
    own, box = (bytes(load_font(name, 16).getmask(each)) for each in (letter, "\U0010ffff"))
    return own == box and not letter.isspace()


def _folder_of(package: str) -> Path:
    """Importing arcade would need OpenGL."""
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent


MAX_SOUND_BYTES = 16_000_000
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
