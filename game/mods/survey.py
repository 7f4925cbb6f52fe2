"""Samples the world that some rules generate: its terrains and sites, and the climates that no terrain covers.

The sampled hexes are always the same, so a report changes only when the rules do.
"""

import dataclasses
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from components import HexPos, River, Road, Site
from components.rules import Rules, WorldRule
from game.spec import current_spec
from game.toml_files import format_key
from systems.core.registries import GenerationPasses
from systems.generation.endless import EndlessWorld, grow_block
from systems.generation.growth import GrowthModel
from systems.terrain.climate import build_climate
from systems.terrain.land import BLOCK_SIZE, Floats, Ints, Mask

SURVEY_SEED = "survey"
# The modder is warned if more than this share of the world gets the fallback terrain because nothing else fits.
MAX_FALLBACK_SHARE = 0.05
_SURVEYED_BLOCKS = 40
_MAX_SURVEYED_SEEDS = 8
_MIN_SAMPLED_RADIUS = 100
_ENDLESS_SAMPLE_RANGE = 400_000
_CLIMATE_SAMPLES = 40_000
_BAN_SAMPLE_BLOCKS = 16
_BAN_SAMPLE_SIDE = 16
_MAX_GAPS_SEARCHED = 20
_MAX_GAPS_SHOWN = 5

# For each climate field, its values at all the sampled hexes.
Climates = dict[str, Floats]


def sampled_area(rules: Rules) -> WorldRule:
    """Returns the part of the world from which samples are taken, which is normally the whole world.

    If an endless world has a latitude or a radial field, only its middle is sampled, because far from hex 0,0 such a
    field is 1 everywhere.
    """
    scales = [field.scale for field in rules.field.values() if field.shape in ("latitude", "radial")]
    if rules.world.is_finite or not scales:
        return rules.world
    return WorldRule.model_construct(radius=max(_MIN_SAMPLED_RADIUS, math.ceil(1.25 * max(scales))))


def sampled_block_corners(rules: Rules, max_count: int, side: int) -> list[HexPos]:
    """Returns the corners of square blocks of hexes, from all over the world.

    In a finite area the blocks do not overlap, and they cover the whole area if `max_count` blocks are enough.
    """
    rng = np.random.default_rng(0)
    area = sampled_area(rules)
    if not area.is_finite:
        coordinates = rng.integers(-_ENDLESS_SAMPLE_RANGE, _ENDLESS_SAMPLE_RANGE, (max_count, 2))
        return [HexPos(q, r) for q, r in coordinates.tolist()]
    area_corner, (width, height) = area.box
    q_starts = _block_starts(area_corner.q, width, side)
    r_starts = _block_starts(area_corner.r, height, side)
    offsets = np.arange(side)
    corners: list[HexPos] = []
    # A large area has millions of blocks, so their numbers are shuffled and their corners are never listed.
    for block_number in rng.permutation(len(q_starts) * len(r_starts)):
        if len(corners) == max_count:
            break
        q_index, r_index = divmod(block_number, len(r_starts))
        q, r = q_starts[q_index], r_starts[r_index]
        if area.holds(offsets[:, None] + q, offsets + r).any():
            corners.append(HexPos(q, r))
    return corners


def _block_starts(first: int, length: int, side: int) -> range:
    """Returns the first coordinate of each block that is needed to cover `length` hexes along one axis."""
    # The blocks are aligned as in the game, with hex 0,0 in the middle of a block.
    start = first - (first + side // 2) % side
    return range(start, first + length, side)


def sampled_climates(rules: Rules) -> Climates:
    """Returns the value of each climate field at many hexes.

    A field's noise is uniform and independent of the other fields, so random numbers can stand in for the noise.
    Shapes and mixes are then applied as in the game.
    """
    rng = np.random.default_rng(0)
    qs, rs = _random_hexes(sampled_area(rules), rng)
    return build_climate(lambda _: rng.random(_CLIMATE_SAMPLES, np.float32), rules, qs, rs, rules.field)


def _random_hexes(area: WorldRule, rng: np.random.Generator) -> tuple[Ints, Ints]:
    if area.size:
        columns, rows = (rng.integers(side, size=_CLIMATE_SAMPLES) - side // 2 for side in area.size)
        return (columns, rows - columns // 2) if area.orientation == "flat" else (columns - rows // 2, rows)
    radius = area.radius or 0
    # A hexagon fills three quarters of its bounding box, so twice as many draws leave enough hexes inside it.
    qs, rs = rng.integers(-radius, radius + 1, (2, 2 * _CLIMATE_SAMPLES))
    inside = np.flatnonzero(abs(qs + rs) <= radius)[:_CLIMATE_SAMPLES]
    return qs[inside], rs[inside]


@dataclass
class Survey:
    """The number of hexes with each terrain, site, river and road in a sample of the world."""

    seed_count: int
    hex_count: int = 0
    terrain: Counter[str] = dataclasses.field(default_factory=Counter)
    sites: Counter[str] = dataclasses.field(default_factory=Counter)
    river_hexes: int = 0
    road_hexes: int = 0


def survey_world(world: EndlessWorld, passes: GenerationPasses) -> Survey:
    """Generates and counts a sample of the world. A small world is sampled with several seeds, to even out luck."""
    rules = world.growth.rules
    area = sampled_area(rules)
    corners = sampled_block_corners(rules, _SURVEYED_BLOCKS, BLOCK_SIZE)
    survey = Survey(seed_count=min(_MAX_SURVEYED_SEEDS, _SURVEYED_BLOCKS // len(corners)))
    other_worlds = [EndlessWorld(world.seed + "+" * number, rules, passes) for number in range(1, survey.seed_count)]
    for sampled_world, corner in product([world, *other_worlds], corners):
        land = sampled_world.land_at(corner)
        in_area = np.broadcast_to(area.holds(*land.coordinates), land.shape)
        counts = np.bincount(land.terrain[in_area], minlength=world.growth.none).tolist()
        survey.hex_count += sum(counts)
        survey.terrain.update(dict(zip(world.growth.ids, counts, strict=True)))
        survey.sites.update(site.id for pos, site in land.attached.get(Site, {}).items() if area.holds(*pos))
        survey.river_hexes += sum(1 for pos in land.attached.get(River, {}) if area.holds(*pos))
        survey.road_hexes += sum(1 for pos in land.attached.get(Road, {}) if area.holds(*pos))
    return survey


class FallbackShares(NamedTuple):
    """The shares of the world that get the fallback terrain because no other terrain fits, by cause."""

    # No terrain grows in the climate of these hexes.
    uncovered_climate: float
    # Some terrain suits the climate of these hexes, but `never_beside` forbids it there.
    banned: float


def fallback_shares(rules: Rules) -> FallbackShares:
    if rules.world.deck:
        return FallbackShares(0.0, 0.0)
    growth = GrowthModel(rules)
    uncovered = _uncovered_climates(growth, sampled_climates(rules))
    return FallbackShares(float(uncovered.mean()), _banned_share(growth) if growth.bans.any() else 0.0)


def fallback_warning(rules: Rules) -> str | None:
    share = sum(fallback_shares(rules))
    if share <= MAX_FALLBACK_SHARE:
        return None
    return (
        f"No terrain fits {share:.0%} of the world, so the fallback ({rules.fallback}) fills it. "
        f"See `{current_spec().command} check`."
    )


def _banned_share(growth: GrowthModel) -> float:
    is_banned: list[bool] = []
    for corner in sampled_block_corners(growth.rules, _BAN_SAMPLE_BLOCKS, _BAN_SAMPLE_SIDE):
        land = grow_block(SURVEY_SEED, growth, corner, _BAN_SAMPLE_SIDE, _BAN_SAMPLE_SIDE)
        can_grow = _can_grow(growth, land.climate, land.terrain.shape)
        was_forced = (land.terrain.ravel() == growth.fallback) & ~can_grow[:, growth.fallback]
        is_banned += (was_forced & can_grow.any(axis=1))[land.in_world.ravel()].tolist()
    return sum(is_banned) / max(1, len(is_banned))


def _uncovered_climates(growth: GrowthModel, climates: Climates) -> Mask:
    """Returns a mask of the sampled climates in which no terrain can grow."""
    return np.asarray(~_can_grow(growth, climates, (_CLIMATE_SAMPLES,)).any(axis=1))


def _can_grow(growth: GrowthModel, climates: Climates, shape: tuple[int, ...]) -> Mask:
    """Returns a mask with a row for each hex and a column for each terrain."""
    # The last weight belongs to the index that means "no terrain".
    return growth.suited(climates, shape) & (growth.weight[:-1] > 0)


class _Range(NamedTuple):
    """A range of values of one climate field, including both ends."""

    low: float
    high: float


# A range for each of some climate fields, such as a terrain's `where`. A field that is left out may have any value.
_ClimateBox = dict[str, _Range]


@dataclass(frozen=True)
class _GapFix:
    """A way to close a gap in the climates: give `terrain` the `widened` ranges. `gap` describes the gap itself."""

    terrain: str
    gap: tuple[tuple[str, _Range], ...]
    widened: tuple[tuple[str, _Range], ...]


def climate_gaps(rules: Rules) -> Iterator[str]:
    """Describes the largest climates that no terrain covers, each with its share of the world and a way to close it."""
    if rules.world.deck:
        return
    terrain_boxes = {}
    for name, terrain in rules.terrain.items():
        if terrain.inside is None and terrain.weight > 0:
            terrain_boxes[name] = {field: _Range(*limits) for field, limits in terrain.where.items()}
    if not terrain_boxes:
        yield "100.00% of the world: every climate. Give some terrain a `weight` above 0."
        return
    climates = sampled_climates(rules)
    uncovered = _uncovered_climates(GrowthModel(rules), climates)
    unexplained = uncovered.copy()
    shares: dict[_GapFix, float] = {}
    for _ in range(_MAX_GAPS_SEARCHED):
        if not unexplained.any():
            break
        gap_box = _empty_box_around(int(unexplained.argmax()), climates, list(terrain_boxes.values()))
        in_gap = unexplained & _is_in_box(gap_box, climates)
        fix = _best_fix(gap_box, in_gap, ~uncovered, climates, terrain_boxes)
        shares[fix] = shares.get(fix, 0) + float(in_gap.mean())
        unexplained &= ~in_gap
    for fix in sorted(shares, key=lambda fix: -shares[fix])[:_MAX_GAPS_SHOWN]:
        yield f"{shares[fix]:6.2%} of the world: {_describe_fix(fix, rules)}"


def _empty_box_around(sample: int, climates: Climates, terrain_boxes: list[_ClimateBox]) -> _ClimateBox:
    """Grows a box around one uncovered climate, along one field at a time, until it meets some terrain's box."""
    # Converting through text turns the 32-bit value nearest to 0.3 into the 0.3 that a rules file has.
    point = {field: float(str(values[sample])) for field, values in climates.items()}
    box = {field: _Range(value, value) for field, value in point.items()}

    def overlaps_box(field: str, limits: _Range) -> bool:
        # A shaped field has many hexes exactly at the end of a terrain's range, and the terrain covers those hexes.
        contains_point = limits.low <= point[field] <= limits.high
        return contains_point or (box[field].low < limits.high and limits.low < box[field].high)

    for field, value in point.items():
        obstacles = []
        for where in terrain_boxes:
            if field in where and all(overlaps_box(other, where[other]) for other in where if other != field):
                obstacles.append(where[field])
        low = max((obstacle.high for obstacle in obstacles if obstacle.high <= value), default=0)
        high = min((obstacle.low for obstacle in obstacles if obstacle.low >= value), default=max(1, value))
        box[field] = _Range(low, high)
    return box


def _best_fix(
    gap_box: _ClimateBox, in_gap: Mask, covered: Mask, climates: Climates, terrain_boxes: dict[str, _ClimateBox]
) -> _GapFix:
    """Chooses which terrain to widen over a gap. The best terrain gains the least land that is covered already."""
    gap_extent = {field: _Range(values[in_gap].min(), values[in_gap].max()) for field, values in climates.items()}
    costs = {}
    for terrain, where in terrain_boxes.items():
        widened = {}
        for field, limits in where.items():
            low = gap_box[field].low if gap_extent[field].low < np.float32(limits.low) else limits.low
            high = gap_box[field].high if gap_extent[field].high > np.float32(limits.high) else limits.high
            if _Range(low, high) != limits:
                widened[field] = _Range(low, high)
        gained = _is_in_box(where | widened, climates) & ~_is_in_box(where, climates)
        # If one field alone keeps the terrain out, naming the other fields would send the modder to the wrong key.
        named_fields = widened if len(widened) == 1 else gap_box
        gap = tuple((field, gap_box[field]) for field in named_fields)
        costs[_GapFix(terrain, gap, tuple(widened.items()))] = (np.count_nonzero(gained & covered), len(widened))
    return min(costs, key=lambda fix: costs[fix])


def _is_in_box(box: _ClimateBox, climates: Climates) -> Mask:
    is_inside = np.ones(_CLIMATE_SAMPLES, bool)
    for field, limits in box.items():
        is_inside &= (climates[field] >= limits.low) & (climates[field] <= limits.high)
    return is_inside


def _describe_fix(fix: _GapFix, rules: Rules) -> str:
    ranges = []
    for field, limits in fix.gap:
        whole_range = _Range(*rules.field[field].range)
        clipped = _Range(max(limits.low, whole_range.low), min(limits.high, whole_range.high))
        if clipped != whole_range or len(fix.gap) == 1:
            ranges.append(f"{field} {clipped.low:g} to {clipped.high:g}")
    settings = [
        f"{format_key(('terrain', fix.terrain, 'where', field))} = [{limits.low:.10g}, {limits.high:.10g}]"
        for field, limits in fix.widened
    ]
    climate = ", ".join(ranges) or "every climate"
    if len(fix.widened) == 1:
        climate += f", on land that otherwise suits {fix.terrain}"
    return f"{climate}. Add a terrain for it, or set {' and '.join(settings)}."
