"""A poster's words, and room for the names of its sites.
Where everything lies on a poster. Its pixels count from the top left."""

import math
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ImageDraw

from components import HexPos
from components.errors import UserError
from components.grid import Orientation
from components.ui.camera import LAYOUTS
from components.ui.settings import TextStyle, Theme
from game.maps.map_array import MapArray
from systems.view.media import Pictures, font_for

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


SMALLEST_HEX, LARGEST_HEX = 4, 1000
LONGEST_SIDE = 30_000
# On smaller hexes, names that can be read would hide the land.
NAMES_FROM_HEX = 16
_USUAL_SIDE = 5000
_LARGEST_USUAL_HEX = 200
_MOST_IN_KEY = 48
# The rest is in units, which grow with the poster.
_UNITS_ACROSS = 120
_SMALLEST_UNIT = 14
_NARROWEST = 44
_BORDER = 1.5
_HEADING = 9.6
_KEY_ENTRY = (12, 3.4)
_KEY_HEX = 2.5

Rim = tuple[NDArray[np.int64], NDArray[np.int64]]


class Sample(NamedTuple):
    """One hex of the key, with its centre."""

    terrain: str
    site: str | None
    x: int
    y: int


def choose_hex_size(rim: Rim, orientation: Orientation, wanted: int | None) -> int:
    """A hex's width in pixels, for a map with these outermost hexes."""
    layout = LAYOUTS[orientation]
    xs, ys = layout.to_pixels(*rim)
    hexes = max(np.ptp(xs) + layout.width, np.ptp(ys) + layout.height) / layout.width
    if wanted is None:
        smallest = NAMES_FROM_HEX if NAMES_FROM_HEX * hexes <= 2 * _USUAL_SIDE else SMALLEST_HEX
        return max(smallest, min(_LARGEST_USUAL_HEX, round(_USUAL_SIDE / hexes)))
    if not SMALLEST_HEX <= wanted <= LARGEST_HEX:
        raise UserError(f"The hex size must be from {SMALLEST_HEX} to {LARGEST_HEX:,} pixels, not {wanted}.")
    if wanted * hexes > LONGEST_SIDE:
        raise UserError(
            f"That map would be {math.ceil(wanted * hexes):,} pixels across, over the limit of {LONGEST_SIDE:,}. "
            f"Its hex size can be up to {int(LONGEST_SIDE / hexes)}."
        )
    return wanted


class Sheet:
    """`origin` is where the centre of hex 0,0 lies."""

    def __init__(
        self, land: MapArray, orientation: Orientation, hex_size: int, pictures: Pictures, theme: Theme
    ) -> None:
        self.layout = layout = LAYOUTS[orientation]
        self.scale = hex_size / layout.width
        xs, ys = (values * self.scale for values in layout.to_pixels(*land.rim()))
        unit = self._unit = max(_SMALLEST_UNIT, max(np.ptp(xs), np.ptp(ys), 8 * hex_size) / _UNITS_ACROSS)
        margin, border = (1.2 + _headroom(land, pictures)) * hex_size, round(_BORDER * unit)
        width = round(max(np.ptp(xs) + 2 * margin + 6 * unit, _NARROWEST * unit))
        top, bottom = round(_HEADING * unit), round((_HEADING + 1) * unit + np.ptp(ys) + 2 * margin)
        self.origin = round((width - xs.min() - xs.max()) / 2), round(top + margin + ys.max())

        self.key_scale = _KEY_HEX * unit / layout.width
        self.samples: list[Sample] = []
        self.letterings = self._heading(land.title, width, theme)
        height = self._add_key(land, width, bottom, theme) + 2 * border + round(unit)
        self.size = width, height
        self.frames = [
            (Box(inset, inset, width - 1 - inset, height - 1 - inset), max(1, round(thickness * unit)))
            for inset, thickness in ((border, 0.16), (border + round(unit / 2), 0.05))
        ]

        sites = {self.center(pos): site for pos, site in sorted(land.sites.items())}
        kinds = Counter(site.id for site in sites.values())
        # Where room is short, the rarer kinds of site get it.
        named = {at: site.name for at, site in sorted(sites.items(), key=lambda pair: kinds[pair[1].id]) if site.name}
        room = Box(2 * border, top, width - 2 * border, bottom)
        names = place_names(named, list(sites), hex_size, room, theme) if hex_size >= NAMES_FROM_HEX else []
        self.letterings += names
        self.names_left_out = len(named) - len(names)

    def center(self, pos: HexPos) -> tuple[int, int]:
        x, y = self.layout.center(pos)
        return self.origin[0] + round(x * self.scale), self.origin[1] - round(y * self.scale)

    def _heading(self, title: str, width: int, theme: Theme) -> list[Lettering]:
        title = re.sub(r"\.(tmx|tmj|json|csv)$", "", title, flags=re.IGNORECASE)
        lines = zip(title.splitlines(), (("headline", 3, 5.2), ("story", 1.4, 7.9)), strict=False)
        room = width - 6 * self._unit
        return [
            fitted(text, theme.style(style), size * self._unit, room).centered(width // 2, round(y * self._unit))
            for text, (style, size, y) in lines
        ]

    def _add_key(self, land: MapArray, width: int, top: int, theme: Theme) -> int:
        """Returns where it ends."""
        unit, (across, down) = self._unit, (size * self._unit for size in _KEY_ENTRY)
        entries = _key_entries(land)
        rows = math.ceil(len(entries) / int((width - 6 * unit) / across))
        columns = math.ceil(len(entries) / rows)
        for index, (name, (terrain, site)) in enumerate(entries.items()):
            row, column = divmod(index, columns)
            x, y = round(width / 2 + (column - columns / 2) * across + 2.5 * unit), round(top + (row + 0.5) * down)
            self.samples.append(Sample(terrain, site, x, y))
            label = fitted(name, theme.style("story"), 1.15 * unit, across - 3.6 * unit)
            self.letterings.append(label.centered(round(x + 1.9 * unit + label.size[0] / 2), y))
        return round(top + rows * down)


def _headroom(land: MapArray, pictures: Pictures) -> float:
    """How many hexes the map's ground pictures stand out, on any side."""
    shares = [0.0]
    for rule in (land.rules.terrain[land.ids[index]] for index in np.unique(land.terrain) if index != land.none):
        for width, height in map(pictures.size, filter(pictures.files.__contains__, rule.ground_pictures)):
            left, top, right, bottom = rule.hex_box((width, height))
            shares += [max(left, width - right) / (right - left), max(top, height - bottom) / (bottom - top)]
    return max(shares)


def _key_entries(land: MapArray) -> dict[str, tuple[str, str | None]]:
    """By name, the commonest first: each terrain, and each site on a terrain that it stands on."""
    counts = np.bincount(land.terrain.ravel(), minlength=land.none)[: land.none]
    entries: dict[str, tuple[str, str | None]] = {}
    for key, _ in (+Counter(dict(zip(land.ids, counts.tolist(), strict=True)))).most_common(_MOST_IN_KEY):
        entries.setdefault(land.rules.terrain.name_of(key), (key, None))
    stands = Counter((land.ids[land.terrain[pos - land.corner]], site.id) for pos, site in land.sites.items())
    for (terrain, site), _ in stands.most_common():
        entries.setdefault(land.rules.site.name_of(site), (terrain, site))
    return entries
