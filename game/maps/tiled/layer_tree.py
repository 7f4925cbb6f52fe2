"""A Tiled map's layers, with what their groups add to them."""

from collections.abc import Iterator
from typing import NamedTuple

from components.errors import quoted
from components.grid import Point
from game.maps.tiled.documents import Tiled, is_visible, number, parts


class Layer(NamedTuple):
    """`opacity` is 0 if it is hidden."""

    own: Tiled
    opacity: float
    offset: Point

    @property
    def kind(self) -> object:
        return self.own.get("type")

    @property
    def name(self) -> str:
        return quoted(self.own.get("name") or "")


def layers_in(group: Tiled, opacity: float = 1, offset: Point = (0, 0)) -> Iterator[Layer]:
    """From the bottom up."""
    for own in parts(group, "layers"):
        moved = (offset[0] + number(own, "offsetx"), offset[1] + number(own, "offsety"))
        yield (layer := Layer(own, opacity * is_visible(own) * number(own, "opacity", 1), moved))
        yield from layers_in(own, layer.opacity, moved)
