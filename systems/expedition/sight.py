"""What the party sees, and so where the world grows."""

import esper

from components import Fog, HexPos, RulesChanged, TerrainChanged, field_of_view
from components.expedition.events import Befalls, CompanyChanged, Discovered, Morning, PartyMoved, Revealed
from components.expedition.run_state import Today
from components.expedition.tables import DayRule, PartyRule
from components.messages import FogChanged
from systems import emit, has_resource, inbox, request_tiles, resource, rules
from systems.core.tiles import in_world
from systems.expedition.queries.company import bonus, credit
from systems.expedition.queries.figures import here
from systems.expedition.queries.ground import blocks_sight, traits_at
from systems.expedition.queries.turn import is_night

FURTHEST_SIGHT = 16


class SightSystem(esper.Processor):
    """Reads PartyMoved, Morning, CompanyChanged, TerrainChanged, RulesChanged, Revealed and Befalls.
    Writes Fog, FogChanged, Discovered and TilesWanted.
    """

    def process(self, dt: float) -> None:
        changes = inbox(PartyMoved, Morning, CompanyChanged, TerrainChanged, RulesChanged)
        if changes and has_resource(Today):
            fog = resource(Fog)
            in_view = field_of_view(here(), sight_radius(), blocks_sight)
            changed, fog.in_view = in_view ^ fog.in_view, in_view
            if in_view - fog.known:
                credit("sight")
                if is_night():
                    credit("night_sight")
            _learn(in_view, changed)
        for revealed in inbox(Revealed):
            _learn(set(revealed.hexes), set())
        for befalls in inbox(Befalls):
            if befalls.effects.reveal:
                _learn(set(here().spiral(befalls.effects.reveal)), set())


def sight_radius() -> int:
    by_day = rules().table(PartyRule).sight + bonus("sight") + traits_at(here()).vantage
    lost = rules().table(DayRule).night_sight - bonus("night_sight") if resource(Today).day and is_night() else 0
    return max(1, min(FURTHEST_SIGHT, by_day - max(0, lost)))


def _learn(hexes: set[HexPos], relit: set[HexPos]) -> None:
    fog = resource(Fog)
    if new := set(filter(in_world, hexes - fog.known)):
        fog.known |= new
        request_tiles(new)
        emit(Discovered(tuple(sorted(new))))
    if new or relit:
        emit(FogChanged(tuple(sorted(new | relit))))
