"""Which of the tiles that lie on a hex gives it its terrain."""

from typing import NamedTuple

from components.rules import Rules
from game.maps.notation import terrains_in_file_name, words_in
from game.maps.tiled.documents import Layer
from game.maps.tiled.tile_terrains import TileTerrains

# A tile that names no terrain, and hides less of its hex than this, is decoration.
GROUND_FROM = 0.5
_FAINT_UP_TO = 0.5
_WORDS_FOR_GROUND = {"terrain", "terrains", "ground"}
# A layer called "Base terrain" is the ground, but one called "Terrain shading" is not.
_NEUTRAL_WORDS = {"base", "main", "map", "hex", "tile", "tiles", "layer", "type", "types"}


class Standing(NamedTuple):
    """Of the tiles on a hex, the one with the greatest standing gives the terrain."""

    is_ground: bool
    # The next two fields rank only tiles that are not ground, for a hex that has nothing better.
    has_clue: bool
    shown: float
    # The top tile wins among ground tiles, and the lowest among the others.
    order: int


class GroundChoice:
    """`layers` are those that have tiles, from the bottom up. A layer's level is its index among them."""

    def __init__(self, rules: Rules, terrains: TileTerrains, layers: list[Layer]) -> None:
        self._terrains = terrains
        self._layers = layers
        names = [str(layer.own.get("name") or "") for layer in layers]
        self._is_called_ground = [_is_called_ground(name) for name in names]
        self._is_called_a_terrain = [bool(terrains_in_file_name(rules, name)) for name in names]

    def standing(self, level: int, gid: int) -> Standing | None:
        """None for a tile that gives no terrain even where it lies alone."""
        cover = self._terrains.cover(gid)
        if cover is None:
            return Standing(True, False, 0, level)
        if cover == 0:
            return None
        # People fade the ground to see something through it, and it is still the ground.
        shown = cover if self._is_called_ground[level] else cover * self._layers[level].opacity
        has_clue = self._terrains.clue(gid) is not None
        if self._is_overlay(level) and not has_clue:
            return None
        if shown >= GROUND_FROM:
            return Standing(True, False, 0, level)
        return Standing(False, has_clue, round(shown, 2), -level)

    def _is_overlay(self, level: int) -> bool:
        """A faint layer beside the one that is called the ground shows something else, such as factions or fog."""
        if self._is_called_ground[level] or self._is_called_a_terrain[level]:
            return False
        return any(self._is_called_ground) and self._layers[level].opacity <= _FAINT_UP_TO


def _is_called_ground(name: str) -> bool:
    words = set(words_in(name)) - _NEUTRAL_WORDS
    return bool(words) and words <= _WORDS_FOR_GROUND
