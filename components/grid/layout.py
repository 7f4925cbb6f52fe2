"""Hexes as pixels, and back again by rounding (after Amit Patel's 1996 note)."""

import math
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from components.grid.hexpos import HexPos, round_axial

Orientation = Literal["flat", "pointy"]
Point = tuple[float, float]
Coordinate = TypeVar("Coordinate", float, NDArray[Any])

# Every 60 degrees on a circle, stretched to fill a box of 1 by 1.
_UNIT_CORNERS = {
    "flat": ((0.5, 0), (0.25, 0.5), (-0.25, 0.5), (-0.5, 0), (-0.25, -0.5), (0.25, -0.5)),
    "pointy": ((0.5, 0.25), (0, 0.5), (-0.5, 0.25), (-0.5, -0.25), (0, -0.5), (0.5, -0.25)),
}


@dataclass(frozen=True, slots=True)
class Layout:
    """Where hexes lie in the plane, with y up. A hex is `width` by `height`, and need not be regular.

    >>> layout = Layout("flat", width=28, height=24)
    >>> layout.center(HexPos(1, 0))
    (21.0, 12.0)
    >>> layout.pick(-21, -12)
    HexPos(q=-1, r=0)
    """

    orientation: Orientation
    width: float
    height: float

    def __post_init__(self) -> None:
        if self.orientation not in _UNIT_CORNERS:
            raise ValueError(f"{self.orientation!r} is not an orientation: use 'flat' or 'pointy'")
        if not (0 < self.width < math.inf and 0 < self.height < math.inf):
            raise ValueError(f"a hex needs a positive size, not {self.width} by {self.height}")

    def to_pixels(self, q: Coordinate, r: Coordinate) -> tuple[Coordinate, Coordinate]:
        """The point at fractional axial coordinates: numbers or arrays."""
        if self.orientation == "flat":
            return 0.75 * self.width * q, self.height * (r + q / 2)
        return self.width * (q + r / 2), 0.75 * self.height * r

    def to_axial(self, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate]:
        """The fractional axial coordinates of a point: numbers or arrays."""
        if self.orientation == "flat":
            q = x / (0.75 * self.width)
            return q, y / self.height - q / 2
        r = y / (0.75 * self.height)
        return x / self.width - r / 2, r

    def center(self, pos: HexPos) -> Point:
        return self.to_pixels(pos.q, pos.r)

    def corners(self, pos: HexPos) -> list[Point]:
        """Counter-clockwise from 0 degrees (flat) or 30 degrees (pointy)."""
        x, y = self.center(pos)
        return [(x + dx * self.width, y + dy * self.height) for dx, dy in _UNIT_CORNERS[self.orientation]]

    def edges(self, pos: HexPos) -> list[tuple[Point, Point]]:
        """The two corners of the edge that faces each of `pos.neighbors()`."""
        corners = self.corners(pos)
        first = 0 if self.orientation == "flat" else -1
        return [(corners[side + first], corners[(side + first + 1) % 6]) for side in range(6)]

    def edge_midpoints(self, pos: HexPos) -> list[Point]:
        return [((ax + bx) / 2, (ay + by) / 2) for (ax, ay), (bx, by) in self.edges(pos)]

    def spawn_points(self, pos: HexPos) -> list[Point]:
        """As far beyond each midpoint as that is from the centre: the neighbours' centres.

        >>> Layout("flat", 28, 24).spawn_points(HexPos(0, 0))[0]
        (21.0, 12.0)
        """
        x, y = self.center(pos)
        return [(2 * mid_x - x, 2 * mid_y - y) for mid_x, mid_y in self.edge_midpoints(pos)]

    def pick(self, x: float, y: float) -> HexPos:
        """The hex that holds a point. On an edge, either hex."""
        return round_axial(*self.to_axial(x, y))

    def pick_many(self, xs: ArrayLike, ys: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """`pick` for arrays: (qs, rs)."""
        q, r = self.to_axial(np.asarray(xs, dtype=np.float64), np.asarray(ys, dtype=np.float64))
        if not np.isfinite(q + r).all():
            raise ValueError("a point needs finite coordinates")
        whole_q, whole_r, whole_s = np.rint(q), np.rint(r), np.rint(-q - r)
        moved_q, moved_r, moved_s = abs(whole_q - q), abs(whole_r - r), abs(whole_s + q + r)
        excess = whole_q + whole_r + whole_s
        q_moved_most = (moved_q > moved_r) & (moved_q > moved_s)
        r_moved_most = ~q_moved_most & (moved_r > moved_s)
        return (
            (whole_q - excess * q_moved_most).astype(np.int64),
            (whole_r - excess * r_moved_most).astype(np.int64),
        )
