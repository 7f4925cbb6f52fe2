"""The renderer's access to OpenGL: the five shaders, their colours, textures and framebuffer copies.

arcade cannot be imported without OpenGL, so this module imports it only when something is drawn. That lets
`hexfarer check` list and order the render systems on a machine with no display.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from components import Coat
from components.ui.camera import Rect
from components.ui.settings import Theme, parse_color
from systems import resource

if TYPE_CHECKING:
    from arcade import ArcadeContext
    from arcade.gl import Framebuffer, Texture2D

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

    def __init__(self, name: str, attribute_sizes: dict[str, int]) -> None:
        """Compiles `shaders/NAME.glsl`. `attribute_sizes` says how many numbers of a row go to each attribute."""
        from arcade.gl import BufferDescription

        ctx = context()
        folder = files(__package__) / "shaders"
        common = (folder / "common.glsl").read_text("utf-8")
        source = (folder / f"{name}.glsl").read_text("utf-8")
        vertex_source = f"{common}\n#define VERTEX\n{source}"
        self._program = ctx.program(vertex_shader=vertex_source, fragment_shader=common + source)
        self._uniforms: dict[str, Any] = {}

        self._instances = ctx.buffer(reserve=4 * sum(attribute_sizes.values()), usage="stream")
        unit_square = ctx.buffer(data=np.array([0, 0, 1, 0, 0, 1, 1, 1], np.float32).tobytes())
        formats = " ".join(f"{size}f" for size in attribute_sizes.values())
        buffers = [
            BufferDescription(unit_square, "2f", ["corner"]),
            BufferDescription(self._instances, formats, list(attribute_sizes), instanced=True),
        ]
        self._geometry = ctx.geometry(buffers, mode=ctx.TRIANGLE_STRIP)

    def set_uniforms(self, **uniforms: Any) -> None:
        """Sends the uniforms whose values have changed. A uniform keeps its value for later draw calls."""
        for name, value in uniforms.items():
            if self._uniforms.get(name) != value:
                self._uniforms[name] = value
                self._program.set_uniform_safe(name, value)

    def draw(self, instances: ArrayLike, texture: Texture | None = None, **uniforms: Any) -> None:
        """Draws one shape for each row of `instances`, in order."""
        rows = np.ascontiguousarray(instances, np.float32)
        if not rows.size:
            return
        self.set_uniforms(**uniforms)
        if texture:
            texture.use()
        self._instances.orphan(size=rows.nbytes)
        self._instances.write(rows.tobytes())
        self._geometry.render(self._program, vertices=4, instances=len(rows))


class Shaders:
    """The five shaders that draw everything. Their files in `shaders/` explain the attributes and uniforms."""

    def __init__(self) -> None:
        color_and_light = {"color": 4, "light": 1}
        self.hexes = InstancedShader("hexes", {"center": 2, **color_and_light})
        self.ground = InstancedShader("ground", {"center": 2, **color_and_light, "sides": 1, "squash": 1})
        self.shores = InstancedShader("shores", {"center": 2, **color_and_light, "sides": 1, "phase": 2})
        self.segments = InstancedShader("segments", {"start": 2, "end": 2, "radius": 1, **color_and_light})
        self.quads = InstancedShader("quads", {"area": 4, "source": 4, **color_and_light})
        self.white_texture = upload_texture(Image.new("RGBA", (1, 1), "white"))

    def prepare(self, **uniforms: Any) -> None:
        """Turns on blending and sets uniforms on all five shaders. Call it in each frame before drawing."""
        ctx = context()
        ctx.enable(ctx.BLEND)
        ctx.blend_func = ctx.ONE, ctx.ONE_MINUS_SRC_ALPHA
        for shader in (self.hexes, self.ground, self.shores, self.segments, self.quads):
            shader.set_uniforms(**uniforms)

    def draw_texture(self, texture: Texture, left: int, bottom: int, alpha: float = 1) -> None:
        """Draws a whole texture at its own size, without the tint that the time of day gives the map."""
        area = (left, bottom, left + texture.width, bottom + texture.height)
        self.quads.draw([(*area, *WHOLE_TEXTURE, *WHITE, alpha, FULL_LIGHT)], texture, daylight=WHITE)


def shaders() -> Shaders:
    """Returns the window's shaders. All games in the window share them, because they are slow to compile."""
    return _compile_shaders(context())


@cache
def _compile_shaders(ctx: Context) -> Shaders:
    """Compiles the shaders. The argument is only the cache's key, so that each OpenGL context compiles them once."""
    return Shaders()


def gl_color(color: str) -> Sequence[float]:
    """Converts "#rrggbb" or the name of a theme colour to red, green, blue and alpha from 0 to 1."""
    red, green, blue, alpha = resource(Theme).rgba(color)
    return red / 255, green / 255, blue / 255, alpha / 255


def coated_color(color: str, coat: Coat | None) -> list[float]:
    """Converts "#rrggbb" to red, green and blue from 0 to 1, blended towards the colour of a tile's `Coat`."""
    rgb = [channel / 255 for channel in parse_color(color)[:3]]
    if coat is None:
        return rgb
    return [base + (stain - base) * coat.strength for base, stain in zip(rgb, gl_color(coat.color), strict=False)]


def upload_texture(image: Image.Image) -> Texture:
    """Returns a new texture that holds the image, with premultiplied alpha and no smoothing."""
    ctx = context()
    return ctx.texture(image.size, data=image.convert("RGBa").tobytes(), filter=(ctx.NEAREST, ctx.NEAREST))


def blit_shifted(source: Framebuffer, target: Framebuffer, dx: int, dy: int) -> None:
    """Copies a framebuffer into another of the same size, moved by `dx` and `dy` pixels."""
    width, height = source.size
    overlap = Rect(max(0, -dx), max(0, -dy), width - max(0, dx), height - max(0, dy))
    _blit(source, overlap, target, overlap.shifted(dx, dy))


def blit_stretched(source: Framebuffer, area: Rect, target: Framebuffer, size: tuple[int, int]) -> None:
    """Copies an area of `source` to the bottom left of `target`, stretched to `size`."""
    _blit(source, area.within(Rect(0, 0, *source.size)), target, Rect(0, 0, *size))


def _blit(source: Framebuffer, source_area: Rect, target: Framebuffer, target_area: Rect) -> None:
    """Copies an area between framebuffers. It calls OpenGL directly, since arcade's copy cannot shift or stretch."""
    from pyglet import gl

    arguments = (*map(round, source_area), *map(round, target_area), gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
    with target.activate():
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, source.glo)  # type: ignore[attr-defined]
        gl.glBlitFramebuffer(*arguments)
        target.use(force=True)
