"""Copies the current esper world into a SavedState, and restores a world from one. Entities keep their ids.

A snapshot is taken between two frames, so it must be quick. Large data, such as the tiles, is therefore only copied at
that moment. The slower encoding is wrapped in a `Deferred`, and runs when the save is written.
"""

import gc
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar, cast

import esper
import numpy as np
from numpy.typing import NDArray

from components import HexPos, Sprite, Terrain
from components.resources import UnknownComponents
from components.rules import Rules
from components.saving import saved_names
from components.tile import VIEW_TAGS
from components.undo import UndoHistory
from game.saves.encoding import DecodeError, Decoder, Encoder, saved_type_name
from game.saves.packing import Deferred, Json, hex_array, in_batches, int_array, yield_to_main_thread
from game.saves.save_file import SavedState, SaveError
from systems import has_resource, resource, rules
from systems.core.esper_internals import (
    all_entities,
    component_of_each,
    entities_by_type,
    peek_next_entity,
    raw_add_component,
    raw_create_entity,
    set_next_entity,
)
from systems.core.messages import MessageQueue
from systems.core.registries import SavedClasses
from systems.core.resources import RESOURCES
from systems.core.tiles import Tiles, default_sprite, shared_terrain
from systems.core.values import is_immutable
from systems.generation.endless import activate_rules

T = TypeVar("T")
ComponentGroup = tuple[Json, Any]
"""An encoded component, and the ids of the entities that have it."""

_TILE_COMPONENTS = (HexPos, Terrain, Sprite)


def snapshot_world(encoder: Encoder) -> SavedState:
    """Returns a snapshot of the current world. Call it only when no events are waiting, as a save holds none."""
    esper.clear_dead_entities()
    tiles = resource(Tiles)
    possible_non_tiles = _possible_non_tiles()
    tile_entities = _quick_copy(tiles.at.values())
    hexes = _quick_copy(tiles.at)
    terrains = _quick_copy(tiles.terrains.values())
    tile_columns = Deferred(lambda: _encode_tiles(tile_entities, hexes, terrains))

    def non_tiles() -> NDArray[np.int64]:
        """Returns the sorted ids of the entities that are not tiles."""
        ids = np.setdiff1d(int_array(possible_non_tiles), tile_columns.value["entity"], assume_unique=True)
        return np.sort(ids)

    # Components of a switched-off mod (UnknownComponents) are saved last. When the mod is back and the save is loaded,
    # they then overwrite any default components of the same class that were added meanwhile.
    owners_by_kind = entities_by_type()
    kinds = sorted(owners_by_kind, key=lambda kind: kind is UnknownComponents)
    group_makers = [_copy_components(kind, owners_by_kind[kind], encoder) for kind in kinds if kind not in VIEW_TAGS]

    def components() -> list[Deferred]:
        return _sort_groups([group for make_groups in group_makers for group in make_groups()])

    return SavedState(
        rules=rules().document,
        retired=rules().retired,
        tiles=tile_columns,
        entities=Deferred(non_tiles),
        components=Deferred(components),
        next_entity=peek_next_entity(),
        beats=[encoder.encode(beat) for beat in resource(MessageQueue).beats],
    )


def _quick_copy(items: Collection[T]) -> Sequence[T]:
    """Copies the items into a numpy array. Unlike a long list, an array costs the garbage collector no time."""
    return cast(Sequence[T], np.fromiter(items, object, len(items)))


def _possible_non_tiles() -> Sequence[int]:
    """Returns ids that include every entity that is not a tile. Usually no tile is among them.

    An entity that is not a tile nearly always has a component that few entities have. Collecting the owners of such
    components avoids copying the id of every tile. If the totals show that some entity was missed, this returns all
    entities, including the tiles.
    """
    owners_by_kind = entities_by_type()
    tile_count = len(resource(Tiles).at)
    owners_of_rare_kinds = (owners for owners in owners_by_kind.values() if len(owners) < tile_count // 8)
    non_tiles = set().union(*owners_of_rare_kinds) - owners_by_kind.get(Terrain, set())
    found_all = len(non_tiles) + tile_count == len(all_entities())
    return _quick_copy(non_tiles if found_all else all_entities())


def _copy_components(kind: type, owners: set[int], encoder: Encoder) -> Callable[[], list[ComponentGroup]]:
    """Copies the components of one class for a save, and returns a function that gives their encoded form.

    That function returns (encoded component, entity ids) pairs, and is safe to call later from another thread.
    """
    if kind in _TILE_COMPONENTS:
        owners = _without_tiles(owners)
    if kind is Sprite:
        owners = owners | resource(Tiles).with_own_sprite
    is_saved = kind in encoder.names and kind not in resource(SavedClasses).unsaved
    if RESOURCES in owners and not is_saved:
        owners = owners - {RESOURCES}
    entities = _quick_copy(owners)

    if kind in encoder.names and encoder.is_immutable(kind) and len(entities):
        # A tag component has no fields, so one instance can stand for that tag on all the entities.
        is_tag = is_dataclass(kind) and not fields(kind)
        components = component_of_each(entities[:1] if is_tag else entities, kind)
        return partial(_group_equal_components, entities, components, encoder)

    # The running game may change a mutable component in the next frame, so the component is encoded now.
    owned = zip(entities, component_of_each(entities, kind), strict=True)
    if kind is UnknownComponents:
        groups = [(data, [entity]) for entity, unknown in owned for data in unknown.components]
    else:
        groups = [(encoder.encode(component), [entity]) for entity, component in owned]
    return lambda: groups


def _without_tiles(entities: set[int]) -> set[int]:
    """Returns `entities` without the tiles. As a shortcut, it assumes that `entities` includes every tile."""
    tile_at = resource(Tiles).at
    if len(entities) == len(tile_at):
        return set()
    with_terrain = entities_by_type().get(Terrain, set())
    only_tiles_have_terrain = len(with_terrain) == len(tile_at)
    return entities - (with_terrain if only_tiles_have_terrain else set(tile_at.values()))


def _group_equal_components(entities: Sequence[int], components: list[Any], encoder: Encoder) -> list[ComponentGroup]:
    """Returns (encoded component, entity ids) pairs, in which entities with equal components share one pair.

    `components` has a component for each entity, or else a single component that all the entities have.
    """
    groups: dict[Any, tuple[Any, Any]] = {}
    if len(components) == 1:
        groups[None] = components[0], entities
    else:
        for entity, component in zip(entities, components, strict=True):
            yield_to_main_thread()
            # A loaded component may carry saved fields that its class no longer accepts. Those fields are saved again
            # with it, so it must not be merged with an equal component.
            key = id(component) if id(component) in encoder.rejected_fields else component
            try:
                _, owners = groups.setdefault(key, (component, []))
                owners.append(entity)
            except TypeError:
                # The component holds an unhashable value despite its annotations, so it gets a group of its own.
                groups[entity, None] = component, [entity]
    return [
        (encoder.encode(component), np.sort(int_array(owners)) if len(owners) > 1 else list(owners))
        for component, owners in groups.values()
    ]


def _sort_groups(groups: list[ComponentGroup]) -> list[Deferred]:
    """Sorts (encoded component, entity ids) pairs by class and first entity, so that equal worlds give equal saves."""
    keys = [(saved_type_name(data), int(entities[0])) for batch in in_batches(groups) for data, entities in batch]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return [Deferred.of(groups[index]) for index in order]


def _encode_tiles(entities: Sequence[int], hexes: Sequence[HexPos], terrains: Sequence[Terrain]) -> Json:
    """Returns the tiles as arrays with a row for each tile. "terrain" holds indices into the list "terrains"."""
    index_by_id: dict[str, int] = {}
    indices = [
        index_by_id.setdefault(terrain.id, len(index_by_id)) for batch in in_batches(terrains) for terrain in batch
    ]
    return {
        "entity": int_array(entities),
        "hex": hex_array(hexes),
        "terrain": int_array(indices).astype(np.uint16),
        "terrains": list(index_by_id),
    }


def restore_world(state: SavedState, queued: list[Json], decoder: Decoder, path: Path) -> list[str]:
    """Loads a snapshot into the current world, which must so far hold only its resources.

    Returns notes for the player about saved data that the running code no longer accepts.

    Loading must emit no events, so this bypasses the engine's hooks on esper's functions, and fills the `Tiles` index
    itself.
    """
    # Garbage collection is paused for speed. Loading makes no garbage, but the collector would scan the growing world
    # again and again.
    gc.disable()
    try:
        activate_rules(Rules(rules().schema, rules().document, state.retired))
        _create_entities(state)
        unknown = _add_components(state, decoder)
        message_queue = resource(MessageQueue)
        for pending, messages in ((message_queue.beats, state.beats), (message_queue.commands, queued)):
            for message in messages:
                with suppress(DecodeError):
                    pending.append(decoder.decode(message))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise SaveError(path, f"is damaged ({type(error).__name__}: {str(error)[:200]})") from None
    finally:
        gc.enable()
    names_by_note = {
        "No running code reads these, so they are kept as they are: {}.": unknown,
        "These are converted to their new types: {}.": decoder.converted,
        "These no longer fit the code, and are kept aside: {}. After a renaming, use saved_as.": decoder.newly_rejected,
    }
    return [note.format(", ".join(sorted(names))) for note, names in names_by_note.items() if names]


def _create_entities(state: SavedState) -> None:
    """Creates every saved entity under its old id. Tiles get their HexPos, Terrain and Sprite, and others nothing."""
    columns = state.tiles
    entities = columns["entity"].tolist()
    hexes = list(map(HexPos, *columns["hex"].T.tolist()))
    palette = [(shared_terrain(terrain), default_sprite(terrain)) for terrain in columns["terrains"]]
    terrains_and_sprites = [palette[index] for index in columns["terrain"].tolist()]
    next_id = None
    for entity, pos, (terrain, sprite) in zip(entities, hexes, terrains_and_sprites, strict=True):
        if entity != next_id:
            set_next_entity(entity)
        next_id = raw_create_entity(pos, terrain, sprite) + 1
    tiles = resource(Tiles)
    tiles.at = dict(zip(hexes, entities, strict=True))
    tiles.terrains = dict(zip(hexes, map(itemgetter(0), terrains_and_sprites), strict=True))

    for entity in sorted(set(state.entities.tolist()) - {RESOURCES}):
        set_next_entity(entity)
        raw_create_entity()
    set_next_entity(state.next_entity)


def _add_components(state: SavedState, decoder: Decoder) -> list[str]:
    """Decodes the saved components and adds them to their entities.

    Components that cannot be decoded are kept as UnknownComponents. The result has a text for each such class, with its
    count, as in "3 my_mod.Purse".
    """
    unknown_counts: Counter[str] = Counter()
    for data, owners in state.components:
        entities = np.asarray(owners).tolist()
        # An undo history that cannot be used now is dropped. If it were kept aside, it would no longer fit the game
        # when the missing mod returns.
        is_history = saved_type_name(data) == saved_names(UndoHistory)[0]
        if is_history and not has_resource(UndoHistory):
            continue
        try:
            component = decoder.decode(data)
        except DecodeError as error:
            # A save's migration marks a component "obsolete" when it has added a replacement. Such a component is
            # dropped without a note.
            if "obsolete" not in data and not is_history:
                _keep_unknown_component(data, entities)
                unknown_counts[str(error)] += len(entities)
            continue
        if isinstance(component, Sprite):
            # A save lists a tile's Sprite only if it differs from the terrain's default, so record that these tiles
            # have their own. At this point, the entities that already have a Sprite are the tiles.
            tiles = (entity for entity in entities if esper.try_component(entity, Sprite))
            resource(Tiles).with_own_sprite.update(tiles)
        can_share = len(entities) == 1 or is_immutable(type(component))
        for entity in entities:
            raw_add_component(entity, component if can_share else decoder.decode(data))
    return [f"{count} {name}" for name, count in unknown_counts.items()]


def _keep_unknown_component(data: Json, entities: list[int]) -> None:
    """Stores an undecodable component in each entity's UnknownComponents, so that the next save still has it."""
    for entity in entities:
        kept = esper.try_component(entity, UnknownComponents) or UnknownComponents([])
        raw_add_component(entity, UnknownComponents([*kept.components, data]))
