"""Walks the party, one hex to a beat, over the ways that it knows."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

import esper

from components import Ending, Fog, HexPos, find_path
from components.actors import Discovered, Hunting, Moved
from components.expedition import Encounter, Fooled, Happened, MonsterAppeared, Morning, WalkTo
from components.expedition.events import NextStep, Refused
from components.grid import round_axial
from components.messages import FogChanged
from systems import emit, has_resource, in_world, inbox, is_known, resource, rules, site_at, terrain_at
from systems.actors import StepCost, can_enter, end_turn, kind_name, move_to, step_cost
from systems.actors.turns import turn_is_ending
from systems.core.tiles import cell_at
from systems.expedition.blight import dread_of_blight, is_blighted
from systems.expedition.fights.breaking_away import break_away
from systems.expedition.monsters import is_alert, monsters_in_view
from systems.expedition.party import here, party_mover, party_state, refuses, the_party

# How far a walk into the unknown looks for its way, and what it expects each unknown hex to cost.
_FURTHEST_VENTURE = 16
_VENTURE_LIMIT = 3000
_UNKNOWN_COST = 2
# A route gives up so much movement to keep out of a monster's reach.
_BREAK_COST = 3


class MovementSystem(esper.Processor):
    """Reads WalkTo, NextStep and Morning. Writes the party's route, Moved and NextStep, and may end the turn."""

    def process(self, dt: float) -> None:
        for walk in inbox(WalkTo):
            route = known_route(walk.goal)
            if refuses(None if route else _why_not(walk.goal)) or not route:
                continue
            if len(route) == 1 and walk.goal != here():
                emit(Refused("A monster is in the way."))
            elif len(route) == 1:
                emit(Moved(the_party(), walk.goal, arrived=True))
            party_state().route, party_state().venture = tuple(route[1:]), None if is_known(walk.goal) else walk.goal
            party_state().bid = walk.focus
            _step(may_wait=True)
        if inbox(Morning) and party_state().route:
            emit(NextStep())
        if inbox(NextStep):
            if venture := party_state().venture:
                party_state().route = tuple((known_route(venture) or ())[1:])
            _step(may_wait=False)


class ThreatSystem(esper.Processor):
    """Reads Discovered, FogChanged, MonsterAppeared and Morning.

    Stops the walk when a monster comes into view or has hunted in the night, and a venture at any site too.
    """

    def process(self, dt: float) -> None:
        for discovered in inbox(Discovered):
            if party_state().venture and any(map(site_at, discovered.hexes)):
                party_state().halt()
        if inbox(FogChanged, MonsterAppeared, Morning):
            seen = set(monsters_in_view())
            hunted = inbox(Morning) and any(esper.has_component(monster, Hunting) for monster in seen)
            if party_state().route and (new := sorted(seen - party_state().watched)):
                emit(Happened(f"You stop: {kind_name(new[0]).lower()} in view."))
            if hunted or seen - party_state().watched:
                party_state().halt()
            party_state().watched = seen


def party_step(a: HexPos, b: HexPos) -> float | None:
    """None unless `b` is a known tile beside `a` that the party can step to."""
    return step_cost(the_party(), b, a) if is_known(b) and a.distance(b) == 1 else None


def known_route(goal: HexPos) -> list[HexPos] | None:
    """The cheapest way over known tiles, around monsters where it can. The party's own hex comes first.

    It goes round harm if that is cheap, and ends before a monster.
    For a goal in the unknown, it is the known part of the likeliest way.
    """
    start, ground = here(), StepCost.of(the_party())
    blight_dread, seen = dread_of_blight(), monsters_in_view()
    threats = {pos for monster, pos in seen.items() if not esper.has_component(monster, Fooled)}
    taken = set(seen.values()) - threats - {start}
    watched = {
        near
        for monster, pos in seen.items()
        if is_alert(monster) and pos.distance(goal) > 1
        for near in pos.neighbors()
    }

    def cost(pos: HexPos) -> float | None:
        step = ground.wary(pos) if is_known(pos) else None
        return step and step + blight_dread * is_blighted(pos)

    def shy(pos: HexPos) -> float | None:
        step = None if pos in threats and pos != goal else cost(pos)
        return step and step + _BREAK_COST * (pos in watched)

    def known_crossing(a: HexPos, b: HexPos) -> float | None:
        # The party cannot stop on a monster's hex, so it must see that the hex beyond is free.
        if a in taken and b not in resource(Fog).in_view:
            return None
        return ground.crossing(a, b) if ground.crossing and (is_known(a) or is_known(b)) else 0

    crossing = known_crossing if ground.crossing or taken else None
    if not is_known(goal):
        if (far := start.distance(goal)) > _FURTHEST_VENTURE:
            goal = start + round_axial(*(step * _FURTHEST_VENTURE / far for step in goal - start))
        hopeful = find_path(
            start,
            goal,
            lambda pos: shy(pos) if is_known(pos) or not in_world(pos) else _UNKNOWN_COST,
            crossing,
            limit=_VENTURE_LIMIT,
        )
        route = list(takewhile(is_known, hopeful or ()))
        return route if len(route) > 1 else None
    found = find_path(start, goal, shy, crossing) or (find_path(start, goal, cost, crossing) if threats else None)
    if not found:
        return None
    route = list(takewhile(lambda pos: pos == start or pos not in threats, found))
    while len(route) > 1 and not can_enter(the_party(), route[-1], seen.values()):
        route.pop()
    return route


def walk_costs(route: Sequence[HexPos]) -> list[float]:
    """What each step costs. The party cannot stop on a monster's hex, so the step onto it pays for the next one too."""
    costs = [party_step(a, b) or 0 for a, b in pairwise(route)]
    taken = set(monsters_in_view().values())
    for index in reversed(range(1, len(costs))):
        if route[index] in taken:
            costs[index - 1] += costs[index]
            costs[index] = 0
    return costs


def _next_stride() -> list[HexPos] | None:
    """From the party's hex, through any monsters that ignore it, to the next hex of its route that it can enter."""
    unaware = {pos for monster, pos in monsters_in_view().items() if esper.has_component(monster, Fooled)}
    stride = [here()]
    for pos in party_state().route:
        if party_step(stride[-1], pos) is None:
            return None
        stride.append(pos)
        if pos not in unaware:
            return stride if can_enter(the_party(), pos) else None
    return None


def _step(may_wait: bool) -> None:
    party = party_state()
    stride = _next_stride()
    if stride is None or has_resource(Encounter) or has_resource(Ending) or turn_is_ending():
        party.halt()
        return
    cost = sum(walk_costs(stride))
    if cost <= party_mover().points or party_mover().rested:
        party.route = party.route[len(stride) - 1 :]
        goes_on = bool(party.route or party.venture)
        for a, b in pairwise(stride):
            break_away(a, b)
        move_to(the_party(), stride[-1], cost, arrived=not goes_on)
        if goes_on:
            emit(NextStep())
    elif may_wait:
        end_turn()
    else:
        party.halt()


def _why_not(goal: HexPos) -> str:
    if is_known(goal) and step_cost(the_party(), goal) is None and goal != here():
        return f"The party cannot cross {_obstacle_at(goal).lower()}."
    return "No known route leads there."


def _obstacle_at(pos: HexPos) -> str:
    closing = [key for key, state in cell_at(pos).state_rules(rules()).items() if state.passable is False]
    return (
        f"ground that is {rules().state.name_of(closing[-1])}" if closing else rules().terrain.name_of(terrain_at(pos))
    )
