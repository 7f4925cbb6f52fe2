"""Works out how many days a journey takes.

Movement points that are left at the end of a day are lost, so the cheapest route is not always the quickest.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from heapq import heappop, heappush

from components import HexPos
from components.expedition import DayRule
from systems import rules
from systems.expedition.rules.queries import party_mover, party_stat

# A function that returns the cost of a step between two neighbours, or None if the step cannot be taken.
StepFunction = Callable[[HexPos, HexPos], float | None]

_MAX_SEARCHED = 60_000


@dataclass(frozen=True)
class TravelTimes:
    """The earliest arrival time at each hex from one starting hex, and the routes that achieve those times.

    Time is measured in movement points since this morning, including unused points that are lost each night. With 4
    points a day, a time of 6 is halfway through day 2.
    """

    points_a_day: int
    times: dict[HexPos, float]
    came_from: dict[HexPos, HexPos]
    step_cost: StepFunction

    def day_at(self, pos: HexPos) -> int:
        """Returns the first day on which the walker can be on a hex. Today is day 1."""
        return _day_of(self.times[pos], self.points_a_day)

    def way_to(self, pos: HexPos) -> list[HexPos]:
        """Returns the quickest way from the start to a hex, including both ends."""
        way = [pos]
        while way[-1] in self.came_from:
            way.append(self.came_from[way[-1]])
        return way[::-1]


def find_travel_times(
    start: HexPos, step_cost: StepFunction, points_a_day: int, start_time: float = 0, goal: HexPos | None = None
) -> TravelTimes:
    """Finds the earliest arrival at each hex with Dijkstra's search. With a `goal`, it uses A* and stops there."""
    best_times = {start: start_time}
    came_from: dict[HexPos, HexPos] = {}
    settled: dict[HexPos, float] = {}
    frontier = [(start_time, start)]
    while frontier and goal not in settled and len(settled) < _MAX_SEARCHED:
        _, pos = heappop(frontier)
        if pos in settled:
            continue
        settled[pos] = best_times[pos]
        for near in pos.neighbors():
            cost = None if near in settled else step_cost(pos, near)
            if cost is None:
                continue
            arrival = _time_after_step(best_times[pos], cost, points_a_day)
            if arrival < best_times.get(near, math.inf):
                best_times[near] = arrival
                came_from[near] = pos
                distance_left = near.distance(goal) if goal else 0
                heappush(frontier, (arrival + distance_left, near))
    return TravelTimes(points_a_day, settled, came_from, step_cost)


def days_of_steps(costs: Iterable[float], points_a_day: int, time: float) -> list[int]:
    """Returns the day on which each step of a walk is taken, given the steps' costs and the time at the start."""
    days = []
    for cost in costs:
        time = _time_after_step(time, cost, points_a_day)
        days.append(_day_of(time, points_a_day))
    return days


def _time_after_step(time: float, cost: float, points_a_day: int) -> float:
    """Returns the time, in movement points since this morning, at which a step that begins at `time` ends.

    A step that costs more than the day's remaining points waits until the next morning. A day's first step is always
    allowed, so no step costs more than one day.

    >>> _time_after_step(1, 2, 4), _time_after_step(3, 2, 4), _time_after_step(0, 6, 4)
    (3, 6, 4)
    """
    cost = min(cost, points_a_day)
    points_left = -time % points_a_day
    return time + cost if cost <= points_left else time + points_left + cost


def _day_of(time: float, points_a_day: int) -> int:
    """Converts a time, in movement points since this morning, to a day's number. Today is day 1."""
    return max(1, math.ceil(time / points_a_day))


def base_daily_movement() -> int:
    """Returns the movement points of an average morning, before any bonus or status condition of the party."""
    rule = rules().table(DayRule)
    return max(1, round(rule.movement + rule.movement_slots * rule.movement_chance))


def daily_movement() -> int:
    """Returns the movement points that this party gets on an average morning."""
    return max(1, party_stat("movement", base_daily_movement()))


def time_spent_today() -> float:
    """Returns the movement points that the party has used today. Route searches take this as their starting time."""
    mover = party_mover()
    return 0 if mover.rested else daily_movement() - mover.points
