"""What lies along a tile's sides, as strokes. The tile on the other side makes the very same ones."""

from itertools import pairwise
from random import Random

from components import HexPos
from components.grid import Layout, Point
from systems import edge_between, rules
from systems.render.brushes import coated
from systems.render.river_strokes import Stroke

# In world pixels.
_RADIUS = 9
_SHADOW_DROP = 9
_ROUGHNESS = 4
_PIECES = 5
# Over the rivers' layers.
_LAYER = 10


def edges_of(pos: HexPos) -> dict[int, str]:
    found = (edge_between(pos, near) for near in pos.neighbors()) if rules().edge else ()
    return {side: name for side, name in enumerate(found) if name}


def edge_strokes(pos: HexPos, side: int, color: str, layout: Layout) -> list[Stroke]:
    rng = Random(str(sorted((pos, pos.neighbors()[side]))))
    first, *middle, last = _along(side, layout, [piece / _PIECES for piece in range(_PIECES + 1)])
    rough = [(x + rng.uniform(-_ROUGHNESS, _ROUGHNESS), y + rng.uniform(-_ROUGHNESS, _ROUGHNESS)) for x, y in middle]
    body = coated(color, None)
    shadow, top = [channel * 0.5 for channel in body], [channel + (1 - channel) * 0.28 for channel in body]
    return [
        Stroke(ax, ay + rise, bx, by + rise, _RADIUS * share, red, green, blue, layer)
        for layer, (rise, share, (red, green, blue)) in enumerate(
            [(-_SHADOW_DROP, 1, shadow), (0, 1, body), (3, 0.4, top)], _LAYER
        )
        for (ax, ay), (bx, by) in pairwise([first, *rough, last])
    ]


def posts_along(side: int, layout: Layout) -> list[Point]:
    """Where an edge's props stand."""
    return _along(side, layout, [1 / 6, 1 / 2, 5 / 6])


def _along(side: int, layout: Layout, shares: list[float]) -> list[Point]:
    (ax, ay), (bx, by) = sorted(layout.edges(HexPos(0, 0))[side])
    return [(ax + (bx - ax) * share, ay + (by - ay) * share) for share in shares]
