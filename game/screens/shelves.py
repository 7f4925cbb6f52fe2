"""Reads from the disk what a page lists."""

from pathlib import Path

from components.settings import Settings
from game.folders import user_folder
from game.mods.shelf import fault_of, listings, switched_on
from game.saves.listing import list_saves
from game.screens.requests import Shelves
from systems import resource


def restock(page: str | None) -> None:
    shelves, settings = resource(Shelves), resource(Settings)
    if page in ("title", "saves"):
        shelves.saves = list_saves()
    elif page == "open":
        found = (sorted(folder.glob("*.*"), reverse=folder != Path()) for folder in (user_folder("maps"), Path()))
        shelves.maps = [path for paths in found for path in paths if path.suffix.lower() in (".tmx", ".tmj", ".csv")]
    elif page == "mods":
        paths, left_out = switched_on(settings)
        shelves.mods, shelves.mods_fault = (
            listings(settings),
            (fault_of(paths) if paths else None) or "\n".join(left_out),
        )
