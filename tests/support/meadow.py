"""An expedition on endless grass with nobody about, to which a test adds what it is about."""

import esper

from components import Fog, Health, HexPos, Site
from components.actors import Kind
from components.expedition import Monster, MonsterRule, Muster
from game import Game
from systems import resource, tile_at
from systems.actors import spawn
from systems.expedition import here, heroes
from systems.expedition.party import party_state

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
    return [esper.component_for_entity(hero, Health).current for hero in heroes()]


def set_health(*amounts):
    for hero, amount in zip(heroes(), amounts, strict=True):
        esper.component_for_entity(hero, Health).current = amount


def classes():
    return [esper.component_for_entity(hero, Kind).id for hero in heroes()]


def put_monster(kind, step, health=4):
    monster = spawn(MonsterRule, kind, here() + step, Monster(0))
    esper.add_component(monster, Health(health, health))
    if here() + step in resource(Fog).in_view:
        party_state().watched.add(monster)
    return monster


def put_site(kind, step):
    esper.add_component(tile_at(here() + step), Site(kind))
    return here() + step
