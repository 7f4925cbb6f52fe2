"""Turns in the sandbox: one at a key's press, or one after another."""

import esper

from components.messages import PassTurn
from components.ui.menu import Menu
from components.ui.view_state import Clock, Controls, Playback
from systems import end_turn, inbox, resource, send
from systems.core.messages import MessageQueue

SECONDS_PER_TURN = 0.3


class TurnSystem(esper.Processor):
    """Reads PassTurn. Ends the turn."""

    def process(self, dt: float) -> None:
        if inbox(PassTurn):
            end_turn()


class AutoTurnSystem(esper.Processor):
    """Reads the Controls. While turns run by themselves, it sends PassTurn each time that play has settled."""

    def __init__(self) -> None:
        self._due = 0.0

    def process(self, dt: float) -> None:
        controls, clock, mail = resource(Controls), resource(Clock), resource(MessageQueue)
        # A turn that ran on would bury what was undone.
        if any(map(controls.pressed, ("undo", "redo", "pass turn"))):
            controls.switched_on.discard("run turns")
        if "run turns" in controls.switched_on and not resource(Menu).front and resource(Playback).running:
            clock.stay_awake()
            if mail.settled and not mail.commands and clock.now >= self._due:
                self._due = clock.now + SECONDS_PER_TURN
                send(PassTurn())
