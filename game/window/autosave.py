"""Saves the game in the window: at checkpoints, by key, after a while, and on quitting."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from components import Checkpoint
from components.errors import UserError
from components.ui.view_state import Clock, Controls, Notices, Playback
from game.game import Game
from systems import inbox, resource
from systems.core.mail import Mail
from systems.core.telling import tell

SECONDS_BETWEEN = 60
PROBLEM = "The game could not be saved. You can play on, and it will try again."


class Autosave:
    """The snapshot is taken between two frames. The disk is waited for in another thread."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._writer = ThreadPoolExecutor(1)
        self._writing: tuple[Future[Path], int] | None = None
        self._saved_commands = len(resource(Mail).taken)
        self._tried_at = 0.0
        self._due = self._asked = False

    @property
    def is_behind(self) -> bool:
        """Whether a save is under way, or will be."""
        return (self._unsaved or self._due or self._writing is not None) and not resource(Playback).halted

    def after_frame(self) -> None:
        mail, now = resource(Mail), resource(Clock).now
        self._asked |= resource(Controls).pressed("save")
        self._due |= resource(Controls).pressed("save") or bool(inbox(Checkpoint))
        self._due |= self._unsaved and now - self._tried_at > SECONDS_BETWEEN
        try:
            if self._writing and self._writing[0].done():
                self._finish()
            if self._due and mail.settled and not self._writing and not resource(Playback).halted:
                self._due, self._tried_at = False, now
                self._writing = self._writer.submit(self._game.slot.write, self._game.snapshot()), len(mail.taken)
        except UserError as error:
            resource(Notices).problems[PROBLEM] = str(error)

    def flush(self) -> Path | None:
        """Finish what is under way and save. Returns the game's save, if it has one; raises if saving fails."""
        self._game.activate()
        if self._writing and self._writing[0].exception() is None:
            self._finish()
        self._writing = None
        if not resource(Playback).halted:
            self._game.reschedule(view=False)
            try:
                self._game.settle()
                if self._unsaved:
                    self._game.save()
                    self._saved_commands = len(resource(Mail).taken)
            finally:
                self._game.reschedule(view=True)
        return self._game.slot.path if self._game.slot.path.exists() else None

    def close(self) -> None:
        self._writer.shutdown()

    @property
    def _unsaved(self) -> bool:
        return len(resource(Mail).taken) > self._saved_commands

    def _finish(self) -> None:
        assert self._writing
        (future, commands), self._writing = self._writing, None
        path = future.result()
        self._saved_commands = commands
        resource(Notices).problems.pop(PROBLEM, None)
        if self._asked and not self._due:
            self._asked = False
            tell(f"Saved as {path.name}")
