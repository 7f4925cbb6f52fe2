"""The bots and the settings that a game offers to the command `simulate`.

Playtest holds functions, which cannot be saved. It must therefore stay out of resources.py and messages.py, because
`app.declare` registers every class in those modules for saving.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from components.messages import Command

# A bot is a function that returns the next command to play. In a real-time game, it may return None to do nothing for
# one tick.
Bot = Callable[[], Command | None]


@dataclass(frozen=True)
class Playtest:
    """An optional resource that tells the command `simulate` how to set up a game and how to measure its length.

    The window's option `--level` uses `setup` too.
    """

    setup: Callable[[str | None, Sequence[str], int], list[Command]]
    """`setup(difficulty, party, level)` returns the commands to send before `Start`, for the command line's options."""
    turn: Callable[[], int]
    """`turn()` returns how long the game has lasted so far, counted in `unit`."""
    tables: tuple[str, ...] = ()
    """The names of rule tables whose every entry the report of `simulate` lists, even an entry that no game used."""
    unit: str = "turns"
    """The report's word for what `turn()` counts, such as "days"."""
