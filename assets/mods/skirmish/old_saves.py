"""Lets a battle from a save of release 0.1.0 or 0.2.0 go on. A game that is modelled on Skirmish needs no such file.

Those battles had no sides, fog, gold or keeps. They are fought to the last soldier, against the bot.
"""

from dataclasses import dataclass

import esper

from components import CurrentSide, RulesChanged, Side
from components.actors import Died, Faction, Mover, Spent
from systems import defeat, has_resource, inbox, rules, set_resource, sides
from systems.actors import units_of

from .army import Purse, SideRule


@dataclass
class Battle:
    """The resource that marks an old battle. `chosen` is the soldier that was selected when the game was saved."""

    chosen: int | None = None


class OldBattleSystem(esper.Processor):
    """Gives an old battle its sides when it gets today's rules, and ends it. Reads RulesChanged and Died."""

    def process(self, dt: float) -> None:
        if not has_resource(Battle):
            return
        if inbox(RulesChanged) and not sides():
            for name, rule in rules().entries(SideRule).items():
                esper.create_entity(Side(name, rule.color, None if name == "blue" else "raider"), Purse(0))
            # Blue's turn is under way, and a soldier with no movement points has acted in it.
            set_resource(CurrentSide("blue"))
            for unit, mover in esper.get_component(Mover):
                if not mover.points:
                    esper.add_component(unit, Spent())
        for died in inbox(Died):
            side = esper.component_for_entity(died.entity, Faction).id
            if list(units_of(side).values()) == [died.entity]:
                defeat(side)
