"""Pixel to hex with integers only (after Amit Patel's 1996 note)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from components.grid.hexpos import HexPos
from components.grid.layout import Layout, Point


class Box(NamedTuple):
    """The piece of the plane that one look-up covers."""

    corners: list[Point]
    slanted_edge: tuple[Point, Point]


class TablePicker:
    """Cuts the plane into boxes one column step wide and half a hex high, each with one slanted edge.

    `table` says, for each pixel line of a box, which pixel is the last before that edge. A pointy
    layout is a flat one with x and y swapped.

    >>> picker = TablePicker(Layout("flat", width=28, height=24))
    >>> picker.table
    (7, 6, 6, 5, 4, 4, 3, 3, 2, 1, 1, 0)
    >>> picker.pick(13, 0), picker.pick(15, 1)
    (HexPos(q=0, r=0), HexPos(q=1, r=0))
    """

    def __init__(self, layout: Layout) -> None:
        self._flat = layout.orientation == "flat"
        long, short = (layout.width, layout.height) if self._flat else (layout.height, layout.width)
        if long % 4 or short % 2:
            by_four, by_two = ("width", "height") if self._flat else ("height", "width")
            raise ValueError(
                f"the table picker needs whole-pixel boxes: a {layout.orientation} hex's {by_four} must "
                f"be divisible by 4 and its {by_two} even, not {layout.width} by {layout.height}"
            )
        if any(value % 1 for value in layout.origin):
            raise ValueError(f"the table picker needs a whole-pixel origin, not {layout.origin}")
        self._slant, self._lines = int(long) // 4, int(short) // 2
        self._step = 3 * self._slant
        # One pixel before the slant, so that a line's entry is never negative.
        self.box_start = self._slant - 1
        across, along = map(int, layout.origin if self._flat else layout.origin[::-1])
        # Where the box of column 0 and half-row 0 begins.
        self._left, self._bottom = across + self.box_start, along
        self.table = tuple(
            (self._slant * (2 * (self._lines - line) - 1) + self._lines) // (2 * self._lines)
            for line in range(self._lines)
        )
        self._leanings = (self.table, self.table[::-1])

    def pick(self, px: int, py: int) -> HexPos:
        """The hex that holds the centre of a pixel, (px + 0.5, py + 0.5)."""
        across, along = (px, py) if self._flat else (py, px)
        column, inset = divmod(across - self._left, self._step)
        half_row, line = divmod(along - self._bottom, self._lines)
        column += inset > self._leanings[(column + half_row) & 1][line]
        row = (half_row + 1 - column) // 2
        return HexPos(column, row) if self._flat else HexPos(row, column)

    def pick_many(self, pxs: ArrayLike, pys: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """`pick` for arrays of whole pixels: (qs, rs)."""
        xs, ys = (np.asarray(values).astype(np.int64, casting="same_kind") for values in (pxs, pys))
        across, along = (xs, ys) if self._flat else (ys, xs)
        column, inset = np.divmod(across - self._left, self._step)
        half_row, line = np.divmod(along - self._bottom if self._bottom else along, self._lines)
        column = column + (inset > np.array(self._leanings)[(column + half_row) & 1, line])
        row = (half_row + 1 - column) // 2
        return (column, row) if self._flat else (row, column)

    def box(self, px: int, py: int) -> Box:
        """The box that `pick` looks a pixel up in."""
        across, along = (px, py) if self._flat else (py, px)
        column, half_row = (across - self._left) // self._step, (along - self._bottom) // self._lines
        left, bottom = self._left + column * self._step, self._bottom + half_row * self._lines
        right, top = left + self._step, bottom + self._lines
        near, far = left + 1, left + 1 + self._slant
        low, high = (near, far) if (column + half_row) & 1 else (far, near)
        points = [(left, bottom), (right, bottom), (right, top), (left, top), (low, bottom), (high, top)]
        *corners, start, end = ((float(a), float(b)) if self._flat else (b, a) for a, b in points)
        return Box(corners, (start, end))
