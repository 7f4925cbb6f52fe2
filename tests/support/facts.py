"""Describes the current game as plain data, to compare with what a release saw when it saved that game."""

import json
from unittest.mock import patch
from zlib import crc32

import esper

from components import Corner, Edge, Ending, Fog, Health, HexPos, River, Road, Site, States, Turn
from components.actors import Faction, Kind, Mover
from components.expedition import Encounter, Today
from components.features import Landmarks, Reverts
from game import Game
from game.saves.migrations import from_version_2
from systems import has_resource, resource, terrain_at, try_resource
from systems.actors import conditions_of
from systems.core.tiles import Tiles
from systems.expedition import beacons, boons, here, heroes, options, stores, the_party
from systems.expedition.rules.queries import gear, party_state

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


def plain(value):
    return json.loads(json.dumps(value))


def land_facts():
    """The turn, the number of tiles, and a checksum of each tile with all that stands on it."""
    rows = []
    for pos, tile in sorted(resource(Tiles).at.items()):
        row = [pos, terrain_at(pos)]
        for kind, names in TILE_FIELDS.items():
            part = esper.try_component(tile, kind)
            row.append(part and [getattr(part, name) for name in names])
        rows.append(row)
    return [resource(Turn).number, len(rows), crc32(json.dumps(rows).encode())]


def kind_of(entity):
    return esper.component_for_entity(entity, Kind).id


def actor_facts():
    rows = []
    for actor, (pos, faction, mover) in sorted(esper.get_components(HexPos, Faction, Mover)):
        health = esper.try_component(actor, Health)
        rows.append([faction.id, kind_of(actor), pos, health and health.current, mover.points, conditions_of(actor)])
    return rows


def run_facts():
    purse = stores()
    return {
        "day": resource(Today).day,
        "pos": here(),
        "difficulty": party_state().difficulty,
        "heroes": [[kind_of(hero), esper.component_for_entity(hero, Health).current] for hero in heroes()],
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
    """The components that only the mod's own code reads."""
    module = game.mod(name)
    if name == "storms":
        return sorted([pos, storm.wind] for _, (pos, storm) in esper.get_components(HexPos, module.Storm))
    if name == "herd":
        return sorted([pos, health.current] for _, (pos, health) in esper.get_components(HexPos, Health))
    if name == "settlers":
        built = [*esper.get_components(Edge, module.Owned), *esper.get_components(Corner, module.Owned)]
        buildings = sorted([place.hexes, owned.player, owned.kind] for _, (place, owned) in built)
        return [buildings, resource(module.Board).goods]
    if name == "skirmish":
        return esper.component_for_entity(resource(module.Battle).chosen, HexPos)
    return None


def game_facts(game, mod=None):
    ending = try_resource(Ending)
    landmarks = try_resource(Landmarks)
    facts = {
        "land": land_facts(),
        "marks": landmarks and landmarks.numbered(),
        "actors": actor_facts(),
        "run": run_facts() if has_resource(Today) else None,
        "mod": mod and mod_facts(game, mod),
        "ending": ending and [ending.cause, ending.score],
    }
    return plain(facts)
