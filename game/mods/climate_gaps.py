"""Finds the climates that no terrain covers, and for each the terrain whose `where` comes nearest to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from components.rules import Rules
from game.mods.faults import dotted
from game.mods.sampling import CLIMATES, sampled_climates
from game.mods.survey import uncovered
from systems.generation.growth import Growth
from systems.terrain.block import Floats, Mask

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
    bare = uncovered(Growth(rules), climates)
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
        f"{dotted(('terrain', mend.terrain, 'where', field))} = [{span.low:.10g}, {span.high:.10g}]"
        for field, span in mend.widened
    ]
    climate = ", ".join(spans) or "every climate"
    if len(mend.widened) == 1:
        climate += f", on land that otherwise suits {mend.terrain}"
    return f"{climate}. Add a terrain for it, or set {' and '.join(settings)}."
