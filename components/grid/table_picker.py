"""Conversion from pixels to hexes with integers and a look-up table, as in Amit Patel's 1996 note.

The code is written for flat hexes, where `across` is x and `along` is y. For pointy hexes the two are swapped.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from components.grid.hexpos import HexPos
from components.grid.layout import Layout, Point


class LookupBox(NamedTuple):
    """One of the rectangles into which a `TablePicker` cuts the plane, in pixels. The debug diagram draws it."""

    corners: list[Point]
    slanted_edge: tuple[Point, Point]
    """The two ends of the hex edge that crosses the box."""


class TablePicker:
    """A picker that finds the hex under a pixel, using only integer arithmetic and a look-up table.

    `Layout.pick` is simpler, and works for any layout. This picker cuts the plane into rectangular boxes, which must be
    a whole number of pixels in size: a flat hex's width must be divisible by 4 and its height even, and the other way
    round for a pointy hex. The layout's origin must be a whole pixel too. Other layouts raise ValueError.

    The plane is cut into boxes that are one column step wide and half a hex high. One slanted hex edge crosses each
    box. `table` gives, for each line of pixels in a box, the last pixel before that edge. The boxes begin `box_start`
    pixels beyond a hex's centre.

    >>> picker = TablePicker(Layout("flat", width=28, height=24))
    >>> picker.table
    (7, 6, 6, 5, 4, 4, 3, 3, 2, 1, 1, 0)
    >>> picker.pick(13, 0), picker.pick(15, 1)
    (HexPos(q=0, r=0), HexPos(q=1, r=0))
    """

    def __init__(self, layout: Layout) -> None:
        self._flat = layout.orientation == "flat"
        tip_to_tip = layout.width if self._flat else layout.height
        side_to_side = layout.height if self._flat else layout.width
        if tip_to_tip % 4 or side_to_side % 2:
            by_four = "width" if self._flat else "height"
            by_two = "height" if self._flat else "width"
            raise ValueError(
                f"the table picker needs whole-pixel boxes: a {layout.orientation} hex's {by_four} must "
                f"be divisible by 4 and its {by_two} even, not {layout.width} by {layout.height}"
            )
        if any(value % 1 for value in layout.origin):
            raise ValueError(f"the table picker needs a whole-pixel origin, not {layout.origin}")
        self._slant_width = int(tip_to_tip) // 4
        self._box_width = 3 * self._slant_width
        self._box_height = int(side_to_side) // 2
        # Each look-up box begins one pixel before the slanted hex edge in it, so that no table entry is negative.
        self.box_start = self._slant_width - 1
        across, along = map(int, layout.origin if self._flat else layout.origin[::-1])
        # (_left, _bottom) is the bottom left pixel of the look-up box in column 0 and half-row 0.
        self._left = across + self.box_start
        self._bottom = along
        self.table = tuple(
            (self._slant_width * (2 * (self._box_height - line) - 1) + self._box_height) // (2 * self._box_height)
            for line in range(self._box_height)
        )
        # The slanted hex edge leans the other way in boxes where `column + half_row` is odd, so those boxes use the
        # table reversed.
        self._tables_by_parity = (self.table, self.table[::-1])

    def pick(self, px: int, py: int) -> HexPos:
        """Returns the hex that contains the centre of a pixel, which is the point (px + 0.5, py + 0.5)."""
        across, along = (px, py) if self._flat else (py, px)
        column, inset = divmod(across - self._left, self._box_width)
        half_row, line = divmod(along - self._bottom, self._box_height)
        parity = (column + half_row) & 1
        if inset > self._tables_by_parity[parity][line]:
            column += 1
        row = (half_row + 1 - column) // 2
        return HexPos(column, row) if self._flat else HexPos(row, column)

    def pick_many(self, pxs: ArrayLike, pys: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Does what `pick` does for integer arrays of x and y. Returns an array of q and an array of r."""
        xs = np.asarray(pxs).astype(np.int64, casting="same_kind")
        ys = np.asarray(pys).astype(np.int64, casting="same_kind")
        across, along = (xs, ys) if self._flat else (ys, xs)
        if self._bottom:
            along = along - self._bottom
        column, inset = np.divmod(across - self._left, self._box_width)
        half_row, line = np.divmod(along, self._box_height)
        is_past_edge = inset > np.array(self._tables_by_parity)[(column + half_row) & 1, line]
        column = column + is_past_edge
        row = (half_row + 1 - column) // 2
        return (column, row) if self._flat else (row, column)

    def box(self, px: int, py: int) -> LookupBox:
        """Returns the rectangle of the look-up grid that contains this pixel, with the hex edge that crosses it."""
        across, along = (px, py) if self._flat else (py, px)
        column = (across - self._left) // self._box_width
        half_row = (along - self._bottom) // self._box_height
        left = self._left + column * self._box_width
        bottom = self._bottom + half_row * self._box_height
        right = left + self._box_width
        top = bottom + self._box_height
        edge_at_top = left + 1
        edge_at_bottom = left + 1 + self._slant_width
        if (column + half_row) & 1:
            edge_at_top, edge_at_bottom = edge_at_bottom, edge_at_top
        corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
        slanted_edge = self._to_point(edge_at_bottom, bottom), self._to_point(edge_at_top, top)
        return LookupBox([self._to_point(*corner) for corner in corners], slanted_edge)

    def _to_point(self, across: float, along: float) -> Point:
        """Converts the picker's own axes to (x, y). They are (x, y) for flat hexes, and (y, x) for pointy hexes."""
        return (float(across), float(along)) if self._flat else (along, across)
