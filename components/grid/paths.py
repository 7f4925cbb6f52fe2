"""Cheapest routes, and the range that a budget buys.

Both take `cost(pos)`: the price of entering a hex, 1 or more, or None if it is closed.
They may also take `crossing(a, b)`: what is added to the step from a to b, 0 or more, or None if that step is closed.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from heapq import heappop, heappush

from components.grid.hexpos import DIRECTIONS, HexPos

Pair = tuple[int, int]
Cost = Callable[[HexPos], float | None]
Crossing = Callable[[HexPos, HexPos], float | None]

# Costs are summed as whole numbers of this fraction, so that 1.1 + 2.2 ties with 3.3.
_UNIT = 720_720_000
_SEARCHES_PER_FLOOD_STEP = 8


def find_path(
    start: HexPos, goal: HexPos, cost: Cost, crossing: Crossing | None = None, *, limit: int = 50_000
) -> list[HexPos] | None:
    """The cheapest route from `start` to `goal`, both included, by A*.

    Of equally cheap routes it is the one that strays least from the straight line.
    None if there is no route, or none is found within `limit` hexes searched.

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
    price = _in_units(cost)
    if start != goal and price(goal) is None:
        return None
    (start_q, start_r), (goal_q, goal_r) = start, goal
    line_q, line_r = goal_q - start_q, goal_r - start_r
    # For each hex: what the best way there costs, and how far it strays.
    best: dict[Pair, tuple[int, int]] = {start: (0, 0)}
    came_from: dict[Pair, Pair] = {}
    frontier: list[tuple[int, int, int, Pair]] = [(0, 0, 0, start)]
    # On an endless map the search cannot tell that a goal is walled in, but a flood from there can.
    # The flood runs against the direction of travel, so it asks about each crossing backwards.
    backwards = None if crossing is None else lambda a, b: crossing(b, a) is not None
    from_goal: Iterator[HexPos] | None = flood(HexPos(*goal), lambda pos: price(pos) is not None, backwards)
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
        if from_goal and searched % _SEARCHES_PER_FLOOD_STEP == 0:
            flooded = next(from_goal, None)
            if flooded is None:
                return None
            if flooded in best:
                from_goal = None
        q, r = pos
        for dq, dr in DIRECTIONS:
            # A plain pair finds the same entries as a HexPos, and is much quicker to make.
            near = near_q, near_r = q + dq, r + dr
            known = best.get(near)
            if known and known[0] <= spent:
                continue
            step = price(near)
            if crossing is not None and step is not None:
                step = _with_crossing(step, crossing, HexPos(q, r), HexPos(near_q, near_r))
            if step is None:
                continue
            score = (spent + step, strayed + abs((near_q - start_q) * line_r - (near_r - start_r) * line_q))
            if not known or score < known:
                best[near], came_from[near] = score, pos
                left_q, left_r = goal_q - near_q, goal_r - near_r
                left = (abs(left_q) + abs(left_r) + abs(left_q + left_r)) // 2
                heappush(frontier, (score[0] + left * _UNIT, score[1], score[0], near))
    return None


def reachable(start: HexPos, budget: float, cost: Cost, crossing: Crossing | None = None) -> dict[HexPos, float]:
    """Every hex that `budget` pays the way to, with what it takes, cheapest first.

    >>> len(reachable(HexPos(0, 0), 4, lambda pos: 2))
    19
    >>> len(reachable(HexPos(0, 0), 4, lambda pos: 2, lambda a, b: 1))
    7
    """
    price = _in_units(cost)
    most = round(budget * _UNIT)
    settled: dict[HexPos, float] = {}
    frontier = [(0, start)]
    while frontier:
        spent, pos = heappop(frontier)
        if pos in settled:
            continue
        settled[pos] = spent / _UNIT
        for neighbor in pos.neighbors():
            if neighbor not in settled and (step := price(neighbor)) is not None and spent + step <= most:
                if crossing is not None:
                    step = _with_crossing(step, crossing, pos, neighbor)
                    if step is None or spent + step > most:
                        continue
                heappush(frontier, (spent + step, neighbor))
    return settled


def flood(
    origin: HexPos, is_open: Callable[[HexPos], bool], can_cross: Callable[[HexPos, HexPos], bool] | None = None
) -> Iterator[HexPos]:
    """`origin`, then the open hexes connected to it, nearest first. On an endless map it may never end.

    With `can_cross(a, b)`, it spreads from a to b only where that is true.

    >>> len(list(flood(HexPos(0, 0), lambda pos: pos.r == 0 and abs(pos.q) < 3)))
    5
    """
    queue, seen = [origin], {origin}
    for pos in queue:
        yield pos
        fresh = [near for near in pos.neighbors() if near not in seen and is_open(near)]
        if can_cross is not None:
            fresh = [near for near in fresh if can_cross(pos, near)]
        seen.update(fresh)
        queue += fresh


def _in_units(cost: Cost) -> Callable[[Pair], int | None]:
    @cache
    def price(pos: Pair) -> int | None:
        step = cost(HexPos(*pos))
        if step is None:
            return None
        if not 1 <= step < math.inf:
            raise ValueError(f"entering {pos} costs {step}: a cost is finite and 1 or more, or None")
        return round(step * _UNIT)

    return price


def _with_crossing(step: int, crossing: Crossing, a: HexPos, b: HexPos) -> int | None:
    extra = crossing(a, b)
    if extra is None:
        return None
    if not 0 <= extra < math.inf:
        raise ValueError(f"crossing from {a} to {b} costs {extra}: a crossing is finite and 0 or more, or None")
    return step + round(extra * _UNIT)


def _trace_back(goal: Pair, came_from: dict[Pair, Pair]) -> list[HexPos]:
    route = [goal]
    while route[-1] in came_from:
        route.append(came_from[route[-1]])
    return [HexPos(*pos) for pos in reversed(route)]
