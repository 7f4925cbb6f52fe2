"""Meeting a monster: a few quick rounds."""

from typing import Any

import esper

from components import HexPos
from components.expedition.entries import Effects, MonsterRule
from components.expedition.events import (
    Befalls,
    Chosen,
    EncounterEnded,
    Happened,
    Hurt,
    Mattered,
    Met,
    Morning,
    Rolled,
    Slain,
)
from components.expedition.run_state import Company, Encounter, Ending, Monster
from components.expedition.tables import FightRule
from systems import emit, has_resource, inbox, resource, rules, set_resource, stream, try_resource
from systems.expedition.queries.company import bonus, credit, name_of
from systems.expedition.queries.figures import here, monsters, put_party_on, the_party
from systems.expedition.queries.options import ATTACK, FEINT, FLEE, SNEAK, blow_of
from systems.expedition.queries.routes import party_costs


class FightSystem(esper.Processor):
    """Reads Met, Morning, Chosen and EncounterEnded.
    Writes the Encounter, the Monster, Rolled, Hurt, Slain and Befalls; and the party's HexPos and PartyMoved, when it
    flees or reaches a beacon.
    """

    def process(self, dt: float) -> None:
        for prize in filter(None, (ended.prize for ended in inbox(EncounterEnded))):
            put_party_on(prize)
        if inbox(Morning, EncounterEnded) and not has_resource(Encounter):
            _meet(next((entity for entity, _, monster in monsters() if monster.pounced), None))
        for met in inbox(Met):
            _meet(met.monster)
        for chosen in inbox(Chosen):
            encounter = resource(Encounter)
            if encounter.monster and not chosen.event_choice:
                _round(encounter, encounter.monster, chosen)


def _meet(entity: int | None) -> None:
    if entity and not has_resource(Ending):
        monster = esper.component_for_entity(entity, Monster)
        monster.pounced = False
        encounter = try_resource(Encounter) or Encounter()
        encounter.monster, encounter.foe, encounter.over = entity, monster.kind, False
        set_resource(encounter)
        emit(Mattered("monster", encounter.foe))


def _round(encounter: Encounter, entity: int, chosen: Chosen) -> None:
    monster, rule = esper.component_for_entity(entity, Monster), rules().table(FightRule)
    encounter.round += 1
    if chosen.option == ATTACK or (chosen.option == FEINT and chosen.succeeded):
        monster.health -= chosen.passes
        encounter.report.append(
            "It takes 1 wound." if chosen.passes == 1 else f"It takes {chosen.passes or 'no'} wounds."
        )
    if chosen.option == ATTACK:
        credit("strike_slots")
    if monster.guards and (monster.health <= 0 or (chosen.option == SNEAK and chosen.succeeded)):
        encounter.prize = esper.component_for_entity(entity, HexPos)
    if monster.health <= 0:
        _slay(encounter, entity, monster)
        return
    if not chosen.succeeded:
        _strike_back(encounter, monster)
    if chosen.option == SNEAK and chosen.succeeded:
        monster.fooled_for, monster.hunting, encounter.over = rule.fooled_turns, False, True
        encounter.report.append("It has not noticed you. For a while, you can walk right past it.")
    elif chosen.option == FLEE:
        _flee(encounter, entity, monster)


def _strike_back(encounter: Encounter, monster: Monster) -> None:
    roll, heroes = blow_of(monster).roll(stream("blows"), hostile=True), resource(Company).heroes
    # Heroes draw blows by their health, so the weak are somewhat sheltered.
    (seat,) = stream("targets").choices(range(len(heroes)), [hero.health for hero in heroes])
    hits = sum(roll.slots)
    encounter.rolls.append(roll)
    encounter.report.append(f"{name_of(heroes[seat])} loses {hits} health." if hits else "Its blow misses.")
    credit("armor")
    emit(Rolled(roll))
    if hits:
        emit(Hurt(hits, "monsters", seat))


def _slay(encounter: Encounter, entity: int, monster: Monster) -> None:
    kinds = rules().entries(MonsterRule)
    loot: dict[str, Any] = {
        "gold": kinds[monster.kind].gold + monster.level,
        "supplies": max(0, kinds[monster.kind].meat + bonus("meat")),
    }
    esper.delete_entity(entity, immediate=True)
    encounter.monster, encounter.over = None, True
    encounter.report = ["It is slain."]
    encounter.gains.append(loot)
    credit("meat")
    emit(Befalls(Effects.model_construct(**loot)))
    emit(Happened(f"{kinds.name_of(monster.kind)} slain."))
    emit(Slain(monster.kind))


def _flee(encounter: Encounter, entity: int, monster: Monster) -> None:
    start, party = here(), the_party()
    threat, cost, taken = esper.component_for_entity(entity, HexPos), party_costs(), {pos for _, pos, _ in monsters()}
    ways = [pos for pos in start.neighbors() if cost(pos) is not None and pos not in taken]
    # It needs a turn to pick up the trail.
    monster.winded, encounter.over = True, True
    dropped: dict[str, Any] = {"supplies": -rules().table(FightRule).flee_drops}
    encounter.report.append("You get away.")
    encounter.gains.append(dropped)
    emit(Befalls(Effects.model_construct(**dropped)))
    if ways:
        put_party_on(max(ways, key=lambda pos: (pos.distance(threat), pos in party.trail[-3:])))
