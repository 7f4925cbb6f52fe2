"""Reads sites, marks and rivers from a Tiled map's objects."""

from functools import cache
from pathlib import Path

from components import HexPos
from components.errors import quoted
from game.maps.drawing import Drawing, is_mark, mark_text
from game.maps.map_names import RETIRED, entry_named, folded, plain_name
from game.maps.tiled.cells import Cells
from game.maps.tiled.documents import (
    ID_BITS,
    NAMED_SITE,
    NOT_KEPT,
    Tiled,
    beside,
    class_of,
    is_visible,
    lose_properties,
    parts,
    properties_of,
    read_document,
    whole,
)
from game.maps.tiled.layer_tree import Layer
from game.maps.tiled.object_middle import middle_of
from game.maps.tiled.tilesets import Tile, Tilesets
from game.storage.files import FileError

_UNPLACED = "these objects cannot be placed, and are left out"


class ObjectReader:
    def __init__(self, drawing: Drawing, tilesets: Tilesets, cells: Cells) -> None:
        self._drawing, self._tilesets, self._cells = drawing, tilesets, cells
        self._template = cache(self._read_template)
        self._site_named = cache(lambda kind: entry_named(drawing.rules.site, kind))

    def read(self, layer: Layer) -> None:
        for written in parts(layer.own, "objects"):
            try:
                thing, tile = self._completed(written)
                name = str(thing.get("name") or "")
                kind = class_of(thing) or (class_of(tile.own) if tile else "")
                is_river = (kind or name).lower() == "river" and "flow" in properties_of(thing)
                if is_visible(thing) and (layer.opacity or is_river):
                    x, y = middle_of(thing, tile)
                    pos = self._cells.pick(layer.offset[0] + x, layer.offset[1] + y)
                    self._place(thing, pos, kind, name, is_river)
                else:
                    self._drawing.lose("these objects are hidden, and left out", _described(kind, name))
            except FileError as error:
                self._drawing.lose(_UNPLACED, str(error).removeprefix(f"{self._drawing.path}: ").rstrip("."))

    def _place(self, thing: Tiled, pos: HexPos, kind: str, name: str, is_river: bool) -> None:
        drawing, properties, place = self._drawing, properties_of(thing), f"object {thing.get('id', name)}"
        if not kind:
            kind, name = name, ""
        site = None if is_mark(drawing.rules, kind, name) and NAMED_SITE not in properties else self._site_named(kind)
        if is_river:
            drawing.flow(pos, str(properties["flow"]), place)
        elif site or ((retired := RETIRED.fullmatch(kind)) and not retired["stand_in"]):
            if site := site or drawing.find("site", kind, place):
                # An export labels a site that has no name with its kind.
                is_label = name == plain_name(drawing.rules.site.name_of(site)) and properties.get(NAMED_SITE) != "yes"
                drawing.site(pos, site, "" if is_label else name, place)
            name = ""
        elif drawing.mark(pos, mark := mark_text(drawing.rules, kind, name), place):
            name = "" if folded(name) in (folded(mark), *folded(mark).split()) else name
        else:
            drawing.lose("these objects are no site or mark, and are left out", _described(kind, name))
            return
        if name:
            drawing.lose(NOT_KEPT, f"the name of {_described(kind, name)}")
        if any(thing.get(key) for key in ("polygon", "polyline", "text", "gid")) or _has_size(thing):
            drawing.lose(NOT_KEPT, "an object's shape")
        if properties:
            lose_properties(drawing, thing, "an object's", "flow" if is_river else NAMED_SITE)

    def _completed(self, thing: Tiled) -> tuple[Tiled, Tile | None]:
        """The object with what it leaves to its template, and its tile if it has one."""
        tilesets = self._tilesets
        if "template" in thing:
            base, own_tilesets = self._template(beside(self._drawing.path, thing, "template"))
            tilesets = tilesets if "gid" in thing else own_tilesets
            given = {key: value for key, value in thing.items() if value != ""}
            properties = properties_of(base) | properties_of(thing)
            thing = base | given | {"type": class_of(thing) or class_of(base), "properties": properties}
        gid = whole(thing, "gid") & ID_BITS if "gid" in thing else 0
        return thing, tilesets.tile(gid) if gid else None

    def _read_template(self, path: Path) -> tuple[Tiled, Tilesets]:
        self._drawing.inputs.append(path)
        template = read_document(path)
        # JSON has the one object and tileset as they are. XML gives lists, as for a map.
        things, tilesets = (
            [template[key]] if key in template else parts(template, f"{key}s") for key in ("object", "tileset")
        )
        if not things:
            raise FileError(path, "is not a template")
        return things[0], Tilesets(self._drawing, path, tilesets)


def _has_size(thing: Tiled) -> bool:
    return thing.get("width", 0) not in (0, "0")


def _described(kind: str, name: str) -> str:
    return f"{quoted(kind)} named {quoted(name)}" if kind and name else quoted(kind or name or "unnamed")
