"""Panels and tags as textures, kept for as long as they stay the same."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from components.ui.camera import Camera
from components.ui.rect import Rect
from components.ui.theme import Theme
from components.ui.widgets import Bitmap, Button, Label, Panel
from systems import resource, rules
from systems.core.pictures import Pictures
from systems.render.gpu import Texture, texture_of
from systems.render.widget_painter import paint_plate
from systems.ui.widget_layout import Block, Typesetter

T = TypeVar("T")
_SHRINK = 0.92
_SMALLEST_SCALE = 0.4


class Plate(NamedTuple):
    """A laid-out panel. `parts` are its buttons and bitmaps, with their areas from its bottom left."""

    block: Block
    setter: Typesetter
    padding: int
    size: tuple[int, int]
    parts: list[tuple[Rect, Button | Bitmap]]
    # By the actions that are highlighted.
    textures: dict[Hashable, Texture]

    def texture(self, hovered: object, focused: object) -> Texture:
        actions = [part.action for _, part in self.parts if isinstance(part, Button)]
        lit = tuple(action if action in actions else None for action in (hovered, focused))
        if lit not in self.textures:
            self.textures.clear()
            self.textures[lit] = texture_of(paint_plate(self.block, self.setter, (self.padding,) * 2, *lit))
        return self.textures[lit]


class Plates:
    def __init__(self) -> None:
        self._used: dict[Hashable, Any] = {}
        self._unused: dict[Hashable, Any] = {}
        self._basis: object = None

    def tag(self, label: Label) -> Texture:
        def paint() -> Texture:
            setter = Typesetter(resource(Theme), resource(Camera).interface_scale)
            padding = (setter.px(setter.theme.spacing.gap), setter.px(setter.theme.spacing.line_gap / 2))
            return texture_of(paint_plate(setter.lay_out(label, setter.px(300)), setter, padding))

        return self._kept(label, paint)

    def panel(self, panel: Panel, room: tuple[int, int]) -> Plate:
        return self._kept((panel, room), lambda: _lay_out(panel, *room))

    def begin_frame(self) -> None:
        """Forgets what the last frame did not use."""
        basis = (resource(Camera).interface_scale, resource(Pictures), rules())
        self._unused, self._used, self._basis = self._used if basis == self._basis else {}, {}, basis

    def _kept(self, key: Hashable, make: Callable[[], T]) -> T:
        kept: T = self._unused.get(key) or self._used.get(key) or make()
        self._used[key] = kept
        return kept


def _lay_out(panel: Panel, width: int, height: int) -> Plate:
    """A panel that is too tall for the window is set smaller, rather than cut off."""
    scale = resource(Camera).interface_scale
    room = min(width, round(panel.max_width * scale))
    while True:
        setter = Typesetter(resource(Theme), scale)
        pad = setter.px(setter.theme.spacing.padding * (1.5 if panel.modal else 1))
        block = setter.lay_out(panel.content, room - 2 * pad, panel.filled)
        if block.height + 2 * pad <= height or scale < _SMALLEST_SCALE:
            break
        scale *= _SHRINK
    top = block.height + pad
    parts: list[tuple[Rect, Button | Bitmap]] = [
        (Rect(pad + x, top - y - down, pad + x + across, top - y), widget)
        for widget, x, y, across, down, _ in block.pieces
        if isinstance(widget, Button | Bitmap)
    ]
    return Plate(block, setter, pad, (block.width + 2 * pad, top + pad), parts, {})
