"""Keeps the window drawing while anything happens."""

import esper

from components.ui.view_state import Clock
from systems import inbox, resource


class WakingSystem(esper.Processor):
    """Reads any event. Writes the Clock."""

    def process(self, dt: float) -> None:
        if inbox(object):
            resource(Clock).stay_awake()
