"""The height at which the land is drawn. The renderer, overlays and picking all use it, so that they agree."""

from collections.abc import Callable

from components import HexPos, Layout, Place, Sprite
from components.grid import Point
from components.grid.borders import hexes_of
from systems.core.resources import resource
from systems.view.viewer import shown_tile, viewer_knows

# One step of a terrain's `height` raises its tiles by this many world pixels.
HEIGHT_STEP = 12
# Tiles are drawn as columns, whose sides reach down to this level. It is measured in steps of terrain `height`.
FLOOR_LEVEL = -3


def lift_at(pos: HexPos) -> int:
    """Returns by how many world pixels a hex is drawn above level ground, or 0 if the player has not seen its tile."""
    tile = shown_tile(pos)
    height: int = tile[Sprite].height if tile else 0
    return HEIGHT_STEP * height


def surface(place: Place | Point) -> Point:
    """Returns the point at which the middle of a hex, an edge or a corner is drawn, including the ground's height.

    The point is (x, y) in world pixels, in which a hex is 240 wide and y is up. An edge or a corner is as high as the
    highest tile that it touches. If `place` is a point already, it is returned as it is. This needs a window's
    `Layout`, so call it only from an overlay, a panel, or a system that draws or takes input.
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
    """Returns the hex that is visible at a point, given that a raised tile can hide the tiles behind it.

    `pick_level(x, y)` must return the hex that would be at a point if all ground were level.
    """
    x, y = point
    layout = resource(Layout)
    level_hex = pick_level(x, y)
    front_to_back = sorted((layout.center(pos)[1], pos) for pos in level_hex.spiral(1) if viewer_knows(pos))
    for center_y, pos in front_to_back:
        # A tile is drawn as a column: its hexagon, stretched from the floor up to its height. The point hits the column
        # if the level hexagon holds (x, y') for some y' from `lowest_y` to `highest_y`. It is enough to test the y' in
        # that range that is nearest to the hexagon's centre.
        lowest_y = y - lift_at(pos)
        highest_y = y - FLOOR_LEVEL * HEIGHT_STEP
        if pick_level(x, min(max(center_y, lowest_y), highest_y)) == pos:
            return pos
    return level_hex
