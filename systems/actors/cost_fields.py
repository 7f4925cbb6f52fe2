"""Cheapest arrival at every hex of a block at once: Dijkstra's answer, by numpy. Costs are in hundredths."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from components import HexPos
from components.grid import DIRECTIONS
from components.world.cell import Cell
from systems import resource, rules
from systems.actors.movement import StepCost
from systems.core.registries import PlayRules
from systems.land.edges import edge_grid
from systems.land.tile_board import board

Field = NDArray[np.int32]
UNIT = 100
NEVER = 2**29


def cost_grid(corner: HexPos, shape: tuple[int, ...], cost_of: Callable[[Cell], float | None]) -> Field:
    """What each hex costs to enter, as it stands or would grow."""
    return board().read(corner, shape).values(lambda cell: _in_units(cost_of(cell) if cell.terrain else None), np.int32)


def step_grid(corner: HexPos, shape: tuple[int, ...], cost: StepCost) -> Field:
    """`cost` for a whole block. It is asked hex by hex only if some plugin adjusts costs."""
    grid = cost_grid(corner, shape, cost.of_cell)
    if resource(PlayRules).costs:
        hexes = (np.argwhere(grid < NEVER) + corner).tolist()
        grid[grid < NEVER] = [_in_units(cost(HexPos(q, r))) for q, r in hexes]
    return grid


def crossing_grid(corner: HexPos, shape: tuple[int, ...], cost: StepCost) -> Field | None:
    """`cost.crossing` for a whole block: for each side of each hex, what coming in by it adds."""
    if cost.crossing is None:
        return None
    land = board().read(corner - HexPos(1, 1), (shape[0] + 2, shape[1] + 2))
    joining = land.values(lambda cell: _in_units(cost.joining_road(cell), least=0) if cell.road else 0, np.int32)
    edges = [_in_units(edge.move_cost if edge.passable else None, least=0) for edge in rules().edge.values()]
    grid = joining * ~land.around(land.values(lambda cell: bool(cell.road), bool))
    grid += np.array([*edges, 0], np.int32)[edge_grid(land)] if edges else 0
    return np.minimum(grid[:, 1:-1, 1:-1], NEVER) if grid.any() else None


def _in_units(cost: float | None, least: int = 1) -> int:
    return NEVER if cost is None else min(max(least, round(cost * UNIT)), 10**6)


def spread(known: Field, costs: Field, floor: int = 0, crossings: Field | None = None) -> Field:
    """Fill in what is NEVER in `known`. Nothing new comes out below `floor`."""
    padded, (across, up) = np.pad(known, 1, constant_values=NEVER), known.shape
    times = padded[1:-1, 1:-1]
    sides = [padded[1 + dq : 1 + dq + across, 1 + dr : 1 + dr + up] for dq, dr in DIRECTIONS]
    while True:
        first, second, *others = sides if crossings is None else map(np.add, sides, crossings)
        best = np.minimum(first, second)
        for beside in others:
            np.minimum(best, beside, out=best)
        best += costs
        if floor:
            np.maximum(best, floor, out=best)
        if not (best < times).any():
            return times.copy()
        np.minimum(times, best, out=times)


def spread_from(pos: HexPos, corner: HexPos, costs: Field, start: int = 0, crossings: Field | None = None) -> Field:
    known = np.full(costs.shape, NEVER, np.int32)
    known[pos - corner] = start
    return spread(known, costs, crossings=crossings)


def downhill(field: Field, corner: HexPos, pos: HexPos, crossings: Field | None = None) -> Iterator[HexPos]:
    """From `pos` back to where the field was spread from, both included."""

    def height(pos: HexPos) -> int:
        q, r = pos - corner
        return field.item(q, r) if 0 <= q < field.shape[0] and 0 <= r < field.shape[1] else NEVER

    def by_side(side: int) -> int:
        return height(pos + DIRECTIONS[side]) + (0 if crossings is None else crossings.item(side, *(pos - corner)))

    yield pos
    while by_side(side := min(range(6), key=by_side)) < height(pos):
        yield (pos := pos + DIRECTIONS[side])


def box_around(hexes: list[HexPos], margin: int) -> tuple[HexPos, tuple[int, int]]:
    """The corner and the shape of a block that holds these hexes."""
    qs, rs = zip(*hexes, strict=True)
    return HexPos(min(qs) - margin, min(rs) - margin), (
        max(qs) - min(qs) + 2 * margin + 1,
        max(rs) - min(rs) + 2 * margin + 1,
    )
