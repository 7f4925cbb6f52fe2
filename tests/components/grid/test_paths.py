"""Routes and ranges, compared with a plain Dijkstra search."""

import math
import random
from itertools import pairwise

import pytest

from components.grid import HexPos, find_path, reachable

ORIGIN = HexPos(0, 0)


def random_map(seed):
    """Returns a random cost for each hex near the origin. None stands for a closed hex."""
    rng = random.Random(seed)
    return {pos: rng.choice([1, 1, 1.1, 2.2, 3, 7, None, None, None]) for pos in ORIGIN.spiral(7)}


def dijkstra(costs, start, crossing=lambda a, b: 0):
    """Returns the cost of the cheapest way to every hex that can be reached."""
    tentative = {start: 0}
    settled = {}
    while tentative:
        pos = min(tentative, key=tentative.get)
        settled[pos] = tentative.pop(pos)
        for near in pos.neighbors():
            if not costs.get(near) or near in settled:
                continue
            extra = crossing(pos, near)
            if extra is not None:
                tentative[near] = min(tentative.get(near, math.inf), settled[pos] + costs[near] + extra)
    return settled


@pytest.mark.parametrize("seed", range(15))
def test_routes_cost_what_dijkstra_says(seed):
    costs = random_map(seed)
    cheapest = dijkstra(costs, ORIGIN)
    for goal in costs:
        route = find_path(ORIGIN, goal, costs.get)
        assert (route is not None) == (goal in cheapest)
        if route:
            assert route[0] == ORIGIN
            assert route[-1] == goal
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


@pytest.mark.parametrize("seed", range(15))
def test_one_way_crossings_cost_what_dijkstra_says(seed):
    rng = random.Random(seed)
    costs = random_map(seed)
    extras = {(pos, near): rng.choice([0, 0, 0, 0.5, 4, None]) for pos in costs for near in pos.neighbors()}

    def crossing(a, b):
        assert type(a) is type(b) is HexPos
        return extras[a, b]

    cheapest = dijkstra(costs, ORIGIN, crossing)
    for goal in costs:
        route = find_path(ORIGIN, goal, costs.get, crossing)
        assert (route is not None) == (goal in cheapest)
        if route:
            assert sum(costs[b] + extras[a, b] for a, b in pairwise(route)) == pytest.approx(cheapest[goal])
    within = {pos: cost for pos, cost in cheapest.items() if cost < 8.6 + 1e-9}
    assert reachable(ORIGIN, 8.6, costs.get, crossing) == pytest.approx(within)


def test_free_crossings_change_no_route():
    costs = random_map(3)
    for goal in costs:
        assert find_path(ORIGIN, goal, costs.get, lambda a, b: 0) == find_path(ORIGIN, goal, costs.get)


@pytest.mark.parametrize(("inwards", "outwards"), [(None, None), (None, 0), (0, None)])
def test_a_goal_that_edges_wall_in_is_given_up_as_promptly(inwards, outwards):
    goal = HexPos(20, -5)
    yard = set(goal.spiral(1))
    asked = []

    def crossing(a, b):
        if (a in yard) == (b in yard):
            return 0
        return inwards if b in yard else outwards

    def cost(pos):
        asked.append(pos)
        return 1

    route = find_path(ORIGIN, goal, cost, crossing)
    assert (route is None) == (inwards is None)
    assert len(asked) < 500


@pytest.mark.parametrize("extra", [-0.5, math.inf, math.nan])
def test_a_negative_or_endless_crossing_is_refused(extra):
    with pytest.raises(ValueError, match="0 or more"):
        find_path(ORIGIN, HexPos(3, 0), lambda pos: 1, lambda a, b: extra)
    with pytest.raises(ValueError, match="0 or more"):
        reachable(ORIGIN, 3, lambda pos: 1, lambda a, b: extra)
