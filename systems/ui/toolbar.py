"""The HUD's corners that plugins add to: status lines, and buttons that stand for key bindings."""

from components.ui.bindings import Bindings
from components.ui.widgets import Button, Label, Panel, Row, column, row
from systems import resource
from systems.core.registries import Displays


def toolbar() -> Panel | None:
    bindings = resource(Bindings)
    buttons = tuple(key_button(binding.name, binding.button) for binding in bindings.by_name.values() if binding.button)
    return Panel(Row(buttons[::-1]), "bottom-right", max_width=640, last=True) if buttons else None


def key_button(
    name: str, text: str, *, enabled: bool = True, selected: bool = False, hint: str | None = None
) -> Button:
    """A button for a binding, which shows that one's key."""
    binding = resource(Bindings).by_name.get(name)
    content = row(Label(text, color=None if enabled else "faint", lines=1), key_label(name))
    return Button(content, name, selected=selected, hint=hint or (binding.description if binding else None))


def key_label(name: str) -> Label | None:
    """The key that the player has for a binding."""
    key = resource(Bindings).first_key(name)
    return Label(short(key), "key") if key else None


def short(key: str) -> str:
    return key.replace("Escape", "Esc").replace("RightClick", "Right click")


def status() -> Panel | None:
    lines = column(*(line() for line in resource(Displays).status))
    return Panel(lines, "top-left", max_width=244, last=True) if lines.children else None
