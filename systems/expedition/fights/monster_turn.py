"""The monsters carry out the night's plan: first each walks in turn, and then each makes its moves."""

from dataclasses import replace

import esper

from components import Ending
from components.actors import ActionRule, Hunting, Mover
from components.expedition import Fooled, Happened, Intent
from components.expedition.events import MonstersStep
from systems import emit, has_resource, in_stage, inbox, rules
from systems.actors import kind_name, move_to, perform
from systems.expedition.fights.night import is_attack, retry, walk_monsters
from systems.expedition.what_if import WhatIf


class MonsterSystem(esper.Processor):
    """Reads the stage "monsters", and MonstersStep. Writes the monsters' HexPos, Intents and tags, and their moves."""

    def process(self, dt: float) -> None:
        if in_stage("monsters"):
            for monster, intent in walk_monsters(WhatIf()).items():
                _wake(monster, intent)
        elif not inbox(MonstersStep) or has_resource(Ending):
            return
        if _take_a_step() or _make_a_move():
            emit(MonstersStep())


def _wake(monster: int, intent: Intent) -> None:
    esper.component_for_entity(monster, Mover).carried = 0
    _keep_intent(monster, intent)
    if intent.hunting:
        esper.add_component(monster, Hunting())
    else:
        esper.try_remove_component(monster, Hunting)
    fooled = esper.try_component(monster, Fooled)
    if fooled and not fooled.for_good:
        fooled.turns -= 1
        if intent.hunting or fooled.turns <= 0:
            esper.remove_component(monster, Fooled)


def _take_a_step() -> bool:
    """Returns whether any monster had a step left to take."""
    for monster, intent in sorted(esper.get_component(Intent)):
        if intent.path:
            has_moved = move_to(monster, intent.path[0])
            _keep_intent(monster, replace(intent, path=intent.path[1:] if has_moved else ()))
            return True
    return False


def _make_a_move() -> bool:
    """Returns whether any monster had a move left to make."""
    for monster, intent in sorted(esper.get_component(Intent)):
        planned = intent.uses[0]
        _keep_intent(monster, replace(intent, uses=intent.uses[1:]))
        use = retry(WhatIf(), monster, planned.action)
        if use:
            perform(use, cause="monsters")
        elif is_attack(planned):
            action = rules().entries(ActionRule).name_of(planned.action).lower()
            emit(Happened(f"{kind_name(monster)}, {action}: out of reach."))
        return True
    return False


def _keep_intent(monster: int, intent: Intent) -> None:
    if intent.path or intent.uses:
        esper.add_component(monster, intent)
    else:
        esper.try_remove_component(monster, Intent)
