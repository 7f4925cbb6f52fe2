"""Shows one diagram at a time, since they all draw on the hovered tile."""

import esper

from components.ui.view_state import Controls
from components.ui.widgets import Label, Panel, Widget, column
from systems import resource

DIAGRAMS = ("construction", "picking", "explain")


class DiagramSystem(esper.Processor):
    """Reads the Controls' intents. Writes their `diagram`."""

    def process(self, dt: float) -> None:
        controls = resource(Controls)
        for action, _ in controls.intents:
            if action in DIAGRAMS:
                controls.diagram = None if controls.diagram == action else str(action)


def showing(diagram: str) -> bool:
    return resource(Controls).diagram == diagram


def diagram_panel(title: str, *lines: Widget | str | None, max_width: int = Panel.max_width) -> Panel:
    return Panel(column(Label(title, "title"), *lines), "right", max_width, solid=False, layer=2)
