"""From the current esper world to a save's data."""

from dataclasses import dataclass, field

import esper

from components import HexPos, Sprite, Terrain
from components.errors import UserError
from components.world.world_state import Caption
from game.mods.loading import Loadout
from game.saves.codec import Codec, Json
from game.saves.save_file import About, Origin, SavedMod, SaveFile, State, TileColumns
from systems import resource, rules, set_resource, try_resource
from systems.core.mail import Mail
from systems.core.registries import Declared
from systems.core.resources import RESOURCES
from systems.core.tiles import Tiles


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
