"""Finds the place under the pointer, and turns what was asked for into commands."""

import math
from collections.abc import Callable
from typing import Any

import esper

from components import Command, Ending, HexPos, Open
from components.grid import Layout, Place, Point, TablePicker
from components.grid.borders import hexes_of
from components.ui.bindings import Binding, Bindings
from components.ui.camera import Camera
from components.ui.menu import END_PAGE
from components.ui.rect import Rect
from components.ui.settings import Settings
from components.ui.view_state import Controls, Hotspots, Hover, Pointer
from systems import has_resource, is_known, resource, send, surface
from systems.core.relief import hex_under, lift_at


class PickingSystem(esper.Processor):
    """Reads Pointer, Camera, Layout, Settings and Controls. Writes Hover and commands, and asks for pages."""

    def process(self, dt: float) -> None:
        pointer, hover, controls, bindings = resource(Pointer), resource(Hover), resource(Controls), resource(Bindings)
        on_map = pointer.point if not pointer.over_panel else None
        hover.point, hover.layout = resource(Camera).to_world(*on_map) if on_map else None, resource(Layout)
        if pointer.cursor and not resource(Hotspots).modal:
            hover.point = surface(pointer.cursor)
        hover.pos = _pick(hover.point) if hover.point else None
        if hover.pos and not pointer.cursor and _is_behind_a_panel(hover.pos):
            hover.point = hover.pos = None
        hover.target = hover.tile = hover.pos if hover.pos and is_known(hover.pos) else None
        if hover.point and any(each.on_edge or each.on_corner for each in bindings.by_name.values()):
            click = bindings.for_key("Click")
            hover.target = aimed[0] if click and (aimed := _aim(click, hover.point)) else None

        for action, point in list(controls.intents):
            binding = bindings.by_name.get(action) if isinstance(action, str) else None
            if isinstance(action, Command) or (binding and binding.command):
                _carry_out(binding.command if binding else action)
            elif binding and point and (aimed := _aim(binding, point)):
                _carry_out(aimed[1](aimed[0]))


def _carry_out(action: object) -> None:
    """What is no command is left for the menus and the view's other systems."""
    for each in action if type(action) is tuple else (action,):
        binding = resource(Bindings).by_name.get(each) if isinstance(each, str) else None
        if binding and binding.command:
            _carry_out(binding.command)
        elif isinstance(each, Command) and not has_resource(Ending):
            send(each)
        elif each is not None:
            resource(Controls).ask(Open(END_PAGE) if isinstance(each, Command) else each)


def _aim(binding: Binding, point: Point) -> tuple[Place, Callable[[Any], object]] | None:
    """Of the tile, edge and corner that a binding takes, the nearest, with its function."""
    layout, pos = resource(Layout), _pick(point)
    level = point[0], point[1] - lift_at(pos)
    offers: list[tuple[Place, Callable[[Any], object]]] = [
        *([(pos, binding.on_tile)] if binding.on_tile else []),
        *([(layout.pick_edge(*level), binding.on_edge)] if binding.on_edge else []),
        *([(layout.pick_corner(*level), binding.on_corner)] if binding.on_corner else []),
    ]
    known = (offer for offer in offers if binding.anywhere or any(map(is_known, hexes_of(offer[0]))))
    return min(known, key=lambda offer: math.dist(point, surface(offer[0])), default=None)


def _pick(point: Point) -> HexPos:
    if resource(Settings).picker == "table":
        table = TablePicker(resource(Layout))
        return hex_under(point, lambda x, y: table.pick(math.floor(x), math.floor(y)))
    return hex_under(point, resource(Layout).pick)


def _is_behind_a_panel(pos: HexPos) -> bool:
    """A sliver of a hex beside a panel is too little to light."""
    camera = resource(Camera)
    middle = Rect(*(edge / camera.pixel_ratio for edge in camera.middle_of_hex(surface(pos))))
    return any(spot.solid and spot.area.overlaps(middle) for spot in resource(Hotspots).spots)
