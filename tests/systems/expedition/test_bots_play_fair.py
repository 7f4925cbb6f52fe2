"""No bot's choice depends on land that the party has not seen.

At each position of a game, every bot is asked twice: in the game itself, and in a copy whose unknown land has been
replaced with other land. This needs no list of the functions that read land. The last tests show, with bots that
cheat, that the copy differs by every route.

A bot may use whatever the screen shows, and in rare positions that depends on unknown land: the night's forecast
includes a fire that spreads out of the fog.
"""

from functools import partial
from random import Random

import esper
import pytest

from components import Ending, Fog, HexPos, PlaceTest, River, Road, Site, States, Terrain
from components.expedition import Choose
from game import Game
from systems import (
    cell_at,
    changes_around,
    edge_between,
    has_resource,
    move_cost_at,
    read_land,
    resource,
    site_at,
    suits,
    suits_at,
    terrain_at,
    terrain_rule_at,
    tile_at,
    words_at,
)
from systems.actors import step_cost
from systems.expedition import here, monsters, the_party
from tests.support.commands import bot_named
from tests.support.unknown_land import (
    PRIVATE_WAYS_TO_READ,
    another_world,
    bot_names,
    scramble_unknown_land,
    unknown_border,
)

# The party sees no further than it must, so that unknown land comes as close to it as the rules allow.
SHORT_SIGHT = "party.sight = 1\nshaping.plant_reach = 1\n"
# The random bot gets time to wander off the land that its leg has revealed, and meets monsters there.
WANDERING = SHORT_SIGHT + "difficulty.normal = { lead = -12, health = 20, monsters = 0.1 }\n"


def decisions(bot_makers):
    """Returns each new bot's command, with the attributes in which a bot may keep the rest of its plan."""
    bots = {name: make_bot() for name, make_bot in bot_makers.items()}
    return {name: (bot(), vars(bot)) for name, bot in bots.items()}


def bots_that_peek(game, bot_makers, rng, world):
    """Returns the names of the bots that decide differently once the unknown land has been scrambled."""
    save = game.save()
    real = decisions(bot_makers)
    with Game.load(save):
        scramble_unknown_land(rng, world)
        scrambled = decisions(bot_makers)
    game.activate()
    return [name for name in bot_makers if real[name] != scrambled[name]]


def peeks_in_game(game, player, positions, commands_between):
    """Lets one bot play, and tests all bots along the way. Returns (number of the position, bot) for each peek."""
    bot_makers = {name: partial(bot_named, name) for name in bot_names()}
    bot = bot_named(player)
    rng = Random(1)
    world = another_world()
    peeks = []
    for number in range(positions):
        peeks += [(number, name) for name in bots_that_peek(game, bot_makers, rng, world)]
        for _ in range(commands_between):
            game.play(bot())
            if has_resource(Ending):
                assert number >= 5, "The game was too short to show anything."
                return peeks
    return peeks


def test_no_bot_peeks_at_the_start_of_a_game(mod):
    assert peeks_in_game(Game(4, [mod(SHORT_SIGHT)]), "beeline", positions=1, commands_between=2) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seed", "world", "toml", "player", "commands_between"),
    [
        (1, (), "", "careful", 3),
        (2, (), SHORT_SIGHT, "careful", 3),
        (3, (), WANDERING, "random", 8),
        (4, ("harsh",), SHORT_SIGHT, "careful", 2),
        (5, ("harsh",), WANDERING, "random", 8),
        (6, ("survival",), SHORT_SIGHT, "beeline", 1),
        (7, ("survival",), WANDERING, "random-planter", 3),
    ],
    ids=["base", "short sight", "wandering", "harsh", "harsh wandering", "survival", "survival with strays"],
)
def test_no_bot_peeks_at_any_position_of_a_game(mod, seed, world, toml, player, commands_between):
    game = Game(seed, [*world, mod(toml)])
    assert peeks_in_game(game, player, positions=20, commands_between=commands_between) == []


def component_at(kind, pos):
    return tile_at(pos) and esper.try_component(tile_at(pos), kind)


def is_wooded_in_block(pos, find_woods):
    """Reads a hex through arrays. `find_woods` takes a block of land and returns a mask."""
    land = read_land([pos], 1)
    return pos in land.hexes(find_woods(land))


WOODS = PlaceTest.model_construct(on=["wooded"])
# Each of these reads one hex by another route.
WAYS_TO_READ = {
    "terrain_at": terrain_at,
    "terrain_rule_at": lambda pos: terrain_rule_at(pos).color,
    "cell_at": cell_at,
    "site_at": site_at,
    "words_at": lambda pos: sorted(words_at(pos)),
    "move_cost_at": move_cost_at,
    "step_cost": lambda pos: step_cost(the_party(), pos),
    "suits_at": partial(suits_at, WOODS),
    "suits": lambda pos: is_wooded_in_block(pos, partial(suits, WOODS)),
    "read_land": lambda pos: is_wooded_in_block(pos, lambda land: land.matches("wooded")),
    "tile_at": lambda pos: tile_at(pos) is None,
    **{kind.__name__: partial(component_at, kind) for kind in (Terrain, Site, River, Road, States)},
    "a query": lambda pos: [site for _, (site_pos, site) in esper.get_components(HexPos, Site) if site_pos == pos],
    "monsters": lambda pos: pos in monsters().values(),
}
# These also read the hexes round the one that they are given, or ignore the tiles, so no honest bot could use them.
WIDER_WAYS_TO_READ = {
    "edge_between": lambda pos: edge_between(pos, pos.neighbors()[0]),
    "changes_around": lambda pos: changes_around([pos], 0, {}).get(pos),
    **PRIVATE_WAYS_TO_READ,
}
# Only these routes can read land on which no tile has grown.
WAYS_TO_READ_FAR = ("terrain_at", "cell_at", "site_at", "words_at", "move_cost_at", "suits_at", "suits", "read_land")


def reading_bot(read, hexes):
    """Returns a bot whose command is made from what it reads on these hexes."""
    return lambda: Choose(repr([read(pos) for pos in hexes]))


def caught_reading(game, ways, hexes):
    """Makes one bot for each way of reading, and returns the names of those that are caught peeking."""
    bot_makers = {name: partial(reading_bot, read, hexes) for name, read in ways.items()}
    return bots_that_peek(game, bot_makers, Random(1), another_world())


def test_a_bot_that_reads_just_beyond_the_fog_is_caught_by_whichever_route_it_reads():
    game = Game(1, ["harsh"])
    ways = WAYS_TO_READ | WIDER_WAYS_TO_READ
    assert caught_reading(game, ways, unknown_border()) == list(ways)


@pytest.mark.slow
def test_a_bot_that_reads_far_land_which_has_not_grown_is_caught():
    game = Game(1)
    ways = {name: WAYS_TO_READ[name] for name in WAYS_TO_READ_FAR}
    far_hexes = sorted(set(here().ring(30) + here().ring(31)) - set(unknown_border()))
    assert caught_reading(game, ways, far_hexes) == list(ways)


@pytest.mark.slow
def test_a_bot_that_reads_only_known_land_is_not_caught():
    game = Game(1, ["harsh"])
    assert caught_reading(game, WAYS_TO_READ, sorted(resource(Fog).known)) == []
