"""Turns a line of text into positioned glyphs, for text that cannot be drawn letter by letter from the left.

python-bidi puts right-to-left words in order. HarfBuzz then picks each word's glyphs and places its accents.
"""

import struct
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import uharfbuzz
from bidi import algorithm as bidi

# Glyph number n of a font is drawn as the private-use character with this code plus n. See `index_by_glyph_number`.
_FIRST_GLYPH_CODE = 0xF0000
_UNITS_PER_PIXEL = 64
# python-bidi knows neither Unicode's isolates nor unassigned characters, so they count as neutral.
_UNKNOWN_BIDI_CLASSES = ("", "LRI", "RLI", "FSI", "PDI")


class ShapedLine(NamedTuple):
    """A line of text that is ready to draw. Lengths are in pixels, and y points down."""

    glyphs: list[tuple[str, float, float]]
    """Each glyph's character and position, from left to right."""
    advances: list[float]
    """The width that each character of the text adds, in reading order. An accent adds none."""
    carets: list[float]
    """The x of a caret that stands after the first 0, 1, 2 ... characters."""


class _Run(NamedTuple):
    """A slice of a line that is read in one direction."""

    start: int
    stop: int
    is_right_to_left: bool


class Shaper:
    """Shapes text in one font at one size. `instance` is the index of a variable font's named style."""

    def __init__(self, font_file: bytes, size: int, instance: int | None) -> None:
        self._font = uharfbuzz.Font(uharfbuzz.Face(font_file))
        self._font.scale = (size * _UNITS_PER_PIXEL, size * _UNITS_PER_PIXEL)
        if instance is not None:
            self._font.var_named_instance = instance

    def shape(self, text: str) -> ShapedLine:
        line = ShapedLine([], [0.0] * len(text), [0.0] * (len(text) + 1))
        left = 0.0
        for run in _runs_from_left_to_right(text):
            right = self._add_glyphs(line, text, run, left)
            _add_carets(line, run, left, right)
            left = right
        return line

    def _add_glyphs(self, line: ShapedLine, text: str, run: _Run, x: float) -> float:
        """Adds a run's glyphs to `line`, starting at `x`. Returns the x at which the run ends."""
        buffer = uharfbuzz.Buffer()
        buffer.add_codepoints([ord(letter) for letter in text], run.start, run.stop - run.start)
        buffer.direction = "rtl" if run.is_right_to_left else "ltr"
        buffer.guess_segment_properties()
        uharfbuzz.shape(self._font, buffer)
        for glyph, position in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            character = chr(_FIRST_GLYPH_CODE + glyph.codepoint)
            dx = position.x_offset / _UNITS_PER_PIXEL
            dy = -position.y_offset / _UNITS_PER_PIXEL
            advance = position.x_advance / _UNITS_PER_PIXEL
            line.glyphs.append((character, x + dx, dy))
            line.advances[glyph.cluster] += advance
            x += advance
        return x


def _add_carets(line: ShapedLine, run: _Run, left: float, right: float) -> None:
    """Records where a caret stands after each character of a run that is drawn between `left` and `right`."""
    x = right if run.is_right_to_left else left
    direction = -1 if run.is_right_to_left else 1
    if run.start == 0:
        line.carets[0] = x
    for index in range(run.start, run.stop):
        x += direction * line.advances[index]
        line.carets[index + 1] = x


def _runs_from_left_to_right(text: str) -> Iterator[_Run]:
    """Splits a line wherever its direction changes.

    These are the steps of python-bidi's `get_display`, which would return only the reordered text and not its runs.
    """
    state = bidi.get_empty_storage()
    state["base_level"] = bidi.get_base_level(text)
    bidi.get_embedding_levels(text, state)
    for index, character in enumerate(state["chars"]):
        character["index"] = index
        if character["type"] in _UNKNOWN_BIDI_CLASSES:
            character["type"] = "ON"
    bidi.explicit_embed_and_overrides(state, debug=False)
    bidi.resolve_weak_types(state, debug=False)
    bidi.resolve_neutral_types(state, debug=False)
    bidi.resolve_implicit_levels(state, debug=False)
    bidi.reorder_resolved_levels(state, debug=False)
    for level, characters in groupby(state["chars"], key=lambda character: character["level"]):
        indices = [character["index"] for character in characters]
        yield _Run(min(indices), max(indices) + 1, is_right_to_left=level % 2 == 1)


def index_by_glyph_number(font_file: bytes) -> bytes:
    """Returns a copy of a font in which the characters of a `ShapedLine` stand for their glyphs.

    Pillow can draw only characters, but many glyphs, such as joined Arabic letters, have none. So the font gets a new
    character map (the OpenType table "cmap", in format 12), with one range of characters that covers every glyph.
    """
    header = struct.pack(">HHHHI", 0, 1, 3, 10, 12)
    one_range = struct.pack(">HHIIIIII", 12, 0, 28, 0, 1, _FIRST_GLYPH_CODE, _FIRST_GLYPH_CODE + 0xFFFF, 0)
    table = header + one_range
    # An entry in the font's list of tables holds a tag, a checksum, an offset and a length, of four bytes each.
    entry = font_file.index(b"cmap")
    location = struct.pack(">II", len(font_file), len(table))
    return font_file[: entry + 8] + location + font_file[entry + 16 :] + table
