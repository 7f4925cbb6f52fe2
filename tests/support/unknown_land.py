"""Replaces the land that the fog hides, so that a test can show that a bot's choice does not depend on that land."""

from copy import copy

import esper

from components import Fog, HexPos, River, Road, Site, States, Terrain
from components.expedition import MonsterRule
from systems import add_tile, move_cost_at, remove_tile, resource, rules, set_resource
from systems.actors import position_of
from systems.core.registries import GenerationPasses, PlayRegistry
from systems.expedition import monsters, spawn_monster
from systems.generation.endless import EndlessWorld
from systems.terrain.tile_access import UngrownLand

# Random tiles are laid up to this many hexes beyond the known land. Another endless world lies beyond them.
SCRAMBLED_DEPTH = 3
# A cheating bot could get a hex's terrain from these private resources, which ignore the tiles.
PRIVATE_WAYS_TO_READ = {
    "the endless world": lambda pos: resource(EndlessWorld).land_at(pos).terrain_at(pos),
    "ungrown land": lambda pos: resource(UngrownLand).land_at(pos).terrain_at(pos),
}


def bot_names():
    """Returns the name of every bot of the active game."""
    return list(dict(resource(PlayRegistry).bots))


def unknown_border():
    """Returns the unknown hexes that are close to known land."""
    known = resource(Fog).known
    return sorted({near for pos in known for near in pos.spiral(SCRAMBLED_DEPTH)} - known)


def another_world():
    """Returns an endless world with the active game's rules and a different seed."""
    return EndlessWorld("another seed", rules(), resource(GenerationPasses))


def scramble_unknown_land(rng, world):
    """Replaces all that the fog hides: the monsters, the tiles that have grown, and the land that has yet to grow."""
    known = resource(Fog).known
    for monster, pos in monsters().items():
        if pos not in known:
            esper.delete_entity(monster, immediate=True)
    for _, (pos, _) in list(esper.get_components(HexPos, Terrain)):
        if pos not in known:
            remove_tile(pos)
    set_resource(world)
    set_resource(UngrownLand(world.land_at))
    # Setting the rules anew drops every cache of the old world's land.
    set_resource(copy(rules()))
    for pos in unknown_border():
        if rng.random() < 0.8:
            add_random_tile(pos, rng)


def add_random_tile(pos, rng):
    """Adds a tile with a random terrain and random features, and sometimes puts a monster on it."""
    features = [
        Site(rng.choice(list(rules().site))),
        River(inflows=(0,), outflow=3),
        Road(rng.choice(list(rules().road)), sides=(0, 3)),
        States((rng.choice(list(rules().state)),)),
    ]
    terrain = rng.choice(list(rules().terrain))
    chosen = [feature for feature in features if rng.random() < 0.3]
    add_tile(pos, terrain, *chosen)
    if move_cost_at(pos) and rng.random() < 0.05:
        kind = rng.choice(list(rules().entries(MonsterRule)))
        monster = spawn_monster(kind, pos)
        assert position_of(monster) == pos
