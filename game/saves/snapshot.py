"""From the current esper world to a save's data. What grows with the world is only noted here, and encoded later."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import partial
from typing import Any

import esper
import numpy as np

from components import HexPos, Sprite, Terrain
from components.tile import VIEW_TAGS
from game.saves.deferring import Later, give_way, hex_array, in_chunks, noted, number_array
from game.saves.encoding import Encoder, Json
from game.saves.save_file import State
from systems import resource, rules
from systems.core.esper_internals import all_entities, component_of_each, entities_by_type, peek_next_entity
from systems.core.messages import MessageQueue
from systems.core.registries import SavedClasses
from systems.core.resources import RESOURCES
from systems.core.tiles import Tiles

_TILE_PARTS = (HexPos, Terrain, Sprite)
# Pairs of an encoded component and the entities that have it.
Groups = list[tuple[Json, Any]]


@dataclass
class Dormant:
    """An entity's components that belong to code which is not running. They are written back as they came."""

    components: list[Json]


def take_state(encoder: Encoder) -> State:
    """No event may be waiting, but beats may."""
    esper.clear_dead_entities()
    index, others = resource(Tiles).at, _at_least_all_but_tiles()
    hexes, tiles = noted(index), noted(index.values())
    columns = Later(partial(_tile_columns, tiles, hexes, noted(resource(Tiles).terrains.values())))
    # Dormant data comes last, so that it wins if the code that reads it returns.
    by_kind = sorted(entities_by_type().items(), key=lambda pair: pair[0] is Dormant)
    kinds = [_groups_of(kind, entities, encoder) for kind, entities in by_kind if kind not in VIEW_TAGS]
    return State(
        rules=rules().document,
        retired=rules().retired,
        tiles=columns,
        entities=Later(
            lambda: np.sort(np.setdiff1d(number_array(others), columns.value["entity"], assume_unique=True))
        ),
        components=Later(lambda: _in_order([group for groups in kinds for group in groups()])),
        next_entity=peek_next_entity(),
        beats=[encoder.encode(beat) for beat in resource(MessageQueue).beats],
    )


def kind_of(data: Json) -> str:
    return str(data.get("type", "HexPos" if "hex" in data else "")) if isinstance(data, dict) else ""


def _at_least_all_but_tiles() -> Sequence[int]:
    """They are nearly always found through the rare components, which spares a copy of every tile's id."""
    by_kind, tiles = entities_by_type(), len(resource(Tiles).at)
    others = set().union(*(each for each in by_kind.values() if len(each) < tiles // 8)) - by_kind.get(Terrain, set())
    return noted(others if len(others) + tiles == len(all_entities()) else all_entities())


def _groups_of(kind: type, having: set[int], encoder: Encoder) -> Callable[[], Groups]:
    if kind in _TILE_PARTS:
        having = _without_tiles(having)
    if kind is Sprite:
        having = having | resource(Tiles).with_own_sprite
    is_saved = kind is Dormant or (kind in encoder.names and kind not in resource(SavedClasses).unsaved)
    entities = noted(having - {RESOURCES} if RESOURCES in having and not is_saved else having)
    if kind in encoder.names and encoder.is_immutable(kind) and len(entities):
        # A tag, which has no fields, is the same on all of them.
        is_tag = is_dataclass(kind) and not fields(kind)
        values = component_of_each(entities[:1] if is_tag else entities, kind)
        return partial(_shared_values, entities, values, encoder)
    pairs = zip(entities, component_of_each(entities, kind), strict=True)
    if kind is Dormant:
        groups = [(data, [entity]) for entity, dormant in pairs for data in dormant.components]
    else:
        groups = [(encoder.encode(value), [entity]) for entity, value in pairs]
    return lambda: groups


def _without_tiles(entities: set[int]) -> set[int]:
    index, with_terrain = resource(Tiles).at, entities_by_type().get(Terrain, set())
    if len(entities) == len(index):
        return set()
    return entities - (with_terrain if len(with_terrain) == len(index) else set(index.values()))


def _shared_values(entities: Sequence[int], values: list[Any], encoder: Encoder) -> Groups:
    by_value: dict[Any, tuple[Any, Any]] = {}
    if len(values) == 1:
        by_value[None] = values[0], entities
    for entity, value in zip(entities, values, strict=True) if len(values) > 1 else ():
        give_way()
        try:
            group = by_value.setdefault(id(value) if id(value) in encoder.aside else value, (value, []))
        except TypeError:
            # It holds something other than its annotations say.
            group = by_value[entity, None] = value, []
        group[1].append(entity)
    return [
        (encoder.encode(value), np.sort(number_array(owners)) if len(owners) > 1 else list(owners))
        for value, owners in by_value.values()
    ]


def _in_order(groups: Groups) -> list[Later]:
    """Each is a Later of its own, so that writing them out gives way in between."""
    keys = [(kind_of(data), int(entities[0])) for chunk in in_chunks(groups) for data, entities in chunk]
    return [Later(partial(groups.__getitem__, place)) for place in sorted(range(len(keys)), key=keys.__getitem__)]


def _tile_columns(tiles: Sequence[int], hexes: Sequence[HexPos], terrains: Sequence[Terrain]) -> Json:
    numbers: dict[str, int] = {}
    numbered = [numbers.setdefault(each.id, len(numbers)) for chunk in in_chunks(terrains) for each in chunk]
    terrain = number_array(numbered).astype(np.uint16)
    return {"entity": number_array(tiles), "hex": hex_array(hexes), "terrain": terrain, "terrains": list(numbers)}
