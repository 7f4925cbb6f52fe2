"""A map as a picture, filled by the table picker, with a legend beside it."""

import math
from collections import Counter
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageDraw

from components import HexPos, River, Site
from components.grid import Layout, Orientation, Point, TablePicker
from components.theme import Theme, parse_color
from game.maps.region import Progress
from systems import Land
from systems.frame.pictures import font

# Corner to corner and edge to edge: nearly regular hexes that the table picker accepts.
_HEX_SIZES = ((48, 42), (28, 24), (16, 14), (12, 10), (8, 8), (4, 4))
_COMFORTABLE_SIDE = 3400
_OUTLINED_FROM = 24
_STRIP = 128
_MARGIN = 16


def write_png(land: Land, file: BinaryIO, orientation: Orientation, theme: Theme, progress: Progress) -> None:
    long, short = next(
        (size for size in _HEX_SIZES if size[1] * max(land.terrain.shape) <= _COMFORTABLE_SIDE),
        _HEX_SIZES[-1],
    )
    layout = Layout("flat", long, short) if orientation == "flat" else Layout("pointy", short, long)
    left, bottom, right, top = _bounds(land, layout)
    legend = _legend(land, theme, top - bottom)
    image = Image.new("RGB", (right - left + legend.width, max(top - bottom, legend.height)), theme.rgba("ink")[:3])
    image.paste(legend, (right - left, 0))

    colors = [*(parse_color(rule.color) for rule in land.rules.terrain.values()), theme.rgba("ink")]
    palette = np.array(colors, np.uint8)[:, :3]
    terrain = np.pad(land.terrain, 1, constant_values=land.growth.none)
    picker, xs = TablePicker(layout), np.arange(left - 1, right)
    for y in progress(range(0, top - bottom, _STRIP), "Drawing"):
        qs, rs = picker.pick_many(xs, np.arange(top - y, max(top - y - _STRIP, bottom) - 1, -1)[:, None])
        indices = terrain[
            np.clip(qs - land.corner.q + 1, 0, terrain.shape[0] - 1),
            np.clip(rs - land.corner.r + 1, 0, terrain.shape[1] - 1),
        ][1:, 1:]
        pixels = palette[indices]
        if short >= _OUTLINED_FROM:
            hexes = qs * 3 + rs * 5
            outline = ((hexes[1:, 1:] != hexes[1:, :-1]) | (hexes[1:, 1:] != hexes[:-1, 1:])) & (
                indices != land.growth.none
            )
            pixels[outline] -= pixels[outline] // 9
        image.paste(Image.fromarray(pixels), (0, y))
    _draw_rivers_and_sites(ImageDraw.Draw(image), land, layout, (left, top), theme)
    image.save(file, "PNG", compress_level=3)


def _bounds(land: Land, layout: Layout) -> tuple[int, int, int, int]:
    present = land.terrain != land.growth.none
    columns = np.flatnonzero(present.any(axis=1))
    # The extremes are among each column's first and last hex.
    firsts, lasts = (
        present.argmax(axis=1)[columns],
        present.shape[1] - 1 - present[:, ::-1].argmax(axis=1)[columns],
    )
    xs, ys = layout.to_pixels(np.tile(columns, 2) + land.corner.q, np.concatenate([firsts, lasts]) + land.corner.r)
    across, up = layout.width / 2 + _MARGIN, layout.height / 2 + _MARGIN
    return int(xs.min() - across), int(ys.min() - up), int(xs.max() + across), int(ys.max() + up)


def _draw_rivers_and_sites(
    draw: ImageDraw.ImageDraw, land: Land, layout: Layout, top_left: Point, theme: Theme
) -> None:
    def on_image(pos: HexPos) -> Point:
        x, y = layout.center(pos)
        return x - top_left[0], top_left[1] - y

    size, water = min(layout.width, layout.height), land.rules.rivers.color
    for pos, river in land.attached.get(River, {}).items():
        x, y = on_image(pos)
        for side in (*river.inflows, river.outflow) if river.outflow is not None or river.pond else ():
            if side is not None:
                far_x, far_y = on_image(pos.neighbors()[side])
                draw.line((x, y, (x + far_x) / 2, (y + far_y) / 2), water, max(3, round(size / 5)))
        if river.pond or (river.outflow is not None and size >= _OUTLINED_FROM):
            draw.circle((x, y), size * (0.33 if river.pond else 0.07), water)
    for pos, site in land.attached.get(Site, {}).items():
        edge = theme.rgba("ink") if size > 4 else None
        draw.circle(on_image(pos), max(1, size * 0.3), land.rules.site[site.id].color, edge, max(1, round(size / 20)))


def _legend(land: Land, theme: Theme, map_height: int) -> Image.Image:
    rules, size = land.rules, max(15, map_height // 75)
    counts = np.bincount(land.terrain.ravel(), minlength=land.growth.none)[: land.growth.none]
    rows = [
        (rules.terrain[key].color, False, rules.terrain.name_of(key), f"{count / counts.sum():.1%}")
        for count, key in sorted(zip(counts.tolist(), land.growth.ids, strict=True), key=lambda pair: -pair[0])
        if count
    ]
    if rivers := land.attached.get(River):
        rows.append((rules.rivers.color, True, "River hexes", f"{len(rivers):,}"))
    sites = Counter(site.id for site in land.attached.get(Site, {}).values())
    rows += [(rules.site[key].color, True, rules.site.name_of(key), f"{count:,}") for key, count in sites.most_common()]

    face, line = font(theme.text["body"].font, size), round(size * 1.6)
    title = f"Seed {land.seed[:40]}".replace("\n", " ")
    width = round(
        max(
            face.getlength(title),
            *(face.getlength(f"{name}{value}") + 3 * size for _, _, name, value in rows),
        )
    )
    per_column = max(30, map_height // line - 3)
    columns = math.ceil(len(rows) / per_column)
    image = Image.new(
        "RGB", (columns * (width + 2 * size), (min(len(rows), per_column) + 3) * line), theme.rgba("ink")[:3]
    )
    draw = ImageDraw.Draw(image)
    draw.text((0, line), title, theme.rgba("accent"), face, "lm")
    for index, (color, is_dot, name, value) in enumerate(rows):
        x, y = index // per_column * (width + 2 * size), (index % per_column + 2) * line
        (draw.ellipse if is_dot else draw.rectangle)(
            (x, y - size / 2, x + size, y + size / 2), color, theme.rgba("quiet")
        )
        draw.text((x + 1.6 * size, y), name, theme.rgba("text"), face, "lm")
        draw.text((x + width, y), value, theme.rgba("quiet"), face, "rm")
    return image
