"""The edges and corners of the grid.

An edge or a corner is identified by the hexes that share it. Those are kept sorted, so the same edge or corner
compares equal no matter from which hex it was found.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

from components.grid.hexpos import HexPos


@dataclass(frozen=True, order=True, slots=True)
class Edge:
    """The side that two neighbouring hexes share. As a component, it places an entity on that side.

    `hexes` holds the two in sorted order. Edges are immutable, hashable and sortable.
    Hexes that are not neighbours raise ValueError.

    >>> edge = Edge.between(HexPos(1, 0), HexPos(0, 0))
    >>> edge
    Edge(hexes=(HexPos(q=0, r=0), HexPos(q=1, r=0)))
    >>> edge == HexPos(0, 0).edges()[0] == HexPos(1, 0).edges()[3]
    True
    """

    hexes: tuple[HexPos, HexPos]

    def __post_init__(self) -> None:
        object.__setattr__(self, "hexes", _sorted_neighbors(self.hexes, 2, "an edge"))

    @classmethod
    def between(cls, a: HexPos, b: HexPos) -> Edge:
        """Returns the edge between two neighbouring hexes, which may be given in either order."""
        return cls((a, b))

    @property
    def corners(self) -> tuple[Corner, Corner]:
        """Returns the two ends of this edge, in counter-clockwise order around `hexes[0]`."""
        a, b = self.hexes
        return Corner((a, b, b.rotate(-1, a))), Corner((a, b, b.rotate(1, a)))


@dataclass(frozen=True, order=True, slots=True)
class Corner:
    """The point where three hexes meet. As a component, it places an entity on that point.

    `hexes` holds the three in sorted order. Corners are immutable, hashable and sortable.
    Hexes that are not all neighbours of each other raise ValueError.

    >>> corner = HexPos(0, 0).corners()[0]
    >>> [tuple(pos) for pos in corner.hexes]
    [(0, 0), (0, 1), (1, 0)]
    >>> all(corner in edge.corners for edge in corner.edges)
    True
    """

    hexes: tuple[HexPos, HexPos, HexPos]

    def __post_init__(self) -> None:
        object.__setattr__(self, "hexes", _sorted_neighbors(self.hexes, 3, "a corner"))

    @property
    def edges(self) -> tuple[Edge, Edge, Edge]:
        """Returns the three edges that meet at this corner."""
        a, b, c = self.hexes
        return Edge((a, b)), Edge((a, c)), Edge((b, c))

    def neighbors(self) -> list[Corner]:
        """Returns the three hex corners that are one edge away from this corner, in the order of `edges`.

        >>> corner = HexPos(0, 0).corners()[0]
        >>> [corner in far.neighbors() for far in corner.neighbors()]
        [True, True, True]
        """
        return [end for edge in self.edges for end in edge.corners if end != self]


Place = HexPos | Edge | Corner
"""Anywhere that something can stand on the grid: a hex, an edge or a corner."""


def hexes_of(place: Place) -> tuple[HexPos, ...]:
    """Returns the two hexes of an edge or the three of a corner. If `place` is a hex, returns just that hex."""
    return (place,) if isinstance(place, HexPos) else place.hexes


def middle_of(place: Place) -> tuple[float, float]:
    """Returns the middle of a hex, an edge or a corner, in fractional axial coordinates.

    >>> middle_of(HexPos(2, 1)), middle_of(HexPos(2, 1).edges()[0])
    ((2, 1), (2.5, 1.0))
    """
    if isinstance(place, HexPos):
        return place.q, place.r
    qs, rs = zip(*place.hexes, strict=True)
    return sum(qs) / len(qs), sum(rs) / len(rs)


def _sorted_neighbors(given: tuple[HexPos, ...], count: int, what: str) -> tuple[HexPos, ...]:
    """Sorts the hexes of an edge or a corner, and checks that there are `count` of them and that they all touch."""
    hexes = sorted([pos if type(pos) is HexPos else HexPos(*pos) for pos in given])
    if len(hexes) != count:
        raise ValueError(f"{what} lies between {count} hexes, not {len(hexes)}")
    for a, b in combinations(hexes, 2):
        if a.distance(b) != 1:
            raise ValueError(f"{a} and {b} are not neighbours, so they do not share {what}")
    return tuple(hexes)
