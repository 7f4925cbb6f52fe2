"""What lies between two hexes. It follows from their words, so nothing stores it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from components import HexPos
from components.grid import DIRECTIONS
from components.world.cell import Cells
from systems.core.resources import rules, set_resource, try_resource
from systems.generation.block import Block
from systems.land.board import Board
from systems.land.tile_board import board, read_changed_land

_PATCH = 16
_SIDES = {step: side for side, step in enumerate(DIRECTIONS)}


@dataclass
class EdgePatches:
    """The edges of each patch that has been asked about, for as long as no tile changes."""

    basis: tuple[Board, int]
    edges: dict[tuple[int, int], dict[tuple[int, int, int], str]] = field(default_factory=dict)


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
    land, kept = board(), try_resource(EdgePatches)
    if kept is None or kept.basis != (land, land.version):
        set_resource(kept := EdgePatches((land, land.version)))
    key = a.q // _PATCH, a.r // _PATCH
    if key not in kept.edges:
        corner, names = HexPos(*key) * _PATCH, list(rules().edge)
        grid = edge_grid(land.read(corner - HexPos(1, 1), (_PATCH + 2, _PATCH + 2)))[:, 1:-1, 1:-1]
        found = zip(np.argwhere(grid >= 0).tolist(), grid[grid >= 0].tolist(), strict=True)
        kept.edges[key] = {(corner.q + q, corner.r + r, side): names[place] for (side, q, r), place in found}
    return kept.edges[key].get((a.q, a.r, _SIDES.get(b - a, -1)))


def is_wall(a: HexPos, b: HexPos, cells: Cells | None = None) -> bool:
    """Whether the edge between two neighbours blocks sight."""
    edge = edge_between(a, b, cells)
    return edge is not None and rules().edge[edge].blocks_sight
