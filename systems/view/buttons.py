"""Widgets that show the player's own keys, and the paging of long lists."""

from typing import TypeVar

from components.ui.bindings import Bindings
from components.ui.menu import Menu, ScrollPage
from components.ui.widgets import Button, Gap, Label, Row, row
from systems.core.resources import resource

T = TypeVar("T")


def key_button(
    name: str, text: str, *, enabled: bool = True, selected: bool = False, hint: str | None = None
) -> Button:
    """Returns a button that does what the key binding `name` does, and that shows the player's key beside `text`.

    With `enabled=False` the text is faded, but a click still asks for the binding. `selected` highlights the button.
    `hint` is shown while the pointer is on the button, and is the binding's description unless you give another.
    """
    binding = resource(Bindings).by_name.get(name)
    description = binding.description if binding else None
    content = row(Label(text, color=None if enabled else "faint", lines=1), key_label(name))
    return Button(content, name, selected=selected, hint=hint or description)


def key_label(name: str) -> Label | None:
    """Returns a label with the player's key for the key binding `name`, or None if that binding has no key."""
    key = resource(Bindings).first_key(name)
    return Label(short_key_name(key), "key") if key else None


def short_key_name(key: str) -> str:
    """Returns a key's name as the player reads it."""
    return key.replace("Escape", "Esc").replace("RightClick", "Right click")


def paged(items: list[T], most: int) -> tuple[list[T], Row | None]:
    """Splits a long list into pages of `most` items. Returns the items to show now, and buttons that turn the page.

        shown, pager = paged(names, 10)
        content = column(*shown, pager)

    If all items fit, the row of buttons is None. `Menu.scroll` holds the position, so use one such list on a page.
    """
    if len(items) <= most:
        return items, None
    position = max(0, min(resource(Menu).scroll, len(items) - 1))
    start = position // most * most
    end = min(start + most, len(items))
    earlier = _scroll_button("Earlier", "earlier entries", start - most, enabled=start > 0)
    later = _scroll_button(f"More ({end} of {len(items)})", "more entries", end, enabled=end < len(items))
    return items[start:end], row(earlier, later)


def _scroll_button(text: str, binding_name: str, position: int, enabled: bool) -> Button:
    content = row(Label(text, lines=1), Gap(), key_label(binding_name))
    return Button(content, ScrollPage(position), enabled=enabled, key=binding_name)
