import math
import random
from itertools import pairwise

import pytest

from components.grid import HexPos, find_path, reachable

ORIGIN = HexPos(0, 0)


def random_map(seed):
    rng = random.Random(seed)
    return {pos: rng.choice([1, 1, 1.1, 2.2, 3, 7, None, None, None]) for pos in ORIGIN.spiral(7)}


def dijkstra(costs, start):
    tentative, settled = {start: 0}, {}
    while tentative:
        pos = min(tentative, key=tentative.get)
        settled[pos] = tentative.pop(pos)
        for near in pos.neighbors():
            if costs.get(near) and near not in settled:
                tentative[near] = min(tentative.get(near, math.inf), settled[pos] + costs[near])
    return settled


@pytest.mark.parametrize("seed", range(15))
def test_routes_cost_what_dijkstra_says(seed):
    costs = random_map(seed)
    cheapest = dijkstra(costs, ORIGIN)
    for goal in costs:
        route = find_path(ORIGIN, goal, costs.get)
        assert (route is not None) == (goal in cheapest)
        if route:
            assert (route[0], route[-1]) == (ORIGIN, goal)
            assert all(a.distance(b) == 1 for a, b in pairwise(route))
            assert sum(costs[pos] for pos in route[1:]) == pytest.approx(cheapest[goal])


@pytest.mark.parametrize("seed", range(15))
def test_reachable_range_is_dijkstra_cut_at_the_budget(seed):
    costs = random_map(seed)
    within = {pos: cost for pos, cost in dijkstra(costs, ORIGIN).items() if cost < 6.6 + 1e-9}
    assert reachable(ORIGIN, 6.6, costs.get) == pytest.approx(within)


@pytest.mark.parametrize("cost", [1, 1.1, 3])
def test_of_equally_cheap_routes_the_straightest_wins(cost):
    start = HexPos(-4, 3)
    for goal in start.ring(9):
        route = find_path(start, goal, lambda pos: cost)
        sides = zip(start.line_to(goal, 1), start.line_to(goal, -1), strict=True)
        assert all(pos in either for pos, either in zip(route, sides, strict=True))


def test_a_walled_in_goal_on_an_endless_plain_is_given_up_promptly():
    goal = HexPos(20, -5)
    asked = []

    def cost(pos):
        asked.append(pos)
        return None if pos.distance(goal) == 2 else 1

    assert find_path(ORIGIN, goal, cost) is None
    assert len(asked) < 500


def test_an_endless_wall_ends_the_search_at_the_limit():
    assert find_path(ORIGIN, HexPos(9, 0), lambda pos: None if pos.q == 5 else 1, limit=2_000) is None


def test_a_route_to_where_you_stand_is_that_hex():
    assert find_path(ORIGIN, ORIGIN, lambda pos: None) == [ORIGIN]


def test_a_cost_below_one_is_refused():
    with pytest.raises(ValueError, match="1 or more"):
        find_path(ORIGIN, HexPos(3, 0), lambda pos: 0.5)
