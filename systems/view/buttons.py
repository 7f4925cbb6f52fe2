"""Buttons that show their keys, and lists that are too long for one page."""

from typing import TypeVar

from components.ui.bindings import Bindings
from components.ui.menu import Menu, ScrollPage
from components.ui.widgets import Button, Gap, Label, Row, row
from systems.core.resources import resource

T = TypeVar("T")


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


def paged(items: list[T], most: int) -> tuple[list[T], Row | None]:
    """The items to show now, and the buttons that turn the page."""
    if len(items) <= most:
        return items, None
    first = max(0, min(resource(Menu).scroll, len(items) - 1)) // most * most
    last = min(first + most, len(items))
    earlier = _turn("Earlier", "earlier entries", first - most, enabled=first > 0)
    later = _turn(f"More ({last} of {len(items)})", "more entries", last, enabled=last < len(items))
    return items[first:last], row(earlier, later)


def _turn(text: str, binding: str, to: int, enabled: bool) -> Button:
    return Button(row(Label(text, lines=1), Gap(), key_label(binding)), ScrollPage(to), enabled=enabled, key=binding)
