"""When a mod's part of the view fails, that part goes, and play and saving carry on."""

import traceback
from dataclasses import is_dataclass

from components import Panel
from components.errors import UserError
from game.game import Game
from game.mods.mod_code import defined_at, mod_error
from game.saves.value_types import field_types, fits
from game.terminal import warn
from systems.core.registries import ModDisplay
from systems.core.schedule import Slot
from systems.core.telling import tell


class ViewFailures:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._failed: list[tuple[Slot, BaseException]] = []
        self._told: set[str] = set()

    def note(self, slot: Slot, error: BaseException) -> None:
        self._failed.append((slot, error))

    def after_frame(self) -> None:
        app, mods = self._game.loadout.app, self._game.loadout.mods
        failed, self._failed = self._failed, []
        for slot, error in failed:
            if slot.owner.partition(":")[0] in self._game.loadout.recipe.modules:
                slot.system = None
                self._game.reschedule(view=True)
                self._tell(f"{slot.name} is switched off", error)
            elif not mod_error(error, mods) and (suspects := _suspects(app.displays.of_mods, slot)):
                for display in suspects:
                    display.error = error
            else:
                self._tell(f"{slot.name} failed", error)
        for display in [display for display in app.displays.of_mods if display.error]:
            app.displays.of_mods.remove(display)
            where = "" if display.error and mod_error(display.error, mods) else f" in {defined_at(display.describe)}"
            self._tell(f'The {display.kind} of "{display.mod}"{where} is switched off', display.error)

    def _tell(self, what: str, error: BaseException | None) -> None:
        assert error
        plain = error if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        cause = mod_error(error, self._game.loadout.mods) or plain
        if (text := f"{what}. {cause}") not in self._told:
            self._told.add(text)
            warn("".join(traceback.format_exception(error)) + text)
            tell(text)


def _suspects(displays: list[ModDisplay], slot: Slot) -> list[ModDisplay]:
    """The renderer has failed on something that it was given: those whose data looks wrong, or else all of them."""
    drawn_by = {"OverlaySystem": {"overlay"}, "PanelSystem": {"panel", "tooltip", "status line"}}
    drawn = [each for each in displays if each.kind in drawn_by.get(slot.name, ()) and each.shown]
    wrong = [
        each
        for each in drawn
        if not _is_sound(each.shown) or (each.kind == "panel" and not isinstance(each.shown, Panel))
    ]
    return wrong or drawn


def _is_sound(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_sound, value))
    if not is_dataclass(value):
        return True
    parts = [(getattr(value, name), hint) for name, hint in field_types(type(value)).items()]
    return all(fits(part, hint) and _is_sound(part) for part, hint in parts)
