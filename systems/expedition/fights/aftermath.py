"""What follows from a move: the chronicle tells of it, and the slain leave their loot."""

import esper

from components import HexPos
from components.actors import Acted, ActionRule, Damaged, Died, Hunting, Kind
from components.expedition import FightRule, Happened, Monster, Slain
from components.expedition.events import FightBegan
from components.expedition.run_state import Engaged, Roused
from systems import emit, inbox, is_known, rules
from systems.actors import foreseen, kind_name, position_of, rule_of, signed
from systems.expedition.monsters import known_monsters
from systems.expedition.options import is_visited, visit_at
from systems.expedition.party import party_stat, stores, the_party


class AftermathSystem(esper.Processor):
    """Reads Acted, Damaged and Died. Writes Engaged, Hunting, the Stores, a site's debt, FightBegan and Slain."""

    def process(self, dt: float) -> None:
        for acted in inbox(Acted):
            emit(Happened(_in_words(acted)))
            if acted.use.target == the_party():
                _engage(acted.use.actor)
        for damaged in inbox(Damaged):
            if damaged.cause == "heroes":
                _engage(damaged.entity)
        for died in inbox(Died):
            if esper.has_component(died.entity, Monster):
                _loot(died.entity)
                _raise_alarm(position_of(died.entity))


def _raise_alarm(pos: HexPos) -> None:
    """The monsters near one that is slain hunt the party, so that a group cannot be picked off one by one."""
    for monster, at in known_monsters().items():
        if at.distance(pos) <= rules().table(FightRule).alarm:
            esper.add_component(monster, Hunting())


def _engage(entity: int) -> None:
    if esper.has_component(entity, Monster) and not esper.has_component(entity, Engaged):
        esper.add_component(entity, Engaged())
        emit(FightBegan(esper.component_for_entity(entity, Kind).id))


def _in_words(acted: Acted) -> str:
    use = acted.use
    passes = sum(acted.roll.slots) if acted.roll else use.power
    results = foreseen(use, "each", passes) if passes else []
    for part in ("success", "afterwards") if acted.succeeded else ("failure",):
        results += foreseen(use, part)
    told = ", ".join(result.text for _, result in results if result.text)
    action = rules().entries(ActionRule).name_of(use.action).lower()
    return f"{kind_name(use.actor)}, {action}: {told or 'nothing happens'}."


def _loot(monster: int) -> None:
    rule = rule_of(monster)
    pos = position_of(monster)
    roused = esper.try_component(monster, Roused)
    if roused and is_visited(roused.site):
        visit_at(roused.site).owed = roused.choice
    if is_known(pos):
        level = esper.component_for_entity(monster, Monster).level
        stolen = (esper.try_component(monster, Engaged) or Engaged()).loot
        gold = stolen + (rule.gold + level if rule.gold else 0)
        meat = party_stat("meat", rule.meat)
        stores().gold += gold
        stores().supplies += meat
        loot = ", ".join(signed(amount, what) for amount, what in ((gold, "gold"), (meat, "supplies")) if amount)
        emit(Happened(f"{kind_name(monster)} slain: {loot}." if loot else f"{kind_name(monster)} slain."))
    emit(Slain(esper.component_for_entity(monster, Kind).id, pos))
