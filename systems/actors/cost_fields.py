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
from systems.land.board import Area
from systems.land.edges import edge_grid
from systems.land.tile_board import board

Field = NDArray[np.int32]
UNIT = 100
NEVER = 2**29
_ROUNDS_PER_CHECK = 4


def cost_grid(corner: HexPos, shape: tuple[int, ...], cost_of: Callable[[Cell], float | None]) -> Field:
    """What each hex costs to enter, as it stands or would grow."""
    return board().read(corner, shape).values(lambda cell: in_units(cost_of(cell) if cell.terrain else None), np.int32)


def step_grid(corner: HexPos, shape: tuple[int, ...], cost: StepCost) -> Field:
    """`cost` for a whole block. It is asked hex by hex only if some plugin adjusts costs."""
    grid = cost_grid(corner, shape, cost.of_cell)
    if resource(PlayRules).costs:
        hexes = (np.argwhere(grid < NEVER) + corner).tolist()
        grid[grid < NEVER] = [in_units(cost(HexPos(q, r))) for q, r in hexes]
    return grid


def crossing_grid(corner: HexPos, shape: tuple[int, ...], cost: StepCost) -> Field | None:
    """`cost.crossing` for a whole block: for each side of each hex, what coming in by it adds."""
    if cost.crossing is None:
        return None
    grid = crossings_in(board().read(corner - HexPos(1, 1), (shape[0] + 2, shape[1] + 2)), cost)
    return grid[:, 1:-1, 1:-1] if grid.any() else None


def crossings_in(land: Area, cost: StepCost) -> Field:
    """It is wrong on the rim."""
    joining = land.values(lambda cell: in_units(cost.joining_road(cell), least=0) if cell.road else 0, np.int32)
    grid = joining * ~land.around(land.values(lambda cell: bool(cell.road), bool))
    if rules().edge:
        edges = [in_units(edge.move_cost if edge.passable else None, least=0) for edge in rules().edge.values()]
        across = np.array([*edges, 0], np.int32)[edge_grid(land)]
        scramble = land.values(lambda cell: in_units(cost.scrambling(cell)), np.int32)
        grid += np.where(across < NEVER, across, np.minimum(scramble, land.around(scramble)))
    capped: Field = np.minimum(grid, NEVER)
    return capped


def in_units(cost: float | None, least: int = 1) -> int:
    return NEVER if cost is None else min(max(least, round(cost * UNIT)), 10**6)


def spread(known: Field, costs: Field, floor: int | Field = 0, crossings: Field | None = None) -> Field:
    """Fill in what is NEVER in `known`. Nothing new comes out below `floor`."""
    # With a closed rim, the block is one flat run in which each neighbour is a fixed stride away. That is quickest.
    stride = known.shape[1] + 2
    padded, edge = _flat(known, NEVER), stride + 1
    inner = slice(edge, len(padded) - edge)
    times, steps = padded[inner], _flat(costs, NEVER)[inner]
    sides = [padded[edge + dq * stride + dr :][: len(times)] for dq, dr in DIRECTIONS]
    extras = None if crossings is None else [_flat(each, 0)[inner] for each in crossings]
    floors = _flat(np.broadcast_to(floor, known.shape), 0)[inner] if np.any(floor) else None
    while True:
        before = times.copy()
        for _ in range(_ROUNDS_PER_CHECK):
            first, second, *others = sides if extras is None else map(np.add, sides, extras)
            best = np.minimum(first, second)
            for beside in others:
                np.minimum(best, beside, out=best)
            best += steps
            if floors is not None:
                np.maximum(best, floors, out=best)
            np.minimum(times, best, out=times)
        if np.array_equal(before, times):
            return padded.reshape(-1, stride)[1:-1, 1:-1].copy()


def _flat(values: Field, rim: int) -> Field:
    padded = np.full((values.shape[0] + 2, values.shape[1] + 2), rim, np.int32)
    padded[1:-1, 1:-1] = values
    return padded.ravel()


def spread_from(pos: HexPos, corner: HexPos, costs: Field, start: int = 0, crossings: Field | None = None) -> Field:
    known = np.full(costs.shape, NEVER, np.int32)
    known[pos - corner] = start
    return spread(known, costs, crossings=crossings)


def downhill(field: Field, corner: HexPos, pos: HexPos, crossings: Field | None = None) -> Iterator[HexPos]:
    """From `pos` back to where the field was spread from, both included."""

    (q, r), (across, up) = pos - corner, field.shape

    def height(q: int, r: int) -> int:
        return field.item(q, r) if 0 <= q < across and 0 <= r < up else NEVER

    def by_side(side: int) -> int:
        step = DIRECTIONS[side]
        return height(q + step.q, r + step.r) + (0 if crossings is None else crossings.item(side, q, r))

    yield pos
    while by_side(side := min(range(6), key=by_side)) < height(q, r):
        q, r = q + DIRECTIONS[side].q, r + DIRECTIONS[side].r
        yield HexPos(corner.q + q, corner.r + r)


def box_around(hexes: list[HexPos], margin: int) -> tuple[HexPos, tuple[int, int]]:
    """The corner and the shape of a block that holds these hexes."""
    qs, rs = zip(*hexes, strict=True)
    return HexPos(min(qs) - margin, min(rs) - margin), (
        max(qs) - min(qs) + 2 * margin + 1,
        max(rs) - min(rs) + 2 * margin + 1,
    )
