"""Draws the map."""

import math
from functools import reduce

import esper

from components import HexPos
from components.messages import FogChanged, changed_hexes
from components.ui.camera import Camera
from components.ui.rect import Rect
from components.ui.settings import Settings
from components.ui.view_state import Clock
from components.world.world_state import Daylight
from systems import inbox, resource, try_resource
from systems.render.atlas import Gallery, gallery
from systems.render.brushes import shade
from systems.render.canvas import Canvas
from systems.render.chunks import Chunks
from systems.render.gpu import fit_viewport
from systems.render.map_painter import ANIMATION_SECONDS, MapPainter

_CHUNKS_KEPT = 1500
_DUSK_SPEED = 1.2


class RenderSystem(esper.Processor):
    """Reads tiles, Fog, Camera, FogChanged and the events that change tiles. Writes the screen.

    It visits only the tiles of chunks that come into view or change, and repaints only where something moved.
    """

    def __init__(self) -> None:
        self._chunks: Chunks | None = None
        self._canvas: Canvas | None = None
        self._daylight: tuple[float, ...] = ()
        self._animating: list[tuple[Rect, float]] = []

    def process(self, dt: float) -> None:
        camera, now = resource(Camera), resource(Clock).now
        size, still = camera.size, resource(Settings).reduced_motion
        if self._canvas is None or self._canvas.size != size:
            self._canvas = Canvas(size)
        if self._chunks is None or self._chunks.gallery is not gallery():
            self._chunks = Chunks(gallery())
        if len(self._chunks) > _CHUNKS_KEPT:
            self._chunks.keep_only(Rect(*camera.to_world(0, 0), *camera.to_world(camera.width, camera.height)))

        redrawn = changed_hexes(inbox(object), with_fog=False)
        relit = [pos for event in inbox(FogChanged) for pos in event.hexes]
        self._chunks.changed(redrawn, now, redecorate=True)
        self._chunks.changed(relit, now, redecorate=False)
        for hexes in filter(None, (redrawn, relit)):
            self._animating.append((_area_of(hexes, gallery()), now + ANIMATION_SECONDS))

        daylight = self._ease_daylight(math.inf if still else dt)
        fit_viewport(size)
        moving = [area for area, _ in self._animating]
        changed = [_on_canvas(reduce(Rect.joined, moving), camera)] if moving else []
        painter = MapPainter(self._chunks, camera, now + ANIMATION_SECONDS * still)
        painter.light(daylight)
        self._canvas.show(camera.origin, (camera.scale, self._chunks, daylight), changed, painter.paint)
        # Dropped only now, so that each area is painted once more after it has come to rest.
        self._animating = [(area, until) for area, until in self._animating if until > now]

    def _ease_daylight(self, dt: float) -> tuple[float, ...]:
        goal, most = shade((try_resource(Daylight) or Daylight()).color)[:3], dt * _DUSK_SPEED
        self._daylight = tuple(
            min(max(to, now - most), now + most) for now, to in zip(self._daylight or goal, goal, strict=True)
        )
        return self._daylight


def _area_of(hexes: list[HexPos], gallery: Gallery) -> Rect:
    """The part of the world in which a change to these hexes can show, their neighbours' shores included."""
    layout, reach = gallery.layout, gallery.reach
    xs, ys = zip(*map(layout.center, hexes), strict=True)
    # Tall ground also changes how the props behind it are drawn.
    behind = max((-layout.center(step)[1] for step in gallery.in_front), default=0)
    aside = max(1.5 * layout.width, -reach.left, reach.right) + layout.width * bool(behind)
    return Rect(min(xs) - aside, min(ys) - layout.height + reach.bottom, max(xs) + aside, max(ys) + reach.top + behind)


def _on_canvas(area: Rect, camera: Camera) -> Rect:
    (left, bottom), (right, top) = camera.to_pixels(*area[:2]), camera.to_pixels(*area[2:])
    return Rect(left - 2, bottom - 2, right + 2, top + 2)
