"""Paints laid-out widgets into a picture."""

import math
from functools import lru_cache

from PIL import Image, ImageDraw
from PIL.ImageFont import FreeTypeFont

from components.ui.theme import Rgba
from components.ui.widgets import Bitmap, Button, Icon, Label, Meter, Swatch
from systems import resource, rules
from systems.core.pictures import Pictures
from systems.ui.widget_layout import Block, Piece, Typesetter

_FADED = 0.66


def paint_plate(
    block: Block, setter: Typesetter, padding: tuple[int, int], hovered: object = None, focused: object = None
) -> Image.Image:
    """The block on a rounded plate. `hovered` and `focused` are the actions of the buttons to light."""
    theme = setter.theme
    size = (block.width + 2 * padding[0], block.height + 2 * padding[1])
    radius, border = setter.px(theme.spacing.radius), max(1, setter.px(1))
    image = _plate(size, radius, border, theme.rgba("panel"), theme.rgba("panel_edge")).copy()
    for piece in block.pieces:
        if picture := _picture_of(piece, setter, hovered, focused):
            if piece.faded or getattr(piece.widget, "dim", False):
                picture = picture.copy()
                picture.putalpha(picture.getchannel("A").point(lambda alpha: alpha * _FADED))
            image.alpha_composite(picture, (piece.x + padding[0], piece.y + padding[1]))
    return image


def _picture_of(piece: Piece, setter: Typesetter, hovered: object, focused: object) -> Image.Image | None:
    theme, size = setter.theme, (piece.width, piece.height)
    match piece.widget:
        case Label(text, style, color) as label if text.strip():
            return _line(text, setter.font_of(label), theme.rgba(color or theme.style(style).color), size)
        case Swatch(color, _, prop, selected, ground):
            edge_color = theme.rgba("accent" if selected else "panel_edge")
            image = _plate(size, setter.px(3), setter.px(3 if selected else 1), theme.rgba(color), edge_color).copy()
            inset = setter.px(3)
            if ground and ground in resource(Pictures).files:
                image.alpha_composite(resource(Pictures).icon(ground, size[0] - 2 * inset, 0), (inset, inset))
            if icon := _picture_of(Piece(Icon(prop), 0, 0, size[0] - 2 * inset, 0), setter, None, None):
                image.alpha_composite(icon, (inset, inset))
            return image
        case Button(bare=False) as button:
            fill, edge = map(theme.rgba, _button_colors(button, hovered, focused))
            border = max(1, setter.px(2 if button.selected else 1))
            return _plate(size, setter.px(theme.spacing.radius * 0.6), border, fill, edge)
        case Meter(value, most, color):
            image = _plate(size, size[1] // 2, 0, theme.rgba("meter"), theme.rgba("meter")).copy()
            if filled := min(size[0], math.ceil(size[0] * value / most)) if value > 0 and most > 0 else 0:
                image.alpha_composite(_plate((filled, size[1]), size[1] // 2, 0, theme.rgba(color), theme.rgba(color)))
            return image
        case Bitmap(pixels):
            return Image.frombytes("RGB", size, pixels).convert("RGBA")
        case Icon(prop, _, turn) if prop and rules().prop.defines(prop):
            pictures = resource(Pictures)
            key = next(filter(pictures.files.__contains__, rules().prop[prop].pictures), None)
            return pictures.icon(key, piece.width, turn) if key else None
    return None


def _button_colors(button: Button, hovered: object, focused: object) -> tuple[str, str]:
    """Its fill and its edge."""
    fill, edge = "button" if button.enabled else "panel", "panel_edge"
    if button.enabled and button.action is not None and button.action in (hovered, focused):
        fill, edge = "button_hover", "text" if button.action == focused else edge
    return fill, "accent" if button.selected else edge


@lru_cache(maxsize=400)
def _line(text: str, face: FreeTypeFont, color: Rgba, size: tuple[int, int]) -> Image.Image:
    # Italics and some accents reach past a line's measured width.
    image = Image.new("RGBA", (size[0] + size[1] // 4, size[1]), (*color[:3], 0))
    ImageDraw.Draw(image).text((0, 0), text, color, face)
    return image


@lru_cache(maxsize=32)
def _plate(size: tuple[int, int], radius: int, border: int, fill: Rgba, edge: Rgba) -> Image.Image:
    width, height = size
    radius = min(radius, width // 2, height // 2)
    image = Image.new("RGBA", size, edge)
    image.paste(fill, (border, border, width - border, height - border))
    if radius:
        corner = _corner(radius, border, fill, edge)
        for place in ((0, 0), (0, height - radius), (width - radius, height - radius), (width - radius, 0)):
            image.paste(corner, place)
            corner = corner.transpose(Image.Transpose.ROTATE_90)
    return image


@lru_cache(maxsize=256)
def _corner(radius: int, border: int, fill: Rgba, edge: Rgba, oversampling: int = 6) -> Image.Image:
    """Pillow draws curves without smoothing, so a corner is drawn large and then reduced."""
    side = radius * oversampling
    large = Image.new("RGBA", (side, side))
    ImageDraw.Draw(large).ellipse((0, 0, 2 * side, 2 * side), fill, edge, border * oversampling)
    return large.reduce(oversampling)
