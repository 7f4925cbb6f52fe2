"""Paints a poster from the top down, a strip at a time. Only the tiles near that strip are entities."""

from collections.abc import Iterator
from itertools import pairwise

import esper
import numpy as np
from PIL import Image, ImageDraw

from components import HexPos, Site
from components.resources import DrawnMap, Seed
from components.ui.settings import Theme
from game.maps.hex_map import HexMap
from game.maps.poster.lettering import Box
from game.maps.poster.sheet import Sheet
from game.plugins import Offscreen
from systems import add_tile, resource
from systems.core.messages import MessageQueue
from systems.core.resources import Cache
from systems.core.tiles import Tiles
from systems.terrain.editing import remove_tile
from systems.view.media import Pictures

_TALLEST_STRIP = 512
_MOST_HEXES_DOWN_A_STRIP = 16
# In hexes. The renderer reads whole chunks, which reach this far beyond what shows.
_CHUNK_REACH = 34
# The key's hexes stand this far from the map and from each other, where nothing shows beside them.
_APART = 100


def strip_edges(sheet: Sheet) -> list[int]:
    step = min(_TALLEST_STRIP, round(_MOST_HEXES_DOWN_A_STRIP * sheet.layout.height * sheet.scale))
    return [*range(0, sheet.size[1], step), sheet.size[1]]


def painted_strips(
    land: HexMap, sheet: Sheet, pictures: Pictures, theme: Theme, offscreen: Offscreen
) -> Iterator[Image.Image]:
    """It fills esper's current world, which must be empty."""
    cache = Cache()
    esper.create_entity(
        Seed(land.seed), MessageQueue(), cache, Tiles(cache), DrawnMap(), land.rules, sheet.layout, pictures, theme
    )
    samples = list(_painted_samples(land, sheet, offscreen))
    qs, rs = np.array(np.nonzero(land.terrain != land.none)) + np.array(land.corner)[:, None]
    downs = sheet.origin[1] - sheet.layout.to_pixels(qs, rs)[1] * sheet.scale
    order = np.argsort(downs, kind="stable")
    qs, rs, downs = qs[order], rs[order], downs[order]
    reach, first, last = _CHUNK_REACH * sheet.layout.height * sheet.scale, 0, 0
    words = [(lettering.box, lettering) for lettering in sheet.letterings]
    for top, bottom in pairwise(strip_edges(sheet)):
        new_first, new_last = np.searchsorted(downs, (top - reach, bottom + reach)).tolist()
        _lay(land, list(map(HexPos, qs[last:new_last].tolist(), rs[last:new_last].tolist())))
        for pos in map(HexPos, qs[first:new_first].tolist(), rs[first:new_first].tolist()):
            remove_tile(pos)
        resource(MessageQueue).emitted.clear()
        first, last = new_first, new_last

        size = sheet.size[0], bottom - top
        strip = offscreen.picture(-sheet.origin[0], sheet.origin[1] - bottom, size, sheet.scale, mist=True)
        strip = strip.convert("RGB")
        for (x, y), sample in samples:
            strip.paste(sample, (x, y - top), sample)
        draw = ImageDraw.Draw(strip)
        for (left, up, right, down), thickness in sheet.frames:
            draw.rectangle((left, up - top, right, down - top), outline=theme.rgba("accent"), width=thickness)
        for box, lettering in words:
            # An accent or a tail may stand out of its line.
            if box.overlaps(Box(0, top - lettering.height, size[0], bottom + lettering.height)):
                lettering.write(draw, top, theme)
        yield strip


def _lay(land: HexMap, hexes: list[HexPos]) -> None:
    features = land.features.values()
    for pos in hexes:
        parts = (by_hex[pos] for by_hex in features if pos in by_hex)
        add_tile(pos, land.ids[land.terrain[pos - land.corner]], *parts)


def _painted_samples(land: HexMap, sheet: Sheet, offscreen: Offscreen) -> Iterator[tuple[tuple[int, int], Image.Image]]:
    """The key's hexes, each with its top left corner."""
    half = round(1.5 * sheet.layout.width * sheet.key_scale)
    for number, sample in enumerate(sheet.samples, 1):
        pos = land.corner - HexPos(number * _APART, 0)
        add_tile(pos, sample.terrain, *([Site(sample.site)] if sample.site else []))
        x, y = (round(value * sheet.key_scale) - half for value in sheet.layout.center(pos))
        yield (sample.x - half, sample.y - half), offscreen.picture(x, y, (2 * half,) * 2, sheet.key_scale, mist=False)
        remove_tile(pos)
