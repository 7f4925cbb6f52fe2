"""Observes the engine's queue and schedule, which no public name shows."""

from contextlib import contextmanager
from unittest.mock import patch

from components.ui.input import KeyDown, RawInput
from components.ui.view_state import Playback
from systems import resource
from systems.core.messages import MessageQueue
from systems.terrain import cell_grid
from systems.terrain.land import find_feature_cells
from systems.terrain.tile_access import UngrownLand


def running_systems(game):
    """Returns the names of a game's systems of rules and of generation, in the order in which they run."""
    return [slot.name for slot in game.loaded_mods.app.schedule.ordered(("rules", "generation"))]


def recent_messages():
    """Returns the active game's latest commands and events, oldest first."""
    return list(resource(MessageQueue).recent)


def waiting_commands():
    """Returns the commands that have been sent to the active game, and that it has not begun."""
    return list(resource(MessageQueue).commands)


def system_durations():
    """Returns the time that the inspector has measured for each system."""
    return list(resource(Playback).times.values())


def press_without_waiting(key):
    """Presses a key and runs no frame. `Desk.press` would wait for a paused game to settle, which it never does."""
    resource(RawInput).events.append(KeyDown(key))


class _UnseenLand:
    """A block of the endless world that fails the test if it is asked about a single hex."""

    def __init__(self, land):
        self.block = land

    def __getattr__(self, name):
        assert name not in ("terrain_at", "cell_at")
        return getattr(self.block, name)


@contextmanager
def unseen_land_forbidden():
    """Fails the test if the code in the block asks the active game's generator about a single hex.

    The engine's grid may still copy a whole block, which it does whenever it first reads a hex of that block.
    """
    ungrown = resource(UngrownLand)
    land_at = ungrown.land_at

    def find_in_whole_block(land):
        return find_feature_cells(land.block if isinstance(land, _UnseenLand) else land)

    vars(ungrown)["land_at"] = lambda pos: _UnseenLand(land_at(pos))
    with patch.object(cell_grid, "find_feature_cells", find_in_whole_block):
        yield
    vars(ungrown)["land_at"] = land_at
