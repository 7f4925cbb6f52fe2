"""Paints laid-out widgets into a picture."""

import math
from functools import lru_cache

from PIL import Image
from PIL.ImageFont import FreeTypeFont

from components.ui.settings import Rgba
from components.ui.widgets import Bitmap, Button, Icon, Label, Meter, Scene, Swatch
from systems import resource, rules
from systems.render.frames import slab, toned
from systems.render.letters import letters_of
from systems.render.scenes import paint_scene
from systems.render.widget_layout import Block, Piece, Typesetter
from systems.view.media import Pictures

_FADED = [round(alpha * 0.55) for alpha in range(256)]


def paint_plate(block: Block, setter: Typesetter, padding: tuple[int, int], framed: bool, lit: object) -> Image.Image:
    """The block on a slab. `lit` is the action of the button to light."""
    theme, line = setter.theme, max(1, setter.px(1))
    size, cut = (block.width + 2 * padding[0], block.height + 2 * padding[1]), setter.px(theme.spacing.radius)
    fill, edge = theme.rgba("panel"), theme.rgba("panel_edge")
    image = (
        slab(size, cut, line, 3 * line, fill, edge, True) if framed else slab(size, cut // 2, line, 0, fill, edge)
    ).copy()
    for piece in block.pieces:
        if picture := _picture_of(piece, setter, lit):
            if piece.faded or getattr(piece.widget, "dim", False):
                picture = picture.copy()
                picture.putalpha(picture.getchannel("A").point(_FADED))
            image.alpha_composite(picture, (piece.x + padding[0], piece.y + padding[1] - line * framed))
    return image


def _picture_of(piece: Piece, setter: Typesetter, lit: object) -> Image.Image | None:
    theme, size, line = setter.theme, (max(1, piece.width), max(1, piece.height)), max(1, setter.px(1))
    match piece.widget:
        case Label(text, style, color) if text.strip() and piece.face:
            return _line(text, piece.face, theme.rgba(color or theme.style(style).color), size)
        case Swatch(color, _, prop, selected, ground):
            edge_color, inset = theme.rgba("accent" if selected else "panel_edge"), setter.px(3)
            image = slab(size, inset, inset if selected else line, 0, theme.rgba(color), edge_color).copy()
            if ground and ground in resource(Pictures).files:
                image.alpha_composite(resource(Pictures).icon(ground, size[0] - 2 * inset, 0), (inset, inset))
            if icon := _picture_of(Piece(Icon(prop), 0, 0, size[0] - 2 * inset, 0), setter, None):
                image.alpha_composite(icon, (inset, inset))
            return image
        case Scene() as scene:
            return paint_scene(scene, size, theme.rgba(scene.color), theme.rgba("sky"))
        case Button(bare=False) as button:
            is_lit = button.enabled and button.action is not None and button.action == lit
            fill = theme.rgba("button_hover" if is_lit else "button" if button.enabled else "panel")
            edge = theme.rgba("accent" if button.selected else "text" if is_lit else "panel_edge")
            edge = edge if button.selected or is_lit else toned(edge, 0.8 if button.enabled else 0.5)
            cut, lip = setter.px(theme.spacing.radius * 0.6), 2 * line * button.enabled
            return slab(size, cut, line * (1 + button.selected), lip, fill, edge)
        case Meter(value, most, color):
            image = slab(size, size[1] // 3, 0, 0, theme.rgba("meter"), theme.rgba("meter")).copy()
            if filled := min(size[0], math.ceil(size[0] * value / most)) if value > 0 and most > 0 else 0:
                image.alpha_composite(slab((filled, size[1]), size[1] // 3, 0, 2 * line, *[theme.rgba(color)] * 2))
            # A few points are shown as so many pips.
            for notch in range(1, int(most)) if most <= 20 and most == int(most) else ():
                image.paste(theme.rgba("panel"), ((x := round(size[0] * notch / most)), 0, x + line, size[1]))
            return image
        case Bitmap(pixels):
            return Image.frombytes("RGB", size, pixels).convert("RGBA")
        case Icon(prop, _, turn) if prop and rules().prop.defines(prop):
            pictures = resource(Pictures)
            key = next(filter(pictures.files.__contains__, rules().prop[prop].pictures), None)
            return pictures.icon(key, piece.width, turn) if key else None
    return None


@lru_cache(maxsize=600)
def _line(text: str, face: FreeTypeFont, color: Rgba, size: tuple[int, int]) -> Image.Image:
    # Italics and some accents reach past a line's measured width.
    image = Image.new("RGBA", (size[0] + size[1] // 4, size[1]), (*color[:3], 0))
    image.paste(color, mask=letters_of(face).mask(text, image.size))
    return image
