"""Walks the party, one hex to a beat."""

import esper

from components import Fog, HexPos, Home
from components.expedition.messages import Discovered, Dusk, Met, MonsterAppeared, Morning, NextStep, PartyMoved, WalkTo
from components.expedition.state import Encounter, Ending
from components.messages import FogChanged
from systems import emit, has_resource, inbox, is_known, resource, rules, set_resource, terrain_at
from systems.expedition.company import here, monsters, perks, refuses, the_party
from systems.expedition.routes import known_route, own_cost, party_costs
from systems.generation.grids import site_at


class MovementSystem(esper.Processor):
    """Reads WalkTo, NextStep and Morning. Writes the party's HexPos and movement, PartyMoved, Met and Dusk."""

    def process(self, dt: float) -> None:
        for walk in inbox(WalkTo):
            route = known_route(walk.goal)
            if refuses(None if route else _why_not(walk.goal)) or not route:
                continue
            if len(route) == 1:
                emit(PartyMoved(walk.goal, seeks=True))
            party = the_party()[2]
            party.route, party.venture = tuple(route[1:]), None if is_known(walk.goal) else walk.goal
            _step(may_wait=True)
        if inbox(Morning) and the_party()[2].route:
            emit(NextStep())
        if inbox(NextStep):
            party = the_party()[2]
            if party.venture:
                party.route = tuple((known_route(party.venture) or ())[1:])
            _step(may_wait=False)
        for moved in inbox(PartyMoved):
            set_resource(Home(moved.pos))


class ThreatSystem(esper.Processor):
    """Reads the Fog and the monsters. Stops the walk when one comes into view, and a venture at any site too."""

    def process(self, dt: float) -> None:
        for discovered in inbox(Discovered):
            if the_party()[2].venture and any(map(site_at, discovered.hexes)):
                the_party()[2].halt()
        if inbox(FogChanged, MonsterAppeared, Morning):
            party, in_view = the_party()[2], resource(Fog).in_view
            seen = {entity for entity, pos, _ in monsters() if pos in in_view}
            if seen - party.watched:
                party.halt()
            party.watched = seen


def _step(may_wait: bool) -> None:
    entity, _, party = the_party()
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
        party.route, party.movement, party.rested = party.route[1:], max(0, party.movement - cost), False
        party.trail.append(pos)
        esper.add_component(entity, pos)
        _credit_perks(terrain_at(pos))
        emit(PartyMoved(pos, seeks=not (party.route or party.venture)))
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
