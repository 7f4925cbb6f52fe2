"""What a game offers to `hexfarer simulate`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from components.messages import Command

# A bot is asked for its next command whenever play has settled.
Bot = Callable[[], Command]


@dataclass(frozen=True)
class Outcome:
    """`mattered` counts, by table and entry, how often each made a difference."""

    won: bool
    days: int
    cause: str
    mattered: dict[str, dict[str, int]]


@dataclass(frozen=True)
class Playtest:
    """A resource. `setup(difficulty, party)` gives the commands before Start; `outcome()` is None until the end."""

    bots: Mapping[str, Callable[[], Bot]]
    setup: Callable[[str | None, Sequence[str]], list[Command]]
    outcome: Callable[[], Outcome | None]
