"""Lists that are too long for one page."""

from typing import TypeVar

from components.ui.menu import Menu, Scroll
from components.ui.widgets import Button, Gap, Label, Row, row
from systems import resource
from systems.ui.toolbar import key_label

T = TypeVar("T")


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
    return Button(row(Label(text, lines=1), Gap(), key_label(binding)), Scroll(to), enabled=enabled, key=binding)
