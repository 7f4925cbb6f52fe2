"""Paints the labels on the map (tags, badges and countdowns) into textures, and caches those."""

import math
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFilter

from components import Badge, Camera, Countdown, Icon, Label, Rect, Rules, Tag, Widget, row
from components.ui.settings import Theme
from systems import cached, resource
from systems.core.turns import turn_word
from systems.render.gpu import Texture, upload_texture
from systems.render.markers import report_misspelt_prop
from systems.render.panel_textures import paint_tag, paint_widget
from systems.render.widget_layout import LayoutEngine
from systems.view.media import Pictures

_MAX_CACHED_LABELS = 600
# Below this zoom, badges are drawn at a smaller scale, which is the least at which they are still easy to read.
_FULL_BADGE_ZOOM = 0.24
_SMALL_BADGE_SCALE = 0.88
_DIAL_OVERSAMPLING = 3
_MIN_DIAL_SIZE = 0.5
# Like a clock's face, a dial has twelve notches. One of them is lit for each turn that is left.
_DIAL_NOTCHES = 12

# These lengths are in screen pixels, before the interface is scaled.
_OUTLINE = 2
_DIAL_DIAMETER = 44
# A dial keeps a square of this size free, which also holds most of its icon.
_DIAL_BODY = 54
_DIAL_RIM = 5
_DIAL_ICON_SIZE = 24
# A dial's icon and its change stick out by up to this much on the left and the right.
_DIAL_MARGIN = 60


class LabelTexture(NamedTuple):
    """A painted label. Its body is `width` by `height` pixels. The texture fills `picture`, from the body's corner."""

    texture: Texture
    width: int
    height: int
    picture: Rect


class _DialLook(NamedTuple):
    """The fields of a `Countdown` that its picture shows."""

    turns: int
    color: str
    change: int
    is_change_bad: bool
    is_urgent: bool
    icon: str | None


def label_texture(label: Tag | Badge | Countdown, scale: float, shrink: float) -> LabelTexture:
    """Returns a label's texture for this scale of the interface. `shrink` is the result of `badge_shrink`."""
    if isinstance(label, Tag):
        return _tag_texture(label.text, label.color, label.icon, scale)
    if isinstance(label, Badge):
        return _badge_texture(str(label.text), label.color, tuple(label.icons), label.style, scale * shrink)
    # A dial that jumps or throbs is painted in a few sizes only, and is shrunk from the next larger one.
    size = max(_MIN_DIAL_SIZE, label.size)
    painted_size = math.ceil(size * 4) / 4
    look = _DialLook(label.turns, label.color, label.change, label.is_change_bad, label.is_urgent, label.icon)
    texture = _dial_texture(look, scale * painted_size)
    # The body does not swell with the dial, or a dial that jumps would be moved aside.
    body = round(_DIAL_BODY * scale)
    return _around_body(texture, body, body, size / painted_size)


def _around_body(texture: Texture, width: int, height: int, shrink: float = 1) -> LabelTexture:
    """Centres a texture on a label's body. Unless it is shrunk, it lies on whole pixels, so that it is sharp."""
    x = texture.width / 2 - (texture.width - width) // 2
    y = texture.height / 2 - (texture.height - height) // 2
    half_width = shrink * texture.width / 2
    half_height = shrink * texture.height / 2
    return LabelTexture(texture, width, height, Rect(x - half_width, y - half_height, x + half_width, y + half_height))


def badge_shrink() -> float:
    """Returns the factor by which a badge shrinks on a small map, so that it leaves its figure's neighbours free."""
    camera = resource(Camera)
    return _SMALL_BADGE_SCALE if camera.zoom < _FULL_BADGE_ZOOM * camera.window_scale else 1


@cached(Rules, Pictures, Theme, max_size=_MAX_CACHED_LABELS)
def _tag_texture(text: str, color: str, icon: str | None, scale: float) -> LabelTexture:
    content = row(Icon(icon, 14) if icon else None, Label(text, "tag", color), dense=True)
    return _with_margin(paint_tag(content, scale), 0)


@cached(Rules, Pictures, Theme, max_size=_MAX_CACHED_LABELS)
def _badge_texture(text: str, color: str, icons: tuple[str, ...], style: str, scale: float) -> LabelTexture:
    # An icon without a number, such as a skull, must carry the whole meaning, so it is drawn larger.
    icon_size = round(resource(Theme).style(style).size * (0.95 if text else 1.25))
    for icon in icons:
        report_misspelt_prop(icon)
    content = row(*(Icon(icon, icon_size) for icon in icons), Label(text, style, color) if text else None, dense=True)
    return _with_margin(_paint_outlined(content, scale), round(_OUTLINE * scale / 2))


@cached(Rules, Pictures, Theme, max_size=_MAX_CACHED_LABELS)
def _dial_texture(dial: _DialLook, scale: float) -> Texture:
    px = LayoutEngine(resource(Theme), scale).px
    diameter = px(_DIAL_DIAMETER)
    margin = px(_DIAL_MARGIN)
    image = Image.new("RGBA", (diameter + 2 * margin, diameter + 2 * margin))

    def paste(picture: Image.Image, dx: float, dy: float) -> None:
        left = (image.width - picture.width) // 2 + px(dx)
        top = (image.height - picture.height) // 2 + px(dy)
        image.alpha_composite(picture, (left, top))

    unit = turn_word() if dial.turns == 1 else f"{turn_word()}s"
    paste(_paint_dial(dial, diameter), 0, 0)
    paste(_paint_outlined(Label(str(dial.turns), "figure"), scale), 0, -4)
    paste(_paint_outlined(Label(unit, "caption"), scale), 0, 9)
    if dial.icon:
        report_misspelt_prop(dial.icon)
        paste(_paint_outlined(Icon(dial.icon, _DIAL_ICON_SIZE), scale), -0.5 * _DIAL_DIAMETER, -0.28 * _DIAL_DIAMETER)
    if dial.change:
        warning = Icon("icon_warning", 16) if dial.is_change_bad else None
        text = Label(f"{dial.change:+}".replace("-", "−"), "badge", _change_color(dial))
        tag = paint_tag(row(warning, text, dense=True), scale)
        paste(tag, 0.3 * _DIAL_DIAMETER + tag.width / scale / 2, -0.3 * _DIAL_DIAMETER)
    # Even transparent pixels take time to draw, so as much is cut off both sides as keeps the dial in the middle.
    # One transparent pixel stays, for a shrunk dial's edge to blend into.
    left, top, right, bottom = image.getbbox() or (0, 0, *image.size)
    spare_x = min(left, image.width - right) - 1
    spare_y = min(top, image.height - bottom) - 1
    cropped = image.crop((spare_x, spare_y, image.width - spare_x, image.height - spare_y))
    return upload_texture(cropped, smooth=True)


def _change_color(dial: _DialLook) -> str:
    return "danger" if dial.is_change_bad else "good"


def _paint_dial(dial: _DialLook, diameter: int) -> Image.Image:
    """Paints a dark disc with a rim of notches. The notches that would be gained or lost have another colour."""
    theme = resource(Theme)
    side = diameter * _DIAL_OVERSAMPLING
    image = Image.new("RGBA", (side, side), (*theme.rgba("ink")[:3], 0))
    draw = ImageDraw.Draw(image)
    inset = side * _OUTLINE / _DIAL_DIAMETER
    face, ring = ("alarm", "hover") if dial.is_urgent else ("ink", "ink")
    draw.ellipse((0, 0, side - 1, side - 1), theme.rgba(face), theme.rgba(ring), round(inset))
    rim = round(side * _DIAL_RIM / _DIAL_DIAMETER)
    kept, changed = sorted((dial.turns, dial.turns + dial.change))
    degrees = 360 / _DIAL_NOTCHES
    for notch in range(_DIAL_NOTCHES):
        notch_color = dial.color if notch < kept else _change_color(dial) if notch < changed else "button"
        start = notch * degrees - 90
        bounds = (inset, inset, side - inset, side - inset)
        draw.arc(bounds, start + 3, start + degrees - 3, theme.rgba(notch_color), rim)
    return image.reduce(_DIAL_OVERSAMPLING)


def _paint_outlined(content: Widget, scale: float) -> Image.Image:
    """Paints text and icons with a dark outline, which keeps them readable on any land."""
    outline = max(1, round(_OUTLINE * scale))
    painted = paint_widget(content, scale)
    left, top, right, bottom = painted.getbbox() or (0, 0, 1, 1)
    picture = painted.crop((left - outline, top - outline, right + outline, bottom + outline))
    # Blurring the silhouette and then raising its contrast widens it with round corners.
    silhouette = picture.getchannel("A").filter(ImageFilter.GaussianBlur(outline * 0.55))
    image = Image.new("RGBA", picture.size, resource(Theme).rgba("ink"))
    image.putalpha(silhouette.point(lambda alpha: min(255, 10 * alpha)))
    image.alpha_composite(picture)
    return image


def _with_margin(image: Image.Image, margin: int) -> LabelTexture:
    width = image.width - 2 * margin
    height = image.height - 2 * margin
    return _around_body(upload_texture(image), width, height)
