"""What a game offers to `simulate`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from components.messages import Command

# A bot is asked for its next command whenever play has settled. In real time, None lets a tick pass.
Bot = Callable[[], Command | None]


@dataclass(frozen=True)
class Playtest:
    """A resource. `setup(difficulty, party)` gives the commands before Start, and `turn()` how many `unit` have passed.

    The report lists every entry of `tables`, whether it mattered or not.
    """

    setup: Callable[[str | None, Sequence[str]], list[Command]]
    turn: Callable[[], int]
    tables: tuple[str, ...] = ()
    unit: str = "turns"
