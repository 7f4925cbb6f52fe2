"""Rectangles, parallelograms and triangles of hexes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from components.grid import HexPos, parallelogram, rectangle, triangle

hexes = st.builds(HexPos, st.integers(-60, 60), st.integers(-60, 60))
sides = st.integers(0, 5)


@given(sides, sides, st.sampled_from(["odd-q", "even-q", "odd-r", "even-r"]), hexes)
def test_a_rectangle_is_a_block_of_offset_coordinates_row_by_row(columns, rows, offset, start):
    left, bottom = start.to_offset(offset)
    cells = [(left + col, bottom + row) for row in range(rows) for col in range(columns)]
    assert [pos.to_offset(offset) for pos in rectangle(columns, rows, offset, start)] == cells


@given(sides, sides, hexes)
def test_parallelograms_and_triangles_hold_the_hexes_within_their_bounds(width, height, start):
    wedge = sorted(pos for pos in start.spiral(8) if pos.q >= start.q and pos.r >= start.r)
    block = [pos for pos in wedge if pos.q < start.q + width and pos.r < start.r + height]
    assert sorted(parallelogram(width, height, start)) == block
    assert sorted(triangle(width, start)) == [pos for pos in wedge if start.distance(pos) < width]


def test_a_side_of_negative_length_is_refused():
    for shape in (lambda: rectangle(-1, 0, "odd-q"), lambda: parallelogram(2, -1), lambda: triangle(-1)):
        with pytest.raises(ValueError, match="0 or more"):
            shape()
