"""Lays out a leg on the land: its beacon, its villages and the lines of its veins. Nothing here changes the game."""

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
from systems.expedition.rules.travel import TravelTimes, find_travel_times
from systems.expedition.rules.veins import ONE_NIGHT, entry_time

# The party must be able to plant on so many hexes of each line before the vein passes them.
HEXES_TO_BLOCK = 3
# A village's line may be so much further from the way than the party can plant.
VILLAGE_DETOUR = 2
# Planting gains nothing on ground that is this slow already.
_SLOW_GROUND = 2 * ONE_NIGHT
_BEACONS_TRIED = 8
_BEACONS_APART = 3
_VILLAGES_TRIED = 8
_LINES_TRIED = 40
_LINES_COMPARED = 6
_MAX_EXTRA_DAYS = 4
# A village lies beside this part of the line from the start to the beacon.
_MIDWAY = (0.3, 0.85)
# The best ways cost about this much for each hex of distance: rough enough for a meadow to matter.
_USUAL_ROUGHNESS = 1.75


@dataclass
class Leg:
    """`way` is the party's best way, from its own hex to the beacon. The beacon's vein comes first.

    `raised` are the hexes of water or rock that must become open ground for the villages and the lines to stand.
    """

    way: list[HexPos]
    veins: list[Vein] = field(default_factory=list)
    raised: set[HexPos] = field(default_factory=set)

    @property
    def beacon(self) -> HexPos:
        return self.way[-1]

    @property
    def villages(self) -> list[HexPos]:
        return [vein.target for vein in self.veins[1:]]


def beacon_places(travel: TravelTimes, start: HexPos, distances: range, rng: Random) -> list[HexPos]:
    """A few good hexes for a beacon, the best first."""
    land = LandView()
    earlier = landmark_hexes() - {start}

    def flaw(pos: HexPos) -> float:
        distance = start.distance(pos)
        roughness = abs(travel.times[pos] / distance / _USUAL_ROUGHNESS - 1)
        # A window is wider than it is tall, so a leg that runs east or west fits it best.
        steepness = abs(pos.r - start.r) / distance
        turning_back = sum(pos.distance(other) < distance for other in earlier)
        return 2 * roughness + 1.2 * steepness + 0.3 * turning_back + 0.2 * rng.random()

    suitable = [pos for pos in sorted(travel.times) if start.distance(pos) in distances and _is_vacant(pos, land)]
    places: list[HexPos] = []
    for pos in sorted(set(suitable) - earlier, key={pos: flaw(pos) for pos in suitable}.__getitem__):
        if all(pos.distance(other) >= _BEACONS_APART for other in places):
            places.append(pos)
    return places[:_BEACONS_TRIED]


def lay_out(travel: TravelTimes, places: list[HexPos], rng: Random, *, may_shape: bool, days: int | None = None) -> Leg:
    """The leg to the first of these places that has room for every vein, or else the one with the most veins.

    The land is shaped, and then the veins are given more time, only if no place will do without that.
    With `days`, the beacon's vein arrives in so many nights, whether the party can get in front of it or not.
    """
    wanted = 1 + rules().table(LegRule).villages
    planners = [_Planner(travel, travel.way_to(pos), rng) for pos in places]
    best = Leg(planners[0].way)
    for extra_days in range(_MAX_EXTRA_DAYS + 1):
        for shapes_land in (False, True) if may_shape else (False,):
            for planner in planners:
                if shapes_land and not planner.has_land_to_raise():
                    continue
                leg = planner.plan(extra_days, shapes_land, days)
                if len(leg.veins) == wanted and not _opens_shortcut(leg, travel):
                    return leg
                best = max(best, leg, key=lambda option: len(option.veins))
        if best.veins and not may_shape:
            break
    return best if best.veins else planners[0].plan(0, False, days or planners[0].nights)


def _opens_shortcut(leg: Leg, travel: TravelTimes) -> bool:
    """Whether the raised land would bring the party to the beacon sooner than the way on which the veins are timed."""
    if not leg.raised:
        return False

    def step(a: HexPos, b: HexPos) -> float | None:
        return 1 if b in leg.raised else travel.step(a, b)

    shaped = find_travel_times(leg.way[0], step, travel.points_a_day)
    days = [shaped.day_at(pos) for pos in leg.beacon.neighbors() if pos in shaped.times]
    return min(days) < travel.day_at(leg.way[-2])


class _Planner:
    """Searches for the lines round one way, by drawing random ones and keeping those that the party can block."""

    def __init__(self, travel: TravelTimes, way: list[HexPos], rng: Random) -> None:
        self.way = way
        self._travel = travel
        self._rng = rng
        self._land = LandView()
        self._rule = rules().table(LegRule)
        self._reach = rules().table(ShapingRule).plant_reach
        self._shapes_land = False
        self._landmarks = landmark_hexes() | {way[0], way[-1]}
        self._day_within: dict[int, dict[HexPos, int]] = {}
        self._entry_times: dict[HexPos, int] = {}
        # The party stops beside the beacon, and fights its way onto it.
        last_stop = way[max(0, len(way) - 2)]
        self.nights = max(1, travel.day_at(last_stop) + self._rule.fight_days - difficulty().lead)

    def plan(self, extra_days: int, shapes_land: bool, days: int | None) -> Leg:
        self._shapes_land = shapes_land
        leg = Leg(self.way)
        nights = self.nights + extra_days
        drawn = self._lines_to(leg.beacon, days or nights, closed=set())
        if days is None:
            blockable = (vein for vein in drawn if self._can_be_blocked(vein, nights, self._reach))
            lines = list(islice(blockable, _LINES_COMPARED))
        else:
            lines = list(islice(drawn, _LINES_COMPARED)) or [self._stub_at(leg.beacon, days)]
        if not lines:
            return leg
        # A line that runs on the way itself would make every lake a wall across the party's own path.
        self._add(leg, min(lines, key=lambda vein: len(set(vein.line) & set(self.way))))
        for side in self._rng.sample((-1, 1), self._rule.villages):
            vein = next(self._village_veins(leg, side, nights), None)
            if vein:
                self._add(leg, vein)
        return leg

    def has_land_to_raise(self) -> bool:
        near_way = self._days_within(self._rule.village_distance[1])
        return not all(self._land.cell_at(pos).passable(rules()) for pos in near_way)

    def _add(self, leg: Leg, vein: Vein) -> None:
        leg.veins.append(vein)
        leg.raised.update(filter(self._must_be_raised, vein.line[1:]))

    def _village_veins(self, leg: Leg, side: int, nights: int) -> Iterator[Vein]:
        closed = {near for vein in leg.veins for pos in vein.line for near in pos.spiral(1)}
        places = [pos for pos in self._village_places(side) if pos not in closed]
        for village in self._rng.sample(places, min(len(places), _VILLAGES_TRIED)):
            for vein in self._lines_to(village, nights, closed):
                if self._can_be_blocked(vein, nights, self._reach + VILLAGE_DETOUR):
                    yield vein

    def _village_places(self, side: int) -> list[HexPos]:
        """The hexes that lie the right distance off the middle part of the way, to its left or to its right."""
        nearest, furthest = self._rule.village_distance
        start = self.way[0]
        along = self.way[-1] - start
        beside = self._days_within(furthest).keys() - self._days_within(nearest - 1).keys()
        places = []
        for pos in sorted(beside):
            out = pos - start
            is_on_side = (along.q * out.r - along.r * out.q) * side > 0
            is_midway = _MIDWAY[0] <= _dot(out, along) / _dot(along, along) <= _MIDWAY[1]
            has_ground = _is_vacant(pos, self._land) or self._must_be_raised(pos)
            if is_on_side and is_midway and has_ground and pos not in self._landmarks:
                places.append(pos)
        return places

    def _lines_to(self, target: HexPos, nights: int, closed: set[HexPos]) -> Iterator[Vein]:
        """Random veins that arrive in so many nights. Each is drawn backwards from its target, and bends gently."""
        for _ in range(_LINES_TRIED):
            line = [target]
            heading = self._rng.randrange(6)
            time = 0
            while time < nights * ONE_NIGHT:
                time += self._entry_time(line[-1])
                turns = self._rng.choice(((0, 1, -1), (0, -1, 1), (1, 0, -1), (-1, 0, 1)))
                headings = [(heading + turn) % 6 for turn in turns]
                heading = next((side for side in headings if self._may_go_on(line, DIRECTIONS[side], closed)), -1)
                if heading < 0:
                    break
                line.append(line[-1] + DIRECTIONS[heading])
            else:
                yield Vein(tuple(reversed(line)), progress=time - nights * ONE_NIGHT)

    def _may_go_on(self, line: list[HexPos], step: HexPos, closed: set[HexPos]) -> bool:
        """A line stays close enough to the way for the leg to fit the screen, and never touches itself."""
        pos = line[-1] + step
        if pos in closed or pos in self._landmarks or pos not in self._days_within(self._rule.village_distance[1]):
            return False
        return in_world(pos) and all(pos.distance(earlier) > 1 for earlier in line[:-1])

    def _stub_at(self, beacon: HexPos, nights: int) -> Vein:
        """Where there is no room for a line, the vein waits beside its beacon until its time has come."""
        root = max(filter(in_world, beacon.neighbors()), key=self.way[0].distance)
        return Vein((root, beacon), progress=self._entry_time(beacon) - nights * ONE_NIGHT)

    def _can_be_blocked(self, vein: Vein, nights: int, reach: int) -> bool:
        """Whether enough of its hexes come within `reach` of the way, and of a planting, before the vein takes them."""
        in_time = 0
        time_left = self._entry_time(vein.target)
        for pos in reversed(vein.line[1:-1]):
            last_day = nights - time_left // ONE_NIGHT
            time_left += self._entry_time(pos)
            is_near_way = self._days_within(reach).get(pos, last_day + 1) <= last_day
            in_time += is_near_way and self._is_worth_planting(pos) and self._can_plant_by(pos, last_day)
        return in_time >= HEXES_TO_BLOCK

    def _can_plant_by(self, pos: HexPos, day: int) -> bool:
        travel = self._travel
        stands = (pos + offset for offset in _offsets_within(self._reach))
        return any(near in travel.times and travel.day_at(near) <= day for near in stands)

    def _is_worth_planting(self, pos: HexPos) -> bool:
        cell = self._land.cell_at(pos)
        return self._entry_time(pos) < _SLOW_GROUND and not cell.site and BLIGHTED not in cell.states

    def _days_within(self, distance: int) -> dict[HexPos, int]:
        """Each hex within so many of the way, with the first day on which a party on the way is that close."""
        if distance not in self._day_within:
            days = {}
            for pos in reversed(self.way[:-1]):
                day = self._travel.day_at(pos)
                days.update({pos + offset: day for offset in _offsets_within(distance)})
            self._day_within[distance] = days
        return self._day_within[distance]

    def _entry_time(self, pos: HexPos) -> int:
        if pos not in self._entry_times:
            self._entry_times[pos] = entry_time(self._land.cell_at(pos))
        return ONE_NIGHT if self._must_be_raised(pos) else self._entry_times[pos]

    def _must_be_raised(self, pos: HexPos) -> bool:
        if not self._shapes_land or pos in self.way:
            return False
        cell = self._land.cell_at(pos)
        return bool(cell.terrain) and not cell.passable(rules())


@cache
def _offsets_within(distance: int) -> tuple[HexPos, ...]:
    return tuple(HexPos(0, 0).spiral(distance))


def _dot(a: HexPos, b: HexPos) -> int:
    return a.q * b.q + a.r * b.r + a.s * b.s


def _is_vacant(pos: HexPos, land: LandView) -> bool:
    cell = land.cell_at(pos)
    return cell.passable(rules()) and not cell.site and not cell.states
