"""Computes the values of the rules' climate fields, such as elevation and moisture, at any hexes."""

import math
from collections.abc import Callable, Iterable
from functools import lru_cache, reduce

import numpy as np

from components.rules import FieldRule, Rules, WorldRule
from systems.core.randomness import derive_seed
from systems.terrain.land import Floats, Ints, hex_lengths
from systems.terrain.noise import uniform_noise

# A climate field's `origin` key asks for a range of values at hex 0,0. This many shifts of the noise are tried, to find
# one that gives such a value.
_ORIGINS_TRIED = 128


def sample_climate(seed: str, rules: Rules, qs: Ints, rs: Ints, only: str | None = None) -> dict[str, Floats]:
    """Returns every climate field's values at the hexes `qs`, `rs`, keyed by the field's name, such as "moisture".

    `qs` and `rs` may be any arrays that broadcast together. With `only`, just the field of that name is returned.
    """
    shape = np.broadcast_shapes(qs.shape, rs.shape)
    xs = qs + rs / 2
    ys = rs * (math.sqrt(3) / 2)
    points = np.empty((2, *shape), np.float32)

    def field_noise(name: str) -> Floats:
        """Returns one climate field's noise at the hexes, scaled and shifted as its rule says, and spread evenly."""
        rule = rules.field[name]
        noise_seed = derive_seed(seed, f"field {name}")
        origin_x, origin_y = _noise_origin(noise_seed, rule.detail, rule.ridged, tuple(rule.origin))
        points[0] = xs / rule.scale + origin_x
        points[1] = ys / rule.scale + origin_y
        return uniform_noise(noise_seed, points.reshape(2, -1), rule.detail, rule.ridged).reshape(shape)

    return build_climate(field_noise, rules, qs, rs, [only] if only else rules.field)


def build_climate(
    noise: Callable[[str], Floats], rules: Rules, qs: Ints, rs: Ints, names: Iterable[str]
) -> dict[str, Floats]:
    """Returns the named climate fields, after applying their keys `shape`, `picture`, `mix`, `middle` and `range`.

    `noise(name)` must return a field's own noise at the hexes, spread evenly from 0 to 1.
    """
    computed: dict[str, Floats] = {}
    return {name: _compute_field(name, computed, noise, rules, qs, rs) for name in names}


def _compute_field(
    name: str, computed: dict[str, Floats], noise: Callable[[str], Floats], rules: Rules, qs: Ints, rs: Ints
) -> Floats:
    """Returns one climate field's values, and caches them in `computed`, because other fields may mix this one in."""
    if name in computed:
        return computed[name]
    rule = rules.field[name]
    if name in rules.field_pictures:
        values = _picture_values(rules.field_pictures[name].values, rules.world, qs, rs)
    elif rule.shape == "noise" and rule.own_share:
        values = noise(name)
    else:
        values = _shape_values(rule, rules, qs, rs)
    if rule.mix:
        values = values * rule.own_share
        # The mixed-in fields are added in sorted order, because a floating-point sum's last bits depend on the order.
        for other_name, weight in sorted(rule.mix.items()):
            other = _compute_field(other_name, computed, noise, rules, qs, rs)
            values += abs(weight) * (other if weight > 0 else 1 - other)
        values = values.clip(0, 1)
    # Stretch the lower and the upper half of the values, so that 0.5 moves to `rule.middle` while 0 and 1 stay.
    if rule.middle != 0.5:
        values = np.where(values < 0.5, 2 * rule.middle * values, 1 - 2 * (1 - rule.middle) * (1 - values))
    low, high = rule.range
    computed[name] = low + (high - low) * values
    return computed[name]


def _picture_values(pixels: Floats, world: WorldRule, qs: Ints, rs: Ints) -> Floats:
    """Returns the values of a picture that is stretched over a finite world. Its outermost pixels go on beyond it."""
    columns, rows = world.columns_and_rows
    column, row = world.column_and_row(qs, rs)
    height, width = pixels.shape
    xs = (column + columns // 2) * width // columns
    ys = (row + rows // 2) * height // rows
    values: Floats = pixels[ys.clip(0, height - 1), xs.clip(0, width - 1)]
    return values


def _shape_values(rule: FieldRule, rules: Rules, qs: Ints, rs: Ints) -> Floats:
    """Returns values from 0 to 1 for a climate field whose `shape` is "latitude", "radial" or "rim", and else zeros."""
    values = np.zeros(np.broadcast_shapes(qs.shape, rs.shape), np.float32)
    if rule.shape == "latitude":
        rows_north = rs + qs / 2 if rules.orientation == "flat" else rs
        values[...] = abs(rows_north) / rule.scale
    elif rule.shape == "radial":
        values[...] = hex_lengths(qs, rs) / rule.scale
    elif rule.shape == "rim" and rules.world.is_finite:
        values[...] = 1 - reduce(np.minimum, rules.world.steps_to_edges(qs, rs)) / rule.scale
    return values.clip(0, 1)


@lru_cache(maxsize=256)
def _noise_origin(seed: int, detail: int, ridged: bool, wanted: tuple[float, ...]) -> list[float]:
    """Returns the (x, y) by which to shift the noise, so that its value at hex 0,0 is in or near the range `wanted`.

    Some shift is always needed, because unshifted noise has the same value at (0, 0) for every seed.
    """
    # The shifts to try are evenly spaced along a line. The seed's upper 32 bits give the line's starting point.
    first = np.array([[seed >> 32 & 0xFFFF], [seed >> 48]]) / 257
    candidates = first + np.arange(_ORIGINS_TRIED) * np.array([[1.37], [0.71]])
    values = uniform_noise(seed, candidates.astype(np.float32), detail, ridged)
    misses = abs(values - values.clip(wanted[0], wanted[1]))
    origin: list[float] = candidates[:, misses.argmin()].tolist()
    return origin
