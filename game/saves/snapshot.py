"""From the current esper world to a save's data, and back. Entities keep their ids."""

import gc
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import esper

from components import Command, HexPos, Sprite, Terrain
from components.errors import UserError
from components.rules import Rules
from components.world import Caption
from game.mods.loading import Loadout
from game.saves.codec import Codec, Json, Unreadable
from game.saves.save_file import About, Origin, Refusal, SavedMod, SaveFile, State, TileColumns
from systems import resource, rules, set_resource, try_resource
from systems.frame.app import Declared
from systems.frame.mail import Mail
from systems.frame.resources import RESOURCES
from systems.frame.tiles import Tiles
from systems.generation.reloading import put_in_force

MOST_ENTITIES = 20_000_000


@dataclass
class Dormant:
    """An entity's components that belong to code which is not running. They are written back as they came."""

    components: list[Json]


@dataclass
class Archive:
    """The commands that are encoded already, and every mod that the game was played with."""

    commands: list[Json] = field(default_factory=list)
    mods: dict[str, SavedMod] = field(default_factory=dict)
    code_changed: bool = False
    loaded_at: int | None = None


def take_snapshot(loadout: Loadout, origin: Origin) -> SaveFile:
    codec, mail = Codec(resource(Declared).by_name), resource(Mail)
    archive = try_resource(Archive) or Archive()
    set_resource(archive)
    archive.commands += [codec.encode(command) for command in mail.taken[len(archive.commands) :]]
    now = {
        layer.mod.id: SavedMod(id=layer.mod.id, name=layer.name, code=loadout.recipe.fingerprints.get(layer.mod.id))
        for layer in loadout.layers
    }
    if archive.loaded_at is not None and len(mail.taken) > archive.loaded_at:
        codes = [{key: mod.code for key, mod in mods.items() if mod.code} for mods in (archive.mods, now)]
        archive.code_changed |= codes[0] != codes[1]
    if archive.loaded_at != len(mail.taken):
        archive.mods |= now
    caption = try_resource(Caption) or Caption(f"{loadout.app.mode.capitalize()}, {len(resource(Tiles).at):,} tiles")
    details = ", ".join([f"Seed {origin.seed[:60]}", *(mod.name for mod in archive.mods.values())])
    return SaveFile(
        about=About(caption=caption.text[:300], details=details[:300], finished=caption.finished),
        mode=loadout.app.mode,
        mods=list(archive.mods.values()),
        code_changed=archive.code_changed,
        removed_plugins=loadout.app.removed_plugins,
        origin=origin,
        state=_state(codec),
        commands=list(archive.commands),
        trail=list(mail.trail),
    )


def _state(codec: Codec) -> State:
    esper.clear_dead_entities()
    index, unsaved = resource(Tiles).at, resource(Declared).unsaved
    tiles, saved_resources = set(index.values()), {*codec.names, Dormant} - unsaved
    components = []
    for entity in esper.get_entities():
        own: tuple[object, ...] = esper.components_for_entity(entity)
        if entity in tiles:
            if len(own) == 3:
                continue
            own = tuple(each for each in own if type(each) not in (HexPos, Terrain, Sprite))
        elif entity == RESOURCES:
            own = tuple(each for each in own if type(each) in saved_resources)
        live = [codec.encode(each) for each in own if type(each) is not Dormant]
        kept = [data for each in own if type(each) is Dormant for data in each.components]
        components.append((entity, sorted(live + kept, key=kind_of)))

    terrains: dict[str, int] = {}
    columns = TileColumns(
        entity=list(index.values()),
        q=[int(pos.q) for pos in index],
        r=[int(pos.r) for pos in index],
        terrain=[
            terrains.setdefault(esper.component_for_entity(tile, Terrain).id, len(terrains)) for tile in index.values()
        ],
        terrains=list(terrains),
    )
    if unknown := [terrain for terrain in terrains if not rules().terrain.defines(terrain)]:
        raise UserError(f'A tile has the terrain "{unknown[0]}", which the rules lack. Change tiles with set_terrain.')
    # esper tells the next id only by using it up, and that would make saving change the game.
    next_entity = int(repr(esper._entity_count).strip("count()"))
    return State(
        rules=rules().document, retired=rules().retired, tiles=columns, components=components, next_entity=next_entity
    )


def kind_of(data: Json) -> str:
    return str(data.get("type", "HexPos" if "hex" in data else "")) if isinstance(data, dict) else ""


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
