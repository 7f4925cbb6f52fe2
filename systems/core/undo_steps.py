"""Records what one command changes as an `UndoStep`, and puts the old values back.

A step covers all that a save holds. The `ChangeLog` reports the entities that esper calls have changed. Nothing reports
a change to the fields of a mutable component, so those components are copied before the command, and compared after it.
"""

from dataclasses import replace

import esper

from components import Fog, HexPos, Terrain
from components.features import Changed
from components.messages import FogChanged
from components.tile import VIEW_TAGS
from components.undo import UndoHistory, UndoStep
from systems.core.change_log import ChangeLog, Components
from systems.core.esper_internals import components_by_type, entities_by_type, peek_next_entity, set_next_entity
from systems.core.messages import emit
from systems.core.registries import SavedClasses
from systems.core.resources import RESOURCES, resource
from systems.core.tiles import Tiles
from systems.core.values import copy_value, is_same_value

# A Fog grows with the world, so a step never copies one. Any change to a Fog ends undo, except hexes leaving its view.
_NOT_RECORDED = frozenset((Fog, UndoHistory, *VIEW_TAGS))
# Adding a Terrain needs a HexPos, and resets the tile's Sprite and timers. Adding a tile state removes `Changed`.
_ORDER_OF_RESTORING = {HexPos: -2, Terrain: -1, Changed: 1}


def begin_step() -> UndoStep:
    """Returns a step with copies of the resources, and of every entity that has a mutable component."""
    is_immutable = resource(SavedClasses).is_immutable
    entities = {RESOURCES}
    for kind, owners in entities_by_type().items():
        if not is_immutable(kind):
            entities |= owners
    before = {}
    for entity in filter(esper.entity_exists, sorted(entities)):
        before[entity] = _recorded(entity, components_by_type(entity))
        for name, component in before[entity].items():
            if not is_immutable(type(component)):
                before[entity][name] = copy_value(component)
    return UndoStep(peek_next_entity(), before)


def extend_step(step: UndoStep, log: ChangeLog) -> UndoStep:
    """Returns the step together with the changes of one more frame."""
    before = dict(step.before)
    for entity in sorted(log.before.keys() - before.keys()):
        if entity < step.next_entity:
            before[entity] = _recorded(entity, log.before[entity])
    removed = log.removed_tiles()
    return replace(step, before=before, removed_tiles=(*step.removed_tiles, removed) if removed else step.removed_tiles)


def finish_step(step: UndoStep) -> UndoStep | None:
    """Returns the step without the values that are still the same, or None if its command has changed nothing."""
    before = {}
    for entity, old in sorted(step.before.items()):
        exists = esper.entity_exists(entity)
        new = _recorded(entity, components_by_type(entity)) if exists else {}
        changed = sorted(name for name in old | new if not is_same_value(old.get(name), new.get(name)))
        if changed or not exists:
            before[entity] = {name: old.get(name) for name in changed}
    created = tuple(range(step.next_entity, peek_next_entity()))
    if not (before or created or step.removed_tiles or step.left_view):
        return None
    return replace(step, before=before, created=created)


def restore_step(step: UndoStep) -> None:
    """Puts a finished step's old values back. This uses plain esper calls, so the index, caches and view all follow."""
    tiles = resource(Tiles)
    tile_order = _old_tile_order(step) if step.removed_tiles else []
    for entity in step.created:
        esper.delete_entity(entity, immediate=True)
    next_entity = peek_next_entity()
    restored = {entity: _old_components(entity, before) for entity, before in step.before.items()}
    # Tiles leave their hexes before any tile returns, because a hex can hold only one tile at a time.
    for entity, components in restored.items():
        pos = esper.try_component(entity, HexPos)
        if pos and (components.get(HexPos) != pos or Terrain not in components):
            esper.try_remove_component(entity, Terrain)
    for entity, components in restored.items():
        _restore_entity(entity, components)
    # A script or a test may have created entities after the command. Their ids must not be given out again.
    is_last_creator = next_entity == step.next_entity + len(step.created)
    set_next_entity(step.next_entity if is_last_creator else next_entity)

    if tile_order:
        tiles.reorder(tile_order)
    for entity, hexes in step.left_view:
        fog = esper.component_for_entity(entity, Fog)
        fog.in_view.update(hexes)
        emit(FogChanged(hexes, fog.faction))


def _recorded(entity: int, components: Components) -> dict[str, object]:
    """Returns those of an entity's components that undo restores, keyed by the saved name of their class."""
    saved = resource(SavedClasses)
    kinds = [kind for kind in components if kind not in _NOT_RECORDED]
    if entity == RESOURCES:
        kinds = [kind for kind in kinds if kind in saved.names and kind not in saved.unsaved]
    return {_name_of(kind, saved): components[kind] for kind in kinds}


def _name_of(kind: type, saved: SavedClasses) -> str:
    return saved.names.get(kind) or f"<{kind.__name__}>"


def _old_components(entity: int, before: dict[str, object]) -> Components:
    """Returns all the components that an entity had before a command, given those that the command changed."""
    saved = resource(SavedClasses)
    current = components_by_type(entity) if esper.entity_exists(entity) else {}
    components = {kind: component for kind, component in current.items() if _name_of(kind, saved) not in before}
    classes = {name: kind for kind, name in saved.names.items() if name in before}
    for name, component in before.items():
        if component is not None:
            # The game gets a copy, because a saving thread may still be reading the step.
            components[classes.get(name, type(component))] = copy_value(component)
    return components


def _restore_entity(entity: int, components: Components) -> None:
    """Gives an entity exactly these components. An entity that was deleted returns under its old id."""
    if not esper.entity_exists(entity):
        set_next_entity(entity)
        esper.create_entity()
    for kind in [kind for kind in components_by_type(entity) if kind not in components and kind not in VIEW_TAGS]:
        esper.try_remove_component(entity, kind)
    for kind in sorted(components, key=lambda kind: _ORDER_OF_RESTORING.get(kind, 0)):
        if kind not in VIEW_TAGS and esper.try_component(entity, kind) is not components[kind]:
            esper.add_component(entity, components[kind], kind)


def _old_tile_order(step: UndoStep) -> list[HexPos]:
    """Returns the hexes in the order that the tile index had before a command. The command's new hexes come last."""
    order = list(resource(Tiles).at)
    for removed in reversed(step.removed_tiles):
        order = [pos for pos in order if pos not in removed]
        for pos, place in removed.items():
            order.insert(place, pos)
    return order
