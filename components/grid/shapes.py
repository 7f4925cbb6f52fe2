"""Boards of hexes. Each begins at `start` and is listed row by row. A hexagon is `HexPos.spiral`."""

from itertools import product

from components.grid.hexpos import HexPos, OffsetLayout

_ORIGIN = HexPos(0, 0)


def rectangle(columns: int, rows: int, layout: OffsetLayout, start: HexPos = _ORIGIN) -> list[HexPos]:
    """A block of columns and rows in offset coordinates.

    >>> [tuple(pos) for pos in rectangle(3, 2, "odd-q")]
    [(0, 0), (1, 0), (2, -1), (0, 1), (1, 1), (2, 0)]
    """
    left, bottom = start.to_offset(layout)
    return [HexPos.from_offset(left + col, bottom + row, layout) for col, row in parallelogram(columns, rows)]


def parallelogram(along_q: int, along_r: int, start: HexPos = _ORIGIN) -> list[HexPos]:
    """A block in axial coordinates.

    >>> [tuple(pos) for pos in parallelogram(3, 2)]
    [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 1)]
    """
    return [start + HexPos(q, r) for r, q in product(_side(along_r), _side(along_q))]


def triangle(size: int, start: HexPos = _ORIGIN) -> list[HexPos]:
    """A triangle with `size` hexes to a side, two of which run along q and r.

    >>> [tuple(pos) for pos in triangle(3)]
    [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (0, 2)]
    """
    return [start + HexPos(q, r) for r in _side(size) for q in range(size - r)]


def _side(length: int) -> range:
    if length < 0:
        raise ValueError(f"a shape's side is 0 or more hexes long, not {length}")
    return range(length)
