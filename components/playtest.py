"""The bots and the settings that a game offers to the command `simulate`.

Playtest holds functions, which cannot be saved. It must therefore stay out of resources.py and messages.py, because
`app.declare` makes saves hold every class of those modules.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from components.messages import Command

# A bot returns its next command whenever the game waits for one. In real time, it may return None to let a tick pass.
Bot = Callable[[], Command | None]


@dataclass(frozen=True)
class Playtest:
    """An optional resource that tells the command `simulate` how to set up a game and how to measure its length."""

    setup: Callable[[str | None, Sequence[str]], list[Command]]
    """`setup(difficulty, party)` returns the commands to send before `Start`, given the command line's options."""
    turn: Callable[[], int]
    """`turn()` returns how long the game has lasted so far, counted in `unit`."""
    tables: tuple[str, ...] = ()
    """Names of rule tables. The report lists every entry of these, even one that never came up in a game."""
    unit: str = "turns"
    """The report's word for what `turn()` counts, such as "days"."""
