"""Diagrams of the hex maths. Only one shows at a time, since they all draw on the hovered tile."""

import math
from collections.abc import Iterator
from typing import get_args

import esper

from components.grid import Layout, OffsetLayout, Point, TablePicker
from components.ui.looks import Line, Shape, Wash
from components.ui.settings import Settings
from components.ui.view_state import Controls, Hover
from components.ui.widgets import Label, Panel, Swatch, Widget, column, fact_table, row
from systems import resource, tile_at

DIAGRAMS = ("construction", "picking", "explain")
_LEGEND = {
    "circle": "Circle",
    "corner": "Corners, every 60°",
    "edge": "Edges",
    "midpoint": "Midpoints",
    "free": "Free spawn points",
    "taken": "Taken spawn points",
}


class DiagramSystem(esper.Processor):
    """Reads the Controls' intents. Writes their `diagram`."""

    def process(self, dt: float) -> None:
        controls = resource(Controls)
        for action, _ in controls.intents:
            if action in DIAGRAMS:
                controls.diagram = None if controls.diagram == action else str(action)


def showing(diagram: str) -> bool:
    return resource(Controls).diagram == diagram


def diagram_panel(title: str, *lines: Widget | str | None, max_width: int = Panel.max_width) -> Panel:
    return Panel(column(Label(title, "title"), *lines), "right", max_width, solid=False, layer=2)


def construction_shapes() -> Iterator[Line]:
    """The hovered tile, step by step: circle, corners, edges, midpoints, spawn points."""
    pos = resource(Hover).tile
    if pos is None or not showing("construction"):
        return
    layout = resource(Layout)
    x, y = center = layout.center(pos)
    across, up = (2, math.sqrt(3)) if layout.orientation == "flat" else (math.sqrt(3), 2)
    angles = [math.tau * step / 60 for step in range(60)]
    circle = tuple((x + layout.width / across * math.cos(a), y + layout.height / up * math.sin(a)) for a in angles)
    yield from _outlined(Line(circle, "circle", 2, closed=True))
    yield from _outlined(Line(tuple(layout.corners(pos)), "edge", 2.5, closed=True))
    for spawn, neighbor in zip(layout.spawn_points(pos), pos.neighbors(), strict=True):
        free = tile_at(neighbor) is None
        yield Line((center, spawn), "guide", 1.2)
        yield from _outlined(Line((spawn,), "free" if free else "taken", 16 if free else 9))
        if free:
            yield Line((spawn,), "ink", 8)
    for color, points in (("corner", layout.corners(pos)), ("midpoint", layout.edge_midpoints(pos))):
        for point in points:
            yield from _outlined(Line((point,), color, 8))


def construction_panel() -> Panel | None:
    if not showing("construction"):
        return None
    if (pos := resource(Hover).tile) is None:
        return diagram_panel("Construction", "Point at a tile.")
    offsets = [(name, "column {}, row {}".format(*pos.to_offset(name))) for name in get_args(OffsetLayout)]
    legend = [row(Swatch(color), text) for color, text in _LEGEND.items()]
    return diagram_panel("Construction", fact_table(("axial", f"q {pos.q}, r {pos.r}"), *offsets), *legend)


def _outlined(line: Line) -> tuple[Line, Line]:
    return Line(line.points, "ink", line.width + 2.5, line.closed), line


def picking_shapes() -> Iterator[Shape]:
    """Both pickers at work on the pixel under the pointer."""
    point = resource(Hover).point
    if point is None or not showing("picking"):
        return
    layout = resource(Layout)
    table, pixel = TablePicker(layout), _pixel(point)
    rounded = layout.pick(*point)
    box = table.box(*pixel)
    yield Wash((table.pick(*pixel),), "circle", 0.35)
    yield Line(tuple(layout.corners(rounded)), "edge", 2.5, closed=True)
    yield Line((point, layout.center(rounded)), "edge", 1.5)
    yield from _outlined(Line(tuple(box.corners), "midpoint", 2, closed=True))
    yield Line(box.slanted_edge, "corner", 4)
    yield Line((point,), "edge", 7)


def picking_panel() -> Panel | None:
    if not showing("picking"):
        return None
    if (point := resource(Hover).point) is None:
        return diagram_panel("Picking", "Point at the map.")
    layout, pixel = resource(Layout), _pixel(point)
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


def _pixel(point: Point) -> tuple[int, int]:
    return math.floor(point[0]), math.floor(point[1])
