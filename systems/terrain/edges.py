"""What lies between two hexes. It follows from their words, so nothing stores it."""

from collections.abc import Mapping
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from components import HexPos, Rules
from components.cell import Cells
from components.grid import DIRECTIONS
from components.resources import DrawnMap
from systems.core.cache import cached
from systems.core.resources import rules
from systems.core.tiles import Tiles
from systems.terrain.block import Block
from systems.terrain.tile_board import board, read_changed_land

_PATCH = 16
_SIDES = {step: side for side, step in enumerate(DIRECTIONS)}


def edge_grid(land: Block) -> NDArray[np.int8]:
    """For each side of each hex, the place of its edge among the rules', or -1. It looks one hex away."""
    found = np.full((6, *land.shape), -1, np.int8)
    for place, (name, rule) in enumerate(land.rules.edge.items()):
        one, other = map(land.matches, rule.between)
        for side, step in enumerate(DIRECTIONS[:3]):
            lies = (one & land.toward(other, step)) | (other & land.toward(one, step))
            if rule.chance < 1:
                lies &= land.rolls(f"edge {name} {side}") < rule.chance
            found[side][lies] = place
    for side, step in enumerate(DIRECTIONS[:3]):
        found[side + 3] = land.toward(found[side], -step)
    return found


def edge_between(a: HexPos, b: HexPos, cells: Cells | None = None) -> str | None:
    """The id of the `[edge.ID]` that lies between two neighbours, or would if some hexes had these `cells`."""
    if not rules().edge:
        return None
    if cells and (a in cells or b in cells):
        place = edge_grid(read_changed_land(a, 1, cells))[_SIDES[b - a], 1, 1]
        return list(rules().edge)[place] if place >= 0 else None
    patch = _edges_in_patch(a.q // _PATCH, a.r // _PATCH)
    return patch.get((a.q, a.r, _SIDES.get(b - a, -1)))


@cached(Rules, Tiles, DrawnMap)
def _edges_in_patch(column: int, row: int) -> Mapping[tuple[int, int, int], str]:
    """The id of each edge in a square of hexes, by q, r and side."""
    corner = HexPos(column, row) * _PATCH
    land = board().read(corner - HexPos(1, 1), (_PATCH + 2, _PATCH + 2))
    grid = edge_grid(land)[:, 1:-1, 1:-1]
    names = list(rules().edge)
    found = zip(np.argwhere(grid >= 0).tolist(), grid[grid >= 0].tolist(), strict=True)
    return MappingProxyType({(corner.q + q, corner.r + r, side): names[place] for (side, q, r), place in found})


def is_wall(a: HexPos, b: HexPos, cells: Cells | None = None) -> bool:
    """Whether the edge between two neighbours blocks sight."""
    edge = edge_between(a, b, cells)
    return edge is not None and rules().edge[edge].blocks_sight
