"""Reads, creates, changes and removes a running game's tiles by their hex.

For a hex without a tile, most of the reading functions describe the tile that world generation would put there. The
functions that change tiles are shortcuts for plain esper calls on a tile's entity.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice

import esper

from components import Fog, HexPos, States, Terrain, Turn
from components.cell import EMPTY_CELL, Cell, Cells, cell_of
from components.errors import suggestion
from components.features import Landmarks, Reverts
from components.grid import flood
from components.messages import TilesWanted
from components.resources import DrawnMap, KnownLand
from components.rules import TerrainRule
from systems.core.esper_internals import components_by_type
from systems.core.fog import all_fogs, own_fog
from systems.core.messages import emit
from systems.core.registries import PlayRegistry
from systems.core.resources import RESOURCES, has_resource, resource, rules, try_resource
from systems.core.tiles import Tiles, shared_terrain, tile_at
from systems.core.undo import LAND_WAS_SEEN, mark_revealed
from systems.terrain.land import Land

# `open_land` looks for a starting hex within _SEARCH_RADIUS hexes. For speed it steps _SEARCH_STRIDE hexes at a time,
# except in a world of fewer than _SMALL_WORLD_HEXES hexes, where it tries every hex.
_SEARCH_RADIUS = 120
_SEARCH_STRIDE = 2
_SMALL_WORLD_HEXES = 1000
# A starting hex has enough room if at least this many hexes can be walked to from it.
_ENOUGH_ROOM = 200


@dataclass(frozen=True)
class UngrownLand:
    """A resource that tells what the generated world holds on hexes that have no tile entity yet.

    `land_at(pos)` returns the generated block of hexes that contains `pos`.
    """

    land_at: Callable[[HexPos], Land]


def is_known(pos: HexPos, faction: str | None = None) -> bool:
    """Returns whether a hex has a tile that has been seen. In a game without `Fog`, every tile is known.

    If the factions have fogs of their own, name the `faction` that is asking. The answer never depends on whose fog the
    window shows, so an overlay in such a game calls `viewer_knows` instead.
    """
    resources = components_by_type(RESOURCES)
    if pos not in resources[Tiles].at:
        return False
    fog = resources.get(Fog) or own_fog(faction)
    return fog is None or pos in fog.known


def in_world(pos: HexPos) -> bool:
    """Returns whether a hex has a tile, or could grow one.

    No tile grows beyond the rim of a finite world. Nor does one grow outside a map that was drawn in the editor, if the
    rules set `generation.beyond_map` to `"nothing"`.
    """
    current_rules = rules()
    can_grow = current_rules.world.holds(*pos) and (
        current_rules.generation.beyond_map == "endless" or not has_resource(DrawnMap)
    )
    return can_grow or pos in resource(Tiles).at


def terrain_at(pos: HexPos) -> str:
    """Returns the id of a tile's terrain. For a hex without a tile, returns the terrain that would grow there.

    Beyond the rim of a finite world, the result is `""`.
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
    """Returns a hex's terrain, site, river, road and tile states (such as burning) as one frozen `Cell`.

    For a hex without a tile, the cell describes what would grow there, and its `grown` is False. Beyond the world,
    the cell is empty.
    """
    tile = resource(Tiles).at.get(pos)
    if tile:
        components = components_by_type(tile)
        return cell_of(components[Terrain].id, components, grown=True)
    return resource(UngrownLand).land_at(pos).cell_at(pos) if in_world(pos) else EMPTY_CELL


def words_at(pos: HexPos) -> set[str]:
    """Returns the names that the conditions of a `PlaceTest` (`on`, `beside`, `near`...) can match on a hex.

    They are the terrain's id and tags, the ids of the hex's site and tile states, and `"river"` or `"road"` if it has
    one. For a hex without a tile, they describe the tile that would grow there.
    """
    return cell_at(pos).words(rules())


def site_at(pos: HexPos) -> str | None:
    """Returns the id of the site on a hex, whether its tile has grown or not. Returns None if there is no site."""
    return cell_at(pos).site or None


def move_cost_at(pos: HexPos) -> float | None:
    """Returns the cost of entering a hex after every `App.adjust_cost`, or None if the hex is impassable.

    This cost is the same for every actor. `step_cost`, in `systems.actors`, also includes an actor's perks, and any
    edge, such as a cliff, that the step crosses.
    """
    return adjusted_cost(pos, cell_at(pos).cost(rules()))


def adjusted_cost(pos: HexPos, cost: float | None) -> float | None:
    """Returns a hex's cost after all functions given to `App.adjust_cost`. It is at least 1, or None if impassable."""
    for adjust in resource(PlayRegistry).costs:
        if cost is not None:
            cost = adjust(pos, cost)
    return None if cost is None else max(1, cost)


def becomes_impassable(old: Cell, new: Cell) -> bool:
    """Returns whether a hex would stop being passable if its cell changed from `old` to `new`."""
    return old.passable(rules()) and not new.passable(rules())


def request_tiles(hexes: Iterable[HexPos]) -> None:
    """Asks world generation to create the tiles on these hexes. A game has no tiles until it asks for some.

    Systems in the phase `"rules"` get a `TileGrown` for each new tile two frames later. Hexes that have a tile, or that
    lie beyond the world, are skipped. To have a tile at once, use `grow_tile`.
    """
    tiles = resource(Tiles).at
    bare_hexes = {pos for pos in hexes if pos not in tiles and in_world(pos)}
    if bare_hexes:
        emit(TilesWanted(tuple(sorted(bare_hexes))))


def grow_tile(pos: HexPos) -> int:
    """Creates the generated world's tile on a hex at once, with its site, river and road, and returns its entity.

    The hex must have no tile yet. To choose the terrain yourself, use `add_tile`.
    """
    land = resource(UngrownLand).land_at(pos)
    note_generated(pos)
    return add_tile(pos, land.terrain_at(pos), *map(deepcopy, land.components_at(pos)))


def note_generated(pos: HexPos) -> None:
    """Ends undo if any player will see the tile that is about to be generated on a hex."""
    fogs = all_fogs()
    if not fogs or has_resource(KnownLand) or any(pos in fog.known for fog in fogs):
        mark_revealed(LAND_WAS_SEEN)


def add_tile(pos: HexPos, terrain: str, *components: object) -> int:
    """Creates a tile of the terrain with this id, with any further `components`, and returns its entity.

    This is the same as `esper.create_entity(pos, Terrain(terrain), *components)`, and emits `TileGrown`. It raises a
    `UserError` if the hex has a tile already, or if the rules lack the terrain.
    """
    return esper.create_entity(pos, shared_terrain(terrain), *components)


def remove_tile(pos: HexPos) -> None:
    """Deletes the tile on a hex at once, with all of its components, and emits `TileRemoved`.

    If the hex has no tile, this does nothing. A tile may grow there again, and meanwhile `terrain_at` returns what
    would grow. To keep actors off a hex, give it an impassable terrain instead.
    """
    tile = tile_at(pos)
    if tile is not None:
        esper.delete_entity(tile)


def set_terrain(pos: HexPos, terrain: str, *, by_growth: bool = False) -> None:
    """Gives the tile on a hex the terrain with this id and its default `Sprite`, and emits `TerrainChanged`.

    If the tile has that terrain already, this does nothing. If the hex has no tile, it raises a `ValueError`.

    With `by_growth`, the map editor goes on treating the tile as generated, and not as painted by hand. Reloading the
    rules may then generate its terrain again.
    """
    set_terrains([pos], terrain, by_growth=by_growth)


def set_terrains(hexes: Iterable[HexPos], terrain: str, *, by_growth: bool = False) -> None:
    """Gives many tiles one terrain, faster than calling `set_terrain` for each. For a mask, pass `land.hexes(mask)`."""
    _check_is_list_of_hexes(hexes)
    tiles = resource(Tiles)
    entities = [_require_tile(tiles, pos) for pos in hexes]
    tiles.set_terrain(entities, shared_terrain(terrain), by_growth)


def set_state(hexes: Iterable[HexPos], state: str, held: bool = True) -> None:
    """Adds the tile state `state`, such as `"burning"`, to the tiles on these hexes. With `held=False`, removes it.

    If the `[state.ID]` entry has `lasts = 3`, the state lasts for the current turn and two more. A tile that has the
    state already is left as it is. Adding a state to a hex without a tile raises a `ValueError`, and removing a state
    from such a hex does nothing.
    """
    if not rules().state.defines(state):
        raise ValueError(f'There is no state "{state}". {suggestion(state, rules().state)}')
    _check_is_list_of_hexes(hexes)
    lasts = rules().state[state].lasts
    last_turn = resource(Turn).number + lasts - 1 if held and lasts else None
    tiles = resource(Tiles)
    traces = {}
    for pos in hexes:
        if held or pos in tiles.at:
            _require_tile(tiles, pos)
            cell = cell_at(pos)
            if (state in cell.states) != held:
                traces[pos] = traces_for_cell(cell.with_state(state, held, last_turn))
    set_traces(traces)


def set_cells(cells: Cells) -> None:
    """Gives each hex's tile the terrain, the tile states and the timers of the `Cell` that `cells` maps it to.

    The tiles keep their own sites, rivers and roads.
    """
    for pos, cell in cells.items():
        set_terrain(pos, cell.terrain)
    set_traces({pos: traces_for_cell(cell) for pos, cell in cells.items()})


def set_traces(traces: Mapping[HexPos, tuple[object, ...]]) -> None:
    """Replaces the `States`, `Reverts` and `Changed` of each hex's tile with the given components."""
    resource(Tiles).set_traces(traces)


def traces_for_cell(cell: Cell) -> tuple[object, ...]:
    """Returns the `States` and `Reverts` components that a tile needs in order to match a cell."""
    traces: list[object] = []
    if cell.states or cell.timers:
        traces.append(States(cell.states, cell.timers))
    if cell.reverts:
        traces.append(Reverts(cell.reverts))
    return tuple(traces)


def _require_tile(tiles: Tiles, pos: HexPos) -> int:
    if pos not in tiles.at:
        raise ValueError(f"{pos} has no tile: make one with add_tile or request_tiles")
    return tiles.at[pos]


def _check_is_list_of_hexes(hexes: Iterable[HexPos]) -> None:
    """Rejects a single HexPos and a numpy mask. Both are iterable, so they would fail later with an unclear error."""
    if isinstance(hexes, HexPos) or hasattr(hexes, "dtype"):
        raise TypeError("This takes a list of hexes: write [pos] for one hex, or land.hexes(mask) for a mask")


def open_land() -> Iterator[HexPos]:
    """Yields passable hexes that make good places to start, best first.

        start = next(open_land(), HexPos(0, 0))

    The search covers 120 hexes round the origin, or round the middle of a map from the editor, and never changes the
    land. The best hexes have at least 200 hexes within walking reach, and no neighbour that is impassable or blocks
    sight. Other passable hexes follow, starting with those from which the most hexes can be reached. The hexes may have
    no tiles yet.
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
        # Ideal hexes are scarce here. Before searching further out, offer the hexes found so far that have enough room
        # to walk, even though they lie beside an obstacle.
        if len(runners_up) > _ENOUGH_ROOM:
            yield from (pos for pos in runners_up if room[pos] == _ENOUGH_ROOM)
            runners_up = [pos for pos in runners_up if room[pos] < _ENOUGH_ROOM]
    yield from sorted(runners_up, key=lambda pos: -room[pos])


def _is_passable(pos: HexPos) -> bool:
    return in_world(pos) and terrain_rule_at(pos).passable


def _is_in_the_open(pos: HexPos) -> bool:
    """Returns whether a hex and its six neighbours are all passable, and none of them blocks sight."""
    return all(rule.passable and not rule.blocks_sight for rule in map(terrain_rule_at, pos.spiral(1)))
