"""Eating, and spending a day to find food and to heal."""

import esper

from components import HexPos
from components.expedition import Camp, Camped, DayRule, Happened
from components.expedition.run_state import Foraged
from systems import cell_at, emit, end_turn, in_stage, inbox, rules, tile_at
from systems.actors import heal, hurt
from systems.expedition.rules.queries import here, is_day_unspent, party_stat, refuses, stores, the_party
from systems.expedition.rules.stats import ground_values
from systems.expedition.rules.veins import is_blighted


class HungerSystem(esper.Processor):
    """Reads the stage "hunger". Writes supplies, and hurts the heroes if there are none."""

    def process(self, dt: float) -> None:
        if in_stage("hunger"):
            rule = rules().table(DayRule)
            if stores().supplies < rule.eats:
                emit(Happened(f"No food: each hero loses {rule.hunger} health."))
                hurt(the_party(), rule.hunger, "hunger")
            stores().supplies = max(0, stores().supplies - rule.eats)


class CampSystem(esper.Processor):
    """Reads Camp. Writes supplies, Foraged, the heroes' Health and Camped, and ends the turn."""

    def process(self, dt: float) -> None:
        if not inbox(Camp) or refuses(why_not_camp()):
            return
        found, rule = forage_at(here()), rules().table(DayRule)
        stores().supplies += found
        if found and (tile := tile_at(here())):
            esper.add_component(tile, Foraged())
        if stores().supplies >= rule.eats:
            heal(the_party(), party_stat("camp_heals", rule.camp_heals))
        emit(Happened(f"Camp: {found or 'no'} supplies found."))
        emit(Camped(found))
        end_turn()


def why_not_camp() -> str | None:
    if not rules().table(DayRule).eats:
        return 'The party needs no food, and makes no camp. The mod "survival" brings both.'
    return None if is_day_unspent() else "Camping takes a whole day, and this one is begun. End it first."


def forage_at(pos: HexPos) -> int:
    tile = tile_at(pos)
    if tile is None or esper.has_component(tile, Foraged) or is_blighted(pos):
        return 0
    found = ground_values(cell_at(pos)).forage
    return party_stat("forage", found, pos) if found > 0 else 0
