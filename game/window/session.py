"""One game in the window, with what goes on around it: its saves, rules that are edited, mods that fail."""

import traceback
from dataclasses import is_dataclass
from pathlib import Path

from components import Panel
from components.errors import UserError
from components.ui.settings import Settings
from components.ui.view_state import Clock, Notices, Playback
from game.game import Game
from game.mods.mod_code import ModError, as_mod_error, source_location
from game.saves.value_types import field_types, matches_type
from game.spec import TITLE_MODE
from game.terminal import warn
from game.window.autosave import Autosave
from game.window.hot_reload import HotReloader
from systems import inbox, resource
from systems.core.registries import ModDisplay
from systems.core.schedule import SystemSlot
from systems.view.notifications import tell

HALTED = "Play is paused. The last save is as it was: mend the code, and load it."


class Session:
    def __init__(self, game: Game, settings: Settings, warnings: list[str]) -> None:
        self.game = game
        self._view_failures: list[tuple[SystemSlot, BaseException]] = []
        self._told: set[str] = set()
        if game.loaded_mods.mod_setup.modules:
            game.on_view_failure = lambda slot, error: self._view_failures.append((slot, error))
        game.open_view(settings)
        self._watcher = HotReloader(game)
        self._autosave = Autosave(game) if game.loaded_mods.app.mode != TITLE_MODE else None
        self._needs_rescue = False
        for warning in warnings:
            tell(warning)

    @property
    def needs_idle_frames(self) -> bool:
        """Whether time alone can change something: a notice expires, play must settle, a mod's code counts it."""
        self.game.activate()
        saving = self._autosave and self._autosave.is_behind
        return bool(saving or resource(Notices).passing or self.game.loaded_mods.mod_setup.modules)

    def poll(self) -> None:
        """What must go on even while nothing is drawn."""
        self.game.activate()
        self._watcher.poll()
        if self._autosave:
            self._autosave.poll()

    def frame(self, dt: float) -> None:
        try:
            self.game.step(dt)
        except ModError as error:
            self._halt(error)
        except Exception:
            self._halt(None)
            raise
        # Any event may change the picture.
        if inbox(object):
            resource(Clock).stay_awake()
        self._switch_off_failures()
        if self._autosave:
            self._autosave.after_frame()

    def save(self) -> Path | None:
        """Returns the game's save, if it has one. Raises if there is something to save, and that fails."""
        if self._needs_rescue:
            warn(f"What was done since the last save is in {self.game.save_after_failure()}")
            self._needs_rescue = False
        try:
            return self._autosave.flush() if self._autosave else None
        except ModError as error:
            self._halt(error)
            return self.save()

    def close(self) -> None:
        if self._autosave:
            self._autosave.close()
        self.game.close()

    def _halt(self, error: ModError | None) -> None:
        """A frame of play broke off halfway, so play stops for good. The view goes on."""
        resource(Playback).halted = True
        resource(Clock).stay_awake()
        if self._autosave:
            self._autosave.wait()
            # One command is just the one that failed.
            self._needs_rescue = self._autosave.unsaved_commands > 1
        lines = [str(error)]
        if self._needs_rescue:
            try:
                self.save()
                lines.append('What you did since the last save is under Saves, as "After a failure".')
            except UserError as refusal:
                lines.append(f"What you did since the last save could not be saved. {refusal}")
        if error:
            warn("".join(traceback.format_exception(error.__cause__)) + str(error))
            resource(Notices).problems[HALTED] = "\n".join(lines)

    def _switch_off_failures(self) -> None:
        """When a mod's part of the view fails, that part goes, and play and saving carry on."""
        app, mods = self.game.loaded_mods.app, self.game.loaded_mods.mods
        failed, self._view_failures = self._view_failures, []
        for slot, error in failed:
            if slot.owner.partition(":")[0] in self.game.loaded_mods.mod_setup.modules:
                slot.system = None
                self.game.reschedule(view=True)
                self._tell_once(f"{slot.name} is switched off", error)
            elif not as_mod_error(error, mods) and (suspects := _suspects(app.displays.of_mods, slot)):
                for display in suspects:
                    display.error = error
            else:
                self._tell_once(f"{slot.name} failed", error)
        for display in [display for display in app.displays.of_mods if display.error]:
            app.displays.of_mods.remove(display)
            where = (
                ""
                if display.error and as_mod_error(display.error, mods)
                else f" in {source_location(display.describe)}"
            )
            self._tell_once(f'The {display.kind} of "{display.mod}"{where} is switched off', display.error)

    def _tell_once(self, what: str, error: BaseException | None) -> None:
        assert error
        plain = error if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        cause = as_mod_error(error, self.game.loaded_mods.mods) or plain
        if (text := f"{what}. {cause}") not in self._told:
            self._told.add(text)
            warn("".join(traceback.format_exception(error)) + text)
            tell(text)


def _suspects(displays: list[ModDisplay], slot: SystemSlot) -> list[ModDisplay]:
    """The renderer has failed on something that it was given: those whose data looks wrong, or else all of them."""
    drawn_by = {"OverlaySystem": {"overlay"}, "PanelSystem": {"panel", "page", "tooltip", "status line"}}
    drawn = [each for each in displays if each.kind in drawn_by.get(slot.name, ()) and each.shown]
    wrong = [
        each
        for each in drawn
        if not _is_sound(each.shown) or (each.kind in ("panel", "page") and not isinstance(each.shown, Panel))
    ]
    return wrong or drawn


def _is_sound(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_sound, value))
    if not is_dataclass(value):
        return True
    parts = [(getattr(value, name), hint) for name, hint in field_types(type(value)).items()]
    return all(matches_type(part, hint) and _is_sound(part) for part, hint in parts)
