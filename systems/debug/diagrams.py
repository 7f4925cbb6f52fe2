"""Debug diagrams, drawn on the hovered tile: a hex's geometry, and how the hex under a pixel is found."""

import math
from collections.abc import Iterator
from typing import get_args

import esper

from components.grid import Layout, OffsetLayout, Point, TablePicker
from components.ui.looks import Line, Shape, Wash
from components.ui.settings import Settings
from components.ui.view_state import Controls, Hover
from components.ui.widgets import Label, Panel, Swatch, Widget, column, fact_table, row
from systems import resource, viewer_knows

# These are the names of the key bindings that toggle a diagram.
_DIAGRAMS = ("construction", "picking", "explain")
_CIRCLE_POINTS = 60
# The legend of the diagram of a hex's geometry: the name of each theme colour, and what is drawn in that colour.
_CONSTRUCTION_LEGEND = {
    "circle": "Circle",
    "corner": "Corners, every 60°",
    "edge": "Edges",
    "midpoint": "Midpoints",
    "free": "Free spawn points",
    "taken": "Taken spawn points",
}


class DiagramSystem(esper.Processor):
    """Shows or hides a debug diagram when its key is pressed, by setting `Controls.diagram`.

    Only one diagram is shown at a time, because they are all drawn on the hovered tile.
    """

    def process(self, dt: float) -> None:
        controls = resource(Controls)
        for action, _ in controls.intents:
            if action in _DIAGRAMS:
                controls.diagram = None if controls.diagram == action else str(action)


def is_diagram_shown(diagram: str) -> bool:
    return resource(Controls).diagram == diagram


def diagram_panel(title: str, *lines: Widget | str | None, max_width: int = Panel.max_width) -> Panel:
    """Returns a panel with a title and these lines, at the right of the window, to accompany a debug diagram."""
    return Panel(column(Label(title, "title"), *lines), "right", max_width, solid=False, layer=2)


def construction_shapes() -> Iterator[Line]:
    """Yields the diagram of the hovered hex's geometry: its circle, edges, corners, edge midpoints and spawn points.

    The spawn points are the centres of the six neighbouring hexes, where new tiles can grow.
    """
    pos = resource(Hover).tile
    if pos is None or not is_diagram_shown("construction"):
        return
    layout = resource(Layout)
    center = layout.center(pos)
    yield from _with_outline(Line(_circle_through_corners(center, layout), "circle", 2, closed=True))
    yield from _with_outline(Line(tuple(layout.corners(pos)), "edge", 2.5, closed=True))
    for spawn_point, neighbor in zip(layout.spawn_points(pos), pos.neighbors(), strict=True):
        yield Line((center, spawn_point), "guide", 1.2)
        if not viewer_knows(neighbor):
            yield from _with_outline(Line((spawn_point,), "free", 16))
            yield Line((spawn_point,), "ink", 8)
        else:
            yield from _with_outline(Line((spawn_point,), "taken", 9))
    for color, points in (("corner", layout.corners(pos)), ("midpoint", layout.edge_midpoints(pos))):
        for point in points:
            yield from _with_outline(Line((point,), color, 8))


def _circle_through_corners(center: Point, layout: Layout) -> tuple[Point, ...]:
    """Returns points on the circle around a hex. The game's hexes are a little squashed, so it is really an ellipse."""
    is_flat = layout.orientation == "flat"
    x_radius = layout.width / (2 if is_flat else math.sqrt(3))
    y_radius = layout.height / (math.sqrt(3) if is_flat else 2)
    x, y = center
    angles = [math.tau * step / _CIRCLE_POINTS for step in range(_CIRCLE_POINTS)]
    return tuple((x + x_radius * math.cos(angle), y + y_radius * math.sin(angle)) for angle in angles)


def construction_panel() -> Panel | None:
    """Returns a panel with the hovered tile's coordinates and the geometry diagram's legend, or None if it is off."""
    if not is_diagram_shown("construction"):
        return None
    pos = resource(Hover).tile
    if pos is None:
        return diagram_panel("Construction", "Point at a tile.")
    offsets = [(name, "column {}, row {}".format(*pos.to_offset(name))) for name in get_args(OffsetLayout)]
    legend = [row(Swatch(color), text) for color, text in _CONSTRUCTION_LEGEND.items()]
    return diagram_panel("Construction", fact_table(("axial", f"q {pos.q}, r {pos.r}"), *offsets), *legend)


def picking_shapes() -> Iterator[Shape]:
    """Yields a diagram that compares the two algorithms that find the hex under the pointer.

    It shows the hex found by rounding coordinates, the hex found by a lookup table, and the box that the table covers.
    """
    point = resource(Hover).point
    if point is None or not is_diagram_shown("picking"):
        return
    layout = resource(Layout)
    table_picker = TablePicker(layout)
    pixel = _whole_pixel(point)
    rounded_hex = layout.pick(*point)
    box = table_picker.box(*pixel)
    yield Wash((table_picker.pick(*pixel),), "circle", 0.35)
    yield Line(tuple(layout.corners(rounded_hex)), "edge", 2.5, closed=True)
    yield Line((point, layout.center(rounded_hex)), "edge", 1.5)
    yield from _with_outline(Line(tuple(box.corners), "midpoint", 2, closed=True))
    yield Line(box.slanted_edge, "corner", 4)
    yield Line((point,), "edge", 7)


def picking_panel() -> Panel | None:
    """Returns a panel with the pointer's coordinates, and the hex that each of the two picking algorithms finds.

    Returns None while the picking diagram is switched off.
    """
    if not is_diagram_shown("picking"):
        return None
    point = resource(Hover).point
    if point is None:
        return diagram_panel("Picking", "Point at the map.")
    layout = resource(Layout)
    pixel = _whole_pixel(point)
    q, r = layout.to_axial(*point)
    return diagram_panel(
        "Picking",
        fact_table(
            ("pixel", "{}, {}".format(*pixel)),
            ("cube", f"q {q:.2f}, r {r:.2f}, s {-q - r:.2f}"),
            ("rounding", row(Swatch("edge"), "{}, {}".format(*layout.pick(*point)))),
            ("table", row(Swatch("circle"), "{}, {}".format(*TablePicker(layout).pick(*pixel)))),
            ("the mouse uses", resource(Settings).picker),
        ),
        row(Swatch("midpoint"), "The table's box", Swatch("corner"), "Its slanted edge"),
    )


def _with_outline(line: Line) -> tuple[Line, Line]:
    """Returns a slightly wider dark line, and then the line itself. Drawn in that order, they give it an outline."""
    return Line(line.points, "ink", line.width + 2.5, line.closed), line


def _whole_pixel(point: Point) -> tuple[int, int]:
    return math.floor(point[0]), math.floor(point[1])
