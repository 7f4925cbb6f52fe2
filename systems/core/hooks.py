"""Wrappers round esper's functions, so that plain esper calls can create, change and delete tiles.

esper does not report changes to entities. This module therefore replaces the five esper functions that change entities
with wrappers, called hooks, which keep the index from hex to tile up to date, and note each change for undo. The hooks
also raise a clear error for a call that would break the game, at once or frames later. In an esper world that holds no
game, they only call esper's original functions.
"""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import esper
import numpy as np

from components import Coat, Growing, HexPos, River, Road, Site, Sprite, States, Terrain, suggestion
from components.errors import UserError
from components.features import TRACE_COMPONENTS, Changed
from components.messages import GrowthDue
from components.tile import VIEW_TAGS
from systems.core.change_log import note_change
from systems.core.esper_internals import (
    components_by_type,
    free_unused_memory,
    raw_add_component,
    raw_create_entity,
    raw_delete_entity,
    raw_remove_component,
    raw_try_remove_component,
)
from systems.core.messages import MessageQueue, emit
from systems.core.resources import RESOURCES, Cache, resource, rules, try_resource
from systems.core.tiles import LOOK_COMPONENTS, Tiles, traces_of

# A mod's `build` function runs in a temporary esper world with this name. That world is thrown away afterwards.
BUILD_WORLD = "hexfarer build"
# The hooks act only on components of these classes. `type` is listed to catch the mistake of passing a class, such as
# `Terrain`, where an instance is needed.
_WATCHED_COMPONENTS = frozenset((type, HexPos, Terrain, Growing, *LOOK_COMPONENTS, *TRACE_COMPONENTS))
# For each class of component that holds ids, the table of the rules that must define them. For example,
# `Terrain("grass")` needs a `[terrain.grass]`.
_ID_TABLES: dict[type, str] = {Terrain: "terrain", Site: "site", Road: "road", States: "state"}
_COMPONENTS_WITH_TUPLES = (Road, River, Coat, States)
_CHECKED_COMPONENTS = frozenset((*_ID_TABLES, *_COMPONENTS_WITH_TUPLES))
_INTEGERS = (int, np.integer)


def install() -> None:
    """Replaces esper's functions with the hooks. Importing `systems` calls this, so mods get the hooks too."""
    esper.create_entity = create_entity
    esper.delete_entity = delete_entity
    esper.add_component = add_component
    esper.remove_component = remove_component
    esper.try_remove_component = try_remove_component
    _forbid("clear_database", _in_frame, "would delete the game itself. Delete your own entities one by one.")
    _forbid("switch_world", _in_frame, "would take the world from under the other systems. A game has one world.")
    _forbid("add_processor", _in_frame_or_build, "would upset the order of systems. Use app.add_system, in build.")
    _forbid("remove_processor", _in_frame_or_build, "would upset the order of systems. Use app.remove_system.")
    _forbid("set_handler", _in_build, "in build would be lost. Use emit(event), and inbox(Kind) in a system.")


def create_entity(*components: Any) -> int:
    """Replaces `esper.create_entity`. An entity with a HexPos and a Terrain becomes a tile."""
    tiles = try_resource(Tiles)
    if tiles is None:
        return raw_create_entity(*components)
    by_type = {type(component): component for component in components}
    _check_is_instance(by_type.get(type))
    is_tile = HexPos in by_type and Terrain in by_type
    if is_tile:
        _check_new_tile(tiles, by_type)
    elif Terrain in by_type and tuple in by_type:
        raise UserError(f"A tile's hex must be a HexPos, not the tuple {by_type[tuple]}.")
    entity = raw_create_entity(*components)
    if is_tile:
        tiles.add(entity)
    if Growing in by_type:
        _hold_next_command()
    return entity


def delete_entity(entity: int, immediate: bool = False) -> None:
    """Replaces `esper.delete_entity`. A tile is always deleted at once, and deleting an entity twice is harmless."""
    tiles = try_resource(Tiles)
    if tiles is None:
        raw_delete_entity(entity, immediate)
    elif not isinstance(entity, int):
        raise UserError(f"{entity!r} is not an entity.")
    elif entity == RESOURCES:
        raise UserError(f"Entity {RESOURCES} holds the game's resources, so deleting it would delete the game itself.")
    elif _is_tile(tiles, entity):
        # The tile is deleted at once, because esper's deferred deletion would bypass this hook.
        tiles.remove(entity)
        raw_delete_entity(entity, immediate=True)
    elif esper.entity_exists(entity):
        # Only an entity that still exists is deleted. Deleting one twice would make esper raise an error in every later
        # frame.
        note_change(entity)
        raw_delete_entity(entity, immediate)


def add_component(entity: int, component_instance: Any, type_alias: Any = None) -> None:
    """Replaces `esper.add_component`. The new component may change a tile, or turn the entity into a tile."""
    kind = type_alias or type(component_instance)
    tiles = _prepare_change(entity, kind)
    if tiles is None:
        raw_add_component(entity, component_instance, kind)
    elif kind is type:
        _check_is_instance(component_instance)
    elif kind is Growing:
        raw_add_component(entity, component_instance, kind)
        _hold_next_command()
    elif _is_tile(tiles, entity):
        _change_tile(tiles, entity, kind, component_instance)
    else:
        _add_to_non_tile(tiles, entity, kind, component_instance)


def remove_component(entity: int, component_type: Any) -> Any:
    """Replaces `esper.remove_component`. An entity that loses its HexPos or its Terrain stops being a tile."""
    removed = esper.component_for_entity(entity, component_type)
    tiles = _prepare_change(entity, component_type)
    if tiles is None or component_type is Growing or not _is_tile(tiles, entity):
        raw_remove_component(entity, component_type)
    elif component_type in (HexPos, Terrain):
        tiles.remove(entity)
        raw_remove_component(entity, component_type)
    else:
        _change_tile(tiles, entity, component_type, None)
    return removed


def try_remove_component(entity: int, component_type: Any) -> Any:
    """Replaces `esper.try_remove_component`."""
    if esper.try_component(entity, component_type) is None:
        return None
    return remove_component(entity, component_type)


def _prepare_change(entity: int, kind: type) -> Tiles | None:
    """Prepares for an entity to gain or lose a component of the class `kind`.

    Returns the tile index if such a component could affect a tile, and None if the caller can leave the index alone. If
    the component is a resource, this also clears the `@cached` results that depend on that resource. Any other entity
    is noted for undo.
    """
    if entity == RESOURCES:
        cache = try_resource(Cache)
        if cache:
            cache.invalidate(kind)
        return None
    if kind not in VIEW_TAGS:
        note_change(entity)
    return try_resource(Tiles) if kind in _WATCHED_COMPONENTS else None


def _is_tile(tiles: Tiles, entity: int) -> bool:
    pos = esper.try_component(entity, HexPos)
    return pos is not None and tiles.at.get(pos) == entity


def _change_tile(tiles: Tiles, tile: int, kind: type, component: Any) -> None:
    """Sets a tile's component of the class `kind`, or removes that component if `component` is None."""
    pos = components_by_type(tile)[HexPos]
    _check_tile_component(component)
    if kind is Terrain:
        tiles.set_terrain([tile], component)
    elif kind in LOOK_COMPONENTS:
        tiles.set_look(tile, kind, component)
    elif kind in TRACE_COMPONENTS:
        # The tile keeps its other components, except for `Changed`. That one names the `[change]` rule that last
        # altered the tile, which is no longer true after this direct edit.
        other_traces = tuple(trace for trace in traces_of(tile) if not isinstance(trace, (kind, Changed)))
        tiles.set_traces({pos: (*other_traces, component) if component else other_traces})
    elif component != pos:
        # A new HexPos moves the tile: it is removed from one hex, and added on the other.
        _check_new_tile(tiles, {HexPos: component})
        tiles.remove(tile)
        raw_add_component(tile, component, HexPos)
        tiles.add(tile)


def _add_to_non_tile(tiles: Tiles, entity: int, kind: type, component: Any) -> None:
    """Adds a component to an entity, which becomes a tile if it then has both a HexPos and a Terrain."""
    by_type = {**components_by_type(entity), kind: component}
    becomes_tile = HexPos in by_type and Terrain in by_type and esper.entity_exists(entity)
    if not becomes_tile:
        raw_add_component(entity, component, kind)
        return
    _check_new_tile(tiles, by_type)
    raw_add_component(entity, component, kind)
    if kind is Terrain:
        # Any old Sprite is dropped, so that `tiles.add` gives the tile the default Sprite of its terrain.
        raw_try_remove_component(entity, Sprite)
    tiles.add(entity)
    free_unused_memory(entity)


def _hold_next_command() -> None:
    """Delays the next command until the entities tagged `Growing` have become tiles.

    No command is delivered while an event is waiting, so this emits `GrowthDue` unless some event is waiting already.
    """
    if not resource(MessageQueue).emitted:
        emit(GrowthDue())


def _check_new_tile(tiles: Tiles, by_type: Mapping[type, Any]) -> None:
    """Raises a `UserError` if these components would not make a valid tile. Call it before changing anything."""
    pos = by_type[HexPos]
    if not (isinstance(pos.q, _INTEGERS) and isinstance(pos.r, _INTEGERS)):
        raise UserError(f"A tile needs whole numbers for its hex, not {pos}. Divide with //, or round.")
    if pos in tiles.at:
        raise UserError(f"{pos} has a tile already. Give that one another Terrain, or delete it first.")
    for kind in _CHECKED_COMPONENTS.intersection(by_type):
        _check_tile_component(by_type[kind])


def _check_tile_component(component: Any) -> None:
    """Raises a `UserError` if a tile's component has an id that the rules lack, or a list in place of a tuple.

    Without this check, the bad component would be saved, and would make the renderer fail much later.
    """
    kind = type(component)
    if kind in _COMPONENTS_WITH_TUPLES:
        for field_name in kind.__match_args__:
            if isinstance(getattr(component, field_name), list):
                raise UserError(f"{component} must hold tuples, not lists.")
    if kind is States and isinstance(component.ids, str):
        raise UserError(f'States takes a tuple of ids, as in States(("{component.ids}",)).')
    if kind in _ID_TABLES:
        entries = rules().named(_ID_TABLES[kind])
        used_ids = component.ids if kind is States else [component.id]
        for entry_id in used_ids:
            if not entries.defines(entry_id):
                raise UserError(f'There is no {_ID_TABLES[kind]} "{entry_id}". {suggestion(str(entry_id), entries)}')


def _check_is_instance(component: object) -> None:
    if isinstance(component, type):
        raise UserError(f"A component is an instance, not the class: write {component.__name__}(...).")


def _forbid(function_name: str, when: Callable[[], bool], reason: str) -> None:
    """Makes one of esper's functions raise a `UserError` if it is called while `when()` is true."""
    function = getattr(esper, function_name)

    @wraps(function)
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        if when():
            raise UserError(f"esper.{function_name} {reason}")
        return function(*arguments, **keywords)

    setattr(esper, function_name, guarded)


def _in_frame() -> bool:
    """Returns whether the caller is running inside a frame of a game, for example in a system."""
    queue = try_resource(MessageQueue)
    return queue is not None and queue.in_frame


def _in_build() -> bool:
    """Returns whether the caller is running inside a mod's `build` function."""
    return esper.current_world == BUILD_WORLD


def _in_frame_or_build() -> bool:
    return _in_frame() or _in_build()
