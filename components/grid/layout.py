"""Hexes as pixels, and back again by rounding (after Amit Patel's 1996 note)."""

import math
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from components.grid.borders import Corner, Edge, Place, middle_of
from components.grid.hexpos import HexPos, OffsetLayout, round_axial
from components.grid.shapes import rectangle

Orientation = Literal["flat", "pointy"]
Point = tuple[float, float]
Coordinate = TypeVar("Coordinate", float, NDArray[Any])

# Conversions know the default origin by identity, and skip the shift.
_NO_SHIFT = (0.0, 0.0)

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

    `origin` is the centre of hex (0, 0).

    >>> Layout("flat", 28, 24, origin=(100, 50)).center(HexPos(1, 0))
    (121.0, 62.0)
    """

    orientation: Orientation
    width: float
    height: float
    origin: Point = _NO_SHIFT

    def __post_init__(self) -> None:
        if self.orientation not in _UNIT_CORNERS:
            raise ValueError(f"{self.orientation!r} is not an orientation: use 'flat' or 'pointy'")
        if not (0 < self.width < math.inf and 0 < self.height < math.inf):
            raise ValueError(f"a hex needs a positive size, not {self.width} by {self.height}")
        if np.shape(self.origin) != (2,):
            raise ValueError(f"an origin is a point (x, y), not {self.origin!r}")
        _require_finite(*self.origin)
        object.__setattr__(self, "origin", tuple(map(float, self.origin)) if any(self.origin) else _NO_SHIFT)

    def to_pixels(self, q: Coordinate, r: Coordinate) -> tuple[Coordinate, Coordinate]:
        """The point at fractional axial coordinates: numbers or arrays."""
        if self.orientation == "flat":
            x, y = 0.75 * self.width * q, self.height * (r + q / 2)
        else:
            x, y = self.width * (q + r / 2), 0.75 * self.height * r
        return (x, y) if self.origin is _NO_SHIFT else (x + self.origin[0], y + self.origin[1])

    def to_axial(self, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate]:
        """The fractional axial coordinates of a point: numbers or arrays."""
        if self.origin is not _NO_SHIFT:
            x, y = x - self.origin[0], y - self.origin[1]
        if self.orientation == "flat":
            q = x / (0.75 * self.width)
            return q, y / self.height - q / 2
        r = y / (0.75 * self.height)
        return x / self.width - r / 2, r

    def center(self, pos: HexPos) -> Point:
        return self.to_pixels(pos.q, pos.r)

    def point(self, place: Place | Point) -> Point:
        """The middle of a hex, an edge or a corner. A point is left as it is."""
        return self.to_pixels(*middle_of(place)) if isinstance(place, Place) else place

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

    def corner_point(self, corner: Corner) -> Point:
        """Where a corner lies: at the mean of its three hexes' centres.

        >>> Layout("flat", 28, 24).corner_point(HexPos(0, 0).corners()[0])
        (7.0, 12.0)
        """
        xs, ys = zip(*map(self.center, corner.hexes), strict=True)
        return sum(xs) / 3, sum(ys) / 3

    def edge_ends(self, edge: Edge) -> tuple[Point, Point]:
        """Where each of `edge.corners` lies.

        >>> Layout("flat", 28, 24).edge_ends(HexPos(0, 0).edges()[0])
        ((14.0, 0.0), (7.0, 12.0))
        """
        start, end = edge.corners
        return self.corner_point(start), self.corner_point(end)

    def edge_midpoint(self, edge: Edge) -> Point:
        """The middle of an edge: halfway between its two hexes' centres.

        >>> Layout("flat", 28, 24).edge_midpoint(HexPos(0, 0).edges()[0])
        (10.5, 6.0)
        """
        return self.point(edge)

    def pick(self, x: float, y: float) -> HexPos:
        """The hex that holds a point. On an edge, either hex."""
        q, r = self.to_axial(x, y)
        return round_axial(q, r)

    def pick_edge(self, x: float, y: float) -> Edge:
        """The edge nearest to a point, in pixels. It is always one of the picked hex's own.

        >>> Layout("flat", 28, 24).pick_edge(2, 9).hexes
        (HexPos(q=0, r=0), HexPos(q=0, r=1))
        """
        _require_finite(x, y)
        pos = self.pick(x, y)
        gaps = [_distance_to_segment((x, y), *ends) for ends in self.edges(pos)]
        return Edge.between(pos, pos.neighbors()[gaps.index(min(gaps))])

    def pick_corner(self, x: float, y: float) -> Corner:
        """The corner nearest to a point, in pixels. It is always one of the picked hex's own.

        >>> Layout("flat", 28, 24).pick_corner(2, 9) == HexPos(0, 0).corners()[0]
        True
        """
        _require_finite(x, y)
        return min(self.pick(x, y).corners(), key=lambda corner: math.dist((x, y), self.corner_point(corner)))

    def hexes_touching(self, left: float, bottom: float, right: float, top: float) -> list[HexPos]:
        """The hexes that share a point with a rectangle of pixels, if only on their outlines, row by row.

        >>> [tuple(pos) for pos in Layout("flat", 28, 24).hexes_touching(0, 1, 13, 5)]
        [(0, 0), (1, 0)]
        """
        _require_finite(left, bottom, right, top)
        if left > right or bottom > top:
            raise ValueError(f"a rectangle is left, bottom, right, top with y up, not {left, bottom, right, top}")
        flat = self.orientation == "flat"
        long, short = (self.width, self.height) if flat else (self.height, self.width)

        def touches(pos: HexPos) -> bool:
            # A hex is symmetric about both axes, so only the rectangle's nearest point to its centre needs a test.
            x, y = self.center(pos)
            dx, dy = max(left - x, x - right, 0), max(bottom - y, y - top, 0)
            to_tip, to_side = (dx, dy) if flat else (dy, dx)
            return 2 * to_side <= short and 2 * to_tip * short + to_side * long <= long * short

        offset: OffsetLayout = "odd-q" if flat else "odd-r"
        col, row = self.pick(left, bottom).to_offset(offset)
        last_col, last_row = self.pick(right, top).to_offset(offset)
        # Try the block between the hexes at those two corners, and one more hex all round.
        start = HexPos.from_offset(col - 1, row - 1, offset)
        return list(filter(touches, rectangle(last_col - col + 3, last_row - row + 3, offset, start)))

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


def _distance_to_segment(point: Point, start: Point, end: Point) -> float:
    x, y, dx, dy = point[0] - start[0], point[1] - start[1], end[0] - start[0], end[1] - start[1]
    along = min(max((x * dx + y * dy) / (dx * dx + dy * dy), 0), 1)
    return math.hypot(x - along * dx, y - along * dy)


def _require_finite(*coordinates: float) -> None:
    if not all(map(math.isfinite, coordinates)):
        raise ValueError(f"coordinates must be finite, not {coordinates}")
