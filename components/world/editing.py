"""The sandbox's commands, and its record of how the map was made."""

from dataclasses import dataclass, field

from pydantic import Field

from components.grid import HexPos
from components.messages import Command
from components.rules import Table
from components.rules.world_rules import PropId
from components.world.world_state import Landmarks


class EditorRule(Table):
    """What the map editor draws for its marks."""

    start_prop: PropId | None = Field(None, description="On the start.")
    beacon_prop: PropId | None = Field(None, description="On each beacon.")


@dataclass(frozen=True)
class Grow(Command):
    """A child on each free spawn point of this tile."""

    pos: HexPos


@dataclass(frozen=True)
class GrowFrontier(Command):
    """A child on every free spawn point of the map."""


@dataclass(frozen=True)
class Paint(Command):
    """Hexes within `radius` get this terrain or, with None, are erased. With `since`, a stroke goes on from there."""

    pos: HexPos
    terrain: str | None
    radius: int = 0
    since: HexPos | None = None


@dataclass(frozen=True)
class Fill(Command):
    """The tile's whole patch of one terrain or, on a bare hex, the hole that it is in."""

    pos: HexPos
    terrain: str


@dataclass(frozen=True)
class PlaceSite(Command):
    """Placing the site that is there already takes it away. So it is with the start and a beacon."""

    pos: HexPos
    site: str


@dataclass(frozen=True)
class PlaceStart(Command):
    pos: HexPos


@dataclass(frozen=True)
class PlaceBeacon(Command):
    pos: HexPos


@dataclass(frozen=True)
class Undo(Command):
    pass


@dataclass(frozen=True)
class Redo(Command):
    pass


@dataclass(frozen=True)
class PassTurn(Command):
    """Lets time pass, for mods whose systems run by turns."""


@dataclass(frozen=True)
class Cell:
    """A tile as it was: its terrain, and its other components."""

    terrain: str
    parts: tuple[object, ...]


@dataclass(frozen=True)
class Edited:
    """An event: what a hex held before an edit that no other event describes."""

    pos: HexPos
    before: Cell


@dataclass(frozen=True)
class PaintedOver:
    """An event: a grown tile was painted with its own terrain. It looks the same, but counts as paint now."""

    pos: HexPos


@dataclass(frozen=True)
class RegrowthDue:
    pass


@dataclass(frozen=True)
class Step:
    """One frame's work: tiles that were set (or, with None, erased) by hand, then children with their parents."""

    painted: tuple[tuple[HexPos, str | None], ...] = ()
    children: tuple[tuple[HexPos, HexPos | None], ...] = ()


@dataclass
class Journal:
    steps: list[Step] = field(default_factory=list)


@dataclass
class Stroke:
    """What undoing, or redoing, brings back. `stale` says that the rules have changed since."""

    landmarks: Landmarks
    cells: dict[HexPos, Cell | None] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    stale: bool = False


@dataclass
class History:
    """`open` collects what the latest command does, and joins `done` once that is anything."""

    done: list[Stroke] = field(default_factory=list)
    undone: list[Stroke] = field(default_factory=list)
    open: Stroke | None = None
    joining: bool = False
    restoring: bool = False
