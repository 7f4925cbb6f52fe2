"""Hex geometry. It knows nothing of the game: docs/hex-maths.md is its textbook."""

from components.grid.borders import Corner, Edge, Place
from components.grid.hexpos import DIAGONALS, DIRECTIONS, DoubledLayout, HexPos, OffsetLayout, round_axial
from components.grid.layout import Layout, Orientation, Point
from components.grid.paths import find_path, flood, reachable
from components.grid.shapes import parallelogram, rectangle, triangle
from components.grid.sight import field_of_view
from components.grid.table_picker import TablePicker

__all__ = [
    "DIAGONALS",
    "DIRECTIONS",
    "Corner",
    "DoubledLayout",
    "Edge",
    "HexPos",
    "Layout",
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
