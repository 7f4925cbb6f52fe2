"""The log of commands that a replay runs again."""

from collections.abc import Sized

import numpy as np

from components import Command
from game.saves.encoding import Decoder, Encoder
from game.saves.packing import Deferred, Json
from game.saves.save_file import ReplayOrigin, SavedLog, SavedState, SaveFile
from systems import resource
from systems.core.messages import COMMANDS_KEPT, MessageQueue

# The log's size is counted in the numbers and strings of its encoded commands. A tick or a turn has one such value,
# a click of the editor's brush has six, and a change of rules has about 1,500.
MAX_LOG_VALUES = COMMANDS_KEPT
# Before a command such as a drawn map is encoded, its size is estimated at this many values for each item in it.
_VALUES_PER_ITEM = 20


class CommandLog:
    """The encoded commands of one game, which are brought up to date whenever the game is saved.

    When the log outgrows MAX_LOG_VALUES, it drops its commands and takes the current world as its new `origin`.
    `code` has the fingerprint of each running mod's code.
    """

    def __init__(self, origin: ReplayOrigin, code: dict[str, str | None]) -> None:
        self._code = code
        self._reset(origin, 0)

    def _reset(self, origin: ReplayOrigin, commands_before_origin: int) -> None:
        self.origin = origin
        self._commands_before_origin = commands_before_origin
        # An integer n stands for n repeats of the command before it. Each command is wrapped in a Deferred, so that
        # the thread which writes a long log yields to the main thread between commands.
        self._entries: list[Deferred | int] = []
        self._last_command: Json = None
        self._command_count = 0
        self._value_count = 0
        self._save_with_other_code: SaveFile | None = None

    def continue_from(self, save: SaveFile) -> None:
        """Takes over the log of a save that has just been loaded."""
        log = save.log
        self._entries = [entry if isinstance(entry, int) else Deferred.of(entry) for entry in log.commands]
        self._last_command = next((entry for entry in reversed(log.commands) if not isinstance(entry, int)), None)
        self._command_count = len(log.trail)
        self._value_count = log.size
        # A running game never reads its past commands, so placeholders are enough to keep their count right.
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
            # A replay runs one version of the mods' code, so it must begin where that version took over.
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
        """Appends the commands that have run since the last save. Returns False if they do not all fit in the log."""
        if self._commands_before_origin < queue.dropped_count:
            return False
        first_unlogged = self._commands_before_origin + self._command_count - queue.dropped_count
        for command in queue.command_log[first_unlogged:]:
            # This estimate avoids encoding a large map only to find that it does not fit.
            item_count = sum(len(value) for value in vars(command).values() if isinstance(value, Sized))
            if item_count >= MAX_LOG_VALUES // _VALUES_PER_ITEM:
                return False
            self._append(encoder.encode(command))
            if self._value_count > MAX_LOG_VALUES:
                return False
        return True

    def _append(self, command: Json) -> None:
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
    """Returns the log's commands, with repeats written out. Raises DecodeError if the code no longer accepts one."""
    commands: list[Command] = []
    for entry in log.commands:
        if isinstance(entry, int):
            commands += commands[-1:] * min(entry, MAX_LOG_VALUES)
        else:
            commands.append(decoder.decode(entry))
    return commands


def _has_no_fields(command: Json) -> bool:
    return isinstance(command, dict) and command.keys() == {"type", "fields"} and not command["fields"]


def _count_values(data: Json) -> int:
    """Counts the numbers and strings in encoded data, at any depth. An array counts as many as it has elements."""
    if isinstance(data, dict):
        return sum(map(_count_values, data.values()))
    if isinstance(data, list):
        return sum(map(_count_values, data))
    return int(getattr(data, "size", 1))
