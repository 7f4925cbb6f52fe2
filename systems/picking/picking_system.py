"""Finds the hex under the pointer, and turns what was asked for into commands."""

import math

import esper

from components import Command, HexPos
from components.grid import Layout, Point, TablePicker
from components.ui.bindings import Bindings
from components.ui.camera import Camera
from components.ui.settings import Settings
from components.ui.view_state import Controls, Hotspots, Hover, Pointer
from systems import is_known, resource, send


class PickingSystem(esper.Processor):
    """Reads Pointer, Camera, Layout, Settings and Controls. Writes Hover and commands."""

    def process(self, dt: float) -> None:
        pointer, hover = resource(Pointer), resource(Hover)
        on_map = pointer.point if not pointer.over_panel else None
        hover.point = resource(Camera).to_world(*on_map) if on_map else None
        if pointer.cursor and not resource(Hotspots).modal:
            hover.point = resource(Layout).center(pointer.cursor)
        hover.pos = _pick(hover.point) if hover.point else None
        hover.tile = hover.pos if hover.pos and is_known(hover.pos) else None

        for action, point in resource(Controls).intents:
            binding = resource(Bindings).by_name.get(action) if isinstance(action, str) else None
            if isinstance(action, Command):
                send(action)
            elif binding and binding.command:
                send(binding.command)
            elif binding and binding.on_tile and point:
                pos = _pick(point)
                if (is_known(pos) or binding.anywhere) and (command := binding.on_tile(pos)):
                    send(command)


def _pick(point: Point) -> HexPos:
    x, y = point
    if resource(Settings).picker == "table":
        return TablePicker(resource(Layout)).pick(math.floor(x), math.floor(y))
    return resource(Layout).pick(x, y)
