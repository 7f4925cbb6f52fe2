"""Which terrain each of a Tiled map's tiles is."""

from collections import defaultdict
from functools import cache, lru_cache

from components.errors import quoted
from game.maps.drawing import Drawing
from game.maps.map_names import best_described, entry_named, growing, nearest_in_color
from game.maps.tiled.cells import Cells
from game.maps.tiled.documents import NOT_KEPT, class_of, lose_properties, properties_of
from game.maps.tiled.tile_looks import look_of, open_sheet
from game.maps.tiled.tilesets import Tile, Tilesets
from game.storage.files import FileError


class TileTerrains:
    def __init__(self, drawing: Drawing, tilesets: Tilesets, cells: Cells) -> None:
        self._drawing, self.tilesets = drawing, tilesets
        open_picture = lru_cache(4)(open_sheet)
        self._look = cache(lambda gid: look_of(tilesets.tile(gid), cells, open_picture))
        self.cover = cache(self._cover)
        # By tileset, by what the guess went by, and by terrain: the tiles.
        self._guesses: dict[str, dict[str, dict[str, list[str]]]] = defaultdict(lambda: defaultdict(dict))

    def _cover(self, gid: int) -> float | None:
        """How much of its hex a tile hides. None if it is ground however it looks, or cannot be looked at."""
        try:
            tile = self.tilesets.tile(gid)
            labels = _labels(tile)
            return None if (tile.is_ours and labels) or self._named(labels) else self._look(gid).cover
        except FileError:
            # The fault is raised by `terrain`, if the tile turns out to be on top.
            return None

    def terrain(self, gid: int) -> str | None:
        """None if the rules lack it, which the drawing then reports."""
        tile, rules = self.tilesets.tile(gid), self._drawing.rules
        labels = _labels(tile)
        key, terrain = self._named(labels) or ("", None)
        lose_properties(self._drawing, tile.own, "a tile's", "terrain", key)
        self._drawing.lose(NOT_KEPT, "a tile's animation", bool(tile.own.get("animation")))
        self._drawing.lose(NOT_KEPT, "a tile's collision shapes", bool({"objectgroup", "layers"} & tile.own.keys()))
        if tile.is_ours and labels:
            return self._drawing.find("terrain", next(iter(labels.values())), tile.place)
        if terrain and key in ("terrain", "") and key == next(iter(labels)):
            return terrain
        if terrain:
            return self._guessed(tile, f"its property {quoted(key)}" if key else "its class", terrain)
        described = best_described(rules, labels.values())
        try:
            terrain = nearest_in_color(rules, described or growing(rules), self._look(gid).color)
        except FileError as error:
            if not described:
                raise self._drawing.fault(f"{tile.place} names no terrain, and has no colour. {error}") from None
            terrain = max(described, key=lambda each: rules.terrain[each].weight)
        return self._guessed(tile, "a tag or a word" if described else "colour", terrain)

    def list_guesses(self) -> None:
        for tileset, ways in self._guesses.items():
            lists = (
                f"By {way}, " + "; ".join(f"{terrain}: {' '.join(tiles)}" for terrain, tiles in terrains.items())
                for way, terrains in ways.items()
            )
            self._drawing.remarks.append(
                f"the terrains of these tiles of {tileset} are guessed. {'. '.join(lists)}. To correct one in Tiled, "
                "give the tile a property named terrain, whose value is a terrain's id."
            )

    def _named(self, labels: dict[str, str]) -> tuple[str, str] | None:
        """The key of the first label that is a terrain's id or name, and that terrain."""
        found = ((key, entry_named(self._drawing.rules.terrain, label)) for key, label in labels.items())
        return next(((key, terrain) for key, terrain in found if terrain), None)

    def _guessed(self, tile: Tile, way: str, terrain: str) -> str:
        label = next(iter(_labels(tile).values()), None)
        tiles = self._guesses[tile.tileset_name][way].setdefault(terrain, [])
        tiles.append(f"{tile.number} ({quoted(label)})" if label else str(tile.number))
        return terrain


def _labels(tile: Tile) -> dict[str, str]:
    """What may name its terrain, by property and the surest first. Its class has the empty key."""
    labels = {"terrain": "", "": class_of(tile.own), "type": ""}
    for name, value in properties_of(tile.own).items():
        if value is True or value == "true":
            labels[name] = name
        elif isinstance(value, str) and value != "false" and (name == "terrain" or any(map(str.isalpha, value))):
            labels[name] = value.strip()
    return {key: label for key, label in labels.items() if label}
