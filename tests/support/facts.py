"""Describes the current game as plain data, to compare with what a release saw when it saved that game."""

import json
from unittest.mock import patch
from zlib import crc32

import esper

from components import Corner, Edge, Ending, Fog, Health, HexPos, Landmarks, River, Road, Site, States, Turn
from components.actors import Faction, Kind, Mover
from components.expedition import Encounter, Today
from components.expedition.run_state import Roused
from components.features import Reverts
from components.sandbox import History
from game import Game
from game.saves.migrations import from_version_2
from systems import Tiles, has_resource, resource, terrain_at, try_resource
from systems.actors import conditions_of
from systems.expedition import beacons, boons, here, heroes, options, stores, the_party
from tests.support.run_state import gear, party_state

TILE_FIELDS = {
    Site: ("id", "name"),
    River: ("inflows", "outflow", "flow"),
    Road: ("id", "sides"),
    States: ("ids", "timers"),
    Reverts: ("steps",),
}


def load_as_saved(path, mods=()):
    """Opens a save without adding land or monsters to what the release saw.

    An old run's leg does not begin, and a morning does not reveal the land within planting reach.
    """
    with (
        patch.object(from_version_2, "_opening_beats", return_value=[]),
        patch("systems.expedition.rules.walking.reveal"),
    ):
        return Game.load(path, mods)


def land_facts():
    """Returns the turn, the number of tiles, and a checksum of the tiles with all that stands on them."""
    rows = []
    for pos, tile in sorted(resource(Tiles).at.items()):
        row = [pos, terrain_at(pos)]
        for component_class, names in TILE_FIELDS.items():
            component = esper.try_component(tile, component_class)
            row.append([getattr(component, name) for name in names] if component else None)
        rows.append(row)
    return [resource(Turn).number, len(rows), crc32(json.dumps(rows).encode())]


def kind_of(entity):
    return esper.component_for_entity(entity, Kind).id


def health_of(entity):
    return esper.component_for_entity(entity, Health).current


def roused_monsters():
    """Returns the monsters that an event of release 0.1.0 had set on the party."""
    return [monster for monster, _ in esper.get_component(Roused)]


def automatic_undo_steps():
    """Returns, for each step in the editor's history, whether a passing turn made it and not the player."""
    return [stroke.automatic for stroke in resource(History).done]


def actor_facts():
    rows = []
    for actor, (pos, faction, mover) in sorted(esper.get_components(HexPos, Faction, Mover)):
        health = esper.try_component(actor, Health)
        hit_points = health.current if health else None
        rows.append([faction.id, kind_of(actor), pos, hit_points, mover.points, conditions_of(actor)])
    return rows


def run_facts():
    purse = stores()
    return {
        "day": resource(Today).day,
        "pos": here(),
        "difficulty": party_state().difficulty,
        "heroes": [[kind_of(hero), health_of(hero)] for hero in heroes()],
        "conditions": conditions_of(the_party()),
        "stores": [purse.supplies, purse.gold, purse.focus],
        "seeds": purse.seeds,
        "gear": gear(),
        "boons": boons(),
        "walked": len(party_state().trail),
        "known": len(resource(Fog).known),
        "beacons": sorted([pos, beacon.lit] for pos, beacon in beacons()),
        "options": [option.key for option in options()] if has_resource(Encounter) else None,
    }


def mod_facts(game, name):
    """Returns the values of the components that only this mod's own code reads."""
    module = game.mod(name)
    if name == "storms":
        return sorted([pos, storm.wind] for _, (pos, storm) in esper.get_components(HexPos, module.Storm))
    if name == "herd":
        return sorted([pos, health.current] for _, (pos, health) in esper.get_components(HexPos, Health))
    if name == "settlers":
        built = [*esper.get_components(Edge, module.Owned), *esper.get_components(Corner, module.Owned)]
        buildings = sorted([place.hexes, owned.player, owned.kind] for _, (place, owned) in built)
        return [buildings, resource(module.Board).goods]
    # Today's Skirmish has no such resource, because it does not save which unit is selected.
    if name == "skirmish" and hasattr(module, "Battle"):
        return esper.component_for_entity(resource(module.Battle).chosen, HexPos)
    return None


def game_facts(game, mod=None):
    """Returns the active game in the form of a release's facts.json. `mod` names a mod whose state is included."""
    ending = try_resource(Ending)
    landmarks = try_resource(Landmarks)
    facts = {
        "land": land_facts(),
        "marks": landmarks.numbered() if landmarks else None,
        "actors": actor_facts(),
        "run": run_facts() if has_resource(Today) else None,
        "mod": mod_facts(game, mod) if mod else None,
        "ending": [ending.cause, ending.score] if ending else None,
    }
    # The recorded facts are JSON, which has lists in place of tuples.
    return json.loads(json.dumps(facts))
