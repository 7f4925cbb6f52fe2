"""The five things that the graphics card draws for us. Each takes one row of numbers per instance."""

from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from components.grid import Point
from components.ui.camera import Camera
from components.ui.looks import Coat, Line
from components.ui.settings import Theme, parse_color
from systems import resource, surface
from systems.render.gpu import Context, Texture, context, instanced_quad, texture_of

Rgb = tuple[float, float, float]
WHITE: Rgb = (1.0, 1.0, 1.0)


class Brush:
    def __init__(self, shader: str, columns: dict[str, int]) -> None:
        ctx = context()
        folder = files(__package__) / "shaders"
        common, own = ((folder / f"{name}.glsl").read_text("utf-8") for name in ("common", shader))
        self._program = ctx.program(vertex_shader=f"{common}\n#define VERTEX\n{own}", fragment_shader=common + own)
        self._rows = ctx.buffer(reserve=4 * sum(columns.values()), usage="stream")
        corners = ctx.buffer(data=np.array([0, 0, 1, 0, 0, 1, 1, 1], np.float32).tobytes())
        self._geometry = instanced_quad(corners, self._rows, columns)
        self._uniforms: dict[str, Any] = {}

    def set(self, **uniforms: Any) -> None:
        for name, value in uniforms.items():
            if self._uniforms.get(name) != value:
                self._uniforms[name] = value
                self._program.set_uniform_safe(name, value)

    def draw(self, rows: ArrayLike, texture: "Texture | None" = None, **uniforms: Any) -> None:
        data = np.ascontiguousarray(rows, np.float32)
        if not data.size:
            return
        self.set(**uniforms)
        if texture:
            texture.use()
        self._rows.orphan(size=data.nbytes)
        self._rows.write(data.tobytes())
        self._geometry.render(self._program, vertices=4, instances=len(data))


class Brushes:
    def __init__(self) -> None:
        paint = {"color": 4, "light": 1}
        self.hexes = Brush("hexes", {"center": 2, **paint})
        self.ground = Brush("ground", {"center": 2, **paint, "sides": 1, "squash": 1})
        self.shores = Brush("shores", {"center": 2, **paint, "sides": 1, "phase": 2})
        self.strokes = Brush("strokes", {"start": 2, "end": 2, "radius": 1, **paint})
        self.stamps = Brush("stamps", {"area": 4, "source": 4, **paint})
        self.blank = texture_of(Image.new("RGBA", (1, 1), "white"))

    def set(self, **uniforms: Any) -> None:
        """For all of them. It comes before any drawing in a frame."""
        ctx = context()
        ctx.enable(ctx.BLEND)
        ctx.blend_func = ctx.ONE, ctx.ONE_MINUS_SRC_ALPHA
        for brush in (self.hexes, self.ground, self.shores, self.strokes, self.stamps):
            brush.set(**uniforms)

    def stamp_whole(self, texture: Texture, left: int, bottom: int) -> None:
        """A texture, pixel for pixel."""
        area = (left, bottom, left + texture.width, bottom + texture.height)
        self.stamps.draw([(*area, 0, 0, 1, 1, *WHITE, 1, 1)], texture, daylight=WHITE)


def brushes() -> Brushes:
    """Shared by all games in the window, since shaders are slow to compile."""
    return _brushes_of(context())


@cache
def _brushes_of(ctx: Context) -> Brushes:
    return Brushes()


def shade(color: str) -> Sequence[float]:
    """A colour as the brushes take it: red, green, blue and alpha from 0 to 1."""
    red, green, blue, alpha = resource(Theme).rgba(color)
    return red / 255, green / 255, blue / 255, alpha / 255


def draw_lines(lines: Iterable[Line], scale: float, origin: Point) -> None:
    """Their points are multiplied by `scale`, and then counted from `origin`."""
    rows, thickness = [], resource(Camera).interface_scale / 2
    for line in lines:
        points = [(x * scale - origin[0], y * scale - origin[1]) for x, y in map(surface, line.points)]
        if line.closed or len(points) == 1:
            points += points[:1]
        paint = (line.width * thickness, *shade(line.color), 1)
        rows += [(*start, *end, *paint) for start, end in pairwise(points)]
    brushes().strokes.draw(rows, daylight=WHITE)


def draw_veil(color: str) -> None:
    """Over the whole window."""
    area = (0, 0, *resource(Camera).size)
    brushes().stamps.draw([(*area, 0, 0, 1, 1, *shade(color), 1)], brushes().blank, daylight=WHITE)


def coated(color: str, coat: Coat | None) -> list[float]:
    plain = [channel / 255 for channel in parse_color(color)[:3]]
    return [a + (b - a) * coat.strength for a, b in zip(plain, shade(coat.color), strict=False)] if coat else plain
