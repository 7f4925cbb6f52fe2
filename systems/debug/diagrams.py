"""Shows one diagram at a time, since they all draw on the hovered tile."""

import esper

from components.ui.view_state import Controls
from systems import resource

DIAGRAMS = ("construction", "picking", "explain")


class DiagramSystem(esper.Processor):
    """Reads the Controls' intents. Writes their `diagram`."""

    def process(self, dt: float) -> None:
        controls = resource(Controls)
        for action, _ in controls.intents:
            if action in DIAGRAMS:
                controls.diagram = None if controls.diagram == action else str(action)
