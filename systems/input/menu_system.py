"""Opens and closes pages."""

import esper

from components.errors import suggestion
from components.ui.bindings import Bindings
from components.ui.menu import Back, Menu, Open, ScrollPage
from components.ui.view_state import Controls
from systems import resource
from systems.core.registries import Displays
from systems.view.notifications import sound, tell


def _is_bare(name: str) -> bool:
    binding = resource(Bindings).by_name.get(name)
    return not (binding and (binding.command or binding.on_tile or binding.on_edge or binding.on_corner))


class MenuSystem(esper.Processor):
    """Reads Controls. Writes the Menu. The title has nothing behind it, so it never closes."""

    def process(self, dt: float) -> None:
        menu, pages = resource(Menu), resource(Displays).pages
        for action, _ in resource(Controls).intents:
            # A bare binding with a page's name opens that page, or closes it if it is in front.
            if action == "menu" or (isinstance(action, str) and action in pages and _is_bare(action)):
                action = Back() if menu.front == action or (action == "menu" and menu.pages) else Open(str(action))
            if isinstance(action, Open) and action.page in pages and action.page not in menu.pages:
                menu.pages.append(action.page)
                menu.subject = menu.subject if action.subject is None else action.subject
            elif isinstance(action, Open) and action.page not in (*pages, "menu"):
                tell(f'There is no page "{action.page}". {suggestion(action.page, pages)}')
            elif isinstance(action, Back) and menu.front not in (None, "title"):
                menu.pages.pop()
                menu.subject = menu.subject if menu.pages else None
            elif not isinstance(action, ScrollPage):
                continue
            menu.scroll = action.to if isinstance(action, ScrollPage) else 0
            sound("click")
