"""Panels and tags as textures, kept for as long as they stay the same."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from components.camera import Camera
from components.theme import Theme
from components.view import Rect
from components.widgets import Button, Label, Panel
from systems import resource
from systems.frame.pictures import Pictures
from systems.render.gpu import Texture, texture_of
from systems.render.widget_layout import Typesetter
from systems.render.widget_painter import paint_plate

T = TypeVar("T")


class Plate(NamedTuple):
    """A painted panel, with each button's area (from the plate's bottom left) and action."""

    texture: Texture
    buttons: list[tuple[Rect, object]]


class Plates:
    def __init__(self) -> None:
        self._used: dict[Hashable, Any] = {}
        self._unused: dict[Hashable, Any] = {}

    def tag(self, label: Label) -> Texture:
        setter = _typesetter()
        padding = (setter.px(setter.theme.spacing.gap), setter.px(setter.theme.spacing.line_gap / 2))
        return self._kept(
            label, lambda: texture_of(paint_plate(setter.lay_out(label, setter.px(300)), setter, padding))
        )

    def panel(self, panel: Panel, room: int, hovered: object) -> Plate:
        setter = _typesetter()
        pad = setter.px(setter.theme.spacing.padding)
        room = min(room, setter.px(panel.max_width)) - 2 * pad
        block = self._kept((panel, room), lambda: setter.lay_out(panel.content, room))
        top = block.height + pad
        buttons = [
            (Rect(pad + x, top - y - height, pad + x + width, top - y), widget.action)
            for widget, x, y, width, height in block.pieces
            if isinstance(widget, Button)
        ]
        hovered = hovered if any(action == hovered for _, action in buttons) else None
        texture = self._kept(
            (panel, room, hovered), lambda: texture_of(paint_plate(block, setter, (pad, pad), hovered))
        )
        return Plate(texture, buttons)

    def forget_unused(self) -> None:
        """Call once a frame."""
        self._unused, self._used = self._used, {}

    def _kept(self, key: Hashable, make: Callable[[], T]) -> T:
        key = (key, _typesetter().scale, resource(Pictures))
        kept: T = self._unused.get(key) or self._used.get(key) or make()
        self._used[key] = kept
        return kept


def _typesetter() -> Typesetter:
    return Typesetter(resource(Theme), resource(Camera).pixel_ratio)
