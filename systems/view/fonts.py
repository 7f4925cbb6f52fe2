"""Finds fonts, and measures and draws single lines of text. The window and every export draw their text with these."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from importlib.util import find_spec
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PIL import Image, ImageDraw, ImageFont

import assets

if TYPE_CHECKING:
    from systems.view.shaping import ShapedLine, Shaper

_FONTS_FOLDER = Path(assets.__file__).parent / "fonts"
# Fira Sans comes in two weights. The name of any other weight gives the nearer of the two.
_FIRA_SANS_WEIGHT = re.compile("(Thin|(Extra)?Light|Regular|(?P<heavy>Medium|(Semi|Extra)?Bold|Black))?(Italic)?")
# Liberation Sans has Hebrew, and even rare Latin, Greek and Cyrillic letters.
_FALLBACK_FONT = "Sans_Regular"
# No font has a glyph for this code point, so drawing it shows what a font draws for a missing character.
_MISSING_CHARACTER = "\U0010ffff"
# These characters only choose how the character before them looks.
_VARIATION_SELECTORS = re.compile("[\ufe00-\ufe0f]")
_SHARE_BY_ANCHOR = {"l": 0, "a": 0, "m": 0.5, "r": 1}

_Color = tuple[int, ...] | int


class _GlyphImage(NamedTuple):
    """A glyph's alpha mask, and the mask's offset from the glyph's position in a line."""

    mask: Image.Image
    left: int
    top: int


class Font:
    """One font at one size. Lengths are in pixels. `weight` names a style of a variable font.

    Pillow would load every letter again for every line of text, so this class measures and draws each letter once.
    """

    def __init__(self, path: Path, size: int, weight: str | None = None) -> None:
        self.size = size
        self._path = path
        self._weight = weight
        self._face = self._open_face(path)
        self.line_height: int = sum(self._face.getmetrics())
        self._letter_width = cache(self._face.getlength)
        self._glyph_image = cache(self._draw_glyph)
        self._shaped = lru_cache(maxsize=256)(self._shape)

    def width(self, text: str) -> float:
        return sum(self._advances(text))

    def fitting_length(self, text: str, max_width: float) -> int:
        """Returns how many characters from the start of `text` fit in `max_width`. The result is at least 1."""
        running_widths = list(accumulate(self._advances(text)))
        return max(1, bisect_right(running_widths, max_width))

    def caret_x(self, text: str, caret: int) -> float:
        """Returns the x of a caret that stands after the first `caret` characters of `text`."""
        return self._shaped(text).carets[caret] if _needs_shaping(text) else self.width(text[:caret])

    def draw(
        self,
        draw: ImageDraw.ImageDraw,
        point: tuple[float, float],
        text: str,
        color: _Color,
        anchor: str = "la",
        outline: int = 0,
        outline_color: _Color = 0,
    ) -> None:
        """Draws one line of text, with an outline of `outline` pixels.

        `anchor` says which part of the line is at `point`. As in Pillow, it is l, m or r for left, middle or right,
        followed by a or m for top or middle.
        """
        left = point[0] - _SHARE_BY_ANCHOR[anchor[0]] * self.width(text)
        top = point[1] - _SHARE_BY_ANCHOR[anchor[1]] * self.line_height
        layers = [(outline, outline_color), (0, color)] if outline else [(0, color)]
        for stroke_width, fill in layers:
            for glyph, x, y in self._place_glyphs(text, stroke_width):
                draw.bitmap((round(left + x) + glyph.left, round(top + y) + glyph.top), glyph.mask, fill)

    def lacks(self, letter: str) -> bool:
        """Returns whether the font would draw a letter as an empty box. Pillow has no direct way to ask that."""
        is_invisible = letter.isspace() or unicodedata.category(letter) == "Cf" or _VARIATION_SELECTORS.match(letter)
        return not is_invisible and bytes(self._face.getmask(letter)) == bytes(self._face.getmask(_MISSING_CHARACTER))

    def _advances(self, text: str) -> Iterable[float]:
        return self._shaped(text).advances if _needs_shaping(text) else map(self._letter_width, text)

    def _place_glyphs(self, text: str, stroke_width: int) -> Iterator[tuple[_GlyphImage, float, float]]:
        if _needs_shaping(text):
            for character, x, y in self._shaped(text).glyphs:
                yield self._glyph_image(self._face_of_glyphs, character, stroke_width), x, y
            return
        x = 0.0
        for letter in text:
            yield self._glyph_image(self._face, letter, stroke_width), x, 0
            x += self._letter_width(letter)

    def _draw_glyph(self, face: ImageFont.FreeTypeFont, character: str, stroke_width: int) -> _GlyphImage:
        left, top, right, bottom = map(int, face.getbbox(character, stroke_width=stroke_width))
        mask = Image.new("L", (max(1, right - left), max(1, bottom - top)))
        ImageDraw.Draw(mask).text((-left, -top), character, 255, face, stroke_width=stroke_width)
        return _GlyphImage(mask, left, top)

    def _open_face(self, file: Path | BytesIO) -> ImageFont.FreeTypeFont:
        face = ImageFont.FreeTypeFont(file, self.size, layout_engine=ImageFont.Layout.BASIC)
        if self._weight:
            try:
                face.set_variation_by_name(self._weight)
            except ValueError:
                raise OSError(f'the font has no weight "{self._weight}"') from None
        return face

    def _shape(self, text: str) -> "ShapedLine":
        return self._shaper.shape(text)

    @cached_property
    def _shaper(self) -> "Shaper":
        # Most games never need shaping, so its libraries are imported only now.
        from systems.view.shaping import Shaper

        instance = self._face.get_variation_names().index(self._weight.encode()) if self._weight else None
        return Shaper(self._path.read_bytes(), self.size, instance)

    @cached_property
    def _face_of_glyphs(self) -> ImageFont.FreeTypeFont:
        from systems.view.shaping import index_by_glyph_number

        return self._open_face(BytesIO(index_by_glyph_number(self._path.read_bytes())))


def _needs_shaping(text: str) -> bool:
    return not text.isascii() and any(map(_depends_on_neighbors, text))


@lru_cache(maxsize=4096)
def _depends_on_neighbors(letter: str) -> bool:
    """Returns whether a character is an accent, a control of direction or joining, or a right-to-left letter."""
    return unicodedata.category(letter) in ("Mn", "Mc", "Me", "Cf") or unicodedata.bidirectional(letter) in ("R", "AL")


@lru_cache(maxsize=128)
def load_font(name: str, size: int) -> Font:
    """Returns a font by its absolute path, or by a name such as "FiraSans-Regular", "Vollkorn-Black" or "Serif_Bold".

    A name that is neither Fira Sans nor Vollkorn means one of the Liberation fonts that come with arcade. Raises
    OSError if there is no such font.
    """
    family, _, weight = name.partition("-")
    fira_weight = _FIRA_SANS_WEIGHT.fullmatch(weight)
    if Path(name).is_absolute():
        return Font(Path(name), size)
    if family == "FiraSans" and fira_weight:
        return Font(_FONTS_FOLDER / ("FiraSans-SemiBold.ttf" if fira_weight["heavy"] else "FiraSans-Regular.ttf"), size)
    if family == "Vollkorn":
        return Font(_FONTS_FOLDER / ("Vollkorn-Italic.ttf" if "Italic" in weight else "Vollkorn.ttf"), size, weight)
    return Font(_arcade_folder() / f"resources/system/fonts/ttf/Liberation/Liberation_{name}.ttf", size)


def font_for(text: str, name: str, size: int) -> Font:
    """Returns the font `name` at this size, or the fallback font if only that font has some letter of `text`."""
    return load_font(_name_of_font_for(text, name), size)


def without_missing_letters(text: str, name: str) -> str:
    """Returns `text` without the letters that `font_for(text, name, size)` would draw as empty boxes."""
    chosen = _name_of_font_for(text, name)
    return "".join(letter for letter in text if not lacks_glyph(chosen, letter))


def _name_of_font_for(text: str, name: str) -> str:
    # Every bundled font has all of ASCII, but a game's own font file may not.
    if not text.isascii() or "." in name:
        for letter in set(text):
            if lacks_glyph(name, letter) and not lacks_glyph(_FALLBACK_FONT, letter):
                return _FALLBACK_FONT
    return name


@lru_cache(maxsize=4096)
def lacks_glyph(font_name: str, letter: str) -> bool:
    return load_font(font_name, 16).lacks(letter)


def _arcade_folder() -> Path:
    """Returns arcade's folder without importing arcade, because that would need OpenGL."""
    spec = find_spec("arcade")
    assert spec and spec.origin
    return Path(spec.origin).parent
