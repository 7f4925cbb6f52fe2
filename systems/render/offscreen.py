"""Draws the current world's tiles into pictures, in a process that shows no window."""

import math
from itertools import product

from PIL import Image

from components.ui.camera import Camera, Rect
from systems.render.atlas import gallery
from systems.render.brushes import WHITE
from systems.render.chunks import Chunks
from systems.render.gpu import context, open_hidden_window
from systems.render.map_painter import DECOR_ZOOM, MapPainter

# OpenGL 3.3 promises textures of this size.
_PIECE = 1024
# Paper is looked at more closely than a screen, so props and rivers are drawn down to a smaller scale.
_DECOR_SCALE = 0.035


class Offscreen:
    """Making one raises whatever pyglet raises where there is no OpenGL. `headless` uses EGL, and no display."""

    def __init__(self, headless: bool) -> None:
        open_hidden_window(headless)
        self._target = context().framebuffer(color_attachments=[context().texture((_PIECE, _PIECE))])
        self._chunks: Chunks | None = None

    def picture(self, left: int, bottom: int, size: tuple[int, int], scale: float, *, mist: bool) -> Image.Image:
        """A part of the world, of any size, in pixels of which `scale` go to a world pixel.

        Tiles that have been drawn are taken not to change.
        """
        chunks = self._chunks = self._chunks or Chunks(gallery())
        (width, height), whole = size, Image.new("RGBa", size)
        zoom = max(scale, DECOR_ZOOM) if scale >= _DECOR_SCALE else scale
        for x, y in product(range(0, width, _PIECE), range(0, height, _PIECE)):
            piece = min(_PIECE, width - x), min(_PIECE, height - y)
            middle = (left + x + _PIECE / 2) / scale, (bottom + y + _PIECE / 2) / scale
            side = _PIECE * zoom / scale
            painter = MapPainter(chunks, Camera(*middle, zoom, side, side, scale / zoom), now=math.inf)
            painter.light(WHITE)
            with self._target.activate():
                self._target.clear()
                (painter.paint if mist else painter.paint_tiles)(Rect(0, 0, *piece))
                painter.paint_moving(Rect(0, 0, *piece), None)
                data = self._target.read(viewport=(0, 0, *piece), components=4)
            whole.paste(Image.frombytes("RGBa", piece, data), (x, y))
        chunks.keep_only(Rect(*(edge / scale for edge in (left, bottom, left + width, bottom + height))))
        return whole.convert("RGBA").transpose(Image.Transpose.FLIP_TOP_BOTTOM)
