"""Reads one of Tiled's files, in either form."""

import json
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from game.maps.drawing import MOST_MAP_BYTES
from game.maps.tiled.xml_form import from_xml
from game.storage.files import FileError, read_bytes

Tiled = dict[str, Any]


def read_document(path: Path) -> Tiled:
    data = read_bytes(path, MOST_MAP_BYTES)
    try:
        document = (
            json.loads(data)
            if path.suffix.lower() in (".tmj", ".tsj", ".json")
            else from_xml(ElementTree.fromstring(data))
        )
    except (ValueError, LookupError, ElementTree.ParseError, RecursionError) as error:
        raise FileError(path, f"is not a whole Tiled file: {error}") from None
    if not isinstance(document, dict):
        raise FileError(path, "is not a Tiled file")
    return document


def properties_of(thing: Tiled) -> dict[str, Any]:
    """By name, in small letters. Old versions wrote a table, and newer ones a list."""
    listed = thing.get("properties") or []
    pairs = listed.items() if isinstance(listed, dict) else ((each["name"], each.get("value")) for each in listed)
    return {str(name).strip().lower(): value for name, value in pairs}


def class_of(thing: Tiled) -> str:
    """Tiled 1.9 alone called it `class`."""
    return str(thing.get("type") or thing.get("class") or "").strip()


def beside(document: Path, source: str) -> Path:
    return document.parent / source.replace("\\", "/")
