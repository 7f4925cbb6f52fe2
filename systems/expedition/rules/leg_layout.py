"""Chooses where a leg's beacon, villages and veins go. Nothing here changes the game.

The *way* is the party's quickest route to the beacon. A *line* is the course of one vein. Lines are drawn at random,
and a line is kept only if a party on the way can plant on it before the vein passes.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from random import Random

from components import HexPos
from components.expedition import LegRule, ShapingRule, Vein
from components.expedition.run_state import BLIGHTED
from components.grid import DIRECTIONS
from systems import in_world, rules
from systems.actors import LandView
from systems.expedition.rules.queries import difficulty, landmark_hexes
from systems.expedition.rules.routes import BeaconCandidates, TravelTimes, find_travel_times, is_bare_ground
from systems.expedition.rules.veins import ONE_NIGHT, entry_time

# The party must be able to plant on this many hexes of each line before the vein takes them.
_MIN_BLOCKABLE_HEXES = 3
# To plant on a village's line, the party may have to leave the way by this many hexes.
_VILLAGE_DETOUR = 2
# Planting gains no time on a hex that a vein already needs this long to enter.
_SLOW_ENTRY_TIME = 2 * ONE_NIGHT
# The planner tries this many hexes for each village, and draws this many random lines to each target.
_MAX_VILLAGES_TRIED = 8
_MAX_LINES_TRIED = 40
# The beacon's line is the best of this many usable lines.
_MAX_LINES_COMPARED = 6
# If the party could not block the veins in time, the veins are delayed by up to this many days.
_MAX_EXTRA_DAYS = 4
# A village lies beside the part of the leg between these shares of the distance from the start to the beacon.
_MIN_VILLAGE_PROGRESS = 0.3
_MAX_VILLAGE_PROGRESS = 0.85
# At each step a line picks one of these orders in which to try going straight on (0), left (1) and right (-1).
_TURN_ORDERS = ((0, 1, -1), (0, -1, 1), (1, 0, -1), (-1, 0, 1))


@dataclass
class LegLayout:
    """The plan of a leg, before any of its entities exist."""

    way: list[HexPos]
    """The party's quickest route, from its own hex to the beacon."""
    veins: list[Vein] = field(default_factory=list)
    """The beacon's vein, followed by one vein for each village."""
    raised: set[HexPos] = field(default_factory=set)
    """The impassable hexes, such as water, that must become open ground to carry the villages and the lines."""

    @property
    def beacon(self) -> HexPos:
        return self.way[-1]

    @property
    def villages(self) -> list[HexPos]:
        return [vein.target for vein in self.veins[1:]]

    @property
    def line_hexes(self) -> set[HexPos]:
        """The hexes of all the veins' lines."""
        return {pos for vein in self.veins for pos in vein.line}


def lay_out_leg(
    candidates: BeaconCandidates, rng: Random, *, may_raise_land: bool, fixed_days: int | None
) -> LegLayout:
    """Returns the leg to the first candidate that has room for every vein, or else the leg with the most veins.

    If no candidate has room, water and rock are raised to open ground. If that fails too, the veins are delayed.
    With `fixed_days`, the beacon's vein arrives in that many nights, whether or not the party can block it.
    """
    travel = candidates.travel
    wanted_veins = 1 + rules().table(LegRule).villages
    planners = [_LegPlanner(travel, travel.way_to(pos), rng) for pos in candidates.hexes]
    raising_options = (False, True) if may_raise_land else (False,)
    best = LegLayout(planners[0].way)
    for extra_days in range(_MAX_EXTRA_DAYS + 1):
        for raises_land in raising_options:
            for planner in planners:
                if raises_land and not planner.has_land_to_raise():
                    continue
                leg = planner.plan(extra_days, raises_land, fixed_days)
                if len(leg.veins) == wanted_veins and not _opens_shortcut(leg, travel):
                    return leg
                if len(leg.veins) > len(best.veins):
                    best = leg
        # On land that must stay as it is, a leg does without villages before its veins are delayed any further.
        if best.veins and not may_raise_land:
            break
    if best.veins:
        return best
    # No line can be blocked. The beacon still needs a vein, and fixing the days makes any line acceptable.
    return planners[0].plan(extra_days=0, raises_land=False, fixed_days=fixed_days or planners[0].nights)


def _opens_shortcut(leg: LegLayout, travel: TravelTimes) -> bool:
    """Returns whether the raised land would let the party reach the beacon sooner than the veins were timed for."""
    if not leg.raised:
        return False

    def cost_after_raising(a: HexPos, b: HexPos) -> float | None:
        return 1 if b in leg.raised else travel.step_cost(a, b)

    new_travel = find_travel_times(leg.way[0], cost_after_raising, travel.points_a_day)
    arrival_days = [new_travel.day_at(pos) for pos in leg.beacon.neighbors() if pos in new_travel.times]
    return min(arrival_days) < travel.day_at(leg.way[-2])


class _LegPlanner:
    """Searches for villages and lines round the way to one possible beacon."""

    def __init__(self, travel: TravelTimes, way: list[HexPos], rng: Random) -> None:
        self.way = way
        self._travel = travel
        self._rng = rng
        self._land = LandView()
        self._rule = rules().table(LegRule)
        self._plant_reach = rules().table(ShapingRule).plant_reach
        # Villages and lines stay within this many hexes of the way, so that the whole leg fits on the screen.
        self._max_distance = self._rule.village_distance[1]
        self._raises_land = False
        self._landmarks = landmark_hexes() | {way[0], way[-1]}
        self._cached_near_way: dict[int, dict[HexPos, int]] = {}
        self._cached_entry_times: dict[HexPos, int] = {}
        # The party walks to the hex before the beacon, and fights the guardian from there.
        last_stop = way[max(0, len(way) - 2)]
        # The veins should arrive in this many nights.
        self.nights = max(1, travel.day_at(last_stop) + self._rule.fight_days - difficulty().lead)

    def plan(self, extra_days: int, raises_land: bool, fixed_days: int | None) -> LegLayout:
        """Makes one attempt at a layout. The result has no veins if no line to the beacon is found."""
        self._raises_land = raises_land
        leg = LegLayout(self.way)
        nights = self.nights + extra_days
        beacon_veins = self._beacon_veins(nights, fixed_days)
        if not beacon_veins:
            return leg
        # The line should overlap the way as little as possible, or a lake planted on it would block the party too.
        self._add_vein(leg, min(beacon_veins, key=lambda vein: len(set(vein.line) & set(self.way))))
        for side in self._rng.sample((-1, 1), self._rule.villages):
            vein = self._find_village_vein(leg, side, nights)
            if vein:
                self._add_vein(leg, vein)
        return leg

    def has_land_to_raise(self) -> bool:
        return not all(self._land.cell_at(pos).passable(rules()) for pos in self._near_way(self._max_distance))

    def _add_vein(self, leg: LegLayout, vein: Vein) -> None:
        leg.veins.append(vein)
        leg.raised.update(filter(self._must_be_raised, vein.line[1:]))

    def _beacon_veins(self, nights: int, fixed_days: int | None) -> list[Vein]:
        """Returns a few veins to the beacon. Unless the days are fixed, the party can block each of them."""
        beacon = self.way[-1]
        veins = self._random_veins(beacon, fixed_days or nights, blocked=set())
        if fixed_days is not None:
            return list(islice(veins, _MAX_LINES_COMPARED)) or [self._shortest_vein(beacon, fixed_days)]
        blockable = (vein for vein in veins if self._can_be_blocked(vein, nights, self._plant_reach))
        return list(islice(blockable, _MAX_LINES_COMPARED))

    def _find_village_vein(self, leg: LegLayout, side: int, nights: int) -> Vein | None:
        # Lines never touch each other, or one seed could stop two veins.
        blocked = {near for pos in leg.line_hexes for near in pos.spiral(1)}
        hexes = [pos for pos in self._village_hexes(side) if pos not in blocked]
        for village in self._rng.sample(hexes, min(len(hexes), _MAX_VILLAGES_TRIED)):
            for vein in self._random_veins(village, nights, blocked):
                if self._can_be_blocked(vein, nights, self._plant_reach + _VILLAGE_DETOUR):
                    return vein
        return None

    def _village_hexes(self, side: int) -> list[HexPos]:
        """Returns the hexes where a village could stand, on one side of the way. `side` is 1 or -1."""
        nearest, furthest = self._rule.village_distance
        start = self.way[0]
        to_beacon = self.way[-1] - start
        at_right_distance = self._near_way(furthest).keys() - self._near_way(nearest - 1).keys()
        hexes = []
        for pos in sorted(at_right_distance):
            offset = pos - start
            cross_product = to_beacon.q * offset.r - to_beacon.r * offset.q
            progress = _dot_product(offset, to_beacon) / _dot_product(to_beacon, to_beacon)
            is_midway = _MIN_VILLAGE_PROGRESS <= progress <= _MAX_VILLAGE_PROGRESS
            has_ground = is_bare_ground(self._land.cell_at(pos)) or self._must_be_raised(pos)
            if cross_product * side > 0 and is_midway and has_ground and pos not in self._landmarks:
                hexes.append(pos)
        return hexes

    def _random_veins(self, target: HexPos, nights: int, blocked: set[HexPos]) -> Iterator[Vein]:
        for _ in range(_MAX_LINES_TRIED):
            vein = self._draw_vein(target, nights, blocked)
            if vein:
                yield vein

    def _draw_vein(self, target: HexPos, nights: int, blocked: set[HexPos]) -> Vein | None:
        """Returns a random, gently bending vein that arrives in this many nights, or None if its line gets stuck.

        The line is drawn backwards from its target until it is long enough.
        """
        line = [target]
        heading = self._rng.randrange(6)
        time = 0
        while time < nights * ONE_NIGHT:
            time += self._entry_time(line[-1])
            for turn in self._rng.choice(_TURN_ORDERS):
                pos = line[-1] + DIRECTIONS[(heading + turn) % 6]
                if self._can_extend_line(line, pos, blocked):
                    heading += turn
                    line.append(pos)
                    break
            else:
                return None
        # The line is usually a little too long, so the vein gets a head start that makes up for that.
        return Vein(tuple(reversed(line)), progress=time - nights * ONE_NIGHT)

    def _can_extend_line(self, line: list[HexPos], pos: HexPos, blocked: set[HexPos]) -> bool:
        """Returns whether a hex is free, is near the way, and touches no hex of the line but the last."""
        if pos in blocked or pos in self._landmarks or pos not in self._near_way(self._max_distance):
            return False
        return in_world(pos) and all(pos.distance(earlier) > 1 for earlier in line[:-1])

    def _shortest_vein(self, beacon: HexPos, nights: int) -> Vein:
        """Returns a vein that waits beside the beacon and takes it in this many nights. It needs no room for a line."""
        root = max(filter(in_world, beacon.neighbors()), key=self.way[0].distance)
        return Vein((root, beacon), progress=self._entry_time(beacon) - nights * ONE_NIGHT)

    def _can_be_blocked(self, vein: Vein, nights: int, reach: int) -> bool:
        """Returns whether the party can plant on enough of a line before the vein passes.

        The vein arrives in `nights` nights. Only hexes within `reach` of the party's way count.
        """
        blockable_hexes = 0
        time_to_target = self._entry_time(vein.target)
        for pos in reversed(vein.line[1:-1]):
            # The vein takes this hex in the night that ends this day.
            last_day = nights - time_to_target // ONE_NIGHT
            time_to_target += self._entry_time(pos)
            day_in_reach = self._near_way(reach).get(pos)
            if day_in_reach is None or day_in_reach > last_day:
                continue
            if self._is_worth_planting(pos) and self._can_plant_by(pos, last_day):
                blockable_hexes += 1
        return blockable_hexes >= _MIN_BLOCKABLE_HEXES

    def _can_plant_by(self, pos: HexPos, day: int) -> bool:
        """Returns whether the party can walk to within planting reach of a hex by this day."""
        travel = self._travel
        hexes_in_reach = (pos + offset for offset in _offsets_within(self._plant_reach))
        return any(near in travel.times and travel.day_at(near) <= day for near in hexes_in_reach)

    def _is_worth_planting(self, pos: HexPos) -> bool:
        cell = self._land.cell_at(pos)
        return self._entry_time(pos) < _SLOW_ENTRY_TIME and not cell.site and BLIGHTED not in cell.states

    def _near_way(self, distance: int) -> dict[HexPos, int]:
        """Returns each hex within `distance` of the way, with the first day on which the party comes that close."""
        if distance not in self._cached_near_way:
            days = {}
            # The way is gone through backwards, so that earlier days overwrite later ones.
            for pos in reversed(self.way[:-1]):
                day = self._travel.day_at(pos)
                days.update({pos + offset: day for offset in _offsets_within(distance)})
            self._cached_near_way[distance] = days
        return self._cached_near_way[distance]

    def _entry_time(self, pos: HexPos) -> int:
        """Returns the time that a vein needs to enter a hex, once the land has been raised."""
        if pos not in self._cached_entry_times:
            self._cached_entry_times[pos] = entry_time(self._land.cell_at(pos))
        return ONE_NIGHT if self._must_be_raised(pos) else self._cached_entry_times[pos]

    def _must_be_raised(self, pos: HexPos) -> bool:
        """Returns whether this attempt would turn a hex into open ground in order to put a line or a village on it."""
        if not self._raises_land or pos in self.way:
            return False
        cell = self._land.cell_at(pos)
        return bool(cell.terrain) and not cell.passable(rules())


@cache
def _offsets_within(distance: int) -> tuple[HexPos, ...]:
    return tuple(HexPos(0, 0).spiral(distance))


def _dot_product(a: HexPos, b: HexPos) -> int:
    return a.q * b.q + a.r * b.r + a.s * b.s
