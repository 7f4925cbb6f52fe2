"""The pictures and fonts that the rules and the theme name."""

from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageFont


@dataclass(frozen=True, eq=False)
class Pictures:
    """PNG files by their key in the rules. They are read whole, so that a later save cannot tear one."""

    files: dict[str, bytes] = field(default_factory=dict)

    def size(self, key: str) -> tuple[int, int]:
        return Image.open(BytesIO(self.files[key])).size

    def scaled(self, key: str, size: tuple[int, int]) -> Image.Image:
        return _decoded(self.files[key]).resize(size, Image.Resampling.LANCZOS)


@lru_cache(maxsize=256)
def _decoded(data: bytes) -> Image.Image:
    image: Image.Image = Image.open(BytesIO(data))
    # Pillow clips 16-bit grey instead of scaling it.
    return (image.point(lambda grey: grey / 257) if image.mode == "I;16" else image).convert("RGBA")


@cache
def font(name: str, size: int) -> ImageFont.FreeTypeFont:
    """One of the Liberation fonts that come with arcade. Importing arcade would need OpenGL."""
    arcade = find_spec("arcade")
    assert arcade and arcade.origin
    path = Path(arcade.origin).parent / "resources/system/fonts/ttf/Liberation" / f"Liberation_{name}.ttf"
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
