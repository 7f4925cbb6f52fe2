"""The commands that a replay runs again. The log has a bound, past which it starts afresh from the world as it is."""

from collections.abc import Sized

import numpy as np

from components import Command
from game.saves.deferring import Later
from game.saves.encoding import Encoder, Json
from game.saves.save_file import Log, Origin, SaveFile, State
from systems import resource
from systems.core.mail import Mail

# In numbers and names. A dab of the brush has six, and a change of rules about 1,500.
MOST_VALUES = 50_000


class CommandLog:
    def __init__(self, origin: Origin, code: dict[str, str | None]) -> None:
        self.origin, self._code = origin, code
        self._commands: list[Later] = []
        self._values = 0
        # The place in the mail's own record of the first command here.
        self._first = 0
        self._loaded: SaveFile | None = None

    def continue_from(self, save: SaveFile) -> None:
        self._commands, self._values = list(map(_as_later, save.log.commands)), save.log.size
        # Nothing in a running game reads the commands that were taken, so they stay encoded.
        mail = resource(Mail)
        mail.taken, mail.trail = [Command()] * len(self._commands), save.log.trail.tolist()
        if save.log.code != self._code:
            self._loaded = save

    def start_afresh(self, state: State, first: int) -> None:
        self.origin = Origin(seed=self.origin.seed, rules={}, state=state)
        self._commands, self._values, self._first, self._loaded = [], 0, first, None

    def up_to(self, state: State, encoder: Encoder) -> Log:
        """`state` is the world after the last command that was taken."""
        mail = resource(Mail)
        if self._loaded and len(mail.taken) > len(self._commands):
            # No replay can run one part of a game with some code, and the rest with other.
            self.start_afresh(self._loaded.state, len(self._commands))
        for command in mail.taken[self._first + len(self._commands) :]:
            # A large map is not worth encoding, only to find that out.
            size = sum(len(value) for value in getattr(command, "__dict__", {}).values() if isinstance(value, Sized))
            if size < MOST_VALUES // 20:
                self._commands.append(_as_later(data := encoder.encode(command)))
                self._values += _values_in(data)
            if size >= MOST_VALUES // 20 or self._values > MOST_VALUES:
                self.start_afresh(state, len(mail.taken))
                break
        code = self._loaded.log.code if self._loaded else self._code
        trail = np.array(mail.trail[self._first :], np.uint32)
        return Log(origin=self.origin, commands=list(self._commands), trail=trail, code=code, size=self._values)


def _as_later(data: Json) -> Later:
    """So that writing the commands out gives way in between."""
    return Later(lambda: data)


def _values_in(data: Json) -> int:
    if isinstance(data, dict | list):
        return sum(map(_values_in, data.values() if isinstance(data, dict) else data))
    return int(getattr(data, "size", 1))
