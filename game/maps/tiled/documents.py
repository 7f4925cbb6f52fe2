"""Reads one of Tiled's files, in either form, and the layers and values in it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from components.errors import quoted
from components.grid import Point
from game.maps.map_reader import MOST_MAP_BYTES, MapReader
from game.maps.tiled.xml_form import from_xml
from game.storage.files import FileError, read_bytes

NOT_KEPT = "these are not kept"
# An export gives this property, "yes" or "no", to a site whose name could pass for a mark's or a mere label.
NAMED_SITE = "named_site"
# The top four bits of a tile's id are its flips and rotations.
ID_BITS = 0x0FFFFFFF
MIRRORED, UPSIDE_DOWN, TURNED_60, TURNED_120 = (1 << bit for bit in (31, 30, 29, 28))
_LARGEST_NUMBER = 2**32


class Tiled(dict[str, Any]):
    """A map or any part of one, by the keys of Tiled's JSON. Reading a value of the wrong kind raises ValueError."""

    def number(self, key: str, default: float | None = 0) -> float:
        """With no default, the key must be there."""
        value = self[key] if default is None else self.get(key, default)
        try:
            found = float(value)
        except (TypeError, ValueError, OverflowError):
            raise ValueError(f'"{key}" must be a number, not {quoted(value)}') from None
        if not abs(found) <= _LARGEST_NUMBER:
            raise ValueError(f'"{key}" must be within {_LARGEST_NUMBER:,} of 0, not {quoted(value)}')
        return found

    def whole(self, key: str, default: int | None = 0) -> int:
        if not (found := self.number(key, default)).is_integer():
            raise ValueError(f'"{key}" must be a whole number, not {quoted(self[key])}')
        return int(found)

    def parts(self, key: str) -> list["Tiled"]:
        found = self.get(key) or []
        if not (isinstance(found, list) and all(isinstance(each, dict) for each in found)):
            raise ValueError(f'"{key}" must be a list of objects, not {quoted(found)}')
        return list(map(Tiled, found))

    def file(self, key: str, document: Path) -> Path:
        """The file that a key names. `document` is the one that this was read from."""
        if not isinstance(source := self[key], str):
            raise ValueError(f'"{key}" must be the name of a file, not {quoted(source)}')
        return document.parent / source.replace("\\", "/")

    @property
    def properties(self) -> "Tiled":
        """By name, in small letters. Old versions wrote a table, and newer ones a list."""
        if not isinstance(listed := self.get("properties"), dict):
            listed = {each["name"]: each.get("value") for each in self.parts("properties")}
        return Tiled({str(name).strip().lower(): value for name, value in listed.items()})

    @property
    def kind(self) -> str:
        """Its type. Tiled 1.9 alone called that `class`."""
        return str(self.get("type") or self.get("class") or "").strip()

    @property
    def is_visible(self) -> bool:
        return self.get("visible", True) not in (False, "0")


def read_document(path: Path) -> Tiled:
    data, is_json = read_bytes(path, MOST_MAP_BYTES), path.suffix.lower() in (".tmj", ".tsj", ".tj", ".json")
    try:
        document = json.loads(data) if is_json else from_xml(ElementTree.fromstring(data))
    except (ValueError, LookupError, ElementTree.ParseError, RecursionError) as error:
        raise FileError(path, f"is not a whole Tiled file: {error}") from None
    if not isinstance(document, dict):
        raise FileError(path, "is not a Tiled file")
    return Tiled(document)


def lose_properties(drawing: MapReader, thing: Tiled, owner: str, *read: str) -> None:
    for name in thing.properties:
        if name not in read:
            drawing.lose("these properties are not kept", f"{owner} {quoted(name)}")


class Layer(NamedTuple):
    """A layer with what its groups add to it. `opacity` is 0 if it is hidden."""

    own: Tiled
    opacity: float
    offset: Point


def layers_in(group: Tiled, opacity: float = 1, offset: Point = (0, 0)) -> Iterator[Layer]:
    """From the bottom up."""
    for own in group.parts("layers"):
        moved = (offset[0] + own.number("offsetx"), offset[1] + own.number("offsety"))
        yield (layer := Layer(own, opacity * own.is_visible * own.number("opacity", 1), moved))
        yield from layers_in(own, layer.opacity, moved)
