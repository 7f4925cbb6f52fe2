"""One game in the window, with what goes on around it: its saves, rules that are edited, mods that fail."""

import traceback
from pathlib import Path

from components.errors import UserError
from components.ui.settings import Settings
from components.ui.view_state import Clock, Notices, Playback
from game.game import Game
from game.mods.mod_code import ModError
from game.terminal import warn
from game.window.autosave import Autosave
from game.window.hot_reload import Watcher
from game.window.view_failures import ViewFailures
from systems import resource
from systems.core.telling import tell

HALTED = "Play is paused. The last save is as it was: mend the mod, and load it."


class Session:
    def __init__(self, game: Game, settings: Settings, warnings: list[str]) -> None:
        self.game = game
        self._failures = ViewFailures(game)
        game.on_view_failure = self._failures.note if game.loadout.recipe.modules else None
        game.open_view(settings)
        self._watcher = Watcher(game)
        self._autosave = Autosave(game) if game.loadout.app.mode != "title" else None
        self._needs_rescue = False
        for warning in warnings:
            tell(warning)

    @property
    def needs_idle_frames(self) -> bool:
        """Whether time alone can change something: a notice expires, play must settle, a mod's code counts it."""
        self.game.activate()
        saving = self._autosave and self._autosave.is_behind
        return bool(saving or resource(Notices).passing or self.game.loadout.recipe.modules)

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
        self._failures.after_frame()
        if self._autosave:
            self._autosave.after_frame()

    def save(self) -> Path | None:
        """Returns the game's save, if it has one. Raises if there is something to save, and that fails."""
        if self._needs_rescue:
            warn(f"What was done since the last save is in {self.game.rescue()}")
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
