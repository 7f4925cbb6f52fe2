"""Deals the terrains of `world.deck` like shuffled cards to the hexes round 0,0, so that each has an exact count."""

import math
from functools import lru_cache

import numpy as np

from components import HexPos
from components.rules import Rules, WorldRule
from systems.core.randomness import hex_rolls
from systems.terrain.land import Indices, Ints, Land, Mask, TerrainPalette, hex_lengths


def dealt_terrains(seed: str, palette: TerrainPalette, qs: Ints, rs: Ints) -> Indices:
    """Returns the index of the terrain that is dealt to each hex, or `palette.none` for a hex that is dealt none."""
    if not palette.rules.world.deck:
        return np.full(np.broadcast_shapes(qs.shape, rs.shape), palette.none, np.uint8)
    corner, dealt = _deal(seed, palette.rules)
    q_count, r_count = dealt.shape
    q = qs - corner.q
    r = rs - corner.r
    is_inside = (q >= 0) & (q < q_count) & (r >= 0) & (r < r_count)
    return np.where(is_inside, dealt[q.clip(0, q_count - 1), r.clip(0, r_count - 1)], np.uint8(palette.none))


def dealt_mask(land: Land) -> Mask:
    """Returns a mask of the hexes that are dealt a terrain. No generation pass of the engine alters that terrain."""
    mask: Mask = dealt_terrains(land.seed, land.palette, *land.coordinates) != land.palette.none
    return mask


@lru_cache(maxsize=2)
def _deal(seed: str, rules: Rules) -> tuple[HexPos, Indices]:
    """Returns the dealt terrains of a parallelogram that holds the whole deck, and that parallelogram's corner."""
    world = rules.world
    area = world if world.is_finite else WorldRule.model_construct(radius=math.isqrt(world.deck_size // 3) + 1)
    corner, (q_count, r_count) = area.box
    qs = np.arange(q_count)[:, None] + corner.q
    rs = np.arange(r_count) + corner.r
    hexes = np.flatnonzero(area.holds(qs, rs))
    if len(hexes) > world.deck_size:
        # The rings round 0,0 are filled in turn. Random rolls decide which hexes of the last ring get a tile.
        rings = hex_lengths(qs, rs).take(hexes)
        nearest_first = np.lexsort((hex_rolls(seed, "deck rim", qs, rs).take(hexes), rings))
        hexes = hexes[nearest_first[: world.deck_size]]
    shuffled_hexes = hexes[hex_rolls(seed, "deck", qs, rs).take(hexes).argsort(kind="stable")]

    terrain_ids = list(rules.terrain)
    # The terrains are sorted, so that their order in the rules file does not affect the deal.
    terrains = sorted(world.deck)
    cards = np.repeat([terrain_ids.index(terrain) for terrain in terrains], [world.deck[name] for name in terrains])
    dealt = np.full((q_count, r_count), len(terrain_ids), np.uint8)
    dealt.put(shuffled_hexes, cards)
    return corner, dealt
