"""Writes a map as a plain PNG picture with a legend beside it. Unlike a poster, this needs no OpenGL."""

import math
from collections import Counter
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from components import HexPos
from components.features import sanitize_name
from components.grid import Layout, Orientation, Point, TablePicker
from components.ui.settings import Theme, parse_color
from game.maps.map_array import MapArray, ProgressBar, ground_picture
from game.maps.name_report import NameReport
from game.mods.media import load_theme
from systems.view.fonts import font_for, load_font
from systems.view.media import Pictures

# Each pair is a hex's size in pixels, from corner to corner and from edge to edge. These sizes give nearly regular
# hexes that TablePicker accepts.
_HEX_SIZES = ((48, 42), (28, 24), (16, 14), (12, 10), (8, 8), (4, 4))
# The following sizes are in pixels.
_PREFERRED_MAX_SIDE = 3400
_MIN_HEX_FOR_DETAILS = 24
_MIN_HEX_FOR_NAMES = 14
_STRIP_HEIGHT = 128
_MARGIN = 16
_TEXT_OUTLINE = 2


def write_png(
    land: MapArray, file: BinaryIO, orientation: Orientation, pictures: Pictures, progress: ProgressBar
) -> list[str]:
    """Writes the map and its legend as a PNG, and returns warnings about any names that it does not show.

    A larger map gets smaller hexes, to limit the picture's size.
    """
    theme = load_theme()
    report = NameReport("A poster has more room for names.")
    painter = _PngPainter(land, _choose_layout(land, orientation), theme, report)
    legend = _draw_legend(land, theme, pictures, painter.height, report)
    image = Image.new("RGB", (painter.width + legend.width, max(painter.height, legend.height)), theme.rgba("ink")[:3])
    image.paste(legend, (painter.width, 0))
    painter.paint(image, pictures, progress)
    image.save(file, "PNG", compress_level=3)
    return report.notes


def _choose_layout(land: MapArray, orientation: Orientation) -> Layout:
    """Returns the layout with the largest hexes that keep the map within _PREFERRED_MAX_SIDE, or else the smallest."""
    hexes_across = max(land.terrain.shape)
    fitting = ((long, short) for long, short in _HEX_SIZES if short * hexes_across <= _PREFERRED_MAX_SIDE)
    long, short = next(fitting, _HEX_SIZES[-1])
    return Layout("flat", long, short) if orientation == "flat" else Layout("pointy", short, long)


class _PngPainter:
    """Paints a map into the top left of an image, where it takes `width` by `height` pixels.

    The layout's y points up and the image's y points down. `_left`, `_top` and `_bottom` are in the layout's pixels.
    """

    def __init__(self, land: MapArray, layout: Layout, theme: Theme, report: NameReport) -> None:
        self._land = land
        self._report = report
        self._layout = layout
        self._theme = theme
        self._hex_size = int(min(layout.width, layout.height))
        xs, ys = layout.to_pixels(*land.rim())
        x_margin = layout.width / 2 + _MARGIN
        y_margin = layout.height / 2 + _MARGIN
        self._left = int(xs.min() - x_margin)
        self._bottom = int(ys.min() - y_margin)
        self._top = int(ys.max() + y_margin)
        self.width = int(xs.max() + x_margin) - self._left
        self.height = self._top - self._bottom

    def paint(self, image: Image.Image, pictures: Pictures, progress: ProgressBar) -> None:
        """Paints the terrain, and then the tile states, rivers, roads, sites, marks and names on top of it."""
        self._paint_terrain(image, pictures, progress)
        draw = ImageDraw.Draw(image, "RGBA")
        self._draw_states(draw)
        self._draw_rivers(draw)
        # A road is drawn in a darker shade, so that it shows on sand. On large hexes, a thinner line in the road's true
        # colour is then drawn down its middle.
        self._draw_roads(draw, brightness=0.5, width=_round_up_to_odd(self._hex_size // 5))
        if self._hex_size >= _MIN_HEX_FOR_DETAILS:
            self._draw_roads(draw, brightness=1, width=_round_up_to_odd(self._hex_size // 8))
        self._draw_sites_and_marks(draw)
        self._draw_names(draw)

    def _paint_terrain(self, image: Image.Image, pictures: Pictures, progress: ProgressBar) -> None:
        """Finds the hex under each pixel, and gives the pixel that hex's colour. Working in strips saves memory."""
        land = self._land
        terrains = [land.rules.terrain[terrain] for terrain in land.terrain_ids]
        # The colours are in the order of the terrain indices. The extra one at the end is for hexes with no tile.
        colors = [*(parse_color(terrain.color) for terrain in terrains), self._theme.rgba("ink")]
        palette = np.array(colors, np.uint8)[:, :3]
        size = (int(self._layout.width), int(self._layout.height))
        textures = {
            index: np.asarray(ground_picture(terrain, pictures, size))[..., :3]
            for index, terrain in enumerate(terrains)
            if terrain.ground_pictures
        }
        picker = TablePicker(self._layout)
        # The hex under each pixel is also found for one extra column on the left and one extra row above. Hex outlines
        # are drawn wherever a pixel's hex differs from that of the pixel to its left or above it.
        xs = np.arange(self._left - 1, self._left + self.width)
        for strip_y in progress(range(0, self.height, _STRIP_HEIGHT), "Drawing"):
            top = self._top - strip_y
            ys = np.arange(top, max(top - _STRIP_HEIGHT, self._bottom) - 1, -1)
            qs, rs = picker.pick_many(xs, ys[:, None])
            terrain_indices = land.indices_at(qs[1:, 1:], rs[1:, 1:])
            pixels = palette[terrain_indices]
            for index, texture in textures.items():
                rows, columns = np.nonzero(terrain_indices == index)
                center_xs, center_ys = self._layout.to_pixels(qs[rows + 1, columns + 1], rs[rows + 1, columns + 1])
                pixels[rows, columns] = _sample(texture, xs[columns + 1] - center_xs, center_ys - ys[rows + 1])
            if self._hex_size >= _MIN_HEX_FOR_DETAILS:
                outline = _find_hex_outlines(qs, rs) & (terrain_indices != land.no_tile)
                # Darken each hex's outline by a ninth.
                pixels[outline] -= pixels[outline] // 9
            image.paste(Image.fromarray(pixels), (0, strip_y))

    def _draw_states(self, draw: ImageDraw.ImageDraw) -> None:
        """Tints each hex with the colours of its tile states, such as burning. A state with no colour is a ring."""
        corners = self._layout.corners(HexPos(0, 0))
        for pos, states in self._land.states.items():
            x, y = self._center(pos)
            for state_id in states.ids:
                rule = self._land.rules.state[state_id]
                if rule.color:
                    tint = (*parse_color(rule.color)[:3], round(255 * rule.stain))
                    draw.polygon([(x + dx, y + dy) for dx, dy in corners], tint)
                else:
                    draw.circle((x, y), self._hex_size * 0.38, None, self._theme.rgba("text"), self._thin_line_width)

    def _draw_rivers(self, draw: ImageDraw.ImageDraw) -> None:
        """Draws a line from each river hex's centre to each side that the water crosses. More flow is wider."""
        color = self._land.rules.rivers.color
        for pos, river in self._land.rivers.items():
            # A river's mouth lies in the sea, where nothing is drawn.
            if river.outflow is None and not river.pond:
                continue
            width = max(3, round(self._hex_size / 5 * min(2, river.flow**0.25)))
            for side in (*river.inflows, river.outflow):
                if side is not None:
                    draw.line(self._line_to_edge(pos, side), color, width)
            if river.pond:
                draw.circle(self._center(pos), self._hex_size * 0.33, color)
            elif self._hex_size >= _MIN_HEX_FOR_DETAILS:
                draw.circle(self._center(pos), width / 2 - 1, color)

    def _draw_roads(self, draw: ImageDraw.ImageDraw, brightness: float, width: int) -> None:
        """Draws every road as lines `width` pixels wide, in the road's colour multiplied by `brightness`."""
        colors = {}
        for road_id in {road.id for road in self._land.roads.values()}:
            rgb = parse_color(self._land.rules.road[road_id].color)[:3]
            colors[road_id] = tuple(round(brightness * channel) for channel in rgb)
        joint_radius = (width - 1) / 2
        for pos, road in self._land.roads.items():
            for side in road.sides:
                draw.line(self._line_to_edge(pos, side), colors[road.id], width)
            if not road.sides:
                draw.circle(self._center(pos), joint_radius + 1, colors[road.id])
            elif width > 2:
                draw.circle(self._center(pos), joint_radius, colors[road.id])

    def _draw_sites_and_marks(self, draw: ImageDraw.ImageDraw) -> None:
        """Draws each site as a coloured dot, and each mark as its text, such as "start" or "flag 2"."""
        theme = self._theme
        ink = theme.rgba("ink")
        radius = max(1, self._hex_size * 0.3)
        outline = ink if self._hex_size > 4 else None
        for pos, site in self._land.sites.items():
            color = self._land.rules.site[site.id].color
            draw.circle(self._center(pos), radius, color, outline, self._thin_line_width)
        for pos, mark in self._land.landmarks.numbered():
            font = load_font(theme.text["heading"].font, max(12, round(self._hex_size / 3)))
            font.draw(draw, self._center(pos), mark, theme.rgba("accent"), "mm", _TEXT_OUTLINE, ink)

    def _draw_names(self, draw: ImageDraw.ImageDraw) -> None:
        """Writes each site's name below it, or else above it. A name is left out if it would cover a site or a name."""
        land = self._land
        theme = self._theme
        names = {pos: sanitize_name(site.name) for pos, site in sorted(land.sites.items()) if site.name}
        if self._hex_size < _MIN_HEX_FOR_NAMES:
            for pos, name in names.items():
                self._report.leave_out(name, pos)
            return
        radius = round(self._hex_size * 0.3)
        is_covered = np.zeros((self.width, self.height), bool)
        for pos in [*land.sites, *(pos for pos, _ in land.landmarks.numbered())]:
            x, y = map(round, self._center(pos))
            is_covered[x - radius : x + radius, y - radius : y + radius] = True

        font_name = theme.text["tag"].font
        font_size = max(11, round(self._hex_size / 3))
        height = font_size + 4
        ink = theme.rgba("ink")
        for pos, whole_name in names.items():
            name = self._report.drawable(whole_name, font_name, pos)
            if not name:
                continue
            font = font_for(name, font_name, font_size)
            x, y = map(round, self._center(pos))
            width = round(font.width(name)) + 6
            left = min(max(0, x - width // 2), self.width - width)
            for top in (y + radius + 1, y - radius - 1 - height):
                area = is_covered[left : left + width, top : top + height]
                if area.shape == (width, height) and not area.any():
                    area[:] = True
                    middle = (left + width / 2, top + height / 2)
                    font.draw(draw, middle, name, theme.rgba("text"), "mm", _TEXT_OUTLINE, ink)
                    break
            else:
                self._report.leave_out(whole_name, pos)

    @property
    def _thin_line_width(self) -> int:
        return max(1, round(self._hex_size / 20))

    def _center(self, pos: HexPos) -> Point:
        """Returns the centre of a hex in the image's pixels."""
        x, y = self._layout.center(pos)
        return x - self._left, self._top - y

    def _line_to_edge(self, pos: HexPos, side: int) -> tuple[float, float, float, float]:
        """Returns the two ends of the line from a hex's centre to the middle of one of its sides."""
        x, y = self._center(pos)
        neighbor_x, neighbor_y = self._center(pos.neighbors()[side])
        return x, y, (x + neighbor_x) / 2, (y + neighbor_y) / 2


def _round_up_to_odd(number: int) -> int:
    return number | 1


def _sample(texture: NDArray[np.uint8], xs: NDArray[np.float64], ys: NDArray[np.float64]) -> NDArray[np.uint8]:
    """Returns the texture's pixels at these offsets from its centre, with y pointing down."""
    height, width, _ = texture.shape
    rows = (ys + height / 2).astype(int).clip(0, height - 1)
    columns = (xs + width / 2).astype(int).clip(0, width - 1)
    return np.asarray(texture[rows, columns])


def _find_hex_outlines(qs: NDArray[np.int64], rs: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Returns whether each pixel is in another hex than the pixel above it or to its left.

    `qs` and `rs` give each pixel's hex. The result lacks their first row and their first column.
    """
    # The formula gives different numbers to any two neighbouring hexes, so one comparison covers both q and r.
    hex_numbers = qs * 3 + rs * 5
    inner = hex_numbers[1:, 1:]
    return np.asarray((inner != hex_numbers[1:, :-1]) | (inner != hex_numbers[:-1, 1:]))


class _LegendRow(NamedTuple):
    """A line of the legend. `swatch` is a terrain's picture, or the colour of a dot."""

    swatch: Image.Image | str
    name: str
    amount: str


def _legend_rows(land: MapArray, theme: Theme, pictures: Pictures, swatch_size: int) -> list[_LegendRow]:
    """Returns the legend's rows: terrains, rivers, roads, tile states and sites, commonest first in each group."""
    rules = land.rules
    rows = []
    terrain_counts = land.terrain_counts()
    for terrain, count in terrain_counts.most_common():
        swatch = ground_picture(rules.terrain[terrain], pictures, (swatch_size, swatch_size))
        rows.append(_LegendRow(swatch, rules.terrain.name_of(terrain), f"{count / terrain_counts.total():.1%}"))
    if land.rivers:
        rows.append(_LegendRow(rules.rivers.color, "River hexes", f"{len(land.rivers):,}"))
    for road, count in Counter(road.id for road in land.roads.values()).most_common():
        rows.append(_LegendRow(rules.road[road].color, f"{rules.road.name_of(road)} hexes", f"{count:,}"))
    for state, count in Counter(state for states in land.states.values() for state in states.ids).most_common():
        color = rules.state[state].color or theme.colors["ink"]
        rows.append(_LegendRow(color, rules.state.name_of(state), f"{count:,}"))
    for site, count in Counter(site.id for site in land.sites.values()).most_common():
        rows.append(_LegendRow(rules.site[site].color, rules.site.name_of(site), f"{count:,}"))
    return rows


def _draw_legend(land: MapArray, theme: Theme, pictures: Pictures, map_height: int, report: NameReport) -> Image.Image:
    """Returns a picture of the map's title and legend, in as many columns as it takes to fit beside the map."""
    text_size = max(15, map_height // 75)
    line_height = round(text_size * 1.6)
    rows = _legend_rows(land, theme, pictures, text_size)
    font_name = theme.text["body"].font
    rows = [row._replace(name=report.drawable(row.name, font_name)) for row in rows]
    title_lines = [report.drawable(line, font_name) for line in land.title.splitlines()[:2]]
    font = font_for("".join([*title_lines, *(row.name for row in rows)]), font_name, text_size)
    row_widths = [font.width(row.name + row.amount) + 3 * text_size for row in rows]
    text_width = round(max(*map(font.width, title_lines), *row_widths))
    column_width = text_width + 2 * text_size
    # The legend's title and margins take four lines of text: three above the first row, and one below the last.
    rows_per_column = max(30, map_height // line_height - 4)
    column_count = math.ceil(len(rows) / rows_per_column)
    line_count = min(len(rows), rows_per_column) + 4

    image = Image.new("RGB", (column_count * column_width, line_count * line_height), theme.rgba("ink")[:3])
    draw = ImageDraw.Draw(image)
    for number, line in enumerate(title_lines, 1):
        font.draw(draw, (0, number * line_height), line, theme.rgba("accent"), "lm")
    for index, row in enumerate(rows):
        column, row_in_column = divmod(index, rows_per_column)
        x = column * column_width
        y = (row_in_column + 3) * line_height
        swatch_top = y - text_size // 2
        swatch_box = (x, swatch_top, x + text_size, swatch_top + text_size)
        if isinstance(row.swatch, str):
            draw.ellipse(swatch_box, row.swatch, theme.rgba("quiet"))
        else:
            image.paste(row.swatch, swatch_box)
            draw.rectangle(swatch_box, outline=theme.rgba("quiet"))
        font.draw(draw, (x + 1.6 * text_size, y), row.name, theme.rgba("text"), "lm")
        font.draw(draw, (x + text_width, y), row.amount, theme.rgba("quiet"), "rm")
    return image
