"""The plugin "core", which ends turns, and registers the engine's basic components so that saves can hold them.

The end of a turn is a series of named steps, called stages, which plugins add with `App.add_stage`. They run one after
another, and then `TurnEnded` is emitted.
"""

from dataclasses import replace

import esper

from components import Ending, Stage, Turn, TurnEnded, features, messages, resources, tile, undo
from components.grid import borders
from components.ui import looks
from systems.core.app import App
from systems.core.messages import emit, inbox
from systems.core.registries import PlayRegistry
from systems.core.resources import has_resource, resource, set_resource

# An extra, nameless stage that runs after all the plugins' stages. StageSystem emits TurnEnded when this stage begins,
# so TurnEnded comes only after the last real stage has finished.
_FINAL_STAGE = Stage("")


def build(app: App) -> None:
    app.declare(borders, features, looks, messages, resources, tile, undo)
    app.add_resource(Turn())
    app.add_system(StageSystem())
    app.add_system(NewTurnSystem(), "generation")


def end_turn() -> None:
    """Ends the turn: emits `Stage(name)` for each stage that `App.add_stage` has added, and then `TurnEnded`.

    Each stage begins once all events and beats of the previous stage are done. No stage begins after the game has its
    `Ending`. If the turn is ending already, this does nothing. `resource(Turn)` says which stage is running.

    Import this function and `in_stage` from `systems`. The same two in `systems.actors` work alike.
    """
    turn = resource(Turn)
    if not turn.is_ending:
        set_resource(replace(turn, is_ending=True))
        emit(_all_stages()[0])


def in_stage(name: str) -> bool:
    """Returns whether `name`, a stage of the turn's end, begins in this frame.

        if in_stage("storms"):
            move_storms()

    The result is True for one frame in each turn, and never once the game is over. Add the stage with `App.add_stage`.
    """
    return any(stage.name == name for stage in inbox(Stage)) and not has_resource(Ending)


def has_reached_stage(name: str) -> bool:
    """Returns whether the turn is ending, and has got as far as the stage `name` or a later stage."""
    stages = resource(PlayRegistry).stages
    return name in stages and resource(Turn).stage in stages[stages.index(name) :]


def turn_word() -> str:
    """Returns the word that on-screen text uses for a turn, such as "day"."""
    return resource(PlayRegistry).turn_word


class StageSystem(esper.Processor):
    """Runs a turn's stages in order. Reads Stage, records it in the Turn, and emits the next Stage or TurnEnded."""

    def process(self, dt: float) -> None:
        if has_resource(Ending):
            return
        for stage in inbox(Stage):
            stages = _all_stages()
            number = resource(Turn).number
            if stage in stages[:-1]:
                set_resource(Turn(number, is_ending=True, stage=stage.name))
                emit(stages[stages.index(stage) + 1])
            else:
                set_resource(Turn(number + 1, is_ending=True))
                emit(TurnEnded())


class NewTurnSystem(esper.Processor):
    """Reads TurnEnded and Stage. Clears `Turn.is_ending` once all systems of the phase "rules" have seen TurnEnded.

    It also clears the flag if the game has ended during a stage, because TurnEnded then never comes.
    """

    def process(self, dt: float) -> None:
        game_ended_in_stage = bool(inbox(Stage)) and has_resource(Ending)
        if inbox(TurnEnded) or game_ended_in_stage:
            set_resource(Turn(resource(Turn).number))


def _all_stages() -> list[Stage]:
    return [*map(Stage, resource(PlayRegistry).stages), _FINAL_STAGE]
