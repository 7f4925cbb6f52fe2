"""A line round some hexes."""

from collections.abc import Collection

from components import HexPos, Layout, Line
from systems import resource


def outline(hexes: Collection[HexPos], color: str, width: float, joins: Collection[HexPos] = ()) -> list[Line]:
    """It is left open towards `joins`."""
    inside, layout = {*hexes, *joins}, resource(Layout)
    sides = ((near, edge) for pos in hexes for near, edge in zip(pos.neighbors(), layout.edges(pos), strict=True))
    return [Line(edge, color, width) for near, edge in sides if near not in inside]
