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
from components.ui.settings import Settings
from components.ui.view_state import Controls, Hotspots, Hover, Pointer
from systems import has_resource, is_known, resource, send


class PickingSystem(esper.Processor):
    """Reads Pointer, Camera, Layout, Settings and Controls. Writes Hover and commands, and asks for pages."""

    def process(self, dt: float) -> None:
        pointer, hover, controls, bindings = resource(Pointer), resource(Hover), resource(Controls), resource(Bindings)
        on_map = pointer.point if not pointer.over_panel else None
        hover.point, hover.layout = resource(Camera).to_world(*on_map) if on_map else None, resource(Layout)
        if pointer.cursor and not resource(Hotspots).modal:
            hover.point = resource(Layout).center(pointer.cursor)
        hover.pos = _pick(hover.point) if hover.point else None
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
    layout = resource(Layout)
    offers: list[tuple[Place, Callable[[Any], object]]] = [
        *([(_pick(point), binding.on_tile)] if binding.on_tile else []),
        *([(layout.pick_edge(*point), binding.on_edge)] if binding.on_edge else []),
        *([(layout.pick_corner(*point), binding.on_corner)] if binding.on_corner else []),
    ]
    known = (offer for offer in offers if binding.anywhere or any(map(is_known, hexes_of(offer[0]))))
    return min(known, key=lambda offer: math.dist(point, layout.point(offer[0])), default=None)


def _pick(point: Point) -> HexPos:
    x, y = point
    if resource(Settings).picker == "table":
        return TablePicker(resource(Layout)).pick(math.floor(x), math.floor(y))
    return resource(Layout).pick(x, y)
