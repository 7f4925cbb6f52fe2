"""Conversion between hexes and pixels. Pixels become hexes by cube rounding, as in Amit Patel's 1996 note."""

import math
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from components.grid.borders import Corner, Edge, Place, middle_of
from components.grid.hexpos import HexPos, OffsetLayout, round_axial
from components.grid.shapes import rectangle

Orientation = Literal["flat", "pointy"]
"""Which way up the hexes are: with a flat side at the top, or with a corner at the top."""
Point = tuple[float, float]
"""A position (x, y) in pixels, with y up."""
Coordinate = TypeVar("Coordinate", float, NDArray[Any])

# The default `Layout.origin`. Conversions test `origin is _NO_SHIFT`, and then skip adding the origin.
_NO_SHIFT = (0.0, 0.0)

# The corners of a hex that is centred on (0, 0) and stretched to a width and a height of 1.
_UNIT_CORNERS = {
    "flat": ((0.5, 0), (0.25, 0.5), (-0.25, 0.5), (-0.5, 0), (-0.25, -0.5), (0.25, -0.5)),
    "pointy": ((0.5, 0.25), (0, 0.5), (-0.5, 0.25), (-0.5, -0.25), (0, -0.5), (0.5, -0.25)),
}


@dataclass(frozen=True, slots=True)
class Layout:
    """The size and orientation of hexes in pixels, with methods that convert between hexes and pixels. y points up.

    A hex measures `width` by `height` pixels, and need not be regular. In a window, `resource(Layout)` is the
    layout of the map in world pixels.

    >>> layout = Layout("flat", width=28, height=24)
    >>> layout.center(HexPos(1, 0))
    (21.0, 12.0)
    >>> layout.pick(-21, -12)
    HexPos(q=-1, r=0)

    `origin` is the pixel at the centre of hex (0, 0). Every method adds or subtracts it. To convert an offset between
    two points rather than a position, use a layout without an origin.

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
        origin = tuple(map(float, self.origin)) if any(self.origin) else _NO_SHIFT
        object.__setattr__(self, "origin", origin)

    def to_pixels(self, q: Coordinate, r: Coordinate) -> tuple[Coordinate, Coordinate]:
        """Converts fractional axial coordinates to (x, y) in pixels. Takes numbers or numpy arrays."""
        if self.orientation == "flat":
            x, y = 0.75 * self.width * q, self.height * (r + q / 2)
        else:
            x, y = self.width * (q + r / 2), 0.75 * self.height * r
        return (x, y) if self.origin is _NO_SHIFT else (x + self.origin[0], y + self.origin[1])

    def to_axial(self, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate]:
        """Converts pixels to fractional axial coordinates (q, r). Takes numbers or numpy arrays."""
        if self.origin is not _NO_SHIFT:
            x, y = x - self.origin[0], y - self.origin[1]
        if self.orientation == "flat":
            q = x / (0.75 * self.width)
            return q, y / self.height - q / 2
        r = y / (0.75 * self.height)
        return x / self.width - r / 2, r

    def center(self, pos: HexPos) -> Point:
        """Returns the centre of a hex, in pixels."""
        return self.to_pixels(pos.q, pos.r)

    def point(self, place: Place | Point) -> Point:
        """Returns the middle of a hex, an edge or a corner, in pixels. A `Point` is returned unchanged."""
        return self.to_pixels(*middle_of(place)) if isinstance(place, Place) else place

    def corners(self, pos: HexPos) -> list[Point]:
        """Returns a hex's six corners in pixels, counter-clockwise from 0 degrees (flat) or 30 degrees (pointy).

        For pointy hexes this is the order of `pos.corners()`. For flat hexes the list begins one corner earlier.
        """
        x, y = self.center(pos)
        return [(x + dx * self.width, y + dy * self.height) for dx, dy in _UNIT_CORNERS[self.orientation]]

    def edges(self, pos: HexPos) -> list[tuple[Point, Point]]:
        """Returns the two end points of each edge of a hex, in the order of `pos.neighbors()`."""
        corners = self.corners(pos)
        first = 0 if self.orientation == "flat" else -1
        return [(corners[side + first], corners[(side + first + 1) % 6]) for side in range(6)]

    def edge_midpoints(self, pos: HexPos) -> list[Point]:
        """Returns the middle of each edge of a hex, in the order of `pos.neighbors()`."""
        return [((ax + bx) / 2, (ay + by) / 2) for (ax, ay), (bx, by) in self.edges(pos)]

    def spawn_points(self, pos: HexPos) -> list[Point]:
        """Returns the centres of a hex's six neighbours, which are the points where new tiles can grow.

        Each point is constructed by doubling the step from the hex's centre to the middle of an edge.

        >>> Layout("flat", 28, 24).spawn_points(HexPos(0, 0))[0]
        (21.0, 12.0)
        """
        x, y = self.center(pos)
        return [(2 * mid_x - x, 2 * mid_y - y) for mid_x, mid_y in self.edge_midpoints(pos)]

    def corner_point(self, corner: Corner) -> Point:
        """Returns the position of a corner in pixels, which is the mean of its three hexes' centres.

        >>> Layout("flat", 28, 24).corner_point(HexPos(0, 0).corners()[0])
        (7.0, 12.0)
        """
        return self.point(corner)

    def edge_ends(self, edge: Edge) -> tuple[Point, Point]:
        """Returns the two ends of an edge in pixels, in the order of `edge.corners`.

        >>> Layout("flat", 28, 24).edge_ends(HexPos(0, 0).edges()[0])
        ((14.0, 0.0), (7.0, 12.0))
        """
        start, end = edge.corners
        return self.corner_point(start), self.corner_point(end)

    def edge_midpoint(self, edge: Edge) -> Point:
        """Returns the middle of an edge in pixels, which is halfway between its two hexes' centres.

        >>> Layout("flat", 28, 24).edge_midpoint(HexPos(0, 0).edges()[0])
        (10.5, 6.0)
        """
        return self.point(edge)

    def pick(self, x: float, y: float) -> HexPos:
        """Returns the hex that contains a point in pixels. A point exactly on an edge may give either hex."""
        q, r = self.to_axial(x, y)
        return round_axial(q, r)

    def pick_edge(self, x: float, y: float) -> Edge:
        """Returns the hex edge nearest to a point in pixels. It is always an edge of the hex that contains the point.

        >>> Layout("flat", 28, 24).pick_edge(2, 9).hexes
        (HexPos(q=0, r=0), HexPos(q=0, r=1))
        """
        _require_finite(x, y)
        pos = self.pick(x, y)
        distances = [_distance_to_segment((x, y), *ends) for ends in self.edges(pos)]
        nearest_side = distances.index(min(distances))
        return Edge.between(pos, pos.neighbors()[nearest_side])

    def pick_corner(self, x: float, y: float) -> Corner:
        """Returns the hex corner nearest to a point in pixels. It is always a corner of the hex under the point.

        >>> Layout("flat", 28, 24).pick_corner(2, 9) == HexPos(0, 0).corners()[0]
        True
        """
        _require_finite(x, y)
        return min(self.pick(x, y).corners(), key=lambda corner: math.dist((x, y), self.corner_point(corner)))

    def hexes_touching(self, left: float, bottom: float, right: float, top: float) -> list[HexPos]:
        """Returns the hexes that overlap or just touch a rectangle in pixels, row by row.

        The test uses each hex's true shape, and not its bounding box.

        >>> [tuple(pos) for pos in Layout("flat", 28, 24).hexes_touching(0, 1, 13, 5)]
        [(0, 0), (1, 0)]
        """
        _require_finite(left, bottom, right, top)
        if left > right or bottom > top:
            raise ValueError(f"a rectangle is left, bottom, right, top with y up, not {left, bottom, right, top}")
        # The candidates are the rows and columns of hexes between the rectangle's bottom left and top right, plus a
        # margin of one hex.
        offset: OffsetLayout = "odd-q" if self.orientation == "flat" else "odd-r"
        col, row = self.pick(left, bottom).to_offset(offset)
        last_col, last_row = self.pick(right, top).to_offset(offset)
        start = HexPos.from_offset(col - 1, row - 1, offset)
        candidates = rectangle(last_col - col + 3, last_row - row + 3, offset, start)

        flat = self.orientation == "flat"
        tip_to_tip = self.width if flat else self.height
        side_to_side = self.height if flat else self.width
        touching = []
        for pos in candidates:
            # Only the point of the rectangle that is nearest to the hex's centre needs a test, because a hex is
            # symmetric about both axes. (dx, dy) is that point's distance from the centre.
            x, y = self.center(pos)
            dx = max(left - x, x - right, 0)
            dy = max(bottom - y, y - top, 0)
            to_tip, to_side = (dx, dy) if flat else (dy, dx)
            within_straight_sides = 2 * to_side <= side_to_side
            within_slanted_sides = 2 * to_tip * side_to_side + to_side * tip_to_tip <= tip_to_tip * side_to_side
            if within_straight_sides and within_slanted_sides:
                touching.append(pos)
        return touching

    def pick_many(self, xs: ArrayLike, ys: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Does what `pick` does for arrays of x and y. Returns an array of q and an array of r."""
        q, r = self.to_axial(np.asarray(xs, dtype=np.float64), np.asarray(ys, dtype=np.float64))
        if not np.isfinite(q + r).all():
            raise ValueError("a point needs finite coordinates")
        # The lines below do the cube rounding of `round_axial` on whole arrays.
        whole_q = np.rint(q)
        whole_r = np.rint(r)
        whole_s = np.rint(-q - r)
        error_q = abs(whole_q - q)
        error_r = abs(whole_r - r)
        error_s = abs(whole_s + q + r)
        excess = whole_q + whole_r + whole_s
        q_is_worst = (error_q > error_r) & (error_q > error_s)
        r_is_worst = ~q_is_worst & (error_r > error_s)
        return (whole_q - excess * q_is_worst).astype(np.int64), (whole_r - excess * r_is_worst).astype(np.int64)


def _distance_to_segment(point: Point, start: Point, end: Point) -> float:
    x, y = point[0] - start[0], point[1] - start[1]
    dx, dy = end[0] - start[0], end[1] - start[1]
    # The segment's nearest point lies this fraction of the way from `start` to `end`.
    fraction = min(max((x * dx + y * dy) / (dx * dx + dy * dy), 0), 1)
    return math.hypot(x - fraction * dx, y - fraction * dy)


def _require_finite(*coordinates: float) -> None:
    if not all(map(math.isfinite, coordinates)):
        raise ValueError(f"coordinates must be finite, not {coordinates}")
