"""Finds the climates that no terrain covers, and how much of the world gets the fallback terrain for that reason.

The sampled climates are always the same, so a report changes only when the rules do.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from components.rules import Rules, WorldRule
from game.mods.sample_areas import sampled_block_corners, sampled_region
from game.spec import current_spec
from game.toml_files import format_key
from systems.generation.deck import dealt_mask
from systems.generation.endless import grow_block
from systems.generation.growth import GrowthModel
from systems.terrain.climate import build_climate
from systems.terrain.land import Floats, Ints, Mask, in_climate

# The fallback terrain grows where no other terrain fits. The modder is warned if it fills over this share of the world.
MAX_FALLBACK_SHARE = 0.05
_CLIMATE_SAMPLES = 40_000
_BAN_SAMPLE_SEED = "survey"
_BAN_SAMPLE_BLOCKS = 16
_BAN_SAMPLE_SIDE = 16
_MAX_GAPS_SEARCHED = 20
_MAX_GAPS_SHOWN = 5

# For each climate field, its values at all the sampled hexes.
Climates = dict[str, Floats]


def sampled_climates(rules: Rules) -> Climates:
    """Returns the value of each climate field at many random hexes.

    Each field's noise is uniformly distributed and independent of the others, so plain random numbers are used in its
    place. Each field's `shape` and `mix` are then applied as in world generation.
    """
    rng = np.random.default_rng(0)
    qs, rs = _random_hexes(sampled_region(rules), rng)
    return build_climate(lambda _: rng.random(_CLIMATE_SAMPLES, np.float32), rules, qs, rs, rules.field)


def _random_hexes(area: WorldRule, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Returns the q and r coordinates of random hexes in a finite area. An endless area gives only hex 0,0."""
    if area.size:
        columns, rows = (rng.integers(side, size=_CLIMATE_SAMPLES) - side // 2 for side in area.size)
        return (columns, rows - columns // 2) if area.orientation == "flat" else (columns - rows // 2, rows)
    radius = area.radius or 0
    # Points are drawn from the hexagonal area's bounding box, and a quarter of them fall outside the area. Drawing
    # twice as many as needed leaves enough inside.
    qs, rs = rng.integers(-radius, radius + 1, (2, 2 * _CLIMATE_SAMPLES))
    inside = np.flatnonzero(abs(qs + rs) <= radius)[:_CLIMATE_SAMPLES]
    return qs[inside], rs[inside]


class FallbackShares(NamedTuple):
    """The shares of the world that get the fallback terrain because no other terrain fits, split by the reason."""

    # The share of hexes whose climate suits no terrain.
    uncovered_climate: float
    # The share of hexes whose climate suits some terrain, but where `never_beside` forbids that terrain.
    banned: float


def fallback_shares(rules: Rules) -> FallbackShares:
    """Estimates how much of the world gets the fallback terrain. A hex dealt from `world.deck` never gets it."""
    world = rules.world
    if world.is_all_dealt:
        return FallbackShares(0.0, 0.0)
    growth = GrowthModel(rules)
    uncovered = float(_uncovered_climates(growth, sampled_climates(rules)).mean())
    banned = _banned_share(growth) if growth.bans.any() else 0.0
    return FallbackShares(uncovered * _grown_share(world), banned)


def _grown_share(world: WorldRule) -> float:
    """Returns the share of the world's hexes that are not dealt from its deck."""
    return 1 - world.deck_size / world.hex_count if world.is_finite else 1


def fallback_warning(rules: Rules) -> str | None:
    """Returns a warning if the fallback terrain fills too much of the world, and otherwise None."""
    share = sum(fallback_shares(rules))
    if share <= MAX_FALLBACK_SHARE:
        return None
    return (
        f"No terrain fits {share:.0%} of the world, so the fallback ({rules.fallback}) fills it. "
        f"See `{current_spec().command} check`."
    )


def _banned_share(growth: GrowthModel) -> float:
    """Estimates the share of hexes that get the fallback terrain because `never_beside` forbids all that would fit."""
    is_banned: list[bool] = []
    for corner in sampled_block_corners(growth.rules, _BAN_SAMPLE_BLOCKS, _BAN_SAMPLE_SIDE):
        land = grow_block(_BAN_SAMPLE_SEED, growth, corner, _BAN_SAMPLE_SIDE, _BAN_SAMPLE_SIDE)
        can_grow = _can_grow(growth, land.climate, land.terrain.shape)
        was_forced = (land.terrain.ravel() == growth.fallback) & ~can_grow[:, growth.fallback]
        was_forced &= ~dealt_mask(land).ravel()
        is_banned += (was_forced & can_grow.any(axis=1))[land.in_world.ravel()].tolist()
    return sum(is_banned) / max(1, len(is_banned))


def _uncovered_climates(growth: GrowthModel, climates: Climates) -> Mask:
    """Returns a mask of the sampled climates in which no terrain can grow."""
    return np.asarray(~_can_grow(growth, climates, (_CLIMATE_SAMPLES,)).any(axis=1))


def _can_grow(growth: GrowthModel, climates: Climates, shape: tuple[int, ...]) -> Mask:
    """Returns a mask with a row per hex and a column per terrain: True where the terrain can grow in that climate."""
    # `growth.weight` has one extra item at its end, which stands for "no terrain" and is left out here.
    return growth.suited(climates, shape) & (growth.weight[:-1] > 0)


class _Range(NamedTuple):
    """A range of values of one climate field, including both ends."""

    low: float
    high: float


# A box in climate space: a range of values for each climate field, as in a terrain's `where`. A field that is left out
# may have any value.
_ClimateBox = dict[str, _Range]


@dataclass(frozen=True)
class _GapFix:
    """A suggested fix for a gap, which is a range of climates in which no terrain grows.

    The fix is to set the `where` of `terrain` to the `widened` ranges. `gap` holds the gap's own ranges, for the
    report.
    """

    terrain: str
    gap: tuple[tuple[str, _Range], ...]
    widened: tuple[tuple[str, _Range], ...]


def climate_gaps(rules: Rules) -> Iterator[str]:
    """Yields a report line for each of the largest ranges of climate in which no terrain can grow.

    Each line gives the share of the world that is affected, and suggests a terrain's `where` to widen.
    """
    if rules.world.is_all_dealt:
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
        shares[fix] = shares.get(fix, 0) + float(in_gap.mean()) * _grown_share(rules.world)
        unexplained &= ~in_gap
    for fix in sorted(shares, key=lambda fix: -shares[fix])[:_MAX_GAPS_SHOWN]:
        yield f"{shares[fix]:6.2%} of the world: {_describe_fix(fix, rules)}"


def _empty_box_around(sample: int, climates: Climates, terrain_boxes: list[_ClimateBox]) -> _ClimateBox:
    """Returns ranges of climate, around one sampled climate, in which no terrain grows.

    The ranges start at the climate with the index `sample`. Each climate field's range is widened in turn, until it
    meets the `where` ranges of some terrain.
    """
    # The samples are float32. Converting through `str` gives 0.3, as a rules file has it, and not 0.30000001192.
    point = {field: float(str(values[sample])) for field, values in climates.items()}
    box = {field: _Range(value, value) for field, value in point.items()}

    def overlaps_box(field: str, limits: _Range) -> bool:
        # The ends of a terrain's range count as inside it, since a field with a `shape` has many hexes exactly there.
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
    """Chooses the terrain whose `where` ranges should be widened to cover climates in which nothing grows.

    The best choice is the terrain that would spread least into climates that other terrains already cover.
    """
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
        # If only one climate field must be widened, the report names only that field, to point the modder to the right
        # key.
        named_fields = widened if len(widened) == 1 else gap_box
        gap = tuple((field, gap_box[field]) for field in named_fields)
        costs[_GapFix(terrain, gap, tuple(widened.items()))] = (np.count_nonzero(gained & covered), len(widened))
    return min(costs, key=lambda fix: costs[fix])


def _is_in_box(box: _ClimateBox, climates: Climates) -> Mask:
    """Returns a mask of the sampled climates that lie within all of the box's ranges."""
    return in_climate(box, climates, (_CLIMATE_SAMPLES,))


def _describe_fix(fix: _GapFix, rules: Rules) -> str:
    """Returns text that names a range of climates in which no terrain grows, and the `where` values that fix it."""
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
