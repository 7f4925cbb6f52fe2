"""Walks the party, one hex to a beat."""

import esper

from components import HexPos, Home
from components.expedition.events import Dusk, Met, Morning, NextStep, PartyMoved, WalkTo
from components.expedition.run_state import Encounter, Ending
from systems import emit, has_resource, inbox, is_known, rules, set_resource, terrain_at
from systems.expedition.queries.company import perks
from systems.expedition.queries.figures import here, monsters, put_party_on, the_party
from systems.expedition.queries.routes import known_route, own_cost, party_costs
from systems.expedition.queries.turn import refuses


class MovementSystem(esper.Processor):
    """Reads WalkTo, NextStep, Morning and PartyMoved.
    Writes the party's HexPos and movement, Home, PartyMoved, NextStep, Met and Dusk.
    """

    def process(self, dt: float) -> None:
        for walk in inbox(WalkTo):
            route = known_route(walk.goal)
            if refuses(None if route else _why_not(walk.goal)) or not route:
                continue
            if len(route) == 1:
                emit(PartyMoved(walk.goal, seeks=True))
            party = the_party()
            party.route, party.venture = tuple(route[1:]), None if is_known(walk.goal) else walk.goal
            _step(may_wait=True)
        if inbox(Morning) and the_party().route:
            emit(NextStep())
        if inbox(NextStep):
            party = the_party()
            if party.venture:
                party.route = tuple((known_route(party.venture) or ())[1:])
            _step(may_wait=False)
        for moved in inbox(PartyMoved):
            set_resource(Home(moved.pos))


def _step(may_wait: bool) -> None:
    party = the_party()
    cost = party_costs()(party.route[0]) if party.route else None
    if cost is None or has_resource(Encounter) or has_resource(Ending):
        party.halt()
        return
    pos = party.route[0]
    blocker = next((other for other, at, monster in monsters() if at == pos and not monster.fooled_for), None)
    if blocker:
        party.halt()
        emit(Met(blocker))
    elif cost <= party.movement or party.rested:
        party.route, party.movement = party.route[1:], max(0, party.movement - cost)
        _credit_perks(terrain_at(pos))
        put_party_on(pos, seeks=not (party.route or party.venture))
        if party.route or party.venture:
            emit(NextStep())
    elif may_wait:
        emit(Dusk())
    else:
        party.halt()


def _credit_perks(terrain: str) -> None:
    for mattered, rule in perks():
        if rule.costs and own_cost(terrain, [rule.costs]) != own_cost(terrain, []):
            emit(mattered)


def _why_not(goal: HexPos) -> str:
    if is_known(goal) and party_costs()(goal) is None and goal != here():
        return f"The party cannot cross {rules().terrain.name_of(terrain_at(goal)).lower()}."
    return "No known route leads there."
