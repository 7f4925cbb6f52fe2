"""Change hooks, which esper lacks: its five functions that change entities also keep the tile index up to date.

So plain esper calls make, change and delete tiles. In an esper world that is not a game, the wrappers do nothing.
"""

from typing import Any

import esper

from components import Growing, HexPos, Sprite, Terrain
from components.errors import UserError
from components.features import TRACE_COMPONENTS, Changed
from components.messages import GrowthDue
from systems.core.cache import Cache
from systems.core.esper_internals import (
    compact,
    parts_of,
    raw_add_component,
    raw_create_entity,
    raw_delete_entity,
    raw_remove_component,
    raw_try_remove_component,
)
from systems.core.guards import check_is_instance, check_new_tile, check_tile_component
from systems.core.mail import Mail, emit
from systems.core.resources import RESOURCES, resource, try_resource
from systems.core.tiles import LOOKS, Tiles, traces_of

_WATCHED = frozenset((type, HexPos, Terrain, Growing, *LOOKS, *TRACE_COMPONENTS))


def create_entity(*components: Any) -> int:
    tiles = try_resource(Tiles)
    if tiles is None:
        return raw_create_entity(*components)
    parts = {type(component): component for component in components}
    check_is_instance(parts.get(type))
    is_tile = HexPos in parts and Terrain in parts
    if is_tile:
        check_new_tile(tiles, parts)
    elif Terrain in parts and tuple in parts:
        raise UserError(f"A tile's hex must be a HexPos, not the tuple {parts[tuple]}.")
    entity = raw_create_entity(*components)
    if is_tile:
        tiles.add(entity)
    if Growing in parts:
        _hold_next_command()
    return entity


def delete_entity(entity: int, immediate: bool = False) -> None:
    tiles = try_resource(Tiles)
    if tiles is None:
        raw_delete_entity(entity, immediate)
    elif not isinstance(entity, int):
        raise UserError(f"{entity!r} is not an entity.")
    elif entity == RESOURCES:
        raise UserError(f"Entity {RESOURCES} holds the game's resources, so deleting it would delete the game itself.")
    elif _is_tile(tiles, entity):
        # esper's deferred deletion would bypass this hook, so a tile always goes at once.
        tiles.remove(entity)
        raw_delete_entity(entity, immediate=True)
    elif esper.entity_exists(entity):
        # Deleting an entity twice would make every later frame raise.
        raw_delete_entity(entity, immediate)


def add_component(entity: int, component_instance: Any, type_alias: Any = None) -> None:
    kind = type_alias or type(component_instance)
    tiles = _index_if_affected(entity, kind)
    if tiles is None:
        raw_add_component(entity, component_instance, kind)
    elif kind is type:
        check_is_instance(component_instance)
    elif kind is Growing:
        raw_add_component(entity, component_instance, kind)
        _hold_next_command()
    elif _is_tile(tiles, entity):
        _change_tile(tiles, entity, kind, component_instance)
    else:
        _add_to_non_tile(tiles, entity, kind, component_instance)


def remove_component(entity: int, component_type: Any) -> Any:
    removed = esper.component_for_entity(entity, component_type)
    tiles = _index_if_affected(entity, component_type)
    if tiles is None or component_type is Growing or not _is_tile(tiles, entity):
        raw_remove_component(entity, component_type)
    elif component_type in (HexPos, Terrain):
        tiles.remove(entity)
        raw_remove_component(entity, component_type)
    else:
        _change_tile(tiles, entity, component_type, None)
    return removed


def try_remove_component(entity: int, component_type: Any) -> Any:
    if esper.try_component(entity, component_type) is None:
        return None
    return remove_component(entity, component_type)


def install() -> None:
    """Importing `systems` calls this, so built-in code and mods get the same esper."""
    esper.create_entity = create_entity
    esper.delete_entity = delete_entity
    esper.add_component = add_component
    esper.remove_component = remove_component
    esper.try_remove_component = try_remove_component


def _index_if_affected(entity: int, kind: type) -> Tiles | None:
    """Returns the tile index if this kind of component matters to tiles. A changing resource drops cached answers."""
    if entity == RESOURCES:
        cache = try_resource(Cache)
        if cache:
            cache.invalidate(kind)
        return None
    return try_resource(Tiles) if kind in _WATCHED else None


def _is_tile(tiles: Tiles, entity: int) -> bool:
    pos = esper.try_component(entity, HexPos)
    return pos is not None and tiles.at.get(pos) == entity


def _change_tile(tiles: Tiles, tile: int, kind: type, component: Any) -> None:
    """With None, the tile loses its component of that kind."""
    parts = parts_of(tile)
    check_tile_component(component)
    if kind is Terrain:
        tiles.set_terrain([tile], component)
    elif kind in LOOKS:
        tiles.set_look(tile, kind, component)
    elif kind in TRACE_COMPONENTS:
        # Changed names the rule that last changed the tile, which is no longer true.
        others = tuple(trace for trace in traces_of(tile) if not isinstance(trace, (kind, Changed)))
        tiles.set_traces({parts[HexPos]: (*others, component) if component else others})
    elif component != parts[HexPos]:
        # A tile that moves leaves one hex and grows on another.
        check_new_tile(tiles, {HexPos: component})
        tiles.remove(tile)
        raw_add_component(tile, component, HexPos)
        tiles.add(tile)


def _add_to_non_tile(tiles: Tiles, entity: int, kind: type, component: Any) -> None:
    """The entity becomes a tile if it now has both a HexPos and a Terrain."""
    parts = {**parts_of(entity), kind: component}
    becomes_tile = HexPos in parts and Terrain in parts and esper.entity_exists(entity)
    if becomes_tile:
        check_new_tile(tiles, parts)
    raw_add_component(entity, component, kind)
    if becomes_tile and kind is Terrain:
        # A new Terrain always brings its own default Sprite.
        raw_try_remove_component(entity, Sprite)
    if becomes_tile:
        tiles.add(entity)
        compact(entity)


def _hold_next_command() -> None:
    """No command is taken while an event waits, so a spawn point grows before the next one, however soon that comes."""
    if not resource(Mail).emitted:
        emit(GrowthDue())
