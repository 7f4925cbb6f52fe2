"""From a save's data to the current esper world. Entities keep their ids."""

import gc
from collections import Counter
from pathlib import Path

import esper

from components import Command, HexPos
from components.rules import Rules
from game.saves.codec import Codec, Unreadable
from game.saves.save_file import Refusal, SaveFile, State
from game.saves.snapshot import Archive, Dormant
from systems import resource, rules, set_resource
from systems.core.mail import Mail
from systems.core.registries import Declared
from systems.core.resources import RESOURCES
from systems.core.tiles import Tiles
from systems.generation.reloading import put_in_force

MOST_ENTITIES = 20_000_000


def restore(save: SaveFile, path: Path) -> list[str]:
    """Fill a world that holds only its resources. Returns what the player should know."""
    codec = Codec(resource(Declared).by_name)
    # Nothing made here is garbage, and looking for some would walk the growing world again and again.
    gc.disable()
    try:
        put_in_force(Rules(rules().schema, rules().document, save.state.retired))
        dormant = _restore_entities(save.state, codec)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Refusal(path, f"is damaged ({type(error).__name__}: {str(error)[:200]})") from None
    finally:
        gc.enable()
    mail = resource(Mail)
    # The commands stay encoded: nothing in a running game reads those that were taken.
    mail.taken, mail.trail = [Command()] * len(save.commands), list(save.trail)
    set_resource(
        Archive(list(save.commands), {mod.id: mod for mod in save.mods}, save.code_changed, len(save.commands))
    )
    notes = []
    if dormant:
        listed = ", ".join(f"{count} {kind}" for kind, count in sorted(dormant.items()))
        notes.append(f"No running code reads these, so they are kept as they are: {listed}.")
    if codec.dropped_fields:
        notes.append(f"The code no longer has these, so they are left out: {', '.join(sorted(codec.dropped_fields))}.")
    return notes


def _restore_entities(state: State, codec: Codec) -> Counter[str]:
    if state.next_entity > MOST_ENTITIES:
        raise ValueError(f"it has more than {MOST_ENTITIES:,} entities")
    tiles, columns = resource(Tiles), state.tiles
    shared = [tiles.values_for(terrain) for terrain in columns.terrains]
    laid = dict(zip(columns.entity, zip(map(HexPos, columns.q, columns.r), columns.terrain, strict=True), strict=True))
    others = dict(state.components)
    # esper chooses ids, so every id is made in turn, and those of the dead are deleted again.
    for entity in range(RESOURCES + 1, state.next_entity):
        if entity in laid:
            pos, terrain = laid[entity]
            tiles.at[pos] = esper.create_entity(pos, *shared[terrain])
        elif esper.create_entity() not in others:
            esper.delete_entity(entity, immediate=True)

    dormant: Counter[str] = Counter()
    for entity, encoded in others.items():
        kept = []
        for data in encoded:
            try:
                esper.add_component(entity, codec.decode(data))
            except Unreadable as reason:
                kept.append(data)
                dormant[str(reason)] += 1
        if kept:
            esper.add_component(entity, Dormant(kept))
    return dormant
