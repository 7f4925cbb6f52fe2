"""The corner of the HUD that plugins add lines to."""

from components.ui.widgets import Panel, column
from systems import resource
from systems.core.registries import Displays


def status() -> Panel | None:
    lines = column(*(line() for line in resource(Displays).status))
    return Panel(lines, "top-left", max_width=244, last=True) if lines.children else None
