"""The pages that open and export maps."""

from components.ui.menu import Back, Open
from components.ui.widgets import Button, Label, Panel, button, column
from game.storage.folders import user_folder
from game.window.screens.requests import Export, OpenMap, PageData
from systems import resource
from systems.ui.paging import paged

_MAPS_SHOWN = 8
_FORMATS = {
    ".tmx": "For Tiled, as XML",
    ".tmj": "For Tiled, as JSON",
    ".csv": "For a spreadsheet",
    ".png": "As a picture",
}


def open_page() -> Panel:
    shown, pager = paged(resource(PageData).maps, _MAPS_SHOWN)
    content = column(
        Label("Open a map", "title"),
        Label(
            f"From {user_folder('maps')} and the current folder. This sandbox stays among your saves.", "quiet", lines=3
        ),
        *(Button(Label(path.name, lines=1), OpenMap(path), hint=str(path)) for path in shown),
        None if shown else "There is no .tmx, .tmj or .csv file there.",
        pager,
        button("Saved sandboxes and runs", Open("saves")),
        button("Back", Back(), "Escape"),
    )
    return Panel(content, "center", 560, filled=True, modal="open")


def export_page() -> Panel:
    content = column(
        Label("Export the map", "title"),
        Label(f"Into {user_folder('maps')}", "quiet", lines=3),
        *(button(f"{text} ({suffix})", Export(suffix)) for suffix, text in _FORMATS.items()),
        button("Back", Back(), "Escape"),
    )
    return Panel(content, "center", 440, filled=True, modal="export")
