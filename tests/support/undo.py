"""Reads a game's state in the form that tests of undo compare, and lowers the limits of undo."""

from components.undo import UndoHistory
from systems import resource, set_resource
from systems.core import undo
from tests.support.probes import saved_state


def state_without_history(game):
    """Returns the bytes of a game's saved state, with an empty undo history in place of its own."""
    game.activate()
    history = resource(UndoHistory)
    set_resource(UndoHistory())
    state = saved_state(game)
    set_resource(history)
    return state


def limit_undo(monkeypatch, steps=undo.MAX_STEPS, entities=undo.MAX_CHANGED_ENTITIES):
    monkeypatch.setattr(undo, "MAX_STEPS", steps)
    monkeypatch.setattr(undo, "MAX_CHANGED_ENTITIES", entities)
