"""Measures a world's shape. `uv run python -m tests.support.geography` prints the figures of docs/generation.md."""

import sys
from collections import Counter
from itertools import islice

import numpy as np

from components import HexPos, River, Road, Site
from components.grid import DIRECTIONS, flood
from tests.support.worlds import world_of

# A body of water of fewer hexes is a puddle, and no lake.
SMALLEST_LAKE = 7
# Rivers that rise within the radius are followed this far beyond it.
BEYOND = 64


def measure(world, radius):
    """Counts within a radius of the origin."""
    side = 2 * (radius + BEYOND) + 1
    land = world.generate(HexPos(-radius - BEYOND, -radius - BEYOND), side, side)
    qs, rs = land.coordinates
    within = np.maximum(np.maximum(abs(qs), abs(rs)), abs(qs + rs)) <= radius
    water, rivers = land.matches("water"), land.attached[River]
    by_water = land.around(water).any(axis=0)
    beaches, villages = (land.matches(word) & within for word in ("beach", "village"))
    counts = Counter(
        hexes=within.sum(),
        land=(within & ~water).sum(),
        largest=largest_patch(land, within & ~water),
        river_hexes=(land.matches("river") & within).sum(),
        beaches=beaches.sum(),
        wet_beaches=(beaches & by_water).sum(),
        cold_beaches=(beaches & (land.climate["temperature"] < 0.25)).sum(),
        villages=villages.sum(),
        wet_villages=(villages & (by_water | land.around(land.matches("river")).any(axis=0))).sum(),
        joined_villages=(villages & land.matches("road")).sum(),
        bridges=sum(within[pos - land.corner] for pos in land.attached.get(Road, {}).keys() & rivers.keys()),
        sites=sum(within[pos - land.corner] for pos in land.attached[Site]),
    )
    for pos, river in rivers.items():
        # A spring adds one to the flow that its hex gets from upstream.
        if within[pos - land.corner] and river.flow > sum(
            rivers[pos + DIRECTIONS[each]].flow for each in river.inflows
        ):
            while rivers[pos].outflow is not None:
                pos += DIRECTIONS[rivers[pos].outflow]
            body = flood(pos, lambda near: land.holds(near) and water[near - land.corner])
            counts["springs"] += 1
            counts["springs_to_water"] += (
                water[pos - land.corner] and len(list(islice(body, SMALLEST_LAKE))) == SMALLEST_LAKE
            )
    return counts


def largest_patch(land, mask):
    left, largest = set(land.hexes(mask)), 0
    while len(left) > largest:
        patch = list(flood(min(left), left.__contains__))
        left.difference_update(patch)
        largest = max(largest, len(patch))
    return largest


SHARES = {
    "Land": ("land", "hexes"),
    "Land in the largest landmass": ("largest", "land"),
    "Springs that reach a sea or a lake": ("springs_to_water", "springs"),
    "Beaches that touch water": ("wet_beaches", "beaches"),
    "Beaches on cold coasts": ("cold_beaches", "beaches"),
    "Villages beside water or a river": ("wet_villages", "villages"),
    "Villages on a road": ("joined_villages", "villages"),
}

if __name__ == "__main__":
    worlds = [measure(world_of(*sys.argv[1:], seed=str(seed)), 200) for seed in range(1, 11)]
    total = sum(worlds, Counter())
    for title, (part, whole) in SHARES.items():
        each = [counts[part] / counts[whole] for counts in worlds]
        print(f"| {title} | {total[part] / total[whole]:.1%} | {min(each):.1%} to {max(each):.1%} |")
    for key in ("river_hexes", "bridges", "villages", "sites"):
        each = [counts[key] for counts in worlds]
        print(f"| {key} | {total[key] / len(worlds):,.0f} | {min(each):,} to {max(each):,} |")
