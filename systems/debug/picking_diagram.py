"""Both pickers at work on the pixel under the pointer."""

import math
from collections.abc import Iterator

from components.grid import Layout, Point, TablePicker
from components.ui.looks import Line, Shape, Wash
from components.ui.settings import Settings
from components.ui.view_state import Hover
from components.ui.widgets import Panel, Swatch, facts, row
from systems import resource
from systems.debug.diagrams import diagram_panel, showing


def shapes() -> Iterator[Shape]:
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
    yield Line(tuple(box.corners), "ink", 4.5, closed=True)
    yield Line(tuple(box.corners), "midpoint", 2, closed=True)
    yield Line(box.slanted_edge, "corner", 4)
    yield Line((point,), "edge", 7)


def panel() -> Panel | None:
    if not showing("picking"):
        return None
    if (point := resource(Hover).point) is None:
        return diagram_panel("Picking", "Point at the map.")
    layout, pixel = resource(Layout), _pixel(point)
    q, r = layout.to_axial(*point)
    return diagram_panel(
        "Picking",
        facts(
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
