"""Where Tiled draws the middle of an object."""

import cmath
import math

import numpy as np

from components.grid import Point
from game.maps.tiled.documents import Tiled, number, parts
from game.maps.tiled.tilesets import Tile


def middle_of(thing: Tiled, tile: Tile | None) -> Point:
    """Its x and y are an anchor, about which it turns. Here a point is the complex number x + yj."""
    if tile:
        middle = _tile_middle(thing, tile)
    elif shape := next((key for key in ("polygon", "polyline") if thing.get(key)), None):
        points = np.array([complex(number(point, "x"), number(point, "y")) for point in parts(thing, shape)])
        middle = _centroid(points) if shape == "polygon" else _halfway(points)
    else:
        middle = 0 if thing.get("point") else complex(number(thing, "width"), number(thing, "height")) / 2
    middle *= cmath.rect(1, math.radians(number(thing, "rotation")))
    return number(thing, "x") + middle.real, number(thing, "y") + middle.imag


def _tile_middle(thing: Tiled, tile: Tile) -> complex:
    (own_width, own_height), alignment = tile.size, str(tile.tileset.get("objectalignment") or "unspecified")
    width, height = number(thing, "width") or own_width, number(thing, "height") or own_height
    alignment = alignment.replace("unspecified", "bottomleft")
    across = (("left" in alignment) - ("right" in alignment)) / 2 + tile.offset[0] / max(1, own_width)
    down = (("top" in alignment) - ("bottom" in alignment)) / 2 + tile.offset[1] / max(1, own_height)
    return complex(across * width, down * height)


def _centroid(points: np.ndarray) -> complex:
    following = np.roll(points, -1)
    areas = (points.conj() * following).imag
    low, high = complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())
    if areas.sum():
        middle = complex((areas * (points + following)).sum() / (3 * areas.sum()))
        if low.real <= middle.real <= high.real and low.imag <= middle.imag <= high.imag:
            return middle
    # The outline is flat, or crosses itself so that its areas cancel.
    return (low + high) / 2


def _halfway(points: np.ndarray) -> complex:
    along = np.cumsum(abs(np.diff(points, prepend=points[0])))
    return complex(np.interp(along[-1] / 2, along, points))
