"""The end of a turn: each declared stage in order, and then TurnEnded."""

import esper

from components import Ending, Stage, Turn, TurnEnded
from systems import emit, has_resource, inbox, resource, set_resource
from systems.core.mail import Mail
from systems.core.registries import PlayRules

_LAST = Stage("")


class StageSystem(esper.Processor):
    """Reads Stage. Writes the next Stage or, after the last, the next Turn and TurnEnded."""

    def process(self, dt: float) -> None:
        for stage in inbox(Stage) if not has_resource(Ending) else ():
            stages = [*map(Stage, resource(PlayRules).stages), _LAST]
            if stage in stages[:-1]:
                emit(stages[stages.index(stage) + 1])
            else:
                set_resource(Turn(resource(Turn).number + 1))
                emit(TurnEnded())


def end_turn() -> None:
    """Unless it is ending already."""
    if not turn_is_ending():
        emit(next(map(Stage, resource(PlayRules).stages), TurnEnded()))


def is_past_stage(name: str) -> bool:
    """Whether the turn is ending, and that stage has come."""
    mail, stages = resource(Mail), resource(PlayRules).stages
    coming = (each.name for each in (*mail.inbox, *mail.emitted, *mail.beats) if isinstance(each, Stage))
    return any(stage not in stages[: stages.index(name) + 1] for stage in coming)


def turn_is_ending() -> bool:
    mail = resource(Mail)
    return any(isinstance(each, Stage | TurnEnded) for each in (*mail.inbox, *mail.emitted, *mail.beats))


def in_stage(name: str) -> bool:
    """Whether this is the frame in which that stage comes. None comes once the game is over."""
    return any(stage.name == name for stage in inbox(Stage)) and not has_resource(Ending)


def turn_word() -> str:
    return resource(PlayRules).turn_word
