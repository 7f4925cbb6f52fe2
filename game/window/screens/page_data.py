"""Reads from the disk what a page lists."""

from pathlib import Path

from components.ui.settings import Settings
from game.saves.listing import list_saves
from game.storage.folders import user_folder
from game.window.screens.mod_list import fault_of, mod_entries, switched_on
from game.window.screens.requests import PageData
from systems import resource


def refresh_page(page: str | None) -> None:
    data, settings = resource(PageData), resource(Settings)
    if page in ("title", "saves"):
        data.saves = list_saves()
    elif page == "open":
        found = (sorted(folder.glob("*.*"), reverse=folder != Path()) for folder in (user_folder("maps"), Path()))
        data.maps = [path for paths in found for path in paths if path.suffix.lower() in (".tmx", ".tmj", ".csv")]
    elif page == "mods":
        paths, left_out = switched_on(settings)
        data.mods, data.mods_fault = (
            mod_entries(settings),
            (fault_of(paths) if paths else None) or "\n".join(left_out),
        )
