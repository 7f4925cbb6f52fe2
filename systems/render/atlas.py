"""All the rules' pictures in one texture, scaled for one band of zooms so that they stay sharp."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageDraw

from components import HexPos
from components.grid import Layout
from components.rules import Rules
from systems import resource, rules, set_resource, try_resource
from systems.core.pictures import Pictures
from systems.render.gpu import context

# A ground picture is a little larger than its hex, so that no seam opens.
_GROUND_BLEED = 1.012
_TALLEST = 2
_LARGEST_SHEET = 4096


class Drawing(NamedTuple):
    """A picture at its size in world pixels. `foot` is how far its bottom lies below where it stands."""

    key: str
    width: float
    height: float
    foot: float
    is_ground: bool = False


class Gallery:
    """Numbers the pictures that can be drawn. A missing picture has no number, which leaves the colour."""

    def __init__(self, rules: Rules, pictures: Pictures, layout: Layout) -> None:
        self.rules, self.pictures, self.layout = rules, pictures, layout
        self.drawings: list[Drawing] = []
        self.props: dict[str, list[int]] = {}
        self.grounds: dict[str, int] = {}
        self._atlases: dict[int, Atlas] = {}
        hex_size = (layout.width + layout.height) / 2
        for name, prop in (rules.prop.retired | rules.prop).items():
            for key in filter(pictures.files.__contains__, prop.pictures):
                across, up = pictures.size(key)
                scale = hex_size * min(prop.size / across, _TALLEST / up)
                self.props.setdefault(name, []).append(len(self.drawings))
                self.drawings.append(Drawing(key, across * scale, up * scale, up * scale * prop.foot))
        width, height = layout.width * _GROUND_BLEED, layout.height * _GROUND_BLEED
        for terrain in (rules.terrain.retired | rules.terrain).values():
            if terrain.picture in pictures.files:
                self.grounds[terrain.picture] = len(self.drawings)
                self.drawings.append(Drawing(terrain.picture, width, height, height / 2, is_ground=True))

    def atlas(self, scale: float) -> "Atlas":
        band = math.ceil(math.log2(scale) - 0.01)
        if band not in self._atlases:
            self._atlases[band] = Atlas(self, 2.0**band)
        return self._atlases[band]


def gallery() -> Gallery:
    """A resource, which is made anew when the rules, the pictures or the layout have changed."""
    kept, basis = try_resource(Gallery), (rules(), resource(Pictures), resource(Layout))
    if kept is None or (kept.rules, kept.pictures, kept.layout) != basis:
        set_resource(kept := Gallery(*basis))
    return kept


class Atlas:
    """Room is made for every picture at once. Each is scaled and sent when it is first drawn."""

    def __init__(self, gallery: Gallery, scale: float) -> None:
        self._gallery = gallery
        side = 256
        while (places := _pack(gallery.drawings, scale, side)) is None:
            side, scale = (side * 2, scale) if side < _LARGEST_SHEET else (side, scale * 0.8)
        self._places = places
        self._unsent = set(places)
        corners = [(x, y, x + width, y + height) for _, (x, y, width, height) in sorted(places.items())]
        self._sources: NDArray[np.float64] = np.array(corners, float).reshape(-1, 4) / side
        self.texture = context().texture((side, side), data=bytes(4 * side * side))

    def sources(self, numbers: NDArray[np.intp]) -> NDArray[np.float64]:
        """Where these drawings lie in the texture."""
        for number in self._unsent.intersection(numbers.tolist()):
            self._unsent.remove(number)
            drawing, place = self._gallery.drawings[number], self._places[number]
            image = self._gallery.pictures.scaled(drawing.key, place[2:])
            if drawing.is_ground:
                image.putalpha(ImageChops.multiply(image.getchannel("A"), _hex_mask(self._gallery.layout, image.size)))
            self.texture.write(image.convert("RGBa").tobytes(), viewport=place)
        return self._sources[numbers]


def _pack(drawings: list[Drawing], scale: float, side: int) -> dict[int, tuple[int, int, int, int]] | None:
    """In rows, the tallest first, with a clear pixel around each. None if they do not fit."""
    places = {}
    x = y = next_row = 1
    for number, drawing in sorted(enumerate(drawings), key=lambda pair: -pair[1].height):
        width, height = math.ceil(drawing.width * scale), math.ceil(drawing.height * scale)
        if x + width >= side:
            x, y = 1, next_row
        if x + width >= side or y + height >= side:
            return None
        places[number] = (x, y, width, height)
        x, next_row = x + width + 2, max(next_row, y + height + 2)
    return places


def _hex_mask(layout: Layout, size: tuple[int, int], oversampling: int = 4) -> Image.Image:
    width, height = size[0] * oversampling, size[1] * oversampling
    corners = Layout(layout.orientation, width, height).corners(HexPos(0, 0))
    mask = Image.new("L", (width, height))
    ImageDraw.Draw(mask).polygon([(x + width / 2, y + height / 2) for x, y in corners], fill=255)
    return mask.reduce(oversampling)
