"""The map on the screen: its chunks, the canvas that they are painted into, and the tiles that are moving."""

import math

from components import HexPos, TerrainChanged
from components.messages import FogChanged
from components.resources import Daylight
from components.ui.camera import Camera, Rect
from components.ui.settings import Settings
from components.ui.view_state import Clock
from systems import inbox, resource, try_resource
from systems.render.atlas import Gallery, gallery
from systems.render.brushes import shade
from systems.render.canvas import Canvas
from systems.render.chunks import Chunks
from systems.render.decor import Look
from systems.render.gpu import fit_viewport
from systems.render.map_painter import DECOR_ZOOM, MapPainter
from systems.render.tile_motion import TileMotion

_CHUNKS_KEPT = 1500
_FADE_SECONDS, _DUSK_SECONDS = 0.16, 0.6
# Water and flames move on for so long after all else has stopped, and slow down towards the end of it.
_LINGER_SECONDS, _SLOWING_SECONDS = 2.5, 1.5


class MapView:
    """It reads only the tiles of chunks that come into view, and repaints only where something has changed."""

    def __init__(self) -> None:
        self._changed: dict[HexPos, Look | None] = {}
        self._motion: TileMotion | None = None
        self._canvas: Canvas | None = None
        self._daylight: tuple[float, ...] = ()
        self._scale = 0.0
        # The time of the moving props, and when it will stand still.
        self._stirring = self._rests_at = 0.0

    def show(self, pos: HexPos, look: Look | None) -> None:
        """Notes a hex's new look for the next `draw`. With None, the hex has lost its tile."""
        self._changed[pos] = look

    def draw(self, camera: Camera, dt: float) -> None:
        clock = resource(Clock)
        still = resource(Settings).reduced_motion
        if self._canvas is None or self._canvas.size != camera.size:
            self._canvas, self._scale = Canvas(camera.size), camera.scale
        if self._motion is None or self._motion.chunks.gallery is not gallery():
            self._motion = TileMotion(Chunks(gallery()))
        canvas, chunks = self._canvas, self._motion.chunks
        if len(chunks) > _CHUNKS_KEPT:
            chunks.keep_only(camera.view)
        self._take_in_changes(self._motion, canvas, still)

        def paint(seen_by: Camera, area: Rect) -> None:
            painter = MapPainter(chunks, seen_by, math.inf if still else clock.now)
            painter.light(self._daylight)
            painter.paint(area)

        fit_viewport(camera.size)
        is_zooming, self._scale = camera.scale != self._scale and not still, camera.scale
        if is_zooming:
            canvas.stretch(camera, (chunks, self._daylight), paint)
            clock.stay_awake(0.1)
        else:
            canvas.show(camera, (chunks, self._daylight), paint, clock.now)
        self._paint_moving(MapPainter(chunks, camera, math.inf if still else clock.now), dt, still)

    def _take_in_changes(self, motion: TileMotion, canvas: Canvas, still: bool) -> None:
        camera, clock = resource(Camera), resource(Clock)
        daylight = tuple(shade((try_resource(Daylight) or Daylight()).color)[:3])
        if daylight != self._daylight and not still:
            canvas.fade(camera.view.grown(camera.width / camera.zoom), clock.now, _DUSK_SECONDS)
        self._daylight = daylight
        changed = self._changed
        self._changed = {}
        relit = [pos for event in inbox(FogChanged) for pos in event.hexes]
        # A planting flips its own hex first, and the others follow outwards.
        origin = next((event.pos for event in inbox(TerrainChanged)), None)
        moves = not still and camera.zoom >= DECOR_ZOOM / 2
        at_once = motion.begin(changed, relit, origin, clock.now if moves else None) if changed or relit else []
        if at_once and relit and not still:
            canvas.fade(_area_of(at_once, gallery()), clock.now, _FADE_SECONDS)
        if shown := at_once + motion.advance(clock.now):
            canvas.touch(_area_of(shown, gallery()))
        if area := motion.moving_area(clock.now):
            canvas.touch(area)
        if motion.busy:
            clock.stay_awake(0.2)

    def _paint_moving(self, painter: MapPainter, dt: float, still: bool) -> None:
        clock = resource(Clock)
        if clock.awake_until > clock.now + 0.1:
            self._rests_at = clock.now + _LINGER_SECONDS
        self._stirring += dt * min(1, max(0, (self._rests_at - clock.now) / _SLOWING_SECONDS))
        painter.light(self._daylight)
        any_move = painter.paint_moving(Rect(0, 0, *resource(Camera).size), None if still else self._stirring)
        if any_move and not still and clock.now < self._rests_at:
            clock.stay_awake(0.05)


def _area_of(hexes: list[HexPos], gallery: Gallery) -> Rect:
    """The part of the world in which a change to these hexes can show, their neighbours' shores included."""
    layout, reach = gallery.layout, gallery.reach
    xs, ys = zip(*map(layout.center, hexes), strict=True)
    # Tall ground also changes how the props behind it are drawn.
    behind = max((-layout.center(step)[1] for step in gallery.in_front), default=0)
    aside = max(1.5 * layout.width, -reach.left, reach.right) + layout.width * bool(behind)
    return Rect(min(xs) - aside, min(ys) - layout.height + reach.bottom, max(xs) + aside, max(ys) + reach.top + behind)
