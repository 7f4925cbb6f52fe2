"""The pages that open and export maps."""

from datetime import datetime
from pathlib import Path

from components.resources import Seed
from components.ui.menu import Open
from components.ui.settings import Settings
from components.ui.widgets import Button, Label, Panel, button
from game.storage.files import make_folder, numbered_paths, user_folder
from game.terminal import without_progress
from game.window.screens.dialogs import BACK, dialog
from game.window.screens.requests import Export, OpenMap, PageData
from systems import resource, rules
from systems.generation.bulk_tiles import tiles_as_drawn_map
from systems.view.buttons import paged
from systems.view.media import Pictures

_MAPS_SHOWN = 8
_FORMATS = {
    ".tmx": "For Tiled, as XML",
    ".tmj": "For Tiled, as JSON",
    ".csv": "For a spreadsheet",
    ".png": "As a plain picture",
}


def map_files() -> list[Path]:
    found = [*sorted(user_folder("maps").glob("*.*"), reverse=True), *sorted(Path().glob("*.*"))]
    return [path for path in found if path.suffix.lower() in (".tmx", ".tmj", ".csv")]


def open_page() -> Panel:
    shown, pager = paged(resource(PageData).maps, _MAPS_SHOWN)
    where = f"From {user_folder('maps')} and the current folder. This sandbox stays among your saves."
    return dialog(
        "open",
        560,
        Label("Open a map", "title"),
        Label(where, "quiet", lines=3),
        *(Button(Label(path.name, lines=1), OpenMap(path), hint=str(path)) for path in shown),
        None if shown else "There is no .tmx, .tmj or .csv file there.",
        pager,
        button("Saved sandboxes and runs", Open("saves")),
        BACK,
    )


def export_page() -> Panel:
    where = Label(f"Into {user_folder('maps')}", "quiet", lines=3)
    formats = (button(f"{text} ({suffix})", Export(suffix)) for suffix, text in _FORMATS.items())
    poster = button("As a poster, with art and names (.png)", Export(".png", poster=True))
    return dialog("export", 440, Label("Export the map", "title"), where, *formats, poster, BACK)


def export_path(stem: str, suffix: str) -> Path:
    """A name that is not taken, in a folder that is there."""
    make_folder(folder := user_folder("maps"))
    names = numbered_paths(folder / f"{stem}-{datetime.now():%Y-%m-%d-%H%M%S}{suffix}")
    return next(name for name in names if not name.exists())


def export_map(suffix: str) -> Path:
    """Writes the current game's tiles."""
    from game.maps.map_array import array_of_drawn_map
    from game.maps.map_files import write_map

    path = export_path("map", suffix)
    land = array_of_drawn_map(tiles_as_drawn_map(), rules(), resource(Seed).text, f"Seed {resource(Seed).text[:40]}")
    write_map(land, path, resource(Settings).orientation, resource(Pictures), without_progress)
    return path
