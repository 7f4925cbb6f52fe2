"""Takes a tile down as a Cell, and puts it back."""

from copy import deepcopy

import esper

from components import HexPos, LookChanged, River, Site, Sprite, Terrain
from components.world.editing import Cell
from components.world.tile_parts import Birth
from systems import add_tile, emit, remove_tile, resource, set_terrain, terrain_at, tile_at
from systems.core.registries import Declared

# What edits change on a tile that stays. A mod's components are put back only with an erased tile.
_EDITED = (Birth, Site, River)


def cell_at(pos: HexPos) -> Cell | None:
    tile = tile_at(pos)
    if tile is None:
        return None
    kinds = set(resource(Declared).by_name.values()) - {Terrain, Sprite}
    own: tuple[object, ...] = esper.components_for_entity(tile)
    parts = [part for part in own if type(part) in kinds]
    return Cell(
        terrain_at(pos),
        tuple(
            part if isinstance(part, _EDITED) else deepcopy(part)
            for part in sorted(parts, key=lambda part: type(part).__name__)
        ),
    )


def put_back(pos: HexPos, cell: Cell | None) -> None:
    tile = tile_at(pos)
    if cell is None:
        remove_tile(pos)
    elif tile is None:
        add_tile(pos, cell.terrain, *cell.parts)
    else:
        set_terrain(pos, cell.terrain)
        for kind in _EDITED:
            esper.try_remove_component(tile, kind)
        for part in cell.parts:
            if isinstance(part, _EDITED):
                esper.add_component(tile, part)
        emit(LookChanged((pos,)))
