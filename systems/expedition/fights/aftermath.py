"""What follows from a move: the monster is roused, the chronicle tells of it, and the slain leave their loot."""

import esper

from components import Fog
from components.actors import Acted, ActionRule, Damaged, Died, Hunting, Kind
from components.expedition import FightRule, Fooled, Guardian, Happened, Monster, Slain
from components.expedition.events import FightBegan
from components.expedition.run_state import Engaged, Roused
from systems import emit, inbox, resource, rules
from systems.actors import foreseen, kind_name, position_of, rule_of, signed
from systems.expedition.monsters import has_left, monsters
from systems.expedition.options import visit_at
from systems.expedition.party import party_stat, stores, the_party


class AftermathSystem(esper.Processor):
    """Reads Acted, Damaged and Died. Writes monsters' tags, the Stores, a site's debt, FightBegan and Slain."""

    def process(self, dt: float) -> None:
        for acted in inbox(Acted):
            if acted.use.origin in resource(Fog).in_view or acted.use.target == the_party():
                emit(Happened(_told(acted)))
            if acted.use.target == the_party() and esper.has_component(acted.use.actor, Monster):
                _engage(acted.use.actor)
        for damaged in inbox(Damaged):
            if damaged.cause == "heroes" and esper.has_component(damaged.entity, Monster):
                _engage(damaged.entity)
                if not has_left(damaged.entity):
                    esper.try_remove_component(damaged.entity, Fooled)
                    esper.add_component(damaged.entity, Hunting())
                for monster in alarmed_by(damaged.entity):
                    esper.add_component(monster, Engaged())
        for died in inbox(Died):
            if esper.has_component(died.entity, Monster):
                _loot(died.entity)


def _engage(monster: int) -> None:
    if not esper.has_component(monster, Engaged):
        esper.add_component(monster, Engaged())
        emit(FightBegan(esper.component_for_entity(monster, Kind).id))


def alarmed_by(hurt: int) -> list[int]:
    """Those who join the fight when this monster is hurt, so that a group cannot be picked off one by one."""
    near = (each for each, at in monsters().items() if at.distance(position_of(hurt)) <= rules().table(FightRule).alarm)
    return [each for each in near if not (esper.has_component(each, Engaged) or esper.has_component(each, Guardian))]


def _told(acted: Acted) -> str:
    use, passes = acted.use, sum(acted.roll.slots) if acted.roll else 0
    each = [seen.text for _, seen in foreseen(use, "each", passes) if passes]
    parts = ("success", "afterwards") if acted.succeeded else ("failure",)
    results = [*each, *(seen.text for part in parts for _, seen in foreseen(use, part) if seen.text)]
    name = rules().entries(ActionRule).name_of(use.action).lower()
    return f"{kind_name(use.actor)}, {name}: {', '.join(results) or 'it fails'}."


def _loot(monster: int) -> None:
    kind, pos = rule_of(monster), position_of(monster)
    if roused := esper.try_component(monster, Roused):
        visit_at(roused.site).owed = roused.choice
    if pos in resource(Fog).in_view or esper.has_component(monster, Engaged):
        stolen = (esper.try_component(monster, Engaged) or Engaged()).loot
        gold = kind.gold + esper.component_for_entity(monster, Monster).level + stolen
        meat = party_stat("meat", kind.meat)
        stores().gold, stores().supplies = stores().gold + gold, stores().supplies + meat
        loot = ", ".join(signed(amount, what) for amount, what in ((gold, "gold"), (meat, "supplies")) if amount)
        emit(Happened(f"{kind_name(monster)} slain{': ' * bool(loot)}{loot}."))
    emit(Slain(esper.component_for_entity(monster, Kind).id, pos))
