"""What the editor draws over the map: the brush, the start and other marks."""

from collections.abc import Iterator

from components import Hover, Layout, Tag, Wash
from components.features import Landmarks
from components.sandbox import BRUSH_TOOLS, EditorRule, ToolSelection
from components.ui.looks import Figure, Shape
from systems import resource, rules


def shapes() -> Iterator[Shape]:
    hand, pos, marks, rule = (
        resource(ToolSelection),
        resource(Hover).pos,
        resource(Landmarks),
        rules().table(EditorRule),
    )
    if pos and hand.tool in BRUSH_TOOLS:
        color = rules().terrain[hand.terrain].color if hand.tool == "brush" else "danger"
        yield Wash(tuple(pos.spiral(hand.radius)), color, 0.55)
    elif pos and hand.tool == "road" and hand.road:
        yield Wash((pos,), "danger" if hand.removes_roads else rules().road[hand.road].color, 0.55)
    for at, text in marks.numbered():
        kind = rules().schema.marks.get(text.rpartition(" ")[0])
        prop, name = kind.prop() if kind else rule.start_prop, text.capitalize()
        yield Figure(at, prop or "")
        yield Tag(at, name, "accent", resource(Layout).height * 0.3)
