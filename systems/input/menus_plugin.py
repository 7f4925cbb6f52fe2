"""The plugin "menus", which opens and closes menu pages, and has the page that lists the key bindings."""

from functools import lru_cache

import esper

from components import Menu
from components.errors import suggestion
from components.ui.input import Binding, Bindings
from components.ui.view_state import Controls
from components.ui.widgets import (
    Back,
    Button,
    ChangeSetting,
    Gap,
    Label,
    Open,
    Panel,
    RebindKey,
    ScrollPage,
    Widget,
    button,
    column,
    row,
    short_key_name,
    table,
)
from systems import App, paged, resource, sound, tell
from systems.core.registries import Displays

_KEYS_PAGE_COLUMNS = 3
_KEYS_PAGE_ROWS = 13


def build(app: App) -> None:
    on_title = app.mode == "title"
    app.add_resource(Menu(["title"] if on_title else []))
    app.add_system(MenuSystem(), "picking")
    app.add_page("keys", keys_page)
    app.bind_key("menu", "Escape", "Menu", button=None if on_title else "Menu", always=True)
    app.bind_key("keys", "F1", "This list", always=True)


class MenuSystem(esper.Processor):
    """Reads the player's requests in Controls, and opens, closes or scrolls menu pages in the resource Menu."""

    def process(self, dt: float) -> None:
        menu = resource(Menu)
        for intent in resource(Controls).intents:
            action = intent.action
            if isinstance(action, str):
                action = _page_action_for_binding(action, menu)
            if _change_pages(action, menu):
                menu.scroll = action.to if isinstance(action, ScrollPage) else 0
                sound("click")


def _page_action_for_binding(name: str, menu: Menu) -> Open | Back | None:
    """Returns what a key press does to the menu pages: `Open`, `Back`, or None if it does nothing to them.

    A key binding with no action of its own toggles the page that has the binding's name, such as "keys". The binding
    "menu" closes the front page, or opens the pause menu if no page is open.
    """
    if name == "menu":
        return Back() if menu.pages else Open("menu")
    binding = resource(Bindings).by_name.get(name)
    has_own_action = binding and (binding.command or binding.on_tile or binding.on_edge or binding.on_corner)
    if has_own_action or name not in resource(Displays).pages:
        return None
    return Back() if menu.front == name else Open(name)


def _change_pages(action: object, menu: Menu) -> bool:
    """Opens or closes a menu page for an `Open` or a `Back`. Returns whether the action was one for the menu.

    A `ScrollPage` returns True as well, and the caller does the scrolling.
    """
    if isinstance(action, Open):
        pages = resource(Displays).pages
        if action.page in pages and action.page not in menu.pages:
            menu.pages.append(action.page)
            if action.subject is not None:
                menu.subject = action.subject
            return True
        if action.page not in (*pages, "menu"):
            tell(f'There is no page "{action.page}". {suggestion(action.page, pages)}')
            return True
    # The title screen's menu is never closed, because there is no game behind it to return to.
    if isinstance(action, Back) and menu.front not in (None, "title"):
        menu.pages.pop()
        if not menu.pages:
            menu.subject = None
        return True
    return isinstance(action, ScrollPage)


def keys_page() -> Panel:
    """Returns the menu page that lists the key bindings of all game modes, each as a button that rebinds it."""
    bindings = resource(Bindings)
    rebinding = resource(Controls).rebinding
    shown, pager = paged(_bindings_to_list(bindings), _KEYS_PAGE_COLUMNS * _KEYS_PAGE_ROWS)
    cells = [
        _binding_button(binding.name, binding.description, bindings.keys_of(binding), binding.name == rebinding)
        for binding in shown
    ]
    advice = Label("Choose one to change it. Drag pans, and the wheel zooms.", "quiet")
    header = row(Label("Keys", "title"), Gap(), advice)
    footer = row(button("Back", Back(), "Escape"), Button(Label("Restore the usual keys"), ChangeSetting("keys", ())))
    content = column(header, table(cells, _KEYS_PAGE_COLUMNS), pager, footer)
    return Panel(content, "center", max_width=1000, filled=True, modal="keys", first=Back())


def _bindings_to_list(bindings: Bindings) -> list[Binding]:
    """Returns the key bindings that the menu lists, in order: all that have a key or that the player has changed."""
    by_name = {binding.name: binding for binding in (*bindings.of_other_modes, *bindings.by_name.values())}
    # Players mostly look for their game's own keys, so the plugins that were built last come first.
    as_built = [*bindings.by_name.values(), *bindings.of_other_modes]
    last_place = {binding.owner: place for place, binding in enumerate(as_built)}
    ordered = sorted(by_name.values(), key=lambda binding: (binding.in_panel, -last_place[binding.owner]))
    return [binding for binding in ordered if binding.keys or binding.name in bindings.chosen]


@lru_cache
def _binding_button(name: str, description: str, keys: tuple[str, ...], awaits_key: bool) -> Widget:
    """Returns a button that shows a key binding and its keys, and that starts rebinding it when clicked."""
    key_names = ["Press a key"] if awaits_key else [short_key_name(key) for key in keys] or ["none"]
    keycaps = row(*(Label(key_name, "key", lines=1) for key_name in key_names), dense=True)
    return Button(row(Label(description, "small", lines=1), Gap(), keycaps), RebindKey(name), selected=awaits_key)
