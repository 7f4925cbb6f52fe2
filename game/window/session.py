"""Runs one game in the window: saves it, reloads its rules when their files change, and survives errors in its mods."""

import traceback
from dataclasses import is_dataclass
from pathlib import Path

from components import Layout, Panel
from components.errors import UserError
from components.ui.camera import Camera
from components.ui.input import RawInput
from components.ui.settings import Progress, Settings
from components.ui.view_state import Clock, Controls, Menu, Notices, Playback, Pointer, Worlds
from game.game import Game
from game.mods.mod_code import ModError, as_mod_error, source_location
from game.saves.encoding import matches_type
from game.spec import TITLE_MODE
from game.terminal import warn
from game.window.autosave import Autosave
from game.window.dialogs import PageData
from game.window.hot_reload import HotReloader, WorldRegrower
from systems import inbox, resource, set_resource
from systems.core.registries import ModDisplay
from systems.core.schedule import SystemSlot
from systems.core.values import field_types
from systems.view.presentation import tell

_HALTED_MESSAGE = "Play is paused. The last save is as it was: mend the code, and load it."
_WORLD_HALTED_MESSAGE = "The world has stopped. Mend the code and save it."
# A regrown world takes these resources over from the world before it, so that the window goes on as it was.
_KEPT_RESOURCES = (Camera, Clock, Controls, Layout, Menu, Notices, PageData, Pointer, Progress, RawInput, Worlds)
# A mod's "display" is an overlay, panel, menu page, tooltip or status line that the mod has added. This table says
# which kinds of display each of the renderer's systems draws.
_DISPLAY_KINDS_BY_SYSTEM = {"OverlaySystem": {"overlay"}, "PanelSystem": {"panel", "page", "tooltip", "status line"}}


class Session:
    """A game that runs in the window, with its autosave and hot reload.

    `warnings` are shown when the session starts.
    """

    def __init__(self, game: Game, settings: Settings, warnings: list[str]) -> None:
        self._view_failures: list[tuple[SystemSlot, BaseException]] = []
        self._reported_failures: set[str] = set()
        self._needs_rescue_save = False
        self._open(game, settings)
        is_world_view = game.loaded_mods.mod_setup.is_world_view
        self.reloader = WorldRegrower(game, self._show_regrown) if is_world_view else HotReloader(game)
        is_saved = not is_world_view and game.loaded_mods.app.mode != TITLE_MODE
        self.autosave = Autosave(game) if is_saved else None
        for warning in warnings:
            tell(warning)

    def _open(self, game: Game, settings: Settings) -> None:
        self.game = game
        self._has_mod_code = bool(game.loaded_mods.mod_setup.modules)
        if self._has_mod_code:
            game.on_view_failure = lambda slot, error: self._view_failures.append((slot, error))
        game.open_view(settings)

    def _show_regrown(self, game: Game) -> None:
        """Puts a regrown world in the place of the world view's game, and closes the old game."""
        self.game.activate()
        settings = resource(Settings)
        kept = [resource(kind) for kind in _KEPT_RESOURCES]
        self.game.close()
        self._open(game, settings)
        for value in kept:
            set_resource(value)
        resource(Notices).problems.pop(_WORLD_HALTED_MESSAGE, None)
        self._reported_failures.clear()
        resource(Clock).stay_awake()

    @property
    def needs_idle_frames(self) -> bool:
        """True if an idle window must still run a few frames: to save, to expire a notice, or to run mods' code."""
        self.game.activate()
        is_unsaved = self.autosave and self.autosave.has_unsaved_changes
        return bool(is_unsaved or resource(Notices).short_lived or self._has_mod_code)

    def poll(self) -> None:
        """Checks whether the rules should be reloaded or the game saved. It is called even while no frame is drawn."""
        self.game.activate()
        self.reloader.poll()
        if self.autosave:
            self.autosave.poll()

    def frame(self, dt: float) -> None:
        """Runs one frame. An exception in a mod's code is reported to the player, and is not raised.

        Such an exception halts play if it came from the game's logic. If it came from drawing or input, only the failed
        part is disabled.
        """
        try:
            self.game.step(dt)
        except ModError as error:
            self._halt(error)
        except Exception:
            self._halt(None)
            raise
        # Any event may change the picture, so the window must keep drawing.
        if inbox(object):
            resource(Clock).stay_awake()
        self._handle_view_failures()
        if self.autosave:
            self.autosave.after_frame()
        if isinstance(self.reloader, WorldRegrower) and resource(Controls).pressed("next world"):
            self.reloader.try_next_seed()

    def save(self) -> Path | None:
        """Saves any unsaved changes, and returns the path of the game's save, if it has one. Raises if saving fails."""
        if self._needs_rescue_save:
            warn(f"What was done since the last save is in {self.game.save_after_failure()}")
            self._needs_rescue_save = False
        try:
            return self.autosave.flush() if self.autosave else None
        except ModError as error:
            self._halt(error)
            return self.save()

    def close(self) -> None:
        if self.autosave:
            self.autosave.close()
        self.game.close()

    def _halt(self, error: ModError | None) -> None:
        """Stops play permanently, because an exception has left a frame half done. Drawing and the menus still work.

        The last good save is not overwritten. Whatever the player has done since then goes into a separate save.
        """
        resource(Playback).halted = True
        resource(Clock).stay_awake()
        if self.autosave:
            self.autosave.wait()
            # A separate save is made only if more than one command is unsaved, since the last command is the failed
            # one.
            self._needs_rescue_save = self.autosave.unsaved_commands > 1
        lines = [str(error)]
        if self._needs_rescue_save:
            try:
                self.save()
                lines.append('What you did since the last save is under Saves, as "After a failure".')
            except UserError as save_error:
                lines.append(f"What you did since the last save could not be saved. {save_error}")
        if error:
            warn("".join(traceback.format_exception(error.__cause__)) + str(error))
            is_world_view = self.game.loaded_mods.mod_setup.is_world_view
            resource(Notices).problems[_WORLD_HALTED_MESSAGE if is_world_view else _HALTED_MESSAGE] = "\n".join(lines)

    def _handle_view_failures(self) -> None:
        """Disables each mod's drawing system, input system, overlay or panel that has raised an exception.

        Play and saving go on.
        """
        failures = self._view_failures
        self._view_failures = []
        for slot, error in failures:
            self._handle_failed_system(slot, error)
        displays = self.game.loaded_mods.app.displays.mod_displays
        for display in list(displays):
            if display.error:
                displays.remove(display)
                # If the traceback passes through the mod's code, the message already has a file and a line number.
                has_location = as_mod_error(display.error, self.game.loaded_mods.mods)
                location = "" if has_location else f" in {source_location(display.describe)}"
                self._report_once(f'The {display.kind} of "{display.mod}"{location} is switched off', display.error)

    def _handle_failed_system(self, slot: SystemSlot, error: BaseException) -> None:
        """Handles an exception from a system that draws or takes input.

        A mod's system is disabled. If one of the engine's systems failed, the mods' overlays or panels that it was
        drawing are marked as failed instead.
        """
        loaded_mods = self.game.loaded_mods
        mod_id, _, _ = slot.owner.partition(":")
        if mod_id in loaded_mods.mod_setup.modules:
            slot.system = None
            self.game.reschedule(view=True)
            self._report_once(f"{slot.name} is switched off", error)
            return
        is_from_mod_code = as_mod_error(error, loaded_mods.mods)
        suspects = [] if is_from_mod_code else _suspect_displays(loaded_mods.app.displays.mod_displays, slot)
        for display in suspects:
            wrong_type = _find_wrong_type(display.shown)
            display.error = UserError(wrong_type) if wrong_type else error
        if not suspects:
            self._report_once(f"{slot.name} failed", error)

    def _report_once(self, summary: str, error: BaseException) -> None:
        """Shows a failure in the window and prints its traceback, unless the same failure was reported before."""
        description = error if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        cause = as_mod_error(error, self.game.loaded_mods.mods) or description
        text = f"{summary}. {cause}"
        if text not in self._reported_failures:
            self._reported_failures.add(text)
            warn("".join(traceback.format_exception(error)) + text)
            tell(text)


def _suspect_displays(displays: list[ModDisplay], failed_system: SystemSlot) -> list[ModDisplay]:
    """Returns the mods' displays (overlays, panels and the like) that may have made a renderer system fail.

    Among the displays that the failed system draws, the suspects are those whose data has a wrong type. If no data has
    a wrong type, all of those displays are suspects.
    """
    kinds = _DISPLAY_KINDS_BY_SYSTEM.get(failed_system.name, ())
    drawn = [display for display in displays if display.kind in kinds and display.shown]
    return list(filter(_is_malformed, drawn)) or drawn


def _is_malformed(display: ModDisplay) -> bool:
    """Returns whether a mod's overlay, panel or other display last returned data of the wrong type."""
    if display.kind in ("panel", "page") and not isinstance(display.shown, Panel):
        return True
    return _find_wrong_type(display.shown) is not None


def _find_wrong_type(value: object) -> str | None:
    """Returns a sentence about the first dataclass field inside a value that lacks its declared type, or None."""
    if isinstance(value, list | tuple):
        return next(filter(None, map(_find_wrong_type, value)), None)
    if not is_dataclass(value):
        return None
    for name, declared_type in field_types(type(value)).items():
        field_value = getattr(value, name)
        if not matches_type(field_value, declared_type):
            return f"{type(value).__name__}.{name} cannot be {field_value!r:.80}."
        wrong_type = _find_wrong_type(field_value)
        if wrong_type:
            return wrong_type
    return None
