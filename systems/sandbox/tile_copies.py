"""Takes a copy of a tile, and puts one back."""

from copy import deepcopy

import esper

from components import HexPos, LookChanged, Road, Site, Sprite, Terrain
from components.world.editing import Edited
from components.world.tile_parts import TRACES, Wild
from systems import add_tile, emit, remove_tile, resource, set_terrain, terrain_at, tile_at
from systems.core.registries import SavedClasses

_OWN = (Terrain, Sprite, Wild)
_PLACED = (Site, Road)


def copy_of(pos: HexPos) -> Edited | None:
    tile = tile_at(pos)
    if tile is None:
        return None
    saved = resource(SavedClasses).names
    own: tuple[object, ...] = esper.components_for_entity(tile)
    parts = sorted(
        (part for part in own if type(part) in saved and type(part) not in _OWN), key=lambda part: saved[type(part)]
    )
    return Edited(
        pos,
        terrain_at(pos),
        esper.has_component(tile, Wild),
        tuple(part if type(part) in TRACES else deepcopy(part) for part in parts),
    )


def put_back(pos: HexPos, terrain: str | None, wild: bool, parts: tuple[object, ...] | None) -> None:
    """Of the `parts` of a tile that stayed, only its site and road are put back: a mod's have moved on since."""
    if terrain is None:
        remove_tile(pos)
        return
    tile = tile_at(pos) or add_tile(pos, terrain, *deepcopy(parts or ()))
    set_terrain(pos, terrain)
    esper.try_remove_component(tile, Wild)
    if wild:
        esper.add_component(tile, Wild())
    if parts is not None:
        for kind in _PLACED:
            esper.try_remove_component(tile, kind)
        for placed in (part for part in parts if isinstance(part, _PLACED)):
            esper.add_component(tile, placed)
        emit(LookChanged((pos,)))
