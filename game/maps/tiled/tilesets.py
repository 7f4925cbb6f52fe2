"""Finds a tile by its id, among the tilesets of a map or a template."""

from dataclasses import dataclass
from pathlib import Path

from components.errors import quoted
from components.features import sanitize_name
from game.maps.map_reader import MapReader
from game.maps.tiled.documents import Tiled, read_document
from game.storage.files import FileError

# An export's tileset has this name. It also has a property of this name, which outlasts a renaming.
OUR_TILESET = "Hexfarer"


@dataclass(frozen=True)
class Tile:
    """`path` is the file that its tileset is in, and `own` is what the tileset says of this tile alone.

    `namesakes` counts the map's earlier tilesets that have the same name.
    """

    tileset: Tiled
    path: Path
    number: int
    own: Tiled
    namesakes: int = 0

    @property
    def tileset_name(self) -> str:
        return quoted(self.tileset.get("name") or self.path.stem)

    @property
    def address(self) -> str:
        """As a terrain's `tiled` key names it. An export numbers its tiles anew each time, so those go by class."""
        name = _name_of(self.tileset) + (f" ({self.namesakes + 1})" if self.namesakes else "")
        return f"{name}:{sanitize_name(self.own.kind) if self.is_ours and self.own.kind else self.number}"

    @property
    def place(self) -> str:
        return f"tile {self.number} of the tileset {self.tileset_name}"

    @property
    def is_ours(self) -> bool:
        return self.tileset.get("name") == OUR_TILESET or OUR_TILESET.lower() in self.tileset.properties

    @property
    def labels(self) -> dict[str, str]:
        """What may name its terrain, by property and the surest first. Its class has the empty key."""
        labels = {"terrain": "", "": self.own.kind, "type": ""}
        for name, value in self.own.properties.items():
            if value is True or value == "true":
                labels[name] = name
            elif isinstance(value, str) and value != "false" and (name == "terrain" or any(map(str.isalpha, value))):
                labels[name] = value.strip()
        return {key: label for key, label in labels.items() if label}

    @property
    def size(self) -> tuple[int, int]:
        width, height = (
            self.own.whole(side) or self.own.whole(f"image{side}") or self.tileset.whole(f"tile{side}")
            for side in ("width", "height")
        )
        return width, height

    @property
    def offset(self) -> tuple[int, int]:
        offset = Tiled(self.tileset.get("tileoffset") or {})
        return offset.whole("x"), offset.whole("y")


class Tilesets:
    def __init__(self, drawing: MapReader, path: Path, entries: list[Tiled]) -> None:
        self._drawing = drawing
        self._sets = [(entry.whole("firstgid", None), *self._resolve(entry, path)) for entry in entries]
        self._sets.sort(key=lambda each: -each[0])
        names = [_name_of(tileset) for _, tileset, _, _ in self._sets]
        self._namesakes = [names[place + 1 :].count(name) for place, name in enumerate(names)]

    def tile(self, gid: int) -> Tile:
        for (first, tileset, path, tiles), namesakes in zip(self._sets, self._namesakes, strict=True):
            if first <= gid:
                return Tile(tileset, path, gid - first, tiles.get(gid - first, Tiled()), namesakes)
        raise self._drawing.fault(f"uses the tile {gid}, which is in none of its tilesets.")

    def listed_gids(self, first: int) -> list[int]:
        """Of the tileset that starts there: the tiles of which it says something."""
        return sorted(first + number for start, _, _, tiles in self._sets if start == first for number in tiles)

    def _resolve(self, tileset: Tiled, path: Path) -> tuple[Tiled, Path, dict[int, Tiled]]:
        if "source" in tileset:
            self._drawing.inputs.append(path := tileset.file("source", path))
            try:
                tileset = read_document(path)
            except FileError as error:
                raise self._drawing.fault(f"its tileset cannot be read. {error}") from None
        by_number = (
            {int(key): Tiled(tile) for key, tile in tileset["tiles"].items()}
            if isinstance(tileset.get("tiles"), dict)
            else {tile.whole("id", None): tile for tile in tileset.parts("tiles")}
        )
        self._drawing.inputs += [
            each.file("image", path) for each in (tileset, *by_number.values()) if each.get("image")
        ]
        return tileset, path, by_number


def _name_of(tileset: Tiled) -> str:
    return sanitize_name(str(tileset.get("name") or ""))
