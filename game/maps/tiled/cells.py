"""Tiled's columns and rows, with y down, against the game's hexes, with y up."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from components import HexPos, Layout
from components.grid import Point

Whole = TypeVar("Whole", int, NDArray[np.int64])


@dataclass(frozen=True)
class Cells:
    """`origin` is the hex of cell (0, 0). `side` is Tiled's hexsidelength."""

    flat: bool
    even: bool
    width: int
    height: int
    side: int
    origin: HexPos

    def hex_of(self, col: Whole, row: Whole) -> tuple[Whole, Whole]:
        if self.flat:
            q, r = col, -row + (col + self.even) // 2 - col
        else:
            q, r = col - (row + self.even) // 2 + row, -row
        return q + self.origin.q, r + self.origin.r

    def cell_of(self, q: Whole, r: Whole) -> tuple[Whole, Whole]:
        q, r = q - self.origin.q, r - self.origin.r
        return (q, -r + (q + self.even) // 2 - q) if self.flat else (q + (self.even - r) // 2 + r, -r)

    def center(self, pos: HexPos) -> Point:
        """In Tiled's pixels."""
        x, y = self._layout.center(pos - self.origin)
        return self._first[0] + x, self._first[1] - y

    def pick(self, x: float, y: float) -> HexPos:
        return self._layout.pick(x - self._first[0], self._first[1] - y) + self.origin

    @property
    def _size(self) -> tuple[int, int]:
        """Tiled rounds odd sizes down."""
        return max(2, self.width & ~1), max(2, self.height & ~1)

    @property
    def _layout(self) -> Layout:
        width, height = self._size
        step = ((width if self.flat else height) - self.side) // 2 + self.side
        return Layout("flat", step / 0.75, height) if self.flat else Layout("pointy", width, step / 0.75)

    @property
    def _first(self) -> Point:
        width, height = self._size
        return width / 2 * (1 + (self.even and not self.flat)), height / 2 * (1 + (self.even and self.flat))
