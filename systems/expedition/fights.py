"""Meeting a monster: a few quick rounds."""

import esper

from components import Ending, Health
from components.actors import Died, Hunting, Kind
from components.expedition.events import Chosen, EncounterEnded, FightBegan, Happened, Met, Morning, Rolled, Slain
from components.expedition.run_state import Encounter, Fooled, Guardian, Monster, Pounced, Winded
from components.expedition.tables import FightRule
from systems import emit, has_resource, inbox, rules, set_resource, stream, try_resource
from systems.actors import actors_at, health_share, hurt, kind_name, move_to, position_of, rule_of
from systems.expedition.options import ATTACK, FEINT, FLEE, SNEAK, blow_of
from systems.expedition.party import here, heroes, party_stat, party_state, the_party
from systems.expedition.sites import grant
from systems.expedition.walking import party_step


class FightSystem(esper.Processor):
    """Reads Met, Morning, Chosen, Died and EncounterEnded.

    Writes the Encounter, Health, FightBegan, Rolled, Slain and ApplyEffects. It moves a party that flees or wins.
    """

    def process(self, dt: float) -> None:
        for prize in filter(None, (ended.prize for ended in inbox(EncounterEnded))):
            move_to(the_party(), prize)
        if inbox(Morning, EncounterEnded) and not has_resource(Encounter):
            _meet(min((monster for monster, _ in esper.get_component(Pounced)), default=None))
        for met in inbox(Met):
            _meet(met.monster)
        if (encounter := try_resource(Encounter)) and (monster := encounter.monster):
            if any(died.entity == monster for died in inbox(Died)):
                _slay(encounter, monster)
            for chosen in inbox(Chosen):
                if not chosen.event_choice:
                    _round(encounter, monster, chosen)


def _meet(monster: int | None) -> None:
    if monster and esper.entity_exists(monster) and not has_resource(Ending):
        esper.try_remove_component(monster, Pounced)
        encounter = try_resource(Encounter) or Encounter()
        encounter.monster, encounter.foe, encounter.over = monster, esper.component_for_entity(monster, Kind).id, False
        set_resource(encounter)
        emit(FightBegan(encounter.foe))


def _round(encounter: Encounter, monster: int, chosen: Chosen) -> None:
    encounter.round += 1
    if chosen.option == ATTACK or (chosen.option == FEINT and chosen.succeeded):
        hurt(monster, chosen.passes, "heroes")
        encounter.report.append(f"It takes {chosen.passes or 'no'} wound{'' if chosen.passes == 1 else 's'}.")
    if not health_share(monster):
        return
    if not chosen.succeeded:
        _strike_back(encounter, monster)
    if chosen.option == SNEAK and chosen.succeeded:
        esper.add_component(monster, Fooled(rules().table(FightRule).fooled_turns))
        esper.try_remove_component(monster, Hunting)
        _get_past(encounter, monster, "It has not noticed you. For a while, you can walk right past it.")
    elif chosen.option == FLEE:
        _flee(encounter, monster)


def _strike_back(encounter: Encounter, monster: int) -> None:
    roll = blow_of(monster).roll(stream("blows"), hostile=True)
    # Heroes draw blows by their health, so the weak are somewhat sheltered.
    (hero,) = stream("targets").choices(
        heroes(), [esper.component_for_entity(each, Health).current for each in heroes()]
    )
    hits = sum(roll.slots)
    encounter.rolls.append(roll)
    encounter.report.append(f"{kind_name(hero)} loses {hits} health." if hits else "Its blow misses.")
    emit(Rolled(roll))
    hurt(hero, hits, "monsters")


def _get_past(encounter: Encounter, monster: int, report: str) -> None:
    encounter.over, encounter.report = True, [report]
    encounter.prize = position_of(monster) if esper.has_component(monster, Guardian) else None


def _slay(encounter: Encounter, monster: int) -> None:
    kind, level = rule_of(monster), esper.component_for_entity(monster, Monster).level
    _get_past(encounter, monster, "It is slain.")
    encounter.monster = None
    grant(rules().effects(gold=min(kind.gold + level, 1000), supplies=min(party_stat("meat", kind.meat), 1000)))
    emit(Happened(f"{kind_name(monster)} slain."))
    emit(Slain(encounter.foe or ""))


def _flee(encounter: Encounter, monster: int) -> None:
    threat, taken = position_of(monster), actors_at()
    ways = [pos for pos in here().neighbors() if party_step(here(), pos) and pos not in taken]
    esper.add_component(monster, Winded())
    encounter.over = True
    encounter.report.append("You get away.")
    grant(rules().effects(supplies=-rules().table(FightRule).flee_drops))
    if ways:
        move_to(the_party(), max(ways, key=lambda pos: (pos.distance(threat), pos in party_state().trail[-3:])))
