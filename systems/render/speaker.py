"""Plays the sounds that the view has asked for."""

from functools import cache
from importlib.resources import files
from typing import Any

import esper

from components.ui.settings import Settings
from components.ui.view_state import Notices
from systems import resource


class SoundSystem(esper.Processor):
    """Reads the Notices' sounds, and the volume."""

    def process(self, dt: float) -> None:
        board, volume = resource(Notices), resource(Settings).volume
        names, board.sounds = board.sounds, []
        for name in dict.fromkeys(names) if volume else ():
            _sound(name).play(volume**2)


@cache
def _sound(name: str) -> Any:
    import arcade

    return arcade.Sound(str(files("assets") / "sounds" / f"{name}.wav"))
