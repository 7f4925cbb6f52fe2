"""Short ways to make, change and remove tiles."""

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
    """Have the endless world grow on those of these hexes that are bare. `TileGrown` follows."""
    tiles = resource(Tiles).at
    if bare := sorted({pos for pos in hexes if pos not in tiles and in_world(pos)}):
        emit(TilesWanted(tuple(bare)))


def grow_tile(pos: HexPos) -> int:
    """Make the endless world's tile on a bare hex at once, with its site, river and road."""
    land = resource(UngrownLand).land_at(pos)
    return add_tile(pos, land.terrain_at(pos), *map(deepcopy, land.components_at(pos)))


def add_tile(pos: HexPos, terrain: str, *components: object) -> int:
    """Make a tile of a given terrain on a bare hex."""
    return esper.create_entity(pos, shared_terrain(terrain), *components)


def remove_tile(pos: HexPos) -> None:
    """Take a tile away, with all that hangs on it."""
    tile = tile_at(pos)
    if tile is not None:
        esper.delete_entity(tile)


def set_terrain(pos: HexPos, terrain: str, *, by_growth: bool = False) -> None:
    """Change a tile's terrain. With `by_growth`, the editor still counts the tile as grown and not as painted."""
    set_terrains([pos], terrain, by_growth=by_growth)


def set_terrains(hexes: Iterable[HexPos], terrain: str, *, by_growth: bool = False) -> None:
    """Give many tiles one terrain."""
    tiles = resource(Tiles)
    tiles.set_terrain([_tile_on(tiles, pos) for pos in _each_hex(hexes)], shared_terrain(terrain), by_growth)


def set_traces(traces: Mapping[HexPos, tuple[object, ...]]) -> None:
    """Give each tile these States, Reverts and Changed, and no others."""
    resource(Tiles).set_traces(traces)


def set_state(hexes: Iterable[HexPos], state: str, held: bool = True) -> None:
    """Lay a state on these tiles, or take it off. This turn is the first of those that it `lasts`."""
    if not rules().state.defines(state):
        raise ValueError(f'There is no state "{state}". {suggestion(state, rules().state)}')
    lasts = rules().state[state].lasts
    until = resource(Turn).number + lasts - 1 if held and lasts else None
    # A hex that has lost its tile has no state to take off.
    cells = {pos: cell_at(pos) for pos in _each_hex(hexes) if held or tile_at(pos)}
    for pos in cells:
        _tile_on(resource(Tiles), pos)
    changing = ((pos, cell) for pos, cell in cells.items() if (state in cell.states) != held)
    set_traces({pos: traces_for_cell(cell.with_state(state, held, until)) for pos, cell in changing})


def set_cells(cells: Cells) -> None:
    """Give each of these tiles the terrain and the states of its cell."""
    for pos, cell in cells.items():
        set_terrain(pos, cell.terrain)
    set_traces({pos: traces_for_cell(cell) for pos, cell in cells.items()})


def traces_for_cell(cell: Cell) -> tuple[object, ...]:
    states = [States(cell.states, cell.timers)] if cell.states or cell.timers else []
    return (*states, Reverts(cell.reverts)) if cell.reverts else tuple(states)


def _tile_on(tiles: Tiles, pos: HexPos) -> int:
    if pos not in tiles.at:
        raise ValueError(f"{pos} has no tile: make one with add_tile or request_tiles")
    return tiles.at[pos]


def _each_hex(hexes: Iterable[HexPos]) -> Iterable[HexPos]:
    if isinstance(hexes, HexPos) or hasattr(hexes, "dtype"):
        raise TypeError("This takes a list of hexes: write [pos] for one hex, or land.hexes(mask) for a mask")
    return hexes
