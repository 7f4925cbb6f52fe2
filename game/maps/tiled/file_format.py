"""The Tiled editor's file format: its values, layers and staggered grid, and conversion between XML and JSON.

A file in XML is converted on reading and writing, so the rest of this package works only with Tiled's JSON form.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring, indent, tostring

import numpy as np
from numpy.typing import NDArray

from components import HexPos, Layout
from components.errors import quoted
from components.grid import Point
from game.maps.map_reader import MAX_MAP_BYTES, MapReader
from game.storage import FileError, read_bytes

IntOrArray = TypeVar("IntOrArray", int, NDArray[np.int64])

TILED_SUFFIXES = (".tmx", ".tmj", ".json")

# Each cell of a Tiled layer is a 32-bit number. The low 28 bits are the gid (Tiled's global tile id), and the top four
# bits are flags that flip and rotate the tile.
GID_MASK = 0x0FFFFFFF
FLIPPED_HORIZONTALLY = 1 << 31
FLIPPED_VERTICALLY = 1 << 30
ROTATED_60 = 1 << 29
ROTATED_120 = 1 << 28

# These are the names of the tilesets and layers in a map that the game exports. Each tileset also gets a custom
# property of the same name, so that the importer still recognises it if the user renames the tileset.
TERRAIN_TILESET = "Hexfarer"
ROADS_LAYER = "Roads"
STATES_LAYER = "States"
FEATURE_TILESETS = {ROADS_LAYER: "Hexfarer roads", STATES_LAYER: "Hexfarer states"}
# On a site's Tiled object, this property says ("yes" or "no") whether the site has a name of its own. An export sets it
# only if the object's name is ambiguous: it looks like a mark ("flag 2"), or the site's own name is also the name of
# its kind ("Village").
NAMED_SITE_PROPERTY = "named_site"
# After an import, this heading starts the warning that lists the Tiled features which the game ignored.
NOT_KEPT = "these are not kept"

_JSON_SUFFIXES = (".tmj", ".tsj", ".tj", ".json")
_MAX_NUMBER = 2**32
_SAMPLES_ACROSS_CELL = 48
_LAYER_TYPES_BY_TAG = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group", "imagelayer": "imagelayer"}
# In Tiled's JSON, the XML elements with these tags become a list under the plural, such as "tilesets".
_LISTED_TAGS = ("tileset", "tile", "object")
# These keys of Tiled's JSON are written to XML as child elements, or inside them, and not as plain attributes.
_KEYS_OF_CHILD_ELEMENTS = {"data", "encoding", "compression", "image", "imagewidth", "imageheight", "point"}


class TiledNode(dict[str, Any]):
    """A map, a layer, a tileset, a tile or an object, with the keys of Tiled's JSON.

    The getters raise ValueError if a value has the wrong type. They accept numbers written as text, because values read
    from XML are always text.
    """

    def number(self, key: str, default: float | None = 0) -> float:
        """Returns the value of `key` as a number. If the key is missing, a `default` of None raises KeyError."""
        value = self[key] if default is None else self.get(key, default)
        try:
            number = float(value)
        except (TypeError, ValueError, OverflowError):
            raise ValueError(f'"{key}" must be a number, not {quoted(value)}') from None
        # The comparison is negated so that it rejects NaN too.
        if not abs(number) <= _MAX_NUMBER:
            raise ValueError(f'"{key}" must be within {_MAX_NUMBER:,} of 0, not {quoted(value)}')
        return number

    def integer(self, key: str, default: int | None = 0) -> int:
        """Returns the value of `key` as an integer. If the key is missing, a `default` of None raises KeyError."""
        number = self.number(key, default)
        if not number.is_integer():
            raise ValueError(f'"{key}" must be a whole number, not {quoted(self[key])}')
        return int(number)

    def children(self, key: str) -> list["TiledNode"]:
        """Returns the nodes that a key such as "layers" lists. A missing key gives an empty list."""
        children = self.get(key) or []
        if not (isinstance(children, list) and all(isinstance(child, dict) for child in children)):
            raise ValueError(f'"{key}" must be a list of objects, not {quoted(children)}')
        return list(map(TiledNode, children))

    def linked_path(self, key: str, own_file: Path) -> Path:
        """Returns the path of the file that `key` names, resolved against the folder of this node's `own_file`."""
        relative_path = self[key]
        if not isinstance(relative_path, str):
            raise ValueError(f'"{key}" must be the name of a file, not {quoted(relative_path)}')
        return own_file.parent / relative_path.replace("\\", "/")

    @property
    def properties(self) -> "TiledNode":
        """The node's custom properties from Tiled, keyed by their names in lower case."""
        values = self.get("properties")
        # Old versions of Tiled wrote the properties as a dict. Newer versions write a list of names and values.
        if not isinstance(values, dict):
            values = {entry["name"]: entry.get("value") for entry in self.children("properties")}
        return TiledNode({str(name).strip().lower(): value for name, value in values.items()})

    @property
    def class_name(self) -> str:
        """The node's class. Tiled 1.9 stores it under "class", and all other versions under "type"."""
        return str(self.get("type") or self.get("class") or "").strip()

    @property
    def is_visible(self) -> bool:
        return self.get("visible", True) not in (False, "0")


def read_tiled_file(path: Path) -> TiledNode:
    """Reads a map, a tileset or a template, as JSON or as XML according to its suffix."""
    data = read_bytes(path, MAX_MAP_BYTES)
    try:
        document = json.loads(data) if path.suffix.lower() in _JSON_SUFFIXES else _xml_to_json(fromstring(data))
    except (ValueError, LookupError, ParseError, RecursionError) as error:
        raise FileError(path, f"is not a whole Tiled file: {error}") from None
    if not isinstance(document, dict):
        raise FileError(path, "is not a Tiled file")
    return TiledNode(document)


def note_unused_properties(reader: MapReader, node: TiledNode, owner: str, *used: str) -> None:
    """Warns the user that the import ignores the node's custom properties, except those named in `used`.

    `owner` goes before each property's name in the warning, and is text such as "a layer's".
    """
    for name in node.properties:
        if name not in used:
            reader.note_loss("these properties are not kept", f"{owner} {quoted(name)}")


class TiledLayer(NamedTuple):
    """A Tiled layer, with an opacity and a pixel offset that include those of the groups that contain it.

    A hidden layer has opacity 0.
    """

    node: TiledNode
    opacity: float
    offset: Point


def flatten_layers(group: TiledNode, opacity: float = 1, offset: Point = (0, 0)) -> Iterator[TiledLayer]:
    """Yields the layers of a map or a group from the bottom up, including nested groups and their layers."""
    x, y = offset
    for node in group.children("layers"):
        layer_offset = (x + node.number("offsetx"), y + node.number("offsety"))
        layer_opacity = opacity * node.number("opacity", 1)
        layer = TiledLayer(node, layer_opacity if node.is_visible else 0, layer_offset)
        yield layer
        yield from flatten_layers(node, layer.opacity, layer.offset)


@dataclass(frozen=True)
class TiledGrid:
    """Converts between Tiled's cells and pixels, in which y points down, and the game's hexes, in which y points up."""

    is_flat: bool
    staggers_even: bool
    """Whether Tiled shifts the even rows or columns by half a cell. Otherwise it shifts the odd ones."""
    cell_width: int
    cell_height: int
    side_length: int
    """The length in pixels of a hex's two sides that are parallel to an axis. Tiled calls it `hexsidelength`."""
    origin: HexPos
    """The game's hex that corresponds to Tiled's cell in column 0 and row 0."""
    pixel_offset: Point = (0, 0)
    """How far the whole grid is moved, in pixels."""

    def hex_of(self, column: IntOrArray, row: IntOrArray) -> tuple[IntOrArray, IntOrArray]:
        """Returns (q, r) of a cell, or of each cell in two arrays."""
        if self.is_flat:
            q = column
            r = -row + (column + self.staggers_even) // 2 - column
        else:
            q = column - (row + self.staggers_even) // 2 + row
            r = -row
        return q + self.origin.q, r + self.origin.r

    def cell_of(self, q: IntOrArray, r: IntOrArray) -> tuple[IntOrArray, IntOrArray]:
        """Returns (column, row) of a hex, or of each hex in two arrays."""
        q, r = q - self.origin.q, r - self.origin.r
        if self.is_flat:
            return q, -r + (q + self.staggers_even) // 2 - q
        return q + (self.staggers_even - r) // 2 + r, -r

    def center(self, pos: HexPos) -> Point:
        """Returns the centre of a hex in Tiled's pixels."""
        origin_x, origin_y = self._origin_center
        x, y = self._layout.center(pos - self.origin)
        return origin_x + x, origin_y - y

    def pick(self, x: float, y: float) -> HexPos:
        """Returns the hex under a point in Tiled's pixels."""
        origin_x, origin_y = self._origin_center
        return self._layout.pick(x - origin_x, origin_y - y) + self.origin

    def offset_in_hexes(self, layer_offset: Point) -> HexPos:
        """Returns the whole number of hexes by which a layer's offset in pixels moves its tiles."""
        x, y = layer_offset
        grid_x, grid_y = self.pixel_offset
        return self._layout.pick(x - grid_x, grid_y - y)

    def offset_within_hex(self, layer_offset: Point) -> Point:
        """Returns what is left of a layer's offset, in pixels, after subtracting the whole hexes in it."""
        x, y = layer_offset
        whole_x, whole_y = self._layout.center(self.offset_in_hexes(layer_offset))
        return x - whole_x, y + whole_y

    @property
    def hex_size(self) -> Point:
        """The width and the height in pixels of a game hex that tiles at the same spacing as this Tiled grid.

        That hex is centred on a Tiled cell, but may differ from the cell in size.
        """
        return self._layout.width, self._layout.height

    @cached_property
    def sample_points(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Points spread evenly over one hex, for measuring a tile's picture: (xs, ys) from the cell's top left."""
        fractions = (np.arange(_SAMPLES_ACROSS_CELL) + 0.5) / _SAMPLES_ACROSS_CELL
        xs, ys = np.meshgrid(fractions * self.cell_width, fractions * self.cell_height)
        qs, rs = self._layout.pick_many(xs - self.cell_width / 2, ys - self.cell_height / 2)
        is_in_hex = (qs == 0) & (rs == 0)
        return xs[is_in_hex], ys[is_in_hex]

    @cached_property
    def _layout(self) -> Layout:
        """The game's hex layout that has the same spacing as this Tiled grid."""
        # The game spaces its hexes at three quarters of their corner-to-corner length, so dividing Tiled's spacing by
        # 0.75 gives that length.
        cell_length = self.cell_width if self.is_flat else self.cell_height
        spacing = (cell_length - self.side_length) // 2 + self.side_length
        if self.is_flat:
            return Layout("flat", spacing / 0.75, self.cell_height)
        return Layout("pointy", self.cell_width, spacing / 0.75)

    @cached_property
    def _origin_center(self) -> Point:
        """The centre of cell (0, 0) in Tiled's pixels."""
        x = self.cell_width / 2
        y = self.cell_height / 2
        if self.staggers_even and self.is_flat:
            y = self.cell_height
        elif self.staggers_even:
            x = self.cell_width
        offset_x, offset_y = self.pixel_offset
        return offset_x + x, offset_y + y


def _xml_to_json(element: Element) -> dict[str, Any]:
    """Converts an XML element to Tiled's JSON form, keeping only what a hex map needs. Numbers remain text."""
    node: dict[str, Any] = dict(element.attrib)
    for child in element:
        if child.tag == "properties":
            node["properties"] = [
                {"name": entry.get("name"), "value": entry.get("value", entry.text or "")} for entry in child
            ]
        elif child.tag == "image":
            node["image"] = child.get("source")
            node["transparentcolor"] = child.get("trans")
            node["imagewidth"] = child.get("width", 0)
            node["imageheight"] = child.get("height", 0)
        elif child.tag == "tileoffset":
            node[child.tag] = dict(child.attrib)
        elif child.tag in ("polygon", "polyline"):
            points = (point.partition(",") for point in child.get("points", "").split())
            node[child.tag] = [{"x": x, "y": y} for x, _, y in points]
        elif child.tag in ("point", "text", "animation"):
            node[child.tag] = True
        elif child.tag == "data":
            encoding = child.get("encoding")
            node["encoding"] = encoding
            node["compression"] = child.get("compression")
            chunks = [{**chunk.attrib, "data": _cell_data(chunk, encoding)} for chunk in child.findall("chunk")]
            node |= {"chunks": chunks} if chunks else {"data": _cell_data(child, encoding)}
        elif child.tag in _LAYER_TYPES_BY_TAG:
            node.setdefault("layers", []).append(_xml_to_json(child) | {"type": _LAYER_TYPES_BY_TAG[child.tag]})
        elif child.tag in _LISTED_TAGS:
            node.setdefault(f"{child.tag}s", []).append(_xml_to_json(child))
    return node


def _cell_data(element: Element, encoding: str | None) -> Any:
    """Returns the cells of a <data> or <chunk> element as JSON has them: base64 text, or a list of numbers."""
    text = element.text or ""
    if encoding == "base64":
        return text.strip()
    if encoding == "csv":
        return text.replace(",", " ").split()
    return [tile.get("gid", 0) for tile in element.findall("tile")]


def map_to_xml(tiled_map: dict[str, Any]) -> bytes:
    """Converts an exported map from Tiled's JSON form to the contents of a .tmx file."""
    root = _json_to_xml("map", tiled_map)
    indent(root, " ")
    return bytes(tostring(root, "utf-8", xml_declaration=True))


def _json_to_xml(tag: str, node: dict[str, Any]) -> Element:
    """Converts a node of Tiled's JSON to an XML element. It handles only the keys that this game's export writes."""
    element = Element(tag)
    for key, value in node.items():
        # In XML, the tag says that an element is a map or a layer, so those elements get no "type" attribute.
        is_given_by_tag = key == "type" and tag not in _LISTED_TAGS
        if not (is_given_by_tag or key in _KEYS_OF_CHILD_ELEMENTS or isinstance(value, list)):
            element.set(key, str(int(value) if isinstance(value, bool) else value))
    if "properties" in node:
        properties = SubElement(element, "properties")
        for entry in node["properties"]:
            SubElement(properties, "property", name=entry["name"], value=str(entry["value"]), type=entry["type"])
    if "image" in node:
        SubElement(
            element, "image", source=node["image"], width=str(node["imagewidth"]), height=str(node["imageheight"])
        )
    if "data" in node:
        data = SubElement(element, "data", encoding=node["encoding"], compression=node["compression"])
        data.text = node["data"]
    if "point" in node:
        SubElement(element, "point")
    for child_tag in _LISTED_TAGS:
        element.extend([_json_to_xml(child_tag, child) for child in node.get(f"{child_tag}s", ())])
    for layer in node.get("layers", ()):
        element.append(_json_to_xml("layer" if layer["type"] == "tilelayer" else layer["type"], layer))
    return element
