"""What a mod gets from `import esper`: esper itself, but for a few habits that would break the game in silence."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import esper

from components import HexPos, Sprite, Terrain
from components.errors import UserError
from systems import has_resource, tile_at
from systems.core.resources import RESOURCES
from systems.core.tiles import Tiles

__all__ = [name for name in vars(esper) if not name.startswith("_")]
_UNKNOWN_TILE = "the game would not know this entity for a tile. Use add_tile(pos, terrain)."


@contextmanager
def in_place_of_esper() -> Iterator[None]:
    sys.modules["esper"] = sys.modules[__name__]
    try:
        yield
    finally:
        sys.modules["esper"] = esper


def guard(modules: Iterable[ModuleType]) -> None:
    """A game's test may have imported its modules before the game did."""
    for module in modules:
        if vars(module).get("esper") is esper:
            vars(module)["esper"] = sys.modules[__name__]


def __getattr__(name: str) -> Any:
    return getattr(esper, name)


def _refused(message: str) -> Callable[..., None]:
    def refuse(*arguments: Any, **options: Any) -> None:
        raise UserError(message)

    return refuse


add_processor = _refused("esper.add_processor would upset the order of systems. Use app.add_system, in build.")
remove_processor = _refused("esper.remove_processor would upset the order of systems. Use app.remove_system, in build.")
clear_database = _refused("esper.clear_database would delete the game itself. Delete your own entities one by one.")
switch_world = _refused("esper.switch_world would take the world from under the other systems. A game has one world.")


def set_handler(name: str, handler: Any) -> None:
    if not (esper.entity_exists(RESOURCES) and has_resource(Tiles)):
        raise UserError("a handler that is set in build would be lost. Use emit(event), and inbox(Kind) in a system.")
    esper.set_handler(name, handler)


def create_entity(*components: Any) -> int:
    if {HexPos, Terrain} <= set(map(type, components)):
        raise UserError(_UNKNOWN_TILE)
    return esper.create_entity(*components)


def delete_entity(entity: int, immediate: bool = False) -> None:
    if _is_tile(entity):
        raise UserError("the game would still look for this tile. Use remove_tile(pos).")
    # Deleting one that is gone, or twice over, would make every later frame raise.
    if esper.entity_exists(entity):
        esper.delete_entity(entity, immediate)
    elif not isinstance(entity, int):
        raise UserError(f"{entity!r} is not an entity.")


def add_component(entity: int, component_instance: Any, type_alias: Any = None) -> None:
    kind = type_alias or type(component_instance)
    _check_change(entity, kind if kind is not Sprite else None)
    if (other := {HexPos: Terrain, Terrain: HexPos}.get(kind)) and esper.try_component(entity, other):
        raise UserError(_UNKNOWN_TILE)
    esper.add_component(entity, component_instance, type_alias)


def remove_component(entity: int, component_type: Any) -> Any:
    _check_change(entity, component_type)
    return esper.remove_component(entity, component_type)


def try_remove_component(entity: int, component_type: Any) -> Any:
    _check_change(entity, component_type)
    return esper.try_remove_component(entity, component_type)


def _check_change(entity: int, kind: Any) -> None:
    if kind in (HexPos, Terrain, Sprite) and _is_tile(entity):
        raise UserError(
            f"a tile's {kind.__name__} is the game's to change. Use set_terrain(pos, id) or remove_tile(pos)."
        )


def _is_tile(entity: int) -> bool:
    pos = esper.try_component(entity, HexPos)
    return pos is not None and tile_at(pos) == entity
