"""How high the land is drawn. Whatever is shown on it, and the pointer, must go by the same."""

from collections.abc import Callable

from components import HexPos, Layout, Place, Sprite
from components.grid import Point
from components.grid.borders import hexes_of
from systems.core.esper_internals import components_by_type
from systems.core.resources import resource
from systems.core.tiles import Tiles
from systems.terrain.queries import is_known

# In world pixels: one step of a terrain's height.
HEIGHT_STEP = 12
# In steps: where the side of a tile ends, if nothing stands in front of it.
FLOOR_LEVEL = -3


def lift_at(pos: HexPos) -> int:
    """In world pixels. The unknown is level with the plain."""
    height: int = components_by_type(resource(Tiles).at[pos])[Sprite].height if is_known(pos) else 0
    return HEIGHT_STEP * height


def surface(place: Place | Point) -> Point:
    """Where the middle of a place is drawn, in world pixels. A point is left as it is."""
    if not isinstance(place, Place):
        return place
    x, y = resource(Layout).point(place)
    return x, y + max(map(lift_at, hexes_of(place)))


def drawn_corners(pos: HexPos) -> tuple[Point, ...]:
    """Where the corners of a hex are drawn."""
    lift = lift_at(pos)
    return tuple((x, y + lift) for x, y in resource(Layout).corners(pos))


def pick_with_relief(point: Point, pick: Callable[[float, float], HexPos]) -> HexPos:
    """The foremost tile whose top or side is drawn there. `pick` is a picker for level ground."""
    (x, y), layout = point, resource(Layout)
    level = pick(x, y)
    for middle, pos in sorted((layout.center(pos)[1], pos) for pos in level.spiral(1) if is_known(pos)):
        # A tile is its hex, swept from the floor up to its top. If any of that holds the point, the nearest does.
        if pick(x, min(max(middle, y - lift_at(pos)), y - FLOOR_LEVEL * HEIGHT_STEP)) == pos:
            return pos
    return level
