"""The commands that a replay runs again. The log has a bound, past which it starts afresh from the world as it is."""

from collections.abc import Sized

import numpy as np

from components import Command
from game.saves.decoding import Decoder
from game.saves.deferring import Later
from game.saves.encoding import Encoder, Json
from game.saves.save_file import Log, Origin, SaveFile, State
from systems import resource
from systems.core.messages import COMMANDS_KEPT, MessageQueue

# In numbers and names. A tick or a turn has one, a dab of the brush six, and a change of rules about 1,500.
MOST_VALUES = COMMANDS_KEPT


class CommandLog:
    def __init__(self, origin: Origin, code: dict[str, str | None]) -> None:
        self.origin = origin
        self._code = code
        # A number stands for so many repeats of the command before it. Each command is a Later of its own, so that
        # writing them out gives way in between.
        self._commands: list[Later | int] = []
        self._last_added: Json = None
        self._count = 0
        self._values = 0
        # How many commands the game had taken when this log began.
        self._first = 0
        self._loaded: SaveFile | None = None

    def continue_from(self, save: SaveFile) -> None:
        self._commands = [data if isinstance(data, int) else Later.of(data) for data in save.log.commands]
        self._last_added = next((data for data in reversed(save.log.commands) if not isinstance(data, int)), None)
        self._count = len(save.log.trail)
        self._values = save.log.size
        # Nothing in a running game reads the commands that were taken, so they stay encoded.
        mail = resource(MessageQueue)
        mail.taken = [Command()] * self._count
        mail.trail.extend(save.log.trail.tolist())
        if save.log.code != self._code:
            self._loaded = save

    def start_afresh(self, state: State, first: int) -> None:
        self.origin = Origin(seed=self.origin.seed, rules={}, state=state)
        self._commands = []
        self._last_added = None
        self._count = 0
        self._values = 0
        self._first = first
        self._loaded = None

    def up_to(self, state: State, encoder: Encoder) -> Log:
        """`state` is the world after the last command that was taken."""
        mail = resource(MessageQueue)
        if self._loaded and mail.taken_count > self._count:
            # No replay can run one part of a game with some code, and the rest with other.
            self.start_afresh(self._loaded.state, self._count)
        if not self._catch_up(mail, encoder):
            self.start_afresh(state, mail.taken_count)
        code = self._loaded.log.code if self._loaded else self._code
        trail = np.array(mail.trail[self._first - mail.forgotten :], np.uint32)
        return Log(origin=self.origin, commands=list(self._commands), trail=trail, code=code, size=self._values)

    def _catch_up(self, mail: MessageQueue, encoder: Encoder) -> bool:
        """Adds the commands that were taken since the last save. Returns whether they fit within the bound."""
        if self._first < mail.forgotten:
            return False
        for command in mail.taken[self._first + self._count - mail.forgotten :]:
            # A large map is not worth encoding, only to find that it does not fit.
            size = sum(len(value) for value in vars(command).values() if isinstance(value, Sized))
            if size >= MOST_VALUES // 20:
                return False
            self._add(command, encoder)
            if self._values > MOST_VALUES:
                return False
        return True

    def _add(self, command: Command, encoder: Encoder) -> None:
        data = encoder.encode(command)
        if _has_no_fields(data) and data == self._last_added:
            if isinstance(self._commands[-1], int):
                self._commands[-1] += 1
            else:
                self._commands.append(1)
        else:
            self._commands.append(Later.of(data))
        self._last_added = data
        self._values += _values_in(data)
        self._count += 1


def logged_commands(log: Log, decoder: Decoder) -> list[Command]:
    """Raises Unreadable at a command that the code no longer takes."""
    commands: list[Command] = []
    for data in log.commands:
        if isinstance(data, int):
            commands += commands[-1:] * min(data, MOST_VALUES)
        else:
            commands.append(decoder.decode(data))
    return commands


def _has_no_fields(data: Json) -> bool:
    return isinstance(data, dict) and data.keys() == {"type", "fields"} and not data["fields"]


def _values_in(data: Json) -> int:
    if isinstance(data, dict | list):
        return sum(map(_values_in, data.values() if isinstance(data, dict) else data))
    return int(getattr(data, "size", 1))
