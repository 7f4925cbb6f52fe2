"""Thins out candidate hexes for the keys `spacing` and `count`, which sites and `[change]` rules share."""

import math

import numpy as np

from components.errors import UserError
from components.rules import PlaceTest
from systems.core.randomness import ROLL_BITS
from systems.terrain.land import Floats, HexBlock, Ints, Mask, hex_lengths
from systems.terrain.places import place_conditions

# If two competing hexes have equal rolls, their coordinates modulo this number break the tie.
_TIE_BREAK_SIDE = 64
# If a `count` does not fit at one distance, the next distance to try is this fraction of it.
_DISTANCE_STEP = 0.85


def lowest_rolls_within(land: HexBlock, candidates: Mask, rolls: Floats, radius: int) -> Mask:
    """Thins out a mask of candidate hexes: keeps those whose roll is the lowest of all candidates within `radius`."""
    indices = np.flatnonzero(candidates)
    q_indices, r_indices = np.divmod(indices, land.shape[1])
    tie_breaks = (q_indices + land.corner.q) % _TIE_BREAK_SIDE * _TIE_BREAK_SIDE
    tie_breaks += (r_indices + land.corner.r) % _TIE_BREAK_SIDE
    sort_keys = (rolls.take(indices) * 2**ROLL_BITS).astype(np.int64) * _TIE_BREAK_SIDE**2 + tie_breaks
    # Each roll is replaced by its rank among the rolls. Ranks fit a smaller integer type, which makes `within` faster.
    ranks = np.full(land.shape, len(indices), np.min_scalar_type(len(indices)))
    ranks.flat[indices] = np.unique(sort_keys, return_inverse=True)[1]
    lowest: Mask = candidates & (ranks == land.within(ranks, radius, np.minimum))
    return lowest


def choose_exactly(
    land: HexBlock, key: str, test: PlaceTest, candidates: Mask, rolls: Floats, count: int, spacing: int
) -> Mask:
    """Returns `count` of the candidate hexes, spread out and at least `spacing` apart. Low rolls are preferred.

    `land` must hold the whole world. If there is no such choice, a UserError says how to loosen the rule `key`, whose
    conditions are `test`.
    """
    indices = np.flatnonzero(candidates)
    indices = indices[rolls.take(indices).argsort(kind="stable")]
    qs, rs = np.divmod(indices, land.shape[1])
    # The search starts from the distance at which the hexes would cover the whole world evenly.
    even_distance = math.isqrt(land.rules.world.hex_count // max(count, 1))
    best: list[int] = []
    for distance in _falling_distances(even_distance, spacing):
        for is_packed in (False, True):
            best = max(best, _pick_apart(qs, rs, count, distance, is_packed), key=len)
            if len(best) == count:
                chosen = np.zeros(land.shape, bool)
                chosen.put(indices[best], True)
                return chosen

    problem = f'{key}: `count` is {count}, but with the seed "{land.seed}",'
    suiting = {0: "no place suits", 1: "1 place suits"}.get(len(indices), f"{len(indices):,} places suit")
    if len(indices) >= count:
        cause = f"{suiting}, and only {len(best)} of them could be kept {spacing} apart"
        raise UserError(f"{problem} {cause}. Lower `spacing` or `count`.")
    raise UserError(f"{problem} {suiting}. {_advice(land, test, count)}")


def _falling_distances(first: int, last: int) -> list[int]:
    distances = []
    while first > last:
        distances.append(first)
        first = int(first * _DISTANCE_STEP)
    return [*distances, last]


def _pick_apart(qs: Ints, rs: Ints, count: int, distance: int, is_packed: bool) -> list[int]:
    """Returns the indices of up to `count` hexes that are at least `distance` apart.

    Each pick is the first hex that is still free. With `is_packed` it is the free hex nearest to the last pick, which
    looks less natural but wastes less room.
    """
    picked: list[int] = []
    free = np.arange(len(qs))
    gaps = np.zeros_like(free)
    while len(free) and len(picked) < count:
        pick = int(free[gaps.argmin() if is_packed else 0])
        picked.append(pick)
        gaps = hex_lengths(qs[free] - qs[pick], rs[free] - rs[pick])
        free = free[gaps >= distance]
        gaps = gaps[gaps >= distance]
    return picked


def _advice(land: HexBlock, test: PlaceTest, count: int) -> str:
    """Returns a sentence that names the condition of a place test which the fewest hexes of the world meet."""
    in_world = land.rules.world.holds(*land.coordinates)
    conditions = list(place_conditions(test, land))
    passing = in_world & np.all([condition.holds for condition in conditions], axis=0)
    if passing.sum() >= count:
        cause = "are taken by rivers, dealt tiles or other rules, or cannot be walked on"
        return f"The other hexes that pass its test {cause}. Lower `count`, or loosen `on`."
    if not conditions:
        return "Lower `count`, or make the world larger."
    rarest = min(conditions, key=lambda condition: (condition.holds & in_world).sum())
    return f"Lower `count`, or loosen `{rarest.key}`, which needs {rarest.text}."
