"""OpenSimplex2 noise in numpy, from which the climate fields are made.

Raw noise clusters round its middle value. This module equalizes it to an even spread from 0 to 1, so that values from 0
to 0.3, for example, cover 30% of the world.

The noise is written in numpy so that it gives exactly the same bits on every processor. It uses only sums, products and
square roots, and numpy rounds each of them separately. A compiled noise library could fuse a product with a sum, which
rounds differently.
"""

import math
from collections.abc import Mapping
from functools import cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from systems.terrain.land import Floats

# A lookup table turns raw noise into evenly spread values. It divides the raw range, -1 to 1, into this many steps.
_TABLE_STEPS = 2048
# To measure how the raw noise's values are distributed, it is sampled at _SAMPLE_COUNT points in a square whose side is
# _SAMPLE_SQUARE_SIDE.
_SAMPLE_COUNT = 60_000
_SAMPLE_SQUARE_SIDE = 250
# The noise uses the same constants as the library FastNoiseLite, because the worlds in older saves were generated with
# that library.
_SKEW = np.float32((math.sqrt(3) - 1) / 2)
_UNSKEW = np.float32((3 - math.sqrt(3)) / 6)
# This factor stretches the noise to the range from -1 to 1.
_NORMALIZER = 99.83685446303647
# Points are processed in batches of at most this size, so that their arrays stay in the processor's cache.
_BATCH_SIZE = 8192
# A float32 holds every whole number below this exactly.
_MAX_EXACT_FLOAT = 1 << 24


def uniform_noise(seed: int, points: Floats, detail: int, ridged: bool) -> Floats:
    """Returns noise that is spread evenly from 0 to 1, by replacing each raw value with its percentile."""
    raw = _fold_if_ridged(fractal_noise(seed & 0x7FFFFFFF, points, detail), ridged)
    shares_below, slopes = _distribution_table(detail, ridged)
    position = (np.clip(raw, -1, 1) + 1) * np.float32(_TABLE_STEPS / 2)
    step = np.floor(position)
    index = step.astype(np.intp)
    interpolated: Floats = shares_below[index] + slopes[index] * (position - step)
    return interpolated


def _fold_if_ridged(raw: Floats, ridged: bool) -> Floats:
    """Returns the noise unchanged or, if `ridged`, folded so that its zero crossings become sharp ridges."""
    # `raw` is the sum of all octaves. Folding that sum, instead of each octave, keeps the ridges unbroken.
    return 1 - 2 * np.abs(raw) if ridged else raw


@cache
def _distribution_table(detail: int, ridged: bool) -> tuple[Floats, Floats]:
    """Returns the cumulative distribution of the raw noise at each step from -1 to 1, and its slope at each step."""
    octaves = (_sample_octave(octave) * weight for octave, weight in enumerate(_octave_weights(detail)))
    samples = np.sort(_fold_if_ridged(reduce(np.add, octaves), ridged))
    counts_below = np.searchsorted(samples, np.linspace(-1, 1, _TABLE_STEPS + 1))
    shares_below = (counts_below / len(samples)).astype(np.float32)
    return shares_below, np.diff(shares_below, append=shares_below[-1])


@cache
def _sample_octave(octave: int) -> Floats:
    """Returns one octave of noise at the fixed points that are used to measure the noise's distribution.

    Each octave is cached separately, so that climate fields with different numbers of octaves can share the work.
    """
    return _sum_octaves(1, _sample_points(), {octave: 1})


@cache
def _sample_points() -> Floats:
    """Returns points that cover a square evenly, from the R2 low-discrepancy sequence."""
    multiples = np.arange(_SAMPLE_COUNT) * np.array([[0.7548776662], [0.5698402910]])
    points: Floats = (multiples - np.floor(multiples)).astype(np.float32) * _SAMPLE_SQUARE_SIDE
    return points


def fractal_noise(seed: int, points: Floats, detail: int) -> Floats:
    """Returns noise from -1 to 1 at `points`, an array of the shape (2, n).

    The noise is a sum of `detail` octaves. Each octave has twice the frequency of the last, and half its weight.

    The plane is tiled with triangles, and skewed so that two triangles form a unit square, called a cell here. Each
    corner has a pseudo-random gradient, and the noise at a point blends the gradients of its triangle's three corners.
    """
    return _sum_octaves(seed, points, dict(enumerate(_octave_weights(detail))))


def _octave_weights(detail: int) -> list[float]:
    """Returns `detail` weights that halve from one to the next, and add up to 1."""
    return [(1 << power) / ((1 << detail) - 1) for power in reversed(range(detail))]


def _sum_octaves(seed: int, points: Floats, weights: Mapping[int, float]) -> Floats:
    """Returns the weighted sum of some octaves at `points`. `weights` maps the number of each octave to its weight."""
    count = points.shape[1]
    total = np.zeros(count, np.float32)
    if not count:
        return total
    skewed = points + (points[0] + points[1]) * _SKEW
    bounds = list(zip(skewed.min(axis=1).tolist(), skewed.max(axis=1).tolist(), strict=True))
    lattices = [_Lattice(seed, octave, bounds, count) for octave in weights]
    batch_size = math.ceil(count / math.ceil(count / _BATCH_SIZE))
    float_buffer = np.empty((2, 2, 3, batch_size), np.float32)
    index_buffer = np.empty((3, batch_size), np.intp)
    for start in range(0, count, batch_size):
        # The last batch of points starts early and overlaps the one before, so that it has the buffers' exact size.
        batch = slice(min(start, count - batch_size), start + batch_size)
        total[batch] = 0
        for lattice, weight in zip(lattices, weights.values(), strict=True):
            noise = _octave_noise(skewed[:, batch], lattice, float_buffer, index_buffer)
            total[batch] += noise * (weight * _NORMALIZER)
    return total


class _Lattice:
    """The pseudo-random gradient vectors at the grid points of one octave of simplex noise.

    If many sample points share each grid cell, the gradients are computed in advance and kept in a table.
    """

    def __init__(self, seed: int, octave: int, bounds: list[tuple[float, float]], point_count: int) -> None:
        self.frequency = 1 << octave
        self._seed = seed + octave
        left, right = (math.floor(x * self.frequency) for x in bounds[0])
        bottom, top = (math.floor(y * self.frequency) for y in bounds[1])
        self._first_cell = np.array([[left], [bottom]], np.float32)
        self._rows = top - bottom + 2
        self._table = None
        # A table of gradients is worth building if it has fewer entries than there will be lookups, which is three per
        # point. It must also be small enough for a float32 to hold each of its indices exactly.
        if (right - left + 2) * self._rows < min(3 * point_count, _MAX_EXACT_FLOAT):
            hashes = _hash_corners(self._seed, np.arange(left, right + 2)[:, None], np.arange(bottom, top + 2))
            self._table = _GRADIENTS.take(hashes.ravel(), axis=1)

    def find_gradients(self, cells: Floats, is_upper: Floats, indices: NDArray[np.intp], out: Floats) -> None:
        """Writes the gradients at the three corners of each point's triangle into `out`. Overwrites `cells` too.

        The corners are the cell's (0, 0), then (0, 1) for an upper triangle or (1, 0) for a lower one, then (1, 1).
        """
        if self._table is None:
            column, row = cells.astype(np.int64).astype(np.uint32)
            upper = is_upper.astype(np.uint32)
            columns = np.array([column, column + 1 - upper, column + 1])
            rows = np.array([row, row + upper, row + 1])
            indices[:] = _hash_corners(self._seed, columns, rows)
        else:
            cells -= self._first_cell
            first_corner = cells[0] * self._rows + cells[1]
            indices[0] = first_corner
            indices[1] = first_corner + (is_upper * (1 - self._rows) + self._rows)
            np.add(indices[0], self._rows + 1, out=indices[2])
        gradients = _GRADIENTS if self._table is None else self._table
        # In its default mode, `take` would fill a temporary array first. With "wrap", it writes straight into `out`.
        gradients.take(indices, axis=1, out=out, mode="wrap")


def _octave_noise(skewed: Floats, lattice: _Lattice, float_buffer: Floats, index_buffer: NDArray[np.intp]) -> Floats:
    """Returns one octave of noise at skewed points. For speed, the arithmetic is done in place, in the two buffers."""
    # `offsets` and `gradients` are both indexed by [x or y, corner of the triangle, point].
    offsets, gradients = float_buffer
    points = skewed * lattice.frequency
    cells = np.floor(points)
    points -= cells
    is_upper = (points[1] > points[0]).astype(np.float32)
    lattice.find_gradients(cells, is_upper, index_buffer, out=gradients)

    # Find the offset from each corner to the point, in the unskewed plane.
    points -= (points[0] + points[1]) * _UNSKEW
    offsets[:, 0] = points
    np.add(points[0], is_upper + (_UNSKEW - 1), out=offsets[0, 1])
    np.add(points[1], _UNSKEW - is_upper, out=offsets[1, 1])
    np.add(points, 2 * _UNSKEW - 1, out=offsets[:, 2])

    # Each corner contributes (gradient · offset) × max(0, 0.5 − |offset|²)⁴.
    gradients *= offsets
    contributions = np.add(gradients[0], gradients[1], out=gradients[0])
    offsets *= offsets
    falloff = np.subtract(np.float32(0.5), offsets[0], out=offsets[0])
    falloff -= offsets[1]
    np.maximum(falloff, 0, out=falloff)
    falloff *= falloff
    falloff *= falloff
    contributions *= falloff
    total: Floats = contributions[0] + contributions[1]
    total += contributions[2]
    return total


def _hash_corners(seed: int, columns: NDArray[Any], rows: NDArray[Any]) -> NDArray[np.uint32]:
    """Returns a pseudo-random index into `_GRADIENTS` for each point (column, row) of the noise's grid."""
    column_bits = columns.astype(np.uint32) * np.uint32(501125321)
    row_bits = rows.astype(np.uint32) * np.uint32(1136930381)
    mixed: NDArray[np.uint32] = column_bits ^ np.uint32(seed) ^ row_bits
    mixed *= 0x27D4EB2D
    mixed ^= mixed >> 15
    mixed >>= 1
    mixed &= 127
    return mixed


def _make_gradients() -> Floats:
    """Returns the 128 unit vectors that the noise uses as gradients, as an array of the shape (2, 128).

    The first 120 are 24 directions, 15° apart, repeated five times. The last 8 are 45° apart. The two series begin 7.5°
    and 22.5° clockwise from north.
    """
    # These are the cosines of 15°, 45° and 75°. The vectors are derived from them with square roots (half-angle
    # formulas), because the last bits of `math.sin` vary between operating systems.
    cosines = [(math.sqrt(6) + math.sqrt(2)) / 4, math.sqrt(2) / 2, math.sqrt(2 - math.sqrt(3)) / 2]
    cosines += [-cosine for cosine in reversed(cosines)]
    quarter_circle_xs = [math.sqrt((1 - cosine) / 2) for cosine in cosines]
    half_circle_xs = quarter_circle_xs + quarter_circle_xs[::-1]
    xs = half_circle_xs + [-x for x in half_circle_xs]
    ys = xs[6:] + xs[:6]
    circle = list(zip(xs, ys, strict=True))
    return np.array(circle * 5 + circle[1::3], np.float32).T.copy()


_GRADIENTS = _make_gradients()
