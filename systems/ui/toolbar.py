"""The HUD's corners that plugins add to: status lines, and buttons that stand for key bindings."""

from components.ui.bindings import Bindings
from components.ui.widgets import Panel, Row, column
from systems import key_button, resource
from systems.core.registries import Displays


def toolbar() -> Panel | None:
    bindings = resource(Bindings)
    buttons = tuple(key_button(binding.name, binding.button) for binding in bindings.by_name.values() if binding.button)
    return Panel(Row(buttons[::-1]), "bottom-right", max_width=640, last=True) if buttons else None


def status() -> Panel | None:
    lines = column(*(line() for line in resource(Displays).status))
    return Panel(lines, "top-left", max_width=244, last=True) if lines.children else None
