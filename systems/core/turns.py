"""The end of a turn: each declared stage in order, and then TurnEnded."""

from dataclasses import replace

import esper

from components import Ending, Stage, Turn, TurnEnded
from systems.core.messages import emit, inbox
from systems.core.registries import PlayRegistry
from systems.core.resources import has_resource, resource, set_resource

# This stage follows the declared ones, so that TurnEnded waits until the last of those has settled.
_LAST = Stage("")


class StageSystem(esper.Processor):
    """Reads Stage. Writes it into the Turn, and emits the next Stage or, after the last, TurnEnded."""

    def process(self, dt: float) -> None:
        if has_resource(Ending):
            return
        for stage in inbox(Stage):
            stages = _stages()
            number = resource(Turn).number
            if stage in stages[:-1]:
                set_resource(Turn(number, is_ending=True, stage=stage.name))
                emit(stages[stages.index(stage) + 1])
            else:
                set_resource(Turn(number + 1, is_ending=True))
                emit(TurnEnded())


class NewTurnSystem(esper.Processor):
    """Reads TurnEnded, after all the rules have, and the Stage that the game's Ending cuts off. Writes the Turn."""

    def process(self, dt: float) -> None:
        is_cut_off = bool(inbox(Stage)) and has_resource(Ending)
        if inbox(TurnEnded) or is_cut_off:
            set_resource(Turn(resource(Turn).number))


def end_turn() -> None:
    """Begins the turn's stages, unless they are running already."""
    turn = resource(Turn)
    if not turn.is_ending:
        set_resource(replace(turn, is_ending=True))
        emit(_stages()[0])


def in_stage(name: str) -> bool:
    """Whether this is the frame in which that stage comes. None comes once the game is over."""
    return any(stage.name == name for stage in inbox(Stage)) and not has_resource(Ending)


def has_reached_stage(name: str) -> bool:
    """Whether that stage, or a later one, is running."""
    stages = resource(PlayRegistry).stages
    stage = resource(Turn).stage
    return name in stages and stage in stages[stages.index(name) :]


def turn_word() -> str:
    return resource(PlayRegistry).turn_word


def _stages() -> list[Stage]:
    return [*map(Stage, resource(PlayRegistry).stages), _LAST]
