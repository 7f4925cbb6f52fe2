"""Where to look for a fair sample of a world, whatever its shape. The places are always the same.
Samples the world that some rules make.
Finds the climates that no terrain covers, and for each the terrain whose `where` comes nearest to it."""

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
from game.mods.errors import format_key
from game.spec import current_spec
from systems.core.registries import GenerationPasses
from systems.generation.endless import EndlessWorld, grow_block
from systems.generation.growth import GrowthModel
from systems.terrain.climate import build_climate
from systems.terrain.land import BLOCK_SIZE, Floats, Ints, Mask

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
    return build_climate(lambda _: rng.random(CLIMATES, np.float32), rules, qs, rs, rules.field)


def _places_in(area: WorldRule, rng: np.random.Generator) -> tuple[Ints, Ints]:
    if area.size:
        columns, rows = (rng.integers(side, size=CLIMATES) - side // 2 for side in area.size)
        return (columns, rows - columns // 2) if area.orientation == "flat" else (columns - rows // 2, rows)
    radius = area.radius or 0
    # A hexagon fills three quarters of its box.
    qs, rs = rng.integers(-radius, radius + 1, (2, 2 * CLIMATES))
    inside = np.flatnonzero(abs(qs + rs) <= radius)[:CLIMATES]
    return qs[inside], rs[inside]


MOST_FALLBACK = 0.05
SEED = "survey"
_BLOCKS, _MOST_SEEDS = 40, 8


@dataclass
class Survey:
    hexes: int = 0
    seeds: int = 1
    terrain: Counter[str] = dataclasses.field(default_factory=Counter)
    sites: Counter[str] = dataclasses.field(default_factory=Counter)
    river_hexes: int = 0
    road_hexes: int = 0


def survey(first: EndlessWorld, passes: GenerationPasses) -> Survey:
    """A small world is made several times, since one seed says little about it."""
    rules = first.growth.rules
    area, corners = sampled_area(rules), sampled_corners(rules, _BLOCKS, BLOCK_SIZE)
    found = Survey(seeds=min(_MOST_SEEDS, _BLOCKS // len(corners)))
    others = [EndlessWorld(first.seed + "+" * count, rules, passes) for count in range(1, found.seeds)]
    for world, corner in product([first, *others], corners):
        land = world.land_at(corner)
        terrain = land.terrain[np.broadcast_to(area.holds(*land.coordinates), land.shape)]
        found.hexes += terrain.size
        counts = np.bincount(terrain, minlength=world.growth.none)
        found.terrain.update(dict(zip(world.growth.ids, counts.tolist(), strict=True)))
        sites, rivers, roads = (
            [part for pos, part in land.attached.get(kind, {}).items() if area.holds(*pos)]
            for kind in (Site, River, Road)
        )
        found.sites.update(site.id for site in sites)
        found.river_hexes += len(rivers)
        found.road_hexes += len(roads)
    return found


def fallback_shares(rules: Rules) -> tuple[float, float]:
    """How much of the world has a climate that no terrain covers, and how much more is shut out by bans."""
    if rules.world.deck:
        return 0.0, 0.0
    growth = GrowthModel(rules)
    banned_out: list[bool] = []
    for corner in sampled_corners(rules, 16, 16) if growth.bans.any() else ():
        land = grow_block(SEED, growth, corner, 16, 16)
        suited = growth.suited(land.climate, land.terrain.shape) & (growth.weight[:-1] > 0)
        shut = (land.terrain.ravel() == growth.fallback) & ~suited[:, growth.fallback] & suited.any(axis=1)
        banned_out += shut[land.in_world.ravel()].tolist()
    return float(uncovered(growth, sampled_climates(rules)).mean()), sum(banned_out) / max(1, len(banned_out))


def fallback_warning(rules: Rules) -> str | None:
    share = sum(fallback_shares(rules))
    if share <= MOST_FALLBACK:
        return None
    return (
        f"No terrain fits {share:.0%} of the world, so the fallback ({rules.fallback}) fills it. "
        f"See `{current_spec().command} check`."
    )


def uncovered(growth: GrowthModel, climates: dict[str, Floats]) -> Mask:
    """Which of the sampled climates no terrain grows in."""
    return np.asarray(~(growth.suited(climates, (CLIMATES,)) & (growth.weight[:-1] > 0)).any(axis=1))


_MOST_SHOWN = 5
_MOST_SOUGHT = 20


class Span(NamedTuple):
    low: float
    high: float


# A range of values for each of some fields.
Ranges = dict[str, Span]
Climates = dict[str, Floats]


@dataclass(frozen=True)
class _Mend:
    """Giving `terrain` the ranges `widened` closes a gap. `lacking` are the ranges that are blamed for the gap."""

    terrain: str
    lacking: tuple[tuple[str, Span], ...]
    widened: tuple[tuple[str, Span], ...]


def climate_gaps(rules: Rules) -> Iterator[str]:
    """The largest gaps, each with its share of the world and the change that closes it."""
    if rules.world.deck:
        return
    growing = {
        name: {field: Span(*span) for field, span in terrain.where.items()}
        for name, terrain in rules.terrain.items()
        if terrain.inside is None and terrain.weight > 0
    }
    if not growing:
        yield "100.00% of the world: every climate. Give some terrain a `weight` above 0."
        return
    climates = sampled_climates(rules)
    bare = uncovered(GrowthModel(rules), climates)
    left = bare.copy()
    shares: dict[_Mend, float] = {}
    for _ in range(_MOST_SOUGHT):
        if not left.any():
            break
        box = _empty_box(int(left.argmax()), climates, list(growing.values()))
        gap = left & _within(box, climates)
        mend = _best_mend(box, gap, bare, climates, growing)
        shares[mend] = shares.get(mend, 0) + float(gap.mean())
        left &= ~gap
    for mend in sorted(shares, key=lambda mend: -shares[mend])[:_MOST_SHOWN]:
        yield f"{shares[mend]:6.2%} of the world: {_in_words(mend, rules)}"


def _empty_box(sample: int, climates: Climates, covered: list[Ranges]) -> Ranges:
    """Widens one uncovered climate along each field in turn, until some terrain's ranges are in the way."""
    # Going through text turns the 32-bit 0.3 into the 0.3 that a rules file has.
    point = {field: float(str(values[sample])) for field, values in climates.items()}
    box = {field: Span(value, value) for field, value in point.items()}

    def meets(field: str, span: Span) -> bool:
        # A shaped field has many hexes exactly at the end of a range, and a terrain covers those.
        holds_point = span.low <= point[field] <= span.high
        return holds_point or (box[field].low < span.high and span.low < box[field].high)

    for field, value in point.items():
        in_the_way = [
            where[field]
            for where in covered
            if field in where and all(meets(other, span) for other, span in where.items() if other != field)
        ]
        low = max((span.high for span in in_the_way if span.high <= value), default=0)
        high = min((span.low for span in in_the_way if span.low >= value), default=max(1, value))
        box[field] = Span(low, high)
    return box


def _best_mend(box: Ranges, gap: Mask, bare: Mask, climates: Climates, growing: dict[str, Ranges]) -> _Mend:
    """Any terrain can be widened over a gap. The best one spreads least over land that other terrains cover."""
    extent = {field: Span(values[gap].min(), values[gap].max()) for field, values in climates.items()}
    costs = {}
    for terrain, where in growing.items():
        widened = {}
        for field, span in where.items():
            low = box[field].low if extent[field].low < np.float32(span.low) else span.low
            high = box[field].high if extent[field].high > np.float32(span.high) else span.high
            if Span(low, high) != span:
                widened[field] = Span(low, high)
        gained = _within(where | widened, climates) & ~_within(where, climates)
        # Where one field alone keeps the terrain out, naming the others would send the modder to the wrong key.
        blamed = widened if len(widened) == 1 else box
        lacking = tuple((field, box[field]) for field in blamed)
        mend = _Mend(terrain, lacking, tuple(widened.items()))
        costs[mend] = (np.count_nonzero(gained & ~bare), len(widened))
    return min(costs, key=lambda mend: costs[mend])


def _within(ranges: Ranges, climates: Climates) -> Mask:
    holds = np.ones(CLIMATES, bool)
    for field, span in ranges.items():
        holds &= (climates[field] >= span.low) & (climates[field] <= span.high)
    return holds


def _in_words(mend: _Mend, rules: Rules) -> str:
    spans = []
    for field, span in mend.lacking:
        field_range = Span(*rules.field[field].range)
        shown = Span(max(span.low, field_range.low), min(span.high, field_range.high))
        if shown != field_range or len(mend.lacking) == 1:
            spans.append(f"{field} {shown.low:g} to {shown.high:g}")
    settings = [
        f"{format_key(('terrain', mend.terrain, 'where', field))} = [{span.low:.10g}, {span.high:.10g}]"
        for field, span in mend.widened
    ]
    climate = ", ".join(spans) or "every climate"
    if len(mend.widened) == 1:
        climate += f", on land that otherwise suits {mend.terrain}"
    return f"{climate}. Add a terrain for it, or set {' and '.join(settings)}."
