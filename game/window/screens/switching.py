"""Switches mods on and off, and orders them."""

from components.ui.menu import Menu
from components.ui.settings import Settings
from components.ui.view_state import Controls
from game.mods.mod import installed_mods
from game.window.screens.mod_list import holds_code
from game.window.screens.page_data import refresh_page
from game.window.screens.requests import MoveModUp, PageData, SwitchMod
from systems import resource, set_resource


def switch_mods() -> None:
    controls, settings, menu = resource(Controls), resource(Settings), resource(Menu)
    order, trusted = list(settings.mods), set(settings.trusted)
    for switch in controls.asked(SwitchMod):
        mod = installed_mods().get(switch.mod)
        if switch.mod in order and not switch.trusting:
            order.remove(switch.mod)
            trusted.discard(switch.mod)
        elif mod and holds_code(mod) and not switch.trusting:
            resource(PageData).asking_about = switch.mod
            menu.pages = ["title", "mods", "trust"]
        elif mod:
            order = list(dict.fromkeys([*order, switch.mod]))
            trusted |= {switch.mod} if switch.trusting else set()
            # It moves to the head of the list, and the page follows it.
            menu.pages, menu.scroll = ["title", "mods"], len(order) - 1
    for move in controls.asked(MoveModUp):
        if move.mod in order[1:]:
            order.insert(order.index(move.mod) - 1, order.pop(order.index(move.mod)))
    if tuple(order) != settings.mods:
        set_resource(settings.model_copy(update={"mods": tuple(order), "trusted": tuple(sorted(trusted))}))
        refresh_page("mods")
