"""The editor's tools, and which is in hand. None of it is saved."""

from dataclasses import dataclass

from components import HexPos
from components.rules.schema import Schema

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
LARGEST_BRUSH = 8
_ORIGIN = HexPos(0, 0)
# The tables of the rules from which the hand holds an entry.
PALETTES = ("terrain", "site", "state", "road")
BRUSHES = ("brush", "erase")
DRAGGING_TOOLS = (*BRUSHES, "road")


def tools_with(schema: Schema) -> dict[str, str]:
    """Each tool with its hint. Every kind of mark has one, after the start's, as their keys are."""
    tools, place = list(TOOLS.items()), list(TOOLS).index("start") + 1
    return dict([*tools[:place], *((kind, mark.hint) for kind, mark in schema.marks.items()), *tools[place:]])


@dataclass(frozen=True)
class Take:
    """An entry of the palette."""

    key: str


@dataclass
class Hand:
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
