"""Reads sites, marks (such as the start), tile states and rivers from the objects of a Tiled map.

Points in this module are complex numbers, x + yj, so that a rotation is a multiplication.
"""

import cmath
import math
import re
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from components import HexPos
from components.errors import quoted
from components.features import sanitize_name
from game.maps.map_reader import MapReader
from game.maps.notation import RETIRED_PATTERN, looks_like_mark, match_entry, normalize_name
from game.maps.tiled.file_format import (
    GID_MASK,
    NAMED_SITE_PROPERTY,
    NOT_KEPT,
    TiledGrid,
    TiledLayer,
    TiledNode,
    note_unused_properties,
    read_tiled_file,
)
from game.maps.tiled.tilesets import TiledTile, Tilesets
from game.storage import FileError


class ObjectLayerReader:
    """Imports Tiled objects. An object's class says which site, mark, tile state or river goes on the hex under it."""

    def __init__(self, reader: MapReader, tilesets: Tilesets, grid: TiledGrid) -> None:
        self._reader = reader
        self._rules = reader.rules
        self._tilesets = tilesets
        self._grid = grid
        self._template = cache(self._read_template)
        self._match_site = cache(lambda name: match_entry(reader.rules.site, name))

    def read(self, layer: TiledLayer) -> None:
        """Reads the objects of one layer. A faulty object is left out with a note, and does not stop the import."""
        for node in layer.node.children("objects"):
            try:
                self._read_object(node, layer)
            except FileError as error:
                cause = str(error).removeprefix(f"{self._reader.path}: ").rstrip(".")
                self._reader.note_loss("these objects cannot be placed, and are left out", cause)

    def _read_object(self, node: TiledNode, layer: TiledLayer) -> None:
        """Imports one Tiled object onto the hex under its centre. If it has no class, its name serves as one."""
        node, tile = self._apply_template(node)
        name = str(node.get("name") or "")
        class_name = node.class_name or (tile.node.class_name if tile else "")
        is_river = (class_name or name).lower() == "river" and "flow" in node.properties
        # Rivers are read even from a hidden layer, because the game's own export puts them in a hidden layer.
        if not (node.is_visible and (layer.opacity or is_river)):
            self._reader.note_loss("these objects are hidden, and left out", _describe(class_name, name))
            return
        center = complex(*layer.offset) + _center_of(node, tile)
        pos = self._grid.pick(center.real, center.imag)
        if class_name:
            self._add_object(node, pos, class_name, name, is_river)
        else:
            self._add_object(node, pos, name, "", is_river)

    def _add_object(self, node: TiledNode, pos: HexPos, class_name: str, name: str, is_river: bool) -> None:
        """Adds a Tiled object to the map as a river, site, mark or tile state, and warns of whatever is dropped."""
        reader = self._reader
        where = f"object {node.get('id', node.get('name') or '')}"
        mark_text = self._mark_text(class_name, name)
        is_name_kept = False
        if is_river:
            reader.add_river(pos, str(node.properties["flow"]), where)
        elif self._is_site(node, class_name, name):
            self._add_site(node, pos, class_name, name, where)
            is_name_kept = True
        elif reader.try_add_mark(pos, mark_text, where):
            mark = normalize_name(mark_text)
            is_name_kept = normalize_name(name) in (mark, *mark.split())
        else:
            state = match_entry(self._rules.state, class_name)
            if not state:
                reader.note_loss("these objects are no site or mark, and are left out", _describe(class_name, name))
                return
            reader.add_states(pos, state, where)

        if name and not is_name_kept:
            reader.note_loss(NOT_KEPT, f"the name of {_describe(class_name, name)}")
        has_size = node.get("width", 0) not in (0, "0")
        if has_size or any(node.get(key) for key in ("polygon", "polyline", "text", "gid")):
            reader.note_loss(NOT_KEPT, "an object's shape")
        note_unused_properties(reader, node, "an object's", "flow" if is_river else NAMED_SITE_PROPERTY)

    def _is_site(self, node: TiledNode, class_name: str, name: str) -> bool:
        """Returns whether a Tiled object stands for a site, including a site that has been removed from the rules."""
        # One id, such as "flag", may be both a kind of site and a kind of mark. Where a site could be mistaken for a
        # mark, the export gives the site the property NAMED_SITE_PROPERTY.
        is_mark = looks_like_mark(self._rules, class_name, name) and NAMED_SITE_PROPERTY not in node.properties
        if not is_mark and self._match_site(class_name):
            return True
        retired = RETIRED_PATTERN.fullmatch(class_name)
        # Only terrains have a stand-in, as in "tar (retired: swamp)", so a plain "mine (retired)" is a site.
        return retired is not None and not retired["stand_in"]

    def _add_site(self, node: TiledNode, pos: HexPos, class_name: str, name: str, where: str) -> None:
        """Adds the site that a Tiled object's class names. The object's name becomes the site's own name."""
        site = self._match_site(class_name) or self._reader.find_entry("site", class_name, where)
        if not site:
            return
        # An export labels a nameless site with the name of its kind, such as "Village". Such a label must not become
        # the site's own name.
        is_kind_name = name == sanitize_name(self._rules.site.name_of(site))
        is_mere_label = is_kind_name and node.properties.get(NAMED_SITE_PROPERTY) != "yes"
        self._reader.add_site(pos, site, "" if is_mere_label else name, where)

    def _mark_text(self, class_name: str, name: str) -> str:
        """Returns a Tiled object's text as a mark: the class "flag" and the name "North 2" give "flag 2".

        Returns the class alone if it is not a kind of mark, or if the name does not end in a number.
        """
        number = re.search(r"(?<![0-9])[0-9]{1,7}$", name.strip())
        if number and class_name.lower() in self._rules.schema.marks:
            return f"{class_name} {number[0]}"
        return class_name

    def _apply_template(self, node: TiledNode) -> tuple[TiledNode, TiledTile | None]:
        """Returns the object with the values that it inherits from its template, and its tile if it has one."""
        tilesets = self._tilesets
        if "template" in node:
            template, template_tilesets = self._template(node.linked_path("template", self._reader.path))
            if "gid" not in node:
                tilesets = template_tilesets
            own_values = {key: value for key, value in node.items() if value != ""}
            node = TiledNode(
                template | own_values,
                type=node.class_name or template.class_name,
                properties=template.properties | node.properties,
            )
        gid = node.integer("gid") & GID_MASK
        return node, tilesets.tile(gid) if gid else None

    def _read_template(self, path: Path) -> tuple[TiledNode, Tilesets]:
        """Returns the object in a template file, and the tilesets to which that object's gid refers."""
        self._reader.inputs.append(path)
        template = read_tiled_file(path)

        def as_list(key: str) -> list[TiledNode]:
            # A JSON template has a single "object" and "tileset". One read from XML has "objects" and "tilesets".
            return [TiledNode(template[key])] if key in template else template.children(f"{key}s")

        objects = as_list("object")
        tilesets = as_list("tileset")
        if not objects:
            raise FileError(path, "is not a template")
        return objects[0], Tilesets(self._reader, path, tilesets)


def _describe(class_name: str, name: str) -> str:
    """Returns how a warning refers to a Tiled object: by its class, its name, or both."""
    if class_name and name:
        return f"{quoted(class_name)} named {quoted(name)}"
    return quoted(class_name or name or "unnamed")


def _center_of(node: TiledNode, tile: TiledTile | None) -> complex:
    """Returns the centre of a Tiled object in pixels, as x + yj.

    The object's own x and y give its anchor, which is the point about which Tiled rotates it.
    """
    if tile:
        from_anchor = _center_of_tile_object(node, tile)
    elif node.get("polygon"):
        from_anchor = _centroid(_vertices(node, "polygon"))
    elif node.get("polyline"):
        from_anchor = _halfway_along(_vertices(node, "polyline"))
    elif node.get("point"):
        from_anchor = 0
    else:
        from_anchor = complex(node.number("width"), node.number("height")) / 2
    rotation = cmath.rect(1, math.radians(node.number("rotation")))
    return complex(node.number("x"), node.number("y")) + from_anchor * rotation


def _center_of_tile_object(node: TiledNode, tile: TiledTile) -> complex:
    """Returns the centre of an object that shows a tile, relative to the object's anchor."""
    tile_width, tile_height = tile.size
    width = node.number("width") or tile_width
    height = node.number("height") or tile_height
    alignment = str(tile.tileset.get("objectalignment") or "unspecified").replace("unspecified", "bottomleft")
    # The anchor is on the edge that `alignment` names. For "left", the centre is half the width to its right.
    x_fraction = (("left" in alignment) - ("right" in alignment)) / 2
    y_fraction = (("top" in alignment) - ("bottom" in alignment)) / 2
    # A tileset can shift its pictures by some pixels. That shift grows with the object, so it is added as a fraction.
    offset_x, offset_y = tile.offset
    x_fraction += offset_x / max(1, tile_width)
    y_fraction += offset_y / max(1, tile_height)
    return complex(x_fraction * width, y_fraction * height)


def _vertices(node: TiledNode, shape: str) -> NDArray[np.complex128]:
    """Returns the points of a Tiled object's "polygon" or "polyline" as complex numbers, x + yj."""
    return np.array([complex(point.number("x"), point.number("y")) for point in node.children(shape)])


def _centroid(vertices: NDArray[np.complex128]) -> complex:
    """Returns a polygon's centre of area, by the shoelace formula."""
    next_vertices = np.roll(vertices, -1)
    areas = (vertices.conj() * next_vertices).imag
    low = complex(vertices.real.min(), vertices.imag.min())
    high = complex(vertices.real.max(), vertices.imag.max())
    if areas.sum():
        centroid = complex((areas * (vertices + next_vertices)).sum() / (3 * areas.sum()))
        if low.real <= centroid.real <= high.real and low.imag <= centroid.imag <= high.imag:
            return centroid
    # The polygon has no area, or crosses itself so that its areas cancel. Use the centre of its bounding box.
    return (low + high) / 2


def _halfway_along(vertices: NDArray[np.complex128]) -> complex:
    """Returns the point halfway along a polyline, whose vertices are complex numbers, x + yj."""
    distances = np.cumsum(abs(np.diff(vertices, prepend=vertices[0])))
    return complex(np.interp(distances[-1] / 2, distances, vertices))
