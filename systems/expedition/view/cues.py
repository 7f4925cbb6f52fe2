"""What the camera and the speaker do about what happens."""

import esper

from components import Layout, Notice
from components.actors import Moved
from components.expedition import BeaconLit, Kindled, Morning, Planted, RunEnded
from components.expedition.events import FightBegan
from components.ui.camera import Camera
from systems import inbox, resource
from systems.core.telling import sound
from systems.expedition.days import is_night
from systems.expedition.party import the_party

# How far the party may stray from the centre, as a share of the window.
_LEASH = 0.04
_SOUNDS = {Notice: "refuse", FightBegan: "threat", BeaconLit: "beacon", Planted: "grow", Kindled: "hit"}


class CueSystem(esper.Processor):
    """Reads the expedition's events. Writes the Camera's goal, and sounds."""

    def process(self, dt: float) -> None:
        for event in inbox(object):
            if type(event) in _SOUNDS:
                sound(_SOUNDS[type(event)])
            if isinstance(event, Moved) and event.entity == the_party():
                sound("step")
                resource(Camera).keep_in_view(resource(Layout).center(event.pos), _LEASH)
            elif isinstance(event, Morning):
                sound("night" if is_night() else "morning")
            elif isinstance(event, RunEnded) and event.cause != "won":
                sound("defeat")
