"""The settings page."""

from components.ui.menu import Adjust, Open
from components.ui.settings import Settings
from components.ui.widgets import Button, Gap, Label, Panel, Row, button, row
from game.window.screens.dialogs import BACK, dialog
from systems import resource

_ON_OFF: dict[object, str] = {False: "Off", True: "On"}


def settings_page() -> Panel:
    return dialog(
        "settings",
        540,
        Label("Settings", "title"),
        _choice("Volume", "volume", {0: "Off", 0.25: "25%", 0.5: "50%", 0.75: "75%", 1: "100%"}),
        _choice("Full screen", "full_screen", _ON_OFF),
        _choice(
            "Interface scale", "interface_scale", {0.75: "75%", 1: "100%", 1.125: "112%", 1.25: "125%", 1.5: "150%"}
        ),
        Label("The interface grows only as far as the window has room for.", "small", "quiet"),
        _choice("Reduced motion", "reduced_motion", _ON_OFF),
        _choice("Hexes", "orientation", {"pointy": "Pointy", "flat": "Flat"}),
        _choice("Find the hex under the mouse by", "picker", {"rounding": "Rounding", "table": "Table"}),
        Label("Both ways find the same hex. F3 shows how each does it.", "small", "quiet"),
        Gap(0, 4),
        row(
            button("Keys", Open("keys")),
            button("Show hints again", Adjust("hints_seen", ()), enabled=bool(resource(Settings).hints_seen)),
        ),
        BACK,
    )


def _choice(name: str, setting: str, values: dict[object, str]) -> Row:
    now = getattr(resource(Settings), setting)
    return row(
        name, Gap(), *(Button(Label(text), Adjust(setting, value), value == now) for value, text in values.items())
    )
