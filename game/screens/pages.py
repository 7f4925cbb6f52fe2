"""The title, the pause menu, the list of saves, and messages."""

from components.menu import Back, NewGame, Open, ToTitle
from components.widgets import Button, Gap, Label, Panel, button, column, row
from components.world import Seed
from game.screens.requests import LoadGame, Quit, Shelves
from systems import resource
from systems.frame.app import Displays
from systems.hud.paging import paged

_SAVES_SHOWN = 7
_MESSAGE_LINES = 10


def title() -> Panel:
    latest = next((save for save in resource(Shelves).saves if not save.finished), None)
    resume = (
        Button(
            column(Label("Continue", "heading"), Label(latest.caption, "small", "quiet", lines=2), dense=True),
            LoadGame(latest.path),
        )
        if latest
        else None
    )
    content = column(
        Label("Hexfarer", "banner"),
        *(line() for line in resource(Displays).status),
        Gap(0, 10),
        resume,
        _new_run(),
        button("Sandbox and map editor", NewGame("sandbox")),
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
        button("Back to the editor", LoadGame(editor)) if (editor := resource(Shelves).editor) else None,
        _new_run(),
        button("Saves", Open("saves")),
        button("Keys", Open("keys")),
        button("Settings", Open("settings")),
        button("To the title", ToTitle()),
        button("Quit", Quit()),
    )
    return Panel(content, "center", 300, filled=True, modal="pause")


def saves() -> Panel:
    shown, pager = paged(resource(Shelves).saves, _SAVES_SHOWN)
    entries = (
        Button(
            column(
                row(Label(save.caption, "heading", "text", lines=1), Gap(), Label(save.when, "quiet", lines=1)),
                Label(save.details, "small", "quiet", lines=1),
                dense=True,
            ),
            LoadGame(save.path),
        )
        for save in shown
    )
    content = column(
        Label("Saves", "title"),
        *entries,
        None if shown else "None yet. Every game saves itself here.",
        pager,
        button("Back", Back(), "Escape"),
    )
    return Panel(content, "center", 640, filled=True, modal="saves")


def message() -> Panel:
    shelves = resource(Shelves)
    lines = (Label(line, lines=8) for line in shelves.message.splitlines()[:_MESSAGE_LINES])
    offers = (button(text, action) for text, action in shelves.offers)
    return Panel(
        column(*lines, Gap(0, 4), row(*offers, button("Back", Back(), "Escape"))),
        "center",
        640,
        filled=True,
        modal="message",
        first=Back(),
    )


def _new_run() -> Button:
    """A game without a page for setting one up just begins."""
    return button("New run", Open("new run") if "new run" in resource(Displays).pages else NewGame("expedition"))
