"""Questions about one hex. Where no tile has grown, they answer for the tile that would grow.
A bounded search for somewhere to start. The land is never changed to make one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import esper

from components import Fog, HexPos, Terrain
from components.cell import EMPTY_CELL, Cell, cell_of
from components.features import Landmarks
from components.grid import flood
from components.resources import DrawnMap
from components.rules import TerrainRule
from systems.core.esper_internals import components_by_type
from systems.core.registries import PlayRegistry
from systems.core.resources import RESOURCES, has_resource, resource, rules, try_resource
from systems.core.tiles import Tiles, tile_at
from systems.terrain.land import Land


@dataclass(frozen=True)
class UngrownLand:
    """Gives the block of the endless world that holds a hex. Generation provides this resource."""

    land_at: Callable[[HexPos], Land]


def is_known(pos: HexPos) -> bool:
    """Whether the player can see a tile there, in view or remembered."""
    return pos in resource(Tiles).at and ((fog := components_by_type(RESOURCES).get(Fog)) is None or pos in fog.known)


def in_world(pos: HexPos) -> bool:
    """False beyond a finite world, and beyond a drawn map if the rules put nothing there. Every tile is in it."""
    now = rules()
    grows = now.world.holds(*pos) and (now.generation.beyond_map == "endless" or not has_resource(DrawnMap))
    return grows or pos in resource(Tiles).at


def terrain_at(pos: HexPos) -> str:
    """The id of a tile's terrain or, where none has grown, of what would grow. Beyond a finite world, it is ""."""
    tile = tile_at(pos)
    if tile is None:
        return resource(UngrownLand).land_at(pos).terrain_at(pos)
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
        parts = components_by_type(tile)
        return cell_of(parts[Terrain].id, parts, grown=True)
    return resource(UngrownLand).land_at(pos).cell_at(pos) if in_world(pos) else EMPTY_CELL


def words_at(pos: HexPos) -> set[str]:
    """What a test of a place finds on a hex, grown or not."""
    return cell_at(pos).words(rules())


def move_cost_at(pos: HexPos) -> float | None:
    """What entering a hex costs, after every plugin has had its say. None if it is impassable."""
    return adjusted_cost(pos, cell_at(pos).cost(rules()))


def adjusted_cost(pos: HexPos, cost: float | None) -> float | None:
    for adjust in resource(PlayRegistry).costs:
        if cost is not None:
            cost = adjust(pos, cost)
    return None if cost is None else max(1, cost)


def site_at(pos: HexPos) -> str | None:
    """The id of the site on a tile or, where none has grown, of the one that would come with it."""
    return cell_at(pos).site or None


SEARCH_RADIUS = 120
_ROOM_WANTED = 200
_STRIDE = 2
# In a world of fewer hexes than this, no hex is passed over.
_SMALL_WORLD = 1000


def open_land() -> Iterator[HexPos]:
    """Passable hexes near the origin, or a drawn map's middle.

    Best first: those in the open with room to roam, then the roomiest of the rest.
    """
    if not any(rule.passable for rule in rules().terrain.values()):
        return
    center = (try_resource(Landmarks) or Landmarks()).center
    stride = 1 if rules().world.is_finite and rules().world.hex_count < _SMALL_WORLD else _STRIDE
    room: dict[HexPos, int] = {}
    second_best = []
    for distance in range(SEARCH_RADIUS // _STRIDE + 1):
        for pos in (center + step * stride for step in HexPos(0, 0).ring(distance)):
            if not _passable(pos):
                continue
            if pos not in room:
                walked = list(islice(flood(pos, _passable), _ROOM_WANTED))
                room.update(dict.fromkeys(walked, len(walked)))
            around = [terrain_rule_at(near) for near in pos.spiral(1)]
            if room[pos] == _ROOM_WANTED and all(rule.passable and not rule.blocks_sight for rule in around):
                yield pos
            else:
                second_best.append(pos)
        if len(second_best) > _ROOM_WANTED and any(room[pos] == _ROOM_WANTED for pos in second_best):
            yield from (pos for pos in second_best if room[pos] == _ROOM_WANTED)
            second_best = [pos for pos in second_best if room[pos] < _ROOM_WANTED]
    yield from sorted(second_best, key=lambda pos: -room[pos])


def _passable(pos: HexPos) -> bool:
    return in_world(pos) and terrain_rule_at(pos).passable
