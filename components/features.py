"""The further components that a tile may have. They are frozen, so that tiles can share one value."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from components.grid import HexPos
from components.saving import saved_as

MAX_NAME_LENGTH = 200
# Control characters and line breaks, and the rest of what XML cannot hold.
UNWRITABLE_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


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


def sanitize_name(text: str) -> str:
    r"""One line that every format can hold.

    >>> plain_name(" Oak\nham\x00")
    'Oak ham'
    """
    return UNWRITABLE_CHARACTERS.sub(" ", text).strip()[:MAX_NAME_LENGTH].strip()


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
TRACE_COMPONENTS = (States, Reverts, Changed)


@saved_as("wild")
@dataclass(frozen=True, slots=True)
class Wild:
    """In the editor, a tile that grew and has not been painted has this tag, so that new rules regrow it."""


@dataclass(frozen=True, slots=True)
class BirthContext:
    """What stood beside a hex when it grew, side by side, and on which side its parent was."""

    beside: tuple[str | None, ...]
    parent_side: int | None

    @property
    def parent(self) -> str | None:
        return None if self.parent_side is None else self.beside[self.parent_side]


_ORIGIN = HexPos(0, 0)


@saved_as("landmarks")
@dataclass(frozen=True)
class Landmarks:
    """A drawn map's start, and its numbered marks in order, each with the name of its kind."""

    start: HexPos | None = None
    marks: tuple[tuple[str, HexPos], ...] = ()
    # Where to look for a start, if none is given.
    center: HexPos = _ORIGIN

    def of(self, kind: str) -> tuple[HexPos, ...]:
        return tuple(pos for name, pos in self.marks if name == kind)

    def numbered(self) -> list[tuple[HexPos, str]]:
        """Each with its kind and number. The start comes first, and has no number."""
        marks = [(pos, f"{kind} {self.of(kind).index(pos) + 1}") for kind, pos in self.marks]
        return [(self.start, "start"), *marks] if self.start else marks

    def only(self, keeps: Callable[[HexPos], object]) -> "Landmarks":
        start = self.start if self.start and keeps(self.start) else None
        return Landmarks(start, tuple(mark for mark in self.marks if keeps(mark[1])), self.center)
