"""Switches mods on and off, and orders them."""

from components.menu import Menu
from components.settings import Settings
from components.view import Controls
from game.mods.mod import installed_mods
from game.mods.shelf import holds_code
from game.screens.requests import Raise, Shelves, Switch
from game.screens.shelves import restock
from systems import resource, set_resource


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
