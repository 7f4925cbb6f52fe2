"""Keeps a walking party on the screen."""

import esper

from components.camera import Camera
from components.expedition.party import PartyMoved
from components.grid import Layout
from systems import inbox, resource

# How far the party may stray from the centre, as a share of the window.
_LEASH = 0.12


class FollowSystem(esper.Processor):
    """Reads PartyMoved. Writes the Camera's goal."""

    def process(self, dt: float) -> None:
        camera = resource(Camera)
        for moved in inbox(PartyMoved):
            x, y = resource(Layout).center(moved.pos)
            across, up = (_LEASH * size / camera.zoom for size in (camera.width, camera.height))
            camera.goal = (min(max(camera.x, x - across), x + across), min(max(camera.y, y - up), y + up))
