"""The Mods page, on which the player enables, disables and orders the installed mods."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from components.errors import UserError
from components.ui.settings import Settings
from components.ui.view_state import Controls, Menu
from components.ui.widgets import Back, Button, Gap, Icon, Label, Panel, Row, button, column, row
from game.mods.loading import ModList, read_rules, set_up_mods
from game.mods.mod import Mod, bundled_mods_folder, ignored_mod_files, installed_mods
from game.mods.rules_files import ParsedMod, read_mod
from game.storage import user_folder
from game.window.dialogs import BACK_BUTTON, ModEntry, PageData, dialog
from systems import resource, set_resource
from systems.view.presentation import paged

_MODS_PER_PAGE = 7


@dataclass(frozen=True)
class SwitchMod:
    """A request to enable or disable a mod. `trusting` means that the player has agreed to run the mod's Python."""

    mod: str
    trusting: bool = False


@dataclass(frozen=True)
class MoveModUp:
    """A request to move an enabled mod one place earlier in the load order."""

    mod: str


def mods_page() -> Panel:
    """Returns the Mods page: the enabled mods in load order, the player's other mods, and then the bundled mods."""
    data = resource(PageData)
    load_order = resource(Settings).mods

    def list_position(mod: ModEntry) -> int:
        return load_order.index(mod.id) if mod.id in load_order else len(load_order) + int(mod.bundled)

    shown_mods, pager = paged(sorted(data.mods, key=list_position), _MODS_PER_PAGE)
    explanation = "They apply to games that you start or continue. In a clash, the lower one wins."
    return dialog(
        "mods",
        760,
        row(Label("Mods", "title"), Gap(), Label(explanation, "quiet")),
        *map(_mod_row, shown_mods),
        pager,
        Label(data.mods_error, "small", "danger", lines=4) if data.mods_error else None,
        Label(f"Put your own, as folders or zips, in {user_folder('mods')}", "small", "quiet", lines=2),
        BACK_BUTTON,
    )


def _mod_row(mod: ModEntry) -> Row:
    """Returns one mod's row on the Mods page: a button that enables or disables it, and an "Up" button."""
    load_order = resource(Settings).mods
    is_enabled = mod.id in load_order
    traits = "bundled" if mod.bundled else "installed"
    if mod.has_modes:
        traits += ", adds to the title"
    if mod.has_code:
        traits += ", runs Python"
    name = Label(mod.name, "heading", "accent" if is_enabled else "text", lines=1)
    if mod.load_error:
        details = Label(mod.load_error, "small", "danger", lines=2)
    else:
        details = Label(mod.description or mod.id, "small", "quiet", lines=1)
    text = column(row(name, Gap(), Label(traits, "small", "quiet", lines=1)), details, dense=True)
    checkbox = Icon("slot_pass" if is_enabled else "slot_open", 24)
    switch = Button(row(checkbox, text), SwitchMod(mod.id), selected=is_enabled)
    return row(column(switch), Button(Label("Up"), MoveModUp(mod.id), enabled=mod.id in load_order[1:]))


def trust_page() -> Panel:
    """Returns the page that asks for the player's consent before a mod with Python code is enabled."""
    mod = resource(PageData).mod_to_trust or ""
    return dialog(
        "trust",
        480,
        Label("This mod holds code", "title"),
        f'Switching on "{mod}" runs its Python, which can do anything that you can do on this computer.',
        "Do you trust whoever made it?",
        row(button("Run it", SwitchMod(mod, trusting=True)), button("Leave it off", Back(), "Escape")),
        first=Back(),
    )


def apply_mod_requests() -> None:
    """Applies this frame's SwitchMod and MoveModUp requests to the Settings."""
    settings = resource(Settings)
    load_order = list(settings.mods)
    trusted = set(settings.trusted)
    for switch in resource(Controls).asked(SwitchMod):
        _switch_mod(switch, load_order, trusted)
    for move in resource(Controls).asked(MoveModUp):
        if move.mod in load_order[1:]:
            index = load_order.index(move.mod)
            load_order.insert(index - 1, load_order.pop(index))
    if tuple(load_order) != settings.mods:
        set_resource(settings.model_copy(update={"mods": tuple(load_order), "trusted": tuple(sorted(trusted))}))
        refresh_mods()


def _switch_mod(request: SwitchMod, load_order: list[str], trusted: set[str]) -> None:
    """Enables or disables a mod, by editing `load_order` and `trusted` in place.

    If the mod has Python code and the player has not yet agreed to run it, this opens the page that asks instead.
    """
    if request.mod in load_order and not request.trusting:
        load_order.remove(request.mod)
        trusted.discard(request.mod)
        return
    mod = installed_mods().get(request.mod)
    if mod is None:
        return
    menu = resource(Menu)
    if _has_code(mod) and not request.trusting:
        resource(PageData).mod_to_trust = request.mod
        menu.pages = ["title", "mods", "trust"]
        return
    load_order[:] = dict.fromkeys([*load_order, request.mod])
    if request.trusting:
        trusted.add(request.mod)
    menu.pages = ["title", "mods"]
    # The mod's row moves up to join the other enabled mods, so the page scrolls to keep that row in view.
    menu.scroll = len(load_order) - 1


def refresh_mods() -> None:
    """Reads the installed mods into the PageData, and checks that the enabled ones can be loaded together."""
    settings = resource(Settings)
    mods, warnings = enabled_mods(settings)
    data = resource(PageData)
    data.mods = mod_entries(settings)
    data.mods_error = _find_load_error(mods) or "\n".join(warnings)


def mod_entries(settings: Settings) -> list[ModEntry]:
    """Returns the rows of the Mods page. No mod's code is run.

    There is a row for each installed mod, for each enabled mod that is no longer installed, and for each file in the
    mods folder that looks like a mod but cannot be used.
    """
    parsed_mods = {name: read_mod(mod) for name, mod in installed_mods().items()}
    enabled = [parsed_mods[name] for name in settings.mods if name in parsed_mods]
    entries = [_installed_mod_entry(parsed, enabled, settings) for parsed in parsed_mods.values()]
    unusable = [(name, "It is no longer installed.") for name in settings.mods if name not in parsed_mods]
    unusable += [(path.name, reason) for path, reason in ignored_mod_files().items()]
    return entries + [ModEntry(name, name, find_error=partial(str, reason)) for name, reason in unusable]


def _installed_mod_entry(parsed: ParsedMod, enabled: list[ParsedMod], settings: Settings) -> ModEntry:
    """Returns the Mods page's row for an installed mod. The row can test-load the mod later, to show any error."""
    mod = parsed.mod
    is_bundled = mod.path.parent == bundled_mods_folder()
    # Bundled mods need no check, and `refresh_mods` checks the enabled ones. Any other mod is test-loaded on top of
    # the enabled mods that it requires.
    mods_to_check = []
    if not (is_bundled or mod.id in settings.mods):
        required = [other.mod for other in enabled if any(map(other.answers_to, parsed.header.requires))]
        mods_to_check = [str(checked.path) for checked in (*required, mod)]
    return ModEntry(
        mod.id,
        parsed.name,
        parsed.header.description,
        has_code=parsed.has_code,
        bundled=is_bundled,
        has_modes=bool(parsed.header.modes),
        find_error=partial(_find_load_error, mods_to_check),
    )


def _find_load_error(mods: ModList) -> str | None:
    """Test-loads the mods' rules in every game mode, without running their code.

    Returns the first error message, or None if the mods load.
    """
    if not mods:
        return None
    try:
        for mode in set_up_mods(mods, None, {}, run_code=False).modes:
            read_rules(set_up_mods(mods, mode, {}, run_code=False))
    except UserError as error:
        return str(error)
    return None


def enabled_mods(settings: Settings) -> tuple[list[Mod], list[str]]:
    """Returns the mods that the settings enable, and a list of warnings.

    An enabled mod is left out, with a warning, if it is no longer installed or has code that the player has not
    trusted.
    """
    installed = installed_mods()
    mods = []
    warnings = []
    for name in settings.mods:
        if name not in installed:
            warnings.append(f'The mod "{name}" is switched on, but no longer installed.')
        elif _has_code(installed[name]) and name not in settings.trusted:
            warnings.append(f'The mod "{name}" holds code now. To run it, switch it off and on again.')
        else:
            mods.append(replace(installed[name], optional=True))
    return mods, warnings


def read_world_mods(names: Iterable[str]) -> dict[str, ParsedMod]:
    """Reads the named mods, and returns those that the player can choose as the world of a new game, keyed by id.

    Such a mod has `world = true` in its `[mod]` table, and has no Python code.
    """
    installed = installed_mods()
    parsed_mods = {name: read_mod(installed[name]) for name in names if name in installed}
    return {name: parsed for name, parsed in parsed_mods.items() if parsed.header.world and not parsed.has_code}


def _has_code(mod: Mod) -> bool:
    """Returns whether the mod has Python files. A mod whose files cannot be listed counts as having none."""
    try:
        return bool(mod.code())
    except UserError:
        return False
