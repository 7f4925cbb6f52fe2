"""What a game offers to `hexfarer simulate`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from components.messages import Command

# A bot is asked for its next command whenever play has settled.
Bot = Callable[[], Command]


@dataclass(frozen=True)
class Playtest:
    """A resource. `setup(difficulty, party)` gives the commands before Start, and `turn()` the number of this turn.

    A game is over when it has an Ending. The report lists every entry of `tables`, whether it mattered or not.
    """

    bots: Mapping[str, Callable[[], Bot]]
    setup: Callable[[str | None, Sequence[str]], list[Command]]
    turn: Callable[[], int]
    tables: tuple[str, ...] = ()
