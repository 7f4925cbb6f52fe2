"""Reads one of Tiled's files, in either form, and the layers and values in it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from components.errors import quoted
from components.grid import Point
from game.maps.drawing import MOST_MAP_BYTES, Drawing
from game.maps.tiled.xml_form import from_xml
from game.storage.files import FileError, read_bytes

Tiled = dict[str, Any]

NOT_KEPT = "these are not kept"
# An export gives this property, "yes" or "no", to a site whose name could pass for a mark's or a mere label.
NAMED_SITE = "named_site"
# The top four bits of a tile's id are its flips and rotations.
ID_BITS = 0x0FFFFFFF
_LARGEST_NUMBER = 2**32


def read_document(path: Path) -> Tiled:
    data = read_bytes(path, MOST_MAP_BYTES)
    try:
        document = (
            json.loads(data)
            if path.suffix.lower() in (".tmj", ".tsj", ".tj", ".json")
            else from_xml(ElementTree.fromstring(data))
        )
    except (ValueError, LookupError, ElementTree.ParseError, RecursionError) as error:
        raise FileError(path, f"is not a whole Tiled file: {error}") from None
    if not isinstance(document, dict):
        raise FileError(path, "is not a Tiled file")
    return document


def number(thing: Tiled, key: str, default: float | None = 0) -> float:
    """With no default, the key must be there."""
    value = thing[key] if default is None else thing.get(key, default)
    try:
        found = float(value)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f'"{key}" must be a number, not {quoted(value)}') from None
    if not abs(found) <= _LARGEST_NUMBER:
        raise ValueError(f'"{key}" must be within {_LARGEST_NUMBER:,} of 0, not {quoted(value)}')
    return found


def whole(thing: Tiled, key: str, default: int | None = 0) -> int:
    if not (found := number(thing, key, default)).is_integer():
        raise ValueError(f'"{key}" must be a whole number, not {quoted(thing[key])}')
    return int(found)


def parts(thing: Tiled, key: str) -> list[Tiled]:
    found = thing.get(key) or []
    if not (isinstance(found, list) and all(isinstance(each, dict) for each in found)):
        raise ValueError(f'"{key}" must be a list of objects, not {quoted(found)}')
    return found


def properties_of(thing: Tiled) -> dict[str, Any]:
    """By name, in small letters. Old versions wrote a table, and newer ones a list."""
    if not (listed := thing.get("properties")):
        return {}
    if not isinstance(listed, dict):
        listed = {each["name"]: each.get("value") for each in parts(thing, "properties")}
    return {str(name).strip().lower(): value for name, value in listed.items()}


def lose_properties(drawing: Drawing, thing: Tiled, owner: str, *read: str) -> None:
    for name in properties_of(thing):
        if name not in read:
            drawing.lose("these properties are not kept", f"{owner} {quoted(name)}")


def class_of(thing: Tiled) -> str:
    """Tiled 1.9 alone called it `class`."""
    return str(thing.get("type") or thing.get("class") or "").strip()


def is_visible(thing: Tiled) -> bool:
    return thing.get("visible", True) not in (False, "0")


def beside(document: Path, thing: Tiled, key: str) -> Path:
    """The file that a key names."""
    if not isinstance(source := thing[key], str):
        raise ValueError(f'"{key}" must be the name of a file, not {quoted(source)}')
    return document.parent / source.replace("\\", "/")


class Layer(NamedTuple):
    """A layer with what its groups add to it. `opacity` is 0 if it is hidden."""

    own: Tiled
    opacity: float
    offset: Point

    @property
    def kind(self) -> object:
        return self.own.get("type")

    @property
    def name(self) -> str:
        return quoted(self.own.get("name") or "")


def layers_in(group: Tiled, opacity: float = 1, offset: Point = (0, 0)) -> Iterator[Layer]:
    """From the bottom up."""
    for own in parts(group, "layers"):
        moved = (offset[0] + number(own, "offsetx"), offset[1] + number(own, "offsety"))
        yield (layer := Layer(own, opacity * is_visible(own) * number(own, "opacity", 1), moved))
        yield from layers_in(own, layer.opacity, moved)
