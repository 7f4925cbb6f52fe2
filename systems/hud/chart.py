"""The known land as a small picture."""

from dataclasses import dataclass
from functools import lru_cache

import esper
import numpy as np
from numpy.typing import NDArray

from components import Coat, Fog, HexPos, Layout, Site, Sprite
from components.grid import Point
from components.theme import Theme, parse_color
from components.widgets import Bitmap
from systems import resource, rules, try_resource
from systems.frame.tiles import Tiles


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
    """`stained` is how strongly Coats show."""

    def __init__(self, frame: Frame, stained: float = 1) -> None:
        self.frame, self._stained = frame, stained
        self._steps, self._pixel_places = _hexes_in(frame.layout, frame.width, frame.height)
        self._colors = np.tile(np.array(resource(Theme).rgba("chart")[:3], np.uint8), (len(self._steps), 1))
        tiles, (q, r) = resource(Tiles).at, frame.center
        # Whichever are fewer: the tiles, or the picture's hexes.
        few = len(tiles) < len(self._steps)
        self.update(
            list(tiles) if few else [HexPos(q + dq, r + dr) for dq, dr in self._steps if (q + dq, r + dr) in tiles]
        )

    def update(self, hexes: list[HexPos]) -> None:
        tiles, fog, (q, r) = resource(Tiles).at, try_resource(Fog), self.frame.center
        unknown = resource(Theme).rgba("chart")[:3]
        for pos in hexes:
            if (place := self._steps.get((pos.q - q, pos.r - r))) is not None:
                self._colors[place] = (
                    _color_of(tiles[pos], self._stained)
                    if pos in tiles and (fog is None or pos in fog.known)
                    else unknown
                )

    def bitmap(self, action: object = None) -> Bitmap:
        return Bitmap(
            self._colors.take(self._pixel_places, axis=0).tobytes(), self.frame.width, self.frame.height, action
        )


@lru_cache(maxsize=4)
def _hexes_in(layout: Layout, width: int, height: int) -> tuple[dict[tuple[int, int], int], NDArray[np.intp]]:
    """A number for each hex in the picture, by its step from the centre, and that number for each pixel."""
    qs, rs = layout.pick_many(np.arange(width) + 0.5 - width / 2, (height / 2 - 0.5 - np.arange(height))[:, None])
    _, firsts, places = np.unique((qs << 24) + rs, return_index=True, return_inverse=True)
    steps = zip(qs.ravel()[firsts].tolist(), rs.ravel()[firsts].tolist(), strict=True)
    return {step: place for place, step in enumerate(steps)}, places.ravel()


def _color_of(tile: int, stained: float) -> tuple[float, ...]:
    site, coat = esper.try_component(tile, Site), esper.try_component(tile, Coat)
    color = parse_color(rules().site[site.id].color if site else esper.component_for_entity(tile, Sprite).color)[:3]
    if coat is None:
        return color
    return tuple(
        a + (b - a) * coat.strength * stained for a, b in zip(color, resource(Theme).rgba(coat.color), strict=False)
    )
