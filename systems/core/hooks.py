"""Change hooks, which esper lacks: its five functions that change entities also keep the tile index up to date.

So plain esper calls make, change and delete tiles. In an esper world that is not a game, the wrappers do nothing.
Turns the esper calls that would break a game, now or frames later, into clear errors at the call."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import esper
import numpy as np

from components import Coat, Growing, HexPos, River, Road, Site, Sprite, States, Terrain, suggestion
from components.errors import UserError
from components.features import TRACE_COMPONENTS, Changed
from components.messages import GrowthDue
from systems.core.esper_internals import (
    compact,
    components_by_type,
    raw_add_component,
    raw_create_entity,
    raw_delete_entity,
    raw_remove_component,
    raw_try_remove_component,
)
from systems.core.messages import MessageQueue, emit
from systems.core.resources import RESOURCES, Cache, resource, rules, try_resource
from systems.core.tiles import LOOK_COMPONENTS, Tiles, traces_of

_WATCHED = frozenset((type, HexPos, Terrain, Growing, *LOOK_COMPONENTS, *TRACE_COMPONENTS))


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
    install_guards()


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
    parts = components_by_type(tile)
    check_tile_component(component)
    if kind is Terrain:
        tiles.set_terrain([tile], component)
    elif kind in LOOK_COMPONENTS:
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
    parts = {**components_by_type(entity), kind: component}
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
    if not resource(MessageQueue).emitted:
        emit(GrowthDue())


# A mod's `build` runs in this esper world, which is then thrown away.
BUILD_WORLD = "hexfarer build"
# Each of these components names entries of a table of the rules.
_TABLES: dict[type, str] = {Terrain: "terrain", Site: "site", Road: "road", States: "state"}
_WHOLE = (int, np.integer)
_WITH_TUPLES = (Road, River, Coat, States)
_CHECKED = frozenset((*_TABLES, *_WITH_TUPLES))


def install_guards() -> None:
    _refuse("clear_database", _in_frame, "would delete the game itself. Delete your own entities one by one.")
    _refuse("switch_world", _in_frame, "would take the world from under the other systems. A game has one world.")
    _refuse("add_processor", _in_frame_or_build, "would upset the order of systems. Use app.add_system, in build.")
    _refuse("remove_processor", _in_frame_or_build, "would upset the order of systems. Use app.remove_system.")
    _refuse("set_handler", _in_build, "in build would be lost. Use emit(event), and inbox(Kind) in a system.")


def check_new_tile(tiles: Tiles, parts: Mapping[type, Any]) -> None:
    """`parts` are the components that the tile would have. Nothing has been changed yet."""
    pos = parts[HexPos]
    if not (isinstance(pos.q, _WHOLE) and isinstance(pos.r, _WHOLE)):
        raise UserError(f"A tile needs whole numbers for its hex, not {pos}. Divide with //, or round.")
    if pos in tiles.at:
        raise UserError(f"{pos} has a tile already. Give that one another Terrain, or delete it first.")
    for kind in _CHECKED.intersection(parts):
        check_tile_component(parts[kind])


def check_tile_component(component: Any) -> None:
    """A wrong id would be saved, and would then fail in the renderer, far from the line that wrote it."""
    kind = type(component)
    if kind in _WITH_TUPLES and any(isinstance(getattr(component, key), list) for key in kind.__match_args__):
        raise UserError(f"{component} must hold tuples, not lists.")
    if kind is States and isinstance(component.ids, str):
        raise UserError(f'States takes a tuple of ids, as in States(("{component.ids}",)).')
    if kind in _TABLES:
        entries = rules().named(_TABLES[kind])
        for key in component.ids if kind is States else [component.id]:
            if not entries.defines(key):
                raise UserError(f'There is no {_TABLES[kind]} "{key}". {suggestion(str(key), entries)}')


def check_is_instance(component: object) -> None:
    if isinstance(component, type):
        raise UserError(f"A component is an instance, not the class: write {component.__name__}(...).")


def _refuse(name: str, when: Callable[[], bool], reason: str) -> None:
    function = getattr(esper, name)

    @wraps(function)
    def guarded(*arguments: Any, **options: Any) -> Any:
        if when():
            raise UserError(f"esper.{name} {reason}")
        return function(*arguments, **options)

    setattr(esper, name, guarded)


def _in_frame() -> bool:
    mail = try_resource(MessageQueue)
    return mail is not None and mail.in_frame


def _in_build() -> bool:
    return esper.current_world == BUILD_WORLD


def _in_frame_or_build() -> bool:
    return _in_frame() or _in_build()
