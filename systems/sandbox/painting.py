"""Paints, fills and erases."""

from functools import partial
from itertools import islice

import esper

from components import HexPos, Notice, States
from components.features import Landmarks, Reverts, Wild
from components.grid import flood
from components.sandbox import MAX_BRUSH_RADIUS, Fill, Paint, PaintedOver
from systems import add_tile, emit, inbox, remove_tile, resource, rules, set_resource, set_terrain, terrain_at, tile_at
from systems.core.tiles import traces_of
from systems.terrain.editing import set_traces
from systems.terrain.queries import grown_terrain_at

LARGEST_HOLE = 5000
_LONGEST_STRIDE = 1000


class PaintingSystem(esper.Processor):
    """Reads Paint and Fill. Writes tiles, Terrain, Landmarks and PaintedOver."""

    def process(self, dt: float) -> None:
        for paint in inbox(Paint):
            since = paint.since if paint.since and paint.since.distance(paint.pos) <= _LONGEST_STRIDE else paint.pos
            brush = HexPos(0, 0).spiral(min(paint.radius, MAX_BRUSH_RADIUS))
            _paint(list(dict.fromkeys(pos + step for pos in since.line_to(paint.pos) for step in brush)), paint.terrain)
        for fill in inbox(Fill):
            old = grown_terrain_at(fill.pos)
            patch = flood(fill.pos, partial(_is_alike, old)) if _can_paint(fill.pos) else iter([fill.pos])
            hexes = list(patch if old else islice(patch, LARGEST_HOLE + 1))
            if not old and len(hexes) > LARGEST_HOLE:
                emit(Notice(f"Fill needs a tile, or a closed hole of up to {LARGEST_HOLE:,} hexes."))
            else:
                _paint(hexes, fill.terrain)


def _can_paint(pos: HexPos) -> bool:
    """A tile may stand beyond a finite world, if a map brought it or the world has shrunk."""
    return rules().world.holds(*pos) or tile_at(pos) is not None


def _is_alike(terrain: str | None, pos: HexPos) -> bool:
    return grown_terrain_at(pos) == terrain and _can_paint(pos)


def _paint(hexes: list[HexPos], terrain: str | None) -> None:
    if terrain is None:
        _erase(hexes)
    elif terrain not in rules().terrain:
        emit(Notice(f'There is no terrain "{terrain}".'))
    elif not any(map(_can_paint, hexes)):
        emit(Notice("That is beyond the edge of this world."))
    else:
        for pos in filter(_can_paint, hexes):
            if (tile := tile_at(pos)) is None:
                add_tile(pos, terrain)
            elif terrain_at(pos) != terrain:
                set_terrain(pos, terrain)
            else:
                _paint_over(pos, tile)


def _paint_over(pos: HexPos, tile: int) -> None:
    """It looks the same, but now neither regrows nor goes back to what it was."""
    if esper.has_component(tile, Wild):
        emit(PaintedOver(pos))
    if esper.has_component(tile, Reverts):
        set_traces({pos: tuple(part for part in traces_of(tile) if isinstance(part, States))})


def _erase(hexes: list[HexPos]) -> None:
    for pos in hexes:
        remove_tile(pos)
    set_resource(resource(Landmarks).only(tile_at))
