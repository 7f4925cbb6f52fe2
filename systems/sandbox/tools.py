"""The editor's tools: which is in hand, and what command a click with it means."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import esper

from components import Command, HexPos, Hover, Layout, Tag, TileGrown, Wash
from components.camera import Camera
from components.looks import Figure, Shape
from components.menu import NewGame, Open
from components.sandbox import EditorRule, Fill, Grow, Paint, PlaceBeacon, PlaceSite, PlaceStart
from components.view import Controls, Intent
from components.world import Landmarks, Seed
from systems import inbox, resource, rules, terrain_at, tile_at
from systems.frame.notices import sound
from systems.generation.laying import as_it_stands
from systems.sandbox.painting import LARGEST_BRUSH

TOOLS = {
    "grow": "Click a tile, and a child grows on each free side.",
    "brush": "Drag to paint. The right button pans, and a right click picks.",
    "fill": "Click a patch of one terrain, or a closed hole.",
    "erase": "Drag to take tiles away. The right button pans.",
    "pick": "Click a tile to take up its terrain.",
    "site": "Click to place it, and again to take it away.",
    "start": "Click where the party sets out.",
    "beacon": "Click where they stand, in order.",
}
DRAGGING_TOOLS = ("brush", "erase")


@dataclass(frozen=True)
class Take:
    """An entry of the palette."""

    key: str


@dataclass
class Hand:
    tool: str = "grow"
    terrain: str = ""
    site: str = ""
    radius: int = 0
    last: HexPos | None = None


class ToolSystem(esper.Processor):
    """Reads Controls. Writes the Hand, and asks for pages and for a run on this map."""

    def process(self, dt: float) -> None:
        hand, controls = resource(Hand), resource(Controls)
        hand.terrain = hand.terrain if hand.terrain in rules().terrain else next(iter(rules().terrain))
        hand.site = hand.site if hand.site in rules().site else next(iter(rules().site), "")
        for action, point in list(controls.intents):
            keys = palette()
            if isinstance(action, str) and action.removeprefix("tool ") in TOOLS and action.startswith("tool "):
                hand.tool = action.removeprefix("tool ")
            elif action in ("larger brush", "smaller brush"):
                hand.radius = min(LARGEST_BRUSH, max(0, hand.radius + (1 if action == "larger brush" else -1)))
            elif action in ("next entry", "previous entry") and keys:
                _take(keys[(keys.index(in_hand()) + (1 if action == "next entry" else -1)) % len(keys)])
            elif isinstance(action, Take) and action.key in keys:
                _take(action.key)
            elif action in ("open", "export"):
                controls.intents.append(Intent(Open(str(action)), None))
            elif action == "play":
                controls.intents.append(Intent(_run_from(resource(Layout).pick(*point) if point else None), None))
        controls.drag_paints = hand.tool in DRAGGING_TOOLS
        if hand.tool == "grow" and inbox(TileGrown):
            sound("grow")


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
    if tile_at(pos) is None or hand.tool == "pick":
        return pick_up(pos) if tile_at(pos) else None
    return {"grow": Grow(pos), "site": PlaceSite(pos, hand.site), "start": PlaceStart(pos), "beacon": PlaceBeacon(pos)}[
        hand.tool
    ]


def drag(pos: HexPos) -> Command | None:
    hand = resource(Hand)
    return use(pos, hand.last) if hand.tool in DRAGGING_TOOLS and pos != hand.last else None


def pick_up(pos: HexPos) -> Command | None:
    hand = resource(Hand)
    if terrain_at(pos) in rules().terrain:
        hand.terrain, hand.tool = terrain_at(pos), "fill" if hand.tool == "fill" else "brush"
    return None


def shapes() -> Iterator[Shape]:
    hand, pos, marks, rule = resource(Hand), resource(Hover).pos, resource(Landmarks), rules().table(EditorRule)
    if pos and hand.tool in DRAGGING_TOOLS:
        color = rules().terrain[hand.terrain].color if hand.tool == "brush" else "danger"
        yield Wash(tuple(pos.spiral(hand.radius)), color, 0.55)
    named = [(beacon, rule.beacon_prop, f"Beacon {number}") for number, beacon in enumerate(marks.beacons, 1)]
    for at, prop, name in [*named, *([(marks.start, rule.start_prop, "Start")] if marks.start else [])]:
        x, y = resource(Layout).center(at)
        yield Figure(at, prop or "")
        yield Tag((x, y - resource(Layout).height * 0.3), name, "accent")


def _take(key: str) -> None:
    hand = resource(Hand)
    if hand.tool == "site":
        hand.site = key
    else:
        hand.terrain, hand.tool = key, "fill" if hand.tool == "fill" else "brush"


def _run_from(pointed_at: HexPos | None) -> NewGame:
    """From the hex under the pointer; or else from the start; or else from good ground near the middle of the view."""
    camera, drawn = resource(Camera), as_it_stands()
    marks = replace(
        drawn.landmarks, start=pointed_at or drawn.landmarks.start, center=resource(Layout).pick(camera.x, camera.y)
    )
    return NewGame("expedition", resource(Seed).text, (replace(drawn, landmarks=marks),))
