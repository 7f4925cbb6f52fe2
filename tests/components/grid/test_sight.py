"""The field of view, among hexes and edges that block sight."""

import random
from itertools import pairwise

import pytest

from components.grid import Edge, HexPos, field_of_view

ORIGIN = HexPos(0, 0)


@pytest.mark.parametrize("seed", range(12))
def test_sight_is_symmetric_on_random_maps(seed):
    rng = random.Random(seed)
    board = HexPos(rng.randint(-99, 99), rng.randint(-99, 99)).spiral(6)
    blockers = set(rng.sample(board, rng.randint(5, 60)))
    views = {pos: field_of_view(pos, 9, blockers.__contains__) for pos in board}
    assert all((a in views[b]) == (b in views[a]) for a in board for b in board)
    assert any(a not in views[b] for a in board for b in board if a.distance(b) <= 9)


def test_a_line_along_an_edge_is_clear_while_one_side_is_open():
    one_side = {HexPos(1, 0)}
    both_sides = {HexPos(1, 0), HexPos(0, 1)}
    assert HexPos(1, 1) in field_of_view(ORIGIN, 3, one_side.__contains__)
    assert ORIGIN in field_of_view(HexPos(1, 1), 3, one_side.__contains__)
    assert HexPos(1, 1) not in field_of_view(ORIGIN, 3, both_sides.__contains__)


def test_open_land_is_seen_to_the_radius_and_a_forest_only_to_its_edge():
    assert field_of_view(ORIGIN, 4, lambda pos: False) == set(ORIGIN.spiral(4))
    assert field_of_view(ORIGIN, 4, lambda pos: True) == set(ORIGIN.spiral(1))


@pytest.mark.parametrize("seed", range(8))
def test_sight_among_walls_is_symmetric_and_is_what_walking_each_line_gives(seed):
    rng = random.Random(seed)
    board = HexPos(rng.randint(-99, 99), rng.randint(-99, 99)).spiral(4)
    blockers = set(rng.sample(board, 6))
    # Each wall is listed in only one direction, to check that it blocks sight in both.
    steps = {(pos, rng.choice(pos.neighbors())) for pos in rng.sample(board, 40)}
    walls = {Edge.between(*step) for step in steps}

    def is_clear(line):
        return blockers.isdisjoint(line[1:-1]) and walls.isdisjoint(map(Edge, pairwise(line)))

    views = {pos: field_of_view(pos, 6, blockers.__contains__, lambda a, b: (a, b) in steps) for pos in board}
    assert all((a in views[b]) == (b in views[a]) for a in board for b in board)
    for a in board[::9]:
        assert views[a] == {b for b in a.spiral(6) if is_clear(a.line_to(b, 1)) or is_clear(a.line_to(b, -1))}


def test_nothing_is_seen_beyond_a_ring_of_walls():
    yard = set(HexPos(1, 0).spiral(2))
    assert field_of_view(ORIGIN, 6, lambda pos: False, lambda a, b: (a in yard) != (b in yard)) == yard


def test_a_line_along_an_edge_needs_one_side_free_of_both_walls_and_blockers():
    left = HexPos(0, 1)
    right = HexPos(1, 0)
    far = HexPos(1, 1)

    def is_seen(blockers, *walls):
        return far in field_of_view(ORIGIN, 2, blockers.__contains__, lambda a, b: {a, b} in walls)

    assert is_seen([], {left, right}, {ORIGIN, left}, {left, far})
    assert not is_seen([], {ORIGIN, left}, {right, far})
    assert not is_seen([right], {ORIGIN, left})
