"""Keeps each panel and tag as a texture for as long as its content stays the same."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import NamedTuple

from components import Rules
from components.ui.camera import Camera, Rect
from components.ui.settings import Theme
from components.ui.widgets import Bitmap, Button, Icon, Label, Panel, Widget, row
from systems import cached, resource
from systems.render.gpu import Texture, upload_texture
from systems.render.widget_layout import LayoutEngine, WidgetLayout
from systems.render.widget_painter import paint_panel
from systems.view.media import Pictures

# A panel that is too tall is laid out again, each time smaller by this factor, down to the minimum scale.
_SHRINK_FACTOR = 0.92
_MIN_PANEL_SCALE = 0.4
_MAX_TAG_WIDTH = 300


class PanelTexture:
    """A panel or a tag that has been laid out. It is painted into a texture when it is first drawn."""

    def __init__(self, layout: WidgetLayout, engine: LayoutEngine, padding: tuple[int, int], framed: bool) -> None:
        padding_x, padding_y = padding
        self.width = layout.width + 2 * padding_x
        self.height = layout.height + 2 * padding_y
        # These are the buttons and bitmaps, each with its area in pixels from the panel's bottom left.
        self.clickable: list[tuple[Rect, Widget]] = []
        self.truncated_texts: list[str] = []
        for leaf in layout.leaves:
            if isinstance(leaf.widget, Button | Bitmap):
                left = padding_x + leaf.x
                top = self.height - padding_y - leaf.y
                self.clickable.append((Rect(left, top - leaf.height, left + leaf.width, top), leaf.widget))
            elif isinstance(leaf.widget, Label) and leaf.is_truncated:
                self.truncated_texts.append(leaf.widget.text)

        @lru_cache(maxsize=2)
        def paint(highlighted_action: object) -> Texture:
            return upload_texture(paint_panel(layout, engine, padding, framed, highlighted_action))

        self._paint = paint

    def painted(self, highlighted_action: object = None) -> Texture:
        """Returns the texture, with a highlight on the button that has this action."""
        # Highlighting a button of another panel must not make this panel repaint.
        has_button = any(
            isinstance(widget, Button) and widget.action == highlighted_action for _, widget in self.clickable
        )
        return self._paint(highlighted_action if has_button else None)


class _CacheEntry(NamedTuple):
    """A texture, and the arguments from which it was laid out."""

    arguments: Hashable
    texture: PanelTexture


class PanelTextureCache:
    """The `PanelTexture`s of this frame and the last. A texture that goes unused for one whole frame is dropped."""

    def __init__(self) -> None:
        self._this_frame: dict[int, _CacheEntry] = {}
        self._last_frame: dict[int, _CacheEntry] = {}

    def begin_frame(self) -> None:
        self._last_frame = self._this_frame
        self._this_frame = {}

    def get(self, lay_out: Callable[..., PanelTexture], *arguments: Hashable) -> PanelTexture:
        """Returns the cached texture for these arguments, or else `lay_out(*arguments)`."""
        # Hashing a panel visits all its widgets. Using the hash itself as the key does that only once.
        key = hash(arguments)
        entry = self._last_frame.get(key) or self._this_frame.get(key)
        if entry is None or entry.arguments != arguments:
            entry = _CacheEntry(arguments, lay_out(*arguments))
        self._this_frame[key] = entry
        return entry.texture


@cached(Rules, Pictures, Theme, max_size=1)
def panel_texture_cache(interface_scale: float) -> PanelTextureCache:
    """Returns the cache for panels. It is replaced when the scale, the rules, the pictures or the theme change."""
    return PanelTextureCache()


@cached(Rules, Pictures, Theme, max_size=1)
def tag_texture_cache(interface_scale: float) -> PanelTextureCache:
    """Returns the cache for tags. It is replaced when the scale, the rules, the pictures or the theme change."""
    return PanelTextureCache()


def lay_out_tag(text: str, color: str, icon: str | None) -> PanelTexture:
    theme = resource(Theme)
    engine = LayoutEngine(theme, resource(Camera).interface_scale)
    padding = (engine.px(theme.spacing.gap * 0.75), engine.px(theme.spacing.line_gap / 2))
    content = row(Icon(icon, 14) if icon else None, Label(text, "tag", color), dense=True)
    return PanelTexture(engine.lay_out(content, engine.px(_MAX_TAG_WIDTH)), engine, padding, framed=False)


def lay_out_panel(panel: Panel, max_width: int, max_height: int) -> PanelTexture:
    """Lays out a panel within a size in physical pixels. A panel that is too tall is scaled down, and not cut off."""
    theme = resource(Theme)
    scale = resource(Camera).interface_scale
    max_width = min(max_width, round(panel.max_width * scale))
    while True:
        engine = LayoutEngine(theme, scale)
        padding = engine.px(theme.spacing.padding * (1.5 if panel.modal else 1))
        layout = engine.lay_out(panel.content, max_width - 2 * padding, panel.filled)
        if layout.height + 2 * padding <= max_height or scale < _MIN_PANEL_SCALE:
            return PanelTexture(layout, engine, (padding, padding), framed=True)
        scale *= _SHRINK_FACTOR
