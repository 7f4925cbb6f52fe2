"""The pages' work on the disk: listing, switching mods, exporting."""

from datetime import datetime
from itertools import count
from pathlib import Path

from components.menu import Menu
from components.view import Controls, Settings
from components.world import Seed
from game.files import make_folder
from game.folders import user_folder
from game.maps.files import write_map
from game.maps.hex_map import drawn_map
from game.mods.mod import installed_mods
from game.mods.shelf import fault_of, holds_code, listings, switched_on
from game.saves.listing import list_saves
from game.screens.requests import Raise, Shelves, Switch
from game.terminal import without_progress
from systems import resource, rules, set_resource
from systems.frame.pictures import Pictures
from systems.generation.laying import as_it_stands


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


def switch_mods() -> None:
    controls, settings, menu = resource(Controls), resource(Settings), resource(Menu)
    order, trusted = list(settings.mods), set(settings.trusted)
    for switch in controls.asked(Switch):
        mod = installed_mods().get(switch.mod)
        if switch.mod in order and not switch.trusting:
            order.remove(switch.mod)
            trusted.discard(switch.mod)
        elif mod and holds_code(mod) and not switch.trusting:
            resource(Shelves).asking_about = switch.mod
            menu.pages = ["title", "mods", "trust"]
        elif mod:
            order = list(dict.fromkeys([*order, switch.mod]))
            trusted |= {switch.mod} if switch.trusting else set()
            # It moves to the head of the list, and the page follows it.
            menu.pages, menu.scroll = ["title", "mods"], len(order) - 1
    for move in controls.asked(Raise):
        if move.mod in order[1:]:
            order.insert(order.index(move.mod) - 1, order.pop(order.index(move.mod)))
    if tuple(order) != settings.mods:
        set_resource(settings.model_copy(update={"mods": tuple(order), "trusted": tuple(sorted(trusted))}))
        restock("mods")


def export(suffix: str) -> Path:
    """Writes the current game's tiles under a name that is not taken."""
    stem = user_folder("maps") / f"map-{datetime.now():%Y-%m-%d-%H%M%S}"
    names = (Path(f"{stem}{f'-{number}' * (number > 1)}{suffix}") for number in count(1))
    path = next(name for name in names if not name.exists())
    land = drawn_map(as_it_stands(), rules(), resource(Seed).text, f"Seed {resource(Seed).text[:40]}")
    make_folder(path.parent)
    write_map(land, path, resource(Settings).orientation, resource(Pictures), without_progress)
    return path
