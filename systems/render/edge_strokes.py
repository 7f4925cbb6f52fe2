"""What lies along a tile's sides, as strokes. The tile on the other side makes the very same ones."""

from random import Random

from components import HexPos
from components.grid import Layout, Point
from systems import edge_between, rules
from systems.render.brushes import coated
from systems.render.river_strokes import Stroke

# In world pixels.
_RADIUS = 13
_HEIGHT = 14
_LUMPS = 8
# Over the layers of rivers and roads.
_LAYER = 10


def edges_of(pos: HexPos) -> dict[int, str]:
    found = (edge_between(pos, near) for near in pos.neighbors()) if rules().edge else ()
    return {side: name for side, name in enumerate(found) if name}


def edge_strokes(pos: HexPos, side: int, color: str, layout: Layout) -> list[Stroke]:
    """A row of lumps, which passes for rock, a wall or a hedge by its colour."""
    rng, strokes = Random(str(sorted((pos, pos.neighbors()[side])))), []
    for x, y in _along(side, layout, [lump / (_LUMPS - 1) for lump in range(_LUMPS)]):
        x, y, radius = x + rng.uniform(-3, 3), y + rng.uniform(-3, 3), _RADIUS * rng.uniform(0.8, 1.2)
        height, lean, light = _HEIGHT * rng.uniform(0.6, 1.2), rng.uniform(-4, 4), rng.uniform(0.88, 1.1)
        for layer, (foot, top, share, shade) in enumerate(
            [(-9, 0, 1.1, 0.5), (-4, height, 1, 0.78), (height, height, 0.8, 1.12)]
        ):
            red, green, blue = (min(1, channel * shade * light) for channel in coated(color, None))
            strokes.append(Stroke(x, y + foot, x + lean, y + top, radius * share, red, green, blue, _LAYER + layer))
    return strokes


def posts_along(side: int, layout: Layout) -> list[Point]:
    """Where an edge's props stand."""
    return _along(side, layout, [1 / 6, 1 / 2, 5 / 6])


def _along(side: int, layout: Layout, shares: list[float]) -> list[Point]:
    (ax, ay), (bx, by) = sorted(layout.edges(HexPos(0, 0))[side])
    return [(ax + (bx - ax) * share, ay + (by - ay) * share) for share in shares]
