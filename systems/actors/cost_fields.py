"""Cheapest arrival at every hex of a block at once: Dijkstra's answer, by numpy. Costs are in hundredths."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from components import HexPos
from systems import resource, rules
from systems.actors.movement import StepCost
from systems.core.registries import PlayRules
from systems.generation.grids import terrain_grid

Field = NDArray[np.int32]
UNIT = 100
NEVER = 2**29


def cost_grid(corner: HexPos, shape: tuple[int, ...], cost_of: Callable[[str], float | None]) -> Field:
    """What each hex costs to enter, by its terrain as it stands or would grow."""
    ids, indices = terrain_grid(corner, shape[0], shape[1])
    costs = [cost_of(terrain) if rules().terrain.defines(terrain) else None for terrain in ids]
    grid: Field = np.array(list(map(_in_units, costs)), np.int32)[indices]
    return grid


def step_grid(corner: HexPos, shape: tuple[int, ...], cost: StepCost) -> Field:
    """`cost` for a whole block. It is asked hex by hex only if some plugin adjusts costs."""
    grid = cost_grid(corner, shape, cost.of_terrain)
    if resource(PlayRules).costs:
        hexes = (np.argwhere(grid < NEVER) + corner).tolist()
        grid[grid < NEVER] = [_in_units(cost(HexPos(q, r))) for q, r in hexes]
    return grid


def _in_units(cost: float | None) -> int:
    return NEVER if cost is None else min(max(1, round(cost * UNIT)), 10**6)


def spread(known: Field, costs: Field, floor: int = 0) -> Field:
    """Fill in what is NEVER in `known`. Nothing new comes out below `floor`."""
    padded = np.pad(known, 1, constant_values=NEVER)
    times = padded[1:-1, 1:-1]
    while True:
        best = np.minimum(padded[2:, 1:-1], padded[:-2, 1:-1])
        for beside in (padded[1:-1, 2:], padded[1:-1, :-2], padded[:-2, 2:], padded[2:, :-2]):
            np.minimum(best, beside, out=best)
        best += costs
        if floor:
            np.maximum(best, floor, out=best)
        if not (best < times).any():
            return times.copy()
        np.minimum(times, best, out=times)


def spread_from(pos: HexPos, corner: HexPos, costs: Field, start: int = 0) -> Field:
    known = np.full(costs.shape, NEVER, np.int32)
    known[pos - corner] = start
    return spread(known, costs)


def downhill(field: Field, corner: HexPos, pos: HexPos) -> Iterator[HexPos]:
    """From `pos` back to where the field was spread from, both included."""

    def height(pos: HexPos) -> int:
        q, r = pos - corner
        return field.item(q, r) if 0 <= q < field.shape[0] and 0 <= r < field.shape[1] else NEVER

    yield pos
    while height(lowest := min(pos.neighbors(), key=height)) < height(pos):
        yield (pos := lowest)


def box_around(hexes: list[HexPos], margin: int) -> tuple[HexPos, tuple[int, int]]:
    """The corner and the shape of a block that holds these hexes."""
    qs, rs = zip(*hexes, strict=True)
    return HexPos(min(qs) - margin, min(rs) - margin), (
        max(qs) - min(qs) + 2 * margin + 1,
        max(rs) - min(rs) + 2 * margin + 1,
    )
