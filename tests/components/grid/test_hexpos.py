"""Hex coordinates: their arithmetic, lines, rings and turns, and their offset and doubled forms."""

import math
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from components.grid import DIAGONALS, DIRECTIONS, HexPos, Layout, round_axial

OFFSETS = ["odd-q", "even-q", "odd-r", "even-r"]
hexes = st.builds(HexPos, st.integers(-60, 60), st.integers(-60, 60))


def test_rounding_recomputes_the_axis_that_moved_most():
    assert round_axial(0.45, 0.40) == HexPos(1, 0)


@pytest.mark.parametrize("offset", OFFSETS)
def test_every_hex_within_100_columns_and_rows_round_trips(offset):
    layout = Layout("flat", 28, 24) if offset.endswith("q") else Layout("pointy", 24, 28)
    shove = 0.5 if offset.startswith("odd") else -0.5
    for col, row in product(range(-100, 101), repeat=2):
        pos = HexPos.from_offset(col, row, offset)
        assert pos.to_offset(offset) == (col, row)
        if offset.endswith("q"):
            center = (21 * col, 24 * (row + shove * (col % 2)))
        else:
            center = (24 * (col + shove * (row % 2)), 21 * row)
        assert layout.center(pos) == center
        assert layout.pick(*center) == pos


@pytest.mark.parametrize("offset", OFFSETS)
def test_minus_one_minus_one_survives_each_offset_layout(offset):
    assert HexPos.from_offset(*HexPos(-1, -1).to_offset(offset), offset) == HexPos(-1, -1)


def test_an_unknown_offset_layout_is_refused():
    with pytest.raises(ValueError, match="odd-q, even-q"):
        HexPos(0, 0).to_offset("odd")


def test_a_line_to_itself_is_that_hex():
    assert HexPos(-3, -1).line_to(HexPos(-3, -1)) == [HexPos(-3, -1)]


@given(hexes, hexes)
def test_a_line_is_unbroken_and_the_same_from_either_end(a, b):
    line = a.line_to(b)
    assert line[0] == a
    assert line[-1] == b
    assert len(line) == a.distance(b) + 1
    assert all(one.distance(next_one) == 1 for one, next_one in pairwise(line))
    assert b.line_to(a) == line[::-1]


@given(hexes, st.integers(0, 8))
def test_rings_and_spirals_hold_exactly_the_hexes_at_their_distance(center, radius):
    nearby = [center + HexPos(*step) for step in product(range(-8, 9), repeat=2)]
    assert sorted(center.ring(radius)) == [pos for pos in nearby if center.distance(pos) == radius]
    assert sorted(center.spiral(radius)) == [pos for pos in nearby if center.distance(pos) <= radius]


@given(hexes)
def test_diagonals_are_the_hexes_that_touch_two_neighbours(pos):
    touching_two = [far for far in pos.ring(2) if len(set(far.neighbors()) & set(pos.neighbors())) == 2]
    assert pos.diagonals() == touching_two


@given(hexes, hexes, st.integers(-7, 7))
def test_rotation_moves_along_the_ring(pos, center, sixths):
    radius = center.distance(pos)
    ring = center.ring(radius)
    assert pos.rotate(sixths, center) == ring[(ring.index(pos) + sixths * radius) % len(ring)]


@given(hexes, hexes, st.sampled_from("qrs"))
def test_reflection_keeps_its_axis_and_swaps_the_others(pos, center, axis):
    before = pos - center
    after = pos.reflect(axis, center) - center
    one, other = (name for name in "qrs" if name != axis)
    assert getattr(after, axis) == getattr(before, axis)
    assert getattr(after, one) == getattr(before, other)


def test_arithmetic_is_a_vectors_not_a_tuples():
    assert 2 * HexPos(1, -2) == HexPos(1, -2) * 2 == HexPos(2, -4)


def test_a_hex_can_be_negated_and_scaled_by_whole_numbers():
    assert -HexPos(1, 2) == HexPos(-1, -2)
    assert HexPos(1, 2) * 3 == 3 * HexPos(1, 2) == HexPos(1, 2) * np.int64(3) == HexPos(3, 6)


@pytest.mark.parametrize("other", [HexPos(2, 3), (2, 3), 0.5, "2", [1]])
def test_a_hex_is_multiplied_by_nothing_else(other):
    with pytest.raises(TypeError):
        HexPos(1, 1) * other
    with pytest.raises(TypeError):
        other * HexPos(1, 1)


def test_a_plain_tuple_is_not_joined_to_a_hex():
    step = (1, 0)
    with pytest.raises(TypeError, match="only a HexPos"):
        step + HexPos(1, 1)


@given(hexes)
def test_a_hex_and_its_negation_are_half_a_turn_apart(pos):
    assert -pos == pos.rotate(3) == HexPos(0, 0) - pos


@given(hexes)
def test_the_direction_to_a_hex_is_the_side_at_the_least_angle(pos):
    regular = Layout("pointy", math.sqrt(3), 2)
    for other in pos.spiral(4)[1:]:
        x, y = regular.center(other - pos)
        assert pos.direction_to(other) == round(math.degrees(math.atan2(y, x)) / 60 - 1e-9) % 6
    for steps in (DIRECTIONS, DIAGONALS):
        assert [pos.direction_to(pos + 50 * step) for step in steps] == [0, 1, 2, 3, 4, 5]


def test_there_is_no_direction_to_where_you_stand():
    with pytest.raises(ValueError, match="to itself"):
        HexPos(2, 1).direction_to(HexPos(2, 1))


@given(hexes)
def test_doubled_coordinates_count_half_hexes_and_round_trip(pos):
    for doubled, layout in (("double-width", Layout("pointy", 2, 4 / 3)), ("double-height", Layout("flat", 4 / 3, 2))):
        assert pos.to_doubled(doubled) == layout.center(pos)
        assert HexPos.from_doubled(*pos.to_doubled(doubled), doubled) == pos


def test_impossible_doubled_coordinates_are_refused():
    with pytest.raises(ValueError, match="even sum"):
        HexPos.from_doubled(-1, 2, "double-width")
    with pytest.raises(ValueError, match="not a doubled layout"):
        HexPos(0, 0).to_doubled("flat")
