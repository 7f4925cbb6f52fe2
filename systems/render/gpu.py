"""The renderer's door to arcade.

arcade cannot be imported without OpenGL, so that waits until something is drawn. Until then the render
systems can be listed and ordered on any machine, as `hexfarer check` does.
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, TypeAlias

from PIL import Image

from components.ui.camera import Rect

if TYPE_CHECKING:
    from arcade import ArcadeContext
    from arcade.gl import Buffer, Framebuffer, Geometry, Texture2D

Context: TypeAlias = "ArcadeContext"
Texture: TypeAlias = "Texture2D"


def context() -> Context:
    import arcade

    return arcade.get_window().ctx


def open_hidden_window(headless: bool) -> None:
    """It must come before any other use of arcade, which reads the variable when it is imported."""
    os.environ["ARCADE_HEADLESS"] = "1" if headless else ""
    import arcade

    arcade.Window(64, 64, visible=False, antialiasing=False)


def fit_viewport(size: tuple[int, int]) -> None:
    """`size` is physical, and arcade wants it logical. It multiplies again and rounds down, hence the half pixel."""
    ratio = context().window.get_pixel_ratio()
    context().screen.viewport = (0, 0, (size[0] + 0.5) / ratio, (size[1] + 0.5) / ratio)


def texture_of(image: Image.Image) -> Texture:
    ctx = context()
    return ctx.texture(image.size, data=image.convert("RGBa").tobytes(), filter=(ctx.NEAREST, ctx.NEAREST))


def instanced_quad(corners: Buffer, rows: Buffer, columns: dict[str, int]) -> Geometry:
    from arcade.gl import BufferDescription

    formats = " ".join(f"{size}f" for size in columns.values())
    content = [
        BufferDescription(corners, "2f", ["corner"]),
        BufferDescription(rows, formats, list(columns), instanced=True),
    ]
    return context().geometry(content, mode=context().TRIANGLE_STRIP)


def copy_shifted(source: Framebuffer, target: Framebuffer, dx: int, dy: int) -> None:
    width, height = source.size
    left, bottom, right, top = max(0, -dx), max(0, -dy), width - max(0, dx), height - max(0, dy)
    _blit(source, (left, bottom, right, top), target, (left + dx, bottom + dy, right + dx, top + dy))


def copy_part(source: Framebuffer, part: Rect, target: Framebuffer, size: tuple[int, int]) -> None:
    """It is stretched to that size."""
    _blit(source, tuple(map(round, part.within(Rect(0, 0, *source.size)))), target, (0, 0, *size))


def _blit(source: Framebuffer, part: tuple[int, ...], target: Framebuffer, place: tuple[int, ...]) -> None:
    """arcade's own copy can neither shift nor stretch."""
    from pyglet import gl

    with target.activate():
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, source.glo)  # type: ignore[attr-defined]
        gl.glBlitFramebuffer(*(*part, *place, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST))
        target.use(force=True)
