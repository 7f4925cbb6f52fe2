"""Questions about single hexes. For a hex without a tile, most of them describe the tile that would grow there."""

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

# `open_land` searches this far, and tries only every second hex along each axis, except in a small world.
_SEARCH_RADIUS = 120
_SEARCH_STRIDE = 2
_SMALL_WORLD_HEXES = 1000
# A start has enough room if at least this many hexes can be walked to from it.
_ENOUGH_ROOM = 200


@dataclass(frozen=True)
class UngrownLand:
    """A resource that generation provides. `land_at(pos)` returns the block of the endless world that holds a hex."""

    land_at: Callable[[HexPos], Land]


def is_known(pos: HexPos) -> bool:
    """Returns whether a hex has a tile that the player has seen. In a game without `Fog`, every tile is known."""
    if pos not in resource(Tiles).at:
        return False
    fog = components_by_type(RESOURCES).get(Fog)
    return fog is None or pos in fog.known


def in_world(pos: HexPos) -> bool:
    """Returns whether a hex has a tile, or could grow one.

    No tile grows beyond the rim of a finite world, or beyond a drawn map if `generation.beyond_map` is `"nothing"`.
    """
    current_rules = rules()
    can_grow = current_rules.world.holds(*pos) and (
        current_rules.generation.beyond_map == "endless" or not has_resource(DrawnMap)
    )
    return can_grow or pos in resource(Tiles).at


def terrain_at(pos: HexPos) -> str:
    """Returns the id of a tile's terrain. For a hex without a tile, returns the terrain that would grow there.

    Beyond the rim of a finite world, that is `""`.
    """
    tile = tile_at(pos)
    if tile is None:
        return resource(UngrownLand).land_at(pos).terrain_at(pos)
    return esper.component_for_entity(tile, Terrain).id


def grown_terrain_at(pos: HexPos) -> str | None:
    """Returns the id of a tile's terrain, or None if the hex has no tile."""
    return None if tile_at(pos) is None else terrain_at(pos)


def terrain_rule_at(pos: HexPos) -> TerrainRule:
    """Returns the `[terrain.ID]` entry of a hex's terrain, whether its tile has grown or not.

    `.own(Model)` on the result gives the keys that you have added with `App.add_keys`. Beyond the rim of a finite
    world, the entry is an impassable one without tags.
    """
    terrain = terrain_at(pos)
    return rules().terrain[terrain] if terrain else rules().no_terrain


def cell_at(pos: HexPos) -> Cell:
    """Returns a hex's terrain, site, river, road and states as one frozen `Cell`.

    For a hex without a tile, the cell describes what would grow there, and its `grown` is False. Beyond the world,
    the cell is empty.
    """
    tile = resource(Tiles).at.get(pos)
    if tile:
        components = components_by_type(tile)
        return cell_of(components[Terrain].id, components, grown=True)
    return resource(UngrownLand).land_at(pos).cell_at(pos) if in_world(pos) else EMPTY_CELL


def words_at(pos: HexPos) -> set[str]:
    """Returns the words by which a `PlaceTest` finds a hex, whether its tile has grown or not.

    They are its terrain's id and tags, the ids of its site and its states, and `"river"` or `"road"` if it has one.
    """
    return cell_at(pos).words(rules())


def site_at(pos: HexPos) -> str | None:
    """Returns the id of the site on a hex, whether its tile has grown or not. Returns None if there is no site."""
    return cell_at(pos).site or None


def move_cost_at(pos: HexPos) -> float | None:
    """Returns the cost of entering a hex after every `App.adjust_cost`, or None if the hex is impassable.

    The cost is the same for everyone. `step_cost`, in `systems.actors`, also counts an actor's perks and the edges.
    """
    return adjusted_cost(pos, cell_at(pos).cost(rules()))


def adjusted_cost(pos: HexPos, cost: float | None) -> float | None:
    """Returns a hex's cost after all functions given to `App.adjust_cost`. It is at least 1, or None if impassable."""
    for adjust in resource(PlayRegistry).costs:
        if cost is not None:
            cost = adjust(pos, cost)
    return None if cost is None else max(1, cost)


def open_land() -> Iterator[HexPos]:
    """Yields passable hexes that make good places to start, best first.

        start = next(open_land(), HexPos(0, 0))

    The search covers 120 hexes round the origin, or round the middle of a drawn map, and never changes the land. The
    best hexes have at least 200 hexes within walking reach, and no neighbour that is impassable or blocks sight. The
    rest follow, those with the most room first. The hexes may have no tiles yet.
    """
    if not any(rule.passable for rule in rules().terrain.values()):
        return
    center = (try_resource(Landmarks) or Landmarks()).center
    world = rules().world
    stride = 1 if world.is_finite and world.hex_count < _SMALL_WORLD_HEXES else _SEARCH_STRIDE
    # How many hexes can be walked to from each hex, up to _ENOUGH_ROOM.
    room: dict[HexPos, int] = {}
    runners_up = []
    for distance in range(_SEARCH_RADIUS // _SEARCH_STRIDE + 1):
        for offset in HexPos(0, 0).ring(distance):
            pos = center + offset * stride
            if not _is_passable(pos):
                continue
            if pos not in room:
                reachable = list(islice(flood(pos, _is_passable), _ENOUGH_ROOM))
                room.update(dict.fromkeys(reachable, len(reachable)))
            if room[pos] == _ENOUGH_ROOM and _is_in_the_open(pos):
                yield pos
            else:
                runners_up.append(pos)
        # Where open ground is scarce, a nearby hex with enough room is better than a longer search.
        if len(runners_up) > _ENOUGH_ROOM:
            yield from (pos for pos in runners_up if room[pos] == _ENOUGH_ROOM)
            runners_up = [pos for pos in runners_up if room[pos] < _ENOUGH_ROOM]
    yield from sorted(runners_up, key=lambda pos: -room[pos])


def _is_passable(pos: HexPos) -> bool:
    return in_world(pos) and terrain_rule_at(pos).passable


def _is_in_the_open(pos: HexPos) -> bool:
    return all(rule.passable and not rule.blocks_sight for rule in map(terrain_rule_at, pos.spiral(1)))
