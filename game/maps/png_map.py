"""A map as a picture, filled by the table picker, with a legend beside it."""

import math
from collections import Counter
from collections.abc import Callable
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageDraw

from components import HexPos
from components.features import sanitize_name
from components.grid import Layout, Orientation, Point, TablePicker
from components.ui.settings import Theme, parse_color
from game.maps.map_array import MapArray, Progress, ground_picture
from game.storage.toml_files import load_theme
from systems.view.media import Pictures, font_for, load_font

# Corner to corner and edge to edge: nearly regular hexes that the table picker accepts.
_HEX_SIZES = ((48, 42), (28, 24), (16, 14), (12, 10), (8, 8), (4, 4))
_COMFORTABLE_SIDE = 3400
_OUTLINED_FROM = 24
_NAMED_FROM = 14
_STRIP = 128
_MARGIN = 16

# From a hex to its centre in the picture.
Placing = Callable[[HexPos], Point]


def write_png(land: MapArray, file: BinaryIO, orientation: Orientation, pictures: Pictures, progress: Progress) -> None:
    theme, span = load_theme(), max(land.terrain.shape)
    long, short = next((size for size in _HEX_SIZES if size[1] * span <= _COMFORTABLE_SIDE), _HEX_SIZES[-1])
    layout = Layout("flat", long, short) if orientation == "flat" else Layout("pointy", short, long)
    left, bottom, right, top = _bounds(land, layout)
    legend = _legend(land, theme, pictures, top - bottom)
    image = Image.new("RGB", (right - left + legend.width, max(top - bottom, legend.height)), theme.rgba("ink")[:3])
    image.paste(legend, (right - left, 0))

    colors = [*(parse_color(land.rules.terrain[key].color) for key in land.ids), theme.rgba("ink")]
    palette = np.array(colors, np.uint8)[:, :3]
    size = (int(layout.width), int(layout.height))
    grounds = {
        index: np.asarray(ground_picture(land.rules.terrain[key], pictures, size))[..., :3]
        for index, key in enumerate(land.ids)
        if land.rules.terrain[key].ground_pictures
    }
    picker, xs = TablePicker(layout), np.arange(left - 1, right)
    for y in progress(range(0, top - bottom, _STRIP), "Drawing"):
        qs, rs = picker.pick_many(xs, np.arange(top - y, max(top - y - _STRIP, bottom) - 1, -1)[:, None])
        indices = land.at(qs[1:, 1:], rs[1:, 1:])
        pixels = palette[indices]
        for index, ground in grounds.items():
            rows, cols = np.nonzero(indices == index)
            center_xs, center_ys = layout.to_pixels(qs[rows + 1, cols + 1], rs[rows + 1, cols + 1])
            across, down = left + cols - center_xs + size[0] / 2, center_ys - (top - y - 1 - rows) + size[1] / 2
            pixels[rows, cols] = ground[down.astype(int).clip(0, size[1] - 1), across.astype(int).clip(0, size[0] - 1)]
        if short >= _OUTLINED_FROM:
            hexes = qs * 3 + rs * 5
            outline = ((hexes[1:, 1:] != hexes[1:, :-1]) | (hexes[1:, 1:] != hexes[:-1, 1:])) & (indices != land.none)
            pixels[outline] -= pixels[outline] // 9
        image.paste(Image.fromarray(pixels), (0, y))

    def on_image(pos: HexPos) -> Point:
        x, y = layout.center(pos)
        return x - left, top - y

    draw = ImageDraw.Draw(image, "RGBA")
    _draw_states(draw, land, layout, on_image, theme)
    _draw_features(draw, land, short, on_image, theme)
    if short >= _NAMED_FROM:
        _draw_names(draw, land, short, on_image, theme, (right - left, top - bottom))
    image.save(file, "PNG", compress_level=3)


def _bounds(land: MapArray, layout: Layout) -> tuple[int, int, int, int]:
    xs, ys = layout.to_pixels(*land.rim())
    across, up = layout.width / 2 + _MARGIN, layout.height / 2 + _MARGIN
    return int(xs.min() - across), int(ys.min() - up), int(xs.max() + across), int(ys.max() + up)


def _draw_states(draw: ImageDraw.ImageDraw, land: MapArray, layout: Layout, on_image: Placing, theme: Theme) -> None:
    """A state stains its hex or, if it has no colour, puts a ring on it."""
    corners, size = layout.corners(HexPos(0, 0)), min(layout.width, layout.height)
    for pos, states in land.states.items():
        x, y = on_image(pos)
        for rule in map(land.rules.state.__getitem__, states.ids):
            if rule.color:
                stain = (*parse_color(rule.color)[:3], round(255 * rule.stain))
                draw.polygon([(x + across, y + down) for across, down in corners], stain)
            else:
                draw.circle((x, y), size * 0.38, None, theme.rgba("text"), max(1, round(size / 20)))


def _draw_features(draw: ImageDraw.ImageDraw, land: MapArray, size: int, on_image: Placing, theme: Theme) -> None:
    def to_edge(pos: HexPos, side: int) -> tuple[float, ...]:
        (x, y), (far_x, far_y) = on_image(pos), on_image(pos.neighbors()[side])
        return x, y, (x + far_x) / 2, (y + far_y) / 2

    water = land.rules.rivers.color
    for pos, river in land.rivers.items():
        (x, y), width = on_image(pos), max(3, round(size / 5 * min(2, river.flow**0.25)))
        for side in (*river.inflows, river.outflow) if river.outflow is not None or river.pond else ():
            if side is not None:
                draw.line(to_edge(pos, side), water, width)
        if river.pond or (river.outflow is not None and size >= _OUTLINED_FROM):
            draw.circle((x, y), size * 0.33 if river.pond else width / 2 - 1, water)
    # A road is dark, so that it shows on sand. Where there is room, its own colour runs down the middle.
    for shade, width in ((0.5, size // 5 | 1), (1, size // 8 | 1))[: 1 + (size >= _OUTLINED_FROM)]:
        paints = {
            key: tuple(round(shade * channel) for channel in parse_color(land.rules.road[key].color)[:3])
            for key in {road.id for road in land.roads.values()}
        }
        for pos, road in land.roads.items():
            for side in road.sides:
                draw.line(to_edge(pos, side), paints[road.id], width)
            if width > 2 or not road.sides:
                draw.circle(on_image(pos), (width - 1) / 2 + (not road.sides), paints[road.id])
    for pos, site in land.sites.items():
        edge = theme.rgba("ink") if size > 4 else None
        draw.circle(on_image(pos), max(1, size * 0.3), land.rules.site[site.id].color, edge, max(1, round(size / 20)))
    for pos, mark in land.landmarks.numbered():
        face = load_font(theme.text["heading"].font, max(12, round(size / 3)))
        draw.text(on_image(pos), mark, theme.rgba("accent"), face, "mm", stroke_width=2, stroke_fill=theme.rgba("ink"))


def _draw_names(
    draw: ImageDraw.ImageDraw, land: MapArray, size: int, on_image: Placing, theme: Theme, room: tuple[int, int]
) -> None:
    """A name goes under its site, or else over it. Where both would hide another site or name, it is left out."""
    letters = "".join(site.name for site in land.sites.values())
    face, taken, dot = (
        font_for(letters, theme.text["tag"].font, max(11, round(size / 3))),
        np.zeros(room, bool),
        round(size * 0.3),
    )
    for pos in [*land.sites, *(pos for pos, _ in land.landmarks.numbered())]:
        x, y = map(round, on_image(pos))
        taken[x - dot : x + dot, y - dot : y + dot] = True
    for pos, site in sorted(land.sites.items()):
        if not (name := sanitize_name(site.name)):
            continue
        (x, y), width, height = map(round, on_image(pos)), round(face.getlength(name)) + 6, round(face.size) + 4
        left = min(max(0, x - width // 2), room[0] - width)
        for top in (y + dot + 1, y - dot - 1 - height):
            box = taken[left : left + width, top : top + height]
            if box.shape == (width, height) and not box.any():
                box[:] = True
                middle = (left + width / 2, top + height / 2)
                draw.text(middle, name, theme.rgba("text"), face, "mm", stroke_width=2, stroke_fill=theme.rgba("ink"))
                break


def _legend(land: MapArray, theme: Theme, pictures: Pictures, map_height: int) -> Image.Image:
    rules, size = land.rules, max(15, map_height // 75)
    counts = np.bincount(land.terrain.ravel(), minlength=land.none)[: land.none]
    terrains = Counter({key: count for key, count in zip(land.ids, counts.tolist(), strict=True) if count})
    # Each row starts with a terrain's ground, or the colour of a dot.
    rows: list[tuple[Image.Image | str, str, str]] = []
    for key, count in terrains.most_common():
        ground = ground_picture(rules.terrain[key], pictures, (size, size))
        rows.append((ground, rules.terrain.name_of(key), f"{count / counts.sum():.1%}"))
    if rivers := land.rivers:
        rows.append((rules.rivers.color, "River hexes", f"{len(rivers):,}"))
    for key, count in Counter(road.id for road in land.roads.values()).most_common():
        rows.append((rules.road[key].color, f"{rules.road.name_of(key)} hexes", f"{count:,}"))
    for key, count in Counter(key for states in land.states.values() for key in states.ids).most_common():
        rows.append((rules.state[key].color or theme.colors["ink"], rules.state.name_of(key), f"{count:,}"))
    sites = Counter(site.id for site in land.sites.values())
    rows += [(rules.site[key].color, rules.site.name_of(key), f"{count:,}") for key, count in sites.most_common()]

    face, line = font_for(f"{land.title}{rows}", theme.text["body"].font, size), round(size * 1.6)
    title = land.title.splitlines()[:2]
    row_widths = [face.getlength(f"{name}{value}") + 3 * size for _, name, value in rows]
    width = round(max(*map(face.getlength, title), *row_widths))
    per_column = max(30, map_height // line - 4)
    columns, lines = math.ceil(len(rows) / per_column), min(len(rows), per_column) + 4
    image = Image.new("RGB", (columns * (width + 2 * size), lines * line), theme.rgba("ink")[:3])
    draw = ImageDraw.Draw(image)
    for place, text in enumerate(title, 1):
        draw.text((0, place * line), text, theme.rgba("accent"), face, "lm")
    for index, (swatch, name, value) in enumerate(rows):
        x, y = index // per_column * (width + 2 * size), (index % per_column + 3) * line
        box = (x, y - size // 2, x + size, y - size // 2 + size)
        if isinstance(swatch, str):
            draw.ellipse(box, swatch, theme.rgba("quiet"))
        else:
            image.paste(swatch, box)
            draw.rectangle(box, outline=theme.rgba("quiet"))
        draw.text((x + 1.6 * size, y), name, theme.rgba("text"), face, "lm")
        draw.text((x + width, y), value, theme.rgba("quiet"), face, "rm")
    return image
