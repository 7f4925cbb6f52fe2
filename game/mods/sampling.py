"""Where to look for a fair sample of a world, whatever its shape. The places are always the same."""

import math

import numpy as np

from components import HexPos
from components.rules import Rules, WorldRule
from systems.terrain.block import Floats, Ints
from systems.terrain.climate import climate_from

CLIMATES = 40_000
_LEAST_RADIUS = 100


def sampled_area(rules: Rules) -> WorldRule:
    """All of the world. But far from 0,0 a latitude or a radial field is 1 everywhere, so with one it is the middle."""
    scales = [rule.scale for rule in rules.field.values() if rule.shape in ("latitude", "radial")]
    if rules.world.is_finite or not scales:
        return rules.world
    return WorldRule.model_construct(radius=max(_LEAST_RADIUS, math.ceil(1.25 * max(scales))))


def sampled_corners(rules: Rules, most: int, side: int) -> list[HexPos]:
    """Of square blocks. In a finite area they do not overlap, and they cover it if so many can."""
    area = sampled_area(rules)
    if not area.is_finite:
        return [HexPos(q, r) for q, r in np.random.default_rng(0).integers(-400_000, 400_000, (most, 2)).tolist()]
    corner, (across, up) = area.box
    # Hex 0,0 is in the middle of a block, as it is in the game's own.
    qs, rs = (
        np.arange((first + side // 2) // side, (first + length - 1 + side // 2) // side + 1) * side - side // 2
        for first, length in zip(corner, (across, up), strict=True)
    )
    steps = np.arange(side)
    corners: list[HexPos] = []
    for place in np.random.default_rng(0).permutation(len(qs) * len(rs)):
        q, r = int(qs[place // len(rs)]), int(rs[place % len(rs)])
        if len(corners) == most:
            break
        if area.holds(steps[:, None] + q, steps + r).any():
            corners.append(HexPos(q, r))
    return corners


def sampled_climates(rules: Rules) -> dict[str, Floats]:
    """Each field's own noise is even and independent, so it is drawn by lot. Shapes and mixes then apply as ever."""
    rng, area = np.random.default_rng(0), sampled_area(rules)
    qs, rs = _places_in(area, rng)
    return climate_from(lambda _: rng.random(CLIMATES, np.float32), rules, qs, rs, rules.field)


def _places_in(area: WorldRule, rng: np.random.Generator) -> tuple[Ints, Ints]:
    if area.size:
        columns, rows = (rng.integers(side, size=CLIMATES) - side // 2 for side in area.size)
        return (columns, rows - columns // 2) if area.orientation == "flat" else (columns - rows // 2, rows)
    radius = area.radius or 0
    # A hexagon fills three quarters of its box.
    qs, rs = rng.integers(-radius, radius + 1, (2, 2 * CLIMATES))
    inside = np.flatnonzero(abs(qs + rs) <= radius)[:CLIMATES]
    return qs[inside], rs[inside]
