"""The frames of panels and buttons: slabs with cut corners and a lip, as the tiles are."""

from functools import lru_cache

from PIL import Image, ImageDraw

from components.ui.settings import Rgba

# Pillow draws without smoothing, so corners are drawn large and then reduced.
_OVERSAMPLING = 4


@lru_cache(maxsize=64)
def slab(
    size: tuple[int, int], cut: int, line: int, lip: int, fill: Rgba, edge: Rgba, trim: bool = False
) -> Image.Image:
    """`cut` is taken off each corner, `line` is the edge's width, and `trim` adds a second line and studs."""
    (width, height), cut = size, max(0, min(cut, size[0] // 3, size[1] // 3))
    corner = min(cut + lip + 5 * line, (width - 1) // 2, (height - 1) // 2)
    small = _small_slab(2 * corner + 1, cut, line, lip, fill, edge, trim)
    wide = _stretched(small, corner, width).transpose(Image.Transpose.TRANSPOSE)
    return _stretched(wide, corner, height).transpose(Image.Transpose.TRANSPOSE)


def toned(color: Rgba, share: float) -> Rgba:
    red, green, blue = (min(255, round(channel * share)) for channel in color[:3])
    return red, green, blue, color[3]


def _stretched(image: Image.Image, corner: int, width: int) -> Image.Image:
    """Its middle column fills all that the two ends leave."""
    whole = image.resize((width, image.height), Image.Resampling.NEAREST, (corner, 0, corner + 1, image.height))
    whole.paste(image.crop((0, 0, corner, image.height)))
    whole.paste(image.crop((corner + 1, 0, image.width, image.height)), (width - corner, 0))
    return whole


@lru_cache(maxsize=256)
def _small_slab(side: int, cut: int, line: int, lip: int, fill: Rgba, edge: Rgba, trim: bool) -> Image.Image:
    image = Image.new("RGBA", (side * _OVERSAMPLING,) * 2, (*edge[:3], 0))
    draw = ImageDraw.Draw(image)

    def layer(inset: float, color: Rgba, above: float = 0, below: float = lip) -> None:
        near, far, top, bottom, off = (
            inset,
            side - inset,
            inset + above,
            side - inset - below,
            max(0, cut - inset * 0.6),
        )
        half = [(near + off, top), (near, top + off), (near, bottom - off), (near + off, bottom)]
        points = [*half, *((near + far - x, y) for x, y in reversed(half))]
        draw.polygon([(x * _OVERSAMPLING - 0.5, y * _OVERSAMPLING - 0.5) for x, y in points], color)

    layer(0, toned(edge, 0.45), below=0)
    layer(0, edge)
    layer(line, toned(fill, 1.3 if lip else 1))
    layer(line, fill, above=line)
    if trim:
        layer(3 * line, toned(edge, 0.55))
        layer(4 * line, fill)
        near, size = cut * 0.3 + 2.6 * line, 2.6 * line
        for x, y in ((x, y) for x in (near, side - near) for y in (near, side - lip - near)):
            draw.regular_polygon((x * _OVERSAMPLING, y * _OVERSAMPLING, size * _OVERSAMPLING), 6, 30, toned(edge, 1.45))
    return image.reduce(_OVERSAMPLING)
