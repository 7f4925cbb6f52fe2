"""What the editor draws over the map: the brush, the start and the beacons."""

from collections.abc import Iterator

from components import Hover, Layout, Tag, Wash
from components.ui.editor_tools import DRAGGING_TOOLS, Hand
from components.ui.looks import Figure, Shape
from components.world.editing import EditorRule
from components.world.world_state import Landmarks
from systems import resource, rules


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
