"""The last picture of the map, kept between frames. Panning moves it, and only what is new gets painted."""

from collections.abc import Callable

from components.ui.rect import Rect
from systems.render.gpu import context, copy_shifted


class Canvas:
    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size
        ctx = context()
        self._front, self._back = (ctx.framebuffer(color_attachments=[ctx.texture(size)]) for _ in range(2))
        self._origin = (0, 0)
        self._look: object = None

    def show(self, origin: tuple[int, int], look: object, changed: list[Rect], paint: Callable[[Rect], None]) -> None:
        """Put the map on the screen. `look` is all else that the picture depends on; areas are in its pixels."""
        width, height = self.size
        whole = Rect(0, 0, width, height)
        dx, dy = self._origin[0] - origin[0], self._origin[1] - origin[1]
        if look != self._look or abs(dx) >= width or abs(dy) >= height:
            changed = [whole]
        elif dx or dy:
            copy_shifted(self._front, self._back, dx, dy)
            self._front, self._back = self._back, self._front
            uncovered_side = Rect(0, 0, dx, height) if dx > 0 else Rect(width + dx, 0, width, height)
            uncovered_end = Rect(0, 0, width, dy) if dy > 0 else Rect(0, height + dy, width, height)
            changed = [*changed, uncovered_side, uncovered_end]
        self._origin, self._look = origin, look

        with self._front.activate():
            for area in changed:
                left, bottom = max(0, int(area.left)), max(0, int(area.bottom))
                right, top = min(width, int(area.right)), min(height, int(area.top))
                if left < right and bottom < top:
                    self._front.scissor = (left, bottom, right - left, top - bottom)
                    paint(Rect(left, bottom, right, top))
            self._front.scissor = None
        copy_shifted(self._front, context().screen, 0, 0)
