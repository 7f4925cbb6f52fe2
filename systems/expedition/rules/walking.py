"""Walks the party, one hex to a beat, over the land that it knows."""

from collections.abc import Collection, Sequence
from functools import partial
from itertools import pairwise, takewhile

import esper

from components import Ending, HexPos, Turn, find_path
from components.actors import Discovered, Moved
from components.expedition import Encounter, Happened, Morning, ShapingRule, WalkTo
from components.expedition.events import NextStep, Refused
from components.grid import round_axial
from systems import cell_at, emit, end_turn, has_resource, in_world, inbox, is_known, resource, rules, terrain_at
from systems.actors import LandView, StepCost, can_enter, kind_name, move_to, reveal, step_cost
from systems.expedition.rules.days import daily_movement, time_spent_today
from systems.expedition.rules.encounters import has_new_event
from systems.expedition.rules.queries import (
    here,
    known_monsters,
    monsters,
    next_beacon,
    party_mover,
    party_moves,
    party_stat,
    party_state,
    refuses,
    the_party,
)
from systems.expedition.rules.travel import TravelTimes, days_of_steps, find_travel_times

# A walk into the mist looks so far for its way, and expects each unknown hex to cost this much.
_MAX_DISTANCE_IN_MIST = 16
_UNKNOWN_COST = 2
_MAX_SEARCHED_IN_MIST = 3000
_MAX_SEARCHED = 50_000
# The quickest way strays at most so many hexes further from its goal than the party is.
_DETOUR_ROOM = 6


class MovementSystem(esper.Processor):
    """Reads WalkTo, NextStep, Morning, Moved and Discovered. Writes the party's route, Moved and NextStep.

    It may end the turn, and by day it reveals the land that a seed could reach.
    """

    def process(self, dt: float) -> None:
        party = party_state() if inbox(WalkTo, NextStep, Morning, Moved, Discovered) else None
        if party is None:
            return
        for walk in inbox(WalkTo):
            _set_off(walk.goal)
        if inbox(Morning) and party.route:
            emit(NextStep())
        if inbox(NextStep):
            _step(may_wait=False)
        looks_round = bool(party_moves()) or bool(inbox(Morning))
        if looks_round and not resource(Turn).is_ending:
            reveal(here().spiral(party_stat("plant_reach", rules().table(ShapingRule).plant_reach) + 1))
        found = {pos for discovered in inbox(Discovered) for pos in discovered.hexes}
        # The tiles that have just been discovered have yet to grow, so their monsters do not count as known.
        for monster, pos in monsters().items() if found else ():
            if party.route and pos in found:
                party.route = ()
                emit(Happened(f"You stop: {kind_name(monster).lower()} in view."))


def find_known_route(goal: HexPos) -> list[HexPos] | None:
    """The quickest way over known land, from the party's own hex. It goes round monsters, and round harm if it can.

    A route to a monster ends beside it, and one into the mist ends where the known land does.
    """
    start = here()
    ground = StepCost.of(the_party())
    occupied = set(known_monsters().values())
    is_in_mist = not is_known(goal)
    limit = _MAX_SEARCHED_IN_MIST if is_in_mist else _MAX_SEARCHED
    if is_in_mist:
        share = min(1, _MAX_DISTANCE_IN_MIST / max(1, start.distance(goal)))
        goal = start + round_axial(*(step * share for step in goal - start))

    def cost(pos: HexPos, closed: Collection[HexPos]) -> float | None:
        if not is_known(pos):
            return _UNKNOWN_COST if is_in_mist and in_world(pos) else None
        return None if pos in closed and pos != goal else ground.wary(pos)

    def crossing(a: HexPos, b: HexPos) -> float | None:
        return ground.crossing(a, b) if ground.crossing and (is_known(a) or is_known(b)) else 0

    # If monsters close every way, the route leads up to the first of them.
    path = find_path(start, goal, partial(cost, closed=occupied), crossing, limit=limit)
    path = path or find_path(start, goal, partial(cost, closed=()), crossing, limit=limit)
    if path is None:
        return None
    route = [start, *takewhile(lambda pos: is_known(pos) and pos not in occupied, path[1:])]
    if route[-1] == goal and part_walkable_today(route)[-1] != goal:
        # Points that a day leaves over are lost, so a dearer way may arrive a day sooner.
        travel = find_quickest_ways(start, goal, LandView(), occupied)
        days = days_of_steps(step_costs(route), daily_movement(), time_spent_today())
        if goal in travel.times and travel.day_at(goal) < days[-1]:
            return travel.way_to(goal)
    return route


def find_quickest_ways(start: HexPos, goal: HexPos, land: LandView, closed: Collection[HexPos]) -> TravelTimes:
    """The party's way from now on, over known land that does it no harm."""
    ground = land.step_cost(the_party())
    beacon = next_beacon()

    def step(a: HexPos, b: HexPos) -> float | None:
        is_open = is_known(b) and (b == goal or not (b in closed or ground.loss(land.cell_at(b), "on_enter")))
        cost = ground.step(a, b) if is_open and b.distance(goal) <= start.distance(goal) + _DETOUR_ROOM else None
        return 0 if cost and b == beacon else cost

    return find_travel_times(start, step, daily_movement(), time_spent_today(), goal)


def step_costs(route: Sequence[HexPos]) -> list[float]:
    """The last step onto the beacon is free, so that felling its guardian never leaves an empty day."""
    ground = StepCost.of(the_party())
    beacon = next_beacon()
    return [0 if b == beacon else ground.step(a, b) or 0 for a, b in pairwise(route)]


def part_walkable_today(route: Sequence[HexPos]) -> Sequence[HexPos]:
    """The part of a route that today's movement pays for. A day's first step is always allowed.

    A walk also ends on the beacon, and at a site whose event the party has yet to meet.
    """
    points = party_mover().points
    is_rested = party_mover().rested
    for steps, cost in enumerate(step_costs(route)):
        if (cost > points and not is_rested) or (steps and _ends_a_walk(route[steps])):
            return route[: steps + 1]
        points = max(0, points - cost)
        is_rested = False
    return route


def _ends_a_walk(pos: HexPos) -> bool:
    return pos == next_beacon() or has_new_event(pos)


def _set_off(goal: HexPos) -> None:
    route = find_known_route(goal)
    if refuses(None if route else _why_no_route(goal)) or not route:
        return
    if goal == here():
        emit(Moved(the_party(), goal, arrived=True))
    elif len(route) == 1:
        emit(Refused("A monster is in the way."))
    party_state().route = tuple(route[1:])
    _step(may_wait=True)


def _step(may_wait: bool) -> None:
    party = party_state()
    is_busy = has_resource(Encounter) or has_resource(Ending) or resource(Turn).is_ending
    if not party.route or is_busy or not _is_open(party.route[0]):
        party.route = ()
        return
    step = [here(), party.route[0]]
    if part_walkable_today(step) == step:
        party.route = () if _ends_a_walk(step[1]) else party.route[1:]
        move_to(the_party(), step[1], step_costs(step)[0], arrived=not party.route)
        if party.route:
            emit(NextStep())
    elif may_wait:
        end_turn()
    else:
        party.route = ()


def _is_open(pos: HexPos) -> bool:
    """The night may have thrown the party off its route, or put a monster in its way."""
    return here().distance(pos) == 1 and can_enter(the_party(), pos) and step_cost(the_party(), pos, here()) is not None


def _why_no_route(goal: HexPos) -> str:
    if not is_known(goal) or step_cost(the_party(), goal) is not None:
        return "No known route leads there."
    closing = [key for key, state in cell_at(goal).state_rules(rules()).items() if state.passable is False]
    if closing:
        return f"The party cannot cross ground that is {rules().state.name_of(closing[-1]).lower()}."
    return f"The party cannot cross {rules().terrain.name_of(terrain_at(goal)).lower()}."
