"""An order of the unlit beacons, with how many days the party would have to spare at each."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations

from components import HexPos
from components.expedition import BeaconRule, BlightRule, Today
from systems import resource, rules
from systems.expedition.beacons import beacons
from systems.expedition.blight import days_until_blight
from systems.expedition.days import usual_movement
from systems.expedition.outlook import outlook
from systems.expedition.party import here
from systems.expedition.rites import rite_of, takes_luck

# Some movement is always left over at a day's end.
_PACE = 0.88
# Estimates are rough, so a beacon with up to about this many more days to spare than the tightest still counts.
_DOUBT = 3
_DAYS_AT_A_BEACON = 2
_LOOKS_EVERY = 6
_RITE_IN_SIGHT = 7
# In days to spare: what each day of a tour costs in food and blood, and what it takes to turn round.
_DAY_COST, _LOYALTY = 0.4, 3


@dataclass(frozen=True)
class Tour:
    """`days` is how long all of it takes. A day won now is worth `last_share` of one at the last beacon."""

    spare: dict[HexPos, float]
    days: float
    last_share: float = 1

    @property
    def goal(self) -> HexPos:
        return next(iter(self.spare))

    def margin(self, sooner: float = 0, later: Mapping[HexPos, float] | None = None) -> float:
        """About the least that it has to spare, if the party came so much `sooner` and the Blight so much `later`."""
        won = [sooner + (later or {}).get(pos, 0) for pos in self.spare]
        won[-1] *= self.last_share
        spare = [days + more for days, more in zip(self.spare.values(), won, strict=True)]
        return min(spare) - _DOUBT * math.log(sum(math.exp((min(spare) - days) / _DOUBT) for days in spare))

    def urgency(self) -> dict[HexPos, float]:
        """Each beacon's share of the worry."""
        return {pos: math.exp((self.margin() - days) / _DOUBT) for pos, days in self.spare.items()}

    def focus_kept(self) -> int:
        """What to keep back near a beacon whose rite takes more than the one hex that is certain."""
        beacon = dict(beacons())[self.goal]
        is_near = here().distance(self.goal) <= _RITE_IN_SIGHT
        return 2 if is_near and (rite := rite_of(beacon)) and takes_luck(rite, self.goal) else 0


def tour_of(order: Sequence[HexPos], legs: Mapping[tuple[HexPos, HexPos], float]) -> Tour:
    """`legs` has the cost of the way between each two beacons."""
    view, pace, holds = outlook(), _PACE * usual_movement(), rules().table(BeaconRule).holds
    spare, days, share = {}, 0.0, 1 / rules().table(BlightRule).rally if len(order) > 1 else 1
    for lit, (last, pos) in enumerate(pairwise([view.start, *order])):
        way = legs[last, pos] if lit else view.at(view.way_to(pos), view.start)
        leg = min(999, way) / pace + _DAYS_AT_A_BEACON * (way > 0)
        left = (days_until_blight(pos) or 99) + holds * max(0, lit - 1) - days
        spare[pos], days = left * (share if pos == order[-1] else 1) + holds * bool(lit) - leg, days + leg
    return Tour(spare, days, share)


class Planner:
    """It thinks the order over every few days, and leaves one only for a clearly better one."""

    def __init__(self) -> None:
        self._order: list[HexPos] = []
        self._legs: dict[tuple[HexPos, HexPos], float] = {}
        self._next_look = 0

    def tour(self) -> Tour:
        view, day = outlook(), resource(Today).day
        if day >= self._next_look or set(self._order) != set(view.goals):
            self._legs = {(a, b): view.at(view.way_to(b), a) for a, b in permutations(view.goals, 2)}
            self._order, self._next_look = self.choose(view.goals), day + _LOOKS_EVERY
        return tour_of(self._order, self._legs)

    def choose(self, goals: list[HexPos]) -> list[HexPos]:
        def worth(order: Sequence[HexPos]) -> float:
            tour = tour_of(order, self._legs)
            return tour.margin() - _DAY_COST * tour.days + _LOYALTY * (order[0] in self._order[:1])

        in_chain = any(beacon.chain for _, beacon in beacons())
        return goals if in_chain else list(max(permutations(goals), key=worth))


class NearestFirst(Planner):
    def choose(self, goals: list[HexPos]) -> list[HexPos]:
        order = [pos for pos in self._order[:1] if pos in goals]
        while left := [pos for pos in goals if pos not in order]:
            order.append(min(left, key=(here(), *order)[-1].distance))
        return order
