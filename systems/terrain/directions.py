"""Tries the conditions of `toward` on a block of hexes: what lies in a compass direction, or up or down the slope."""

from collections.abc import Iterator

import numpy as np

from components import HexPos
from components.grid import DIRECTIONS
from components.rules.values import ELEVATION, DirectedSearch
from systems.terrain.land import HexBlock, Mask, neighbor_offsets

# The sides of a hex that face each compass point. A point that lies between two sides has both.
_POINTY_SIDES = {
    "east": (0,),
    "northeast": (1,),
    "north": (1, 2),
    "northwest": (2,),
    "west": (3,),
    "southwest": (4,),
    "south": (4, 5),
    "southeast": (5,),
}
_FLAT_SIDES = {
    "northeast": (0,),
    "north": (1,),
    "northwest": (2,),
    "west": (2, 3),
    "southwest": (3,),
    "south": (4,),
    "southeast": (5,),
    "east": (5, 0),
}


def finds(search: DirectedSearch, land: HexBlock) -> Mask:
    """Returns a mask of the hexes that meet one condition of `toward`."""
    sought = land.matches(*search.words)
    if search.direction == "upstream":
        return _downstream_of(land, sought, search.distance)
    if search.direction in ("higher", "lower"):
        # Looking for lower ground is looking for higher ground in land that is turned upside down.
        heights = land.climate[ELEVATION] if search.direction == "higher" else -land.climate[ELEVATION]
        highest_sought = land.within(np.where(sought, heights, np.float32("-inf")), search.distance)
        return highest_sought > heights
    sides = _FLAT_SIDES if land.rules.world.orientation == "flat" else _POINTY_SIDES
    found = np.zeros(land.shape, bool)
    for offset in _straight_line(sides[search.direction], search.distance):
        found |= land.toward(sought, offset)
    return found


def _straight_line(sides: tuple[int, ...], length: int) -> Iterator[HexPos]:
    """Yields the offsets of the hexes on a line that leaves a hex through one side, or through the corner of two.

    A line through a corner passes in turn between two hexes, which both count, and through the middle of one.

    >>> list(_straight_line((1, 2), 2))
    [HexPos(q=0, r=1), HexPos(q=-1, r=1), HexPos(q=-1, r=2)]
    """
    double_step = DIRECTIONS[sides[0]] + DIRECTIONS[sides[-1]]
    for distance in range(1, length + 1):
        on_line = double_step * (distance // 2)
        if distance % 2:
            yield from (on_line + DIRECTIONS[side] for side in sides)
        else:
            yield on_line


def _downstream_of(land: HexBlock, sources: Mask, steps: int) -> Mask:
    """Returns the hexes that water from `sources` reaches within some steps, each to the lowest neighbour."""
    heights = land.climate[ELEVATION]
    if land.rules.world.is_finite:
        heights = np.where(land.rules.world.holds(*land.coordinates), heights, np.float32("inf"))
    heights = heights.ravel()
    # A hex's own offset comes first, so that water stays where no neighbour lies lower.
    offsets = np.array([0, *neighbor_offsets(land.shape[1])])
    reached = np.zeros(land.shape, bool)
    hexes = np.flatnonzero(sources)
    for _ in range(steps):
        outflows = offsets[heights.take(hexes[:, None] + offsets, mode="wrap").argmin(axis=1)]
        hexes = (hexes + outflows)[outflows != 0] % heights.size
        reached.put(hexes, True)
    return reached
