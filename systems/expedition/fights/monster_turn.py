"""The monsters carry out the night's forecast: first they all walk, and then each makes its moves."""

from dataclasses import replace

import esper

from components import Ending
from components.actors import Hunting, Mover
from components.expedition import Fooled, Intent
from components.expedition.events import MonstersStep
from components.expedition.run_state import Winded
from systems import emit, has_resource, inbox
from systems.actors import in_stage, move_to, perform
from systems.core.pondering import pondering
from systems.expedition.fights.night import Night


class MonsterSystem(esper.Processor):
    """Reads the stage "monsters", and MonstersStep. Writes the monsters' HexPos, Intents and tags, and their moves."""

    def process(self, dt: float) -> None:
        if in_stage("monsters"):
            with pondering():
                intents = Night().tonight()
            for monster, intent in intents.items():
                _wake(monster, intent)
        if (in_stage("monsters") or inbox(MonstersStep)) and not has_resource(Ending) and (_walk() or _strike()):
            emit(MonstersStep())


def _wake(monster: int, intent: Intent) -> None:
    mover = esper.component_for_entity(monster, Mover)
    mover.points = mover.carried = 0
    _tag(monster, intent, bool(intent.path or intent.uses))
    _tag(monster, Hunting(), intent.hunting)
    esper.try_remove_component(monster, Winded)
    if (fooled := esper.try_component(monster, Fooled)) and not fooled.for_good:
        _tag(monster, Fooled(fooled.turns - 1), fooled.turns > 1)


def _walk() -> bool:
    walkers = [(monster, intent) for monster, intent in _intents() if intent.path]
    for monster, intent in walkers:
        move_to(monster, intent.path[0])
        _tag(monster, replace(intent, path=intent.path[1:]), bool(intent.path[1:] or intent.uses))
    return bool(walkers)


def _strike() -> bool:
    for monster, intent in _intents():
        _tag(monster, replace(intent, uses=intent.uses[1:]), len(intent.uses) > 1)
        perform(intent.uses[0], cause="monsters")
        return True
    return False


def _intents() -> list[tuple[int, Intent]]:
    return sorted(esper.get_component(Intent))


def _tag(monster: int, tag: object, holds: bool) -> None:
    if holds:
        esper.add_component(monster, tag)
    else:
        esper.try_remove_component(monster, type(tag))
