"""Shows the map: in the window, where its picture is cached between frames, or offscreen, for posters."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from PIL import Image

from components import Camera, Clock, HexPos, TerrainChanged
from components.resources import Daylight
from components.ui.camera import Rect
from components.ui.settings import Settings
from components.ui.view_state import Viewer
from systems import inbox, resource, try_resource
from systems.render.atlas import SpriteCatalog, sprite_catalog
from systems.render.chunks import ChunkCache
from systems.render.gpu import (
    FULL_LIGHT,
    WHITE,
    Batch,
    Texture,
    blit_shifted,
    blit_to_screen,
    context,
    gl_color,
    open_hidden_window,
    screen_like_buffer,
    set_viewport,
    shaders,
)
from systems.render.map_painter import MIN_DECOR_ZOOM, MapPainter
from systems.render.tile_motion import TileAnimator
from systems.view.viewer import faction_fog, fog_changes, viewer_sees, without_unseen_changes

_MAX_CACHED_CHUNKS = 1500
_FOG_FADE_SECONDS = 0.16
_DAYLIGHT_FADE_SECONDS = 0.6
# The canvas (the cached picture of the map) reaches this many pixels beyond each side of the window, so that most
# frames of a pan repaint nothing.
_CANVAS_MARGIN = 40
# While zooming out, the cached map picture covers this many times the view's width, so it lasts for several frames.
_ZOOM_OUT_HEADROOM = 1.7
# While zooming in, the cached map picture is repainted once it would be magnified by more than this factor.
_MAX_MAGNIFICATION = _ZOOM_OUT_HEADROOM**2
# Every OpenGL 3.3 driver supports textures of this size.
_OFFSCREEN_BUFFER_SIDE = 1024
# A poster (an exported image of the map) is studied more closely than a screen, so it still shows props and rivers at
# scales as small as this.
_MIN_POSTER_DECOR_SCALE = 0.035

# The type of a function that paints one rectangle, given in pixels, of a camera's view.
_PaintArea = Callable[[Camera, Rect], None]


class MapView:
    """The map in the window. It reads only the chunks that come into view, and repaints only what has changed."""

    def __init__(self) -> None:
        self._changed_hexes: list[HexPos] = []
        self._viewer: Viewer | None = None
        self._animator: TileAnimator | None = None
        self._canvas: MapCanvas | None = None
        self._daylight: tuple[float, ...] = ()
        self._last_scale = 0.0
        # The waves, flames and glints that lie over the canvas. They are gathered again if the key changes.
        self._decor: list[Batch] = []
        self._decor_key: object = None

    def redraw(self, pos: HexPos) -> None:
        """Notes that a hex's tile has appeared, changed or gone. The next `draw` shows that if the viewer sees it."""
        self._changed_hexes.append(pos)

    def draw(self, camera: Camera, dt: float) -> None:
        """Draws one frame of the map to the screen."""
        clock = resource(Clock)
        animates = not resource(Settings).reduced_motion
        if try_resource(Viewer) != self._viewer:
            # The cached chunks and pictures hold what the last viewer knew.
            self._viewer = try_resource(Viewer)
            self._canvas = None
            self._animator = None
        if self._canvas is None or self._canvas.size != camera.size:
            self._canvas = MapCanvas(camera.size)
            self._last_scale = camera.scale
        if self._animator is None or self._animator.chunks.catalog is not sprite_catalog():
            self._animator = TileAnimator(ChunkCache(sprite_catalog()))
        chunks = self._animator.chunks
        if len(chunks) > _MAX_CACHED_CHUNKS:
            chunks.evict_outside(camera.view)
        self._update_daylight(self._canvas, animates)
        self._update_tiles(self._animator, self._canvas, animates)

        def painter_for(view: Camera) -> MapPainter:
            return MapPainter(chunks, view, clock.now if animates else math.inf)

        def paint(view: Camera, area: Rect) -> None:
            painter = painter_for(view)
            painter.prepare_shaders(self._daylight, upside_down=True)
            painter.paint(area)

        set_viewport(camera.size)
        cache_key = (chunks, self._daylight, animates)
        if animates and camera.scale != self._last_scale:
            self._canvas.draw_stretched(camera, cache_key, paint)
            clock.stay_awake(0.1)
        else:
            self._canvas.draw_sharp(camera, cache_key, paint, clock.now)
        self._last_scale = camera.scale
        if animates:
            clock.advance_ambient_time(dt)
        canvas_camera = self._canvas.painted_camera or camera
        decor_key = (cache_key, canvas_camera.view)
        if decor_key != self._decor_key:
            self._decor_key = decor_key
            self._decor = painter_for(canvas_camera).animated_decor(animates)
        painter_for(camera).prepare_shaders(self._daylight)
        for batch in self._decor:
            batch.draw(camera.scale, camera.origin)

    def _update_daylight(self, canvas: "MapCanvas", animates: bool) -> None:
        """Reads the colour with which the time of day tints the map, and starts a crossfade if it has changed."""
        daylight = try_resource(Daylight) or Daylight()
        color = tuple(gl_color(daylight.color)[:3])
        if animates and color != self._daylight:
            camera = resource(Camera)
            around_view = camera.view.grown(camera.width / camera.zoom)
            canvas.start_crossfade(around_view, resource(Clock).now, _DAYLIGHT_FADE_SECONDS)
        self._daylight = color

    def _update_tiles(self, animator: TileAnimator, canvas: "MapCanvas", animates: bool) -> None:
        """Passes this frame's tile and fog changes to the animator, and marks the affected areas for repainting."""
        clock = resource(Clock)
        tile_changes = dict.fromkeys(without_unseen_changes(self._changed_hexes))
        self._changed_hexes = []
        relit = fog_changes()
        to_repaint = []
        if tile_changes or relit:
            animates_tiles = animates and resource(Camera).zoom >= MIN_DECOR_ZOOM / 2
            start = clock.now if animates_tiles else None
            to_repaint = animator.apply_changes(tile_changes, relit, _origin_of_flips(), start)
        fading = list(set(relit).intersection(to_repaint))
        if animates and fading:
            canvas.start_crossfade(_affected_area(fading, sprite_catalog()), clock.now, _FOG_FADE_SECONDS)
        to_repaint += animator.swap_due_looks(clock.now)
        if to_repaint:
            canvas.mark_dirty(_affected_area(to_repaint, sprite_catalog()))
        moving_area, moves_decor = animator.take_moving_area(clock.now)
        if moving_area:
            canvas.mark_dirty(moving_area)
        if to_repaint or moves_decor:
            self._decor_key = None
        if animator.is_animating:
            clock.stay_awake(0.2)


def _origin_of_flips() -> HexPos | None:
    """Returns the hex from which this frame's flips spread. That is the first to change, such as a planted hex."""
    if faction_fog():
        # The order in which tiles change can depend on hidden tiles.
        return None
    return next((event.pos for event in inbox(TerrainChanged) if viewer_sees(event.pos)), None)


def _affected_area(hexes: list[HexPos], catalog: SpriteCatalog) -> Rect:
    """Returns the area of the world to repaint when these hexes change, including their neighbours' shorelines."""
    layout = catalog.layout
    bounds = catalog.tile_bounds
    side_margin = max(1.5 * layout.width, -bounds.left, bounds.right)
    # A tall ground picture also changes how props on the tiles behind it are drawn, so the area includes those tiles.
    occluded_height = max((-layout.center(step)[1] for step in catalog.occluder_steps), default=0)
    if occluded_height:
        side_margin += layout.width
    xs, ys = zip(*map(layout.center, hexes), strict=True)
    return Rect(
        left=min(xs) - side_margin,
        bottom=min(ys) - layout.height + bounds.bottom,
        right=max(xs) + side_margin,
        top=max(ys) + bounds.top + occluded_height,
    )


class _Crossfade(NamedTuple):
    """An old picture of an area of the world, which fades out over the new picture between two times."""

    camera: Camera
    area: Rect
    start: float
    end: float


class MapCanvas:
    """The last picture of the map, kept in a framebuffer. A pan scrolls it, and a zoom stretches it.

    The drawing methods take a `cache_key`, which holds what the whole picture depends on besides the camera, such as
    the colour of daylight. When the key changes, the whole canvas is repainted.
    """

    def __init__(self, window_size: tuple[int, int]) -> None:
        self.size = window_size
        width, height = (side + 2 * _CANVAS_MARGIN for side in window_size)
        self._bounds = Rect(0, 0, width, height)
        self._front, self._back, self._fading_out = (screen_like_buffer((width, height)) for _ in range(3))
        self.painted_camera: Camera | None = None
        self._cache_key: object = None
        self._dirty_areas: list[Rect] = []
        self._crossfade: _Crossfade | None = None

    def mark_dirty(self, area: Rect) -> None:
        """Notes that an area of the world must be repainted."""
        self._dirty_areas.append(area)

    def start_crossfade(self, area: Rect, now: float, seconds: float) -> None:
        """Fades the current picture of an area of the world into the next one, unless a longer fade is running."""
        is_longer_fade_running = self._crossfade and self._crossfade.end > now + seconds
        if self.painted_camera and not is_longer_fade_running:
            blit_shifted(self._front, self._fading_out, 0, 0)
            self._crossfade = _Crossfade(self.painted_camera, area, now, now + seconds)

    def draw_sharp(self, camera: Camera, cache_key: object, paint: _PaintArea, now: float) -> None:
        """Draws the map unscaled, after repainting the parts of the canvas that have changed or scrolled into view."""
        old_camera = self.painted_camera
        if old_camera and old_camera.scale == camera.scale and self._cache_key == cache_key:
            is_within_margin = all(-2 * _CANVAS_MARGIN <= shift <= 0 for shift in _pixel_shift(old_camera, camera))
            canvas_camera = old_camera if is_within_margin else _with_margin(camera)
            areas = [canvas_camera.area_in_pixels(area).grown(2) for area in self._dirty_areas]
            areas += self._scroll(*_pixel_shift(old_camera, canvas_camera))
        else:
            canvas_camera = _with_margin(camera)
            areas = [self._bounds]
        self._repaint(canvas_camera, cache_key, areas, paint)
        visible = Rect(0, 0, *self.size).shifted(*_pixel_shift(camera, canvas_camera))
        blit_to_screen(self._front, visible, self.size)
        self._draw_crossfade(camera, now)

    def draw_stretched(self, camera: Camera, cache_key: object, paint: _PaintArea) -> None:
        """Draws one frame of a zoom by stretching the cached picture of the map.

        The picture is repainted only if it no longer covers the view, would look too blurred, or has a new `cache_key`.
        """
        self._crossfade = None
        canvas_camera = self.painted_camera
        if not (canvas_camera and self._bounds.grown(2).contains(canvas_camera.area_in_pixels(camera.view))):
            canvas_camera = _with_margin(replace(camera, zoom=camera.zoom / _ZOOM_OUT_HEADROOM))
            self._repaint(canvas_camera, cache_key, [self._bounds], paint)
        elif cache_key != self._cache_key or camera.scale > canvas_camera.scale * _MAX_MAGNIFICATION:
            canvas_camera = _with_margin(camera)
            self._repaint(canvas_camera, cache_key, [self._bounds], paint)
        blit_to_screen(self._front, canvas_camera.area_in_pixels(camera.view), self.size)

    def _scroll(self, dx: int, dy: int) -> list[Rect]:
        """Moves the picture by some pixels, and returns the areas of the canvas that this leaves unpainted."""
        width, height = self._front.size
        if dx == dy == 0:
            return []
        if abs(dx) >= width or abs(dy) >= height:
            return [self._bounds]
        blit_shifted(self._front, self._back, dx, dy)
        self._front, self._back = self._back, self._front
        vertical_strip = Rect(0, 0, dx, height) if dx > 0 else Rect(width + dx, 0, width, height)
        horizontal_strip = Rect(0, 0, width, dy) if dy > 0 else Rect(0, height + dy, width, height)
        return [vertical_strip, horizontal_strip]

    def _repaint(self, camera: Camera, cache_key: object, areas: list[Rect], paint: _PaintArea) -> None:
        """Calls `paint` for each of these areas of the canvas, skipping any area that lies within another."""
        self.painted_camera = replace(camera)
        self._cache_key = cache_key
        self._dirty_areas = []
        areas = list(filter(_has_pixels, dict.fromkeys(map(self._clip, areas))))
        if not areas:
            return
        with self._front.activate():
            for area in areas:
                if not any(other != area and other.contains(area) for other in areas):
                    from_top = self._bounds.top - area.top
                    self._front.scissor = (area.left, from_top, area.right - area.left, area.top - area.bottom)
                    paint(camera, area)
            self._front.scissor = None

    def _draw_crossfade(self, camera: Camera, now: float) -> None:
        """Draws the fading old picture over the map, or ends the fade if its time is up or the zoom has changed."""
        fade = self._crossfade
        if not fade or now >= fade.end or fade.camera.scale != camera.scale:
            self._crossfade = None
            return
        area = self._clip(fade.camera.area_in_pixels(fade.area))
        if _has_pixels(area):
            on_screen = area.shifted(*_pixel_shift(fade.camera, camera))
            width, height = self._front.size
            uv_rect = area.left / width, 1 - area.top / height, area.right / width, 1 - area.bottom / height
            alpha = (fade.end - now) / (fade.end - fade.start)
            texture: Texture = self._fading_out.color_attachments[0]
            texture.filter = context().NEAREST, context().NEAREST
            quad = (*on_screen, *uv_rect, *WHITE, alpha, FULL_LIGHT)
            shaders().quads.draw([quad], texture, daylight=WHITE, window=self.size, upside_down=False)

    def _clip(self, area: Rect) -> Rect:
        return Rect(*map(int, area)).within(self._bounds)


def _has_pixels(area: Rect) -> bool:
    return area.left < area.right and area.bottom < area.top


def _with_margin(camera: Camera) -> Camera:
    """Returns a copy of the window's camera whose view is wider by `_CANVAS_MARGIN` pixels on every side."""
    extra = 2 * _CANVAS_MARGIN / camera.pixel_ratio
    return replace(camera, width=camera.width + extra, height=camera.height + extra)


def _pixel_shift(old: Camera, new: Camera) -> tuple[int, int]:
    """Returns how many pixels a point of the world moves on the screen when the view changes from `old` to `new`."""
    old_x, old_y = old.origin
    new_x, new_y = new.origin
    return old_x - new_x, old_y - new_y


class Offscreen:
    """Draws the current world's tiles into images, in a process that shows no window.

    With `headless`, it uses EGL and needs no display. Where there is no OpenGL, creating it raises pyglet's error.
    """

    def __init__(self, headless: bool) -> None:
        open_hidden_window(headless)
        texture = context().texture((_OFFSCREEN_BUFFER_SIDE, _OFFSCREEN_BUFFER_SIDE))
        self._buffer = context().framebuffer(color_attachments=[texture])
        self._chunks: ChunkCache | None = None

    def picture(self, left: int, bottom: int, size: tuple[int, int], scale: float, *, mist: bool) -> Image.Image:
        """Returns an image of part of the world, of any size.

        Empty hexes show clouds if `mist` is true, and are otherwise transparent.

        `scale` is the number of image pixels for one world pixel. `left`, `bottom` and `size` are in image pixels.
        Tiles are cached between calls, so a tile must not change once it has been drawn.
        """
        self._chunks = self._chunks or ChunkCache(sprite_catalog())
        width, height = size
        image = Image.new("RGBa", size)
        side = _OFFSCREEN_BUFFER_SIDE
        # `zoom` sets the level of detail, and may be raised above `scale` so that props are drawn. The camera's pixel
        # ratio then shrinks the picture back to `scale`.
        zoom = max(scale, MIN_DECOR_ZOOM) if scale >= _MIN_POSTER_DECOR_SCALE else scale
        logical_side = side * zoom / scale
        for x, y in product(range(0, width, side), range(0, height, side)):
            center = (left + x + side / 2) / scale, (bottom + y + side / 2) / scale
            camera = Camera(*center, zoom, logical_side, logical_side, pixel_ratio=scale / zoom)
            piece_size = min(side, width - x), min(side, height - y)
            painter = MapPainter(self._chunks, camera, now=math.inf)
            image.paste(self._render_piece(painter, piece_size, mist), (x, y))
        self._chunks.evict_outside(Rect(*(edge / scale for edge in (left, bottom, left + width, bottom + height))))
        return image.convert("RGBA").transpose(Image.Transpose.FLIP_TOP_BOTTOM)

    def _render_piece(self, painter: MapPainter, size: tuple[int, int], mist: bool) -> Image.Image:
        """Paints one piece of a large image into the offscreen buffer, and reads its pixels back."""
        area = Rect(0, 0, *size)
        painter.prepare_shaders(WHITE)
        with self._buffer.activate():
            self._buffer.clear()
            if mist:
                painter.paint(area)
            else:
                painter.paint_tiles(area)
            for batch in painter.animated_decor(moves=False):
                batch.draw(batch.scale, batch.origin)
            pixels = self._buffer.read(viewport=(0, 0, *size), components=4)
        return Image.frombytes("RGBa", size, pixels)
