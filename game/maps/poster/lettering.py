"""A poster's words, and room for the names of its sites."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from PIL import ImageDraw

from components.ui.settings import TextStyle, Theme
from systems.view.media import font_for

_SMALLEST_NAME = 12
_LETTERS_IN_LINE = 20
_LINE_HEIGHT = 1.1
_HALO = 0.11
# As shares of a hex's width.
_NAME_SIZE = 0.3
_SITE_RADIUS = 0.33
# The sides of its site on which a name is tried, with y down.
_SIDES = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1))
_CELL_HEXES = 4


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    def overlaps(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


@dataclass(frozen=True)
class Lettering:
    """Centred lines, in a halo."""

    lines: tuple[str, ...]
    style: TextStyle
    height: int
    left: int = 0
    top: int = 0

    @property
    def size(self) -> tuple[int, int]:
        width = max(map(font_for("".join(self.lines), self.style.font, self.height).getlength, self.lines))
        halo = 2 * math.ceil(_HALO * self.height)
        return math.ceil(width) + halo, len(self.lines) * round(_LINE_HEIGHT * self.height) + halo

    @property
    def box(self) -> Box:
        width, height = self.size
        return Box(self.left, self.top, self.left + width, self.top + height)

    def centered(self, x: int, y: int) -> "Lettering":
        width, height = self.size
        return replace(self, left=x - width // 2, top=y - height // 2)

    def write(self, draw: ImageDraw.ImageDraw, top: int, theme: Theme) -> None:
        """On a strip of the poster that starts at the row `top`."""
        face, halo = font_for("".join(self.lines), self.style.font, self.height), math.ceil(_HALO * self.height)
        color, ink = theme.rgba(self.style.color), theme.rgba("ink")
        for number, line in enumerate(self.lines):
            y = self.top - top + halo + number * round(_LINE_HEIGHT * self.height)
            draw.text((self.left + self.size[0] // 2, y), line, color, face, "ma", stroke_width=halo, stroke_fill=ink)


def fitted(text: str, style: TextStyle, height: float, width: float) -> Lettering:
    """One line, set smaller if it would be too wide."""
    line = Lettering((text,), style, round(height))
    return replace(line, height=max(1, min(line.height, int(line.height * width / line.size[0]))))


def place_names(
    names: dict[tuple[int, int], str], sites: list[tuple[int, int]], hex_size: int, room: Box, theme: Theme
) -> list[Lettering]:
    """Each in turn takes the first side of its site where it hides no name and no site. With none, it is left out."""
    taken, placed = _Taken(_CELL_HEXES * hex_size), []
    radius, height = round(_SITE_RADIUS * hex_size), max(_SMALLEST_NAME, round(_NAME_SIZE * hex_size))
    for x, y in sites:
        taken.add(Box(x - radius, y - radius, x + radius, y + radius))
    for (x, y), name in names.items():
        sizes = (height, max(_SMALLEST_NAME, round(0.75 * height)))
        lines = tuple(textwrap.wrap(name, _LETTERS_IN_LINE)) or (name,)
        for size, (dx, dy) in product(sizes, _SIDES):
            lettering = Lettering(lines, theme.style("title"), size)
            across, down = lettering.size
            left = min(max(x + dx * radius + (dx - 1) * across // 2, room.left), room.right - across)
            top = min(max(y + dy * radius + (dy - 1) * down // 2, room.top), room.bottom - down)
            if (
                left >= room.left
                and top >= room.top
                and taken.is_free(box := Box(left, top, left + across, top + down))
            ):
                taken.add(box)
                placed.append(replace(lettering, left=left, top=top))
                break
    return placed


class _Taken:
    """Boxes, filed by the squares of a grid so that each is compared with few others."""

    def __init__(self, side: int) -> None:
        self._side = side
        self._boxes: dict[tuple[int, int], list[Box]] = defaultdict(list)

    def add(self, box: Box) -> None:
        for square in self._squares(box):
            self._boxes[square].append(box)

    def is_free(self, box: Box) -> bool:
        return not any(box.overlaps(other) for square in self._squares(box) for other in self._boxes[square])

    def _squares(self, box: Box) -> Iterator[tuple[int, int]]:
        left, top, right, bottom = (edge // self._side for edge in box)
        return product(range(left, right + 1), range(top, bottom + 1))
