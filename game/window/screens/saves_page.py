"""The list of saves."""

from components.ui.menu import Back
from components.ui.widgets import Button, Gap, Label, Panel, button, column, row
from game.window.screens.requests import LoadGame, PageData
from systems import resource
from systems.ui.paging import paged

_SAVES_SHOWN = 7


def saves_page() -> Panel:
    shown, pager = paged(resource(PageData).saves, _SAVES_SHOWN)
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
