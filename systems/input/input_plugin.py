"""The plugin "input": the input systems, the keys that every game has, and the system that changes the settings."""

import esper

from components.grid import Layout
from components.ui.camera import LAYOUTS, Camera
from components.ui.input import Bindings
from components.ui.settings import Settings
from components.ui.view_state import Clock, Controls, Hotspots, Pointer, Shown
from components.ui.widgets import (
    ChangeSetting,
    RebindKey,
)
from systems import App, resource, set_resource, tell
from systems.input.input_system import InputSystem
from systems.input.navigation import CURSOR_MOVES, CameraSystem, CursorSystem
from systems.input.pacing import TickSystem

# Each entry names a key binding, and the two values between which it switches the setting of the same name.
_TOGGLES = {"orientation": ("flat", "pointy"), "picker": ("rounding", "table"), "full screen": (True, False)}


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
    # macOS takes F11 for itself. There, Ctrl+F also stands for Cmd+F and for the usual Ctrl+Cmd+F.
    app.bind_key("full screen", "F11 Ctrl+F", "Full screen", always=True)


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
