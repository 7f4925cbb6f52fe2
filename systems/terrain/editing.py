"""Functions that create, change and remove tiles by their hex. Plain esper calls on a tile's entity do the same."""

from collections.abc import Iterable, Mapping
from copy import deepcopy

import esper

from components import HexPos, States, Turn
from components.cell import Cell, Cells
from components.errors import suggestion
from components.features import Reverts
from components.messages import TilesWanted
from systems.core.messages import emit
from systems.core.resources import resource, rules
from systems.core.tiles import Tiles, shared_terrain, tile_at
from systems.terrain.queries import UngrownLand, cell_at, in_world


def request_tiles(hexes: Iterable[HexPos]) -> None:
    """Asks the endless world to grow its tiles on these hexes. A game has no tiles until it asks for some.

    The rules see the new tiles two frames later, each with a `TileGrown`. Hexes that have a tile, or that lie beyond
    the world, are skipped. To have a tile at once, use `grow_tile`.
    """
    tiles = resource(Tiles).at
    bare_hexes = {pos for pos in hexes if pos not in tiles and in_world(pos)}
    if bare_hexes:
        emit(TilesWanted(tuple(sorted(bare_hexes))))


def grow_tile(pos: HexPos) -> int:
    """Creates the tile that the endless world has on a hex, with its site, river and road, and returns its entity.

    The hex must have no tile yet. To choose the terrain yourself, use `add_tile`.
    """
    land = resource(UngrownLand).land_at(pos)
    return add_tile(pos, land.terrain_at(pos), *map(deepcopy, land.components_at(pos)))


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

    If the tile has that terrain already, this does nothing. If the hex has no tile, it raises a `ValueError`. With
    `by_growth`, the editor still counts the tile as grown and not as painted, so a reload of the rules can regrow it.
    """
    set_terrains([pos], terrain, by_growth=by_growth)


def set_terrains(hexes: Iterable[HexPos], terrain: str, *, by_growth: bool = False) -> None:
    """Gives many tiles one terrain, faster than calling `set_terrain` for each. For a mask, pass `land.hexes(mask)`."""
    _check_is_list_of_hexes(hexes)
    tiles = resource(Tiles)
    entities = [_require_tile(tiles, pos) for pos in hexes]
    tiles.set_terrain(entities, shared_terrain(terrain), by_growth)


def set_state(hexes: Iterable[HexPos], state: str, held: bool = True) -> None:
    """Puts the `[state.ID]` with this id on the tiles of these hexes or, with `held=False`, takes it off.

    If the state has `lasts`, the current turn counts as the first of its turns. A tile that has the state already is
    left as it is. Putting a state on a hex without a tile raises a `ValueError`, and taking one off does nothing.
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
    """Gives each hex's tile the terrain, the states and the timers of its `Cell`. Sites, rivers and roads stay."""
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
