"""The plugins "input" and "menus", which add the input systems and the keys that every game has.

The two systems in this module respond to menu buttons: one opens and closes menu pages, and the other changes settings.
The menu page that lists the key bindings is here too.
"""

from functools import lru_cache

import esper

from components import Menu
from components.errors import suggestion
from components.grid import Layout
from components.ui.camera import LAYOUTS, Camera
from components.ui.input import Binding, Bindings
from components.ui.settings import Settings
from components.ui.view_state import Clock, Controls, Hotspots, Pointer, Shown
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
    table,
)
from systems import App, paged, resource, set_resource, sound, tell
from systems.core.registries import Displays
from systems.input.input_system import InputSystem
from systems.input.keyboard import CURSOR_MOVES, CameraSystem, CursorSystem
from systems.input.pacing import TickSystem
from systems.view.presentation import short_key_name

# Each entry names a key binding, and the two values between which it switches the setting of the same name.
_TOGGLES = {"orientation": ("flat", "pointy"), "picker": ("rounding", "table"), "full screen": (True, False)}
_KEYS_PAGE_COLUMNS = 3
_KEYS_PAGE_ROWS = 13


def build(app: App) -> None:
    """Builds the plugin "input": the input systems, and the keys for the camera, the cursor and panels."""
    for kind in (Clock, Controls, Hotspots, Pointer, Shown):
        app.add_resource(kind())
    app.add_system(InputSystem(), "input")
    app.add_system(SettingsSystem(), "input", after="InputSystem")
    app.add_system(CursorSystem(), "input", after="SettingsSystem")
    app.add_system(CameraSystem(), "input", after="CursorSystem")
    app.add_system(TickSystem(), "picking")
    for key in ("Left", "Right", "Up", "Down"):
        direction = key.lower()
        app.bind_key(f"pan {direction}", key, f"Pan {direction}")
        app.bind_panel_key(f"button {direction}", key, f"Panels: go {direction}")
    app.bind_panel_key("next button", "Tab", "Panels: next button")
    app.bind_panel_key("press button", "Enter", "Panels: press the button")
    app.bind_panel_key("earlier entries", "PageUp", "Lists: earlier")
    app.bind_panel_key("more entries", "PageDown", "Lists: more")
    for name, key in zip(CURSOR_MOVES, "WASD", strict=True):
        app.bind_key(name, key, f"Move the {name}")
    app.bind_key("zoom in", "+ PageUp", "Zoom in")
    app.bind_key("zoom out", "- PageDown", "Zoom out")
    app.bind_key("home", "Home", "Centre the view")
    app.bind_key("orientation", "F5", "Flat or pointy hexes")
    app.bind_key("picker", "F6", "Rounding or table picker")
    # macOS takes F11 for itself. There, Ctrl+F also stands for Cmd+F and for the usual Ctrl+Cmd+F.
    app.bind_key("full screen", "F11 Ctrl+F", "Full screen", always=True)


def build_menus(app: App) -> None:
    """Builds the plugin "menus": the system that opens menu pages, the page of keys, and the keys Escape and F1."""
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


class SettingsSystem(esper.Processor):
    """Reads Controls. Changes the Settings, and keeps the Bindings, the Layout and the Camera in step with them."""

    def process(self, dt: float) -> None:
        controls = resource(Controls)
        for name in _TOGGLES:
            if controls.pressed(name):
                _toggle_setting(name)
        for change in controls.asked(ChangeSetting):
            # A button's action must be immutable, so rebound keys arrive as a tuple of pairs. The setting is a dict.
            value = dict(change.value) if change.setting == "keys" else change.value  # type: ignore[call-overload]
            _set_setting(change.setting, value)
        for request in controls.asked(RebindKey):
            controls.rebinding = request.binding
        _apply_settings(resource(Settings))


def _toggle_setting(name: str) -> None:
    """Switches a setting to the other of its two values. If the values are words, tells the player the new one."""
    setting = name.replace(" ", "_")
    first, second = _TOGGLES[name]
    value = second if getattr(resource(Settings), setting) == first else first
    _set_setting(setting, value)
    if isinstance(value, str):
        tell(f"{name.capitalize()}: {value}")


def _set_setting(setting: str, value: object) -> None:
    set_resource(resource(Settings).model_copy(update={setting: value}))


def _apply_settings(settings: Settings) -> None:
    """Updates the key bindings, the interface's scale and the hexes' orientation to match the settings."""
    resource(Bindings).chosen = settings.keys
    camera = resource(Camera)
    camera.wanted_interface_scale = settings.interface_scale
    old_layout = resource(Layout)
    new_layout = LAYOUTS[settings.orientation]
    if new_layout != old_layout:
        # The hexes have switched between flat and pointy. Move the camera so that it stays on the same hex.
        camera.x, camera.y = new_layout.to_pixels(*old_layout.to_axial(camera.x, camera.y))
        camera.goal = None
        set_resource(new_layout)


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
