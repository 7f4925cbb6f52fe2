"""An expedition on endless grass with nobody about, to which a test adds what it is about."""

import esper

from components import Health, HexPos, Notice, Site
from components.actors import Faction, Kind
from components.expedition import Monster, MonsterRule, Muster
from game import Game
from systems import resource, tile_at
from systems.actors import spawn
from systems.core.mail import Mail
from systems.expedition import here, heroes
from tests.support.desk import Desk

MEADOW = """
mod.replaces = ["terrain", "field", "rite", "boon"]
generation.skip_passes = ["sites", "rivers"]
terrain.grass = { color = "#93c25e", tags = ["land", "open", "fertile"] }
terrain.wood = { color = "#363", weight = 0, move_cost = 3, blocks_sight = true, tags = ["land", "wooded"] }
terrain.hill = { color = "#993", weight = 0, move_cost = 2, tags = ["land", "high"] }
terrain.wall = { color = "#888", weight = 0, passable = false, tags = ["peak"] }
terrain.ash = { color = "#444", weight = 0, tags = ["land", "scorched"] }
class.plain = { health = 10 }
party.classes = ["plain", "plain", "plain"]
difficulty.normal = { lead = -4 }
beacons = { nearest = 16, furthest = 18, guardians = [] }
leg = { villages = 0, groups = 0, groups_added = 0, events = 0 }
"""
# With these too, every seed can grow.
GARDEN = """
terrain.pond = { color = "#33f", weight = 0, passable = false, tags = ["water"] }
terrain.sand = { color = "#fe9", weight = 0, move_cost = 2, tags = ["land", "open", "barren", "hot"] }
terrain.snow = { color = "#fff", weight = 0, move_cost = 2, tags = ["land", "open", "barren", "cold"] }
terrain.wall.blocks_sight = true
terrain.hill.tags = ["land", "high", "hilly"]
"""
EAST = HexPos(1, 0)


def meadow(mod, rules="", seed=1, classes=(), **options):
    mods = [mod(MEADOW, "meadow.toml"), mod(rules, "more.toml")]
    return Game(seed, mods, setup=[Muster(classes)], **options)


def garden(mod, rules="", seed=1, classes=(), **options):
    mods = [mod(MEADOW, "meadow.toml"), mod(GARDEN, "garden.toml"), mod(rules, "more.toml")]
    return Game(seed, mods, setup=[Muster(classes)], **options)


def garden_desk(mod, rules=""):
    return Desk([mod(MEADOW, "meadow.toml"), mod(GARDEN, "garden.toml"), mod(rules, "more.toml")], "expedition")


def last_notice():
    return next(event.text for event in reversed(resource(Mail).recent) if isinstance(event, Notice))


def health_of(entity):
    return esper.component_for_entity(entity, Health).current if esper.entity_exists(entity) else 0


def health():
    return [esper.component_for_entity(hero, Health).current for hero in heroes()]


def set_health(*amounts):
    for hero, amount in zip(heroes(), amounts, strict=True):
        esper.component_for_entity(hero, Health).current = amount


def classes():
    return [esper.component_for_entity(hero, Kind).id for hero in heroes()]


def put_monster(kind, step, health=4):
    monster = spawn(MonsterRule, kind, here() + step, Monster(0), Faction("monsters"))
    esper.add_component(monster, Health(health, health))
    return monster


def put_site(kind, step):
    esper.add_component(tile_at(here() + step), Site(kind))
    return here() + step
