"""The map editor's commands, with which a test or a script can edit a map in the mode "sandbox".

The rest of this module is private: the editor's events, its undo history, and its tools.
"""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from components.features import MAX_NAME_LENGTH, Landmarks
from components.grid import HexPos
from components.messages import Command, Undo
from components.rules import PropId, Table
from components.rules.schema import Schema
from components.saving import saved_as
from components.ui.text_field import TextField

__all__ = [
    "Fill",
    "Grow",
    "GrowFrontier",
    "LayRoad",
    "NameSite",
    "Paint",
    "PlaceMark",
    "PlaceSite",
    "PlaceStart",
    "PlaceState",
    "Redo",
    "Undo",
]


class EditorRule(Table):
    """The props (drawings) with which the map editor marks special hexes."""

    start_prop: PropId | None = Field(None, description="The prop that marks the start hex.")


@saved_as("grow")
@dataclass(frozen=True)
class Grow(Command):
    """The command to grow a new tile on each free side of the tile on `pos`."""

    pos: HexPos


@saved_as("grow_frontier")
@dataclass(frozen=True)
class GrowFrontier(Command):
    """The command to grow a new tile on every free hex that borders the map."""


@saved_as("paint")
@dataclass(frozen=True)
class Paint(Command):
    """The command to paint `terrain` on the hexes within `radius` of `pos`, or to erase them if `terrain` is None."""

    pos: HexPos
    terrain: str | None
    radius: int = 0
    since: HexPos | None = None
    """The previous hex of a mouse drag. The line from there is painted too, and one undo reverts the whole drag."""


@saved_as("fill")
@dataclass(frozen=True)
class Fill(Command):
    """The command to flood-fill the patch of one terrain around `pos`, or the enclosed hole if `pos` has no tile."""

    pos: HexPos
    terrain: str


@saved_as("place_site")
@dataclass(frozen=True)
class PlaceSite(Command):
    """The command to put a site on a tile, or to take it away if the tile already has that kind of site."""

    pos: HexPos
    site: str


@saved_as("name_site")
@dataclass(frozen=True)
class NameSite(Command):
    """The command to rename the site on `pos`. The name may be empty. It is cut to one line of 200 characters."""

    pos: HexPos
    name: str


@saved_as("lay_road")
@dataclass(frozen=True)
class LayRoad(Command):
    """The command to give a tile a kind of road, or to remove its road if `road` is None."""

    pos: HexPos
    road: str | None
    since: HexPos | None = None
    """The previous hex of a mouse drag. The road continues from there, and one undo reverts the whole drag."""


@saved_as("place_state")
@dataclass(frozen=True)
class PlaceState(Command):
    """The command to put a tile state, such as "burning", on a tile, or to take it off if the tile already has it."""

    pos: HexPos
    state: str


@saved_as("place_start")
@dataclass(frozen=True)
class PlaceStart(Command):
    """The command to move the map's start to `pos`, or to remove the start if it is there already."""

    pos: HexPos


@saved_as("place_mark")
@dataclass(frozen=True)
class PlaceMark(Command):
    """The command to put a numbered mark (see `app.add_mark`) on `pos`, or to remove it if it is there already."""

    pos: HexPos
    kind: str


@saved_as("redo")
@dataclass(frozen=True)
class Redo(Command):
    """The command to repeat the edit or turn that was last undone."""


@dataclass(frozen=True)
class MarksChanged:
    """This event reports that the map's start hex or one of its numbered marks was placed or removed."""


@dataclass(frozen=True)
class PaintedOver:
    """This event reports that a generated tile was painted with the terrain that it already had.

    The tile looks the same, but a reload of the rules will no longer regenerate it.
    """

    pos: HexPos


@dataclass(frozen=True)
class RegrowthDue:
    """This event reports that an undo or redo restored tiles which grew under older rules, and so must be regrown."""


@saved_as("stroke")
@dataclass(frozen=True, eq=False)
class Stroke:
    """One step of the editor's undo history. It holds the values that undoing or redoing the step will restore."""

    # This flag tells the saving code that a Stroke is never modified, so its array and its dict need not be copied.
    never_changes: ClassVar[bool] = True

    landmarks: Landmarks
    steps: int
    """The value of `Journal.steps` (the number of batches of growth) to restore."""
    tiles: int
    """How many tiles the map had when this undo step was recorded. It scales the size limit of the undo history."""
    reloads: int
    """How often the rules had been reloaded when this undo step was recorded."""
    cells: NDArray[np.int32] = field(default_factory=lambda: np.empty((0, 5), np.int32))
    """A row of (q, r, terrain, wild, traces) for each changed hex.

    `terrain` is an index into the Journal's terrains, or -1 for no tile. `wild` is 1 if the tile had the tag Wild.
    `traces` is an index into the field `traces`, or -1 if the tile's traces did not change.
    """
    traces: tuple[tuple[object, ...], ...] = ()
    """The tiles' States, Reverts and Changed components, as tuples to which the last column of `cells` points."""
    turn: int | None = None
    """The turn number to restore."""
    parts: dict[HexPos, tuple[object, ...]] = field(default_factory=dict)
    """The other components to put back on each tile, such as a Site or a Road."""
    automatic: bool = False
    """True if the end of a turn or a tick made the changes, and not one of the user's edits."""


@saved_as("history")
@dataclass
class History:
    """A resource with the editor's undo and redo stacks."""

    done: list[Stroke] = field(default_factory=list)
    undone: list[Stroke] = field(default_factory=list)
    open: Stroke | None = None
    """The undo step that collects the latest command's changes.

    The step is added to `done` only if the command changed anything.
    """
    joining: bool = False
    """True while further changes are merged into the last undo step of `done`, as they are during a mouse drag."""
    restoring: bool = False
    """True if the latest command is Undo or Redo, whose changes must not be recorded."""
    reloads: int = 0
    """How often the rules have been reloaded."""


# The built-in tools, each with the hint that the editor shows for it.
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
BRUSH_TOOLS = ("brush", "erase")
DRAGGING_TOOLS = (*BRUSH_TOOLS, "road")
MAX_BRUSH_RADIUS = 8
# The rule tables whose entries the palette can show. ToolSelection has a field of the same name for each table.
PALETTE_TABLES = ("terrain", "site", "state", "road")
_ORIGIN = HexPos(0, 0)


def tool_hints(schema: Schema) -> dict[str, str]:
    """Returns the hint of every editor tool, keyed by the tool's name.

    Each kind of numbered mark has a tool of its own. Those tools are listed directly after the tool "start".
    """
    hints = {}
    for tool, hint in TOOLS.items():
        hints[tool] = hint
        if tool == "start":
            hints.update({kind: mark.hint for kind, mark in schema.marks.items()})
    return hints


@dataclass
class ToolSelection:
    """A resource with the editor's current tool, and the chosen terrain, site, tile state and road. It is not saved."""

    tool: str = "grow"
    terrain: str = ""
    site: str = ""
    state: str = ""
    road: str = ""
    removes_roads: bool = False
    radius: int = 0
    last: HexPos | None = None
    """The hex on which the tool was last used, from which a drag continues."""


@dataclass(frozen=True)
class PickPaletteEntry:
    """The action of a button in the editor's palette. `key` is the id of a terrain, a site, a tile state or a road."""

    key: str


@dataclass
class NameDraft:
    """A resource with the `name` that is being typed for the site on `pos`, whose kind is `site`."""

    pos: HexPos = _ORIGIN
    site: str = ""
    name: TextField = field(default_factory=lambda: TextField(MAX_NAME_LENGTH))


@dataclass(frozen=True)
class ClearName:
    """The action of the editor's button that clears the text field in which a site's name is typed."""
