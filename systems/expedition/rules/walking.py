"""Walks the party over explored land, one hex at a time, and keeps its figure and its trail of hexes up to date."""

from collections.abc import Collection, Sequence
from functools import cache, partial
from itertools import pairwise, takewhile

import esper

from components import Ending, HexPos, Home, Marker, RulesChanged, Turn, find_path
from components.actors import Died, Discovered, Moved, Revived
from components.expedition import Encounter, Happened, Morning, PartyRule, Today, WalkTo
from components.expedition.events import MonstersSighted, NextStep, Refused
from components.grid import round_axial
from systems import (
    cell_at,
    emit,
    end_turn,
    has_resource,
    in_world,
    inbox,
    is_known,
    resource,
    rules,
    set_resource,
    terrain_at,
    terrain_rule_at,
)
from systems.actors import LandView, StepCost, can_enter, kind_name, move_to, reveal, rule_of, standing, step_cost
from systems.expedition.rules.encounters import has_new_event
from systems.expedition.rules.night import forecast_night, is_attack
from systems.expedition.rules.queries import (
    gain_focus,
    here,
    known_monsters,
    monsters,
    next_beacon,
    party_mover,
    party_moves,
    party_state,
    plant_reach,
    refuses,
    stores,
    the_party,
)
from systems.expedition.rules.travel import (
    TravelTimes,
    daily_movement,
    days_of_steps,
    find_travel_times,
    time_spent_today,
)
from systems.expedition.rules.what_if import WhatIf

# If the player clicks on unexplored land, the walk's goal is moved nearer until it is at most this many hexes away.
_MAX_DISTANCE_IN_FOG = 16
# A route to a goal on unexplored land assumes that each unexplored hex costs this many movement points.
_UNKNOWN_HEX_COST = 2
# The search for a route gives up after this many hexes. The first limit applies if the goal is on unexplored land.
_MAX_SEARCHED_IN_FOG = 3000
_MAX_SEARCHED = 50_000
# The quickest route may use hexes that are at most this much further from the goal than the route's start is.
_MAX_DETOUR = 6


class MovementSystem(esper.Processor):
    """Walks the party along its route. By day, it also reveals every hex that the party could plant a seed on.

    Reads WalkTo, NextStep, Morning, Moved, Discovered and MonstersSighted. Writes the party's route, Moved, NextStep
    and MonstersSighted. It ends the turn if the party cannot pay for the first step of a walk.
    """

    def process(self, dt: float) -> None:
        if not inbox(WalkTo, NextStep, Morning, Moved, Discovered, MonstersSighted):
            return
        for walk in inbox(WalkTo):
            _begin_walk(walk.goal)
        if inbox(Morning) and party_state().route:
            emit(NextStep())
        if inbox(NextStep):
            _take_step(may_end_day=False)
        looks_around = bool(party_moves()) or bool(inbox(Morning))
        if looks_around and not resource(Turn).is_ending:
            # A seed's shape reaches one hex beyond the hex on which it is planted.
            reveal(here().spiral(plant_reach() + 1))
        discovered_hexes = {pos for discovered in inbox(Discovered) for pos in discovered.hexes}
        if discovered_hexes:
            _report_new_monsters(discovered_hexes)
        for sighted in inbox(MonstersSighted):
            _stop_for_threat(sighted.monsters)


def _begin_walk(goal: HexPos) -> None:
    """Finds the party's route to a hex and takes the first step, or tells the player why the party cannot go."""
    route = find_known_route(goal)
    if not route:
        refuses(_why_no_route(goal))
        return
    if refuses():
        return
    if goal == here():
        # Clicking the party's own hex counts as arriving there again, which reopens the encounter of any site there.
        emit(Moved(the_party(), goal, arrived=True))
    elif len(route) == 1:
        emit(Refused("A monster is in the way."))
    party_state().route = tuple(route[1:])
    _take_step(may_end_day=True)


def _why_no_route(goal: HexPos) -> str:
    """Returns the message that tells the player why the party has no route to this hex."""
    if not is_known(goal) or step_cost(the_party(), goal) is not None:
        return "No known route leads there."
    states = cell_at(goal).state_rules(rules())
    impassable_states = [state for state, rule in states.items() if rule.passable is False]
    if impassable_states:
        return f"The party cannot cross ground that is {rules().state.name_of(impassable_states[-1]).lower()}."
    return f"The party cannot cross {rules().terrain.name_of(terrain_at(goal)).lower()}."


def _take_step(may_end_day: bool) -> None:
    """Takes the next step of the party's route.

    If the party has too few movement points, the day ends if `may_end_day` is set, and otherwise the walk ends.
    """
    party = party_state()
    is_interrupted = has_resource(Encounter) or has_resource(Ending) or resource(Turn).is_ending
    if not party.route or is_interrupted or not _can_step_to(party.route[0]):
        party.route = ()
        return
    next_pos = party.route[0]
    step = [here(), next_pos]
    if part_walkable_today(step) == step:
        party.route = () if _ends_walk(next_pos) else party.route[1:]
        move_to(the_party(), next_pos, step_costs(step)[0], arrived=not party.route)
        if party.route:
            emit(NextStep())
    elif may_end_day:
        end_turn()
    else:
        party.route = ()


def _can_step_to(pos: HexPos) -> bool:
    """Returns whether a planned step is still possible. The night may have moved the party, or blocked its way."""
    return here().distance(pos) == 1 and can_enter(the_party(), pos) and step_cost(the_party(), pos, here()) is not None


def _report_new_monsters(discovered_hexes: set[HexPos]) -> None:
    """Emits MonstersSighted. The threat is judged one frame later, because the new hexes have no tiles until then."""
    new_monsters = tuple(monster for monster, pos in monsters().items() if pos in discovered_hexes)
    if new_monsters:
        emit(MonstersSighted(new_monsters))


def _stop_for_threat(new_monsters: Collection[int]) -> None:
    """Cancels the party's walk if one of these monsters would attack it tonight at the end of today's walk."""
    party = party_state()
    if not party.route:
        return
    arrival = WhatIf()
    steps = takewhile(lambda pos: pos not in arrival.monsters.values(), party.route)
    arrival.walk(arrival.party, tuple(part_walkable_today([here(), *steps])[1:]))
    attackers = [use.actor for use in forecast_night(arrival).uses if is_attack(use) and use.actor in new_monsters]
    if attackers:
        party.route = ()
        emit(Happened(f"You stop: {kind_name(attackers[0]).lower()} in view."))


def find_known_route(goal: HexPos) -> list[HexPos] | None:
    """Returns the party's quickest route over known land, beginning with its own hex, or None if there is none.

    The route goes round monsters, and round harmful ground where it can. A route to a monster ends beside the monster,
    and a route to unknown land ends on the last known hex.
    """
    is_goal_known = is_known(goal)
    if not is_goal_known:
        share = min(1, _MAX_DISTANCE_IN_FOG / max(1, here().distance(goal)))
        offset = goal - here()
        goal = here() + round_axial(offset.q * share, offset.r * share)
    occupied = set(known_monsters().values())
    path = _find_cheapest_path(goal, occupied, may_cross_fog=not is_goal_known)
    if path is None:
        return None
    steps = takewhile(lambda pos: is_known(pos) and pos not in occupied, path[1:])
    route = [here(), *steps]
    if route[-1] == goal and part_walkable_today(route)[-1] != goal:
        # Unused movement points are lost each night, so a route that costs more may still arrive a day sooner.
        travel = find_quickest_ways(here(), goal, LandView(), occupied)
        days = days_of_steps(step_costs(route), daily_movement(), time_spent_today())
        if goal in travel.times and travel.day_at(goal) < days[-1]:
            return travel.way_to(goal)
    return route


def _find_cheapest_path(goal: HexPos, occupied: set[HexPos], may_cross_fog: bool) -> list[HexPos] | None:
    """Returns a path round the `occupied` hexes or, if they block every way, a path through them."""
    ground = StepCost.of(the_party())

    def entry_cost(pos: HexPos, blocked: Collection[HexPos]) -> float | None:
        if not is_known(pos):
            return _UNKNOWN_HEX_COST if may_cross_fog and in_world(pos) else None
        return None if pos in blocked and pos != goal else ground.wary(pos)

    def crossing_cost(a: HexPos, b: HexPos) -> float | None:
        return ground.crossing(a, b) if ground.crossing and (is_known(a) or is_known(b)) else 0

    limit = _MAX_SEARCHED_IN_FOG if may_cross_fog else _MAX_SEARCHED
    path = find_path(here(), goal, partial(entry_cost, blocked=occupied), crossing_cost, limit=limit)
    return path or find_path(here(), goal, partial(entry_cost, blocked=()), crossing_cost, limit=limit)


def find_quickest_ways(start: HexPos, goal: HexPos, land: LandView, blocked: Collection[HexPos]) -> TravelTimes:
    """Returns the party's travel times from `start` toward `goal`, counting the movement already used today.

    Routes use only explored land, and avoid the `blocked` hexes and hexes that hurt on entry.
    """
    ground = land.step_cost(the_party())
    beacon = next_beacon()
    max_distance = start.distance(goal) + _MAX_DETOUR

    @cache
    def may_enter(pos: HexPos) -> bool:
        if not is_known(pos) or pos.distance(goal) > max_distance:
            return False
        return pos == goal or not (pos in blocked or ground.expected_loss(land.cell_at(pos), "on_enter"))

    def cost_of_step(a: HexPos, b: HexPos) -> float | None:
        cost = ground.step(a, b) if may_enter(b) else None
        return 0 if cost and b == beacon else cost

    return find_travel_times(start, cost_of_step, daily_movement(), time_spent_today(), goal)


def step_costs(route: Sequence[HexPos]) -> list[float]:
    """Returns what each step of a route costs the party.

    The step onto the beacon is free, so that the party can light the beacon on the day that it kills the guardian.
    """
    ground = StepCost.of(the_party())
    beacon = next_beacon()
    costs = []
    for origin, pos in pairwise(route):
        cost = 0 if pos == beacon else ground.step(origin, pos)
        costs.append(cost or 0)
    return costs


def part_walkable_today(route: Sequence[HexPos]) -> Sequence[HexPos]:
    """Returns the first part of a route, as far as today's movement points pay for.

    A day's first step is always allowed. The walk also stops on the beacon, and at a site with a new encounter.
    """
    points = party_mover().points
    is_first_step_of_day = party_mover().rested
    for index, cost in enumerate(step_costs(route)):
        is_too_costly = cost > points and not is_first_step_of_day
        if is_too_costly or (index > 0 and _ends_walk(route[index])):
            return route[: index + 1]
        points = max(0, points - cost)
        is_first_step_of_day = False
    return route


def _ends_walk(pos: HexPos) -> bool:
    """Returns whether the party must stop on this hex, because it holds the next beacon or a new encounter."""
    return pos == next_beacon() or has_new_event(pos)


class PartyMarkerSystem(esper.Processor):
    """Records the hexes that the party visits, and draws the party as its living heroes, on a base or in a boat.

    Reads Moved, Died, Revived and RulesChanged. Writes the party's trail, its Marker, and Home.
    """

    def process(self, dt: float) -> None:
        for moved in party_moves():
            set_resource(Home(moved.pos))
            trail = party_state().trail
            if not trail or trail[-1] != moved.pos:
                trail.append(moved.pos)
        if (inbox(Died, Revived, RulesChanged) or party_moves()) and has_resource(Today):
            rule = rules().table(PartyRule)
            stand = rule.boat_stand if terrain_rule_at(here()).shore else rule.stand
            riders = tuple(rule_of(hero).prop or "" for hero in standing(the_party()))
            esper.add_component(the_party(), Marker(stand or "", riders=riders))


class FocusSystem(esper.Processor):
    """Gives the party Focus points for discovering land. The land that is revealed before day 1 earns nothing.

    Reads Discovered. Writes the Stores.
    """

    def process(self, dt: float) -> None:
        for discovered in inbox(Discovered):
            if resource(Today).day:
                # `insight` carries over the tiles that were too few to earn a whole point of Focus.
                tiles_seen = stores().insight + len(discovered.hexes)
                focus, stores().insight = divmod(tiles_seen, rules().table(PartyRule).tiles_per_focus)
                gain_focus(focus)
