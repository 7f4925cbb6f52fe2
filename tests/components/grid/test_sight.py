import random

import pytest

from components.grid import HexPos, field_of_view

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
    one_side, both_sides = {HexPos(1, 0)}, {HexPos(1, 0), HexPos(0, 1)}
    assert HexPos(1, 1) in field_of_view(ORIGIN, 3, one_side.__contains__)
    assert ORIGIN in field_of_view(HexPos(1, 1), 3, one_side.__contains__)
    assert HexPos(1, 1) not in field_of_view(ORIGIN, 3, both_sides.__contains__)


def test_open_land_is_seen_to_the_radius_and_a_forest_only_to_its_edge():
    assert field_of_view(ORIGIN, 4, lambda pos: False) == set(ORIGIN.spiral(4))
    assert field_of_view(ORIGIN, 4, lambda pos: True) == set(ORIGIN.spiral(1))
