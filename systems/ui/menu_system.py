"""Opens and closes pages."""

import esper

from components.ui.menu import Back, Menu, Open, Scroll
from components.ui.view_state import Controls
from systems import resource
from systems.core.registries import Displays
from systems.core.telling import sound

# The bindings that open a page, or close it if it is in front.
_PAGE_KEYS = ("keys", "menu")


class MenuSystem(esper.Processor):
    """Reads Controls. Writes the Menu."""

    def __init__(self, always_open: int) -> None:
        self._always_open = always_open

    def process(self, dt: float) -> None:
        menu, pages = resource(Menu), resource(Displays).pages
        for action, _ in resource(Controls).intents:
            if action in _PAGE_KEYS:
                action = Back() if menu.front == action or (action == "menu" and menu.pages) else Open(str(action))
            if isinstance(action, Open) and action.page in pages and action.page not in menu.pages:
                menu.pages.append(action.page)
            elif isinstance(action, Back) and len(menu.pages) > self._always_open:
                menu.pages.pop()
            elif not isinstance(action, Scroll):
                continue
            menu.scroll = action.to if isinstance(action, Scroll) else 0
            sound("click")
