"""Chooses a run's start and the places for its beacons, and makes sure that the party has a route to each."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import NamedTuple

from components import Cell, HexPos, Home, Landmarks, UserError
from components.expedition import BeaconRule, Happened, ItemRule
from components.expedition.perks import RunPerks
from components.expedition.run_state import PLANTED
from systems import Tiles, cell_at, emit, move_cost_at, open_land, resource, rules, set_resource, set_state, site_at
from systems.actors import StepCost, perks_of
from systems.expedition.rules.queries import gear, here, landmark_hexes, party_mover, the_party
from systems.expedition.rules.travel import StepFunction, TravelTimes, base_daily_movement, find_travel_times
from systems.expedition.rules.veins import grow_missing_tiles

# A hand-drawn map may have at most this many beacons, each within this many hexes of the map's start.
_MAX_MAP_BEACONS = 12
_MAX_MAP_BEACON_DISTANCE = 300
# The search for routes covers the greatest distance of a beacon (`beacons.furthest`) plus this many hexes.
_SEARCH_MARGIN = 3
# At most this many hexes are considered as places for the next beacon, and they are at least this many hexes apart.
_MAX_BEACON_CANDIDATES = 8
_BEACON_CANDIDATE_SPACING = 3
# A beacon is preferably placed where the quickest route to it costs this many movement points per hex of distance. Such
# a route crosses rough ground or makes a detour, so the player can save time by planting a meadow as a shortcut.
_IDEAL_COST_PER_HEX = 1.75


def choose_start(landmarks: Landmarks) -> HexPos:
    """Returns the hex on which the run starts, and makes that hex the `Home`.

    `landmarks` holds the start and the beacons of a drawn map, if there is one.
    Raises a UserError that names the cause if no run can be played on this world or map.
    """
    map_beacons = landmarks.of("beacon")
    _check_rules_allow_a_run()
    _check_map_landmarks(landmarks)
    free_hexes = (pos for pos in _start_candidates(landmarks) if pos not in map_beacons and not site_at(pos))
    start = landmarks.start or next(free_hexes, None)
    if start is None:
        raise too_little_ground_error()
    set_resource(Home(start))
    for origin, beacon in zip((start, *map_beacons), map_beacons, strict=False):
        if not any(beacon in _search_from(origin, costs.step, beacon).times for costs in _costs_by_boat().values()):
            raise UserError(f"No route leads through the map's beacons, {_describe_means_of_travel()}.")
    return start


def _check_rules_allow_a_run() -> None:
    rule = rules().table(BeaconRule)
    if not any(terrain.passable for terrain in rules().terrain.values()):
        raise UserError("An expedition needs ground to walk on, but no terrain is passable.")
    if rule.nearest > rule.furthest:
        raise UserError(f"beacons.nearest ({rule.nearest}) is over beacons.furthest ({rule.furthest}).")


def _check_map_landmarks(landmarks: Landmarks) -> None:
    """Raises a UserError if a hand-drawn map has too many beacons, or its start or a beacon is badly placed."""
    start = landmarks.start
    map_beacons = landmarks.of("beacon")
    center = start or landmarks.center
    is_too_far = any(center.distance(pos) > _MAX_MAP_BEACON_DISTANCE for pos in map_beacons)
    if len(map_beacons) > _MAX_MAP_BEACONS or is_too_far:
        limits = f"{_MAX_MAP_BEACONS} beacons, each within {_MAX_MAP_BEACON_DISTANCE} hexes of the start"
        raise UserError(f"A map may have {limits}.")
    # A mod's movement costs may depend on the resource Home, so Home must be set before any cost is read.
    set_resource(Home(center))
    if start and move_cost_at(start) is None:
        raise UserError(f"The map's start, at {start.q}, {start.r}, is on impassable ground.")
    for number, pos in enumerate(map_beacons, 1):
        if pos == start or move_cost_at(pos) is None:
            ground = "the start" if pos == start else "impassable ground"
            raise UserError(f"The map's beacon {number}, at {pos.q}, {pos.r}, is on {ground}.")


def _start_candidates(landmarks: Landmarks) -> Iterator[HexPos]:
    """Yields passable hexes on which the run could start, the best first.

    On a hand-drawn map, the map's own tiles come before the generated land round them.
    """
    drawn_tiles = resource(Tiles).at
    if drawn_tiles and next(open_land(), None) not in drawn_tiles:
        yield from filter(move_cost_at, sorted(drawn_tiles, key=landmarks.center.distance))
    yield from open_land()


def too_little_ground_error() -> UserError:
    """Returns the error for a world that has no room for a start and a beacon, with advice that fits the world."""
    world = rules().world
    remedy = "Try another seed, or set a field's `range` to where passable terrain grows"
    if world.deck:
        remedy = "Put more passable terrain in world.deck"
    if world.is_finite:
        remedy += f", or raise world.{'size' if world.size else 'radius'}"
    return UserError(
        f"This world has too little ground for an expedition: no route leads from the start to any place for a beacon, "
        f"{_describe_means_of_travel()}. {remedy}."
    )


class BeaconCandidates(NamedTuple):
    """The hexes on which the next beacon could stand, the best first, and the party's travel times to them."""

    travel: TravelTimes
    hexes: list[HexPos]


def find_beacon_candidates(rng: Random) -> BeaconCandidates | None:
    """Finds places for the next beacon, and gives the party a boat if it needs one to get there.

    If there is no place at the usual distance, nearer and nearer places are tried. Returns None if there is no place at
    all.
    """
    rule = rules().table(BeaconRule)
    travel_by_boat: dict[str | None, TravelTimes] = {}
    for nearest in range(rule.nearest, 0, -1):
        for boat, costs in _costs_by_boat().items():
            if boat not in travel_by_boat:
                travel_by_boat[boat] = _search_around_party(costs)
            hexes = _best_beacon_hexes(travel_by_boat[boat], range(nearest, rule.furthest + 1), rng)
            if hexes:
                _give_boat(boat)
                return BeaconCandidates(travel_by_boat[boat], hexes)
    return None


def _best_beacon_hexes(travel: TravelTimes, distances: range, rng: Random) -> list[HexPos]:
    """Returns a few well-spaced hexes for a beacon, at one of these distances from the party, the best first."""
    start = here()
    old_landmarks = landmark_hexes() - {start}

    def penalty(pos: HexPos) -> float:
        """Rates a hex as a place for the beacon. Lower is better, and the numbers are tuning weights."""
        distance = start.distance(pos)
        cost_mismatch = abs(travel.times[pos] / distance / _IDEAL_COST_PER_HEX - 1)
        # A window is wider than it is tall, so a journey that runs east or west fits on the screen best.
        steepness = abs(pos.r - start.r) / distance
        backtracking = sum(pos.distance(landmark) < distance for landmark in old_landmarks)
        return 2 * cost_mismatch + 1.2 * steepness + 0.3 * backtracking + 0.2 * rng.random()

    suitable = [
        pos for pos in sorted(travel.times) if start.distance(pos) in distances and is_bare_ground(cell_at(pos))
    ]
    penalties = {pos: penalty(pos) for pos in suitable}
    chosen: list[HexPos] = []
    for pos in sorted(set(suitable) - old_landmarks, key=penalties.__getitem__):
        if all(pos.distance(other) >= _BEACON_CANDIDATE_SPACING for other in chosen):
            chosen.append(pos)
    return chosen[:_MAX_BEACON_CANDIDATES]


def is_bare_ground(cell: Cell) -> bool:
    """Returns whether a hex is passable and has no site or tile state, so that it can hold a beacon or a village."""
    return cell.passable(rules()) and not cell.site and not cell.states


def ensure_way_to(beacon: HexPos) -> TravelTimes:
    """Makes sure that the party can reach a beacon, and returns its travel times to the beacon and the nearby land.

    If the party cannot walk to the beacon, it is given a boat. If a boat does not help, a straight line of hexes to the
    beacon is made passable.
    """
    for boat, costs in _costs_by_boat().items():
        toward = _search_from(here(), costs.step, beacon)
        if beacon in toward.times:
            _give_boat(boat)
            around = _search_around_party(costs)
            return replace(toward, times=around.times | toward.times, came_from=around.came_from | toward.came_from)
    return _open_straight_way(beacon)


def _open_straight_way(beacon: HexPos) -> TravelTimes:
    """Makes the straight line from the party to the beacon passable, and returns the travel times along it.

    The line's hexes get the tile state `planted`, since the party can scramble over any planted hex.
    """
    line = here().line_to(beacon)
    grow_missing_tiles(line)
    set_state(line, PLANTED)
    emit(Happened("The land has cut the beacon off, but you can scramble straight to it."))
    costs = StepCost.of(the_party())

    def cost_along_line(a: HexPos, b: HexPos) -> float | None:
        if b not in line:
            return None
        return costs.step(a, b) or base_daily_movement()

    return _search_from(here(), cost_along_line, beacon)


def _search_from(start: HexPos, step_cost: StepFunction, goal: HexPos | None = None) -> TravelTimes:
    return find_travel_times(start, step_cost, base_daily_movement(), goal=goal)


def _search_around_party(costs: StepCost) -> TravelTimes:
    """Returns the party's travel times to every hex that is near enough to hold the next beacon, or a route to it."""
    start = here()
    radius = rules().table(BeaconRule).furthest + _SEARCH_MARGIN
    return _search_from(start, lambda a, b: costs.step(a, b) if start.distance(b) <= radius else None)


def _costs_by_boat() -> dict[str | None, StepCost]:
    """Returns the party's step costs as they are now, under the key None, and with a boat, under the boat's item id.

    Boons and levels are left out. The Blight's arrival is timed from these costs, so including a boon would speed the
    Blight up and cancel the boon's benefit.
    """
    perk_costs = [getattr(rule, "costs", {}) for _, rule in perks_of(the_party()) if not isinstance(rule, RunPerks)]
    tables = [party_mover().costs, *perk_costs]
    costs: dict[str | None, StepCost] = {None: StepCost(tables)}
    boat = rules().table(BeaconRule).boat
    if boat and boat not in gear():
        costs[boat] = StepCost([*tables, rules().entries(ItemRule)[boat].costs])
    return costs


def _describe_means_of_travel() -> str:
    return "by land or by boat" if rules().table(BeaconRule).boat else "by land (and beacons.boat names no boat)"


def _give_boat(boat: str | None) -> None:
    """Adds the item `boat` to the party's gear and tells the player. Does nothing if `boat` is None."""
    if boat:
        gear().append(boat)
        emit(Happened("The way lies over water, so the party has a boat."))
