"""Axial coordinates, and what follows from them alone."""

from __future__ import annotations

from operator import index
from typing import TYPE_CHECKING, Literal, NamedTuple, NoReturn, get_args

if TYPE_CHECKING:
    from components.grid.borders import Corner, Edge

OffsetLayout = Literal["odd-q", "even-q", "odd-r", "even-r"]
DoubledLayout = Literal["double-width", "double-height"]
# A named tuple's own constructor is a Python function, and takes twice as long as this.
_new = tuple.__new__


class HexPos(NamedTuple):
    """A hex in axial coordinates. With `s` they are a cube's, and sum to zero.

    >>> HexPos(2, -1) + HexPos(-3, 0)
    HexPos(q=-1, r=-1)
    """

    q: int
    r: int

    @property
    def s(self) -> int:
        return -self.q - self.r

    def __add__(self, other: HexPos) -> HexPos:  # type: ignore[override]
        return _new(HexPos, (self.q + other.q, self.r + other.r))

    def __radd__(self, other: object) -> NoReturn:
        # A plain tuple on the left would otherwise be joined to this one.
        raise TypeError(f"only a HexPos can be added to a HexPos, not {other!r}")

    def __neg__(self) -> HexPos:
        """The hex opposite this one, across the origin.

        >>> -HexPos(2, -1)
        HexPos(q=-2, r=1)
        """
        return HexPos(-self.q, -self.r)

    def __sub__(self, other: HexPos) -> HexPos:
        return _new(HexPos, (self.q - other.q, self.r - other.r))

    def __mul__(self, factor: int) -> HexPos:  # type: ignore[override]
        times = index(factor)
        return HexPos(self.q * times, self.r * times)

    def __rmul__(self, factor: int) -> HexPos:  # type: ignore[override]
        return self * factor

    def neighbors(self) -> list[HexPos]:
        """The six hexes that share an edge, in the order of `DIRECTIONS`."""
        q, r = self
        return [_new(HexPos, (q + dq, r + dr)) for dq, dr in DIRECTIONS]

    def diagonals(self) -> list[HexPos]:
        """The six hexes that lie straight beyond a corner."""
        return [self + step for step in DIAGONALS]

    def edges(self) -> list[Edge]:
        """The edge shared with each of `neighbors()`."""
        from components.grid.borders import Edge  # That module is built on this one.

        return [Edge((self, near)) for near in self.neighbors()]

    def corners(self) -> list[Corner]:
        """The six corners, counter-clockwise. Corner n is where edges n and n + 1 meet."""
        from components.grid.borders import Corner

        near = self.neighbors()
        return [Corner((self, near[side], near[(side + 1) % 6])) for side in range(6)]

    def distance(self, other: HexPos) -> int:
        """The number of steps to `other`.

        >>> HexPos(0, 0).distance(HexPos(3, -1))
        3
        """
        dq, dr = self.q - other.q, self.r - other.r
        return (abs(dq) + abs(dr) + abs(dq + dr)) // 2

    def direction_to(self, other: HexPos) -> int:
        """The side, 0 to 5, that faces `other`. Straight beyond corner n, it is side n.

        >>> DIRECTIONS[HexPos(0, 0).direction_to(HexPos(-5, 1))]
        HexPos(q=-1, r=0)
        """
        if other == self:
            raise ValueError(f"there is no direction from {self} to itself")
        way = other - self
        # The greatest dot product has the least angle, and the cross product settles a tie.
        scores = [(q * way.q + r * way.r - (q + r) * way.s, q * way.r - r * way.q) for q, r in DIRECTIONS]
        return scores.index(max(scores))

    def line_to(self, other: HexPos, lean: Literal[1, -1] = 1) -> list[HexPos]:
        """The hexes under a straight line, both ends included.

        Where the line runs along an edge, `lean` chooses the side: the same one from either end.

        >>> [tuple(pos) for pos in HexPos(0, 0).line_to(HexPos(3, -1))]
        [(0, 0), (1, 0), (2, -1), (3, -1)]
        """
        steps = self.distance(other)
        dq, dr = other - self
        return [self] + [
            self + round_axial(dq * step / steps + lean * 1e-7, dr * step / steps + lean * 2e-7)
            for step in range(1, steps + 1)
        ]

    def ring(self, radius: int) -> list[HexPos]:
        """The hexes exactly `radius` away, counter-clockwise.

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
        """The hexes within `radius`, from the centre outwards."""
        return [pos for distance in range(radius + 1) for pos in self.ring(distance)]

    def rotate(self, sixths: int, center: HexPos | None = None) -> HexPos:
        """Turn counter-clockwise about `center` (the origin), 60 degrees at a time.

        >>> HexPos(2, 0).rotate(1)
        HexPos(q=0, r=2)
        """
        center = center or _ORIGIN
        q, r = self - center
        for _ in range(sixths % 6):
            q, r = -r, q + r
        return center + HexPos(q, r)

    def reflect(self, axis: Literal["q", "r", "s"], center: HexPos | None = None) -> HexPos:
        """Mirror about `center` (the origin), keeping the named coordinate and swapping the other two.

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
        """(column, row) in a grid whose odd or even columns (q) or rows (r) are pushed on by half a hex.

        >>> HexPos(-1, 0).to_offset("odd-q")
        (-1, -1)
        """
        col_shift, row_shift = _offset_shift(self.q, self.r, layout)
        return self.q + col_shift, self.r + row_shift

    @classmethod
    def from_offset(cls, col: int, row: int, layout: OffsetLayout) -> HexPos:
        col_shift, row_shift = _offset_shift(col, row, layout)
        return cls(col - col_shift, row - row_shift)

    def to_doubled(self, layout: DoubledLayout) -> tuple[int, int]:
        """(column, row), counting half hexes across (for pointy hexes) or up (for flat ones).

        >>> HexPos(2, -1).to_doubled("double-width")
        (3, -1)
        """
        q, r = self
        return (2 * q + r, r) if _doubles_width(layout) else (q, 2 * r + q)

    @classmethod
    def from_doubled(cls, col: int, row: int, layout: DoubledLayout) -> HexPos:
        """The reverse of `to_doubled`.

        >>> HexPos.from_doubled(3, -1, "double-width")
        HexPos(q=2, r=-1)
        """
        if (col + row) % 2:
            raise ValueError(f"({col}, {row}) is not a hex: doubled coordinates have an even sum")
        return cls((col - row) // 2, row) if _doubles_width(layout) else cls(col, (row - col) // 2)


_ORIGIN = HexPos(0, 0)

# Both run counter-clockwise, with y up.
DIRECTIONS = (HexPos(1, 0), HexPos(0, 1), HexPos(-1, 1), HexPos(-1, 0), HexPos(0, -1), HexPos(1, -1))
DIAGONALS = (HexPos(1, 1), HexPos(-1, 2), HexPos(-2, 1), HexPos(-1, -1), HexPos(1, -2), HexPos(2, -1))


def round_axial(q: float, r: float) -> HexPos:
    """The hex that holds a fractional position: round all three, and recompute the one that moved most.

    >>> round_axial(0.45, 0.40)
    HexPos(q=1, r=0)
    """
    whole_q, whole_r, whole_s = round(q), round(r), round(-q - r)
    moved_q, moved_r, moved_s = abs(whole_q - q), abs(whole_r - r), abs(whole_s + q + r)
    if moved_q > moved_r and moved_q > moved_s:
        return HexPos(-whole_r - whole_s, whole_r)
    if moved_r > moved_s:
        return HexPos(whole_q, -whole_q - whole_s)
    return HexPos(whole_q, whole_r)


def _doubles_width(layout: DoubledLayout) -> bool:
    if layout not in ("double-width", "double-height"):
        raise ValueError(f"{layout!r} is not a doubled layout: use 'double-width' or 'double-height'")
    return layout == "double-width"


def _offset_shift(across: int, up: int, layout: OffsetLayout) -> tuple[int, int]:
    # Floor division is what keeps negative coordinates right (Jason Goodwin's correction).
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
