"""The plugins "input" and "menus", which add the input systems and the keys that every game has."""

from components import Menu
from components.ui.view_state import Clock, Controls, Hotspots, Pointer, Shown
from systems import App
from systems.input.input_system import InputSystem
from systems.input.menus import MenuSystem, SettingsSystem, keys_page
from systems.input.navigation import CURSOR_MOVES, CameraSystem, CursorSystem
from systems.input.pacing import TickSystem


def build(app: App) -> None:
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
    app.bind_key("full screen", "F11", "Full screen", always=True)


def build_menus(app: App) -> None:
    on_title = app.mode == "title"
    app.add_resource(Menu(["title"] if on_title else []))
    app.add_system(MenuSystem(), "picking")
    app.add_page("keys", keys_page)
    app.bind_key("menu", "Escape", "Menu", button=None if on_title else "Menu", always=True)
    app.bind_key("keys", "F1", "This list", always=True)
