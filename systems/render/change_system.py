"""Tells the view's cache about the changes that need no call of esper."""

import esper

from components import Controls, Hover, Pointer
from systems import inbox, resource
from systems.core.messages import MessageQueue
from systems.core.resources import mark_changed


class ChangeSystem(esper.Processor):
    """Has the panels and overlays described anew after a command, an event, a key press, a click or a new hover.

    Without a mod's code, nothing else changes the game or the player's choices. See `cached_until_change`.
    """

    def __init__(self) -> None:
        self._last_state: object = None

    def process(self, dt: float) -> None:
        hover = resource(Hover)
        state = (resource(MessageQueue).deliveries, hover.pos, hover.target, resource(Pointer).cursor)
        has_news = bool(inbox(object)) or bool(resource(Controls).intents)
        if has_news or state != self._last_state:
            mark_changed()
        self._last_state = state
