"""A map as a picture, filled by the table picker, with a legend beside it."""

import math
from collections import Counter
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageDraw

from components import HexPos
from components.grid import Layout, Orientation, Point, TablePicker
from components.ui.theme import Theme, parse_color
from game.maps.hex_map import HexMap, Progress, ground_picture
from game.storage.theme_file import load_theme
from systems.core.pictures import Pictures, font

# Corner to corner and edge to edge: nearly regular hexes that the table picker accepts.
_HEX_SIZES = ((48, 42), (28, 24), (16, 14), (12, 10), (8, 8), (4, 4))
_COMFORTABLE_SIDE = 3400
_OUTLINED_FROM = 24
_STRIP = 128
_MARGIN = 16


def write_png(land: HexMap, file: BinaryIO, orientation: Orientation, pictures: Pictures, progress: Progress) -> None:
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
        if land.rules.terrain[key].picture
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
    _draw_rivers_and_sites(ImageDraw.Draw(image), land, layout, (left, top), theme)
    image.save(file, "PNG", compress_level=3)


def _bounds(land: HexMap, layout: Layout) -> tuple[int, int, int, int]:
    xs, ys = layout.to_pixels(*land.rim())
    across, up = layout.width / 2 + _MARGIN, layout.height / 2 + _MARGIN
    return int(xs.min() - across), int(ys.min() - up), int(xs.max() + across), int(ys.max() + up)


def _draw_rivers_and_sites(
    draw: ImageDraw.ImageDraw, land: HexMap, layout: Layout, top_left: Point, theme: Theme
) -> None:
    def on_image(pos: HexPos) -> Point:
        x, y = layout.center(pos)
        return x - top_left[0], top_left[1] - y

    size, water = min(layout.width, layout.height), land.rules.rivers.color
    for pos, river in land.rivers.items():
        x, y = on_image(pos)
        for side in (*river.inflows, river.outflow) if river.outflow is not None or river.pond else ():
            if side is not None:
                far_x, far_y = on_image(pos.neighbors()[side])
                draw.line((x, y, (x + far_x) / 2, (y + far_y) / 2), water, max(3, round(size / 5)))
        if river.pond or (river.outflow is not None and size >= _OUTLINED_FROM):
            draw.circle((x, y), size * (0.33 if river.pond else 0.07), water)
    for pos, site in land.sites.items():
        edge = theme.rgba("ink") if size > 4 else None
        draw.circle(on_image(pos), max(1, size * 0.3), land.rules.site[site.id].color, edge, max(1, round(size / 20)))
    for pos, mark in land.landmarks.numbered():
        face = font(theme.text["heading"].font, max(12, round(size / 3)))
        draw.text(on_image(pos), mark, theme.rgba("accent"), face, "mm", stroke_width=2, stroke_fill=theme.rgba("ink"))


def _legend(land: HexMap, theme: Theme, pictures: Pictures, map_height: int) -> Image.Image:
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
    sites = Counter(site.id for site in land.sites.values())
    rows += [(rules.site[key].color, rules.site.name_of(key), f"{count:,}") for key, count in sites.most_common()]

    face, line = font(theme.text["body"].font, size), round(size * 1.6)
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
