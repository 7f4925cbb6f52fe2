"""Lists that are too long for one page."""

from typing import TypeVar

from components.ui.menu import Menu, Scroll
from components.ui.widgets import Row, button, row
from systems import resource

T = TypeVar("T")


def paged(items: list[T], most: int) -> tuple[list[T], Row | None]:
    """The items to show now, and the buttons that turn the page."""
    if len(items) <= most:
        return items, None
    first = max(0, min(resource(Menu).scroll, len(items) - 1)) // most * most
    last = min(first + most, len(items))
    earlier = button("Earlier", Scroll(first - most), "PageUp", enabled=first > 0)
    later = button(f"More ({last} of {len(items)})", Scroll(last), "PageDown", enabled=last < len(items))
    return items[first:last], row(earlier, later)
