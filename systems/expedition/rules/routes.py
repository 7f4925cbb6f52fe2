"""Chooses where a run starts, and finds a way to each beacon. It gives the party a boat where no way runs by land."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

import esper

from components import HexPos, Home, Landmarks, UserError
from components.actors import Mover
from components.expedition import BeaconRule, BoonRule, Happened, ItemRule
from components.expedition.run_state import PLANTED
from systems import (
    Tiles,
    emit,
    grow_tile,
    move_cost_at,
    open_land,
    resource,
    rules,
    set_resource,
    set_state,
    site_at,
    tile_at,
)
from systems.actors import StepCost, perks_of
from systems.expedition.rules.days import usual_movement
from systems.expedition.rules.leg_layout import beacon_places
from systems.expedition.rules.queries import gear, here, the_party
from systems.expedition.rules.travel import Step, TravelTimes, find_travel_times

_MAX_GIVEN_BEACONS = 12
_MAX_GIVEN_DISTANCE = 300
_SHORTEST_LEG = 1
# A way may stray so many hexes beyond the distance of its beacon.
_DETOUR_ROOM = 3


def choose_start(given: Landmarks) -> HexPos:
    """Raises a UserError that names the cause if no run can be played on this world or map."""
    rule = rules().table(BeaconRule)
    placed = given.of("beacon")
    if not any(terrain.passable for terrain in rules().terrain.values()):
        raise UserError("An expedition needs ground to walk on, but no terrain is passable.")
    if rule.nearest > rule.furthest:
        raise UserError(f"beacons.nearest ({rule.nearest}) is over beacons.furthest ({rule.furthest}).")
    middle = given.start or given.center
    if len(placed) > _MAX_GIVEN_BEACONS or any(middle.distance(pos) > _MAX_GIVEN_DISTANCE for pos in placed):
        limits = f"{_MAX_GIVEN_BEACONS} beacons, each within {_MAX_GIVEN_DISTANCE} hexes of the start"
        raise UserError(f"A map may have {limits}.")
    # A mod's costs may depend on where the game begins.
    set_resource(Home(middle))
    if given.start and move_cost_at(given.start) is None:
        raise UserError(f"The map's start, at {given.start.q}, {given.start.r}, is on impassable ground.")
    for number, pos in enumerate(placed, 1):
        if pos == given.start or move_cost_at(pos) is None:
            ground = "the start" if pos == given.start else "impassable ground"
            raise UserError(f"The map's beacon {number}, at {pos.q}, {pos.r}, is on {ground}.")
    start = given.start or next((pos for pos in _open_hexes(given) if pos not in placed and not site_at(pos)), None)
    if start is None:
        raise too_little_ground()
    set_resource(Home(start))
    for origin, beacon in zip((start, *placed), placed, strict=False):
        if not any(beacon in _travel(origin, cost.step, beacon).times for cost in _means_of_travel().values()):
            raise UserError(f"No route leads through the map's beacons, {_means_in_words()}.")
    return start


def too_little_ground() -> UserError:
    world = rules().world
    remedy = "Try another seed, or set a field's `range` to where passable terrain grows"
    if world.deck:
        remedy = "Put more passable terrain in world.deck"
    if world.is_finite:
        remedy += f", or raise world.{'size' if world.size else 'radius'}"
    return UserError(
        f"This world has too little ground for an expedition: no route leads from the start to any place for a beacon, "
        f"{_means_in_words()}. {remedy}."
    )


def find_beacon_places(rng: Random) -> tuple[TravelTimes, list[HexPos]] | None:
    """The party's ways, and good places for the next beacon. A small world gets ever shorter legs."""
    rule = rules().table(BeaconRule)
    start = here()
    travels: dict[str | None, TravelTimes] = {}
    for nearest in range(rule.nearest, _SHORTEST_LEG - 1, -1):
        for boat, cost in _means_of_travel().items():
            if boat not in travels:
                travels[boat] = _travel(start, _within(rule.furthest + _DETOUR_ROOM, cost))
            places = beacon_places(travels[boat], start, range(nearest, rule.furthest + 1), rng)
            if places:
                _give_boat(boat)
                return travels[boat], places
    return None


def find_way_to(beacon: HexPos) -> TravelTimes:
    """The party's ways towards a beacon that stands already. If the land has cut the beacon off, this opens a way."""
    for boat, cost in _means_of_travel().items():
        towards = _travel(here(), cost.step, beacon)
        if beacon in towards.times:
            _give_boat(boat)
            around = _travel(here(), _within(rules().table(BeaconRule).furthest + _DETOUR_ROOM, cost))
            return replace(towards, times=around.times | towards.times, came_from=around.came_from | towards.came_from)
    # The party can scramble over any ground that counts as planted.
    line = here().line_to(beacon)
    for pos in line:
        if tile_at(pos) is None:
            grow_tile(pos)
    set_state(line, PLANTED)
    emit(Happened("The land has cut the beacon off, but you can scramble straight to it."))
    scramble = StepCost.of(the_party())
    return _travel(here(), lambda a, b: (scramble.step(a, b) or usual_movement()) if b in line else None, beacon)


def _travel(start: HexPos, step: Step, goal: HexPos | None = None) -> TravelTimes:
    return find_travel_times(start, step, usual_movement(), goal=goal)


def _within(distance: int, cost: StepCost) -> Step:
    start = here()
    return lambda a, b: cost.step(a, b) if start.distance(b) <= distance else None


def _means_of_travel() -> dict[str | None, StepCost]:
    """What steps cost the party on its own, and with the boat that it could be given. Boons are left out."""
    party = the_party()
    perks = [getattr(rule, "costs", {}) for _, rule in perks_of(party) if not isinstance(rule, BoonRule)]
    tables = [esper.component_for_entity(party, Mover).costs, *perks]
    means: dict[str | None, StepCost] = {None: StepCost(tables)}
    boat = rules().table(BeaconRule).boat
    if boat and boat not in gear():
        means[boat] = StepCost([*tables, rules().entries(ItemRule)[boat].costs])
    return means


def _means_in_words() -> str:
    return "by land or by boat" if rules().table(BeaconRule).boat else "by land (and beacons.boat names no boat)"


def _give_boat(boat: str | None) -> None:
    if boat:
        gear().append(boat)
        emit(Happened("The way lies over water, so the party has a boat."))


def _open_hexes(given: Landmarks) -> Iterator[HexPos]:
    """A run on a drawn map begins on that map if it can."""
    drawn = resource(Tiles).at
    if drawn and next(open_land(), None) not in drawn:
        yield from filter(move_cost_at, sorted(drawn, key=given.center.distance))
    yield from open_land()
