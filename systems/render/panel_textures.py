"""Paints laid-out panels into textures, and keeps each texture while its panel stays the same.

Pillow paints the frames, text, buttons, meters, icons and small landscapes.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import product

from PIL import Image, ImageChops, ImageDraw, ImageOps

from components import HexPatch, HexPos, Layout, Rules
from components.ui.camera import Camera, Rect
from components.ui.settings import Rgba, Theme
from components.ui.widgets import Bitmap, Button, Icon, Label, Meter, Panel, Scene, Swatch, Widget
from systems import cached, resource, rules
from systems.render.gpu import Texture, upload_texture
from systems.render.widget_layout import LayoutEngine, Leaf, WidgetLayout
from systems.view.fonts import Font
from systems.view.media import Pictures

# A panel that is too tall is laid out again, each time smaller by this factor, down to the minimum scale.
_SHRINK_FACTOR = 0.92
_MIN_PANEL_SCALE = 0.4
_MAX_LABEL_WIDTH = 300
# Panels often return to an earlier look, as when the pointer returns to a hex.
_MAX_CACHED_PANELS = 48

_FADED_ALPHA_TABLE = [round(alpha * 0.55) for alpha in range(256)]
# If a meter's maximum is a whole number no greater than this, the bar is notched to show each unit.
_MAX_METER_SEGMENTS = 20
# Pillow draws shapes without antialiasing, so they are drawn this many times larger and then scaled down.
_FRAME_OVERSAMPLING = 4
_SCENE_OVERSAMPLING = 2
# These three are fractions of the height of a `Scene`, the small landscape on a card. The horizon is measured from the
# top.
_SCENE_HORIZON = 0.52
_BACK_PROP_HEIGHT = 0.5
_FRONT_PROP_HEIGHT = 0.84
# Each hill in a card's landscape is an ellipse: (left, right, top, brightness). The first three are fractions of the
# landscape's size, and `top` is measured down from the horizon.
_SCENE_HILLS = ((-0.3, 0.7, -0.1, 0.78), (0.35, 1.3, -0.05, 0.88), (-0.5, 1.5, 0.08, 1))
_HORIZON_COLOR = (255, 244, 214)
_BLACK = (0, 0, 0, 255)

_Size = tuple[int, int]


class PanelTexture:
    """A panel that has been laid out. It is painted into a texture when it is first drawn."""

    def __init__(self, layout: WidgetLayout, engine: LayoutEngine, padding: int) -> None:
        self.width = layout.width + 2 * padding
        self.height = layout.height + 2 * padding
        # These are the buttons and bitmaps, each with its area in pixels from the panel's bottom left.
        self.clickable: list[tuple[Rect, Widget]] = []
        self.truncated_texts: list[str] = []
        for leaf in layout.leaves:
            if isinstance(leaf.widget, Button | Bitmap):
                left = padding + leaf.x
                top = self.height - padding - leaf.y
                self.clickable.append((Rect(left, top - leaf.height, left + leaf.width, top), leaf.widget))
            elif isinstance(leaf.widget, Label) and leaf.is_truncated:
                self.truncated_texts.append(leaf.widget.text)

        @lru_cache(maxsize=2)
        def paint(highlighted_action: object) -> Texture:
            return upload_texture(_paint_panel(layout, engine, padding, highlighted_action))

        self._paint = paint

    def painted(self, highlighted_action: object = None) -> Texture:
        """Returns the texture, with a highlight on the button that has this action."""
        # If the highlighted button is in another panel, None is passed, so that this panel's cached texture is reused.
        has_button = any(
            isinstance(widget, Button) and widget.action == highlighted_action for _, widget in self.clickable
        )
        return self._paint(highlighted_action if has_button else None)


@cached(Rules, Pictures, Theme, Layout, max_size=1)
def panel_texture_cache(interface_scale: float) -> Callable[[Panel, int, int], PanelTexture]:
    """Returns a `lay_out_panel` that remembers its latest results, until the scale, rules, art or hex layout change."""
    return lru_cache(_MAX_CACHED_PANELS)(lay_out_panel)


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
            return PanelTexture(layout, engine, padding)
        scale *= _SHRINK_FACTOR


def _paint_panel(layout: WidgetLayout, engine: LayoutEngine, padding: int, highlighted_action: object) -> Image.Image:
    """Paints laid-out widgets on an ornate frame."""
    theme = engine.theme
    size = (layout.width + 2 * padding, layout.height + 2 * padding)
    line = _line_width(engine)
    colors = theme.rgba("panel"), theme.rgba("panel_edge")
    frame = _frame(size, engine.px(theme.spacing.radius), line, 3 * line, *colors, ornate=True)
    # The frame has a dark strip along its bottom, so the content moves up a little to look centred.
    return _paint_leaves(frame.copy(), layout, engine, (padding, padding - line), highlighted_action)


def paint_tag(content: Widget, scale: float) -> Image.Image:
    """Paints a widget on the plain box of a map label."""
    theme = resource(Theme)
    engine = LayoutEngine(theme, scale)
    layout = engine.lay_out(content, engine.px(_MAX_LABEL_WIDTH))
    left = engine.px(theme.spacing.gap * 0.75)
    top = engine.px(theme.spacing.line_gap / 2)
    size = (layout.width + 2 * left, layout.height + 2 * top)
    colors = theme.rgba("panel"), theme.rgba("panel_edge")
    box = _frame(size, engine.px(theme.spacing.radius) // 2, _line_width(engine), 0, *colors)
    return _paint_leaves(box.copy(), layout, engine, (left, top))


def paint_widget(content: Widget, scale: float) -> Image.Image:
    """Paints a widget on a transparent background."""
    engine = LayoutEngine(resource(Theme), scale)
    layout = engine.lay_out(content, engine.px(_MAX_LABEL_WIDTH))
    return _paint_leaves(Image.new("RGBA", (layout.width + 1, layout.height + 1)), layout, engine, (0, 0))


def _paint_leaves(
    image: Image.Image, layout: WidgetLayout, engine: LayoutEngine, corner: _Size, highlighted_action: object = None
) -> Image.Image:
    """Paints laid-out widgets onto `image`, with their top left at `corner`, and returns that image."""
    left, top = corner
    for leaf in layout.leaves:
        picture = _paint_leaf(leaf, engine, highlighted_action)
        if picture is None:
            continue
        if leaf.is_faded or (isinstance(leaf.widget, Icon) and leaf.widget.dim):
            picture = picture.copy()
            picture.putalpha(picture.getchannel("A").point(_FADED_ALPHA_TABLE))
        image.alpha_composite(picture, (left + leaf.x, top + leaf.y))
    return image


def _paint_leaf(leaf: Leaf, engine: LayoutEngine, highlighted_action: object) -> Image.Image | None:
    """Returns the image of one laid-out piece of a panel, such as a line of text, or None if it shows nothing."""
    theme = engine.theme
    size = (max(1, leaf.width), max(1, leaf.height))
    widget = leaf.widget
    match widget:
        case Label(text, style, color, _, caret) if leaf.font and (text.strip() or caret is not None):
            letters = _paint_text(text, leaf.font, theme.rgba(color or theme.style(style).color), size, caret)
            if style != "key":
                return letters
            keycap = _frame(size, engine.px(3), _line_width(engine), 0, theme.rgba("meter"), theme.rgba("panel_edge"))
            image = keycap.copy()
            image.alpha_composite(letters, (round((leaf.width - leaf.font.width(text)) / 2), 0))
            return image
        case Icon():
            return _paint_icon(widget.prop, leaf.width, widget.turn)
        case Swatch():
            return _paint_swatch(widget, size, engine)
        case Button(bare=False):
            return _paint_button_frame(widget, size, engine, highlighted_action)
        case Meter():
            return _paint_meter(widget, size, engine)
        case HexPatch():
            return _paint_hex_patch(widget, leaf.width)
        case Scene():
            return _paint_scene(widget, size, theme.rgba(widget.color), theme.rgba("sky"))
        case Bitmap():
            return Image.frombytes("RGB", size, widget.pixels).convert("RGBA")
    return None


def _line_width(engine: LayoutEngine) -> int:
    return max(1, engine.px(1))


@lru_cache(maxsize=600)
def _paint_text(text: str, font: Font, color: Rgba, size: _Size, caret: int | None) -> Image.Image:
    width, height = size
    # The image is a little wider than the text, because italics and some accents reach past the measured width.
    image = Image.new("RGBA", (width + height // 4, height), (*color[:3], 0))
    mask = Image.new("L", image.size)
    font.draw(ImageDraw.Draw(mask), (0, 0), text, 255)
    if caret is not None:
        thickness = max(1, round(height / 12))
        left = round(font.caret_x(text, caret)) - thickness // 2
        mask.paste(255, (left, 0, left + thickness, height))
    image.paste(color, mask=mask)
    return image


def _paint_icon(prop: str | None, side: int, degrees: int = 0) -> Image.Image | None:
    """Returns a prop's first picture as a square icon, rotated by `degrees`, or None if the prop has no picture."""
    pictures = _pictures_of(prop) if prop else []
    return resource(Pictures).icon(pictures[0], side, degrees) if pictures else None


def _pictures_of(prop: str) -> list[str]:
    """Returns the names of a prop's pictures whose files exist. The list is empty for an unknown prop."""
    if not rules().prop.defines(prop):
        return []
    return [key for key in rules().prop[prop].still_pictures if key in resource(Pictures).files]


def _paint_swatch(swatch: Swatch, size: _Size, engine: LayoutEngine) -> Image.Image:
    """Paints a small square of colour with an optional ground picture and prop. If selected, it has a thick border."""
    inset = engine.px(3)
    inner_side = size[0] - 2 * inset
    border_width = inset if swatch.selected else _line_width(engine)
    border_color = engine.theme.rgba("accent" if swatch.selected else "panel_edge")
    image = _frame(size, inset, border_width, 0, engine.theme.rgba(swatch.color), border_color).copy()
    if swatch.ground and swatch.ground in resource(Pictures).files:
        image.alpha_composite(resource(Pictures).icon(swatch.ground, inner_side, 0), (inset, inset))
    icon = _paint_icon(swatch.prop, inner_side)
    if icon:
        image.alpha_composite(icon, (inset, inset))
    return image


def _paint_button_frame(button: Button, size: _Size, engine: LayoutEngine, highlighted_action: object) -> Image.Image:
    """Paints a button's background, in colours that show whether it is disabled, highlighted or selected."""
    theme = engine.theme
    if not button.enabled:
        fill = theme.rgba("panel")
        border_color = _scale_brightness(theme.rgba("panel_edge"), 0.5)
    elif button.action is not None and button.action == highlighted_action:
        fill = theme.rgba("button_hover")
        border_color = theme.rgba("text")
    else:
        fill = theme.rgba("button")
        border_color = _scale_brightness(theme.rgba("panel_edge"), 0.8)
    border_width = _line_width(engine)
    lip = 2 * border_width if button.enabled else 0
    if button.selected:
        border_color = theme.rgba("accent")
        border_width *= 2
    return _frame(size, engine.px(theme.spacing.radius * 0.6), border_width, lip, fill, border_color)


def _paint_meter(meter: Meter, size: _Size, engine: LayoutEngine) -> Image.Image:
    """Paints a bar that is filled to `meter.value` out of `meter.most`, with a notch per unit if there are few."""
    width, height = size
    chamfer = height // 3
    line = _line_width(engine)
    empty_color = engine.theme.rgba("meter")
    image = _frame(size, chamfer, 0, 0, empty_color, empty_color).copy()
    if meter.value > 0 and meter.most > 0:
        filled_width = min(width, math.ceil(width * meter.value / meter.most))
        if filled_width:
            color = engine.theme.rgba(meter.color)
            image.alpha_composite(_frame((filled_width, height), chamfer, 0, 2 * line, color, color))
        kept_width = round(width * max(0, meter.value - meter.loss) / meter.most)
        if meter.loss > 0:
            image.paste(engine.theme.rgba("text"), (kept_width, line, max(kept_width, filled_width), height - line))
    if meter.most <= _MAX_METER_SEGMENTS and meter.most == int(meter.most):
        for notch in range(1, int(meter.most)):
            x = round(width * notch / meter.most)
            image.paste(engine.theme.rgba("panel"), (x, 0, x + line, height))
    return image


@cached(Theme, Layout, max_size=100)
def _paint_hex_patch(patch: HexPatch, side: int) -> Image.Image:
    """Paints a shape of hexes as the map would show it, among the empty hexes that are as near to its middle."""
    theme = resource(Theme)
    layout = resource(Layout)
    middle = HexPos(0, 0)
    radius = max([1, *map(middle.distance, patch.hexes)])
    large_side = side * _FRAME_OVERSAMPLING
    scale = large_side / (2 * radius + 1) / layout.width
    image = Image.new("RGBA", (large_side, large_side), (*theme.rgba("ink")[:3], 0))
    draw = ImageDraw.Draw(image)
    for pos in middle.spiral(radius):
        corners = [(large_side / 2 + x * scale, large_side / 2 - y * scale) for x, y in layout.corners(pos)]
        fill = theme.rgba(patch.color if pos in patch.hexes else "panel")
        draw.polygon(corners, fill, theme.rgba("ink"), _FRAME_OVERSAMPLING)
    draw.circle((large_side / 2, large_side / 2), 26 * scale, theme.rgba("ink"))
    return image.reduce(_FRAME_OVERSAMPLING)


@cached(Rules, Pictures)
def _paint_scene(scene: Scene, size: _Size, ground: Rgba, sky: Rgba) -> Image.Image:
    """Paints the picture on a card: hills under a sky, a row of small props, and larger props in front of them."""
    width, height = size
    image = _paint_hills(size, ground, sky)

    def add_prop(prop: str, variant: int, x_share: float, foot_share: float, height_share: float) -> None:
        pictures = _pictures_of(prop)
        if not pictures:
            return
        picture = resource(Pictures).icon(pictures[variant % len(pictures)], max(1, round(height_share * height)), 0)
        if rules().prop[prop].tinted:
            picture = ImageChops.multiply(picture, Image.new("RGBA", picture.size, _scale_brightness(ground, 1.33)))
        _, _, _, foot = picture.getbbox() or (0, 0, 0, 0)
        image.alpha_composite(picture, (round(x_share * width - picture.width / 2), round(foot_share * height - foot)))

    back_count = max(2, round(2.6 * width / height)) if scene.behind else 0
    for number in range(back_count):
        prop = scene.behind[number % len(scene.behind)]
        if rules().prop.defines(prop):
            prop_height = _BACK_PROP_HEIGHT * min(1.2, 0.3 + rules().prop[prop].size)
            add_prop(prop, number, (number + 0.5) / back_count, 0.64 + 0.07 * (number % 2), prop_height)

    front_count = len(scene.props)
    for number in reversed(range(front_count)):
        spacing = min(0.8 * height / width, 1 / front_count)
        x_share = 0.5 + (number - (front_count - 1) / 2) * spacing
        is_outermost = number in (0, front_count - 1)
        prop_height = _FRONT_PROP_HEIGHT * (1 if is_outermost else 0.6)
        add_prop(scene.props[number], number, x_share, 0.95 - 0.06 * number, prop_height)

    cut_corners = _frame(size, max(2, height // 14), 0, 0, _BLACK, _BLACK)
    image.putalpha(cut_corners.getchannel("A"))
    return image


def _paint_hills(size: _Size, ground: Rgba, sky: Rgba) -> Image.Image:
    """Paints the backdrop of a card's picture: three hills in shades of `ground`, under a sky that pales downwards."""
    width, height = (side * _SCENE_OVERSAMPLING for side in size)
    gradient = Image.linear_gradient("L").resize((width, height))
    image = ImageOps.colorize(gradient, sky[:3], _HORIZON_COLOR, whitepoint=150)
    for left, right, top, brightness in _SCENE_HILLS:
        bounds = left * width, (_SCENE_HORIZON + top) * height, right * width, 1.7 * height
        ImageDraw.Draw(image).ellipse(bounds, _scale_brightness(ground, brightness)[:3])
    return image.reduce(_SCENE_OVERSAMPLING).convert("RGBA")


@lru_cache(maxsize=64)
def _frame(
    size: _Size, chamfer: int, border_width: int, lip: int, fill: Rgba, border_color: Rgba, ornate: bool = False
) -> Image.Image:
    """Returns the background of a panel or a button: a rectangle with cut corners.

    `chamfer` is how far each corner is cut off, and `lip` is the height of a dark strip along the bottom, in pixels. An
    `ornate` frame also has an inner line and a stud in each corner. The image is cached and shared, so copy it before
    painting on it.
    """
    width, height = size
    chamfer = max(0, min(chamfer, width // 3, height // 3))
    corner_size = min(chamfer + lip + 5 * border_width, (width - 1) // 2, (height - 1) // 2)
    # The frame is drawn as a small square that holds just the four corners. The square's middle row and middle column
    # of pixels are then stretched to reach the full size.
    small = _square_frame(2 * corner_size + 1, chamfer, border_width, lip, fill, border_color, ornate)
    transposed = _stretch_middle(small, corner_size, width).transpose(Image.Transpose.TRANSPOSE)
    return _stretch_middle(transposed, corner_size, height).transpose(Image.Transpose.TRANSPOSE)


def _stretch_middle(image: Image.Image, middle_x: int, width: int) -> Image.Image:
    """Widens an image by repeating its middle column of pixels."""
    wide = image.resize((width, image.height), Image.Resampling.NEAREST, (middle_x, 0, middle_x + 1, image.height))
    wide.paste(image.crop((0, 0, middle_x, image.height)))
    wide.paste(image.crop((middle_x + 1, 0, image.width, image.height)), (width - middle_x, 0))
    return wide


def _square_frame(
    side: int, chamfer: int, border_width: int, lip: int, fill: Rgba, border_color: Rgba, ornate: bool
) -> Image.Image:
    """Draws a small, square frame as a stack of octagons, each a little smaller than the one before."""
    scale = _FRAME_OVERSAMPLING
    image = Image.new("RGBA", (side * scale, side * scale), (*border_color[:3], 0))
    draw = ImageDraw.Draw(image)

    def draw_octagon(inset: float, color: Rgba, top_gap: float = 0, bottom_gap: float = lip) -> None:
        top = inset + top_gap
        bottom = side - inset - bottom_gap
        cut = max(0, chamfer - inset * 0.6)
        left_half = [(inset + cut, top), (inset, top + cut), (inset, bottom - cut), (inset + cut, bottom)]
        right_half = [(side - x, y) for x, y in reversed(left_half)]
        draw.polygon([(x * scale - 0.5, y * scale - 0.5) for x, y in left_half + right_half], color)

    draw_octagon(0, _scale_brightness(border_color, 0.45), bottom_gap=0)
    draw_octagon(0, border_color)
    # A frame with a `lip` (a dark strip along its bottom) should look raised, so it gets a highlight along its top.
    draw_octagon(border_width, _scale_brightness(fill, 1.3) if lip else fill)
    draw_octagon(border_width, fill, top_gap=border_width)
    if ornate:
        draw_octagon(3 * border_width, _scale_brightness(border_color, 0.55))
        draw_octagon(4 * border_width, fill)
        stud_radius = 2.6 * border_width
        stud_inset = chamfer * 0.3 + stud_radius
        stud_color = _scale_brightness(border_color, 1.45)
        for x, y in product((stud_inset, side - stud_inset), (stud_inset, side - lip - stud_inset)):
            draw.regular_polygon((x * scale, y * scale, stud_radius * scale), n_sides=6, rotation=30, fill=stud_color)
    return image.reduce(scale)


def _scale_brightness(color: Rgba, factor: float) -> Rgba:
    red, green, blue = (min(255, round(channel * factor)) for channel in color[:3])
    return red, green, blue, color[3]
