"""Reads sites, marks, states and rivers from a Tiled map's objects."""

import cmath
import math
from functools import cache
from pathlib import Path

import numpy as np

from components import HexPos
from components.errors import quoted
from components.features import sanitize_name
from components.grid import Point
from game.maps.map_reader import MapReader, is_mark, mark_text
from game.maps.notation import RETIRED, entry_named, folded
from game.maps.tiled.cells import Cells
from game.maps.tiled.documents import ID_BITS, NAMED_SITE, NOT_KEPT, Layer, Tiled, lose_properties, read_document
from game.maps.tiled.tilesets import Tile, Tilesets
from game.storage.files import FileError

_UNPLACED = "these objects cannot be placed, and are left out"


class ObjectReader:
    def __init__(self, drawing: MapReader, tilesets: Tilesets, cells: Cells) -> None:
        self._drawing, self._tilesets, self._cells = drawing, tilesets, cells
        self._template = cache(self._read_template)
        self._site_named = cache(lambda kind: entry_named(drawing.rules.site, kind))

    def read(self, layer: Layer) -> None:
        for written in layer.own.parts("objects"):
            try:
                thing, tile = self._completed(written)
                name = str(thing.get("name") or "")
                kind = thing.kind or (tile.own.kind if tile else "")
                is_river = (kind or name).lower() == "river" and "flow" in thing.properties
                if thing.is_visible and (layer.opacity or is_river):
                    x, y = _middle_of(thing, tile)
                    pos = self._cells.pick(layer.offset[0] + x, layer.offset[1] + y)
                    self._place(thing, pos, kind, name, is_river)
                else:
                    self._drawing.lose("these objects are hidden, and left out", _described(kind, name))
            except FileError as error:
                self._drawing.lose(_UNPLACED, str(error).removeprefix(f"{self._drawing.path}: ").rstrip("."))

    def _place(self, thing: Tiled, pos: HexPos, kind: str, name: str, is_river: bool) -> None:
        drawing, properties, place = self._drawing, thing.properties, f"object {thing.get('id', name)}"
        if not kind:
            kind, name = name, ""
        site = None if is_mark(drawing.rules, kind, name) and NAMED_SITE not in properties else self._site_named(kind)
        if is_river:
            drawing.river(pos, str(properties["flow"]), place)
        elif site or ((retired := RETIRED.fullmatch(kind)) and not retired["stand_in"]):
            if site := site or drawing.find("site", kind, place):
                # An export labels a site that has no name with its kind.
                is_label = (
                    name == sanitize_name(drawing.rules.site.name_of(site)) and properties.get(NAMED_SITE) != "yes"
                )
                drawing.site(pos, site, "" if is_label else name, place)
            name = ""
        elif drawing.mark(pos, mark := mark_text(drawing.rules, kind, name), place):
            name = "" if folded(name) in (folded(mark), *folded(mark).split()) else name
        elif state := entry_named(drawing.rules.state, kind):
            drawing.state(pos, state, place)
        else:
            drawing.lose("these objects are no site or mark, and are left out", _described(kind, name))
            return
        if name:
            drawing.lose(NOT_KEPT, f"the name of {_described(kind, name)}")
        has_size = thing.get("width", 0) not in (0, "0")
        if has_size or any(thing.get(key) for key in ("polygon", "polyline", "text", "gid")):
            drawing.lose(NOT_KEPT, "an object's shape")
        lose_properties(drawing, thing, "an object's", "flow" if is_river else NAMED_SITE)

    def _completed(self, thing: Tiled) -> tuple[Tiled, Tile | None]:
        """The object with what it leaves to its template, and its tile if it has one."""
        tilesets = self._tilesets
        if "template" in thing:
            base, own_tilesets = self._template(thing.file("template", self._drawing.path))
            tilesets = tilesets if "gid" in thing else own_tilesets
            given = {key: value for key, value in thing.items() if value != ""}
            thing = Tiled(base | given, type=thing.kind or base.kind, properties=base.properties | thing.properties)
        gid = thing.whole("gid") & ID_BITS
        return thing, tilesets.tile(gid) if gid else None

    def _read_template(self, path: Path) -> tuple[Tiled, Tilesets]:
        self._drawing.inputs.append(path)
        template = read_document(path)
        # JSON has the one object and tileset as they are. XML gives lists, as for a map.
        things, tilesets = (
            [Tiled(template[key])] if key in template else template.parts(f"{key}s") for key in ("object", "tileset")
        )
        if not things:
            raise FileError(path, "is not a template")
        return things[0], Tilesets(self._drawing, path, tilesets)


def _described(kind: str, name: str) -> str:
    return f"{quoted(kind)} named {quoted(name)}" if kind and name else quoted(kind or name or "unnamed")


def _middle_of(thing: Tiled, tile: Tile | None) -> Point:
    """Where Tiled draws it. Its x and y are an anchor, about which it turns. Points here are complex: x + yj."""
    if tile:
        middle = _tile_middle(thing, tile)
    elif shape := next((key for key in ("polygon", "polyline") if thing.get(key)), None):
        points = np.array([complex(point.number("x"), point.number("y")) for point in thing.parts(shape)])
        middle = _centroid(points) if shape == "polygon" else _halfway(points)
    else:
        middle = 0 if thing.get("point") else complex(thing.number("width"), thing.number("height")) / 2
    middle *= cmath.rect(1, math.radians(thing.number("rotation")))
    return thing.number("x") + middle.real, thing.number("y") + middle.imag


def _tile_middle(thing: Tiled, tile: Tile) -> complex:
    (own_width, own_height), alignment = tile.size, str(tile.tileset.get("objectalignment") or "unspecified")
    width, height = thing.number("width") or own_width, thing.number("height") or own_height
    alignment = alignment.replace("unspecified", "bottomleft")
    across = (("left" in alignment) - ("right" in alignment)) / 2 + tile.offset[0] / max(1, own_width)
    down = (("top" in alignment) - ("bottom" in alignment)) / 2 + tile.offset[1] / max(1, own_height)
    return complex(across * width, down * height)


def _centroid(points: np.ndarray) -> complex:
    following = np.roll(points, -1)
    areas = (points.conj() * following).imag
    low, high = complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())
    if areas.sum():
        middle = complex((areas * (points + following)).sum() / (3 * areas.sum()))
        if low.real <= middle.real <= high.real and low.imag <= middle.imag <= high.imag:
            return middle
    # The outline is flat, or crosses itself so that its areas cancel.
    return (low + high) / 2


def _halfway(points: np.ndarray) -> complex:
    along = np.cumsum(abs(np.diff(points, prepend=points[0])))
    return complex(np.interp(along[-1] / 2, along, points))
