"""All the rules' pictures in one texture, scaled for one band of zooms so that they stay sharp."""

import math
from functools import reduce
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageDraw

from components import HexPos, Sprite
from components.grid import Layout
from components.rules import Rules, TerrainRule
from components.ui.camera import Rect
from systems import cached, resource, rules
from systems.render.gpu import context
from systems.view.media import Pictures

# A ground picture is a little larger than its hex, so that no seam opens.
_GROUND_BLEED = 1.012
_TALLEST = 2
# In world pixels: how far from a tile's centre its props can show, while it rises too.
_PROPS_REACH = Rect(-330, -260, 330, 700)
# As a share of a hex's height. A lower overhang is only a fringe, which hides nothing.
_LEAST_RISE = 0.1
# A hex of up to so many pixels is pixel art, which is enlarged without blurring it.
_PIXEL_ART = 64
_LARGEST_SHEET = 4096


class Drawing(NamedTuple):
    """A picture at its size in world pixels. `foot` is how far its bottom lies below where it stands.

    A ground's middle lies `shift` to the right of its hex's, and its top `rise` above that hex.
    """

    key: str
    width: float
    height: float
    foot: float
    is_cut: bool = False
    shift: float = 0
    rise: float = 0
    is_pixel_art: bool = False
    motion: str = ""
    tinted: bool = False


class Gallery:
    """Numbers the pictures that can be drawn. A missing picture has no number, which leaves the colour."""

    def __init__(self, rules: Rules, pictures: Pictures, layout: Layout) -> None:
        self.rules, self.pictures, self.layout = rules, pictures, layout
        self.drawings: list[Drawing] = []
        self.props: dict[str, list[int]] = {}
        # The props that markers have named in vain.
        self.missed: set[str] = set()
        # What chunks have worked out for each look of a tile.
        self.columns: dict[object, tuple[float, ...]] = {}
        self._grounds: dict[tuple[str | None, tuple[float, ...] | None], int] = {}
        self._atlases: dict[int, Atlas] = {}
        hex_size = (layout.width + layout.height) / 2
        for name, prop in (rules.prop.retired | rules.prop).items():
            for key in filter(pictures.files.__contains__, prop.pictures):
                across, up = pictures.size(key)
                scale = hex_size * min(prop.size / across, _TALLEST / up)
                self.props.setdefault(name, []).append(len(self.drawings))
                drawing = Drawing(key, across * scale, up * scale, up * scale * prop.foot)
                self.drawings.append(drawing._replace(motion=prop.motion or "", tinted=prop.tinted))
        for terrain in (rules.terrain.retired | rules.terrain).values():
            for key in filter(pictures.files.__contains__, terrain.ground_pictures):
                look = key, terrain.overhang.sides if terrain.overhang else None
                if self._grounds.setdefault(look, len(self.drawings)) == len(self.drawings):
                    self.drawings.append(self._ground(key, terrain))

        self.levels = {terrain.level for terrain in rules.terrain.values()}
        self.sizes = np.array([drawing[1:4] for drawing in self.drawings]).reshape(-1, 3)
        self.motions = np.array([drawing.motion for drawing in self.drawings])
        self.tinted = np.array([drawing.tinted for drawing in self.drawings])
        whole = [self.drawings[number] for (_, overhang), number in self._grounds.items() if overhang]
        self.reach = reduce(Rect.joined, (_reach_of(drawing, layout) for drawing in whole), _PROPS_REACH)
        tallest = max((drawing.rise for drawing in whole), default=0)
        # The steps to the hexes whose ground can stand in front of a tile's props.
        self.in_front = [step for step in HexPos(0, 0).spiral(8) if self.stands_before(step, tallest)]

    def ground_at(self, pos: HexPos, sprite: Sprite) -> int | None:
        if not self._grounds:
            return None
        looks = ((key, sprite.overhang) for key in sprite.pictures or (sprite.picture,))
        variants = [self._grounds[look] for look in looks if look in self._grounds]
        return Random(f"ground {pos.q},{pos.r}").choice(variants) if variants else None

    def stands_before(self, step: HexPos, rise: float) -> bool:
        """Whether ground that is this step away, and rises so far, reaches over a hex."""
        (x, y), height = self.layout.center(step), self.layout.height
        return rise > _LEAST_RISE * height and abs(x) < self.layout.width and 0 < -y < height + rise

    def _ground(self, key: str, terrain: TerrainRule) -> Drawing:
        width, height = self.layout.width * _GROUND_BLEED, self.layout.height * _GROUND_BLEED
        if not terrain.overhang:
            return Drawing(key, width, height, height / 2, is_cut=True)
        across, down = self.pictures.size(key)
        left, top, right, bottom = terrain.hex_box((across, down))
        x_scale, y_scale = width / (right - left), height / (bottom - top)
        foot, shift = (down - (top + bottom) / 2) * y_scale, (across - left - right) / 2 * x_scale
        is_pixel_art = max(right - left, bottom - top) <= _PIXEL_ART
        return Drawing(key, across * x_scale, down * y_scale, foot, False, shift, top * y_scale, is_pixel_art)

    def atlas(self, scale: float) -> "Atlas":
        band = math.ceil(math.log2(scale) - 0.01)
        if band not in self._atlases:
            self._atlases[band] = Atlas(self, 2.0**band)
        return self._atlases[band]


@cached(Rules, Pictures, Layout)
def gallery() -> Gallery:
    return Gallery(rules(), resource(Pictures), resource(Layout))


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
            image = _scaled(self._gallery.pictures, drawing, place[2:])
            if drawing.is_cut:
                image.putalpha(ImageChops.multiply(image.getchannel("A"), _hex_mask(self._gallery.layout, image.size)))
            self.texture.write(image.convert("RGBa").tobytes(), viewport=place)
        return self._sources[numbers]


def _reach_of(ground: Drawing, layout: Layout) -> Rect:
    """With room below for a tile that is still rising."""
    left, right = ground.shift - ground.width / 2, ground.shift + ground.width / 2
    return Rect(left, -ground.foot - layout.height / 2, right, ground.height - ground.foot)


def _scaled(pictures: Pictures, drawing: Drawing, size: tuple[int, int]) -> Image.Image:
    own = pictures.size(drawing.key)
    if not drawing.is_pixel_art or size[0] <= own[0]:
        return pictures.scaled(drawing.key, size)
    times = math.ceil(max(size[0] / own[0], size[1] / own[1]))
    blocks = pictures.scaled(drawing.key, own).resize((own[0] * times, own[1] * times), Image.Resampling.NEAREST)
    return blocks.resize(size, Image.Resampling.BILINEAR)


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
