"""How the party looks on the map."""

import esper

from components import Marker, RulesChanged
from components.expedition.events import CompanyChanged, PartyMoved
from components.expedition.run_state import Today
from components.expedition.tables import PartyRule
from systems import has_resource, inbox, rules, terrain_rule_at
from systems.expedition.queries.company import class_of, standing
from systems.expedition.queries.figures import here, party_entity


class TokenSystem(esper.Processor):
    """Reads PartyMoved, CompanyChanged and RulesChanged.
    Writes the party's Marker: the standing heroes, on a stand or in a boat.
    """

    def process(self, dt: float) -> None:
        if inbox(PartyMoved, CompanyChanged, RulesChanged) and has_resource(Today):
            entity, pos = party_entity(), here()
            rule = rules().table(PartyRule)
            stand = rule.boat_stand if terrain_rule_at(pos).shore else rule.stand
            riders = tuple(class_of(hero).prop or "" for hero in standing())
            esper.add_component(entity, Marker(stand or "", riders=riders))
