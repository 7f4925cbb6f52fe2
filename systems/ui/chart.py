"""The known land as a small picture."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import starmap

import esper
import numpy as np
from numpy.typing import NDArray

from components import Coat, Fog, HexPos, Layout, Site, Sprite
from components.grid import Point
from components.ui.settings import Theme, parse_color
from components.ui.widgets import Bitmap
from systems import resource, rules, try_resource
from systems.core.tiles import Tiles


@dataclass(frozen=True)
class Frame:
    """`layout` is the world's, made small. `center` is the hex in the middle."""

    layout: Layout
    center: HexPos
    width: int
    height: int

    def place(self, q: float, r: float) -> Point:
        """From the picture's bottom left."""
        x, y = self.layout.to_pixels(q - self.center.q, r - self.center.r)
        return x + self.width / 2, y + self.height / 2

    def within(self, point: Point, margin: float = 0) -> Point:
        return min(max(point[0], margin), self.width - margin), min(max(point[1], margin), self.height - margin)


class Chart:
    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self._corner, shape, self._pixel_places = _hexes_in(frame.layout, frame.width, frame.height)
        self._colors = np.empty((*shape, 3), np.uint8)
        self._read(np.ones(shape, bool))

    def move_to(self, center: HexPos) -> None:
        """Only the hexes that come into the picture are read."""
        (dq, dr), (across, up, _) = center - self.frame.center, self._colors.shape
        self.frame = replace(self.frame, center=center)
        self._colors = np.roll(self._colors, (-dq, -dr), axis=(0, 1))
        qs, rs = np.arange(across)[:, None] + dq, np.arange(up) + dr
        self._read((qs < 0) | (qs >= across) | (rs < 0) | (rs >= up))

    def update(self, hexes: Iterable[tuple[int, int]]) -> None:
        tiles, fog, (q0, r0) = resource(Tiles).at, try_resource(Fog), self.frame.center + self._corner
        unknown, (across, up, _) = resource(Theme).rgba("chart")[:3], self._colors.shape
        for pos in starmap(HexPos, hexes):
            if 0 <= pos.q - q0 < across and 0 <= pos.r - r0 < up:
                known = pos in tiles and (fog is None or pos in fog.known)
                self._colors[pos.q - q0, pos.r - r0] = _color_of(tiles[pos]) if known else unknown

    def bitmap(self, action: object = None) -> Bitmap:
        pixels = self._colors.reshape(-1, 3).take(self._pixel_places, axis=0)
        return Bitmap(pixels.tobytes(), self.frame.width, self.frame.height, action)

    def _read(self, where: NDArray[np.bool_]) -> None:
        self._colors[where] = resource(Theme).rgba("chart")[:3]
        qs, rs = (np.argwhere(where) + (self.frame.center + self._corner)).T.tolist()
        self.update(filter(resource(Tiles).at.__contains__, zip(qs, rs, strict=True)))


@lru_cache(maxsize=4)
def _hexes_in(layout: Layout, width: int, height: int) -> tuple[HexPos, tuple[int, int], NDArray[np.int64]]:
    """The block of hexes in a picture (its corner from the centre, and its shape), and each pixel's place in it."""
    qs, rs = layout.pick_many(np.arange(width) + 0.5 - width / 2, (height / 2 - 0.5 - np.arange(height))[:, None])
    corner, shape = HexPos(int(qs.min()), int(rs.min())), (int(np.ptp(qs)) + 1, int(np.ptp(rs)) + 1)
    return corner, shape, ((qs - corner.q) * shape[1] + rs - corner.r).ravel()


def _color_of(tile: int) -> tuple[float, ...]:
    site, coat = esper.try_component(tile, Site), esper.try_component(tile, Coat)
    color = parse_color(rules().site[site.id].color if site else esper.component_for_entity(tile, Sprite).color)[:3]
    if coat is None:
        return color
    stain = resource(Theme).rgba(coat.color)
    return tuple(a + (b - a) * coat.strength for a, b in zip(color, stain, strict=False))
