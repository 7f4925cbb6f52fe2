"""Brings changes of the tiles into the chunks, one after another: new tiles rise, and changed ones flip or bounce."""

from collections.abc import Collection, Mapping
from enum import IntEnum
from functools import reduce
from heapq import heappop, heappush

from components import Fog, HexPos
from components.ui.camera import Rect
from systems import is_known, resource, try_resource
from systems.core.tiles import Tiles
from systems.render.chunks import Chunks, Col
from systems.render.decor import Look, look_of
from systems.view.relief import FLOOR_LEVEL, HEIGHT_STEP

SECONDS = 0.34
# In world pixels: how far below a new tile starts, and how high a changed one jumps.
RISE_DEPTH, JUMP = 90, 34
# A few tiles go one by one. More go in rings from the first, and so many that they are no event just appear.
_FEW, _MOST = 7, 600
_TILE_SECONDS, _RING_SECONDS, _WAVE_SECONDS, _LATEST = 0.11, 0.06, 0.16, 2.5


class Motion(IntEnum):
    RISE = 0
    FLIP = 1
    BOUNCE = 2


class TileMotion:
    def __init__(self, chunks: Chunks) -> None:
        self.chunks = chunks
        self._started: dict[HexPos, float] = {}
        # When each tile takes its new look.
        self._due: list[tuple[float, HexPos]] = []

    @property
    def busy(self) -> bool:
        return bool(self._started or self._due)

    def begin(
        self, changed: Mapping[HexPos, Look | None], relit: Collection[HexPos], origin: HexPos | None, now: float | None
    ) -> list[HexPos]:
        """Changes spread from `origin`. With no time, nothing moves. Returns the hexes that look different at once."""
        fog = try_resource(Fog)
        at_once = []
        moves = now is not None and len(changed) + len(relit) <= _MOST
        rising, turning = [], []
        for pos, has_changed in (dict.fromkeys(relit, False) | dict.fromkeys(changed, True)).items():
            if not (chunks := list(self.chunks.holding(pos))):
                continue
            for chunk in chunks:
                chunk.set(pos, Col.LIGHT, fog is None or pos in fog.in_view)
            old = chunks[0].look_at(pos)
            new = changed[pos] if has_changed and is_known(pos) else _look_at(pos)
            if moves and old and new and old != new and has_changed:
                turning.append((pos, Motion.FLIP if old.sprite != new.sprite else Motion.BOUNCE))
            elif (old and new and not has_changed) or (old is new is None):
                at_once += [pos] * bool(new)
                continue
            else:
                self._show(pos, new)
                rising += [pos] * (moves and old is None)
            at_once.append(pos)
        if now is not None and (rising or turning):
            first = (origin or turning[0][0]) if turning else None
            self._schedule([*turning, *((pos, Motion.RISE) for pos in rising)], first, now)
        return at_once

    def advance(self, now: float) -> list[HexPos]:
        """Returns the hexes that have taken their new look."""
        shown = []
        while self._due and self._due[0][0] <= now:
            shown.append(pos := heappop(self._due)[1])
            self._show(pos, _look_at(pos))
        return shown

    def moving_area(self, now: float) -> Rect | None:
        """In the world. A tile counts once more after it has come to rest."""
        areas = [self._area_of(pos) for pos, start in self._started.items() if start <= now]
        self._started = {pos: start for pos, start in self._started.items() if now < start + SECONDS}
        return reduce(Rect.joined, areas) if areas else None

    def _schedule(self, moving: list[tuple[HexPos, Motion]], first: HexPos | None, now: float) -> None:
        """Changes spread from the first, and new land from what stood."""
        if first:
            moving.sort(key=lambda pair: first.distance(pair[0]))
            nearest = first.distance(moving[0][0])
            rings = [_WAVE_SECONDS * (first.distance(pos) - nearest) for pos, _ in moving]
            delays = [_TILE_SECONDS * place for place in range(len(moving))] if len(moving) <= _FEW else rings
        else:
            delays = _ripple([pos for pos, _ in moving])
        for (pos, motion), delay in zip(moving, delays, strict=True):
            self._started[pos] = start = now + min(delay, _LATEST)
            if motion != Motion.RISE:
                heappush(self._due, (start + SECONDS / 2 * (motion == Motion.FLIP), pos))
            for chunk in self.chunks.holding(pos):
                chunk.set(pos, Col.MOVED, start)
                chunk.set(pos, Col.MOTION, motion)

    def _show(self, pos: HexPos, look: Look | None) -> None:
        for chunk in self.chunks.holding(pos):
            chunk.show(pos, look)
        for behind in (pos - step for step in self.chunks.gallery.in_front):
            if own := self.chunks.own(behind):
                own.redecorate(behind)

    def _area_of(self, pos: HexPos) -> Rect:
        layout, chunk = self.chunks.gallery.layout, self.chunks.own(pos)
        (x, y), look = layout.center(pos), chunk and chunk.look_at(pos)
        # With room for a river's end, and for what lies along an edge.
        aside, below, above = 0.68 * layout.width, 0.5 * layout.height, 0.68 * layout.height
        for across, up, half_width, under, over, *_ in chunk.decor_at(pos)[1].tolist() if chunk and look else ():
            aside, below, above = max(aside, abs(across) + half_width), max(below, under - up), max(above, up + over)
        lift = HEIGHT_STEP * max(0, look.sprite.height if look else 0)
        return Rect(x - aside, y - below - RISE_DEPTH + FLOOR_LEVEL * HEIGHT_STEP, x + aside, y + above + lift + JUMP)


def _look_at(pos: HexPos) -> Look | None:
    return look_of(resource(Tiles).at[pos]) if is_known(pos) else None


def _ripple(hexes: list[HexPos]) -> list[float]:
    """Each one's delay: first those beside known land, then those beside these."""
    left, delays = set(hexes), dict[HexPos, float]()
    ring = {pos for pos in left if any(near not in left and is_known(near) for near in pos.neighbors())}
    for number in range(5):
        delays |= dict.fromkeys(ring, number * _RING_SECONDS)
        left -= ring
        ring = {near for pos in ring for near in pos.neighbors() if near in left}
    return [delays.get(pos, 5 * _RING_SECONDS * bool(delays)) for pos in hexes]
