"""The title and the pause menu."""

from components.ui.menu import Back, NewGame, Open, ToTitle
from components.ui.widgets import Button, Gap, Label, Panel, button, column
from components.world.world_state import Seed
from game.window.screens.requests import BackToEditor, LoadGame, PageData, Quit
from systems import resource
from systems.core.registries import Displays


def title() -> Panel:
    latest = next((save for save in resource(PageData).saves if not save.finished), None)
    resume = (
        Button(
            column(Label("Continue", "heading"), Label(latest.caption, "small", "quiet", lines=2), dense=True),
            LoadGame(latest.path),
        )
        if latest
        else None
    )
    content = column(
        Label(resource(PageData).spec.name, "banner"),
        *(line() for line in resource(Displays).status),
        Gap(0, 10),
        resume,
        _new_run(),
        button("Sandbox and map editor", NewGame(resource(PageData).spec.editor_mode)),
        button("Saves", Open("saves")),
        button("Mods", Open("mods")),
        button("Settings", Open("settings")),
        button("Quit", Quit()),
    )
    return Panel(content, "left", 310, filled=True, modal="title")


def pause() -> Panel:
    content = column(
        Label("Paused", "title"),
        Label(f"Seed {resource(Seed).text}. The game saves itself.", "quiet", lines=3),
        button("Resume", Back(), "Escape"),
        button("Back to the editor", BackToEditor()) if resource(PageData).has_editor else None,
        _new_run(),
        button("Saves", Open("saves")),
        button("Keys", Open("keys")),
        button("Settings", Open("settings")),
        button("To the title", ToTitle()),
        button("Quit", Quit()),
    )
    return Panel(content, "center", 300, filled=True, modal="pause")


def _new_run() -> Button:
    """A game without a page for setting one up just begins."""
    return button(
        "New run",
        Open("new run") if "new run" in resource(Displays).pages else NewGame(resource(PageData).spec.main_mode),
    )
