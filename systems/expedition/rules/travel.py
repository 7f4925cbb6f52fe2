"""How many days a walk takes. Points that a day leaves over are lost, so the cheapest way may not be the quickest."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from heapq import heappop, heappush

from components import HexPos

# What a step between two neighbours costs, or None if it cannot be taken.
Step = Callable[[HexPos, HexPos], float | None]
_MAX_SEARCHED = 60_000


@dataclass(frozen=True)
class TravelTimes:
    """The quickest ways from one hex. A time counts movement points from this morning, the lost ones included."""

    points_a_day: int
    times: dict[HexPos, float]
    came_from: dict[HexPos, HexPos]
    step: Step

    def day_at(self, pos: HexPos) -> int:
        """The day on which the walker can be there. Today is day 1."""
        return day_of(self.times[pos], self.points_a_day)

    def way_to(self, pos: HexPos) -> list[HexPos]:
        """Both ends are included."""
        way = [pos]
        while way[-1] in self.came_from:
            way.append(self.came_from[way[-1]])
        return way[::-1]


def find_travel_times(
    start: HexPos, step: Step, points_a_day: int, time: float = 0, goal: HexPos | None = None
) -> TravelTimes:
    """Dijkstra's search on the time of arrival. With a `goal` it is A*, and stops there."""
    times = {start: time}
    came_from: dict[HexPos, HexPos] = {}
    settled: dict[HexPos, float] = {}
    frontier = [(time, start)]
    while frontier and goal not in settled and len(settled) < _MAX_SEARCHED:
        _, pos = heappop(frontier)
        if pos in settled:
            continue
        settled[pos] = times[pos]
        for near in pos.neighbors():
            cost = None if near in settled else step(pos, near)
            if cost is None:
                continue
            arrival = time_after_step(times[pos], cost, points_a_day)
            if arrival < times.get(near, math.inf):
                times[near] = arrival
                came_from[near] = pos
                heappush(frontier, (arrival + (near.distance(goal) if goal else 0), near))
    return TravelTimes(points_a_day, settled, came_from, step)


def time_after_step(time: float, cost: float, points_a_day: int) -> float:
    """A step that today cannot pay for waits until the morning. A day's first step is always allowed.

    >>> time_after_step(1, 2, 4), time_after_step(3, 2, 4), time_after_step(0, 6, 4)
    (3, 6, 4)
    """
    cost = min(cost, points_a_day)
    points_left = -time % points_a_day
    return time + cost if cost <= points_left else time + points_left + cost


def day_of(time: float, points_a_day: int) -> int:
    return max(1, math.ceil(time / points_a_day))


def days_of_steps(costs: Iterable[float], points_a_day: int, time: float) -> list[int]:
    """The day on which each of these steps is taken."""
    days = []
    for cost in costs:
        time = time_after_step(time, cost, points_a_day)
        days.append(day_of(time, points_a_day))
    return days
