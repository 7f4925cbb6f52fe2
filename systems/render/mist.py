"""The unknown: slow clouds that lie still under the map."""

from functools import cache

import numpy as np

from components.ui.camera import Camera, Rect
from systems.render.brushes import WHITE, brushes, shade
from systems.render.gpu import Context, Texture, context

_MIST_TEXELS = 256
_MIST_WORLD_PIXELS = 7000


def paint_mist(area: Rect, camera: Camera) -> None:
    # Far out the pattern would repeat too often, so it shrinks more slowly than the world does.
    period = _MIST_WORLD_PIXELS * camera.scale * max(1, 0.2 / camera.zoom) ** 0.8
    x, y = (value % period for value in camera.origin)
    source = [edge / period for edge in (x + area.left, y + area.top, x + area.right, y + area.bottom)]
    texture = _clouds(context(), shade("mist_deep"), shade("mist_pale"))
    brushes().stamps.draw([(*area, *source, *WHITE, 1, 1)], texture)


@cache
def _clouds(ctx: Context, deep: tuple[float, ...], pale: tuple[float, ...]) -> Texture:
    """Noise made from whole waves, which therefore tiles."""
    across, up = np.meshgrid(*[np.fft.fftfreq(_MIST_TEXELS, 1 / _MIST_TEXELS)] * 2)
    waves = np.fft.fft2(np.random.default_rng(7).normal(size=(_MIST_TEXELS, _MIST_TEXELS)))
    noise = np.fft.ifft2(waves / (4 + np.hypot(across, up * 0.55)) ** 2.3).real
    share = np.clip(0.42 + noise / noise.std() / 4.5, 0, 1)[..., None] ** 1.5
    pixels = (np.array(deep) + (np.array(pale) - deep) * share) * 255
    return ctx.texture((_MIST_TEXELS, _MIST_TEXELS), data=pixels.round().astype(np.uint8).tobytes())
