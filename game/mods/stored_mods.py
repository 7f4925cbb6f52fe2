"""Mods as a save keeps them, and which of today's mods are the same ones."""

import os
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from game.mods.mod import BASE
from game.mods.picture_files import map_pictures
from game.mods.reading import Header, Layer, Sheet


class StoredMod(BaseModel):
    """`code` and `place` are fingerprints of its Python and of its path. The first of a game's is the base game."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    id: str
    name: str = ""
    code: str | None = None
    place: str | None = None
    replaces: list[str] = []
    sheets: list[dict[str, Any]] = []

    def as_layer(self, save: Path) -> Layer:
        """Its files may be gone, so its faults are forgiven as the base game's are."""
        header = Header.model_validate({"name": self.name, "replaces": self.replaces})
        return Layer(BASE, header, save, [Sheet(BASE, save, data) for data in self.sheets])

    def is_version_of(self, other: "StoredMod") -> bool:
        """Two unrelated mods may both be called rules.toml, and one mod may be moved or renamed."""
        if self.code == other.code and (self.code or self._contents() == other._contents()):
            return True
        has_title = self.name != self.id and self.name == other.name
        return self.id == other.id and (has_title or other.place in (None, self.place))

    def _contents(self) -> Any:
        return map_pictures(self.sheets, lambda key: key.removeprefix(f"{self.id}:"))


def stored(layer: Layer, code: str | None) -> StoredMod:
    place = sha256(os.fsencode(os.path.realpath(layer.mod.source))).hexdigest()[:16]
    sheets = [sheet.data for sheet in layer.sheets]
    return StoredMod(
        id=layer.mod.id,
        name=layer.name,
        code=code,
        # A game is the same one wherever it is installed.
        place=None if layer.mod.is_game else place,
        replaces=layer.header.replaces,
        sheets=sheets,
    )
