"""The plugin "core", which ends turns, and registers the engine's basic components so that saves can hold them.

The end of a turn is a series of named steps, called stages, which plugins add with `App.add_stage`. They run one after
another, and then `TurnEnded` is emitted. In a game with sides, the stages run once every side has had its turn.
"""

from dataclasses import replace

import esper

from components import Ending, EndTurn, Side, Stage, Turn, TurnEnded, features, messages, resources, sides, tile, undo
from components.grid import borders
from components.sides import CurrentSide
from components.ui import looks
from systems.core.app import App
from systems.core.messages import emit, inbox
from systems.core.registries import PlayRegistry
from systems.core.resources import has_resource, resource, set_resource
from systems.core.sides import (
    begin_round,
    begin_turn_of,
    current_side,
    ending_by_defeats,
    is_defeated,
    next_side_in_round,
)

# An extra, nameless stage that runs after all the plugins' stages. StageSystem emits TurnEnded when this stage begins,
# so TurnEnded comes only after the last real stage has finished.
_FINAL_STAGE = Stage("")
# This stage passes play from one side to the next. Being a stage, it waits for any walk of the last side to finish.
_NEXT_SIDE_STAGE = Stage("@next side")


def build(app: App) -> None:
    app.declare(borders, features, looks, messages, resources, sides, tile, undo)
    app.add_resource(Turn())
    app.add_system(StageSystem())
    app.add_system(NewTurnSystem(), "generation")
    app.add_system(SideSystem(), "generation", after="NewTurnSystem")


def end_turn() -> None:
    """Ends the turn: emits `Stage(name)` for each stage that `App.add_stage` has added, and then `TurnEnded`.

    Each stage begins once all events and beats of the previous stage are done. No stage begins after the game has its
    `Ending`. If the turn is ending already, this does nothing. `resource(Turn)` says which stage is running.

    In a game with a `Side` for each player, this ends the current side's turn, and begins that of the next. The stages
    and `TurnEnded` then follow only the last side's turn, so `Turn.number` counts rounds.
    """
    turn = resource(Turn)
    if not turn.is_ending:
        set_resource(replace(turn, is_ending=True))
        emit(_NEXT_SIDE_STAGE if esper.get_component(Side) else _all_stages()[0])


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
    """Runs a turn's stages in order, or passes play to the next side.

    Reads EndTurn and Stage. Writes the Turn, the next Stage, TurnEnded and SideTurnBegan.
    """

    def process(self, dt: float) -> None:
        if has_resource(Ending):
            return
        if inbox(EndTurn):
            end_turn()
        for stage in inbox(Stage):
            stages = _all_stages()
            number = resource(Turn).number
            if stage == _NEXT_SIDE_STAGE:
                _pass_to_next_side()
            elif stage in stages[:-1]:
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


class SideSystem(esper.Processor):
    """Begins the first side's turn in each round, and ends the turn or the game when sides are defeated.

    Reads TurnEnded, and looks at the sides after any message. Writes SideTurnBegan and the Ending.
    """

    def process(self, dt: float) -> None:
        if not inbox(object) or not esper.get_component(Side) or has_resource(Ending):
            return
        ending = ending_by_defeats()
        if ending:
            set_resource(ending)
        elif inbox(TurnEnded) or not has_resource(CurrentSide):
            begin_round()
        elif is_defeated(current_side().id):
            end_turn()


def _pass_to_next_side() -> None:
    """Begins the next side's turn or, if every side has played, the stages that end the round."""
    side = next_side_in_round()
    if side:
        set_resource(Turn(resource(Turn).number))
        begin_turn_of(side)
    else:
        emit(_all_stages()[0])


def _all_stages() -> list[Stage]:
    return [*map(Stage, resource(PlayRegistry).stages), _FINAL_STAGE]
