"""Draws the tiles, and outlines the one under the pointer."""

from collections.abc import Iterator

import esper

from components import Camera, HexPos, Hover, Hovered, Line, Menu, Place, Redraw, Shape, Sprite, TileRemoved, Wash
from systems import in_world, inbox, resource, tile_at
from systems.render.map_view import MapView
from systems.view.relief import drawn_corners


class RenderSystem(esper.Processor):
    """Draws the map. It reads only the tiles that are tagged `Redraw`, and `TileRemoved` events.

    `MapView` keeps the map's picture between frames, so a frame costs the same however many tiles there are.
    """

    def __init__(self) -> None:
        self._map = MapView()

    def process(self, dt: float) -> None:
        for tile, (pos, _, _) in esper.get_components(HexPos, Sprite, Redraw):
            self._map.redraw(pos)
            esper.remove_component(tile, Redraw)
        for removed in inbox(TileRemoved):
            self._map.redraw(removed.pos)
        self._map.draw(resource(Camera), dt)


def hover_outline() -> Iterator[Shape]:
    """Highlights the hex, edge or hex corner that a click would hit, or the place that the open menu page is about."""
    hover = resource(Hover)
    menu = resource(Menu)
    if menu.front and isinstance(menu.subject, Place):
        yield Wash((menu.subject,), "accent", 0.4 if isinstance(menu.subject, HexPos) else 1)
    elif hover.target and not isinstance(hover.target, HexPos):
        yield Wash((hover.target,), "hover", 0.9)
    elif hover.pos and not hover.tile and in_world(hover.pos):
        yield Line(drawn_corners(hover.pos), "faint", 2.5, closed=True)
    elif hover.tile and tile_at(hover.tile) is None:
        # The viewer remembers a tile that has since been removed, so no entity can have the tag Hovered.
        yield Line(drawn_corners(hover.tile), "hover", 2.5, closed=True)
    else:
        for _, (pos, _) in esper.get_components(HexPos, Hovered):
            yield Line(drawn_corners(pos), "hover", 2.5, closed=True)
