"""A tile is an entity with HexPos, Terrain and Sprite. These functions find, make and change tiles."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import esper

from components import HexPos, Sprite, Terrain, TerrainChanged, TileGrown
from components.messages import TileRemoved, TilesWanted
from components.rules import TerrainRule
from components.world.world_state import DrawnMap, Fog
from systems.core.mail import emit
from systems.core.registries import PlayRules
from systems.core.resources import has_resource, resource, rules, try_resource


@dataclass
class Tiles:
    """The one index from hex to tile, and the values that tiles of one terrain share."""

    at: dict[HexPos, int] = field(default_factory=dict)
    # Each tile's Terrain again, in the same order. A save copies it far sooner than it could ask the entities.
    terrains: dict[HexPos, Terrain] = field(default_factory=dict)
    shared: dict[str, tuple[Terrain, Sprite]] = field(default_factory=dict)

    def values_for(self, terrain: str) -> tuple[Terrain, Sprite]:
        if terrain not in self.shared:
            rule = rules().terrain[terrain]
            sprite = Sprite(rule.color, tuple(rule.props), tuple(rule.rare_props), rule.picture, rule.shore)
            self.shared[terrain] = Terrain(terrain), sprite
        return self.shared[terrain]


@dataclass(frozen=True)
class Ungrown:
    """Says what would grow on a hex. The generation plugin provides it."""

    terrain_at: Callable[[HexPos], str]


def tile_at(pos: HexPos) -> int | None:
    """The tile entity on a hex, if one has grown."""
    return resource(Tiles).at.get(pos)


def neighbor_tiles(pos: HexPos) -> dict[HexPos, int]:
    """The grown neighbours of a hex, counter-clockwise."""
    tiles = resource(Tiles).at
    return {near: tiles[near] for near in pos.neighbors() if near in tiles}


def is_known(pos: HexPos) -> bool:
    """Whether the player can see a tile there, in view or remembered."""
    fog = try_resource(Fog)
    return pos in resource(Tiles).at and (fog is None or pos in fog.known)


def in_world(pos: HexPos) -> bool:
    """False beyond the edge of a drawn map, if the rules put nothing there."""
    return rules().generation.beyond_map == "endless" or pos in resource(Tiles).at or not has_resource(DrawnMap)


def terrain_at(pos: HexPos) -> str:
    """The id of a tile's terrain or, where none has grown, of what the endless world holds there."""
    tile = tile_at(pos)
    if tile is None:
        return resource(Ungrown).terrain_at(pos)
    return esper.component_for_entity(tile, Terrain).id


def grown_terrain_at(pos: HexPos) -> str | None:
    return None if tile_at(pos) is None else terrain_at(pos)


def terrain_rule_at(pos: HexPos) -> TerrainRule:
    return rules().terrain[terrain_at(pos)]


def move_cost_at(pos: HexPos, base: float | None = None) -> float | None:
    """What entering a hex costs, after every plugin has had its say. None if it is impassable.

    `base` stands in for the terrain's own cost and passability, for those who have their own way over it.
    """
    if not in_world(pos):
        return None
    if base is None:
        rule = terrain_rule_at(pos)
        base = rule.move_cost if rule.passable else None
    for adjust in resource(PlayRules).costs:
        if base is not None:
            base = adjust(pos, base)
    return None if base is None else max(1, base)


def request_tiles(hexes: Iterable[HexPos]) -> None:
    """Have the endless world grow on those of these hexes that are bare. `TileGrown` follows."""
    tiles = resource(Tiles).at
    if bare := sorted({pos for pos in hexes if pos not in tiles and in_world(pos)}):
        emit(TilesWanted(tuple(bare)))


def add_tile(pos: HexPos, terrain: str, *components: object) -> int:
    """Make a tile of a given terrain on a bare hex."""
    tiles = resource(Tiles)
    if pos in tiles.at:
        raise ValueError(f"{pos} has a tile already: change it with set_terrain")
    tiles.terrains[pos], sprite = tiles.values_for(terrain)
    tiles.at[pos] = tile = esper.create_entity(pos, tiles.terrains[pos], sprite, *components)
    emit(TileGrown(pos))
    return tile


def remove_tile(pos: HexPos) -> None:
    """Take a tile away, with all that hangs on it."""
    if tile := resource(Tiles).at.pop(pos, None):
        del resource(Tiles).terrains[pos]
        esper.delete_entity(tile, immediate=True)
        emit(TileRemoved(pos))


def set_terrain(pos: HexPos, terrain: str, *, by_growth: bool = False) -> None:
    """Change a tile's terrain. Its picture, sight and routes follow from the `TerrainChanged` event."""
    tiles = resource(Tiles)
    if pos not in tiles.at:
        raise ValueError(f"{pos} has no tile: make one with add_tile or request_tiles")
    old = terrain_at(pos)
    if old != terrain:
        tiles.terrains[pos], sprite = tiles.values_for(terrain)
        for component in (tiles.terrains[pos], sprite):
            esper.add_component(tiles.at[pos], component)
        emit(TerrainChanged(pos, old, terrain, by_growth))
