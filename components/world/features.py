"""The further components that a tile may have. They are frozen, so that tiles can share one value."""

import re
from dataclasses import dataclass

from components.saving import saved_as

LONGEST_NAME = 200
# Control characters and line breaks, and the rest of what XML cannot hold.
UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


@saved_as("river")
@dataclass(frozen=True, slots=True)
class River:
    """Water on a tile. Sides are numbered as in `HexPos.neighbors()`; with no outflow on land, it is a pond.

    `flow` is how many springs feed it.
    """

    inflows: tuple[int, ...]
    outflow: int | None
    pond: bool = False
    flow: int = 1


@saved_as("site")
@dataclass(frozen=True, slots=True)
class Site:
    """`id` names a `[site.ID]` table of the rules. `name` is this very place's, if it has one."""

    id: str
    name: str = ""


def plain_name(text: str) -> str:
    r"""One line that every format can hold.

    >>> plain_name(" Oak\nham\x00")
    'Oak ham'
    """
    return UNWRITABLE.sub(" ", text).strip()[:LONGEST_NAME].strip()


@saved_as("road")
@dataclass(frozen=True, slots=True)
class Road:
    """`id` names a `[road.ID]` table of the rules. It leaves the tile by these sides."""

    id: str
    sides: tuple[int, ...] = ()


@saved_as("states")
@dataclass(frozen=True, slots=True)
class States:
    """The `[state.ID]` tables that lie on a tile. Each of `timers` sets or clears one at the end of a turn."""

    ids: tuple[str, ...]
    timers: tuple[tuple[str, int], ...] = ()


@saved_as("reverts")
@dataclass(frozen=True, slots=True)
class Reverts:
    """Each step is a terrain that the tile goes back to, and the turn at whose end it does. The soonest is first."""

    steps: tuple[tuple[str, int], ...]


@saved_as("changed")
@dataclass(frozen=True, slots=True)
class Changed:
    """The `[change.ID]` that last changed a tile. With none, a change's time had run out."""

    rule: str
    turn: int


# What the land's changes leave on a tile.
TRACES = (States, Reverts, Changed)


@saved_as("wild")
@dataclass(frozen=True, slots=True)
class Wild:
    """In the editor, a tile that grew and has not been painted has this tag, so that new rules regrow it."""


@dataclass(frozen=True, slots=True)
class Birth:
    """What stood beside a hex when it grew, side by side, and on which side its parent was."""

    beside: tuple[str | None, ...]
    parent_side: int | None

    @property
    def parent(self) -> str | None:
        return None if self.parent_side is None else self.beside[self.parent_side]
