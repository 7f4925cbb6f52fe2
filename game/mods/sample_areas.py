"""Chooses the land that `hexfarer check` generates, so that a small sample is true to the whole world.

Rivers and roads need a margin of about a hundred hexes round any generated land, so a few large areas cost far less
than many small ones. A few random areas would miss whole climates, though. So the climate of many areas is probed,
which is cheap, and those areas are chosen that together come closest to the climate of all.
"""

import math
from typing import NamedTuple

import numpy as np

from components import HexPos
from components.rules import Rules, WorldRule
from systems.generation.growth import GrowthModel
from systems.terrain.climate import sample_climate
from systems.terrain.land import BLOCK_SIZE, Floats, Ints, Mask, in_climate

_MIN_SAMPLED_RADIUS = 100
_ENDLESS_SAMPLE_RANGE = 400_000
# A finite world is sampled whole if its bounding box has no more hexes than this.
_MAX_WHOLE_WORLD = 200_000
_AREA_SIDE = 3 * BLOCK_SIZE
_CANDIDATE_AREAS = 128
_PROBE_STEP = 16
_MIN_SAMPLED_HEXES = 100_000
_MAX_AREAS = 16
# More areas are added while the sample's mismatch is above this. See `_mismatch`.
_MAX_MISMATCH = 0.02


class Area(NamedTuple):
    """A parallelogram of hexes."""

    corner: HexPos
    shape: tuple[int, int]

    def holds(self, qs: Ints, rs: Ints) -> Mask:
        """Returns a mask of those hexes that lie in the area."""
        q_steps = qs - self.corner.q
        r_steps = rs - self.corner.r
        return (q_steps >= 0) & (q_steps < self.shape[0]) & (r_steps >= 0) & (r_steps < self.shape[1])


def sampled_region(rules: Rules) -> WorldRule:
    """Returns the part of the world from which samples are taken, which is normally the whole world.

    If an endless world has a climate field with the shape "latitude" or "radial", only the region around hex 0,0 is
    sampled. Far from that hex, such a field has the value 1 everywhere.
    """
    scales = [field.scale for field in rules.field.values() if field.shape in ("latitude", "radial")]
    if rules.world.is_finite or not scales:
        return rules.world
    return WorldRule.model_construct(radius=max(_MIN_SAMPLED_RADIUS, math.ceil(1.25 * max(scales))))


def whole_region(rules: Rules) -> Area | None:
    """Returns the area that holds all of the sampled region, or None if the region is too large to generate whole."""
    region = sampled_region(rules)
    if not region.is_finite:
        return None
    area = Area(*region.box)
    return area if math.prod(area.shape) <= _MAX_WHOLE_WORLD or rules.whole_world_keys else None


def sampled_block_corners(rules: Rules, max_count: int, side: int) -> list[HexPos]:
    """Picks up to `max_count` blocks of `side` by `side` hexes from all over the world, and returns their first hexes.

    In a finite region the blocks do not overlap, and they cover the whole region if `max_count` blocks are enough.
    """
    rng = np.random.default_rng(0)
    region = sampled_region(rules)
    if not region.is_finite:
        coordinates = rng.integers(-_ENDLESS_SAMPLE_RANGE, _ENDLESS_SAMPLE_RANGE, (max_count, 2))
        return [HexPos(_block_start(q, side), _block_start(r, side)) for q, r in coordinates.tolist()]
    first, (width, height) = region.box
    q_starts = range(_block_start(first.q, side), first.q + width, side)
    r_starts = range(_block_start(first.r, side), first.r + height, side)
    offsets = np.arange(side)
    corners: list[HexPos] = []
    # A large region has millions of blocks, so only their indexes are shuffled, and each position is computed when
    # needed.
    for block_number in rng.permutation(len(q_starts) * len(r_starts)):
        if len(corners) == max_count:
            break
        q_index, r_index = divmod(block_number, len(r_starts))
        q, r = q_starts[q_index], r_starts[r_index]
        if region.holds(offsets[:, None] + q, offsets + r).any():
            corners.append(HexPos(q, r))
    return corners


def _block_start(coordinate: int, side: int) -> int:
    """Returns the first coordinate of the block that holds this one. As in world generation, 0 lies in a middle."""
    return coordinate - (coordinate + side // 2) % side


def typical_areas(seed: str, growth: GrowthModel) -> list[Area]:
    """Returns a few areas of a large world that together have its mix of climates, including the rare ones."""
    corners = sampled_block_corners(growth.rules, _CANDIDATE_AREAS, _AREA_SIDE)
    probes = _probe(seed, growth, corners)
    whole = probes.sum(axis=0)
    chosen: list[int] = []
    while len(chosen) < min(_MAX_AREAS, len(corners)):
        with_each = probes[chosen].sum(axis=0) + probes
        mismatches = _mismatch(with_each, whole)
        mismatches[chosen] = np.inf
        best = int(mismatches.argmin())
        chosen.append(best)
        hex_count = with_each[best, 0] * _PROBE_STEP**2
        if hex_count >= _MIN_SAMPLED_HEXES and mismatches[best] <= _MAX_MISMATCH:
            break
    return [Area(corners[index], (_AREA_SIDE, _AREA_SIDE)) for index in chosen]


def _probe(seed: str, growth: GrowthModel, corners: list[HexPos]) -> Floats:
    """Reads the climate at a grid of points in each area, and returns counts of those points, by [area, column].

    Column 0 counts all points in the world. Then comes a column for each terrain, with the points that it may expect
    to get by its weight, and one for each rule with a `where` of its own, with the points that suit it.
    """
    rules = growth.rules
    offsets = np.arange(_PROBE_STEP // 2, _AREA_SIDE, _PROBE_STEP)
    first_qs, first_rs = np.array(corners).T[:, :, None, None]
    qs, rs = (axis.ravel() for axis in np.broadcast_arrays(first_qs + offsets[:, None], first_rs + offsets))
    climate = sample_climate(seed, rules, qs, rs)

    weights = growth.suited(climate, qs.shape) * growth.weight[:-1]
    weights[~weights.any(axis=1), growth.fallback] = 1
    columns = [np.ones(qs.shape), *(weights / weights.sum(axis=1, keepdims=True)).T]
    wheres = [terrain.where for terrain in rules.terrain.values() if terrain.inside is not None]
    wheres += [site.where for site in rules.site.values()]
    wheres += [change.where for change in rules.change.values()]
    columns += [in_climate(where, climate, qs.shape) for where in wheres if where]
    in_region = np.array(columns) * sampled_region(rules).holds(qs, rs)
    counts: Floats = in_region.reshape(len(columns), len(corners), -1).sum(axis=2).T
    return counts


def _mismatch(samples: Floats, whole: Floats) -> Floats:
    """Returns how unlike the whole world each sample is, given their counts as `_probe` returns them.

    Comparing the square roots of the shares (Hellinger's distance) makes a rare terrain matter nearly as much as a
    common one. A sample that lacks something altogether is never good enough.
    """
    shares = samples / np.maximum(1, samples[:, :1])
    distances = np.square(np.sqrt(shares) - np.sqrt(whole / whole[0])).sum(axis=1)
    lacking = ((samples == 0) & (whole > 0)).sum(axis=1)
    mismatches: Floats = distances + _MAX_MISMATCH * lacking
    return mismatches
