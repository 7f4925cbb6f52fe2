"""Animates the map: new tiles rise, and changed tiles flip or bounce."""

import math
from collections.abc import Collection
from heapq import heappop, heappush

import numpy as np
from numpy.typing import NDArray

from components import Camera, HexPos
from components.ui.camera import Rect
from systems.render.chunks import ChunkCache, HexCol
from systems.render.decor import BillboardLayer, Look, look_at
from systems.render.gpu import Rows
from systems.view.relief import FLOOR_LEVEL, HEIGHT_STEP
from systems.view.viewer import viewed_fog, viewer_knows

MOTION_SECONDS = 0.34
# These two distances are in world pixels.
_RISE_DEPTH = 90
_FLIP_JUMP_HEIGHT = 34
# When more tiles than this change in one frame, they all change at once with no animation.
_MAX_ANIMATED_TILES = 600
# If at most this many tiles change, they flip over one by one. More tiles flip ring by ring, spreading outwards.
_MAX_SINGLE_FLIPS = 7
_SECONDS_BETWEEN_SINGLE_FLIPS = 0.11
_SECONDS_BETWEEN_FLIPPING_RINGS = 0.16
_SECONDS_BETWEEN_RISING_RINGS = 0.06
_MAX_RISING_RINGS = 5
_MAX_DELAY_SECONDS = 2.5


class Motion:
    """A tile's animation. A new tile rises, a tile with a new `Sprite` flips, and any other changed tile bounces."""

    RISE = 0
    FLIP = 1
    BOUNCE = 2


class TileAnimator:
    """Writes changed tiles into the renderer's cache of the map, and decides when each tile's animation starts."""

    def __init__(self, chunks: ChunkCache) -> None:
        self.chunks = chunks
        self._start_times: dict[HexPos, float] = {}
        # This heap holds the time at which each flipping or bouncing tile swaps its old look for the new one.
        self._pending_swaps: list[tuple[float, HexPos]] = []

    @property
    def is_animating(self) -> bool:
        return bool(self._start_times or self._pending_swaps)

    def apply_changes(
        self,
        tile_changes: Collection[HexPos],
        fog_changes: Collection[HexPos],
        origin: HexPos | None,
        now: float | None,
    ) -> list[HexPos]:
        """Applies one frame's changes to the tiles and the fog, and returns the hexes that must be repainted now.

        Changed tiles flip over one after another, outwards from `origin`. If `now` is None, all changes show at once
        with no animation.
        """
        fog = viewed_fog()
        animates = now is not None and len(tile_changes) + len(fog_changes) <= _MAX_ANIMATED_TILES
        to_repaint = []
        rising = {}
        changing = {}
        for pos in dict.fromkeys([*fog_changes, *tile_changes]):
            chunks = list(self.chunks.affected_by(pos))
            if not chunks:
                continue
            for chunk in chunks:
                chunk.set_column(pos, HexCol.LIGHT, fog is None or pos in fog.in_view)
            old = chunks[0].look_at(pos)
            new = look_at(pos)
            if old is None and new is None:
                continue
            to_repaint.append(pos)
            if old and new and pos not in tile_changes and (old == new or pos in self._start_times):
                # Only the fog over this tile has changed. Any flip that is under way will give the tile its new look.
                continue
            if animates and old and new and old != new:
                changing[pos] = Motion.FLIP if old.sprite != new.sprite else Motion.BOUNCE
            else:
                self._set_look(pos, new)
                if animates and old is None:
                    rising[pos] = Motion.RISE

        if now is not None and changing:
            motions = changing | rising
            self._schedule(motions, _delays_from(origin or next(iter(changing)), motions), now)
        elif now is not None and rising:
            self._schedule(rising, _delays_from_known_land(rising), now)
        return to_repaint

    def swap_due_looks(self, now: float) -> list[HexPos]:
        """Switches each flipping or bouncing tile to its new look when its time has come. Returns those hexes."""
        swapped = []
        while self._pending_swaps and self._pending_swaps[0][0] <= now:
            _, pos = heappop(self._pending_swaps)
            self._set_look(pos, look_at(pos))
            swapped.append(pos)
        return swapped

    def take_moving_area(self, now: float) -> tuple[Rect | None, bool]:
        """Returns the area of the world in which tiles are moving, and whether any of them has animated decor.

        It forgets the animations that have ended. Their tiles are included one last time, to be repainted at rest.
        """
        moving = [self._extent(pos) for pos, start in self._start_times.items() if start <= now]
        self._start_times = {pos: start for pos, start in self._start_times.items() if now < start + MOTION_SECONDS}
        if not moving:
            return None, False
        lefts, bottoms, rights, tops, have_animated_decor = zip(*moving, strict=True)
        return Rect(min(lefts), min(bottoms), max(rights), max(tops)), any(have_animated_decor)

    def _schedule(self, motions: dict[HexPos, int], delays: dict[HexPos, float], now: float) -> None:
        """Starts each tile's animation after its delay, and plans when the tile switches to its new look."""
        for pos, motion in motions.items():
            start = now + min(delays[pos], _MAX_DELAY_SECONDS)
            self._start_times[pos] = start
            if motion == Motion.FLIP:
                # Halfway through a flip the tile is seen edge on, so its look can be switched then without a visible
                # jump.
                heappush(self._pending_swaps, (start + MOTION_SECONDS / 2, pos))
            elif motion == Motion.BOUNCE:
                heappush(self._pending_swaps, (start, pos))
            for chunk in self.chunks.affected_by(pos):
                chunk.set_column(pos, HexCol.MOTION_START, start)
                chunk.set_column(pos, HexCol.MOTION, motion)

    def _set_look(self, pos: HexPos, look: Look | None) -> None:
        for chunk in self.chunks.affected_by(pos):
            chunk.set_look(pos, look)
        # If the tile's new or old ground picture is tall, it affects how the props on the tiles behind it are drawn.
        for step in self.chunks.catalog.occluder_steps:
            owner = self.chunks.owner_of(pos - step)
            if owner:
                owner.invalidate_decor(pos - step)

    def _extent(self, pos: HexPos) -> tuple[float, float, float, float, bool]:
        """Returns the edges of the area that a tile can cover in any animation, and whether it has animated decor."""
        layout = self.chunks.catalog.layout
        # These bounds exceed half a hex, because a river's end and the rocks of a cliff stick out beyond the hex.
        half_width = 0.68 * layout.width
        below = 0.5 * layout.height
        above = 0.68 * layout.height
        lift = 0
        has_animated_decor = False
        chunk = self.chunks.owner_of(pos)
        look = chunk.look_at(pos) if chunk else None
        if chunk and look:
            lift = HEIGHT_STEP * max(0, look.sprite.height)
            has_animated_decor = look.river is not None
            billboards = chunk.decor_at(pos).billboards.tolist()
            for prop_x, prop_y, prop_half_width, prop_below, prop_above, *_, layer in billboards:
                has_animated_decor |= layer == BillboardLayer.ANIMATED_PROP
                half_width = max(half_width, abs(prop_x) + prop_half_width)
                below = max(below, prop_below - prop_y)
                above = max(above, prop_y + prop_above)
        x, y = layout.center(pos)
        bottom = y - below - _RISE_DEPTH + FLOOR_LEVEL * HEIGHT_STEP
        return x - half_width, bottom, x + half_width, y + above + lift + _FLIP_JUMP_HEIGHT, has_animated_decor


def _delays_from(origin: HexPos, hexes: Collection[HexPos]) -> dict[HexPos, float]:
    """Returns a delay in seconds for each hex, so that the animation spreads outwards from `origin`."""
    nearest_first = sorted(hexes, key=origin.distance)
    if len(hexes) <= _MAX_SINGLE_FLIPS:
        return {pos: _SECONDS_BETWEEN_SINGLE_FLIPS * rank for rank, pos in enumerate(nearest_first)}
    first_ring = origin.distance(nearest_first[0])
    return {pos: _SECONDS_BETWEEN_FLIPPING_RINGS * (origin.distance(pos) - first_ring) for pos in hexes}


def _delays_from_known_land(hexes: Collection[HexPos]) -> dict[HexPos, float]:
    """Returns a delay in seconds for each new tile, so that they rise ring by ring, outwards from existing land."""
    remaining = set(hexes)

    def is_old_land(pos: HexPos) -> bool:
        return pos not in remaining and viewer_knows(pos)

    ring = {pos for pos in remaining if any(map(is_old_land, pos.neighbors()))}
    if not ring:
        return dict.fromkeys(hexes, 0)
    delays = dict.fromkeys(hexes, _MAX_RISING_RINGS * _SECONDS_BETWEEN_RISING_RINGS)
    for number in range(_MAX_RISING_RINGS):
        delays |= dict.fromkeys(ring, number * _SECONDS_BETWEEN_RISING_RINGS)
        remaining -= ring
        ring = {near for pos in ring for near in pos.neighbors() if near in remaining}
    return delays


class PoseCol:
    """The columns of the array from `tile_poses`, which says where and how each tile is drawn at one moment."""

    # The centre of the tile's top is in physical pixels from the window's bottom left.
    X = 0
    Y = 1
    CENTER = slice(0, 2)
    COLOR = slice(2, 5)
    ALPHA = 5
    LIGHT = 6
    ALPHA_AND_LIGHT = slice(5, 7)
    # The first seven columns, X to LIGHT, are exactly the attributes that the `hexes` shader takes.
    HEX_INSTANCE = slice(0, 7)
    # This vertical scale is 1 at rest, and falls to 0 when a flipping tile is seen edge on.
    SQUASH = 7
    COUNT = 8


def is_moving(hexes: Rows, now: float) -> NDArray[np.bool_]:
    """Returns, for each row of a chunk's array, whether the tile's animation is running or still to start."""
    return hexes[:, HexCol.MOTION_START] + MOTION_SECONDS > now


def tile_poses(hexes: Rows, camera: Camera, now: float) -> Rows:
    """Returns each tile's position on screen, colour, opacity and squash at the time `now`, including any animation.

    `hexes` has the columns of `HexCol`, and the result has those of `PoseCol`.
    """
    poses = np.ones((len(hexes), PoseCol.COUNT))
    poses[:, PoseCol.COLOR] = hexes[:, HexCol.COLOR]
    poses[:, PoseCol.LIGHT] = hexes[:, HexCol.LIGHT]
    ys = hexes[:, HexCol.Y] + hexes[:, HexCol.HEIGHT] * HEIGHT_STEP
    # Few tiles move at a time, and for those a loop is quicker than numpy.
    for row in is_moving(hexes, now).nonzero()[0].tolist():
        progress = max(0, now - hexes.item(row, HexCol.MOTION_START)) / MOTION_SECONDS
        motion = hexes.item(row, HexCol.MOTION)
        if motion == Motion.RISE:
            ys[row] -= (1 - progress) ** 3 * _RISE_DEPTH
            poses[row, PoseCol.ALPHA] = min(1, progress * 2.5)
        elif motion == Motion.FLIP:
            ys[row] += math.sin(math.pi * progress) * _FLIP_JUMP_HEIGHT
            poses[row, PoseCol.SQUASH] = abs(math.cos(math.pi * progress))
        else:
            ys[row] += math.sin(math.pi * progress) * _FLIP_JUMP_HEIGHT / 2
    left, bottom = camera.origin
    poses[:, PoseCol.X] = hexes[:, HexCol.X] * camera.scale - left
    poses[:, PoseCol.Y] = ys * camera.scale - bottom
    return poses
