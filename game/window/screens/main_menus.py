"""The title, the pause menu, and the pages that both lead to: saves and settings."""

from components.resources import Seed
from components.ui.menu import Back, ChangeSetting, NewGame, Open, ToTitle
from components.ui.settings import Settings
from components.ui.widgets import Button, Gap, Label, Panel, Row, button, column, row
from game.saves.slots import SaveEntry
from game.spec import EDITOR_MODE, current_spec
from game.window.screens.dialogs import BACK, dialog
from game.window.screens.requests import BackToEditor, LoadGame, PageData, Quit
from systems import resource
from systems.core.registries import Displays
from systems.view.buttons import paged

_SAVES_SHOWN = 7
_BANNER_LETTERS = 8
_ON_OFF: dict[object, str] = {False: "Off", True: "On"}
_SCALES: dict[object, str] = {0.75: "75%", 1: "100%", 1.125: "112%", 1.25: "125%", 1.5: "150%"}


def title_page() -> Panel:
    data, spec = resource(PageData), current_spec()
    latest = next((save for save in data.saves if not save.finished), None)
    content = column(
        Label(spec.name, "banner" if max(map(len, spec.name.split() or [""])) <= _BANNER_LETTERS else "headline"),
        Label(spec.tagline, "story") if spec.tagline else None,
        *(line() for line in resource(Displays).status),
        Gap(0, 10),
        _continue(latest) if latest else None,
        *map(_new_game, data.modes),
        button("Sandbox and map editor", NewGame(EDITOR_MODE)),
        button("Saves", Open("saves")),
        button("Mods", Open("mods")),
        button("Settings", Open("settings")),
        button("Quit", Quit()),
    )
    return Panel(content, "left", 310, filled=True, modal="title")


def pause() -> Panel:
    return dialog(
        "pause",
        300,
        Label("Paused", "title"),
        Label(f"Seed {resource(Seed).text}. The game saves itself.", "quiet", lines=3),
        Gap(0, 2),
        button("Resume", Back(), "Escape"),
        button("Back to the editor", BackToEditor()) if resource(PageData).has_editor else None,
        _new_game(resource(PageData).mode, restarts=True),
        button("Saves", Open("saves")),
        button("Keys", Open("keys")),
        button("Settings", Open("settings")),
        button("To the title", ToTitle()),
        button("Quit", Quit()),
    )


def saves_page() -> Panel:
    shown, pager = paged(resource(PageData).saves, _SAVES_SHOWN)
    empty = None if shown else "None yet. Every game saves itself here."
    return dialog("saves", 640, Label("Saves", "title"), *map(_save, shown), empty, pager, BACK)


def _save(save: SaveEntry) -> Button:
    heading = row(Label(save.caption, "heading", "text", lines=1), Gap(), Label(save.when, "quiet", lines=1))
    return Button(column(heading, Label(save.details, "small", "quiet", lines=1), dense=True), LoadGame(save.path))


def _continue(save: SaveEntry) -> Button:
    caption = Label(save.caption, "small", "quiet", lines=2)
    return Button(column(Label("Continue", "heading"), caption, dense=True), LoadGame(save.path))


def _new_game(mode: str, restarts: bool = False) -> Button:
    """A mode without a page that sets it up just begins."""
    pages = [Open(page.name) for page in resource(Displays).page_list if page.sets_up == mode]
    text = resource(PageData).modes[mode]
    text = "New game" if restarts and not text.startswith("New") else text
    return button(text, pages[-1] if pages else NewGame(mode))


def settings_page() -> Panel:
    return dialog(
        "settings",
        540,
        Label("Settings", "title"),
        _choice("Volume", "volume", {0: "Off", 0.25: "25%", 0.5: "50%", 0.75: "75%", 1: "100%"}),
        _choice("Full screen", "full_screen", _ON_OFF),
        _choice("Interface scale", "interface_scale", _SCALES),
        Label("The interface grows only as far as the window has room for.", "small", "quiet"),
        _choice("Reduced motion", "reduced_motion", _ON_OFF),
        _choice("Hexes", "orientation", {"pointy": "Pointy", "flat": "Flat"}),
        _choice("Find the hex under the mouse by", "picker", {"rounding": "Rounding", "table": "Table"}),
        Label("Both ways find the same hex. F3 shows how each does it.", "small", "quiet"),
        Gap(0, 4),
        row(
            button("Keys", Open("keys")),
            button("Show hints again", ChangeSetting("hints_seen", ())) if resource(Settings).hints_seen else None,
        ),
        BACK,
    )


def _choice(name: str, setting: str, values: dict[object, str]) -> Row:
    now = getattr(resource(Settings), setting)
    buttons = (
        Button(Label(text), ChangeSetting(setting, value), selected=value == now) for value, text in values.items()
    )
    return row(name, Gap(), *buttons)
