"""An expedition on endless grass with nobody about, to which a test adds what it is about."""

import esper

from components import Fog, HexPos, Site
from components.expedition.events import Muster
from components.expedition.run_state import Company, Monster
from game import Game
from systems import resource, tile_at
from systems.expedition.queries.figures import here, the_party

MEADOW = """
mod.replaces = ["terrain", "field"]
generation.skip_passes = ["sites", "rivers"]
terrain.grass = { color = "#93c25e", tags = ["land", "open", "fertile"] }
terrain.wood = { color = "#363", weight = 0, move_cost = 3, blocks_sight = true, tags = ["land", "wooded"] }
terrain.hill = { color = "#993", weight = 0, move_cost = 2, tags = ["land", "high"] }
terrain.wall = { color = "#888", weight = 0, passable = false, tags = ["peak"] }
terrain.ash = { color = "#444", weight = 0, tags = ["land", "scorched"] }
class.plain = { health = 10 }
party.classes = ["plain", "plain", "plain"]
difficulty.normal = { monsters = 0, supplies = 50 }
day = { movement = 4, movement_slots = 0, nights = 0 }
"""
EAST = HexPos(1, 0)


def meadow(mod, rules="", seed=1, classes=(), **options):
    mods = [mod(MEADOW, "meadow.toml"), mod(rules, "more.toml")]
    return Game(seed, mods, setup=[Muster(classes)], **options)


def health():
    return [hero.health for hero in resource(Company).heroes]


def put_monster(kind, step, health=4):
    monster = esper.create_entity(here() + step, Monster(kind, 0, health))
    if here() + step in resource(Fog).in_view:
        the_party().watched.add(monster)
    return monster


def put_site(kind, step):
    esper.add_component(tile_at(here() + step), Site(kind))
    return here() + step
