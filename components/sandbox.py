"""The sandbox's commands, and its record of how the map was made."""

from dataclasses import dataclass, field

from components.grid import HexPos
from components.messages import Command


@dataclass(frozen=True)
class Grow(Command):
    """A child on each free spawn point of this tile."""

    pos: HexPos


@dataclass(frozen=True)
class GrowFrontier(Command):
    """A child on every free spawn point of the map."""


@dataclass(frozen=True)
class Paint(Command):
    """Give a tile this terrain or, with None, the one that follows its own in the rules."""

    pos: HexPos
    terrain: str | None = None


@dataclass(frozen=True)
class PassTurn(Command):
    """Lets time pass, for mods whose systems run by turns."""


@dataclass(frozen=True)
class Step:
    """One frame's work: tiles that were set by hand, then children that grew (each with its parent)."""

    painted: tuple[tuple[HexPos, str], ...] = ()
    children: tuple[tuple[HexPos, HexPos | None], ...] = ()


@dataclass
class Journal:
    steps: list[Step] = field(default_factory=list)
