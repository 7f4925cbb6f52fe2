"""The mods page."""

from components.ui.menu import Back
from components.ui.settings import Settings
from components.ui.widgets import Button, Gap, Icon, Label, Panel, Row, button, column, row
from game.storage.folders import user_folder
from game.window.screens.requests import ModEntry, MoveModUp, PageData, SwitchMod
from systems import resource
from systems.ui.paging import paged

_MODS_SHOWN = 7


def mods_page() -> Panel:
    data, order = resource(PageData), resource(Settings).mods
    shown, pager = paged(
        sorted(data.mods, key=lambda mod: order.index(mod.id) if mod.id in order else len(order) + mod.bundled),
        _MODS_SHOWN,
    )
    content = column(
        row(
            Label("Mods", "title"),
            Gap(),
            Label("They apply to games that you start or continue. In a clash, the lower one wins.", "quiet"),
        ),
        *map(_entry, shown),
        pager,
        Label(data.mods_fault, "small", "danger", lines=4) if data.mods_fault else None,
        Label(f"Put your own, as folders or zips, in {user_folder('mods')}", "small", "quiet", lines=2),
        button("Back", Back(), "Escape"),
    )
    return Panel(content, "center", 760, filled=True, modal="mods")


def trust_page() -> Panel:
    mod = resource(PageData).asking_about or ""
    content = column(
        Label("This mod holds code", "title"),
        f'Switching on "{mod}" runs its Python, which can do anything that you can do on this computer.',
        "Do you trust whoever made it?",
        row(button("Run it", SwitchMod(mod, trusting=True)), button("Leave it off", Back(), "Escape")),
    )
    return Panel(content, "center", 480, filled=True, modal="trust", first=Back())


def _entry(mod: ModEntry) -> Row:
    order = resource(Settings).mods
    on, kind = mod.id in order, "bundled" if mod.bundled else "installed"
    if mod.has_code:
        kind += ", runs Python"
    about = column(
        row(
            Label(mod.name, "heading", "accent" if on else "text", lines=1),
            Gap(),
            Label(kind, "small", "quiet", lines=1),
        ),
        Label(mod.fault, "small", "danger", lines=2)
        if mod.fault
        else Label(mod.description or mod.id, "small", "quiet", lines=1),
        dense=True,
    )
    switch = Button(row(Icon("slot_pass" if on else "slot_open", 24), about), SwitchMod(mod.id), on)
    return row(column(switch), Button(Label("Up"), MoveModUp(mod.id), enabled=mod.id in order[1:]))
