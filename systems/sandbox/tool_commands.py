"""What a click or a drag means, with the tool in hand."""

from components import Command, HexPos
from components.sandbox import (
    BRUSH_TOOLS,
    DRAGGING_TOOLS,
    PALETTE_TABLES,
    Fill,
    Grow,
    LayRoad,
    Paint,
    PlaceMark,
    PlaceSite,
    PlaceStart,
    PlaceState,
    ToolSelection,
)
from components.ui.view_state import Pointer
from systems import resource, rules, terrain_at, tile_at
from systems.sandbox.name_page import begin_naming


def table_in_hand() -> str:
    """The table of the rules that the palette shows. The Hand holds an entry of each, under the table's name."""
    return tool if (tool := resource(ToolSelection).tool) in PALETTE_TABLES else "terrain"


def palette() -> list[str]:
    return list(rules().named(table_in_hand()))


def in_hand() -> str:
    return str(getattr(resource(ToolSelection), table_in_hand()))


def use(pos: HexPos, since: HexPos | None = None) -> Command | None:
    hand = resource(ToolSelection)
    last, hand.last = hand.last, pos
    if hand.tool == "road":
        # Keys cannot drag, so from one hex to the next they go on with the same road.
        goes_on = resource(Pointer).cursor and last in pos.neighbors()
        lay = LayRoad(pos, None if hand.removes_roads else hand.road, last if goes_on else since)
        return lay if hand.road or hand.removes_roads else None
    if hand.tool in BRUSH_TOOLS:
        return Paint(pos, hand.terrain if hand.tool == "brush" else None, hand.radius, since)
    if hand.tool == "fill":
        return Fill(pos, hand.terrain)
    if tile_at(pos) is None:
        return None
    if hand.tool == "pick":
        return pick_up(pos)
    if hand.tool == "name":
        begin_naming(pos)
        return None
    commands = {
        "grow": Grow(pos),
        "site": PlaceSite(pos, hand.site),
        "state": PlaceState(pos, hand.state),
        "start": PlaceStart(pos),
    }
    return commands.get(hand.tool) or PlaceMark(pos, hand.tool)


def drag(pos: HexPos) -> Command | None:
    hand = resource(ToolSelection)
    return use(pos, hand.last) if hand.tool in DRAGGING_TOOLS and pos != hand.last else None


def pick_up(pos: HexPos) -> Command | None:
    hand = resource(ToolSelection)
    if terrain_at(pos) in rules().terrain:
        hand.terrain, hand.tool = terrain_at(pos), "fill" if hand.tool == "fill" else "brush"
    return None


def take(key: str) -> None:
    hand = resource(ToolSelection)
    if hand.tool in PALETTE_TABLES:
        setattr(hand, hand.tool, key)
        hand.removes_roads = False
    else:
        hand.terrain, hand.tool = key, "fill" if hand.tool == "fill" else "brush"
