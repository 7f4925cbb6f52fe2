"""Hex geometry. It knows nothing of the game: docs/hex-maths.md is its textbook."""

from components.grid.hexpos import DIAGONALS, DIRECTIONS, HexPos, OffsetLayout, round_axial
from components.grid.layout import Layout, Orientation, Point
from components.grid.paths import find_path, flood, reachable
from components.grid.sight import field_of_view
from components.grid.table_picker import TablePicker

__all__ = [
    "DIAGONALS",
    "DIRECTIONS",
    "HexPos",
    "Layout",
    "OffsetLayout",
    "Orientation",
    "Point",
    "TablePicker",
    "field_of_view",
    "find_path",
    "flood",
    "reachable",
    "round_axial",
]
