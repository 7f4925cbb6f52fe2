"""Keeps the game in the window on the disk."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from components import Checkpoint
from components.errors import UserError
from components.ui.view_state import Clock, Controls, Notices, Playback
from game.game import Game
from game.saves.save_file import SaveFile, serialize_save
from systems import inbox, resource
from systems.core.messages import MessageQueue
from systems.view.notifications import tell

SECONDS_BETWEEN = 1.0
PROBLEM = "The game could not be saved. You can play on, and it will try again."


class Progress(NamedTuple):
    deliveries: int
    taken: int
    queued: int


class Autosave:
    """The snapshot is taken between two frames. It is encoded and written in another thread."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._writer = ThreadPoolExecutor(1)
        self._writing: tuple[Future[None], Progress] | None = None
        self._saved, self._tried_at = _progress(), time.monotonic()
        self._settled_at = self._tried_at
        self._due = self._asked = False
        # A mod's systems can change the game with no command or event, so only comparing two saves shows it.
        self._has_code = bool(game.loaded_mods.mod_setup.modules)
        self._checksum: int | None = None
        if self._has_code:
            self._attempt(write=False)

    @property
    def is_behind(self) -> bool:
        """Whether the disk lacks the game as it is now."""
        if resource(Playback).halted:
            return False
        return _progress() != self._saved or self._due or self._game.slot.file_was_lost

    @property
    def unsaved_commands(self) -> int:
        return _progress().taken - self._saved.taken

    def after_frame(self) -> None:
        self._asked |= resource(Controls).pressed("save")
        self._due |= resource(Controls).pressed("save") or bool(inbox(Checkpoint))
        self.poll()

    def poll(self) -> None:
        if self._writing and self._writing[0].done():
            self.wait()
        now, settled = time.monotonic(), resource(MessageQueue).settled
        if settled:
            self._settled_at = now
        # A command that is under way gets a moment to finish, since its end will need a save anyway.
        waited = now - self._tried_at > SECONDS_BETWEEN and (settled or now - self._settled_at > SECONDS_BETWEEN)
        wanted = self._due or (waited and (self.is_behind or self._has_code))
        if wanted and not self._writing and self._game.can_snapshot:
            self._attempt(write=True)

    def flush(self) -> Path | None:
        """Finish what is under way and save. Returns the game's save, if it has one; raises if saving fails."""
        self._game.activate()
        self.wait()
        if not resource(Playback).halted:
            self._game.reschedule(view=False)
            try:
                self._game.settle()
                if self.is_behind or self._has_code:
                    self._store(self._game.snapshot(), write=True, force=False)
                    self._saved = _progress()
            finally:
                self._game.reschedule(view=True)
        return self._game.slot.path if self._game.slot.path.exists() else None

    def wait(self) -> None:
        """Let the save that is being written finish, and say how it went."""
        if not self._writing:
            return
        (future, progress), self._writing = self._writing, None
        try:
            future.result()
        except UserError as error:
            self._report(error)
            return
        self._saved = progress
        if resource(Notices).problems.pop(PROBLEM, None):
            resource(Clock).stay_awake()
        if self._asked and not self._due:
            self._asked = False
            tell(f"Saved as {self._game.slot.path.name}")

    def close(self) -> None:
        self._writer.shutdown()

    def _attempt(self, write: bool) -> None:
        force, self._due, self._tried_at = self._due, False, time.monotonic()
        try:
            self._game.pending_autosave = self._writer.submit(self._store, self._game.snapshot(), write, force)
            self._writing = self._game.pending_autosave, _progress()
        except UserError as error:
            self._report(error)

    def _report(self, error: UserError) -> None:
        notices = resource(Notices)
        notices.problems[PROBLEM] = str(error)
        if self._asked:
            self._asked = False
            notices.hidden.pop(PROBLEM, None)
        resource(Clock).stay_awake(0.1)

    def _store(self, save: SaveFile, write: bool, force: bool) -> None:
        data = serialize_save(save)
        if write and (force or crc32(data) != self._checksum or self._game.slot.file_was_lost):
            self._game.slot.write(data)
        self._checksum = crc32(data)


def _progress() -> Progress:
    mail = resource(MessageQueue)
    return Progress(mail.deliveries, mail.taken_count, len(mail.commands))
