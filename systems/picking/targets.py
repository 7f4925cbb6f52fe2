"""Finds the hex, edge or corner under the pointer."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from components import Camera, HexPos, Hover, Layout, Place
from components.grid import Point, TablePicker
from components.grid.borders import hexes_of
from components.ui.camera import Rect
from components.ui.input import Binding, Bindings
from components.ui.settings import Settings
from components.ui.view_state import Hotspots, Pointer
from systems import resource, surface, viewer_knows
from systems.view.relief import lift_at, pick_with_relief


class Target(NamedTuple):
    """A hex, an edge or a corner that the player points at, with the key binding's function that makes its command."""

    place: Place
    command_for: Callable[[Any], object]


def update_hover(hover: Hover, pointer: Pointer, camera: Camera) -> None:
    """Writes into `hover` what lies under the mouse, or under the keyboard's cursor."""
    hover.layout = resource(Layout)
    hover.point = _world_point(pointer, camera)
    hover.pos = _pick_hex(hover.point) if hover.point else None
    if hover.pos and not pointer.cursor and _is_behind_a_panel(hover.pos):
        hover.point = None
        hover.pos = None
    hover.tile = hover.pos if hover.pos and viewer_knows(hover.pos) else None
    hover.target = hover.tile
    bindings = resource(Bindings)
    if hover.point and _uses_edges_or_corners(bindings):
        click_binding = bindings.for_key("Click")
        nearest = nearest_target(click_binding, hover.point) if click_binding else None
        hover.target = nearest.place if nearest else None


def nearest_target(binding: Binding, point: Point) -> Target | None:
    """Returns the hex, edge or corner nearest to a point of the world, among those that a key binding can act on.

    Returns None if there is none, for example because the player has not seen the tiles there.
    """
    layout = resource(Layout)
    pos = _pick_hex(point)
    # `Layout` assumes level ground, so the height at which the tile is drawn is subtracted from y first.
    x, y = point[0], point[1] - lift_at(pos)
    targets = []
    if binding.on_tile:
        targets.append(Target(pos, binding.on_tile))
    if binding.on_edge:
        targets.append(Target(layout.pick_edge(x, y), binding.on_edge))
    if binding.on_corner:
        targets.append(Target(layout.pick_corner(x, y), binding.on_corner))
    if not binding.anywhere:
        targets = [target for target in targets if any(map(viewer_knows, hexes_of(target.place)))]
    return min(targets, key=lambda target: math.dist(point, surface(target.place)), default=None)


def _pick_hex(point: Point) -> HexPos:
    """Returns the hex that is drawn at a point of the world. The setting `picker` selects one of two algorithms."""
    if resource(Settings).picker == "table":
        table = TablePicker(resource(Layout))
        return pick_with_relief(point, lambda x, y: table.pick(math.floor(x), math.floor(y)))
    return pick_with_relief(point, resource(Layout).pick)


def _world_point(pointer: Pointer, camera: Camera) -> Point | None:
    """Returns the point of the world under the keyboard's cursor or else the mouse, in world pixels.

    Returns None if the mouse is over a panel or outside the window.
    """
    if pointer.cursor and not resource(Hotspots).modal:
        return surface(pointer.cursor)
    return camera.to_world(*pointer.point) if pointer.point and not pointer.over_panel else None


def _uses_edges_or_corners(bindings: Bindings) -> bool:
    return any(binding.on_edge or binding.on_corner for binding in bindings.by_name.values())


def _is_behind_a_panel(pos: HexPos) -> bool:
    """Returns whether a panel overlaps the middle of a hex. Too little of such a hex shows to be worth highlighting."""
    camera = resource(Camera)
    middle = Rect(*(edge / camera.pixel_ratio for edge in camera.middle_of_hex(surface(pos))))
    return any(spot.solid and spot.area.overlaps(middle) for spot in resource(Hotspots).spots)
