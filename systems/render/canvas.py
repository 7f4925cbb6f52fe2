"""The last picture of the map, kept between frames. A pan moves it, a zoom stretches it, and a change fades into it."""

from collections.abc import Callable
from dataclasses import replace

from components.ui.camera import Camera, Rect
from systems.render.brushes import WHITE, brushes
from systems.render.gpu import Texture, context, copy_part, copy_shifted

# While zooming out, a picture is painted this much wider than the view. None is stretched further than its square.
_WIDER = 1.7
# In pixels. The picture reaches so far beyond the window, so that most frames of a pan paint nothing.
_MARGIN = 40

Paint = Callable[[Camera, Rect], None]


class Canvas:
    """`size` is the window's."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size, ctx = size, context()
        self._whole = Rect(0, 0, *(side + 2 * _MARGIN for side in size))
        textures = (ctx.texture((size[0] + 2 * _MARGIN, size[1] + 2 * _MARGIN)) for _ in range(3))
        self._front, self._back, self._before = (ctx.framebuffer(color_attachments=[each]) for each in textures)
        # The camera that the picture was painted for, and all else that it depends on.
        self._camera: Camera | None = None
        self._look: object = None
        self._changed: list[Rect] = []
        # What fades out: its camera, its part of the world, and from when until when.
        self._fading: tuple[Camera, Rect, float, float] | None = None

    def touch(self, area: Rect) -> None:
        """This part of the world must be painted again."""
        self._changed.append(area)

    def fade(self, area: Rect, now: float, seconds: float) -> None:
        """Keep this part of the world as it looks now, and let that fade over what is painted next."""
        if self._camera and not (self._fading and self._fading[3] > now + seconds):
            copy_shifted(self._front, self._before, 0, 0)
            self._fading = self._camera, area, now, now + seconds

    def show(self, camera: Camera, look: object, paint: Paint, now: float) -> None:
        """Sharp, and up to date."""
        (_, _, width, height), kept = self._whole, self._camera
        is_alike = kept and (kept.scale, self._look) == (camera.scale, look)
        stays = kept and is_alike and all(-2 * _MARGIN <= way <= 0 for way in _shift(kept, camera))
        wide = kept if kept and stays else _widened(camera)
        changed = [wide.area_in_pixels(area).grown(2) for area in self._changed]
        dx, dy = _shift(kept or wide, wide)
        if not is_alike or abs(dx) >= width or abs(dy) >= height:
            changed = [self._whole]
        elif dx or dy:
            copy_shifted(self._front, self._back, dx, dy)
            self._front, self._back = self._back, self._front
            changed.append(Rect(0, 0, dx, height) if dx > 0 else Rect(width + dx, 0, width, height))
            changed.append(Rect(0, 0, width, dy) if dy > 0 else Rect(0, height + dy, width, height))
        self._paint(wide, look, changed, paint)
        left, bottom = _shift(camera, wide)
        copy_part(self._front, Rect(0, 0, *self.size).shifted(left, bottom), context().screen, self.size)
        self._show_fading(camera, now)

    def stretch(self, camera: Camera, look: object, paint: Paint) -> None:
        """For a frame of a zoom. It paints only when the picture has become too small or too coarse."""
        whole, kept, self._fading = self._whole, self._camera, None
        covers = kept and whole.grown(2).contains(kept.area_in_pixels(camera.view))
        if not (kept and covers and look == self._look and camera.scale <= kept.scale * _WIDER**2):
            kept = _widened(replace(camera, zoom=camera.zoom / (1 if covers else _WIDER)))
            self._paint(kept, look, [whole], paint)
        copy_part(self._front, kept.area_in_pixels(camera.view), context().screen, self.size)

    def _paint(self, camera: Camera, look: object, areas: list[Rect], paint: Paint) -> None:
        self._camera, self._look, self._changed = replace(camera), look, []
        shown = [Rect(*map(int, area)).within(self._whole) for area in areas]
        shown = [area for area in shown if area.left < area.right and area.bottom < area.top]
        if shown:
            with self._front.activate():
                for area in shown:
                    if not any(other != area and other.contains(area) for other in shown):
                        self._front.scissor = (*area[:2], area.right - area.left, area.top - area.bottom)
                        paint(camera, area)
                self._front.scissor = None

    def _show_fading(self, camera: Camera, now: float) -> None:
        if not self._fading or now >= self._fading[3] or self._fading[0].scale != camera.scale:
            self._fading = None
            return
        (old, area, start, end), (_, _, width, height) = self._fading, self._whole
        left, bottom, right, top = Rect(*map(int, old.area_in_pixels(area))).within(self._whole)
        dx, dy = _shift(old, camera)
        source = left / width, top / height, right / width, bottom / height
        row = (left + dx, bottom + dy, right + dx, top + dy, *source, *WHITE, (end - now) / (end - start), 1)
        picture: Texture = self._before.color_attachments[0]
        picture.filter = context().NEAREST, context().NEAREST
        brushes().stamps.draw([row] * (left < right and bottom < top), picture, daylight=WHITE, window=self.size)


def _widened(camera: Camera) -> Camera:
    more = 2 * _MARGIN / camera.pixel_ratio
    return replace(camera, width=camera.width + more, height=camera.height + more)


def _shift(old: Camera, new: Camera) -> tuple[int, int]:
    """What to add to a pixel of the old one's picture, to find it in the new one's."""
    (x, y), (new_x, new_y) = old.origin, new.origin
    return x - new_x, y - new_y
