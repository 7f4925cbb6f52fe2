"""Computes the values of the rules' climate fields, such as elevation and moisture.

Raw noise clusters round its middle value. Here it is equalized, so that the range [0, 0.3] covers 30% of the world.
"""

import math
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, reduce

import numpy as np

from components.rules import FieldRule, Rules
from systems.core.randomness import derive_seed
from systems.terrain.land import Floats, Ints
from systems.terrain.noise import fractal_noise, octave_weights, sum_octaves

# The table that equalizes the noise divides the range from -1 to 1 into this many steps.
_TABLE_STEPS = 2048
# That table is measured at this many points, in a square of this side.
_SAMPLE_COUNT = 60_000
_SAMPLE_SQUARE_SIDE = 250
# This many places in the noise are tried, to find one that satisfies a field's `origin`.
_ORIGINS_TRIED = 128


def sample_climate(seed: str, rules: Rules, qs: Ints, rs: Ints, only: str | None = None) -> dict[str, Floats]:
    """Returns the values of every field, or of the field `only`, at the hexes that `qs` and `rs` broadcast to."""
    shape = np.broadcast_shapes(qs.shape, rs.shape)
    xs = qs + rs / 2
    ys = rs * (math.sqrt(3) / 2)
    points = np.empty((2, *shape), np.float32)

    def field_noise(name: str) -> Floats:
        rule = rules.field[name]
        noise_seed = derive_seed(seed, f"field {name}")
        origin_x, origin_y = _noise_origin(noise_seed, rule.detail, rule.ridged, tuple(rule.origin))
        points[0] = xs / rule.scale + origin_x
        points[1] = ys / rule.scale + origin_y
        return _uniform_noise(noise_seed, points.reshape(2, -1), rule.detail, rule.ridged).reshape(shape)

    return build_climate(field_noise, rules, qs, rs, [only] if only else rules.field)


def build_climate(
    noise: Callable[[str], Floats], rules: Rules, qs: Ints, rs: Ints, names: Iterable[str]
) -> dict[str, Floats]:
    """Returns the named fields, after applying their `shape`, `mix`, `middle` and `range`.

    `noise(name)` must return a field's own noise at the hexes, spread evenly from 0 to 1.
    """
    computed: dict[str, Floats] = {}
    return {name: _compute_field(name, computed, noise, rules, qs, rs) for name in names}


def _compute_field(
    name: str, computed: dict[str, Floats], noise: Callable[[str], Floats], rules: Rules, qs: Ints, rs: Ints
) -> Floats:
    """Returns one field's values. `computed` holds the fields found so far, because several may mix in the same one."""
    if name in computed:
        return computed[name]
    rule = rules.field[name]
    values = noise(name) if rule.shape == "noise" and rule.own_share else _shape_values(rule, rules, qs, rs)
    if rule.mix:
        values = values * rule.own_share
        # The fields are sorted because the order of a floating-point sum decides its last bits.
        for other_name, weight in sorted(rule.mix.items()):
            other = _compute_field(other_name, computed, noise, rules, qs, rs)
            values += abs(weight) * (other if weight > 0 else 1 - other)
        values = values.clip(0, 1)
    if rule.middle != 0.5:
        values = np.where(values < 0.5, 2 * rule.middle * values, 1 - 2 * (1 - rule.middle) * (1 - values))
    low, high = rule.range
    computed[name] = low + (high - low) * values
    return computed[name]


def _shape_values(rule: FieldRule, rules: Rules, qs: Ints, rs: Ints) -> Floats:
    """Returns values from 0 to 1 for a field whose `shape` is geometric. For any other field, returns zeros."""
    values = np.zeros(np.broadcast_shapes(qs.shape, rs.shape), np.float32)
    if rule.shape == "latitude":
        rows_north = rs + qs / 2 if rules.orientation == "flat" else rs
        values[...] = abs(rows_north) / rule.scale
    elif rule.shape == "radial":
        steps_from_origin = (abs(qs) + abs(rs) + abs(qs + rs)) // 2
        values[...] = steps_from_origin / rule.scale
    elif rule.shape == "rim" and rules.world.is_finite:
        values[...] = 1 - reduce(np.minimum, rules.world.steps_to_edges(qs, rs)) / rule.scale
    return values.clip(0, 1)


@lru_cache(maxsize=256)
def _noise_origin(seed: int, detail: int, ridged: bool, wanted: tuple[float, ...]) -> list[float]:
    """Returns the point of the noise at which hex 0,0 lies, chosen so that the value there is in the `wanted` range.

    The noise's own origin would not do, because the noise has the same value there for every seed.
    """
    # The candidates lie on a line that starts at a point made from the seed's upper 32 bits.
    first = np.array([[seed >> 32 & 0xFFFF], [seed >> 48]]) / 257
    candidates = first + np.arange(_ORIGINS_TRIED) * np.array([[1.37], [0.71]])
    values = _uniform_noise(seed, candidates.astype(np.float32), detail, ridged)
    misses = abs(values - values.clip(wanted[0], wanted[1]))
    origin: list[float] = candidates[:, misses.argmin()].tolist()
    return origin


def _uniform_noise(seed: int, points: Floats, detail: int, ridged: bool) -> Floats:
    """Returns noise that is spread evenly from 0 to 1: each raw value becomes the share of the world below it."""
    raw = _fold_if_ridged(fractal_noise(seed & 0x7FFFFFFF, points, detail), ridged)
    shares_below, slopes = _distribution_table(detail, ridged)
    position = (np.clip(raw, -1, 1) + 1) * np.float32(_TABLE_STEPS / 2)
    step = np.floor(position)
    index = step.astype(np.intp)
    interpolated: Floats = shares_below[index] + slopes[index] * (position - step)
    return interpolated


def _fold_if_ridged(raw: Floats, ridged: bool) -> Floats:
    # Folding the sum of the octaves, and not each octave, gives unbroken ridges along the noise's zero line.
    return 1 - 2 * np.abs(raw) if ridged else raw


@cache
def _distribution_table(detail: int, ridged: bool) -> tuple[Floats, Floats]:
    """Returns the cumulative distribution of the raw noise at each step from -1 to 1, and its slope at each step."""
    octaves = (_sample_octave(octave) * weight for octave, weight in enumerate(octave_weights(detail)))
    samples = np.sort(_fold_if_ridged(reduce(np.add, octaves), ridged))
    counts_below = np.searchsorted(samples, np.linspace(-1, 1, _TABLE_STEPS + 1))
    shares_below = (counts_below / len(samples)).astype(np.float32)
    return shares_below, np.diff(shares_below, append=shares_below[-1])


@cache
def _sample_octave(octave: int) -> Floats:
    """Returns one octave of noise at the sample points. It is cached separately, so that all details can share it."""
    return sum_octaves(1, _sample_points(), {octave: 1})


@cache
def _sample_points() -> Floats:
    """Returns points that cover a square evenly, from the R2 low-discrepancy sequence."""
    multiples = np.arange(_SAMPLE_COUNT) * np.array([[0.7548776662], [0.5698402910]])
    points: Floats = (multiples - np.floor(multiples)).astype(np.float32) * _SAMPLE_SQUARE_SIDE
    return points
