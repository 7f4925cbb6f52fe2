"""Lists what `App.add_undo` adds to a game: the resources and the two systems of undo."""

from typing import TYPE_CHECKING

import esper

from components.sandbox import History
from components.undo import UndoHistory
from systems.core.change_log import ChangeLog
from systems.core.schedule import Phase
from systems.core.undo import FrameStart, UndoRecordingSystem, UndoStepSystem

if TYPE_CHECKING:
    from systems.core.app import App


def has_editor_history(app: "App") -> bool:
    """Returns whether the game is the map editor, which keeps an undo history of its own."""
    return any(isinstance(value, History) for value in app.resources)


def build(app: "App") -> None:
    """Adds undo in the name of the plugin that is being built, in place of any that an earlier plugin has added.

    A mod that asks for undo therefore keeps it, even if the mod removes the plugin that asked first.
    """
    for value in (UndoHistory(), ChangeLog(), FrameStart()):
        app.resources[:] = [other for other in app.resources if type(other) is not type(value)]
        app.add_resource(value)
    _add_system(app, UndoStepSystem(), "rules", rank=-1)
    _add_system(app, UndoRecordingSystem(), "generation", rank=1)


def _add_system(app: "App", system: esper.Processor, phase: Phase, rank: int) -> None:
    name = type(system).__name__
    app.schedule.slots.pop(name, None)
    app.add_system(system, phase)
    app.schedule.slots[name].rank = rank
