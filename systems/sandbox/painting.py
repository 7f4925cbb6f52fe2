"""Changes the map by hand."""

from dataclasses import replace
from itertools import islice

import esper

from components import HexPos, LookChanged, Notice, Site, TerrainChanged
from components.grid import flood
from components.sandbox import Edited, Fill, Paint, PlaceBeacon, PlaceSite, PlaceStart
from components.tile import Birth
from components.world import Landmarks
from systems import add_tile, emit, inbox, remove_tile, resource, rules, set_resource, set_terrain, terrain_at, tile_at
from systems.sandbox.cells import cell_at

LARGEST_BRUSH = 8
LARGEST_HOLE = 5000
_LONGEST_STRIDE = 1000


class PaintingSystem(esper.Processor):
    """Reads Paint and Fill. Writes tiles and Terrain."""

    def process(self, dt: float) -> None:
        for paint in inbox(Paint):
            since = paint.since if paint.since and paint.since.distance(paint.pos) <= _LONGEST_STRIDE else paint.pos
            brush = HexPos(0, 0).spiral(min(paint.radius, LARGEST_BRUSH))
            _paint(list(dict.fromkeys(pos + step for pos in since.line_to(paint.pos) for step in brush)), paint.terrain)
        for fill in inbox(Fill):
            old = _standing(fill.pos)
            patch = flood(fill.pos, lambda pos: _standing(pos) == old)  # noqa: B023 - it is used up at once
            hexes = list(patch if old else islice(patch, LARGEST_HOLE + 1))
            if not old and len(hexes) > LARGEST_HOLE:
                emit(Notice(f"Fill needs a tile, or a closed hole of up to {LARGEST_HOLE:,} hexes."))
            else:
                _paint(hexes, fill.terrain)


class PlacingSystem(esper.Processor):
    """Reads PlaceSite, PlaceStart and PlaceBeacon. Writes Site and Landmarks."""

    def process(self, dt: float) -> None:
        for command in inbox(object):
            if not isinstance(command, PlaceSite | PlaceStart | PlaceBeacon):
                continue
            pos, marks, cell = command.pos, resource(Landmarks), cell_at(command.pos)
            if cell is None:
                emit(Notice("There is no tile there to place it on."))
            elif isinstance(command, PlaceStart):
                set_resource(replace(marks, start=None if marks.start == pos else pos))
                emit(Edited(pos, cell))
            elif isinstance(command, PlaceBeacon):
                others = tuple(beacon for beacon in marks.beacons if beacon != pos)
                set_resource(replace(marks, beacons=others if pos in marks.beacons else (*others, pos)))
                emit(Edited(pos, cell))
            elif command.site not in rules().site:
                emit(Notice(f'There is no site "{command.site}".'))
            else:
                if esper.try_remove_component(tile := tile_at(pos) or 0, Site) != Site(command.site):
                    esper.add_component(tile, Site(command.site))
                emit(Edited(pos, cell))
                emit(LookChanged((pos,)))


def _standing(pos: HexPos) -> str | None:
    return terrain_at(pos) if tile_at(pos) else None


def _paint(hexes: list[HexPos], terrain: str | None) -> None:
    if terrain is None:
        _erase(hexes)
    elif terrain not in rules().terrain:
        emit(Notice(f'There is no terrain "{terrain}".'))
    else:
        for pos in hexes:
            if (tile := tile_at(pos)) is None:
                add_tile(pos, terrain)
            elif terrain_at(pos) != terrain:
                set_terrain(pos, terrain)
            elif esper.has_component(tile, Birth):
                # Nothing changes now, but from now on the tile counts as paint.
                emit(TerrainChanged(pos, terrain, terrain))


def _erase(hexes: list[HexPos]) -> None:
    for pos in hexes:
        if cell := cell_at(pos):
            emit(Edited(pos, cell))
            remove_tile(pos)
    marks = resource(Landmarks)
    start = marks.start if marks.start and tile_at(marks.start) else None
    set_resource(replace(marks, start=start, beacons=tuple(filter(tile_at, marks.beacons))))
