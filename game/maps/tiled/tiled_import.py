"""Reads a hexagonal Tiled map."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import unquote

from zstandard import ZstdError

from components import HexPos
from components.errors import quoted
from game.maps.map_reader import MapReader
from game.maps.tiled.cells import Cells
from game.maps.tiled.documents import NOT_KEPT, Tiled, layers_in, lose_properties, read_document
from game.maps.tiled.object_layers import ObjectReader
from game.maps.tiled.tile_layers import read_ground
from game.maps.tiled.tile_stacks import TileStacks
from game.maps.tiled.tile_terrains import TileTerrains
from game.maps.tiled.tilesets import Tilesets

_KEEPS_ODD_SIZES_FROM = (1, 10, 1)
_SIGNS_OF_DAMAGE = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, zlib.error, ZstdError)


def read_tiled(drawing: MapReader) -> TileStacks:
    """Fills the drawing. What it returns is for those who want the map's own art."""
    document = read_document(drawing.path)
    if (orientation := document.get("orientation")) != "hexagonal":
        raise drawing.fault(f"is {orientation}, not hexagonal." if orientation else "is not a Tiled map.")
    with reporting_damage(drawing):
        return _read(drawing, document)


@contextmanager
def reporting_damage(drawing: MapReader) -> Iterator[None]:
    try:
        yield
    except _SIGNS_OF_DAMAGE as error:
        what = f"{error} is missing" if isinstance(error, KeyError) else error
        raise drawing.fault(f"is damaged: {what}") from None


def _read(drawing: MapReader, document: Tiled) -> TileStacks:
    own, cells = document.properties, _cells_of(document)
    drawing.orientation = "flat" if cells.flat else "pointy"
    if own.get("seed") is not None:
        drawing.seed = str(own["seed"])
    elif own.get("seed_escaped"):
        drawing.seed = unquote(str(own["seed_escaped"]))
    lose_properties(drawing, document, "the map's", "seed", "seed_escaped", "origin_q", "origin_r")

    layers = []
    for layer in layers_in(document):
        kind, name = layer.own.kind, layer.own.get("name") or ""
        # An export hides its rivers, since Tiled would draw a pin on each of their hexes.
        if layer.opacity or (kind, name) == ("objectgroup", "Rivers"):
            layers.append(layer)
            lose_properties(drawing, layer.own, "a layer's")
            drawing.lose(NOT_KEPT, f"the picture layer {quoted(name)}", kind == "imagelayer")
            drawing.lose(NOT_KEPT, f"the tint of the layer {quoted(name)}", "tintcolor" in layer.own)
        elif kind != "group":
            drawing.lose("these layers are hidden, and left out", quoted(name))
    ground = [layer for layer in layers if layer.own.kind == "tilelayer"]
    if ground:
        # What lies on a tile in Tiled must stay on it, so the grid goes with the lowest layer.
        cells = replace(cells, nudge=cells.beyond_steps(ground[0].offset))
    tilesets = Tilesets(drawing, drawing.path, document.parts("tilesets"))
    stacks = read_ground(drawing, ground, cells, TileTerrains(drawing, tilesets, cells))
    objects = ObjectReader(drawing, tilesets, cells)
    for layer in layers:
        objects.read(layer)
    return stacks


def _cells_of(document: Tiled) -> Cells:
    own, flat = document.properties, document.get("staggeraxis") == "x"
    version = tuple(map(int, re.findall(r"\d{1,9}", str(document.get("tiledversion") or document.get("version")))))
    # Tiled rounds odd sizes down. Newer versions do so only across the stagger axis.
    width, height = (
        max(2, document.whole(key) if staggered and version >= _KEEPS_ODD_SIZES_FROM else document.whole(key) & ~1)
        for key, staggered in (("tilewidth", flat), ("tileheight", not flat))
    )
    origin = HexPos(own.whole("origin_q"), own.whole("origin_r"))
    return Cells(flat, document.get("staggerindex") == "even", width, height, document.whole("hexsidelength"), origin)
