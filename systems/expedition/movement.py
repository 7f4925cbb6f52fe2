"""Walks the party, one hex to a beat."""

import esper

from components import HexPos, Notice
from components.expedition.party import NextStep, PartyMoved, WalkTo
from components.world import Home
from systems import emit, inbox, is_known, rules, set_resource, terrain_at
from systems.expedition.routes import cost_to_enter, known_route, the_party


class MovementSystem(esper.Processor):
    """Reads WalkTo and NextStep. Writes the party's HexPos, Home and PartyMoved."""

    def process(self, dt: float) -> None:
        for walk in inbox(WalkTo):
            if route := known_route(walk.goal):
                the_party()[2].route = tuple(route[1:])
                _step()
            else:
                emit(Notice(_why_not(walk.goal)))
        if inbox(NextStep):
            _step()


def _step() -> None:
    entity, _, party = the_party()
    if not party.route or cost_to_enter(party.route[0]) is None:
        party.route = ()
        return
    pos, party.route = party.route[0], party.route[1:]
    party.steps += 1
    esper.add_component(entity, pos)
    set_resource(Home(pos))
    emit(PartyMoved(pos))
    if party.route:
        emit(NextStep())


def _why_not(goal: HexPos) -> str:
    if is_known(goal) and cost_to_enter(goal) is None:
        return f"{rules().terrain.name_of(terrain_at(goal))} is impassable."
    return "No known route leads there."
