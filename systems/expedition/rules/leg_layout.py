"""Plans where the beacon, villages and veins of Blight go in one leg of the run. Nothing here changes the game.

The *way* is the party's quickest route to the beacon. A *line* is the path of one vein. Lines are drawn at random, and
a line is kept only if a party on the way can plant seeds on it before the vein passes. To *raise* a hex is to turn its
impassable terrain, such as water, into open ground.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import islice
from math import inf
from random import Random
from typing import NamedTuple

from components import HexPos
from components.expedition import LegRule, ShapingRule, Vein
from components.expedition.run_state import BLIGHTED
from components.grid import DIRECTIONS
from systems import in_world, rules
from systems.actors import LandView, stat
from systems.expedition.rules.queries import difficulty, landmark_hexes, the_party
from systems.expedition.rules.routes import BeaconCandidates, is_bare_ground
from systems.expedition.rules.travel import TravelTimes, find_travel_times
from systems.expedition.rules.veins import ONE_NIGHT, entry_time

# A path for a vein of Blight is accepted only if the party can plant on this many of its hexes ahead of the vein.
_MIN_BLOCKABLE_HEXES = 3
# To plant in the path of the Blight that heads for a village, the party may have to leave its route by this many hexes.
_VILLAGE_DETOUR = 2
# If a vein of Blight already needs this long to enter a hex, planting a seed there cannot slow it any further.
_SLOW_ENTRY_TIME = 2 * ONE_NIGHT
# The planner tries this many hexes for each village, and this many random Blight paths to each village or beacon.
_MAX_VILLAGES_TRIED = 8
_MAX_LINES_TRIED = 40
# The Blight's path to the beacon is the best of at most this many acceptable random paths.
_MAX_LINES_COMPARED = 6
# If no layout lets the party plant in the Blight's path in time, the Blight's arrival is put off by up to this many
# days.
_MAX_EXTRA_DAYS = 4
# A village stands to one side of the party's route, between these fractions of the distance from start to beacon.
_MIN_VILLAGE_PROGRESS = 0.3
_MAX_VILLAGE_PROGRESS = 0.85
# A vein's path is drawn one hex at a time. Each step picks one of these at random, as the order in which to try going
# straight on (0), turning left (1) and turning right (-1).
_TURN_ORDERS = ((0, 1, -1), (0, -1, 1), (1, 0, -1), (-1, 0, 1))


@dataclass
class LegLayout:
    """The plan of one leg of the run (the journey to one beacon), made before any of the leg's entities exist."""

    way: list[HexPos]
    """The party's quickest route, from its own hex to the beacon."""
    veins: list[Vein] = field(default_factory=list)
    """The vein of Blight that heads for the beacon, followed by one vein for each village."""
    raised: set[HexPos] = field(default_factory=set)
    """The impassable hexes, such as water, that must become open ground for the villages and the veins' paths."""

    @property
    def beacon(self) -> HexPos:
        return self.way[-1]

    @property
    def villages(self) -> list[HexPos]:
        return [vein.target for vein in self.veins[1:]]

    @property
    def line_hexes(self) -> set[HexPos]:
        """The hexes on the paths of all the veins of Blight."""
        return {pos for vein in self.veins for pos in vein.line}


def lay_out_leg(
    candidates: BeaconCandidates, rng: Random, *, may_raise_land: bool, fixed_days: int | None
) -> LegLayout:
    """Chooses one of the candidate hexes for the beacon, and plans the villages and veins of Blight round the route.

    The first candidate with room for every vein wins. If none has room, water and mountains may be turned into open
    ground (with `may_raise_land`), and then the veins are given more days. The last resort is the layout with the most
    veins.

    With `fixed_days`, the beacon's vein arrives in that many nights, whether or not the party can plant in its path.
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
        # If the terrain may not be altered, accept a layout that lacks villages rather than delay the Blight further.
        if best.veins and not may_raise_land:
            break
    if best.veins:
        return best
    # No path was found on which the party could plant in time. The beacon still needs a vein of Blight, and passing
    # `fixed_days` makes the planner accept any path.
    return planners[0].plan(extra_days=0, raises_land=False, fixed_days=fixed_days or planners[0].nights)


def _opens_shortcut(leg: LegLayout, travel: TravelTimes) -> bool:
    """Returns whether turning the hexes of `leg.raised` into open ground would get the party to the beacon sooner.

    The Blight's arrival is timed from the original route, so such a layout would be too easy.
    """
    if not leg.raised:
        return False

    def cost_after_raising(a: HexPos, b: HexPos) -> float | None:
        return 1 if b in leg.raised else travel.step_cost(a, b)

    new_travel = find_travel_times(leg.way[0], cost_after_raising, travel.points_a_day)
    arrival_days = [new_travel.day_at(pos) for pos in leg.beacon.neighbors() if pos in new_travel.times]
    return min(arrival_days) < travel.day_at(leg.way[-2])


class _Ground(NamedTuple):
    """What the planner needs to know about one hex."""

    entry_time: int
    """The time that a vein of Blight needs to enter the hex."""
    must_be_raised: bool
    first_planting_day: float
    """The first day on which the party can plant a seed here that slows a vein, or infinity if it never can."""


class _LegPlanner:
    """Searches for village hexes and for paths of the Blight, along the party's route to one possible beacon."""

    def __init__(self, travel: TravelTimes, way: list[HexPos], rng: Random) -> None:
        self.way = way
        self._travel = travel
        self._rng = rng
        self._land = LandView()
        self._rule = rules().table(LegRule)
        self._plant_reach = rules().table(ShapingRule).plant_reach
        # Villages and the Blight's paths stay within this many hexes of the route, so that all fit on the screen.
        self._max_distance = self._rule.village_distance[1]
        self._raises_land = False
        self._landmarks = landmark_hexes() | {way[0], way[-1]}
        # On cramped land, thousands of random paths cross the same hexes, so these answers are kept.
        self._near_way = cache(self._find_hexes_near_way)
        self._village_hexes = cache(self._find_village_hexes)
        self._ground = cache(self._survey_ground)
        # The party walks to the hex before the beacon, and fights the guardian from there.
        last_stop = way[max(0, len(way) - 2)]
        lead = round(stat(the_party(), "lead", difficulty().lead))
        # The Blight should reach the beacon in this many nights.
        self.nights = max(1, travel.day_at(last_stop) + self._rule.fight_days - lead)

    def plan(self, extra_days: int, raises_land: bool, fixed_days: int | None) -> LegLayout:
        """Makes one attempt at a layout. The result has no veins if no path to the beacon is found for the Blight."""
        self._raises_land = raises_land
        leg = LegLayout(self.way)
        nights = self.nights + extra_days
        beacon_veins = self._beacon_veins(nights, fixed_days)
        if not beacon_veins:
            return leg
        # Pick the vein whose path overlaps the party's route least. On shared hexes, a lake that is planted to slow the
        # vein would block the party too.
        self._add_vein(leg, min(beacon_veins, key=lambda vein: len(set(vein.line) & set(self.way))))
        for side in self._rng.sample((-1, 1), self._rule.villages):
            vein = self._find_village_vein(leg, side, max(1, nights - self._rule.village_lead))
            if vein:
                self._add_vein(leg, vein)
        return leg

    def has_land_to_raise(self) -> bool:
        """Returns whether any hex near the party's route is impassable, and so could be turned into open ground."""
        return not all(self._land.cell_at(pos).passable(rules()) for pos in self._near_way(self._max_distance))

    def _add_vein(self, leg: LegLayout, vein: Vein) -> None:
        """Adds a vein of Blight to the layout, and records the hexes of its path that must become open ground."""
        leg.veins.append(vein)
        leg.raised.update(pos for pos in vein.line[1:] if self._ground_at(pos).must_be_raised)

    def _beacon_veins(self, nights: int, fixed_days: int | None) -> list[Vein]:
        """Returns a few random veins of Blight that lead to the beacon, for the caller to choose from.

        Each vein needs about `nights` nights to get there, and the party can reach its path to plant an obstacle
        before the vein has passed. If the rules fix the deadline as `fixed_days`, any vein of that length will do.
        """
        beacon = self.way[-1]
        veins = self._random_veins(beacon, fixed_days or nights, blocked=set())
        if fixed_days is not None:
            return list(islice(veins, _MAX_LINES_COMPARED)) or [self._shortest_vein(beacon, fixed_days)]
        blockable = (vein for vein in veins if self._can_be_blocked(vein, nights, self._plant_reach))
        return list(islice(blockable, _MAX_LINES_COMPARED))

    def _find_village_vein(self, leg: LegLayout, side: int, nights: int) -> Vein | None:
        """Returns a vein of Blight that ends at a possible village on one side of the route, or None if none fits."""
        # The paths of two veins must not touch, or one planted seed could slow both veins.
        blocked = {near for pos in leg.line_hexes for near in pos.spiral(1)}
        hexes = [pos for pos in self._village_hexes(side, self._raises_land) if pos not in blocked]
        for village in self._rng.sample(hexes, min(len(hexes), _MAX_VILLAGES_TRIED)):
            for vein in self._random_veins(village, nights, blocked):
                if self._can_be_blocked(vein, nights, self._plant_reach + _VILLAGE_DETOUR):
                    return vein
        return None

    def _find_village_hexes(self, side: int, raises_land: bool) -> list[HexPos]:
        """Returns the hexes where a village could stand, on one side of the party's route. `side` is 1 or -1."""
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
            if cross_product * side <= 0 or not is_midway or pos in self._landmarks:
                continue
            if is_bare_ground(self._land.cell_at(pos)) or self._ground(pos, raises_land).must_be_raised:
                hexes.append(pos)
        return hexes

    def _random_veins(self, target: HexPos, nights: int, blocked: set[HexPos]) -> Iterator[Vein]:
        for _ in range(_MAX_LINES_TRIED):
            vein = self._draw_vein(target, nights, blocked)
            if vein:
                yield vein

    def _draw_vein(self, target: HexPos, nights: int, blocked: set[HexPos]) -> Vein | None:
        """Returns a vein of Blight with a random, gently bending path, which reaches `target` in this many nights.

        The path is drawn backwards from the target until it is long enough. Returns None if the path runs into a dead
        end.
        """
        line = [target]
        heading = self._rng.randrange(6)
        time = 0
        while time < nights * ONE_NIGHT:
            time += self._ground_at(line[-1]).entry_time
            for turn in self._rng.choice(_TURN_ORDERS):
                pos = line[-1] + DIRECTIONS[(heading + turn) % 6]
                if self._can_extend_line(line, pos, blocked):
                    heading += turn
                    line.append(pos)
                    break
            else:
                return None
        # The path usually takes a little longer than `nights`, so the vein starts with the excess as its progress.
        return Vein(tuple(reversed(line)), progress=time - nights * ONE_NIGHT)

    def _can_extend_line(self, line: list[HexPos], pos: HexPos, blocked: set[HexPos]) -> bool:
        """Returns whether `pos` can be added to a vein's path, `line`.

        The hex must be free, be near the party's route, and touch no hex of the path except the last.
        """
        if pos in blocked or pos not in self._line_room:
            return False
        return min(map(pos.distance, line[:-1]), default=inf) > 1

    def _shortest_vein(self, beacon: HexPos, nights: int) -> Vein:
        """Returns a vein of Blight that waits beside the beacon and enters it in this many nights.

        This is the fallback for a world that has no room for a longer path.
        """
        root = max(filter(in_world, beacon.neighbors()), key=self.way[0].distance)
        return Vein((root, beacon), progress=self._ground_at(beacon).entry_time - nights * ONE_NIGHT)

    def _can_be_blocked(self, vein: Vein, nights: int, reach: int) -> bool:
        """Returns whether the party can plant on enough hexes of a vein's path before the Blight enters them.

        The vein reaches its target in `nights` nights. Only hexes within `reach` of the party's route count.
        """
        blockable_hexes = 0
        days_in_reach = self._near_way(reach)
        time_to_target = self._ground_at(vein.target).entry_time
        for pos in reversed(vein.line[1:-1]):
            # This is the last day on which the party can plant on `pos`, since the vein enters `pos` that night.
            last_day = nights - time_to_target // ONE_NIGHT
            ground = self._ground_at(pos)
            time_to_target += ground.entry_time
            if days_in_reach.get(pos, inf) <= last_day and ground.first_planting_day <= last_day:
                blockable_hexes += 1
        return blockable_hexes >= _MIN_BLOCKABLE_HEXES

    def _find_hexes_near_way(self, distance: int) -> dict[HexPos, int]:
        """Maps each hex within `distance` of the party's route to the first day on which the party comes that close."""
        days: dict[HexPos, int] = {}
        # The loop runs from the end of the route to its start, so that earlier days overwrite later ones.
        for pos in reversed(self.way[:-1]):
            days |= dict.fromkeys(pos.spiral(distance), self._travel.day_at(pos))
        return days

    @cached_property
    def _line_room(self) -> set[HexPos]:
        """The hexes that a vein's path may cross."""
        return set(filter(in_world, self._near_way(self._max_distance))) - self._landmarks

    def _ground_at(self, pos: HexPos) -> _Ground:
        return self._ground(pos, self._raises_land)

    def _survey_ground(self, pos: HexPos, raises_land: bool) -> _Ground:
        """Describes a hex as it would be after any change to open ground that `raises_land` allows."""
        cell = self._land.cell_at(pos)
        must_be_raised = raises_land and pos not in self.way and bool(cell.terrain) and not cell.passable(rules())
        time = ONE_NIGHT if must_be_raised else entry_time(cell)
        if time >= _SLOW_ENTRY_TIME or cell.site or BLIGHTED in cell.states:
            return _Ground(time, must_be_raised, inf)
        reachable = filter(self._travel.times.__contains__, pos.spiral(self._plant_reach))
        return _Ground(time, must_be_raised, min(map(self._travel.day_at, reachable), default=inf))


def _dot_product(a: HexPos, b: HexPos) -> int:
    """Returns the dot product of two hex offsets, taken in cube coordinates."""
    return a.q * b.q + a.r * b.r + a.s * b.s
