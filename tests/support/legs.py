"""Checks a run's legs against the design. The checks use their own searches, and none of the layout's code."""

import math
from dataclasses import dataclass
from functools import cache
from heapq import heappop, heappush
from itertools import combinations, pairwise, product
from time import process_time

import esper

from components import Health
from components.actors import Traits
from components.expedition import BeaconRule, DayRule, DifficultyRule, FightRule, Guardian, LegRule, ShapingRule
from components.expedition.tables import GroundRule
from game import Game
from systems import is_known, resource, rules, site_at, terrain_at, words_at
from systems.actors import StepCost, move_to, rule_of
from systems.expedition import days_until_blight, here, heroes, monsters, next_beacon, the_party, veins, villages
from systems.generation.endless import EndlessWorld
from tests.support.run_state import event_sites, party_state

# The party must be able to plant in time on this many hexes of every vein's line.
HEXES_TO_BLOCK = 3
# To block the vein to a village, the party may have to leave its quickest way by this many hexes.
VILLAGE_DETOUR = 2
MAX_EXTRA_DAYS = 4
# The searches stay within this many hexes of the leg's start.
SEARCH_RADIUS = 18


@dataclass
class LegReport:
    """The result of checking one leg. `seconds` is the processor time that the game took to begin the leg."""

    faults: list[str]
    extra_days: int
    is_shaped: bool
    seconds: float


class QuickestWays:
    """The party's quickest ways to a hex beside the beacon. A time counts movement points, lost ones included."""

    def __init__(self, start, beacon, closed=frozenset()):
        self.points = rules().table(DayRule).movement
        self.start = start
        self.closed = {beacon, *closed}
        self.step_cost = cache(StepCost.of(the_party()).step)
        self.earliest = self.search({start: 0}, self.arrival)
        beside_beacon = [pos for pos in beacon.neighbors() if pos in self.earliest and self.step_cost(pos, beacon)]
        self.days = min((self.day_at(pos) for pos in beside_beacon), default=None)
        # This search runs backwards in time, so its times are negative.
        latest = self.search(dict.fromkeys(beside_beacon, -(self.days or 0) * self.points), self.departure)
        # A hex lies on a quickest way if the party can get there before the latest time at which it must leave.
        self.hexes = {pos for pos, time in latest.items() if self.earliest.get(pos, math.inf) <= -time}

    def day_at(self, pos):
        """Returns the first day on which the party can stand on a hex, counting today as 1."""
        return max(1, math.ceil(self.earliest[pos] / self.points))

    def arrival(self, time, pos, near):
        """Returns when the party reaches `near` if it is on `pos` at `time`, or None if it cannot step there."""
        cost = self.step_cost(pos, near)
        if cost is None:
            return None
        cost = min(cost, self.points)
        dusk = math.ceil(time / self.points) * self.points
        return time + cost if time + cost <= dusk else dusk + cost

    def departure(self, time, pos, near):
        """Returns the latest time to leave `near` and be on `pos` at `time`, or None. Both times are negated."""
        cost = self.step_cost(near, pos)
        if cost is None or time >= 0:
            return None
        cost = min(cost, self.points)
        dawn = (math.ceil(-time / self.points) - 1) * self.points
        return time + cost if -time - cost >= dawn else cost - dawn

    def search(self, sources, step):
        """Returns the least time for every hex within reach, by Dijkstra's algorithm."""
        times = {}
        frontier = sorted((time, pos) for pos, time in sources.items())
        while frontier:
            time, pos = heappop(frontier)
            if pos in times:
                continue
            times[pos] = time
            for near in pos.neighbors():
                is_open = near not in times and near not in self.closed and near.distance(self.start) <= SEARCH_RADIUS
                later = step(time, pos, near) if is_open else None
                if later is not None:
                    heappush(frontier, (later, near))
        return times


def check_run(seed, mods=()):
    """Returns a report on each leg of a run in which the party is set down on one beacon after another."""
    with Game(seed, mods) as game:
        reports = [check_leg(0, set(), seconds=0)]
        for number in range(1, rules().table(BeaconRule).count):
            old_events = event_sites()
            for monster in monsters():
                esper.delete_entity(monster, immediate=True)
            started = process_time()
            move_to(the_party(), next_beacon())
            game.settle()
            seconds = process_time() - started
            if next_beacon() is None:
                return [*reports, LegReport(["the run has ended"], 0, False, seconds)]
            # The veins' timing ignores boons.
            esper.try_remove_component(the_party(), Traits)
            reports.append(check_leg(number, old_events, seconds))
        return reports


def has_raised_land():
    """Returns whether a line runs over what the world had made water or rock."""
    world = resource(EndlessWorld)
    lines = [pos for vein in veins().values() for pos in vein.line]
    terrains = rules().terrain
    return any(
        terrains[terrain_at(pos)].passable and not terrains[world.land_at(pos).terrain_at(pos)].passable
        for pos in lines
    )


def check_leg(number, old_events, seconds):
    """Checks the leg that has just begun. `old_events` are the hexes of the events of earlier legs."""
    is_shaped = has_raised_land()
    ways = QuickestWays(here(), next_beacon())
    if ways.days is None:
        return LegReport(["no way leads to the beacon"], 0, is_shaped, seconds)
    lead = rules().entries(DifficultyRule)[party_state().difficulty].lead
    due = max(1, ways.days + rules().table(LegRule).fight_days - lead)
    extra_days = days_until_blight(next_beacon()) - due
    faults = [
        *beacon_faults(),
        *village_faults(ways),
        *line_faults(),
        *clock_faults(extra_days),
        *blocking_faults(ways),
        *group_faults(number),
        *event_faults(ways, old_events),
    ]
    return LegReport(faults, extra_days, is_shaped, seconds)


def beacon_faults():
    rule = rules().table(BeaconRule)
    distance = here().distance(next_beacon())
    if not rule.nearest <= distance <= rule.furthest:
        yield f"the beacon is {distance} hexes off"
    guarded = [pos for monster, pos in monsters().items() if esper.has_component(monster, Guardian)]
    if next_beacon() not in guarded:
        yield "the beacon has no guardian"


def threatened_villages():
    return [pos for pos, village in villages().items() if village.fate == "threatened"]


def village_faults(ways):
    places = threatened_villages()
    along = next_beacon() - here()
    offsets = [pos - here() for pos in places]
    # The sign of this cross product says on which side of the straight way a village lies.
    sides = [along.q * offset.r - along.r * offset.q for offset in offsets]
    if len(places) != 2 or sides[0] * sides[1] >= 0:
        yield f"the villages are not two, on opposite sides: {places}"
    nearest, furthest = rules().table(LegRule).village_distance
    too_near = {near for pos in places for near in pos.spiral(nearest - 1)}
    avoiding_villages = QuickestWays(here(), next_beacon(), too_near)
    if avoiding_villages.days != ways.days:
        yield f"every quickest way comes nearer than {nearest} hexes to a village"
    elif any(min(map(pos.distance, avoiding_villages.hexes)) > furthest for pos in places):
        yield f"a village is more than {furthest} hexes off every quickest way"


def line_faults():
    lines = [vein.line for vein in veins().values()]
    if sorted(line[-1] for line in lines) != sorted([next_beacon(), *threatened_villages()]):
        yield "the veins do not lead to the beacon and to each village"
    if any(a.distance(b) != 1 for line in lines for a, b in pairwise(line)):
        yield "a line has a gap"
    if any(a.distance(b) < 2 for first, second in combinations(lines, 2) for a, b in product(first, second)):
        yield "two lines touch"
    if not all(is_known(pos) for line in lines for pos in line):
        yield "a line runs through the mist"


def nights_to_enter(pos):
    """Returns how many nights a vein needs to take a hex."""
    return math.prod(nights for word, nights in rules().table(GroundRule).blight.items() if word in words_at(pos))


def nights_of_arrival(vein):
    """Returns the night in which the vein takes each hex ahead of it. Tonight is night 1."""
    time = -vein.progress / 100
    nights = {}
    for pos in vein.ahead:
        time += nights_to_enter(pos)
        nights[pos] = max(1, math.ceil(time - 1e-6))
    return nights


def clock_faults(extra_days):
    if not 0 <= extra_days <= MAX_EXTRA_DAYS:
        yield f"the beacon's clock is off by {extra_days} days"
    shown = days_until_blight(next_beacon())
    for vein in veins().values():
        due = shown if vein.target == next_beacon() else max(1, shown - rules().table(LegRule).village_lead)
        if not nights_of_arrival(vein)[vein.target] == days_until_blight(vein.target) == due:
            yield f"the vein to {vein.target} does not arrive in {due} nights"


def blocking_faults(ways):
    """Yields a fault for each vein that the party cannot slow down without losing time on its way."""
    reach = rules().table(ShapingRule).plant_reach
    lake = rules().table(GroundRule).blight["water"]
    for vein in veins().values():
        detour = 0 if vein.target == next_beacon() else VILLAGE_DETOUR
        blockable = 0
        for pos, night in nights_of_arrival(vein).items():
            stands = [near for near in pos.spiral(reach) if near in ways.earliest and ways.day_at(near) <= night]
            passing = [near for near in pos.spiral(reach + detour) if near in ways.hexes and ways.day_at(near) <= night]
            gains_time = pos != vein.target and not site_at(pos) and nights_to_enter(pos) < lake
            blockable += bool(stands and passing and gains_time)
        if blockable < HEXES_TO_BLOCK:
            yield f"only {blockable} hexes of the line to {vein.target} can be planted in time"


def groups_of(places):
    """Returns the monsters in groups. Each monster is within two hexes of another monster of its group."""
    groups = []
    for monster, pos in places.items():
        joined = [group for group in groups if any(pos.distance(places[other]) <= 2 for other in group)]
        groups = [group for group in groups if group not in joined]
        groups.append([monster, *(member for group in joined for member in group)])
    return groups


def total_health(group):
    return sum(esper.component_for_entity(monster, Health).current for monster in group)


def group_faults(number):
    rule = rules().table(LegRule)
    strikes = len(heroes()) * rules().table(FightRule).strike_slots
    places = monsters()
    # The guardian and its escort are the first to be posted.
    guards = [1 + len(rule_of(monster).escort) for monster in places if esper.has_component(monster, Guardian)]
    others = dict(list(places.items())[sum(guards) :])
    healths = [total_health(group) for group in groups_of(others)]
    if any(health <= strikes for health in healths):
        yield f"one day's strikes can kill a group: {healths}"
    wanted = rule.groups + number * rule.groups_added
    # Two groups that stand close together count as one here, with the health of both.
    if sum(health // rule.group_health for health in healths) < wanted:
        yield f"there are fewer than {wanted} groups: {healths}"


def event_faults(ways, old_events):
    events = event_sites() - old_events
    if not 1 <= len(events) <= 2:
        yield f"the leg has {len(events)} events"
    if any(min(map(pos.distance, ways.hexes)) > 2 for pos in events):
        yield "an event is far from the way"
    if any(pos not in ways.earliest for pos in events):
        yield "an event cannot be reached"
