"""OpenSimplex2 noise in two dimensions, the same to the last bit on every processor.

It uses only sums, products and square roots, each rounded by itself. Compiled code may fuse a product with a sum, and
numpy never does so between two calls. The constants are FastNoiseLite's, with which older saves' worlds were made.
Climate fields. Plain noise is evened out, so that a range of values is that share of the world."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from components.rules import FieldRule, Rules
from systems.core.randomness import derive_seed
from systems.terrain.land import Floats, Ints

# The plane is skewed so that its triangles become the halves of unit squares, which are called cells here.
_SKEW = np.float32((math.sqrt(3) - 1) / 2)
_UNSKEW = np.float32((3 - math.sqrt(3)) / 6)
_TO_UNIT_RANGE = 99.83685446303647
# So many points are worked on at once, so that their arrays stay in the processor's cache.
_PIECE = 8192


def fractal_noise(seed: int, points: Floats, detail: int) -> Floats:
    """Noise from -1 to 1 at `points`, which is (2, n). Each layer is twice as fine as the last, and counts half."""
    return layered(seed, points, dict(enumerate(layer_weights(detail))))


def layer_weights(detail: int) -> list[float]:
    return [(1 << depth) / ((1 << detail) - 1) for depth in reversed(range(detail))]


def layered(seed: int, points: Floats, weights: Mapping[int, float]) -> Floats:
    """The sum of the layers at these depths, each times its weight."""
    count = points.shape[1]
    total = np.zeros(count, np.float32)
    if not count:
        return total
    skewed = points + (points[0] + points[1]) * _SKEW
    bounds = list(zip(skewed.min(axis=1).tolist(), skewed.max(axis=1).tolist(), strict=True))
    lattices = [_Lattice(seed, depth, bounds, count) for depth in weights]
    size = math.ceil(count / math.ceil(count / _PIECE))
    room, places = np.empty((2, 2, 3, size), np.float32), np.empty((3, size), np.intp)
    for start in range(0, count, size):
        # The last piece overlaps the one before, so that the same arrays fit it.
        piece = slice(min(start, count - size), start + size)
        total[piece] = 0
        for lattice, weight in zip(lattices, weights.values(), strict=True):
            total[piece] += _layer(skewed[:, piece], lattice, room, places) * (weight * _TO_UNIT_RANGE)
    return total


class _Lattice:
    """One layer's slopes. Where many points share each cell, they are hashed once and then looked up."""

    def __init__(self, seed: int, depth: int, bounds: list[tuple[float, float]], count: int) -> None:
        self.fineness, self._seed, self._table = 1 << depth, seed + depth, None
        (left, right), (bottom, top) = ([math.floor(end * self.fineness) for end in ends] for ends in bounds)
        self._first, self._rows = np.array([[left], [bottom]], np.float32), top - bottom + 2
        # Places in the table are worked out as floats, which are whole up to this limit.
        if (right - left + 2) * self._rows < min(3 * count, 1 << 24):
            hashes = _hashed(self._seed, np.arange(left, right + 2)[:, None], np.arange(bottom, top + 2))
            self._table = _SLOPES.take(hashes.ravel(), axis=1)

    def find_slopes(self, cells: Floats, upper: Floats, places: NDArray[np.intp], out: Floats) -> None:
        """A triangle has its cell's first corner, one of the two between, and the last."""
        if self._table is None:
            (column, row), step = cells.astype(np.int64).astype(np.uint32), upper.astype(np.uint32)
            columns, rows = np.array([column, column + 1 - step, column + 1]), np.array([row, row + step, row + 1])
            places[:] = _hashed(self._seed, columns, rows)
        else:
            cells -= self._first
            places[0] = first = cells[0] * self._rows + cells[1]
            places[1] = first + (upper * (1 - self._rows) + self._rows)
            np.add(places[0], self._rows + 1, out=places[2])
        # Only a `take` that cannot raise writes straight into `out`.
        (_SLOPES if self._table is None else self._table).take(places, axis=1, out=out, mode="wrap")


def _layer(skewed: Floats, lattice: _Lattice, room: Floats, places: NDArray[np.intp]) -> Floats:
    """`room` and `places` are arrays to work in. Offsets and slopes are by axis, corner and point."""
    offsets, slopes = room
    points = skewed * lattice.fineness
    cells = np.floor(points)
    points -= cells
    upper = (points[1] > points[0]).astype(np.float32)
    lattice.find_slopes(cells, upper, places, out=slopes)
    points -= (points[0] + points[1]) * _UNSKEW
    offsets[:, 0] = points
    np.add(points[0], upper + (_UNSKEW - 1), out=offsets[0, 1])
    np.add(points[1], _UNSKEW - upper, out=offsets[1, 1])
    np.add(points, 2 * _UNSKEW - 1, out=offsets[:, 2])

    slopes *= offsets
    heights = np.add(slopes[0], slopes[1], out=slopes[0])
    offsets *= offsets
    fading = np.subtract(np.float32(0.5), offsets[0], out=offsets[0])
    fading -= offsets[1]
    np.maximum(fading, 0, out=fading)
    fading *= fading
    fading *= fading
    heights *= fading
    total: Floats = heights[0] + heights[1]
    total += heights[2]
    return total


def _hashed(seed: int, columns: NDArray[Any], rows: NDArray[Any]) -> NDArray[np.uint32]:
    """Which of the slopes each corner has."""
    across, up = columns.astype(np.uint32) * np.uint32(501125321), rows.astype(np.uint32) * np.uint32(1136930381)
    mixed: NDArray[np.uint32] = across ^ np.uint32(seed) ^ up
    mixed *= 0x27D4EB2D
    mixed ^= mixed >> 15
    mixed >>= 1
    mixed &= 127
    return mixed


def _slopes() -> Floats:
    """128 unit vectors, clockwise from north: five rounds of 24 from 7.5 degrees, and one of 8 from 22.5."""
    root2, root3, root6 = math.sqrt(2), math.sqrt(3), math.sqrt(6)
    # These are the cosines of 15, 45 and 75 degrees. Halving the angles by square roots avoids sin, which varies.
    cosines = [(root6 + root2) / 4, root2 / 2, math.sqrt(2 - root3) / 2]
    sines = [math.sqrt((1 - cosine) / 2) for cosine in [*cosines, *(-each for each in reversed(cosines))]]
    half = sines + sines[::-1]
    xs = half + [-x for x in half]
    circle = list(zip(xs, xs[6:] + xs[:6], strict=True))
    return np.array(circle * 5 + circle[1::3], np.float32).T.copy()


_SLOPES = _slopes()


_LEVELS = 2048
_STARTS_TRIED = 128


def sample_climate(seed: str, rules: Rules, qs: Ints, rs: Ints, only: str | None = None) -> dict[str, Floats]:
    """Each field's value at each hex, in the shape that `qs` and `rs` broadcast to."""
    shape = np.broadcast_shapes(qs.shape, rs.shape)
    xs, ys = qs + rs / 2, rs * (math.sqrt(3) / 2)
    points = np.empty((2, *shape), np.float32)

    def noise(name: str) -> Floats:
        rule, key = rules.field[name], derive_seed(seed, f"field {name}")
        start = _start_of(key, rule.detail, rule.ridged, tuple(rule.origin))
        points[0], points[1] = xs / rule.scale + start[0], ys / rule.scale + start[1]
        return _even_noise(key, points.reshape(2, -1), rule.detail, rule.ridged).reshape(shape)

    return build_climate(noise, rules, qs, rs, [only] if only else rules.field)


def build_climate(
    noise: Callable[[str], Floats], rules: Rules, qs: Ints, rs: Ints, names: Iterable[str]
) -> dict[str, Floats]:
    """Shapes, mixes and ranges these fields. `noise` gives a field's own, spread evenly from 0 to 1."""
    found: dict[str, Floats] = {}
    for name in (names := list(names)):
        _work_out(name, found, noise, rules, qs, rs)
    return {name: found[name] for name in names}


def _work_out(
    name: str, found: dict[str, Floats], noise: Callable[[str], Floats], rules: Rules, qs: Ints, rs: Ints
) -> Floats:
    if name in found:
        return found[name]
    rule = rules.field[name]
    share = noise(name) if rule.shape == "noise" and rule.own_share else _shaped(rule, rules, qs, rs)
    if rule.mix:
        share = share * rule.own_share
        # They are sorted because the order of a sum decides its last bits.
        for other, part in sorted(rule.mix.items()):
            values = _work_out(other, found, noise, rules, qs, rs)
            share += abs(part) * (values if part > 0 else 1 - values)
        share = share.clip(0, 1)
    if rule.middle != 0.5:
        share = np.where(share < 0.5, 2 * rule.middle * share, 1 - 2 * (1 - rule.middle) * (1 - share))
    low, high = rule.range
    found[name] = low + (high - low) * share
    return found[name]


def _shaped(rule: FieldRule, rules: Rules, qs: Ints, rs: Ints) -> Floats:
    share = np.zeros(np.broadcast_shapes(qs.shape, rs.shape), np.float32)
    if rule.shape == "latitude":
        share[...] = abs(rs + qs / 2 if rules.orientation == "flat" else rs) / rule.scale
    elif rule.shape == "radial":
        share[...] = (abs(qs) + abs(rs) + abs(qs + rs)) // 2 / rule.scale
    elif rule.shape == "rim" and rules.world.is_finite:
        share[...] = 1 - reduce(np.minimum, rules.world.steps_to_edges(qs, rs)) / rule.scale
    return share.clip(0, 1)


@lru_cache(maxsize=256)
def _start_of(key: int, detail: int, ridged: bool, wanted: tuple[float, ...]) -> list[float]:
    """Where in the noise hex 0,0 lies. Every seed has the same noise at its origin, so it is somewhere else."""
    starts = np.array([[key >> 32 & 0xFFFF], [key >> 48]]) / 257 + np.arange(_STARTS_TRIED) * np.array([[1.37], [0.71]])
    shares = _even_noise(key, starts.astype(np.float32), detail, ridged)
    start: list[float] = starts[:, abs(shares - shares.clip(wanted[0], wanted[1])).argmin()].tolist()
    return start


def _even_noise(key: int, points: Floats, detail: int, ridged: bool) -> Floats:
    return _evened(_folded(fractal_noise(key & 0x7FFFFFFF, points, detail), ridged), detail, ridged)


def _folded(raw: Floats, ridged: bool) -> Floats:
    # Folding the sum, and not each layer, gives ridges that run unbroken along the noise's zero line.
    return 1 - 2 * np.abs(raw) if ridged else raw


def _evened(raw: Floats, detail: int, ridged: bool) -> Floats:
    """The share of the world that lies below each value."""
    shares, slopes = _shares_below(detail, ridged)
    level = (np.clip(raw, -1, 1) + 1) * np.float32(_LEVELS / 2)
    whole = np.floor(level)
    index = whole.astype(np.intp)
    evened: Floats = shares[index] + slopes[index] * (level - whole)
    return evened


@cache
def _shares_below(detail: int, ridged: bool) -> tuple[Floats, Floats]:
    layers = (_sample_layer(depth) * weight for depth, weight in enumerate(layer_weights(detail)))
    samples = np.sort(_folded(reduce(np.add, layers), ridged))
    shares = (np.searchsorted(samples, np.linspace(-1, 1, _LEVELS + 1)) / len(samples)).astype(np.float32)
    return shares, np.diff(shares, append=shares[-1])


@cache
def _sample_layer(depth: int) -> Floats:
    """One layer at points that are strewn evenly over a square. Fields of every detail share it."""
    return layered(1, _sample_points(), {depth: 1})


@cache
def _sample_points() -> Floats:
    turns = np.arange(60_000) * np.array([[0.7548776662], [0.5698402910]])
    points: Floats = (turns - np.floor(turns)).astype(np.float32) * 250
    return points
