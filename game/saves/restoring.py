"""From a save's data to the current esper world. Entities keep their ids.

Loading is no change to the game, so it bypasses the hooks, and fills the tile index itself.
"""

import gc
from collections import Counter
from contextlib import suppress
from operator import itemgetter
from pathlib import Path

import esper
import numpy as np

from components import HexPos, Sprite
from components.rules import Rules
from game.saves.decoding import Decoder, Unreadable
from game.saves.encoding import Json
from game.saves.save_file import Refusal, State
from game.saves.snapshot import Dormant
from game.saves.value_types import is_immutable
from systems import resource, rules
from systems.core.esper_internals import raw_add_component, raw_create_entity, set_next_entity
from systems.core.messages import MessageQueue
from systems.core.resources import RESOURCES
from systems.core.tiles import Tiles, default_sprite, shared_terrain
from systems.generation.endless import activate_rules


def restore(state: State, queued: list[Json], decoder: Decoder, path: Path) -> list[str]:
    """Fill a world that holds only its resources. Returns what the player should know."""
    # Nothing made here is garbage, and looking for some would walk the growing world again and again.
    gc.disable()
    try:
        activate_rules(Rules(rules().schema, rules().document, state.retired))
        _make_entities(state)
        dormant = _add_components(state, decoder)
        for waiting, encoded in (
            (resource(MessageQueue).beats, state.beats),
            (resource(MessageQueue).commands, queued),
        ):
            for data in encoded:
                with suppress(Unreadable):
                    waiting.append(decoder.decode(data))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Refusal(path, f"is damaged ({type(error).__name__}: {str(error)[:200]})") from None
    finally:
        gc.enable()
    found = {
        "No running code reads these, so they are kept as they are: {}.": dormant,
        "These are converted to their new types: {}.": decoder.converted,
        "These no longer fit the code, and are kept aside: {}. After a renaming, use saved_as.": decoder.set_aside,
    }
    return [text.format(", ".join(sorted(names))) for text, names in found.items() if names]


def _make_entities(state: State) -> None:
    tiles, columns = resource(Tiles), state.tiles
    shared = [(shared_terrain(terrain), default_sprite(terrain)) for terrain in columns["terrains"]]
    hexes = list(map(HexPos, *columns["hex"].T.tolist()))
    values = [shared[each] for each in columns["terrain"].tolist()]
    entities, expected = columns["entity"].tolist(), None
    for entity, pos, (terrain, sprite) in zip(entities, hexes, values, strict=True):
        if entity != expected:
            set_next_entity(entity)
        expected = raw_create_entity(pos, terrain, sprite) + 1
    tiles.at = dict(zip(hexes, entities, strict=True))
    tiles.terrains = dict(zip(hexes, map(itemgetter(0), values), strict=True))
    for entity in sorted(set(state.entities.tolist()) - {RESOURCES}):
        set_next_entity(entity)
        raw_create_entity()
    set_next_entity(state.next_entity)


def _add_components(state: State, decoder: Decoder) -> list[str]:
    """Returns how many of each kind had to be left dormant."""
    dormant: Counter[str] = Counter()
    for data, owners in state.components:
        entities = np.asarray(owners).tolist()
        try:
            value = decoder.decode(data)
        except Unreadable as reason:
            if "obsolete" in data:
                continue
            for entity in entities:
                kept = esper.try_component(entity, Dormant) or Dormant([])
                raw_add_component(entity, Dormant([*kept.components, data]))
            dormant[str(reason)] += len(entities)
            continue
        if isinstance(value, Sprite):
            _note_own_sprites(entities)
        shares = len(entities) == 1 or is_immutable(type(value))
        for entity in entities:
            raw_add_component(entity, value if shares else decoder.decode(data))
    return [f"{count} {kind}" for kind, count in dormant.items()]


def _note_own_sprites(entities: list[int]) -> None:
    """A save lists a tile's Sprite only if that is not its terrain's default."""
    tiles = (entity for entity in entities if esper.try_component(entity, Sprite))
    resource(Tiles).with_own_sprite.update(tiles)
