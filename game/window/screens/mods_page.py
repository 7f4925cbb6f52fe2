"""The mods page: it lists the installed mods, switches them on and off, and orders them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from components.errors import UserError
from components.ui.menu import Back, Menu
from components.ui.settings import Settings
from components.ui.view_state import Controls
from components.ui.widgets import Button, Gap, Icon, Label, Panel, Row, button, column, row
from game.mods.loading import ModList, read_rules, set_up_mods
from game.mods.mod import Mod, bundled_mods_folder, ignored_mod_files, installed_mods
from game.mods.rules_files import ParsedMod, read_mod
from game.storage.files import user_folder
from game.window.screens.dialogs import BACK, dialog
from game.window.screens.requests import ModEntry, MoveModUp, PageData, SwitchMod
from systems import resource, set_resource
from systems.view.buttons import paged

_MODS_SHOWN = 7


def mods_page() -> Panel:
    data, order = resource(PageData), resource(Settings).mods
    mods = sorted(data.mods, key=lambda mod: order.index(mod.id) if mod.id in order else len(order) + mod.bundled)
    shown, pager = paged(mods, _MODS_SHOWN)
    about = "They apply to games that you start or continue. In a clash, the lower one wins."
    return dialog(
        "mods",
        760,
        row(Label("Mods", "title"), Gap(), Label(about, "quiet")),
        *map(_entry, shown),
        pager,
        Label(data.mods_error, "small", "danger", lines=4) if data.mods_error else None,
        Label(f"Put your own, as folders or zips, in {user_folder('mods')}", "small", "quiet", lines=2),
        BACK,
    )


def trust_page() -> Panel:
    mod = resource(PageData).asking_about or ""
    return dialog(
        "trust",
        480,
        Label("This mod holds code", "title"),
        f'Switching on "{mod}" runs its Python, which can do anything that you can do on this computer.',
        "Do you trust whoever made it?",
        row(button("Run it", SwitchMod(mod, trusting=True)), button("Leave it off", Back(), "Escape")),
        first=Back(),
    )


def _entry(mod: ModEntry) -> Row:
    order = resource(Settings).mods
    on, kind = mod.id in order, "bundled" if mod.bundled else "installed"
    if mod.has_modes:
        kind += ", adds to the title"
    if mod.has_code:
        kind += ", runs Python"
    name = Label(mod.name, "heading", "accent" if on else "text", lines=1)
    description = Label(mod.description or mod.id, "small", "quiet", lines=1)
    about = column(
        row(name, Gap(), Label(kind, "small", "quiet", lines=1)),
        Label(mod.fault, "small", "danger", lines=2) if mod.fault else description,
        dense=True,
    )
    switch = Button(row(Icon("slot_pass" if on else "slot_open", 24), about), SwitchMod(mod.id), selected=on)
    return row(column(switch), Button(Label("Up"), MoveModUp(mod.id), enabled=mod.id in order[1:]))


def switch_mods() -> None:
    controls, settings, menu = resource(Controls), resource(Settings), resource(Menu)
    order, trusted = list(settings.mods), set(settings.trusted)
    for switch in controls.asked(SwitchMod):
        mod = installed_mods().get(switch.mod)
        if switch.mod in order and not switch.trusting:
            order.remove(switch.mod)
            trusted.discard(switch.mod)
        elif mod and _holds_code(mod) and not switch.trusting:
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
        refresh_mods()


def refresh_mods() -> None:
    data, settings = resource(PageData), resource(Settings)
    mods, left_out = enabled_mods(settings)
    data.mods = mod_entries(settings)
    data.mods_error = _fault_of(mods) or "\n".join(left_out)


def mod_entries(settings: Settings) -> list[ModEntry]:
    """No mod's code is run to make them."""
    installed, found = installed_mods(), []
    layers = {name: read_mod(mod) for name, mod in installed.items()}
    on = [layers[name] for name in settings.mods if name in layers]
    for layer in layers.values():
        mod, bundled = layer.mod, layer.mod.path.parent == bundled_mods_folder()
        # What it builds on may be switched on already.
        beneath = [str(other.mod.path) for other in on if any(map(other.answers_to, layer.header.requires))]
        fault = partial(_fault_of, [] if bundled or mod.id in settings.mods else [*beneath, str(mod.path)])
        about, has_modes = layer.header.description, bool(layer.header.modes)
        found.append(ModEntry(mod.id, layer.name, about, layer.has_code, bundled, fault, has_modes))
    gone = [(name, "It is no longer installed.") for name in settings.mods if name not in installed]
    unread = [(path.name, why) for path, why in ignored_mod_files().items()]
    return [*found, *(ModEntry(name, name, find_fault=partial(str, why)) for name, why in gone + unread)]


def worlds_among(names: Iterable[str]) -> dict[str, ParsedMod]:
    installed = installed_mods()
    layers = {name: read_mod(installed[name]) for name in names if name in installed}
    return {name: layer for name, layer in layers.items() if layer.header.world and not layer.has_code}


def _fault_of(mods: ModList) -> str | None:
    try:
        for mode in set_up_mods(mods, None, {}, run_code=False).modes if mods else ():
            read_rules(set_up_mods(mods, mode, {}, run_code=False))
    except UserError as error:
        return str(error)
    return None


def enabled_mods(settings: Settings) -> tuple[list[Mod], list[str]]:
    """The mods to load, and a warning for each that is left out."""
    installed, mods, warnings = installed_mods(), [], []
    for name in settings.mods:
        if name not in installed:
            warnings.append(f'The mod "{name}" is switched on, but no longer installed.')
        elif _holds_code(installed[name]) and name not in settings.trusted:
            warnings.append(f'The mod "{name}" holds code now. To run it, switch it off and on again.')
        else:
            mods.append(replace(installed[name], optional=True))
    return mods, warnings


def _holds_code(mod: Mod) -> bool:
    with suppress(UserError):
        return bool(mod.code())
    return False
