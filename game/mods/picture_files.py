"""Finds and reads the pictures that rules name. In the merged rules a picture is "mod:path"."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path, PureWindowsPath
from typing import Any
from unicodedata import normalize

from PIL import Image

from components.errors import nearest, quoted
from game.mods.mod import BASE, Mod, installed_mods
from game.storage.files import FileError, read_bytes

MOST_PICTURE_BYTES = 16_000_000
LONGEST_PICTURE_SIDE = 2048
_PICTURE_KEYS = ("picture", "pictures")


@dataclass
class PictureFiles:
    """`checked` are files that were found whole before, and need not be decoded again to see that."""

    checked: Mapping[str, bytes] = field(default_factory=dict)
    data: dict[str, bytes] = field(default_factory=dict)
    paths: dict[str, Path] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)

    def qualify(self, value: Any, mod: Mod, is_picture: bool = False) -> Any:
        """A copy of a mod's rules in which every `picture` and `pictures` says whose it is."""
        match value:
            case dict():
                return {key: self.qualify(item, mod, key in _PICTURE_KEYS) for key, item in value.items()}
            case list():
                return [self.qualify(item, mod, is_picture) for item in value]
            case str() if is_picture:
                return self._read(mod, value)
        return value

    def recall(self, value: Any, mods: list[Mod], is_picture: bool = False) -> None:
        """Read the pictures that a save's rules name, from those of their mods that are still there."""
        if isinstance(value, str) and is_picture:
            owner, _, name = value.partition(":")
            if mod := {mod.id: mod for mod in (*mods, BASE)}.get(owner) or installed_mods().get(owner):
                self._read(mod, name)
        elif isinstance(value, dict):
            for key, item in value.items():
                self.recall(item, mods, key in _PICTURE_KEYS)
        elif isinstance(value, list):
            for item in value:
                self.recall(item, mods, is_picture)

    def _read(self, mod: Mod, written: str) -> str:
        name = PureWindowsPath(written).as_posix()
        key = f"{mod.id}:{name}"
        if PureWindowsPath(name).anchor or "\0" in name or not mod.holds(mod.folder / name):
            self.faults[key] = f"{quoted(written)} leads out of the mod's folder."
            return key
        # A Mac may store a file's accents apart from their letters.
        places = [(owner, owner.folder / normalize(form, name)) for owner in (mod, BASE) for form in ("NFC", "NFD")]
        owner, path = next(((o, p) for o, p in places if os.path.isfile(p) and o.holds(p)), places[0])  # noqa: PTH113
        key = f"{owner.id}:{name}"
        self.paths[key] = path
        try:
            if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name that is too long
                beside = [other.name for other in mod.folder.glob("**/*.*" if mod.path.is_dir() else "*.*")]
                match = nearest(Path(name).name, beside) or nearest(f"{Path(name).name}.png", beside, 0.9)
                raise FileError(path, f'no such file. Did you mean "{match}"?' if match else "no such file.")
            data = read_bytes(path, MOST_PICTURE_BYTES)
            if owner != BASE and data != self.checked.get(key) and (fault := _picture_fault(data)):
                raise FileError(path, fault)
            self.data[key] = data
        except FileError as error:
            self.faults[key] = str(error)
        return key


def _picture_fault(data: bytes) -> str | None:
    too_large = f"is over the limit of {LONGEST_PICTURE_SIDE} pixels a side."
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(BytesIO(data), formats=["PNG"])
        if max(image.size) > LONGEST_PICTURE_SIDE:
            return too_large
        image.load()
    except Image.DecompressionBombError:
        return too_large
    except (OSError, SyntaxError, ValueError):
        return "is not a whole PNG picture. Save it again, as PNG."
    return None
