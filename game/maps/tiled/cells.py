"""Tiled's columns and rows, with y down, against the game's hexes, with y up."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from components import HexPos, Layout
from components.grid import Point

Whole = TypeVar("Whole", int, NDArray[np.int64])
_SAMPLES = 48


@dataclass(frozen=True)
class Cells:
    """`origin` is the hex of cell (0, 0). `side` is Tiled's hexsidelength. `nudge` moves the grid, in pixels."""

    flat: bool
    even: bool
    width: int
    height: int
    side: int
    origin: HexPos
    nudge: Point = (0, 0)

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

    def steps_in(self, offset: Point) -> HexPos:
        """The whole hexes by which an offset in pixels moves a tile."""
        return self._layout.pick(offset[0] - self.nudge[0], self.nudge[1] - offset[1])

    def beyond_steps(self, offset: Point) -> Point:
        """What is left of an offset after its whole hexes."""
        x, y = self._layout.center(self.steps_in(offset))
        return offset[0] - x, offset[1] + y

    @property
    def hex_size(self) -> Point:
        """Of a hex in the game's proportions that tiles this grid. It is centred on its cell."""
        return self._layout.width, self._layout.height

    @cached_property
    def points_in_hex(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """(xs, ys) of points spread evenly over a hex, from its cell's top left."""
        shares = (np.arange(_SAMPLES) + 0.5) / _SAMPLES
        xs, ys = np.meshgrid(shares * self.width, shares * self.height)
        qs, rs = self._layout.pick_many(xs - self.width / 2, ys - self.height / 2)
        inside = (qs == 0) & (rs == 0)
        return xs[inside], ys[inside]

    @cached_property
    def _layout(self) -> Layout:
        step = ((self.width if self.flat else self.height) - self.side) // 2 + self.side
        return Layout("flat", step / 0.75, self.height) if self.flat else Layout("pointy", self.width, step / 0.75)

    @cached_property
    def _first(self) -> Point:
        return (
            self.nudge[0] + self.width / 2 * (1 + (self.even and not self.flat)),
            self.nudge[1] + self.height / 2 * (1 + (self.even and self.flat)),
        )
