"""Questions about one hex. Where no tile has grown, they answer for the tile that would grow."""

from collections.abc import Callable
from dataclasses import dataclass

import esper

from components import Fog, HexPos, Terrain
from components.cell import EMPTY_CELL, Cell, cell_of
from components.resources import DrawnMap
from components.rules import TerrainRule
from systems.core.esper_internals import parts_of
from systems.core.registries import PlayRules
from systems.core.resources import RESOURCES, has_resource, resource, rules
from systems.core.tiles import Tiles, tile_at
from systems.terrain.land import Land


@dataclass(frozen=True)
class Ungrown:
    """Gives the block of the endless world that holds a hex. Generation provides this resource."""

    land_at: Callable[[HexPos], Land]


def is_known(pos: HexPos) -> bool:
    """Whether the player can see a tile there, in view or remembered."""
    return pos in resource(Tiles).at and ((fog := parts_of(RESOURCES).get(Fog)) is None or pos in fog.known)


def in_world(pos: HexPos) -> bool:
    """False beyond a finite world, and beyond a drawn map if the rules put nothing there. Every tile is in it."""
    now = rules()
    grows = now.world.holds(*pos) and (now.generation.beyond_map == "endless" or not has_resource(DrawnMap))
    return grows or pos in resource(Tiles).at


def terrain_at(pos: HexPos) -> str:
    """The id of a tile's terrain or, where none has grown, of what would grow. Beyond a finite world, it is ""."""
    tile = tile_at(pos)
    if tile is None:
        return resource(Ungrown).land_at(pos).terrain_at(pos)
    return esper.component_for_entity(tile, Terrain).id


def grown_terrain_at(pos: HexPos) -> str | None:
    return None if tile_at(pos) is None else terrain_at(pos)


def terrain_rule_at(pos: HexPos) -> TerrainRule:
    """Beyond a finite world, it is one that is impassable and has no tags."""
    return rules().terrain[terrain] if (terrain := terrain_at(pos)) else rules().no_terrain


def cell_at(pos: HexPos) -> Cell:
    """A tile as it stands or, where none has grown, as it would."""
    tiles = resource(Tiles)
    if tile := tiles.at.get(pos):
        parts = parts_of(tile)
        return cell_of(parts[Terrain].id, parts, grown=True)
    return resource(Ungrown).land_at(pos).cell_at(pos) if in_world(pos) else EMPTY_CELL


def words_at(pos: HexPos) -> set[str]:
    """What a test of a place finds on a hex, grown or not."""
    return cell_at(pos).words(rules())


def move_cost_at(pos: HexPos) -> float | None:
    """What entering a hex costs, after every plugin has had its say. None if it is impassable."""
    return adjusted_cost(pos, cell_at(pos).cost(rules()))


def adjusted_cost(pos: HexPos, cost: float | None) -> float | None:
    for adjust in resource(PlayRules).costs:
        if cost is not None:
            cost = adjust(pos, cost)
    return None if cost is None else max(1, cost)


def site_at(pos: HexPos) -> str | None:
    """The id of the site on a tile or, where none has grown, of the one that would come with it."""
    return cell_at(pos).site or None
