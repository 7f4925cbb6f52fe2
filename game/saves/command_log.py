"""The log of a game's commands. A save stores this log, so that a replay can run the commands again."""

from collections.abc import Sized

import numpy as np

from components import Command
from game.saves.encoding import Decoder, Encoder
from game.saves.packing import Deferred, Json
from game.saves.save_file import ReplayOrigin, SavedLog, SavedState, SaveFile
from systems import resource
from systems.core.messages import COMMANDS_KEPT, MessageQueue

# The command log's size is the count of the numbers and strings in its encoded commands. Ending a turn takes one such
# value, a click of the editor's brush takes six, and reloading the rules takes about 1,500.
MAX_LOG_VALUES = COMMANDS_KEPT
# A command may hold a long list, such as the tiles of a map. Its size in the log is estimated, without encoding it, at
# this many values for each item of the list.
_VALUES_PER_ITEM = 20


class CommandLog:
    """The encoded commands of one game, which are brought up to date whenever the game is saved.

    A replay starts at `origin`. When the log outgrows MAX_LOG_VALUES, it drops its commands and takes the current world
    as its new `origin`. `code` maps each running mod's id to a hash of that mod's code.
    """

    def __init__(self, origin: ReplayOrigin, code: dict[str, str | None]) -> None:
        self._code = code
        self._reset(origin, 0)

    def _reset(self, origin: ReplayOrigin, commands_before_origin: int) -> None:
        """Empties the log. A replay will start at `origin`, by which `commands_before_origin` commands had run."""
        self.origin = origin
        self._commands_before_origin = commands_before_origin
        # Each entry is an encoded command, or an integer n that stands for n repeats of the command before it. Commands
        # are wrapped in `Deferred` only so that the saving thread pauses for the main thread between them.
        self._entries: list[Deferred | int] = []
        self._last_command: Json = None
        self._command_count = 0
        self._value_count = 0
        # This is the loaded save, if the mods' code has changed since that save was written.
        self._save_with_other_code: SaveFile | None = None

    def continue_from(self, save: SaveFile) -> None:
        """Fills this log with the commands of a save that has just been loaded, so that new commands follow them."""
        log = save.log
        self._entries = [entry if isinstance(entry, int) else Deferred.of(entry) for entry in log.commands]
        self._last_command = next((entry for entry in reversed(log.commands) if not isinstance(entry, int)), None)
        self._command_count = len(log.trail)
        self._value_count = log.size
        # A running game never reads the commands from before it was loaded, but it does count them. The message queue
        # therefore gets one placeholder for each.
        queue = resource(MessageQueue)
        queue.command_log = [Command()] * self._command_count
        queue.checksums.extend(log.trail.tolist())
        if log.code != self._code:
            self._save_with_other_code = save

    def restart_from(self, state: SavedState, commands_so_far: int) -> None:
        """Empties the log, so that a replay begins at `state`. The game had run `commands_so_far` commands by then."""
        self._reset(ReplayOrigin(seed=self.origin.seed, rules={}, state=state), commands_so_far)

    def to_saved_log(self, state: SavedState, encoder: Encoder) -> SavedLog:
        """Returns the log to store in a save of `state`, which must be the world after the latest command."""
        queue = resource(MessageQueue)
        if self._save_with_other_code and queue.delivered_count > self._command_count:
            # The mods' code has changed since the loaded save, and a replay can run only the current code. The replay
            # must therefore begin at that save.
            self.restart_from(self._save_with_other_code.state, self._command_count)
        if not self._try_to_catch_up(queue, encoder):
            self.restart_from(state, queue.delivered_count)
        return SavedLog(
            origin=self.origin,
            commands=list(self._entries),
            trail=np.array(queue.checksums[self._commands_before_origin - queue.dropped_count :], np.uint32),
            code=self._save_with_other_code.log.code if self._save_with_other_code else self._code,
            size=self._value_count,
        )

    def _try_to_catch_up(self, queue: MessageQueue, encoder: Encoder) -> bool:
        """Appends the commands that have run since the last save.

        Returns False if they do not all fit in the log, or if the message queue has already discarded some of the log's
        commands.
        """
        if self._commands_before_origin < queue.dropped_count:
            return False
        first_unlogged = self._commands_before_origin + self._command_count - queue.dropped_count
        for command in queue.command_log[first_unlogged:]:
            # Estimate the command's size first, to avoid encoding a large map only to find that it does not fit.
            item_count = sum(len(value) for value in vars(command).values() if isinstance(value, Sized))
            if item_count >= MAX_LOG_VALUES // _VALUES_PER_ITEM:
                return False
            self._append(encoder.encode(command))
            if self._value_count > MAX_LOG_VALUES:
                return False
        return True

    def _append(self, command: Json) -> None:
        """Adds an encoded command to the log. Repeats of a command that has no fields are stored as a count."""
        is_repeat = _has_no_fields(command) and command == self._last_command
        if not is_repeat:
            self._entries.append(Deferred.of(command))
        elif isinstance(self._entries[-1], int):
            self._entries[-1] += 1
        else:
            self._entries.append(1)
        self._last_command = command
        self._value_count += _count_values(command)
        self._command_count += 1


def logged_commands(log: SavedLog, decoder: Decoder) -> list[Command]:
    """Decodes a saved log into its commands, and expands each count of repeats.

    Raises DecodeError if a command's class no longer exists, or no longer fits the saved fields.
    """
    commands: list[Command] = []
    for entry in log.commands:
        if isinstance(entry, int):
            commands += commands[-1:] * min(entry, MAX_LOG_VALUES)
        else:
            commands.append(decoder.decode(entry))
    return commands


def _has_no_fields(command: Json) -> bool:
    """Returns whether an encoded command holds nothing but the name of its class."""
    return isinstance(command, dict) and command.keys() == {"type", "fields"} and not command["fields"]


def _count_values(data: Json) -> int:
    """Counts the numbers and strings in encoded data, at any depth. Each element of a numpy array counts as one."""
    if isinstance(data, dict):
        return sum(map(_count_values, data.values()))
    if isinstance(data, list):
        return sum(map(_count_values, data))
    return int(getattr(data, "size", 1))
