"""The order-free driver: every hex is born in one of nine waves, from a neighbour of an earlier one."""

from itertools import accumulate

import numpy as np

from components import HexPos
from components.features import BirthContext
from components.grid import DIRECTIONS
from systems.generation.growth import Growth
from systems.terrain.block import Floats, Indices, Ints, Mask
from systems.terrain.climate import sample_climate
from systems.terrain.land import Land

WAVES = 9
# A chain of parents is one step shorter than there are waves.
REACH = WAVES - 1


def grow_block(seed: str, growth: Growth, corner: HexPos, across: int, up: int) -> Land:
    """The terrain pass. A hex comes out the same in any block that holds it."""
    shape = (across + 2 * REACH, up + 2 * REACH)
    land = Land(seed, growth, corner - HexPos(REACH, REACH), np.full(shape, growth.none, np.uint8), {})
    land.climate = sample_climate(seed, growth.rules, *land.coordinates)
    if deck := growth.deck(seed):
        land.terrain = deck.at(*land.coordinates)
        return land.trimmed(REACH)
    suited = growth.suited(land.climate, shape)
    waves = _waves(land).ravel()
    parent_rolls, change_rolls, pick_rolls = (land.rolls(name).ravel() for name in ("parent", "change", "pick"))
    terrain = land.terrain.ravel()
    steps = np.array([[step.q * shape[1] + step.r] for step in DIRECTIONS])
    for wave in range(WAVES):
        born = np.flatnonzero(waves == wave)
        neighbors: Indices = terrain.take(born + steps, mode="wrap")
        sides = pick_sides(neighbors != growth.none, parent_rolls[born])
        parents = neighbors[sides, np.arange(len(born))]
        fitting = growth.fitting(suited.take(born, axis=0), neighbors)
        terrain[born] = growth.choose(parents, fitting, change_rolls[born], pick_rolls[born])
    return land.trimmed(REACH)


def pick_sides(standing: Mask, rolls: Floats) -> Ints:
    """For each hex, one of the sides on which a tile stands (0 if there is none). `standing` is (6, hexes)."""
    counted = list(accumulate(standing.view(np.uint8)))
    place = (rolls * counted[-1]).astype(np.uint8)
    passed = np.sum([count <= place for count in counted], axis=0, dtype=np.uint8)
    return np.asarray(passed % 6, np.int64)


def birth_of(seed: str, growth: Growth, pos: HexPos) -> tuple[BirthContext, str]:
    """How the terrain pass came to a hex, and what it chose."""
    land = grow_block(seed, growth, pos - HexPos(1, 1), 3, 3)
    if growth.rules.world.deck:
        return BirthContext((None,) * 6, None), land.terrain_at(pos)
    waves = _waves(land)
    earlier = land.around(waves)[:, 1, 1] < waves[1, 1]
    beside = tuple(
        land.terrain_at(near) if stood else None for near, stood in zip(pos.neighbors(), earlier, strict=True)
    )
    side = int(pick_sides(earlier[:, None], land.rolls("parent")[1, 1:2])[0])
    return BirthContext(beside, side if earlier.any() else None), land.terrain_at(pos)


def _waves(land: Land) -> Indices:
    """Neighbours differ in (q - r) % 3, so they never share a wave. Beyond a finite world, no wave comes."""
    qs, rs = land.coordinates
    waves = (3 * (land.rolls("wave") * 3).astype(np.uint8) + (qs - rs) % 3).astype(np.uint8)
    return np.where(land.in_world, waves, np.uint8(WAVES))
