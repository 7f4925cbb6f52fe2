"""Paints one area of the map from its chunks: the ground level by level, and then props from back to front."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from components import HexPos
from components.ui.camera import Camera, Rect
from systems.render.brushes import brushes, shade
from systems.render.chunks import Chunk, Chunks, Col, Rows
from systems.render.decor import Layer
from systems.render.far_view import paint_courses, paint_emblems, paint_far_tops
from systems.render.mist import paint_mist
from systems.render.prop_motion import drifted, stirred
from systems.render.tile_motion import JUMP, RISE_DEPTH, SECONDS, Motion
from systems.view.relief import FLOOR_LEVEL, HEIGHT_STEP

# Further out than this, props are specks, and the far view takes over.
DECOR_ZOOM = 0.09
# In world pixels: after how far the ground's mottling repeats.
_MOTTLE_PERIOD = 9000
# The column that follows those of the hex brush: how far a flipping tile still faces the eye.
_SQUASH = 7

Mask = NDArray[np.bool_]


class MapPainter:
    def __init__(self, chunks: Chunks, camera: Camera, now: float) -> None:
        self._chunks, self._camera, self._now = chunks, camera, now
        self._scale, self._gallery = camera.scale, chunks.gallery
        self._near = camera.zoom >= DECOR_ZOOM

    def light(self, daylight: Sequence[float]) -> None:
        """Sets the brushes for this camera and this light."""
        layout, dimmed = self._gallery.layout, sum(daylight) / 3
        brushes().set(
            window=self._camera.size,
            half_hex=(layout.width * self._scale / 2, layout.height * self._scale / 2),
            flat_top=layout.orientation == "flat",
            daylight=daylight,
            memory=tuple(dimmed * channel for channel in shade("remembered")[:3]),
        )

    def paint(self, area: Rect) -> None:
        paint_mist(area, self._camera)
        self.paint_tiles(area)

    def paint_tiles(self, area: Rect) -> None:
        """All that keeps still."""
        if not (chunks := self._chunks_in(reach := self._reach(area))):
            return
        rows, wanted = _rows_in(chunks, reach)
        tiles, is_tile = self._animated(rows), rows[:, Col.IS_TILE] > 0
        rising = is_tile & (rows[:, Col.MOTION] == Motion.RISE) & (rows[:, Col.MOVED] + SECONDS > self._now)
        self._paint_frontier(rows[rising | ~is_tile])
        strokes, stamps = (_decor_of(chunks, wanted, part) for part in (0, 1)) if self._near else (rows[:0],) * 2
        # What is higher hides what is lower, wherever the two meet. A rising tile is lower than any.
        for group in (rising & (tiles[:, 5] > 0), is_tile & ~rising):
            below, present = FLOOR_LEVEL, set(rows[group, Col.HEIGHT].tolist())
            # A side has a layer for every height in the rules, or it would look different in each area painted.
            for level in sorted(
                present | {each for each in self._gallery.levels if each < max(present, default=FLOOR_LEVEL)}
            ):
                self._paint_sides(rows, tiles, group & (rows[:, Col.HEIGHT] >= level), level, below)
                own, below = group & (rows[:, Col.HEIGHT] == level), level
                if level not in present:
                    continue
                if self._near:
                    self._paint_ground(rows, tiles, own, stamps[own[_owners(stamps)]])
                    self._paint_strokes(strokes[own[_owners(strokes)]], tiles)
                else:
                    paint_far_tops(rows[own], tiles[own, :_SQUASH], self._camera)
        if self._near:
            self._paint_stamps(stamps[stamps[:, 9] == Layer.UPRIGHT], tiles)
        else:
            paint_courses(rows, tiles, self._camera, self._gallery)
            paint_emblems(rows, tiles, self._camera, self._gallery)

    def paint_moving(self, area: Rect, time: float | None) -> bool:
        """Waves, flames and the like, as they are at that time or, with none, at rest. Returns whether any show."""
        chunks = self._chunks_in(reach := self._reach(area)) if self._near else []
        if not (chunks := [chunk for chunk in chunks if len(chunk.decor().glints) or len(chunk.decor().moving)]):
            return False
        rows, wanted = _rows_in(chunks, reach)
        tiles, glints, stamps = self._animated(rows), _decor_of(chunks, wanted, 2), _decor_of(chunks, wanted, 3)
        if time is not None and len(glints):
            glints, alpha = drifted(glints, time)
            self._paint_strokes(glints, tiles, alpha)
        if len(stamps):
            stamps = stamps[np.argsort(-stamps[:, 1] - rows[_owners(stamps), Col.Y], kind="stable")]
            motions = self._gallery.motions[stamps[:, 8].astype(np.intp)]
            stamps, alpha = (stamps, np.ones(1)) if time is None else stirred(stamps, motions, time)
            placed = self._placed(stamps, tiles)
            placed[:, -2] *= alpha
            self._draw_stamps(placed)
        return bool(len(glints) or len(stamps))

    def _reach(self, area: Rect) -> Rect:
        """The part of the world whose tiles can show in it."""
        (left, bottom), beyond = self._camera.origin, self._gallery.reach
        return Rect(
            (area.left + left - 2) / self._scale - beyond.right,
            (area.bottom + bottom - 2) / self._scale - beyond.top,
            (area.right + left + 2) / self._scale - beyond.left,
            (area.top + bottom + 2) / self._scale - beyond.bottom,
        )

    def _chunks_in(self, reach: Rect) -> list[Chunk]:
        return [chunk for chunk in self._chunks.within(reach) if len(chunk.rows())]

    def _animated(self, rows: Rows) -> Rows:
        """Each row at this moment: x, y, red, green, blue, alpha, light and squash."""
        tiles = np.ones((len(rows), _SQUASH + 1))
        tiles[:, :2] = rows[:, :2] * self._scale - self._camera.origin
        tiles[:, 1] += rows[:, Col.HEIGHT] * (HEIGHT_STEP * self._scale)
        tiles[:, 2:5], tiles[:, 6] = rows[:, Col.COLOR : Col.COLOR + 3], rows[:, Col.LIGHT]
        if (moving := rows[:, Col.MOVED] + SECONDS > self._now).any():
            done, motion = np.maximum(0, self._now - rows[moving, Col.MOVED]) / SECONDS, rows[moving, Col.MOTION]
            rises, flips = motion == Motion.RISE, motion == Motion.FLIP
            jump = np.sin(np.pi * done) * np.where(flips, JUMP, JUMP / 2)
            tiles[moving, 1] += np.where(rises, -((1 - done) ** 3) * RISE_DEPTH, jump) * self._scale
            tiles[moving, 5] = np.where(rises, np.minimum(1, done * 2.5), 1)
            tiles[moving, _SQUASH] = np.where(flips, np.abs(np.cos(np.pi * done)), 1)
        return tiles

    def _paint_frontier(self, rows: Rows) -> None:
        ghosts = np.tile((0, 0, *shade("frontier"), 1), (len(rows), 1))
        ghosts[:, :2] = (rows[:, :2] + np.array((0, FLOOR_LEVEL * HEIGHT_STEP))) * self._scale - self._camera.origin
        brushes().hexes.draw(ghosts, depth=0, inset=7 * self._scale)

    def _paint_sides(self, rows: Rows, tiles: Rows, reaching: Mask, level: float, below: float) -> None:
        """One layer of the tiles that reach this level, down to the level before."""
        moved = np.maximum(rows[:, Col.MOVED], rows[:, Col.NEIGHBOR_MOVED]) + SECONDS > self._now
        if not (exposed := reaching & (moved | (rows[:, Col.LOWEST_BESIDE] < level))).any():
            return
        rows, sides = rows[exposed], tiles[exposed, :_SQUASH]
        at_rest = (rows[:, Col.Y] + HEIGHT_STEP * level) * self._scale - self._camera.origin[1]
        sides[:, 1] = np.minimum(at_rest, sides[:, 1] - (rows[:, Col.HEIGHT] - level) * HEIGHT_STEP * self._scale)
        own, earth = (0.5, 0.3) if level > 0 else (0.2, 0.75)
        of_land = sides[:, 2:5] * own + np.array(shade("earth")[:3]) * earth
        sides[:, 2:5] = np.where(rows[:, Col.FOAM, None] < 0, of_land, sides[:, 2:5] * 0.66)
        sides = sides[np.argsort(-sides[:, 1], kind="stable")]
        brushes().hexes.draw(sides, depth=(level - below) * HEIGHT_STEP * self._scale, inset=-0.3)

    def _paint_ground(self, rows: Rows, tiles: Rows, own: Mask, stamps: Rows) -> None:
        layers = stamps[:, 9]
        cut, whole = (
            stamps[layers == Layer.CUT_GROUND],
            stamps[(layers != Layer.CUT_GROUND) & (layers != Layer.UPRIGHT)],
        )
        if not len(whole):
            self._paint_tops(rows[own], tiles[own])
            self._paint_stamps(cut, tiles)
            return
        # Plain tiles in front hide a whole picture's lower part, and its upper part hides those behind.
        is_plain = own.copy()
        is_plain[_owners(stamps[layers == Layer.WHOLE_GROUND])] = False
        brushes().hexes.draw(tiles[own & ~is_plain, :_SQUASH], depth=0, inset=-0.5)
        lower, upper = self._split(whole, tiles)
        self._draw_stamps(lower)
        self._paint_tops(rows[is_plain], tiles[is_plain])
        self._paint_stamps(cut, tiles)
        self._draw_stamps(upper)

    def _paint_tops(self, rows: Rows, tiles: Rows) -> None:
        layout, period = self._gallery.layout, _MOTTLE_PERIOD * self._scale
        still = rows[:, Col.MOVED] + SECONDS <= self._now
        turning = ~still & (rows[:, Col.MOTION] != Motion.RISE)
        if turning.any():
            # Under a tile that has jumped, its bed shows.
            beds = tiles[turning, :_SQUASH]
            beds[:, 1] = (
                rows[turning, Col.Y] + rows[turning, Col.HEIGHT] * HEIGHT_STEP
            ) * self._scale - self._camera.origin[1]
            beds[:, 2:5] = np.array(shade("earth")[:3]) * 0.7
            brushes().hexes.draw(beds, depth=0, inset=-0.5)
        tops = np.column_stack([tiles[:, :_SQUASH], rows[:, Col.LIKE_SIDES], tiles[:, _SQUASH]])
        brushes().ground.draw(
            tops[np.argsort(turning, kind="stable")],
            bevel=min(1.0, self._camera.zoom / 0.2),
            mottle_origin=tuple(value % period * math.tau / period for value in self._camera.origin),
            mottle_scale=math.tau / period,
        )
        if (shore := (rows[:, Col.SHORE_SIDES] > 0) & (tiles[:, _SQUASH] == 1)).any():
            phase = rows[shore, :2] / (layout.width / 2) * 6 % math.tau
            foam = np.column_stack([tiles[shore, :_SQUASH], rows[shore, Col.SHORE_SIDES], phase])
            foam[:, 2:5] = rows[shore, Col.FOAM : Col.FOAM + 3]
            edges = np.array(layout.edges(HexPos(0, 0))) * self._scale
            starts, ends = (tuple(edges[:, end].ravel().tolist()) for end in (0, 1))
            brushes().shores.draw(foam, edge_starts=starts, edge_ends=ends)

    def _split(self, stamps: Rows, tiles: Rows) -> tuple[Rows, Rows]:
        """From back to front: the ground below where the tiles in front begin, and all the rest."""
        under, layout = tiles[_owners(stamps)], self._gallery.layout
        order = np.lexsort((under[:, 0], -stamps[:, 1], stamps[:, 9], -under[:, 1]))
        upper, is_ground = self._placed(stamps[order], tiles), stamps[order, 9] == Layer.WHOLE_GROUND
        lower = upper[is_ground]
        y = under[order][is_ground, 1] - (layout.orientation == "pointy") * layout.height / 4 * self._scale
        y = np.clip(y, lower[:, 1], lower[:, 3])
        share = (y - lower[:, 1]) / np.maximum(1e-6, lower[:, 3] - lower[:, 1])
        source = lower[:, 7] + (lower[:, 5] - lower[:, 7]) * share
        lower[:, 3], lower[:, 5] = upper[is_ground, 1], upper[is_ground, 7] = y, source
        return lower, upper

    def _paint_strokes(self, strokes: Rows, tiles: Rows, alpha: Rows | float = 1) -> None:
        if len(strokes):
            sizes, under = strokes[:, :5] * self._scale, tiles[_owners(strokes)]
            sizes[:, [1, 3, 4]] *= under[:, _SQUASH, None]
            ends = sizes[:, :4] + under[:, [0, 1, 0, 1]]
            rows = np.column_stack([ends, sizes[:, 4], strokes[:, 5:8], under[:, 5] * alpha, under[:, 6]])
            brushes().strokes.draw(rows[np.argsort(strokes[:, 8], kind="stable")])

    def _paint_stamps(self, stamps: Rows, tiles: Rows) -> None:
        if len(stamps):
            order = np.argsort(-stamps[:, 1] * self._scale - tiles[_owners(stamps), 1], kind="stable")
            self._draw_stamps(self._placed(stamps[order], tiles))

    def _placed(self, stamps: Rows, tiles: Rows) -> Rows:
        """As the stamp brush takes them."""
        under = tiles[_owners(stamps)]
        x, y, half_width, below, above = stamps[:, :5].T * self._scale
        x, (bottom, top) = x + under[:, 0], under[:, 1] + under[:, _SQUASH] * np.array([y - below, y + above])
        sources = self._gallery.atlas(self._scale).sources(stamps[:, 8].astype(np.intp))
        return np.column_stack([x - half_width, bottom, x + half_width, top, sources, stamps[:, 5:8], under[:, 5:7]])

    def _draw_stamps(self, rows: Rows) -> None:
        brushes().stamps.draw(rows, self._gallery.atlas(self._scale).texture)


def _rows_in(chunks: list[Chunk], reach: Rect) -> tuple[Rows, Mask]:
    rows = np.concatenate([chunk.rows() for chunk in chunks])
    x, y = rows[:, Col.X], rows[:, Col.Y]
    wanted = (x > reach.left) & (x < reach.right) & (y > reach.bottom) & (y < reach.top)
    return rows[wanted], wanted


def _owners(decor: Rows) -> NDArray[np.intp]:
    return decor[:, -1].astype(np.intp)


def _decor_of(chunks: list[Chunk], wanted: Mask, part: int) -> Rows:
    """One part of the wanted rows' Decor. Its last column counts among those rows."""
    by_chunk = [chunk.decor()[part] for chunk in chunks]
    first_rows = np.cumsum([0, *(len(chunk.rows()) for chunk in chunks[:-1])])
    items = np.concatenate(by_chunk)
    owners = _owners(items) + np.repeat(first_rows, list(map(len, by_chunk)))
    items[:, -1] = wanted.cumsum()[owners] - 1
    return np.asarray(items[wanted[owners]])
