"""The sandbox's commands, and the history that undoes them.
The editor's tools, and which is in hand. None of it is saved."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from components.features import Landmarks
from components.grid import HexPos
from components.messages import Command
from components.rules import Table
from components.rules.art_rules import PropId
from components.rules.schema import Schema
from components.saving import saved_as


class EditorRule(Table):
    """What the map editor draws for its marks."""

    start_prop: PropId | None = Field(None, description="On the start.")


@saved_as("grow")
@dataclass(frozen=True)
class Grow(Command):
    """A child on each free spawn point of this tile."""

    pos: HexPos


@saved_as("grow_frontier")
@dataclass(frozen=True)
class GrowFrontier(Command):
    """A child on every free spawn point of the map."""


@saved_as("paint")
@dataclass(frozen=True)
class Paint(Command):
    """Hexes within `radius` get this terrain or, with None, are erased. With `since`, a stroke goes on from there."""

    pos: HexPos
    terrain: str | None
    radius: int = 0
    since: HexPos | None = None


@saved_as("fill")
@dataclass(frozen=True)
class Fill(Command):
    """The tile's whole patch of one terrain or, on a bare hex, the hole that it is in."""

    pos: HexPos
    terrain: str


@saved_as("place_site")
@dataclass(frozen=True)
class PlaceSite(Command):
    """Placing the site that is there already takes it away. So it is with a state, the start and a mark."""

    pos: HexPos
    site: str


@saved_as("name_site")
@dataclass(frozen=True)
class NameSite(Command):
    """The name is made one line, and cut to the longest that a name may be. It may be empty."""

    pos: HexPos
    name: str


@saved_as("lay_road")
@dataclass(frozen=True)
class LayRoad(Command):
    """The tile gets this kind of road or, with None, loses its road. With `since`, a stroke goes on from there."""

    pos: HexPos
    road: str | None
    since: HexPos | None = None


@saved_as("place_state")
@dataclass(frozen=True)
class PlaceState(Command):
    pos: HexPos
    state: str


@saved_as("place_start")
@dataclass(frozen=True)
class PlaceStart(Command):
    pos: HexPos


@saved_as("place_mark")
@dataclass(frozen=True)
class PlaceMark(Command):
    pos: HexPos
    kind: str


@saved_as("undo")
@dataclass(frozen=True)
class Undo(Command):
    pass


@saved_as("redo")
@dataclass(frozen=True)
class Redo(Command):
    pass


@dataclass(frozen=True)
class MarksChanged:
    """An event: the start or a numbered mark was placed or taken away."""


@dataclass(frozen=True)
class PaintedOver:
    """An event: a grown tile was painted with its own terrain. It looks the same, but counts as paint now."""

    pos: HexPos


@dataclass(frozen=True)
class RegrowthDue:
    pass


@saved_as("stroke")
@dataclass(frozen=True, eq=False)
class Stroke:
    """What undoing, or redoing, brings back.

    `cells` has (q, r, terrain, wild, traces) for each hex, with the Journal's numbers for terrains and -1 for no tile.
    Its last column is a place in `traces`, which has what the land's changes had left there, or -1 for no difference.
    `steps`, `tiles` and `reloads` are how many of each there were. An `automatic` stroke is a turn's or a tick's.
    """

    # So a save need not copy it.
    never_changes: ClassVar[bool] = True

    landmarks: Landmarks
    steps: int
    tiles: int
    reloads: int
    cells: NDArray[np.int32] = field(default_factory=lambda: np.empty((0, 5), np.int32))
    traces: tuple[tuple[object, ...], ...] = ()
    turn: int | None = None
    parts: dict[HexPos, tuple[object, ...]] = field(default_factory=dict)
    automatic: bool = False


@saved_as("history")
@dataclass
class History:
    """`open` stands for the latest command, and joins `done` once that has changed anything."""

    done: list[Stroke] = field(default_factory=list)
    undone: list[Stroke] = field(default_factory=list)
    open: Stroke | None = None
    joining: bool = False
    restoring: bool = False
    reloads: int = 0


TOOLS = {
    "grow": "Click a tile, and a child grows on each free side.",
    "brush": "Drag to paint. The right button pans, and a right click picks.",
    "fill": "Click a patch of one terrain, or a closed hole.",
    "erase": "Drag to take tiles away. The right button pans.",
    "pick": "Click a tile to take up its terrain.",
    "site": "Click to place it, and again to take it away.",
    "start": "Click where the party sets out.",
    "state": "Click to lay it on a tile, and again to take it off.",
    "road": "Drag to lay a road, or to take one away. The right button pans.",
    "name": "Click a site, and type its name.",
}
MAX_BRUSH_RADIUS = 8
_ORIGIN = HexPos(0, 0)
# The tables of the rules from which the hand holds an entry.
PALETTE_TABLES = ("terrain", "site", "state", "road")
BRUSH_TOOLS = ("brush", "erase")
DRAGGING_TOOLS = (*BRUSH_TOOLS, "road")


def tool_hints(schema: Schema) -> dict[str, str]:
    """Each tool with its hint. Every kind of mark has one, after the start's, as their keys are."""
    tools, place = list(TOOLS.items()), list(TOOLS).index("start") + 1
    return dict([*tools[:place], *((kind, mark.hint) for kind, mark in schema.marks.items()), *tools[place:]])


@dataclass(frozen=True)
class PickPaletteEntry:
    """An entry of the palette."""

    key: str


@dataclass
class ToolSelection:
    tool: str = "grow"
    terrain: str = ""
    site: str = ""
    state: str = ""
    road: str = ""
    removes_roads: bool = False
    radius: int = 0
    last: HexPos | None = None


@dataclass
class NameDraft:
    """The name that is being typed, for the site of this kind on this hex."""

    pos: HexPos = _ORIGIN
    site: str = ""
    text: str = ""


@dataclass(frozen=True)
class ClearName:
    pass


@dataclass(frozen=True)
class KeepName:
    pass
