"""Pathfinding: the cheapest route (A*), the range of a movement budget (Dijkstra), and flood fill."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from heapq import heappop, heappush

from components.grid.hexpos import DIRECTIONS, HexPos

Cost = Callable[[HexPos], float | None]
Crossing = Callable[[HexPos, HexPos], float | None]
# A plain (q, r) tuple equals the HexPos with those values, so it works as the same dict key. It is much quicker to
# make.
_Pair = tuple[int, int]

# Costs are multiplied by this number and summed as integers, so that 1.1 + 2.2 equals 3.3 exactly.
_COST_SCALE = 720_720_000
_SEARCHES_PER_FLOOD_STEP = 8


def find_path(
    start: HexPos, goal: HexPos, cost: Cost, crossing: Crossing | None = None, *, limit: int = 50_000
) -> list[HexPos] | None:
    """Returns the cheapest route from `start` to `goal`, both included, or None if there is none. It uses A*.

    `cost(pos)` is the price of entering a hex: 1 or more, or None if the hex is closed.
    `crossing(a, b)` is added to the step from `a` to its neighbour `b`: 0 or more, or None if that step is closed.
    It may differ by direction, as at a cliff.

    Of equally cheap routes, the one that strays least from the straight line is chosen.

    The search also gives up, and returns None, after `limit` hexes, so that it ends on an endless map. Expensive ground
    makes it search more widely: raise the limit for routes of over a hundred hexes at costs above 1.

    >>> wall = {HexPos(1, 0), HexPos(1, -1)}
    >>> route = find_path(HexPos(0, 0), HexPos(2, 0), lambda pos: None if pos in wall else 1)
    >>> [tuple(pos) for pos in route]
    [(0, 0), (0, 1), (1, 1), (2, 0)]
    >>> cliff = (HexPos(0, 0), HexPos(1, 0))
    >>> def crossing(a, b):
    ...     return None if (a, b) == cliff else 0
    >>> [len(find_path(a, b, lambda pos: 1, crossing)) for a, b in (cliff, cliff[::-1])]
    [3, 2]
    """
    scaled_cost = _scaled_and_cached(cost)
    if start != goal and scaled_cost(goal) is None:
        return None
    start_q, start_r = start
    goal_q, goal_r = goal
    line_q, line_r = goal_q - start_q, goal_r - start_r
    # The best route to each hex so far, as (its cost, how far its hexes stray from the straight line in total).
    best: dict[_Pair, tuple[int, int]] = {start: (0, 0)}
    came_from: dict[_Pair, _Pair] = {}
    # A heap of (estimated total cost, how far the route strays, cost so far, hex).
    frontier: list[tuple[int, int, int, _Pair]] = [(0, 0, 0, start)]
    # On an endless map, A* would never notice that the goal is walled in. A flood fill from the goal runs alongside the
    # search, and proves that there is no route if it runs out of hexes.
    goal_flood: Iterator[HexPos] | None = _flood_backwards(HexPos(*goal), scaled_cost, crossing)
    searched = 0
    while frontier:
        _, strayed, spent, pos = heappop(frontier)
        if pos == goal:
            return _trace_back(goal, came_from)
        if (spent, strayed) > best[pos]:
            continue
        searched += 1
        if searched > limit:
            return None
        if goal_flood and searched % _SEARCHES_PER_FLOOD_STEP == 0:
            flooded = next(goal_flood, None)
            if flooded is None:
                return None
            if flooded in best:
                # The flood fill from the goal has met the search from the start, so a route exists.
                goal_flood = None
        q, r = pos
        for dq, dr in DIRECTIONS:
            next_q, next_r = q + dq, r + dr
            neighbor = (next_q, next_r)
            old_score = best.get(neighbor)
            if old_score and old_score[0] <= spent:
                continue
            step_cost = scaled_cost(neighbor)
            if crossing is not None and step_cost is not None:
                step_cost = _add_crossing(step_cost, crossing, HexPos(q, r), HexPos(next_q, next_r))
            if step_cost is None:
                continue
            new_spent = spent + step_cost
            new_strayed = strayed + abs((next_q - start_q) * line_r - (next_r - start_r) * line_q)
            score = (new_spent, new_strayed)
            if not old_score or score < old_score:
                best[neighbor] = score
                came_from[neighbor] = pos
                to_goal_q, to_goal_r = goal_q - next_q, goal_r - next_r
                steps_to_goal = (abs(to_goal_q) + abs(to_goal_r) + abs(to_goal_q + to_goal_r)) // 2
                heappush(frontier, (new_spent + steps_to_goal * _COST_SCALE, new_strayed, new_spent, neighbor))
    return None


def reachable(start: HexPos, budget: float, cost: Cost, crossing: Crossing | None = None) -> dict[HexPos, float]:
    """Returns every hex that can be reached from `start` for at most `budget`, with its cost, cheapest first.

    `start` is included at a cost of 0. `cost` and `crossing` work as in `find_path`. It uses Dijkstra's algorithm.

    >>> len(reachable(HexPos(0, 0), 4, lambda pos: 2))
    19
    >>> len(reachable(HexPos(0, 0), 4, lambda pos: 2, lambda a, b: 1))
    7
    """
    scaled_cost = _scaled_and_cached(cost)
    scaled_budget = round(budget * _COST_SCALE)
    settled: dict[HexPos, float] = {}
    frontier = [(0, start)]
    while frontier:
        spent, pos = heappop(frontier)
        if pos in settled:
            continue
        settled[pos] = spent / _COST_SCALE
        for neighbor in pos.neighbors():
            if neighbor in settled:
                continue
            step_cost = scaled_cost(neighbor)
            if step_cost is None or spent + step_cost > scaled_budget:
                continue
            if crossing is not None:
                step_cost = _add_crossing(step_cost, crossing, pos, neighbor)
                if step_cost is None or spent + step_cost > scaled_budget:
                    continue
            heappush(frontier, (spent + step_cost, neighbor))
    return settled


def flood(
    origin: HexPos, is_open: Callable[[HexPos], bool], can_cross: Callable[[HexPos, HexPos], bool] | None = None
) -> Iterator[HexPos]:
    """Yields `origin`, and then every connected hex for which `is_open(pos)` is true, nearest first.

    If `can_cross(a, b)` is given, the flood spreads from `a` to `b` only where that is true.
    On an endless map the flood may never end.

    >>> len(list(flood(HexPos(0, 0), lambda pos: pos.r == 0 and abs(pos.q) < 3)))
    5
    """
    queue = [origin]
    seen = {origin}
    for pos in queue:
        yield pos
        found = [neighbor for neighbor in pos.neighbors() if neighbor not in seen and is_open(neighbor)]
        if can_cross is not None:
            found = [neighbor for neighbor in found if can_cross(pos, neighbor)]
        seen.update(found)
        queue += found


def _flood_backwards(goal: HexPos, cost: Cost, crossing: Crossing | None) -> Iterator[HexPos]:
    """Yields the hexes from which `goal` can be reached, nearest first."""
    can_cross = None if crossing is None else lambda a, b: crossing(b, a) is not None
    return flood(goal, lambda pos: cost(pos) is not None, can_cross)


def _scaled_and_cached(cost: Cost) -> Callable[[_Pair], int | None]:
    """Returns a cached version of `cost` that validates each cost, and scales it by _COST_SCALE to an integer."""

    @cache
    def scaled_cost(pos: _Pair) -> int | None:
        step_cost = cost(HexPos(*pos))
        if step_cost is None:
            return None
        if not 1 <= step_cost < math.inf:
            raise ValueError(f"entering {pos} costs {step_cost}: a cost is finite and 1 or more, or None")
        return round(step_cost * _COST_SCALE)

    return scaled_cost


def _add_crossing(step_cost: int, crossing: Crossing, a: HexPos, b: HexPos) -> int | None:
    """Adds the cost of crossing from `a` to `b` to a step's scaled cost. Returns None if that crossing is closed."""
    extra = crossing(a, b)
    if extra is None:
        return None
    if not 0 <= extra < math.inf:
        raise ValueError(f"crossing from {a} to {b} costs {extra}: a crossing is finite and 0 or more, or None")
    return step_cost + round(extra * _COST_SCALE)


def _trace_back(goal: _Pair, came_from: dict[_Pair, _Pair]) -> list[HexPos]:
    """Returns the route from the start to `goal`, by following each hex's predecessor in `came_from`."""
    route = [goal]
    while route[-1] in came_from:
        route.append(came_from[route[-1]])
    return [HexPos(*pos) for pos in reversed(route)]
