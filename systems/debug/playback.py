"""Pauses play, and steps it a frame at a time."""

import esper

from components.ui.view_state import Controls, Playback
from components.ui.widgets import Label, Panel, column
from systems import resource
from systems.core.mail import Mail


class PlaybackSystem(esper.Processor):
    """Reads Controls. Writes Playback."""

    def process(self, dt: float) -> None:
        playback, controls = resource(Playback), resource(Controls)
        playback.single_step = controls.pressed("single step")
        playback.paused = playback.single_step or playback.paused != controls.pressed("pause")


def pause_sign() -> Panel | None:
    if not resource(Playback).paused:
        return None
    mail = resource(Mail)
    waiting = f"{len(mail.commands)} commands and {len(mail.events) + len(mail.beats)} events wait"
    return Panel(column(Label("Play is paused", "heading"), Label(waiting, "quiet"), align="center"), "top")
