"""Axial hex coordinates: neighbours, distances, lines, rings, and conversion to columns and rows."""

from __future__ import annotations

from functools import lru_cache
from operator import index
from typing import TYPE_CHECKING, Literal, NamedTuple, NoReturn, get_args

if TYPE_CHECKING:
    from components.grid.borders import Corner, Edge

OffsetLayout = Literal["odd-q", "even-q", "odd-r", "even-r"]
"""A way to number hexes by column and row. The name says which columns (q) or rows (r) are shifted by half a hex."""
DoubledLayout = Literal["double-width", "double-height"]
"""A way to number hexes in half steps. "double-width" suits pointy hexes, and "double-height" suits flat ones."""

# Hot paths build a HexPos with `_new_tuple(HexPos, (q, r))`, which is twice as fast as `HexPos(q, r)`.
_new_tuple = tuple.__new__


class HexPos(NamedTuple):
    """The position of a hex, in axial coordinates `q` and `r`. As a component, it says where an entity is.

    Positions act as vectors: they can be added, subtracted, negated and multiplied by a whole number.
    Any other product raises TypeError. A hex's sides are numbered 0 to 5, counter-clockwise from the step (1, 0).

    >>> HexPos(2, -1) + HexPos(-3, 0)
    HexPos(q=-1, r=-1)
    """

    q: int
    r: int

    @property
    def s(self) -> int:
        """Returns the third cube coordinate, chosen so that q + r + s is 0."""
        return -self.q - self.r

    def __add__(self, other: HexPos) -> HexPos:  # type: ignore[override]
        return _new_tuple(HexPos, (self.q + other.q, self.r + other.r))

    def __radd__(self, other: object) -> NoReturn:
        # Without this method, `(1, 0) + pos` would concatenate the two tuples.
        raise TypeError(f"only a HexPos can be added to a HexPos, not {other!r}")

    def __neg__(self) -> HexPos:
        """Returns the hex opposite this one, across (0, 0).

        >>> -HexPos(2, -1)
        HexPos(q=-2, r=1)
        """
        return HexPos(-self.q, -self.r)

    def __sub__(self, other: HexPos) -> HexPos:
        return _new_tuple(HexPos, (self.q - other.q, self.r - other.r))

    def __mul__(self, factor: int) -> HexPos:  # type: ignore[override]
        times = index(factor)
        return HexPos(self.q * times, self.r * times)

    def __rmul__(self, factor: int) -> HexPos:  # type: ignore[override]
        return self * factor

    def neighbors(self) -> list[HexPos]:
        """Returns the six hexes that share an edge with this one, in the order of `DIRECTIONS`."""
        q, r = self
        return [_new_tuple(HexPos, (q + dq, r + dr)) for dq, dr in DIRECTIONS]

    def diagonals(self) -> list[HexPos]:
        """Returns the six hexes that lie straight beyond this hex's corners, in the order of `DIAGONALS`."""
        return [self + step for step in DIAGONALS]

    def edges(self) -> list[Edge]:
        """Returns the six edges of this hex, in the order of `neighbors()`."""
        from components.grid.borders import Edge  # Imported here because borders.py imports this module.

        return [Edge((self, neighbor)) for neighbor in self.neighbors()]

    def corners(self) -> list[Corner]:
        """Returns the six corners of this hex, counter-clockwise. Corner n is where edges n and n + 1 meet."""
        from components.grid.borders import Corner

        neighbors = self.neighbors()
        return [Corner((self, neighbors[side], neighbors[(side + 1) % 6])) for side in range(6)]

    def distance(self, other: HexPos) -> int:
        """Returns the number of steps from this hex to `other`.

        >>> HexPos(0, 0).distance(HexPos(3, -1))
        3
        """
        dq, dr = self.q - other.q, self.r - other.r
        return (abs(dq) + abs(dr) + abs(dq + dr)) // 2

    def direction_to(self, other: HexPos) -> int:
        """Returns the side, 0 to 5, that faces `other` at any distance. Raises ValueError if `other` is this hex.

        The result is an index into `DIRECTIONS`, `neighbors()` and `edges()`. If `other` lies exactly between
        sides n and n + 1, the result is n, so the direction back is always the opposite side.

        >>> DIRECTIONS[HexPos(0, 0).direction_to(HexPos(-5, 1))]
        HexPos(q=-1, r=0)
        """
        if other == self:
            raise ValueError(f"there is no direction from {self} to itself")
        offset = other - self
        # The direction that points most nearly at `other` has the greatest dot product with `offset`. If two directions
        # tie, the cross product picks the clockwise one.
        scores = []
        for q, r in DIRECTIONS:
            dot_product = q * offset.q + r * offset.r - (q + r) * offset.s
            cross_product = q * offset.r - r * offset.q
            scores.append((dot_product, cross_product))
        return scores.index(max(scores))

    def line_to(self, other: HexPos, lean: Literal[1, -1] = 1) -> list[HexPos]:
        """Returns the hexes on the straight line from this hex to `other`, both ends included.

        Where the line runs exactly along an edge, `lean` (1 or -1) chooses between the hexes on its two sides.
        With the same `lean`, the line back from `other` has the same hexes.

        >>> [tuple(pos) for pos in HexPos(0, 0).line_to(HexPos(3, -1))]
        [(0, 0), (1, 0), (2, -1), (3, -1)]
        """
        steps = self.distance(other)
        dq, dr = other - self
        # A tiny nudge moves each point of the line off any hex edge, so that no point rounds equally to two hexes.
        nudge_q = lean * 1e-7
        nudge_r = lean * 2e-7
        line = [self]
        for step in range(1, steps + 1):
            line.append(self + round_axial(dq * step / steps + nudge_q, dr * step / steps + nudge_r))
        return line

    def ring(self, radius: int) -> list[HexPos]:
        """Returns the hexes that are exactly `radius` steps away, counter-clockwise.

        >>> len(HexPos(0, 0).ring(2))
        12
        """
        if radius == 0:
            return [self]
        return [
            self + DIRECTIONS[side] * radius + DIRECTIONS[(side + 2) % 6] * step
            for side in range(6)
            for step in range(radius)
        ]

    def spiral(self, radius: int) -> list[HexPos]:
        """Returns the hexes within `radius` steps, which form a hexagon: this hex first, and then ring by ring."""
        q, r = self
        return [_new_tuple(HexPos, (q + dq, r + dr)) for dq, dr in _spiral_offsets(radius)]

    def rotate(self, sixths: int, center: HexPos | None = None) -> HexPos:
        """Returns this position turned counter-clockwise by `sixths` × 60 degrees about `center`, or about (0, 0).

        >>> HexPos(2, 0).rotate(1)
        HexPos(q=0, r=2)
        """
        center = center or _ORIGIN
        q, r = self - center
        for _ in range(sixths % 6):
            q, r = -r, q + r
        return center + HexPos(q, r)

    def reflect(self, axis: Literal["q", "r", "s"], center: HexPos | None = None) -> HexPos:
        """Returns this position mirrored in a line through `center`, or through (0, 0).

        The cube coordinate named by `axis` stays, and the other two are swapped.

        >>> HexPos(1, 2).reflect("q")
        HexPos(q=1, r=-3)
        """
        center = center or _ORIGIN
        pos = self - center
        mirrored = {"q": (pos.q, pos.s), "r": (pos.s, pos.r), "s": (pos.r, pos.q)}
        if axis not in mirrored:
            raise ValueError(f"{axis!r} is not an axis: use 'q', 'r' or 's'")
        return center + HexPos(*mirrored[axis])

    def to_offset(self, layout: OffsetLayout) -> tuple[int, int]:
        """Returns (column, row) in a grid whose odd or even columns (q) or rows (r) are shifted by half a hex.

        >>> HexPos(-1, 0).to_offset("odd-q")
        (-1, -1)
        """
        col_shift, row_shift = _offset_shift(self.q, self.r, layout)
        return self.q + col_shift, self.r + row_shift

    @classmethod
    def from_offset(cls, col: int, row: int, layout: OffsetLayout) -> HexPos:
        """Returns the hex at a column and row in offset coordinates. This is the reverse of `to_offset`."""
        col_shift, row_shift = _offset_shift(col, row, layout)
        return cls(col - col_shift, row - row_shift)

    def to_doubled(self, layout: DoubledLayout) -> tuple[int, int]:
        """Returns (column, row), counting half hexes across ("double-width") or upwards ("double-height").

        >>> HexPos(2, -1).to_doubled("double-width")
        (3, -1)
        """
        q, r = self
        return (2 * q + r, r) if _doubles_width(layout) else (q, 2 * r + q)

    @classmethod
    def from_doubled(cls, col: int, row: int, layout: DoubledLayout) -> HexPos:
        """Returns the hex at a column and row in doubled coordinates. Raises ValueError if their sum is odd.

        >>> HexPos.from_doubled(3, -1, "double-width")
        HexPos(q=2, r=-1)
        """
        if (col + row) % 2:
            raise ValueError(f"({col}, {row}) is not a hex: doubled coordinates have an even sum")
        return cls((col - row) // 2, row) if _doubles_width(layout) else cls(col, (row - col) // 2)


_ORIGIN = HexPos(0, 0)

DIRECTIONS = (HexPos(1, 0), HexPos(0, 1), HexPos(-1, 1), HexPos(-1, 0), HexPos(0, -1), HexPos(1, -1))
"""The steps to a hex's six neighbours, counter-clockwise with y up. A step's index is the number of that side."""
DIAGONALS = (HexPos(1, 1), HexPos(-1, 2), HexPos(-2, 1), HexPos(-1, -1), HexPos(1, -2), HexPos(2, -1))
"""The steps to the six hexes that lie straight beyond a hex's corners, counter-clockwise with y up."""


def round_axial(q: float, r: float) -> HexPos:
    """Returns the hex that contains a point in fractional axial coordinates.

    All three cube coordinates are rounded. The one with the largest rounding error is then recomputed from the
    other two, so that they sum to zero again.

    >>> round_axial(0.45, 0.40)
    HexPos(q=1, r=0)
    """
    whole_q = round(q)
    whole_r = round(r)
    whole_s = round(-q - r)
    error_q = abs(whole_q - q)
    error_r = abs(whole_r - r)
    error_s = abs(whole_s + q + r)
    if error_q > error_r and error_q > error_s:
        return HexPos(-whole_r - whole_s, whole_r)
    if error_r > error_s:
        return HexPos(whole_q, -whole_q - whole_s)
    return HexPos(whole_q, whole_r)


def _doubles_width(layout: DoubledLayout) -> bool:
    if layout not in ("double-width", "double-height"):
        raise ValueError(f"{layout!r} is not a doubled layout: use 'double-width' or 'double-height'")
    return layout == "double-width"


def _offset_shift(across: int, up: int, layout: OffsetLayout) -> tuple[int, int]:
    """Returns what to add to axial coordinates (q, r) to get (column, row)."""
    # The division must round down. Truncating is wrong for negative coordinates, as Jason Goodwin pointed out.
    match layout:
        case "odd-q":
            return 0, across // 2
        case "even-q":
            return 0, (across + 1) // 2
        case "odd-r":
            return up // 2, 0
        case "even-r":
            return (up + 1) // 2, 0
    raise ValueError(f"{layout!r} is not an offset layout: use one of {', '.join(get_args(OffsetLayout))}")


def opposite_side(side: int) -> int:
    """Returns the number of the side that lies across a hex from `side`. Sides are numbered from 0 to 5."""
    return (side + 3) % 6


@lru_cache(maxsize=8)
def _spiral_offsets(radius: int) -> tuple[HexPos, ...]:
    return tuple(pos for distance in range(radius + 1) for pos in _ORIGIN.ring(distance))
