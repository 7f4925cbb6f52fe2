"""Hex geometry: coordinates, edges and corners, pixel layouts, line of sight and pathfinding.

This package knows nothing of the game, so it can be used alone. docs/hex-maths.md explains the maths.
"""

from components.grid.borders import Corner, Edge, Place
from components.grid.hexpos import DIAGONALS, DIRECTIONS, DoubledLayout, HexPos, OffsetLayout, round_axial
from components.grid.layout import Layout, Orientation, Point
from components.grid.paths import find_path, flood, reachable
from components.grid.shapes import parallelogram, rectangle, triangle
from components.grid.sight import field_of_view
from components.grid.table_picker import LookupBox, TablePicker

__all__ = [
    "DIAGONALS",
    "DIRECTIONS",
    "Corner",
    "DoubledLayout",
    "Edge",
    "HexPos",
    "Layout",
    "LookupBox",
    "OffsetLayout",
    "Orientation",
    "Place",
    "Point",
    "TablePicker",
    "field_of_view",
    "find_path",
    "flood",
    "parallelogram",
    "reachable",
    "rectangle",
    "round_axial",
    "triangle",
]
