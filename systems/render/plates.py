"""Panels and tags as textures, kept for as long as they stay the same."""

from collections.abc import Callable, Hashable
from functools import lru_cache

from components import Rules
from components.ui.camera import Camera, Rect
from components.ui.settings import Theme
from components.ui.widgets import Bitmap, Button, Icon, Label, Panel, row
from systems import cached, resource
from systems.render.gpu import Texture, texture_of
from systems.render.widget_layout import Block, Typesetter
from systems.render.widget_painter import paint_plate
from systems.view.media import Pictures

_SHRINK = 0.92
_SMALLEST_SCALE = 0.4


class Plate:
    """A laid-out panel or tag. `parts` are its buttons and bitmaps, with their areas from its bottom left."""

    def __init__(self, block: Block, setter: Typesetter, padding: tuple[int, int], framed: bool = True) -> None:
        left, top = padding[0], block.height + padding[1]
        self.size = (block.width + 2 * left, top + padding[1])
        self.parts = [
            (Rect(left + x, top - y - down, left + x + across, top - y), widget)
            for widget, x, y, across, down, *_ in block.pieces
            if isinstance(widget, Button | Bitmap)
        ]
        self.cut = [piece.widget.text for piece in block.pieces if piece.is_cut and isinstance(piece.widget, Label)]
        self._painted = lru_cache(2)(lambda lit: texture_of(paint_plate(block, setter, padding, framed, lit)))

    def texture(self, lit: object = None) -> Texture:
        """It is painted again only when another of its own buttons is to be lit."""
        is_own = any(isinstance(part, Button) and part.action == lit for _, part in self.parts)
        return self._painted(lit if is_own else None)


class Plates:
    def __init__(self) -> None:
        self._used: dict[int, tuple[Hashable, Plate]] = {}
        self._unused: dict[int, tuple[Hashable, Plate]] = {}

    def begin_frame(self) -> None:
        """Forgets what the last frame did not use."""
        self._unused = self._used
        self._used = {}

    def kept(self, lay_out: Callable[..., Plate], *what: Hashable) -> Plate:
        # Hashing a panel visits all its widgets, so it is done only once.
        key = hash(what)
        kept = self._unused.get(key) or self._used.get(key)
        self._used[key] = kept = kept if kept and kept[0] == what else (what, lay_out(*what))
        return kept[1]


@cached(Rules, Pictures, Theme, max_size=1)
def panel_plates(interface_scale: float) -> Plates:
    return Plates()


@cached(Rules, Pictures, Theme, max_size=1)
def tag_plates(interface_scale: float) -> Plates:
    return Plates()


def tag_plate(text: str, color: str, icon: str | None) -> Plate:
    setter = Typesetter(resource(Theme), resource(Camera).interface_scale)
    padding = (setter.px(setter.theme.spacing.gap * 0.75), setter.px(setter.theme.spacing.line_gap / 2))
    content = row(Icon(icon, 14) if icon else None, Label(text, "tag", color), dense=True)
    return Plate(setter.lay_out(content, setter.px(300)), setter, padding, framed=False)


def panel_plate(panel: Panel, width: int, height: int) -> Plate:
    """A panel that is too tall for the window is set smaller, rather than cut off."""
    scale = resource(Camera).interface_scale
    room = min(width, round(panel.max_width * scale))
    while True:
        setter = Typesetter(resource(Theme), scale)
        pad = setter.px(setter.theme.spacing.padding * (1.5 if panel.modal else 1))
        block = setter.lay_out(panel.content, room - 2 * pad, panel.filled)
        if block.height + 2 * pad <= height or scale < _SMALLEST_SCALE:
            return Plate(block, setter, (pad, pad))
        scale *= _SHRINK
