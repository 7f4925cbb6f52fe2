"""The renderer's access to OpenGL: the shaders, batches of shapes for them, colours, textures and framebuffer copies.

arcade cannot be imported without OpenGL, so this module imports it only when something is drawn. That lets
`hexfarer check` list and order the render systems on a machine with no display.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from components import Camera, Clock, Coat
from components.grid import Point
from components.ui.camera import Rect
from components.ui.settings import Theme, parse_color
from systems import cached, resource

if TYPE_CHECKING:
    from arcade import ArcadeContext
    from arcade.gl import Framebuffer, Program, Texture2D

Context: TypeAlias = "ArcadeContext"
Texture: TypeAlias = "Texture2D"
# The numbers that describe one shape to a shader, in the order in which `Shaders` lists that shader's attributes.
Instance = tuple[float, ...]
# A two-dimensional array, with one row for each hex or shape.
Rows = NDArray[np.float64]

WHITE = (1.0, 1.0, 1.0)
# A shader's `light` attribute runs from 0, for a tile that is known but under fog, to this value, for one in view.
FULL_LIGHT = 1
# These texture coordinates make a quad show its whole texture. They are passed as the shader's `source` attribute.
WHOLE_TEXTURE = (0, 0, 1, 1)
# The uniform `placement`, which common.glsl explains, and its value for shapes that are in the window's pixels.
_Placement = tuple[float, float, float, float]
_AS_IS = (0, 0, 1, 0)
# These uniforms have these values in every draw call that does not set them.
_DEFAULT_UNIFORMS = {"rotation": 0, "stripes": 0}
# A shader's time starts again after this many seconds, because its 32-bit numbers would make later motions jerk.
_SHADER_TIME_PERIOD = 3400

# pyglet asks for errors after every OpenGL call, which is slow, unless it finds this when imported.
os.environ.setdefault("PYGLET_DEBUG_GL", "0")


def context() -> Context:
    """Returns the OpenGL context of the open window."""
    import arcade

    return arcade.get_window().ctx


def open_hidden_window(headless: bool) -> None:
    """Creates an OpenGL context with no visible window.

    Call this before any other use of arcade, because arcade reads ARCADE_HEADLESS when it is imported.
    """
    os.environ["ARCADE_HEADLESS"] = "1" if headless else ""
    import arcade

    arcade.Window(64, 64, visible=False, antialiasing=False)


def set_viewport(size: tuple[int, int]) -> None:
    """Sets the screen's viewport to a size in physical pixels."""
    # arcade takes logical pixels, multiplies them by the window's pixel ratio, and rounds down. Adding half a pixel
    # keeps that rounding from losing a pixel.
    ratio = context().window.get_pixel_ratio()
    context().screen.viewport = (0, 0, (size[0] + 0.5) / ratio, (size[1] + 0.5) / ratio)


class InstancedShader:
    """A shader program that draws many shapes in one call, from one row of numbers for each shape."""

    def __init__(self, file_names: str, attribute_sizes: dict[str, int], shared_uniforms: dict[str, Any]) -> None:
        """`attribute_sizes` says how many numbers of a row go to each attribute of the files `shaders/NAME.glsl`."""
        self._file_names = ["common", *file_names.split()]
        self._attribute_sizes = attribute_sizes
        self._shared_uniforms = shared_uniforms
        self._sent_uniforms: dict[str, Any] = {}
        self._sent_placement: _Placement | None = None
        self._locations: dict[str, int] = {}
        self._program: Any = None
        self.row_length = sum(attribute_sizes.values())

    def _compile(self) -> Program:
        """Compiles the shader. That waits for its first use, so that the window opens without waiting for all."""
        from arcade.gl import BufferDescription
        from pyglet import gl

        ctx = context()
        folder = files(__package__) / "shaders"
        common, *sources = ((folder / f"{name}.glsl").read_text("utf-8") for name in self._file_names)
        source = "".join(sources)
        program = ctx.program(vertex_shader=f"{common}\n#define VERTEX\n{source}", fragment_shader=common + source)
        self._instances: Any = ctx.buffer(reserve=4 * self.row_length, usage="stream")
        unit_square = ctx.buffer(data=np.array([0, 0, 1, 0, 0, 1, 1, 1], np.float32).tobytes())
        formats = " ".join(f"{size}f" for size in self._attribute_sizes.values())
        buffers = [
            BufferDescription(unit_square, "2f", ["corner"]),
            BufferDescription(self._instances, formats, list(self._attribute_sizes), instanced=True),
        ]
        self._vertex_array: Any = ctx.geometry(buffers).instance(program)
        self._uniform_setters: dict[int, Any] = {
            1: gl.glUniform1f,
            2: gl.glUniform2f,
            3: gl.glUniform3f,
            4: gl.glUniform4f,
        }
        self._gl: Any = gl
        return program

    def draw(
        self, instances: ArrayLike, texture: Texture | None = None, placement: _Placement = _AS_IS, **uniforms: Any
    ) -> None:
        """Draws one shape for each row of `instances`, in order.

        It calls OpenGL directly, because arcade's wrappers are slow, and a frame draws dozens of times.
        """
        rows = np.asarray(instances, np.float32)
        if not rows.size:
            return
        program = self._program = self._program or self._compile()
        gl = self._gl
        program.use()
        uniforms = self._shared_uniforms | uniforms
        if uniforms != self._sent_uniforms:
            for name, value in uniforms.items():
                if self._sent_uniforms.get(name) != value:
                    self._send_uniform(program, name, value)
            self._sent_uniforms = uniforms
        if placement != self._sent_placement:
            self._send_uniform(program, "placement", placement)
            self._sent_placement = placement
        if texture:
            texture.use()
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._instances.glo)
        gl.glBufferData(gl.GL_ARRAY_BUFFER, rows.nbytes, rows.tobytes(), gl.GL_STREAM_DRAW)
        gl.glBindVertexArray(self._vertex_array.glo)
        gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, len(rows))

    def _send_uniform(self, program: Any, name: str, value: Any) -> None:
        """Sets a uniform to a number or a tuple. OpenGL ignores a name that this shader does not use."""
        numbers = value if isinstance(value, tuple) else (value,)
        if len(numbers) not in self._uniform_setters:
            program[name] = value
            return
        if name not in self._locations:
            self._locations[name] = self._gl.glGetUniformLocation(program.glo, name.encode())
        self._uniform_setters[len(numbers)](self._locations[name], *numbers)


@dataclass(eq=False)
class Batch:
    """Shapes on the map that are ready for a shader. They can be drawn again after the camera has moved."""

    shader: InstancedShader
    rows: NDArray[np.float32]
    # A point in `rows` is a point of the world times `scale`, minus `origin`.
    scale: float
    origin: Point
    uniforms: dict[str, Any] = field(default_factory=dict)
    texture: Texture | None = None
    # True if the shapes move with `Clock.ambient_time`. The shader moves them, or else `update(time)` edits `rows`.
    moves: bool = False
    update: Callable[[float], None] | None = None

    def draw(self, scale: float, origin: Point) -> None:
        """Draws the shapes as a camera with this scale and this origin sees them."""
        factor = scale / self.scale
        x, y = self.origin
        time = resource(Clock).ambient_time() % _SHADER_TIME_PERIOD if self.moves else 0
        if self.update:
            self.update(time)
        placement = (x * factor - origin[0], y * factor - origin[1], factor, time)
        self.shader.draw(self.rows, self.texture, placement, **self.uniforms)


def world_batch(shader: InstancedShader, instances: ArrayLike, moves: bool = False, **uniforms: Any) -> list[Batch]:
    """Returns a list with one batch of shapes whose points are in world pixels, or [] if there are no shapes."""
    if not len(instances):  # type: ignore[arg-type]
        return []
    rows = np.array(instances, float)
    # The points are measured from the camera, because 32-bit numbers are too coarse far from the world's middle.
    camera = resource(Camera)
    origin = camera.x, camera.y
    point_count = 1 if shader is shaders().hexes else 2
    rows[:, : 2 * point_count] -= origin * point_count
    return [Batch(shader, rows.astype(np.float32), 1, origin, uniforms, moves=moves)]


class Shaders:
    """The shaders that draw everything. Their files in `shaders/` explain the attributes and uniforms."""

    def __init__(self) -> None:
        self._uniforms: dict[str, Any] = dict(_DEFAULT_UNIFORMS)

        def shader(file_names: str, **attribute_sizes: int) -> InstancedShader:
            return InstancedShader(file_names, attribute_sizes, self._uniforms)

        lit = {"color": 4, "light": 1}
        self.hexes = shader("hexes", center=2, **lit)
        self.ground = shader("ground", center=2, **lit, sides=1, squash=1)
        self.shores = shader("shores", center=2, **lit, sides=1, phase=2)
        self.segments = shader("capsule segments", start=2, end=2, radius=1, **lit)
        self.glints = shader("capsule glints", start=2, end=2, radius=1, **lit, phase=1)
        self.trails = shader("capsule trails", start=2, end=2, phases=2, barb=2, radius=1, **lit)
        self.tendrils = shader(
            "capsule tendrils", start=2, end=2, start_sway=3, end_sway=3, radius=1, thorn=2, style=4, **lit
        )
        self.quads = shader("picture quads", area=4, source=4, **lit)
        self.moving_props = shader("picture moving_props", area=4, source=4, **lit, motion=3, phase=1, foot=1)
        self.particles = shader("picture particles", area=4, source=4, **lit, flight=2, rise=1, speed=1, lifetime=2)
        self.white_texture = upload_texture(Image.new("RGBA", (1, 1), "white"))

    def prepare(self, **uniforms: Any) -> None:
        """Turns on blending, and sets uniforms for all later draw calls. Call it in each frame before drawing."""
        ctx = context()
        ctx.enable(ctx.BLEND)
        ctx.blend_func = ctx.ONE, ctx.ONE_MINUS_SRC_ALPHA
        self._uniforms.update(uniforms)

    def draw_texture(self, texture: Texture, area: Rect, alpha: float = 1) -> None:
        """Draws a whole texture in an area of the window, without the tint that the time of day gives the map."""
        self.quads.draw([(*area, *WHOLE_TEXTURE, *WHITE, alpha, FULL_LIGHT)], texture, daylight=WHITE)


def shaders() -> Shaders:
    """Returns the window's shaders. All games in the window share them, because they are slow to compile."""
    return _shaders_of(context())


@cache
def _shaders_of(ctx: Context) -> Shaders:
    """The argument is only the cache's key, so that each OpenGL context has its own shaders."""
    return Shaders()


@cached(Theme, max_size=1024)
def gl_color(color: str) -> Sequence[float]:
    """Converts "#rrggbb" or the name of a theme colour to red, green, blue and alpha from 0 to 1."""
    return tuple(channel / 255 for channel in resource(Theme).rgba(color))


def coated_color(color: str, coat: Coat | None) -> list[float]:
    """Converts "#rrggbb" to red, green and blue from 0 to 1, blended towards the colour of a tile's `Coat`."""
    rgb = [channel / 255 for channel in parse_color(color)[:3]]
    if coat is None:
        return rgb
    return [base + (stain - base) * coat.strength for base, stain in zip(rgb, gl_color(coat.color), strict=False)]


def upload_texture(image: Image.Image, smooth: bool = False) -> Texture:
    """Returns a new texture that holds the image, with premultiplied alpha. Pass `smooth` if it will be scaled."""
    ctx = context()
    sampling = ctx.LINEAR if smooth else ctx.NEAREST
    return ctx.texture(image.size, data=image.convert("RGBa").tobytes(), filter=(sampling, sampling))


def screen_like_buffer(size: tuple[int, int]) -> Framebuffer:
    """Returns a framebuffer that is laid out as a window is in memory: blue first, and with its top row first.

    A software renderer copies such a picture to the window at once, where it would otherwise shade every pixel again.
    Paint into it with the uniform `upside_down`.
    """
    from pyglet import gl

    texture = context().texture(size)
    texture.use()
    gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA, *size, 0, gl.GL_BGRA, gl.GL_UNSIGNED_BYTE, None)
    return context().framebuffer(color_attachments=[texture])


def blit_shifted(source: Framebuffer, target: Framebuffer, dx: int, dy: int) -> None:
    """Copies a `screen_like_buffer` into another of the same size, moved `dx` pixels right and `dy` pixels up."""
    width, height = source.size
    overlap = Rect(max(0, -dx), max(0, dy), width - max(0, dx), height - max(0, -dy))
    _blit(source, overlap, target, overlap.shifted(dx, -dy))


def blit_to_screen(source: Framebuffer, area: Rect, size: tuple[int, int]) -> None:
    """Copies an area of a `screen_like_buffer` to the bottom left of the screen, stretched to `size`."""
    width, height = source.size
    left, bottom, right, top = area.within(Rect(0, 0, width, height))
    _blit(source, Rect(left, height - bottom, right, height - top), context().screen, Rect(0, 0, *size))


def _blit(source: Framebuffer, source_area: Rect, target: Framebuffer, target_area: Rect) -> None:
    """Copies an area between framebuffers. It calls OpenGL directly, since arcade's copy cannot shift or stretch."""
    from pyglet import gl

    arguments = (*map(round, source_area), *map(round, target_area), gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
    with target.activate():
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, source.glo)  # type: ignore[attr-defined]
        gl.glBlitFramebuffer(*arguments)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, target.glo)  # type: ignore[attr-defined]
