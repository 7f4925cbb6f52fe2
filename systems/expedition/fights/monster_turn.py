"""The monsters carry out the night's forecast: first they all walk, and then each makes its moves."""

from dataclasses import replace

import esper

from components import Ending, HexPos
from components.actors import ActionRule, Hunting, Mover, Use
from components.expedition import Fooled, Happened, Intent
from components.expedition.events import MonstersStep
from components.expedition.run_state import Winded
from systems import emit, has_resource, inbox, rules
from systems.actors import can_enter, in_stage, kind_name, move_to, perform, position_of
from systems.actors.actions import range_of
from systems.core.pondering import pondering
from systems.expedition.fights.night import Night, is_attack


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
    """Each monster takes one step. Returns whether any had a step left to take."""
    walkers = [(monster, intent) for monster, intent in _intents() if intent.path]
    ends = {intent.path[-1] for _, intent in walkers}
    moved = [_step(monster, intent, ends) for monster, intent in walkers]
    if not any(moved):
        # Those that still wait are blocked by an actor that will not move tonight.
        for monster, intent in walkers:
            _tag(monster, replace(intent, path=()), bool(intent.uses))
    return bool(walkers)


def _step(monster: int, intent: Intent, ends: set[HexPos]) -> bool:
    """The monster passes over hexes on which another actor stands, or will end its walk."""
    for index, pos in enumerate(intent.path):
        rest = intent.path[index + 1 :]
        if not (rest and pos in ends) and can_enter(monster, pos):
            _tag(monster, replace(intent, path=rest), bool(rest or intent.uses))
            return move_to(monster, pos)
    return False


def _strike() -> bool:
    """One monster makes one move. Returns whether any had a move left to make."""
    for monster, intent in _intents():
        _tag(monster, replace(intent, uses=intent.uses[1:]), len(intent.uses) > 1)
        planned = intent.uses[0]
        use = _from_where_it_stands(planned)
        if use:
            perform(use, cause="monsters")
        elif is_attack(planned):
            action = rules().entries(ActionRule).name_of(planned.action).lower()
            emit(Happened(f"{kind_name(monster)}, {action}: out of reach."))
        return True
    return False


def _from_where_it_stands(use: Use) -> Use | None:
    """The planned move, unless the monster's way was blocked or its target has been thrown out of range."""
    target = position_of(use.target)
    if rules().entries(ActionRule)[use.action].charge:
        return use if can_enter(use.actor, use.origin) and use.origin.distance(target) == 1 else None
    origin = position_of(use.actor)
    return replace(use, origin=origin) if origin.distance(target) in range_of(use.actor, use.action) else None


def _intents() -> list[tuple[int, Intent]]:
    return sorted(esper.get_component(Intent))


def _tag(monster: int, tag: object, holds: bool) -> None:
    if holds:
        esper.add_component(monster, tag)
    else:
        esper.try_remove_component(monster, type(tag))
