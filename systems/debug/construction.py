"""The hovered tile, step by step: circle, corners, edges, midpoints, spawn points."""

import math
from collections.abc import Iterator
from typing import get_args

from components.grid import Layout, OffsetLayout
from components.ui.looks import Line
from components.ui.view_state import Hover
from components.ui.widgets import Panel, Swatch, facts, row
from systems import resource, tile_at
from systems.debug.diagrams import diagram_panel, showing

_LEGEND = {
    "circle": "Circle",
    "corner": "Corners, every 60°",
    "edge": "Edges",
    "midpoint": "Midpoints",
    "free": "Free spawn points",
    "taken": "Taken spawn points",
}


def shapes() -> Iterator[Line]:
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


def panel() -> Panel | None:
    if not showing("construction"):
        return None
    if (pos := resource(Hover).tile) is None:
        return diagram_panel("Construction", "Point at a tile.")
    offsets = [(name, "column {}, row {}".format(*pos.to_offset(name))) for name in get_args(OffsetLayout)]
    legend = [row(Swatch(color), text) for color, text in _LEGEND.items()]
    return diagram_panel("Construction", facts(("axial", f"q {pos.q}, r {pos.r}"), *offsets), *legend)


def _outlined(line: Line) -> tuple[Line, Line]:
    return Line(line.points, "ink", line.width + 2.5, line.closed), line
