"""The height at which the land is drawn. The renderer, overlays and picking all use it, so that they agree."""

from collections.abc import Callable

from components import HexPos, Layout, Place, Sprite
from components.grid import Point
from components.grid.borders import hexes_of
from systems.core.esper_internals import components_by_type
from systems.core.resources import resource
from systems.core.tiles import Tiles
from systems.terrain.tile_access import is_known

# One step of a terrain's `height` raises its tiles by this many world pixels.
HEIGHT_STEP = 12
# The side of a tile reaches down to this height, in steps, unless another tile hides it.
FLOOR_LEVEL = -3


def lift_at(pos: HexPos) -> int:
    """Returns by how many world pixels a hex is drawn above level ground. An unknown hex is level."""
    height: int = components_by_type(resource(Tiles).at[pos])[Sprite].height if is_known(pos) else 0
    return HEIGHT_STEP * height


def surface(place: Place | Point) -> Point:
    """Returns the point at which the middle of a hex, an edge or a corner is drawn, including the ground's height.

    The point is (x, y) in world pixels, in which a hex is 240 wide and y is up. An edge or a corner is as high as the
    highest tile that it touches. If `place` is a point already, it is returned as it is. This needs a window's
    `Layout`, so call it only from an overlay, a panel or a view system.
    """
    if not isinstance(place, Place):
        return place
    x, y = resource(Layout).point(place)
    return x, y + max(map(lift_at, hexes_of(place)))


def drawn_corners(pos: HexPos) -> tuple[Point, ...]:
    """Returns the points at which the corners of a hex are drawn, including the ground's height."""
    lift = lift_at(pos)
    return tuple((x, y + lift) for x, y in resource(Layout).corners(pos))


def pick_with_relief(point: Point, pick_level: Callable[[float, float], HexPos]) -> HexPos:
    """Returns the frontmost tile whose top or side is drawn at a point. `pick_level` picks a hex on level ground."""
    x, y = point
    layout = resource(Layout)
    level_hex = pick_level(x, y)
    front_to_back = sorted((layout.center(pos)[1], pos) for pos in level_hex.spiral(1) if is_known(pos))
    for center_y, pos in front_to_back:
        # A tile is drawn as its hex, swept from the floor up to its top. So the point may stand for any y in a range
        # on level ground. If the hex holds any of those, it holds the one nearest to its centre.
        lowest_y = y - lift_at(pos)
        highest_y = y - FLOOR_LEVEL * HEIGHT_STEP
        if pick_level(x, min(max(center_y, lowest_y), highest_y)) == pos:
            return pos
    return level_hex
