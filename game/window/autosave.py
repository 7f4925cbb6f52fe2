"""Autosave for the windowed game: saves about once a second, for as long as the game state keeps changing."""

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
from systems.view.presentation import tell

# At least this much time passes between two autosaves, unless the save key or a Checkpoint event forces a save.
SECONDS_BETWEEN = 1.0
_SAVE_FAILED_MESSAGE = "The game could not be saved. You can play on, and it will try again."


class _Progress(NamedTuple):
    """The message queue's counters at one moment. If a counter differs later, the game state may have changed."""

    deliveries: int
    commands_taken: int
    commands_queued: int


class _PendingSave(NamedTuple):
    """A save that the writer thread is working on, and the game's progress when the snapshot was taken."""

    future: Future[None]
    progress: _Progress


class Autosave:
    """Keeps a game's save file up to date. Snapshots are taken between frames, and are written by another thread."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._writer = ThreadPoolExecutor(1)
        self._pending: _PendingSave | None = None
        self._saved_progress = _current_progress()
        self._last_attempt_time = time.monotonic()
        self._last_settled_time = self._last_attempt_time
        # This flag is set by the save key or a Checkpoint event. The next save then starts without the usual delay.
        self._is_forced = False
        # This flag is true if the player has pressed the save key, and has not yet been told the result.
        self._must_confirm = False
        # A mod's systems can change the game state without any command or event. So if a mod has code, the game is
        # serialized regularly, and a different checksum reveals a change.
        self._has_mod_code = bool(game.loaded_mods.mod_setup.modules)
        self._last_checksum: int | None = None
        if self._has_mod_code:
            self._start_save(write=False)

    @property
    def has_unsaved_changes(self) -> bool:
        """True if the save file is known to be out of date or missing. Always False once an error has halted play."""
        if resource(Playback).halted:
            return False
        return _current_progress() != self._saved_progress or self._is_forced or self._game.slot.file_was_lost

    @property
    def unsaved_commands(self) -> int:
        return _current_progress().commands_taken - self._saved_progress.commands_taken

    def after_frame(self) -> None:
        """Starts a save if one is due. The save key or a Checkpoint event in this frame makes a save due at once."""
        is_key_pressed = resource(Controls).pressed("save")
        if is_key_pressed:
            self._must_confirm = True
        if is_key_pressed or inbox(Checkpoint):
            self._is_forced = True
        self.poll()

    def poll(self) -> None:
        """Collects the result of a finished save, and starts the next save if one is due."""
        if self._pending and self._pending.future.done():
            self.wait()
        now = time.monotonic()
        is_settled = resource(MessageQueue).settled
        if is_settled:
            self._last_settled_time = now
        # While a command such as a walk is still running, the save is put off for up to a second, because the game
        # would have to be saved again when the command ends.
        is_good_moment = is_settled or now - self._last_settled_time > SECONDS_BETWEEN
        has_waited = now - self._last_attempt_time > SECONDS_BETWEEN
        is_due = self._is_forced or (has_waited and is_good_moment and self._may_have_changed())
        if is_due and not self._pending and self._game.can_snapshot:
            self._start_save(write=True)

    def flush(self) -> Path | None:
        """Finishes any running commands and saves the game at once. Raises UserError if saving fails.

        Returns the path of the game's save, or None if the game never changed and so has no save file.
        """
        self._game.activate()
        self.wait()
        if not resource(Playback).halted:
            self._game.reschedule(view=False)
            try:
                self._game.settle()
                if self._may_have_changed():
                    self._write_if_changed(self._game.snapshot(), write=True, force=False)
                    self._saved_progress = _current_progress()
            finally:
                self._game.reschedule(view=True)
        path = self._game.slot.path
        return path if path.exists() else None

    def wait(self) -> None:
        """Waits for the save that is being written, if there is one, and reports its result to the player."""
        pending = self._pending
        if pending is None:
            return
        self._pending = None
        try:
            pending.future.result()
        except UserError as error:
            self._report_failure(error)
            return
        self._saved_progress = pending.progress
        had_failed = resource(Notices).problems.pop(_SAVE_FAILED_MESSAGE, None)
        if had_failed:
            resource(Clock).stay_awake()
        if self._must_confirm and not self._is_forced:
            self._must_confirm = False
            tell(f"Saved as {self._game.slot.path.name}")

    def close(self) -> None:
        self._writer.shutdown()

    def _may_have_changed(self) -> bool:
        return self.has_unsaved_changes or self._has_mod_code

    def _start_save(self, write: bool) -> None:
        """Takes a snapshot and hands it to the writer thread. With `write=False`, only its checksum is recorded."""
        force = self._is_forced
        self._is_forced = False
        self._last_attempt_time = time.monotonic()
        try:
            future = self._writer.submit(self._write_if_changed, self._game.snapshot(), write, force)
        except UserError as error:
            self._report_failure(error)
            return
        self._game.pending_autosave = future
        self._pending = _PendingSave(future, _current_progress())

    def _write_if_changed(self, save: SaveFile, write: bool, force: bool) -> None:
        """Writes the save if it differs from the last one, if the file is missing, or if `force` is true.

        With `write=False`, nothing is written and only the save's checksum is recorded.
        """
        data = serialize_save(save)
        checksum = crc32(data)
        if write and (force or checksum != self._last_checksum or self._game.slot.file_was_lost):
            self._game.slot.write(data)
        self._last_checksum = checksum

    def _report_failure(self, error: UserError) -> None:
        """Shows the player a lasting notice that the game could not be saved."""
        notices = resource(Notices)
        notices.problems[_SAVE_FAILED_MESSAGE] = str(error)
        if self._must_confirm:
            # The player pressed the save key, so the failure notice is shown even if the player dismissed it earlier.
            self._must_confirm = False
            notices.hidden.pop(_SAVE_FAILED_MESSAGE, None)
        resource(Clock).stay_awake(0.1)


def _current_progress() -> _Progress:
    queue = resource(MessageQueue)
    return _Progress(queue.deliveries, queue.delivered_count, len(queue.commands))
