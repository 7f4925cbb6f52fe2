"""Works out where everything goes on a poster: the map, the title, the legend, the frame and the sites' names.

Positions are in the poster's pixels, counted from its top left corner.
"""

import math
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
from PIL import ImageDraw

from components import HexPos
from components.errors import UserError
from components.grid import Orientation
from components.ui.camera import LAYOUTS
from components.ui.settings import TextStyle, Theme
from game.maps.map_array import HexArrays, MapArray
from game.maps.name_report import NameReport
from systems.view.fonts import Font, font_for
from systems.view.media import Pictures

# These sizes are in pixels. A poster with hexes smaller than _MIN_HEX_FOR_NAMES shows no site names, because legible
# names would hide the land.
_MIN_HEX_FOR_NAMES = 16
_MIN_HEX_SIZE = 4
_MAX_HEX_SIZE = 1000
_MAX_DEFAULT_HEX_SIZE = 200
_MAX_MAP_SIDE = 30_000
_DEFAULT_MAP_SIDE = 5000
_MIN_NAME_HEIGHT = 12
_MIN_UNIT = 14

# The poster's title, legend and frame are measured in "units", so that they grow with the map. A unit is about the
# map's longer side divided by _UNITS_ACROSS_MAP.
_UNITS_ACROSS_MAP = 120
_MIN_POSTER_WIDTH = 44
_SIDE_MARGINS = 6
_FRAME_INSET = 1.5
_TITLE_AREA_HEIGHT = 9.6
_LEGEND_ENTRY_WIDTH = 12
_LEGEND_ENTRY_HEIGHT = 3.4
_LEGEND_HEX_WIDTH = 2.5
# Each of the title's two lines has (text style, font height, distance from the poster's top), with sizes in units.
_TITLE_LINES = (("headline", 3, 5.2), ("story", 1.4, 7.9))

# The line spacing and the outline's thickness are multiples of a text's font height.
_LINE_SPACING = 1.1
_TEXT_OUTLINE = 0.11

# The next three sizes are multiples of a hex's width.
_NAME_HEIGHT = 0.3
_SITE_RADIUS = 0.33
_SPATIAL_HASH_SQUARE = 4

_MAX_LETTERS_PER_LINE = 20
_MAX_TERRAINS_IN_LEGEND = 48
# A site's name goes in the first free place of these (dx, dy): below the site, above, right, left, then diagonally.
_NAME_DIRECTIONS = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1))


def choose_hex_size(rim: HexArrays, orientation: Orientation, requested: int | None) -> int:
    """Returns the width of a hex in pixels, on a poster of the map whose outermost hexes are `rim`.

    The width is `requested`, or a size that suits the map if `requested` is None. Raises UserError if the requested
    size is out of range.
    """
    layout = LAYOUTS[orientation]
    xs, ys = layout.to_pixels(*rim)
    hexes_across = max(np.ptp(xs) + layout.width, np.ptp(ys) + layout.height) / layout.width
    if requested is None:
        # The poster may grow to twice its default size if that makes its hexes large enough to show the sites' names.
        can_have_names = _MIN_HEX_FOR_NAMES * hexes_across <= 2 * _DEFAULT_MAP_SIDE
        smallest = _MIN_HEX_FOR_NAMES if can_have_names else _MIN_HEX_SIZE
        return max(smallest, min(_MAX_DEFAULT_HEX_SIZE, round(_DEFAULT_MAP_SIDE / hexes_across)))
    if not _MIN_HEX_SIZE <= requested <= _MAX_HEX_SIZE:
        raise UserError(f"The hex size must be from {_MIN_HEX_SIZE} to {_MAX_HEX_SIZE:,} pixels, not {requested}.")
    if requested * hexes_across > _MAX_MAP_SIDE:
        raise UserError(
            f"That map would be {math.ceil(requested * hexes_across):,} pixels across, over the limit of "
            f"{_MAX_MAP_SIDE:,}. Its hex size can be up to {int(_MAX_MAP_SIDE / hexes_across)}."
        )
    return requested


class PixelRect(NamedTuple):
    """A rectangle on a poster."""

    left: int
    top: int
    right: int
    bottom: int

    def overlaps(self, other: "PixelRect") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


@dataclass(frozen=True)
class PosterText:
    """Centred lines of text with a dark outline. `height` is the size of the font in pixels."""

    lines: tuple[str, ...]
    style: TextStyle
    height: int
    left: int = 0
    top: int = 0

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height of all the lines, including their outline."""
        width = math.ceil(max(map(self._font.width, self.lines)))
        height = len(self.lines) * self._line_height
        return width + 2 * self._outline_width, height + 2 * self._outline_width

    @property
    def rect(self) -> PixelRect:
        width, height = self.size
        return PixelRect(self.left, self.top, self.left + width, self.top + height)

    def centered_on(self, x: int, y: int) -> "PosterText":
        width, height = self.size
        return replace(self, left=x - width // 2, top=y - height // 2)

    def draw_on_strip(self, draw: ImageDraw.ImageDraw, strip_top: int, theme: Theme) -> None:
        """Draws the text on a horizontal strip of the poster that starts at the row `strip_top`."""
        color = theme.rgba(self.style.color)
        ink = theme.rgba("ink")
        width, _ = self.size
        x = self.left + width // 2
        for number, line in enumerate(self.lines):
            y = self.top - strip_top + self._outline_width + number * self._line_height
            self._font.draw(draw, (x, y), line, color, "ma", self._outline_width, ink)

    @property
    def _font(self) -> Font:
        return font_for("".join(self.lines), self.style.font, self.height)

    @property
    def _line_height(self) -> int:
        return round(_LINE_SPACING * self.height)

    @property
    def _outline_width(self) -> int:
        return math.ceil(_TEXT_OUTLINE * self.height)


class LegendHex(NamedTuple):
    """A sample hex in the poster's legend, centred on (x, y). It shows a terrain, or a site on a terrain."""

    terrain: str
    site: str | None
    x: int
    y: int


class PosterLayout:
    """The size of a poster, and the position of everything on it.

    `origin` is the pixel at the centre of hex 0,0. Multiplying by `scale` converts the pixels of `hex_layout` to those
    of the poster's map, and `legend_scale` does the same for its legend. `frames` has a (rectangle, line width) pair
    for each of the two lines of the poster's border. `name_report` has the names that the poster does not show.
    """

    def __init__(
        self, land: MapArray, orientation: Orientation, hex_size: int, pictures: Pictures, theme: Theme
    ) -> None:
        self._theme = theme
        self.hex_layout = LAYOUTS[orientation]
        self.scale = hex_size / self.hex_layout.width
        xs, ys = (values * self.scale for values in self.hex_layout.to_pixels(*land.rim()))
        map_width = np.ptp(xs)
        map_height = np.ptp(ys)
        unit = max(_MIN_UNIT, max(map_width, map_height, 8 * hex_size) / _UNITS_ACROSS_MAP)
        self._unit = unit
        self.legend_scale = _LEGEND_HEX_WIDTH * unit / self.hex_layout.width

        map_margin = (1.2 + _max_overhang(land, pictures)) * hex_size
        self.width: int = round(max(map_width + 2 * map_margin + _SIDE_MARGINS * unit, _MIN_POSTER_WIDTH * unit))
        map_top = round(_TITLE_AREA_HEIGHT * unit)
        map_bottom = round((_TITLE_AREA_HEIGHT + 1) * unit + map_height + 2 * map_margin)
        self.origin = round((self.width - xs.min() - xs.max()) / 2), round(map_top + map_margin + ys.max())

        advice = f"Names need a hex size of {_MIN_HEX_FOR_NAMES} or more." if hex_size < _MIN_HEX_FOR_NAMES else ""
        self.name_report = NameReport(advice)
        self.texts: list[PosterText] = []
        self.legend_hexes: list[LegendHex] = []
        self._add_title(land.title)
        legend_bottom = self._add_legend(land, map_bottom)
        inset = round(_FRAME_INSET * unit)
        self.height: int = legend_bottom + 2 * inset + round(unit)
        self.frames = [self._frame(inset, 0.16), self._frame(inset + round(unit / 2), 0.05)]
        map_area = PixelRect(2 * inset, map_top, self.width - 2 * inset, map_bottom)
        self._add_site_names(land, hex_size, map_area)

    def center(self, pos: HexPos) -> tuple[int, int]:
        """Returns the pixel at the centre of a hex of the map."""
        origin_x, origin_y = self.origin
        x, y = self.hex_layout.center(pos)
        return origin_x + round(x * self.scale), origin_y - round(y * self.scale)

    def _frame(self, inset: int, thickness_in_units: float) -> tuple[PixelRect, int]:
        """Returns the rectangle and the width in pixels of a border line, `inset` pixels from the poster's edge."""
        rect = PixelRect(inset, inset, self.width - 1 - inset, self.height - 1 - inset)
        return rect, max(1, round(thickness_in_units * self._unit))

    def _fitted_text(self, line: str, style_name: str, height: float, max_width: float) -> PosterText:
        """Returns one line of text, in a smaller font than `height` if it would be wider than `max_width`."""
        style = self._theme.style(style_name)
        text = PosterText((self.name_report.drawable(line, style.font),), style, round(height))
        width, _ = text.size
        fitting_height = int(text.height * max_width / width)
        return replace(text, height=max(1, min(text.height, fitting_height)))

    def _add_title(self, title: str) -> None:
        """Adds the title's first two lines, centred at the top of the poster and shrunk to fit its width."""
        # A map that was read from a file has the file's name as its title, so the file extension is removed.
        title = re.sub(r"\.(tmx|tmj|json|csv)$", "", title, flags=re.IGNORECASE)
        max_width = self.width - _SIDE_MARGINS * self._unit
        for line, (style, height, y) in zip(title.splitlines(), _TITLE_LINES, strict=False):
            text = self._fitted_text(line, style, height * self._unit, max_width)
            self.texts.append(text.centered_on(self.width // 2, round(y * self._unit)))

    def _add_legend(self, land: MapArray, top: int) -> int:
        """Adds the legend as a centred grid below the pixel row `top`. Returns the pixel row at which it ends."""
        unit = self._unit
        entry_width = _LEGEND_ENTRY_WIDTH * unit
        entry_height = _LEGEND_ENTRY_HEIGHT * unit
        entries = _legend_entries(land)
        max_columns = int((self.width - _SIDE_MARGINS * unit) / entry_width)
        rows = math.ceil(len(entries) / max_columns)
        columns = math.ceil(len(entries) / rows)
        for index, (name, (terrain, site)) in enumerate(entries.items()):
            row, column = divmod(index, columns)
            x = round(self.width / 2 + (column - columns / 2) * entry_width + _LEGEND_HEX_WIDTH * unit)
            y = round(top + (row + 0.5) * entry_height)
            self.legend_hexes.append(LegendHex(terrain, site, x, y))
            label = self._fitted_text(name, "story", 1.15 * unit, entry_width - 3.6 * unit)
            label_width, _ = label.size
            self.texts.append(label.centered_on(round(x + 1.9 * unit + label_width / 2), y))
        return round(top + rows * entry_height)

    def _add_site_names(self, land: MapArray, hex_size: int, map_area: PixelRect) -> None:
        """Adds each site's name to the poster where there is room, and reports the others."""
        # The rarer kinds of site are named first, so that they keep their names on a crowded map.
        counts = Counter(site.id for site in land.sites.values())
        rarest_first = sorted(land.sites, key=lambda pos: (counts[land.sites[pos].id], pos))
        centers = {pos: self.center(pos) for pos in rarest_first}
        font = self._theme.style("title").font
        names = {}
        for pos, center in centers.items():
            name = self.name_report.drawable(land.sites[pos].name, font, pos)
            if name:
                names[center] = name
        placed = {}
        if hex_size >= _MIN_HEX_FOR_NAMES:
            placed = place_names(names, list(centers.values()), hex_size, map_area, self._theme)
        self.texts += placed.values()
        for pos, center in centers.items():
            if center in names and center not in placed:
                self.name_report.leave_out(land.sites[pos].name, pos)


def _max_overhang(land: MapArray, pictures: Pictures) -> float:
    """Returns the greatest distance, in hexes, by which any of the map's terrain pictures sticks out of its hex."""
    overhangs = [0.0]
    for terrain in land.terrain_counts():
        rule = land.rules.terrain[terrain]
        for picture in rule.ground_pictures:
            if picture in pictures.files:
                width, height = pictures.size(picture)
                left, top, right, bottom = rule.hex_box((width, height))
                overhangs.append(max(left, width - right) / (right - left))
                overhangs.append(max(top, height - bottom) / (bottom - top))
    return max(overhangs)


def _legend_entries(land: MapArray) -> dict[str, tuple[str, str | None]]:
    """Maps each label in the poster's legend to the (terrain id, site id or None) that its sample hex shows.

    The terrains come first and then the sites, both in order of frequency. A site is shown on the terrain on which it
    most often stands.
    """
    entries: dict[str, tuple[str, str | None]] = {}
    for terrain, _ in land.terrain_counts().most_common(_MAX_TERRAINS_IN_LEGEND):
        entries.setdefault(land.rules.terrain.name_of(terrain), (terrain, None))
    sites_on_terrains = Counter((land.terrain_id_at(pos), site.id) for pos, site in land.sites.items())
    for (terrain, site), _ in sites_on_terrains.most_common():
        entries.setdefault(land.rules.site.name_of(site), (terrain, site))
    return entries


def place_names(
    names: dict[tuple[int, int], str], site_centers: list[tuple[int, int]], hex_size: int, area: PixelRect, theme: Theme
) -> dict[tuple[int, int], PosterText]:
    """Places each name beside its site, within `area`, where it covers no site and no earlier name.

    `names` and the result are keyed by the centres of the sites. A name that fits nowhere, even in a smaller font, is
    left out.
    """
    covered = _SpatialHash(_SPATIAL_HASH_SQUARE * hex_size)
    radius = round(_SITE_RADIUS * hex_size)
    for x, y in site_centers:
        covered.add(PixelRect(x - radius, y - radius, x + radius, y + radius))
    usual_height = max(_MIN_NAME_HEIGHT, round(_NAME_HEIGHT * hex_size))
    smaller_height = max(_MIN_NAME_HEIGHT, round(0.75 * usual_height))

    placed = {}
    for (x, y), name in names.items():
        lines = tuple(textwrap.wrap(name, _MAX_LETTERS_PER_LINE)) or (name,)
        for font_height, (dx, dy) in product((usual_height, smaller_height), _NAME_DIRECTIONS):
            text = PosterText(lines, theme.style("title"), font_height)
            width, height = text.size
            left = x + dx * radius + (dx - 1) * width // 2
            top = y + dy * radius + (dy - 1) * height // 2
            left = min(max(left, area.left), area.right - width)
            top = min(max(top, area.top), area.bottom - height)
            rect = PixelRect(left, top, left + width, top + height)
            if left >= area.left and top >= area.top and not covered.overlaps(rect):
                covered.add(rect)
                placed[x, y] = replace(text, left=left, top=top)
                break
    return placed


class _SpatialHash:
    """A set of rectangles indexed by grid square, so that a check for overlaps compares only the nearby ones."""

    def __init__(self, square_side: int) -> None:
        self._square_side = square_side
        self._rects_by_square: dict[tuple[int, int], list[PixelRect]] = defaultdict(list)

    def add(self, rect: PixelRect) -> None:
        for square in self._squares_under(rect):
            self._rects_by_square[square].append(rect)

    def overlaps(self, rect: PixelRect) -> bool:
        nearby = (other for square in self._squares_under(rect) for other in self._rects_by_square[square])
        return any(map(rect.overlaps, nearby))

    def _squares_under(self, rect: PixelRect) -> Iterator[tuple[int, int]]:
        left, top, right, bottom = (edge // self._square_side for edge in rect)
        return product(range(left, right + 1), range(top, bottom + 1))
