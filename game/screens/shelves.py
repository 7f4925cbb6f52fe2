"""Reads the disk for the pages, and switches mods."""

from components.menu import Menu
from components.view import Controls, Settings
from game.mods.mod import installed_mods
from game.mods.shelf import fault_of, holds_code, listings, switched_on
from game.saves.listing import list_saves
from game.screens.requests import Raise, Shelves, Switch
from systems import resource, set_resource


def restock(page: str | None) -> None:
    shelves, settings = resource(Shelves), resource(Settings)
    if page in ("title", "saves"):
        shelves.saves = list_saves()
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
            menu.pages = ["title", "mods"]
    for move in controls.asked(Raise):
        if move.mod in order[1:]:
            order.insert(order.index(move.mod) - 1, order.pop(order.index(move.mod)))
    if tuple(order) != settings.mods:
        set_resource(settings.model_copy(update={"mods": tuple(order), "trusted": tuple(sorted(trusted))}))
        restock("mods")
