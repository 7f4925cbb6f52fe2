"""Changes the program's built-in limits and delays, so that a short test can reach them."""

import time

from game.window import autosave
from systems.core import schedule
from systems.sandbox import history


def limit_undo_strokes(monkeypatch, strokes):
    """Sets how many of the user's own strokes the editor can undo."""
    monkeypatch.setattr(history, "MAX_STROKES", strokes)


def limit_undo_rows(monkeypatch, minimum, per_tile, unmerged=None):
    """Sets how many changed hexes the editor's history keeps for turns. systems/sandbox/history.py explains each."""
    monkeypatch.setattr(history, "MIN_ROWS", minimum)
    monkeypatch.setattr(history, "ROWS_PER_TILE", per_tile)
    if unmerged is not None:
        monkeypatch.setattr(history, "MAX_UNMERGED_ROWS", unmerged)


def autosave_every(monkeypatch, seconds):
    monkeypatch.setattr(autosave, "SECONDS_BETWEEN", seconds)


def slow_down_autosave(monkeypatch, seconds):
    """Makes the autosave's thread take this much longer for each save."""
    serialize = autosave.serialize_save

    def serialize_slowly(save):
        time.sleep(seconds)
        return serialize(save)

    monkeypatch.setattr(autosave, "serialize_save", serialize_slowly)


def never_drop_ticks(monkeypatch):
    """Lets a frame run all the ticks that are due, however long they take on a busy machine."""
    monkeypatch.setattr(schedule, "_CATCH_UP_SECONDS", 999)
