"""What a click or a drag means, with the tool in hand."""

from components import Command, HexPos
from components.ui.editor_tools import DRAGGING_TOOLS, Hand
from components.world.editing import Fill, Grow, Paint, PlaceMark, PlaceSite, PlaceStart
from systems import resource, rules, terrain_at, tile_at


def palette() -> list[str]:
    return list(rules().site if resource(Hand).tool == "site" else rules().terrain)


def in_hand() -> str:
    hand = resource(Hand)
    return hand.site if hand.tool == "site" else hand.terrain


def use(pos: HexPos, since: HexPos | None = None) -> Command | None:
    hand = resource(Hand)
    hand.last = pos
    if hand.tool in DRAGGING_TOOLS:
        return Paint(pos, hand.terrain if hand.tool == "brush" else None, hand.radius, since)
    if hand.tool == "fill":
        return Fill(pos, hand.terrain)
    if tile_at(pos) is None:
        return None
    if hand.tool == "pick":
        return pick_up(pos)
    commands = {
        "grow": Grow(pos),
        "site": PlaceSite(pos, hand.site),
        "start": PlaceStart(pos),
    }
    return commands.get(hand.tool) or PlaceMark(pos, hand.tool)


def drag(pos: HexPos) -> Command | None:
    hand = resource(Hand)
    return use(pos, hand.last) if hand.tool in DRAGGING_TOOLS and pos != hand.last else None


def pick_up(pos: HexPos) -> Command | None:
    hand = resource(Hand)
    if terrain_at(pos) in rules().terrain:
        hand.terrain, hand.tool = terrain_at(pos), "fill" if hand.tool == "fill" else "brush"
    return None


def take(key: str) -> None:
    hand = resource(Hand)
    if hand.tool == "site":
        hand.site = key
    else:
        hand.terrain, hand.tool = key, "fill" if hand.tool == "fill" else "brush"
