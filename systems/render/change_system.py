"""Tells the view's cache about the changes that need no call of esper."""

import esper

from components import Camera, Controls, Hover, Pointer
from systems import inbox, resource
from systems.core.messages import MessageQueue
from systems.core.resources import mark_changed


class ChangeSystem(esper.Processor):
    """Has the panels and overlays described anew after a command, an event, a key press, a click, a hover or a resize.

    Without a mod's code, nothing else changes the game or the player's choices. See `cached_until_change`.
    """

    def __init__(self) -> None:
        self._last_state: object = None

    def process(self, dt: float) -> None:
        hover = resource(Hover)
        camera = resource(Camera)
        pointed_at = (hover.pos, hover.target, resource(Pointer).cursor)
        state = (resource(MessageQueue).deliveries, pointed_at, camera.width, camera.height, camera.pixel_ratio)
        has_news = bool(inbox(object)) or bool(resource(Controls).intents)
        if has_news or state != self._last_state:
            mark_changed()
        self._last_state = state
