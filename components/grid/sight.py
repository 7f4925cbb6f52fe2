"""Field of view and line of sight. Both are symmetric: if A sees B, then B sees A."""

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from components.grid.hexpos import HexPos

# The sight lines from the origin to one hex: (dq, dr, the hex's bit, mask of one line, mask of the other line). Every
# hex and edge is assigned one bit of an integer. A line's mask has the bits of the hexes and edges that could block
# that line. The two lines are the same unless they run exactly along an edge, where one passes on each side.
_SightLine = tuple[int, int, int, int, int]


def field_of_view(
    origin: HexPos,
    radius: int,
    blocks: Callable[[HexPos], bool],
    walls: Callable[[HexPos, HexPos], bool] | None = None,
) -> set[HexPos]:
    """Returns the hexes within `radius` that can be seen from `origin`.

    `blocks(pos)` says whether a hex hides what lies behind it. The blocking hex itself is still seen.
    A line that runs exactly along an edge is clear if it is clear on either side. Sight is therefore symmetric.

    >>> seen = field_of_view(HexPos(0, 0), 2, lambda pos: pos == HexPos(1, 0))
    >>> HexPos(1, 0) in seen, HexPos(2, 0) in seen, HexPos(1, 1) in seen
    (True, False, True)

    `walls(a, b)` says whether a wall stands between two neighbours. The hex behind a wall is not seen. Both
    `walls(a, b)` and `walls(b, a)` are tried, and there is a wall if either is true.

    >>> seen = field_of_view(HexPos(0, 0), 2, lambda pos: False, lambda a, b: (a, b) == ((0, 0), (1, 0)))
    >>> HexPos(1, 0) in seen, HexPos(2, 0) in seen, HexPos(1, 1) in seen
    (False, False, True)
    """
    q, r = origin
    seen = set()
    blockers = 0
    lines, edge_bits = _sight_lines(radius, walls is not None)
    if walls is not None:
        for (near, far), bit in edge_bits.items():
            a = HexPos(q + near.q, r + near.r)
            b = HexPos(q + far.q, r + far.r)
            if walls(a, b) or walls(b, a):
                blockers |= bit
    # The lines run from the centre outwards, so every hex is tested before the hexes that it could hide.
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
    """Returns whether `a` can see `b`, at any distance. `blocks` and `walls` work as in `field_of_view`.

    >>> [has_clear_line(HexPos(0, 0), end, lambda pos: pos == (1, 0)) for end in (HexPos(2, 0), HexPos(1, 1))]
    [False, True]
    """
    for steps in _lines_from_origin(b - a):
        line = [a + step for step in steps]
        if any(map(blocks, line[1:-1])):
            continue
        if walls is None or not any(walls(near, far) or walls(far, near) for near, far in pairwise(line)):
            return True
    return False


@lru_cache(maxsize=1024)
def _lines_from_origin(end: HexPos) -> set[tuple[HexPos, ...]]:
    """Returns the hexes on the line from (0, 0) to `end`. A line along an edge gives two versions, one on each side."""
    return {tuple(HexPos(0, 0).line_to(end, 1)), tuple(HexPos(0, 0).line_to(end, -1))}


@lru_cache(maxsize=32)
def _sight_lines(radius: int, with_edges: bool) -> tuple[list[_SightLine], dict[tuple[HexPos, HexPos], int]]:
    """Returns a _SightLine for each hex within `radius` of (0, 0), nearest first, and the bit of each crossed edge."""
    center = HexPos(0, 0)
    hex_bits = {pos: 1 << index for index, pos in enumerate(center.spiral(radius))}
    edge_bits: dict[tuple[HexPos, HexPos], int] = {}

    def blocker_mask(line: list[HexPos]) -> int:
        """Returns the bits of the hexes between the line's ends and, if `with_edges`, of the edges that it crosses."""
        mask = sum(hex_bits[pos] for pos in line[1:-1])
        if with_edges:
            for step in pairwise(line):
                next_free_bit = 1 << (len(hex_bits) + len(edge_bits))
                mask |= edge_bits.setdefault(step, next_free_bit)
        return mask

    lines = [
        (pos.q, pos.r, bit, blocker_mask(center.line_to(pos, 1)), blocker_mask(center.line_to(pos, -1)))
        for pos, bit in hex_bits.items()
    ]
    return lines, edge_bits
