"""What the words on a tile, and the names of its picture and tileset, suggest that its terrain is."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import PureWindowsPath
from typing import NamedTuple

import numpy as np

from components.rules import Rules
from game.maps.notation import best_described, terrains_in_file_name, words_in
from game.maps.tiled.tilesets import Tile, Tilesets

# A picture such as "grass_tiles_07.png" was cut from a sheet, and has the name of that whole sheet.
_WORDS_FOR_A_SET = {"tiles", "hexes", "set", "tileset", "sheet", "tilesheet", "spritesheet", "atlas", "pack"}
# A name that many tiles share counts if this share of them lies within this RGB distance of their median colour.
_ALIKE_SHARE = 0.75
_ALIKE_DISTANCE = 45


class Clue(NamedTuple):
    """`text` suggests each of `terrains` equally well. `source` tells the user where that text stands."""

    source: str
    text: str
    terrains: list[str]


class _Name(NamedTuple):
    """`shared_as` is equal for all the tiles that this name covers. It is None for the name of one tile alone."""

    source: str
    text: str
    shared_as: str | None


class NameClues:
    """`colors_beside` gives the colour of each tile in the same tileset as a given tile, by gid."""

    def __init__(
        self, rules: Rules, tilesets: Tilesets, colors_beside: Callable[[int], dict[int, Sequence[float]]]
    ) -> None:
        self._rules = rules
        self._tilesets = tilesets
        self._terrains_in = cache(partial(terrains_in_file_name, rules))
        self._colors_beside = cache(colors_beside)
        self._typical_tiles = cache(self._find_typical_tiles)

    def best(self, gid: int) -> Clue | None:
        """The surest clue wins, unless a later one narrows it down, as "forest.png" does the class "Land"."""
        best = None
        for clue in self._clues(gid):
            if best is None or set(clue.terrains) < set(best.terrains):
                best = clue
            if len(best.terrains) == 1:
                break
        return best

    def _clues(self, gid: int) -> Iterator[Clue]:
        tile = self._tilesets.tile(gid)
        labels = tile.labels.values()
        terrains = best_described(self._rules, labels)
        if terrains:
            telling_labels = [label for label in labels if best_described(self._rules, [label])]
            yield Clue("a tag or a word", ", ".join(telling_labels or labels), terrains)

        first_gid = gid - tile.number
        for name in _names_of(tile):
            terrains = self._terrains_in(name.text)
            if not terrains:
                continue
            if name.shared_as is None or gid in self._typical_tiles(first_gid, name.shared_as):
                yield Clue(name.source, name.text, terrains)

    def _find_typical_tiles(self, first_gid: int, shared_as: str) -> set[int]:
        """A tileset called "grass_tiles" may hold a whole landscape, so its name counts only if its tiles are alike."""
        colors = {}
        for gid, color in self._colors_beside(first_gid).items():
            if any(name.shared_as == shared_as for name in _names_of(self._tilesets.tile(gid))):
                colors[gid] = np.array(color)
        if not colors:
            return set()
        median = np.median(list(colors.values()), axis=0)
        typical = {gid for gid, color in colors.items() if np.linalg.norm(color - median) <= _ALIKE_DISTANCE}
        return typical if len(typical) >= _ALIKE_SHARE * len(colors) else set()


def _names_of(tile: Tile) -> list[_Name]:
    """The surest name comes first."""
    tileset = _Name("the name of its tileset", str(tile.tileset.get("name") or ""), "tileset")
    # A Windows path is split at both kinds of slash.
    picture = PureWindowsPath(tile.own.get("image") or tile.tileset.get("image") or "")
    folder = _Name("the name of its picture's folder", picture.parent.name, f"folder {picture.parent}")
    if not tile.own.get("image"):
        return [tileset, _Name("the name of its tileset's picture", picture.stem, "tileset"), folder]

    is_from_a_set = not _WORDS_FOR_A_SET.isdisjoint(words_in(picture.stem))
    shared_as = "picture " + re.sub(r"\d", "", picture.stem) if is_from_a_set else None
    return [_Name("the name of its picture", picture.stem, shared_as), folder, tileset]
