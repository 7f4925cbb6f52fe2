"""Symmetric field of view."""

from collections.abc import Callable
from functools import lru_cache

from components.grid.hexpos import HexPos


def field_of_view(origin: HexPos, radius: int, blocks: Callable[[HexPos], bool]) -> set[HexPos]:
    """The hexes within `radius` that have a clear line to `origin`, blockers included.

    Only hexes between the two ends can block, and a line along an edge is clear if either side is.
    So whatever you see, sees you.

    >>> seen = field_of_view(HexPos(0, 0), 2, lambda pos: pos == HexPos(1, 0))
    >>> HexPos(1, 0) in seen, HexPos(2, 0) in seen, HexPos(1, 1) in seen
    (True, False, True)
    """
    q, r = origin
    seen = set()
    blockers = 0
    for dq, dr, bit, one_side, other_side in _sight_lines(radius):
        pos = HexPos(q + dq, r + dr)
        if not (blockers & one_side and blockers & other_side):
            seen.add(pos)
        if blocks(pos):
            blockers |= bit
    return seen


@lru_cache(maxsize=16)
def _sight_lines(radius: int) -> list[tuple[int, int, int, int, int]]:
    """Each hex from the centre outwards: its offset, its bit, and the bits on either line to it."""
    center = HexPos(0, 0)
    bits = {pos: 1 << index for index, pos in enumerate(center.spiral(radius))}

    def between(line: list[HexPos]) -> int:
        return sum(bits[pos] for pos in line[1:-1])

    return [
        (pos.q, pos.r, bit, between(center.line_to(pos, 1)), between(center.line_to(pos, -1)))
        for pos, bit in bits.items()
    ]
