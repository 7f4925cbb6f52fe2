"""Changes tiles by hand."""

from itertools import pairwise

import esper

from components import Notice, TerrainChanged
from components.sandbox import Paint
from systems import emit, inbox, rules, set_terrain, terrain_at, tile_at


class PaintingSystem(esper.Processor):
    """Reads Paint. Writes Terrain."""

    def process(self, dt: float) -> None:
        for paint in inbox(Paint):
            ids = list(rules().terrain)
            if tile_at(paint.pos) is None:
                emit(Notice("There is no tile there to paint."))
            elif paint.terrain is None:
                following = dict(pairwise(ids))
                set_terrain(paint.pos, following.get(terrain_at(paint.pos), ids[0]))
            elif paint.terrain == terrain_at(paint.pos):
                # Nothing changes now, but from now on the tile counts as paint.
                emit(TerrainChanged(paint.pos, paint.terrain, paint.terrain))
            elif paint.terrain in ids:
                set_terrain(paint.pos, paint.terrain)
            else:
                emit(Notice(f'There is no terrain "{paint.terrain}".'))
