"""The world view creates and deletes its tiles in square patches. This module finds what a camera sees."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from components import HexPos, Layout
from components.ui.camera import Rect
from components.world_view import Patch
from systems import rules
from systems.terrain.cell_grid import BlockKey, block_key

# Patches of this size fit the blocks in which land is generated, so each patch lies in one block.
PATCH_SIZE = 16


def patches_in(area: Rect, layout: Layout, margin: int) -> list[Patch]:
    """Returns the patches of the world that lie within about `margin` hexes of an area, which is in world pixels."""
    area = area.grown(margin * layout.width)
    corners = product((area.left, area.right), (area.bottom, area.top))
    qs, rs = zip(*(layout.pick(x, y) for x, y in corners), strict=True)
    columns, rows = np.mgrid[_patch_range(qs), _patch_range(rs)].reshape(2, -1)
    first_qs = columns * PATCH_SIZE
    first_rs = rows * PATCH_SIZE
    # In both layouts, a patch's first hex is its bottom left corner and its last hex is its top right corner.
    left, bottom = layout.to_pixels(first_qs, first_rs)
    right, top = layout.to_pixels(first_qs + PATCH_SIZE - 1, first_rs + PATCH_SIZE - 1)
    overlaps = (left <= area.right) & (right >= area.left) & (bottom <= area.top) & (top >= area.bottom)
    patches = zip(columns[overlaps].tolist(), rows[overlaps].tolist(), strict=True)
    return [patch for patch in patches if _touches_world(patch)]


def hexes_in(area: Rect, layout: Layout) -> list[HexPos]:
    """Returns the hexes of the world whose centres lie in an area, which is in world pixels."""
    hexes: list[HexPos] = []
    for patch in patches_in(area, layout, margin=0):
        q, r = first_hex(patch)
        qs, rs = np.mgrid[q : q + PATCH_SIZE, r : r + PATCH_SIZE]
        xs, ys = layout.to_pixels(qs, rs)
        in_area = (xs >= area.left) & (xs <= area.right) & (ys >= area.bottom) & (ys <= area.top)
        in_area &= rules().world.holds(qs, rs)
        hexes += map(HexPos, qs[in_area].tolist(), rs[in_area].tolist())
    return hexes


def _patch_range(coordinates: tuple[int, ...]) -> slice:
    return slice(min(coordinates) // PATCH_SIZE, max(coordinates) // PATCH_SIZE + 1)


def _touches_world(patch: Patch) -> bool:
    world = rules().world
    if not world.is_finite:
        return True
    q, r = first_hex(patch)
    return bool(world.holds(*np.ogrid[q : q + PATCH_SIZE, r : r + PATCH_SIZE]).any())


def first_hex(patch: Patch) -> HexPos:
    """Returns the patch's hex with the lowest q and r."""
    column, row = patch
    return HexPos(column * PATCH_SIZE, row * PATCH_SIZE)


def hexes_of(patch: Patch) -> list[HexPos]:
    q, r = first_hex(patch)
    return list(map(HexPos._make, product(range(q, q + PATCH_SIZE), range(r, r + PATCH_SIZE))))


def block_of(patch: Patch) -> BlockKey:
    return block_key(first_hex(patch))


def blocks_around(patches: Iterable[Patch]) -> set[BlockKey]:
    """Returns the blocks of these patches and of their neighbours, which is as far as any `[change]` rule looks."""
    steps = list(product((-1, 1), repeat=2))
    nearby = {(column + across, row + up) for column, row in patches for across, up in steps}
    return set(map(block_of, nearby))
