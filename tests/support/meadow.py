"""An expedition on endless grass with nobody about, to which a test adds only what it needs."""

import esper

from components import Health, HexPos, Notice, Site
from components.actors import Faction, Kind
from components.expedition import Monster, MonsterRule, Muster, Plant, TakeBoon, Today, Vein
from game import Game
from systems import resource, set_state, set_terrains, tile_at
from systems.actors import move_to, spawn
from systems.expedition import here, heroes, next_beacon, stores, the_party
from tests.support.commands import reloading
from tests.support.desk import Desk
from tests.support.probes import collect_messages, recent_messages
from tests.support.run_state import place_vein, remove_veins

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
# With these terrains added to the meadow, every seed can grow.
GARDEN = """
terrain.pond = { color = "#33f", weight = 0, passable = false, tags = ["water"] }
terrain.sand = { color = "#fe9", weight = 0, move_cost = 2, tags = ["land", "open", "barren", "hot"] }
terrain.snow = { color = "#fff", weight = 0, move_cost = 2, tags = ["land", "open", "barren", "cold"] }
terrain.wall.blocks_sight = true
terrain.hill.tags = ["land", "high", "hilly"]
"""
# Tests rely on these numbers. They are fixed here, so that tuning the base rules breaks no test.
PINNED = """
# The mod survival needs a terrain with these tags.
terrain.fen = { color = "#666", weight = 0, tags = ["land", "wet", "coast"] }
party.sight = 4
day.movement = 4
blight.damage = 1
beacons.heals = 3
difficulty.normal.health = 0
fight = { strike_slots = 2, alarm = 2, forgotten_beyond = 8, level_health = 0, guardian_level_health = 4 }
shaping = { most_seeds = 4, plant_reach = 2, toss = 0.5, fire_turns = 1 }
seed.ember = { wounds = 3, burns_back = 3 }
state.burning.on_rest.wounds = 2
state.snare.on_enter.wounds = 4
condition.poison = { turns = 2, each_turn.wounds = 1 }
condition.mired = { turns = 1, movement = -3 }
condition.delayed = { turns = 2, movement = -1 }

[ground]
cover = { wooded = 0.15 }
hazard = { water = 4, burning = 3, peak = 3 }
blight = { wooded = 0.5, hilly = 1.5, water = 2, peak = 2 }

[class]
knight.health = 10
ranger.health = 10
scout.health = 10
climber = { health = 10, costs.peak = 4 }
forager = { health = 10, blight_ward = 1 }
scholar.health = 10

[action]
shove = { power = 1, success = { push = 2, bump = 2 } }
shoot = { power = 3, range = [2, 3] }
lure = { range = [2, 4], success = { push = -3, bump = 2 } }
rockfall = { power = 3, range = 3 }
upturn = { range = 3, success.wounds = 2 }
pack.pack = 1
charge = { range = [2, 4], more_slots = 1, success.push = 1 }
sweep.success.push = 2
mend.success.health = 3
regrow.success.health = 2
wilt.success.wounds = 5
crumble.success.wounds = 3

[monster]
wolf = { attack = 1, movement = 4, sight = 5 }
boar = { attack = 2, movement = 4, sight = 5 }
bandit = { attack = 2, movement = 4, sight = 5 }
scorpion = { attack = 1, movement = 4, sight = 5 }
lurker = { attack = 2, movement = 4, sight = 5 }
troll = { attack = 2, movement = 3, sight = 5 }
wraith = { attack = 2, movement = 4, sight = 5 }
warden = { attack = 3, health = 8, armor = 1 }
briar_hart = { attack = 3, health = 11 }
colossus = { attack = 3, health = 13 }
"""
EAST = HexPos(1, 0)


def meadow(mod, rules="", seed=1, classes=(), **options):
    """Returns an expedition on the meadow. `rules` is TOML that is applied last."""
    mods = [mod(MEADOW, "meadow.toml"), mod(rules, "more.toml")]
    return Game(seed, mods, setup=[Muster(classes)], **options)


def garden(mod, rules="", seed=1, classes=(), **options):
    """Returns an expedition on the meadow, with the terrains of every seed."""
    mods = [mod(MEADOW, "meadow.toml"), mod(GARDEN, "garden.toml"), mod(rules, "more.toml")]
    return Game(seed, mods, setup=[Muster(classes)], **options)


def arena(mod, rules="", hero="plain", mods=(), has_veins=False):
    """Returns a game in the garden with the PINNED numbers. The party is one `hero` and two plain heroes."""
    ground = [mod(MEADOW, "meadow.toml"), mod(GARDEN, "garden.toml"), *mods, mod(PINNED, "pinned.toml")]
    game = Game(1, [*ground, mod(rules, "more.toml")], setup=[Muster((hero, "plain", "plain"))])
    if not has_veins:
        remove_veins()
        game.settle()
    return game


def reload_arena(game, tmp_path, edit):
    """Applies one more mod to a running `arena`, as hot reload would."""
    mods = [tmp_path / f"{name}.toml" for name in ("meadow", "garden", "pinned", "more")]
    game.play(reloading(*mods, edit))


def garden_desk(mod, rules=""):
    """Returns the same expedition as `garden`, with simulated input."""
    return Desk([mod(MEADOW, "meadow.toml"), mod(GARDEN, "garden.toml"), mod(rules, "more.toml")], "expedition")


def last_notice():
    """Returns the text of the last message to the player, such as the reason for a refusal."""
    return recent_messages(Notice)[-1].text


def health_of(entity):
    """Returns an actor's health, or 0 if the actor has died and been deleted."""
    return esper.component_for_entity(entity, Health).current if esper.entity_exists(entity) else 0


def health():
    """Returns the health of each hero."""
    return [esper.component_for_entity(hero, Health).current for hero in heroes()]


def set_health(*amounts):
    for hero, amount in zip(heroes(), amounts, strict=True):
        esper.component_for_entity(hero, Health).current = amount


def kind_of(entity):
    return esper.component_for_entity(entity, Kind).id


def classes():
    """Returns the class of each hero."""
    return [kind_of(hero) for hero in heroes()]


def put_monster(kind, step, health=4):
    """Puts a monster at the offset `step` from the party, and returns its entity."""
    monster = spawn(MonsterRule, kind, here() + step, Monster(0), Faction("monsters"))
    esper.add_component(monster, Health(health, health))
    return monster


def put_site(kind, step):
    """Puts a site at the offset `step` from the party, and returns its hex."""
    esper.add_component(tile_at(here() + step), Site(kind))
    return here() + step


def put_vein(line, head=0):
    """Places a vein that has taken its line up to `head`, and returns its entity."""
    entity = esper.create_entity()
    place_vein(entity, Vein(tuple(line), head))
    set_state(line[: head + 1], "blighted")
    return entity


def lay(game, terrain, hexes):
    """Sets the terrain of some hexes, and lets the game react."""
    set_terrains(hexes, terrain)
    game.settle()


def plant(game, seed, pos, turns=0):
    """Plants a seed, whatever the hand holds and whether or not the party has planted today."""
    stores().seeds = [seed]
    resource(Today).planted = False
    game.play(Plant(seed, pos, turns))


def take_boon(game, boon):
    """Has the party take a boon, as if a beacon had offered it."""
    stores().boons = [boon]
    game.play(TakeBoon(boon))


def stand_on(game, pos):
    """Sets the party down on a hex, at no cost, and lets the game react."""
    assert move_to(the_party(), pos)
    game.settle()


def reach_beacon(game):
    stand_on(game, next_beacon())


def watch(game, *kinds):
    """Returns a list that collects the game's commands and events of these classes from now on. Call it once a game."""
    return collect_messages(game, kinds)
