"""Lists of hexes that form a board. For a hexagon use `HexPos.spiral`, and to turn a shape use `HexPos.rotate`."""

from itertools import product

from components.grid.hexpos import HexPos, OffsetLayout

_ORIGIN = HexPos(0, 0)


def rectangle(columns: int, rows: int, layout: OffsetLayout, start: HexPos = _ORIGIN) -> list[HexPos]:
    """Returns a block of `columns` by `rows` hexes in offset coordinates, row by row from the corner `start`.

    >>> [tuple(pos) for pos in rectangle(3, 2, "odd-q")]
    [(0, 0), (1, 0), (2, -1), (0, 1), (1, 1), (2, 0)]
    """
    left, bottom = start.to_offset(layout)
    return [HexPos.from_offset(left + col, bottom + row, layout) for col, row in parallelogram(columns, rows)]


def parallelogram(along_q: int, along_r: int, start: HexPos = _ORIGIN) -> list[HexPos]:
    """Returns a block of `along_q` by `along_r` hexes in axial coordinates, row by row from the corner `start`.

    >>> [tuple(pos) for pos in parallelogram(3, 2)]
    [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 1)]
    """
    return [start + HexPos(q, r) for r, q in product(_side_range(along_r), _side_range(along_q))]


def triangle(size: int, start: HexPos = _ORIGIN) -> list[HexPos]:
    """Returns a triangle with `size` hexes to a side, row by row from the corner `start`.

    Two of the sides run along the q and r axes.

    >>> [tuple(pos) for pos in triangle(3)]
    [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (0, 2)]
    """
    return [start + HexPos(q, r) for r in _side_range(size) for q in range(size - r)]


def _side_range(length: int) -> range:
    if length < 0:
        raise ValueError(f"a shape's side is 0 or more hexes long, not {length}")
    return range(length)
