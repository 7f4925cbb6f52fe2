"""The editor's tools, and which is in hand. None of it is saved."""

from dataclasses import dataclass

from components import HexPos
from components.rules import Schema

TOOLS = {
    "grow": "Click a tile, and a child grows on each free side.",
    "brush": "Drag to paint. The right button pans, and a right click picks.",
    "fill": "Click a patch of one terrain, or a closed hole.",
    "erase": "Drag to take tiles away. The right button pans.",
    "pick": "Click a tile to take up its terrain.",
    "site": "Click to place it, and again to take it away.",
    "start": "Click where the party sets out.",
    "state": "Click to lay it on a tile, and again to take it off.",
}
LARGEST_BRUSH = 8
# The tables of the rules from which the hand holds an entry.
PALETTES = ("terrain", "site", "state")
DRAGGING_TOOLS = ("brush", "erase")


def tools_with(schema: Schema) -> dict[str, str]:
    """Each tool with its hint. Every kind of mark has one."""
    return TOOLS | {kind: mark.hint for kind, mark in schema.marks.items()}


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
    radius: int = 0
    last: HexPos | None = None
