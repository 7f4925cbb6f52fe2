"""The commands that a replay runs again. The log has a bound, past which it starts afresh from the world as it is."""

from collections.abc import Iterator, Sized
from itertools import repeat

import numpy as np

from components import Command, Tick
from game.saves.decoding import Decoder
from game.saves.deferring import Later
from game.saves.encoding import Encoder, Json
from game.saves.save_file import Log, Origin, SaveFile, State
from systems import resource
from systems.core.mail import Mail

# In numbers and names. A tick has one, a dab of the brush six, and a change of rules about 1,500.
MOST_VALUES = 50_000


class CommandLog:
    def __init__(self, origin: Origin, code: dict[str, str | None]) -> None:
        self.origin, self._code = origin, code
        # A number among them stands for so many ticks in a row. `_count` has each of those.
        self._commands: list[Later | int] = []
        self._count = self._values = 0
        # The place in the mail's own record of the first command here.
        self._first = 0
        self._loaded: SaveFile | None = None

    def continue_from(self, save: SaveFile) -> None:
        self._commands = [data if isinstance(data, int) else _as_later(data) for data in save.log.commands]
        self._count, self._values = len(save.log.trail), save.log.size
        # Nothing in a running game reads the commands that were taken, so they stay encoded.
        mail = resource(Mail)
        mail.taken, mail.trail = [Command()] * self._count, save.log.trail.tolist()
        if save.log.code != self._code:
            self._loaded = save

    def start_afresh(self, state: State, first: int) -> None:
        self.origin = Origin(seed=self.origin.seed, rules={}, state=state)
        self._commands, self._count, self._values, self._first, self._loaded = [], 0, 0, first, None

    def up_to(self, state: State, encoder: Encoder) -> Log:
        """`state` is the world after the last command that was taken."""
        mail = resource(Mail)
        if self._loaded and len(mail.taken) > self._count:
            # No replay can run one part of a game with some code, and the rest with other.
            self.start_afresh(self._loaded.state, self._count)
        for command in mail.taken[self._first + self._count :]:
            # A large map is not worth encoding, only to find that out.
            size = sum(len(value) for value in getattr(command, "__dict__", {}).values() if isinstance(value, Sized))
            if size < MOST_VALUES // 20:
                self._add(command, encoder)
            if size >= MOST_VALUES // 20 or self._values > MOST_VALUES:
                self.start_afresh(state, len(mail.taken))
                break
        code = self._loaded.log.code if self._loaded else self._code
        trail = np.array(mail.trail[self._first :], np.uint32)
        return Log(origin=self.origin, commands=list(self._commands), trail=trail, code=code, size=self._values)

    def _add(self, command: Command, encoder: Encoder) -> None:
        self._count += 1
        if type(command) is not Tick:
            self._commands.append(_as_later(data := encoder.encode(command)))
            self._values += _values_in(data)
            return
        self._values += 1
        if self._commands and isinstance(self._commands[-1], int):
            self._commands[-1] += 1
        else:
            self._commands.append(1)


def logged_commands(log: Log, decoder: Decoder) -> Iterator[Command]:
    """Raises Unreadable at one that the code no longer takes."""
    for data in log.commands:
        yield from repeat(Tick(), min(data, MOST_VALUES)) if isinstance(data, int) else [decoder.decode(data)]


def _as_later(data: Json) -> Later:
    """So that writing the commands out gives way in between."""
    return Later(lambda: data)


def _values_in(data: Json) -> int:
    if isinstance(data, dict | list):
        return sum(map(_values_in, data.values() if isinstance(data, dict) else data))
    return int(getattr(data, "size", 1))
