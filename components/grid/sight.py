"""Symmetric field of view."""

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from components.grid.hexpos import HexPos

# A hex's offset, its bit, and the bits of whatever could block either line to it.
_SightLine = tuple[int, int, int, int, int]


def field_of_view(
    origin: HexPos,
    radius: int,
    blocks: Callable[[HexPos], bool],
    walls: Callable[[HexPos, HexPos], bool] | None = None,
) -> set[HexPos]:
    """The hexes within `radius` that have a clear line to `origin`, blockers included.

    Only hexes between the two ends can block, and a line along an edge is clear if either side is.
    So whatever you see, sees you.

    >>> seen = field_of_view(HexPos(0, 0), 2, lambda pos: pos == HexPos(1, 0))
    >>> HexPos(1, 0) in seen, HexPos(2, 0) in seen, HexPos(1, 1) in seen
    (True, False, True)

    No line crosses the edge between two neighbours if `walls(a, b)` is true, in either order.

    >>> seen = field_of_view(HexPos(0, 0), 2, lambda pos: False, lambda a, b: (a, b) == ((0, 0), (1, 0)))
    >>> HexPos(1, 0) in seen, HexPos(2, 0) in seen, HexPos(1, 1) in seen
    (False, False, True)
    """
    q, r = origin
    seen = set()
    blockers = 0
    lines, edges = _sight_lines(radius, walls is not None)
    if walls is not None:
        for (near, far), bit in edges.items():
            a, b = HexPos(q + near.q, r + near.r), HexPos(q + far.q, r + far.r)
            if walls(a, b) or walls(b, a):
                blockers |= bit
    for dq, dr, bit, one_side, other_side in lines:
        pos = HexPos(q + dq, r + dr)
        if not (blockers & one_side and blockers & other_side):
            seen.add(pos)
        if blocks(pos):
            blockers |= bit
    return seen


def has_clear_line(
    a: HexPos, b: HexPos, blocks: Callable[[HexPos], bool], walls: Callable[[HexPos, HexPos], bool] | None = None
) -> bool:
    """Whether `b` is in the field of view of `a`, at any radius.

    >>> [has_clear_line(HexPos(0, 0), end, lambda pos: pos == (1, 0)) for end in (HexPos(2, 0), HexPos(1, 1))]
    [False, True]
    """
    lines = ([a + step for step in line] for line in _lines_to(b - a))
    return any(
        not any(map(blocks, line[1:-1])) and not (walls and any(walls(c, d) or walls(d, c) for c, d in pairwise(line)))
        for line in lines
    )


@lru_cache(maxsize=1024)
def _lines_to(end: HexPos) -> set[tuple[HexPos, ...]]:
    return {tuple(HexPos(0, 0).line_to(end, 1)), tuple(HexPos(0, 0).line_to(end, -1))}


@lru_cache(maxsize=32)
def _sight_lines(radius: int, with_edges: bool) -> tuple[list[_SightLine], dict[tuple[HexPos, HexPos], int]]:
    """The lines to each hex from the centre outwards, and the bit of each edge that one of them crosses."""
    center = HexPos(0, 0)
    bits = {pos: 1 << index for index, pos in enumerate(center.spiral(radius))}
    edges: dict[tuple[HexPos, HexPos], int] = {}

    def between(line: list[HexPos]) -> int:
        steps = pairwise(line) if with_edges else ()
        crossed = sum(edges.setdefault(step, 1 << (len(bits) + len(edges))) for step in steps)
        return crossed + sum(bits[pos] for pos in line[1:-1])

    lines = [
        (pos.q, pos.r, bit, between(center.line_to(pos, 1)), between(center.line_to(pos, -1)))
        for pos, bit in bits.items()
    ]
    return lines, edges
