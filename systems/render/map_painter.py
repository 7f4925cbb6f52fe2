"""Paints one area of the map from its chunks: mist, prisms, shores, rivers, then props from back to front."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from components import HexPos
from components.ui.camera import Camera
from components.ui.rect import Rect
from systems.render.brushes import WHITE, brushes, shade
from systems.render.chunks import MOST_RIPPLES, RIPPLE_SECONDS, Chunk, Chunks, Col, Rows
from systems.render.decor import Layer
from systems.render.gpu import Context, Texture, context

RISE_SECONDS = 0.35
FADE_SECONDS = 0.25
ANIMATION_SECONDS = max(RISE_SECONDS + MOST_RIPPLES * RIPPLE_SECONDS, FADE_SECONDS)
# In world pixels: a prism's height, and how far below a new tile starts.
PRISM_DEPTH = 34
RISE_DEPTH = 90
# Further out than this, props are specks, and only colours are drawn.
DECOR_ZOOM = 0.09
_MIST_TEXELS = 256
_MIST_WORLD_PIXELS = 7000


class MapPainter:
    def __init__(self, chunks: Chunks, camera: Camera, now: float) -> None:
        self._chunks, self._camera, self._now = chunks, camera, now
        self._scale = camera.scale
        self._near = camera.zoom >= DECOR_ZOOM

    def light(self, daylight: Sequence[float]) -> None:
        """Sets the brushes for this camera and this light."""
        layout = self._chunks.gallery.layout
        brushes().set(
            window=self._camera.size,
            half_hex=(layout.width * self._scale / 2, layout.height * self._scale / 2),
            flat_top=layout.orientation == "flat",
            daylight=daylight,
            memory=tuple(dim * light for dim, light in zip(shade("remembered"), daylight, strict=False)),
        )

    def paint(self, area: Rect) -> None:
        _paint_mist(area, self._camera)
        self.paint_tiles(area)

    def paint_tiles(self, area: Rect) -> None:
        (left, bottom), beyond = self._camera.origin, self._chunks.gallery.reach
        reach = Rect(
            (area.left + left - 2) / self._scale - beyond.right,
            (area.bottom + bottom - 2) / self._scale - beyond.top,
            (area.right + left + 2) / self._scale - beyond.left,
            (area.top + bottom + 2) / self._scale - beyond.bottom,
        )
        chunks = [chunk for chunk in self._chunks.within(reach) if len(chunk.rows())]
        if not chunks:
            return
        rows = np.concatenate([chunk.rows() for chunk in chunks])
        x, y = rows[:, Col.X], rows[:, Col.Y]
        wanted = (x > reach.left) & (x < reach.right) & (y > reach.bottom) & (y < reach.top)
        rows = rows[wanted]
        tiles = self._animated(rows)
        self._paint_sides(rows, tiles)
        if self._near:
            self._paint_near(rows, tiles, *(_decor_of(chunks, wanted, part) for part in (0, 1)))
        else:
            self._paint_tops(rows, tiles)

    def _animated(self, rows: Rows) -> Rows:
        """Each row as the hex brush takes it at this moment: x, y, red, green, blue, alpha, light."""
        risen = np.clip((self._now - rows[:, Col.BORN]) / RISE_SECONDS, 0, 1)
        faded = np.clip((self._now - rows[:, Col.LIGHT_CHANGED]) / FADE_SECONDS, 0, 1)
        color = Col.COLOR if self._near else Col.FAR_COLOR
        tiles = np.empty((len(rows), 7))
        tiles[:, :2] = rows[:, :2] * self._scale - self._camera.origin
        tiles[:, 1] -= (1 - risen) ** 3 * (RISE_DEPTH * self._scale)
        tiles[:, 2:5] = rows[:, color : color + 3]
        tiles[:, 5] = np.minimum(1, risen * 2.5)
        tiles[:, 6] = np.where(rows[:, Col.LIGHT] > 0, faded, 1 - faded)
        return tiles

    def _paint_sides(self, rows: Rows, tiles: Rows) -> None:
        hexes, showing = brushes().hexes, tiles[:, 5] > 0
        rising = rows[:, Col.BORN] + RISE_SECONDS > self._now

        ghosts = tiles[rising]
        ghosts[:, :2] = rows[rising, :2] * self._scale - self._camera.origin
        ghosts[:, 1] -= PRISM_DEPTH * self._scale
        ghosts[:, 2:] = (*shade("frontier"), 1)
        hexes.draw(ghosts, depth=0, inset=7 * self._scale, bevel=0)

        exposed = showing & (rising | (rows[:, Col.LAST_NEIGHBOR_BORN] + RISE_SECONDS > self._now))
        sides, is_land = tiles[exposed], rows[exposed, Col.FOAM] < 0
        sides[:, 2:5] *= np.where(is_land, 0.2, 0.66)[:, None]
        sides[is_land, 2:5] += np.array(shade("earth")[:3]) * 0.75
        back_to_front = np.argsort(-sides[:, 1], kind="stable")
        hexes.draw(sides[back_to_front], depth=PRISM_DEPTH * self._scale, inset=-0.3, bevel=0)

    def _paint_tops(self, rows: Rows, tiles: Rows) -> None:
        hexes, layout = brushes().hexes, self._chunks.gallery.layout
        showing, rising = tiles[:, 5] > 0, rows[:, Col.BORN] + RISE_SECONDS > self._now
        tops = np.concatenate([tiles[showing & rising], tiles[showing & ~rising]])
        hexes.draw(tops, depth=0, inset=-0.5, bevel=min(1.0, self._camera.zoom / 0.2) if self._near else 0)

        shore = showing & (rows[:, Col.SHORE_SIDES] > 0)
        if self._near and shore.any():
            phase = rows[shore, :2] / (layout.width / 2) * 6 % (2 * np.pi)
            foam = np.column_stack([tiles[shore], rows[shore, Col.SHORE_SIDES], phase])
            foam[:, 2:5] = rows[shore, Col.FOAM : Col.FOAM + 3]
            edges = np.array(layout.edges(HexPos(0, 0))) * self._scale
            starts, ends = (tuple(edges[:, end].ravel().tolist()) for end in (0, 1))
            brushes().shores.draw(foam, edge_starts=starts, edge_ends=ends, bank=shade("bank")[:3])

    def _paint_near(self, rows: Rows, tiles: Rows, strokes: Rows, stamps: Rows) -> None:
        """The last column of the strokes and the stamps is their tile's row."""
        layers, under = stamps[:, 9], tiles[stamps[:, -1].astype(np.intp)]
        cut, upright = layers == Layer.CUT_GROUND, layers == Layer.UPRIGHT
        if self._chunks.gallery.has_overhang:
            # Plain tiles in front hide a whole picture's lower part, and its upper part hides those behind.
            is_plain = np.ones(len(rows), bool)
            is_plain[stamps[layers == Layer.WHOLE_GROUND, -1].astype(np.intp)] = False
            brushes().hexes.draw(tiles[~is_plain], depth=0, inset=-0.5, bevel=0)
            lower, upper = self._split(stamps[~cut & ~upright], under[~cut & ~upright])
            self._draw_stamps(lower)
            self._paint_tops(rows[is_plain], tiles[is_plain])
            self._paint_stamps(stamps[cut], under[cut])
            self._draw_stamps(upper)
        else:
            self._paint_tops(rows, tiles)
            self._paint_stamps(stamps[cut], under[cut])
        self._paint_strokes(strokes, tiles[strokes[:, -1].astype(np.intp)])
        self._paint_stamps(stamps[upright], under[upright])

    def _split(self, stamps: Rows, tiles: Rows) -> tuple[Rows, Rows]:
        """From back to front: the ground below where the tiles in front begin, and all the rest."""
        order = np.lexsort((tiles[:, 0], -stamps[:, 1], stamps[:, 9], -tiles[:, 1]))
        stamps, tiles, layout = stamps[order], tiles[order], self._chunks.gallery.layout
        upper, is_ground = self._placed(stamps, tiles), stamps[:, 9] == Layer.WHOLE_GROUND
        lower = upper[is_ground]
        y = tiles[is_ground, 1] - (layout.orientation == "pointy") * layout.height / 4 * self._scale
        source = lower[:, 7] + (lower[:, 5] - lower[:, 7]) * (y - lower[:, 1]) / (lower[:, 3] - lower[:, 1])
        lower[:, 3], lower[:, 5] = upper[is_ground, 1], upper[is_ground, 7] = y, source
        return lower, upper

    def _paint_strokes(self, strokes: Rows, tiles: Rows) -> None:
        sizes = strokes[:, :5] * self._scale
        rows = np.column_stack([sizes[:, :4] + tiles[:, [0, 1, 0, 1]], sizes[:, 4], strokes[:, 5:8], tiles[:, 5:]])
        brushes().strokes.draw(rows[np.argsort(strokes[:, 8], kind="stable")])

    def _paint_stamps(self, stamps: Rows, tiles: Rows) -> None:
        if len(stamps):
            order = np.argsort(-stamps[:, 1] * self._scale - tiles[:, 1], kind="stable")
            self._draw_stamps(self._placed(stamps, tiles)[order])

    def _placed(self, stamps: Rows, tiles: Rows) -> Rows:
        """As the stamp brush takes them."""
        x, y, half_width, below, above = stamps[:, :5].T * self._scale
        x, y = x + tiles[:, 0], y + tiles[:, 1]
        sources = self._chunks.gallery.atlas(self._scale).sources(stamps[:, 8].astype(np.intp))
        return np.column_stack(
            [x - half_width, y - below, x + half_width, y + above, sources, stamps[:, 5:8], tiles[:, 5:]]
        )

    def _draw_stamps(self, rows: Rows) -> None:
        brushes().stamps.draw(rows, self._chunks.gallery.atlas(self._scale).texture)


def _decor_of(chunks: list[Chunk], wanted: np.ndarray, part: int) -> Rows:
    """The strokes or the stamps of the wanted rows. Their last column counts among those rows."""
    by_chunk = [chunk.decor()[part] for chunk in chunks]
    first_rows = np.cumsum([0, *(len(chunk.rows()) for chunk in chunks[:-1])])
    items = np.concatenate(by_chunk)
    owners = items[:, -1].astype(np.intp) + np.repeat(first_rows, list(map(len, by_chunk)))
    items[:, -1] = wanted.cumsum()[owners] - 1
    return np.asarray(items[wanted[owners]])


def _paint_mist(area: Rect, camera: Camera) -> None:
    """The unknown: slow clouds that lie still under the map."""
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
