"""A hexagon of the endless world, as one Land."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np

from components import HexPos
from components.errors import UserError
from systems import Land
from systems.generation.endless import EndlessWorld

LARGEST_RADIUS = 1000
FURTHEST_CENTER = 1_000_000
_BLOCK = 512

# Passes on the steps of some work under a title, and may show how far it has come.
Progress = Callable[[Sequence[Any], str], Iterable[Any]]


def region(world: EndlessWorld, center: HexPos, radius: int, progress: Progress) -> Land:
    """Hexes beyond the radius have the terrain `growth.none`."""
    if not 0 <= radius <= LARGEST_RADIUS:
        raise UserError(f"The radius must be from 0 to {LARGEST_RADIUS}, not {radius}.")
    if center.distance(HexPos(0, 0)) > FURTHEST_CENTER:
        raise UserError(f"The centre must be within {FURTHEST_CENTER:,} hexes of 0,0.")
    side = 2 * radius + 1
    whole = Land(world.seed, world.growth, center - HexPos(radius, radius), np.empty((side, side), np.uint8), {})
    for q, r in progress(list(product(range(0, side, _BLOCK), repeat=2)), "Growing"):
        block = world.generate(whole.corner + HexPos(q, r), min(_BLOCK, side - q), min(_BLOCK, side - r))
        whole.terrain[q : q + _BLOCK, r : r + _BLOCK] = block.terrain
        for kind, by_hex in block.attached.items():
            within = {pos: component for pos, component in by_hex.items() if pos.distance(center) <= radius}
            whole.attached.setdefault(kind, {}).update(within)
    steps = np.arange(-radius, radius + 1, dtype=np.int16)
    whole.terrain[abs(steps[:, None] + steps) > radius] = world.growth.none
    return whole
