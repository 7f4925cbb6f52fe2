"""Two actors never share a hex, however they move."""

from collections import Counter
from random import Random

import esper
import pytest

from components import Ending, Health, HexPos
from components.actors import Mover
from components.expedition import EndDay, Fooled, Today, WalkTo
from game import Game
from systems import has_resource, is_settled, resource, set_terrains
from systems.actors import can_enter, hurt, move_to, position_of, uses_of
from systems.expedition import here, heroes, monsters, spawn_monster, the_party
from tests.support.commands import bot_named
from tests.support.marks import slow_after
from tests.support.meadow import EAST, arena, health_of, last_notice, put_monster
from tests.support.run_state import party_mover, remove_veins

KINDS = ("wolf", "boar", "bandit", "scorpion", "lurker", "troll", "wraith")


def shared_hexes():
    """Returns the hexes on which more than one living actor stands."""
    counts = Counter()
    for actor, (pos, _) in esper.get_components(HexPos, Mover):
        life = esper.try_component(actor, Health)
        counts[pos] += life is None or life.current > 0
    return [pos for pos, count in counts.items() if count > 1]


def finish_and_watch(game):
    """Runs frames until no event is left, and checks each frame, since a save can be taken in any of them."""
    assert shared_hexes() == []
    while not is_settled():
        game.step()
        assert shared_hexes() == []


def play_and_watch(game, command):
    """Plays a command, and checks in every frame that no two actors share a hex."""
    finish_and_watch(game)
    game.send(command)
    game.step()
    finish_and_watch(game)


@pytest.mark.slow
@pytest.mark.parametrize(("bot_name", "seed"), [("careful", 24), ("beeline", 3), ("random", 5)])
def test_no_frame_of_a_bots_game_has_two_actors_on_a_hex(bot_name, seed):
    game = Game(seed)
    bot = bot_named(bot_name)
    for _ in range(1000):
        if not has_resource(Ending):
            play_and_watch(game, bot())
    assert has_resource(Ending)


@pytest.mark.parametrize("seed", slow_after(1, range(3)))
def test_no_frame_of_a_game_crowded_with_monsters_has_two_actors_on_a_hex(mod, seed):
    rng = Random(seed)
    hardy = "".join(f"class.{kind}.health = 900\n" for kind in ("knight", "ranger", "scout"))
    game = Game(seed, [mod(hardy + 'monster.bandit.actions = ["steal"]')])
    remove_veins()
    bot = bot_named("random")
    for _ in range(40):
        while len(monsters()) < 14:
            monster = spawn_monster(rng.choice(KINDS), rng.choice(here().spiral(5)))
            if rng.random() < 0.3:
                esper.add_component(monster, Fooled(3))
            wounds = health_of(monster) - 1 if rng.random() < 0.3 else 0
            hurt(monster, wounds, "mishap")
        game.settle()
        play_and_watch(game, bot())
    assert resource(Today).day > 2


def test_move_to_refuses_a_hex_on_which_another_actor_stands_unless_that_is_dead(mod):
    arena(mod)
    wolf = put_monster("wolf", EAST)
    start = here()
    assert not can_enter(the_party(), start + EAST)
    assert not move_to(the_party(), start + EAST, 1)
    assert here() == start
    assert party_mover().points == 4
    hurt(wolf, 99, "heroes")
    assert move_to(the_party(), start + EAST, 1)


def test_a_monster_that_is_spawned_on_another_actor_appears_beside_it(mod):
    arena(mod)
    set_terrains(here().ring(1)[1:], "wall")
    assert position_of(spawn_monster("wolf", here())) == here().ring(1)[0]
    assert position_of(spawn_monster("wolf", here())).distance(here()) == 2


def flood_all_but_a_corridor():
    set_terrains([pos for pos in here().spiral(4) if pos.r != here().r], "pond")


@pytest.mark.parametrize("kind", ["boar", "wolf"])
def test_a_monster_does_not_charge_or_walk_onto_one_that_keeps_still(mod, kind):
    game = arena(mod, "monster.troll.movement = 0")
    flood_all_but_a_corridor()
    monster = put_monster(kind, EAST * 3)
    troll = put_monster("troll", EAST)
    play_and_watch(game, EndDay())
    assert position_of(troll) == here() + EAST
    assert position_of(monster) == here() + EAST * 2


def test_two_monsters_that_run_off_the_same_way_end_on_two_hexes(mod):
    game = arena(mod, 'monster.wolf.actions = ["steal"]')
    corridor = [here() + EAST * steps for steps in range(5)]
    side_rooms = [here() + HexPos(0, 1), here() + HexPos(1, 1)]
    set_terrains([pos for pos in here().spiral(4) if pos not in (*corridor, *side_rooms)], "pond")
    put_monster("wolf", EAST)
    put_monster("wolf", HexPos(0, 1))
    play_and_watch(game, EndDay())
    assert sorted(pos.distance(here()) for pos in monsters().values()) == [3, 4]


@pytest.mark.parametrize("goal", [2, 4])
def test_nobody_walks_through_or_onto_a_monster_even_an_unaware_one(mod, goal):
    game = arena(mod)
    start = here()
    flood_all_but_a_corridor()
    set_terrains([start - EAST], "pond")
    esper.add_component(put_monster("boar", EAST * 2), Fooled(5))
    play_and_watch(game, WalkTo(start + EAST * goal))
    assert here() == start + EAST
    assert party_mover().points == 3
    play_and_watch(game, WalkTo(start + EAST * goal))
    assert here() == start + EAST
    assert last_notice() == "A monster is in the way."


def test_a_route_goes_round_a_monster(mod):
    game = arena(mod)
    start = here()
    put_monster("boar", EAST)
    play_and_watch(game, WalkTo(start + EAST * 2))
    assert here() == start + EAST * 2
    assert party_mover().points == 1


def test_whoever_the_land_strands_scrambles_to_a_hex_that_is_free(mod):
    game = arena(mod, 'change.sinking = { on = ["hill"], to = "pond" }\nmonster.wolf.movement = 0')
    hexes = (here() + EAST * 3).spiral(1)
    wolves = [put_monster("wolf", pos - here()) for pos in hexes]
    set_terrains(hexes[:3], "hill")
    play_and_watch(game, EndDay())
    has_stayed = [position_of(wolf) == pos for wolf, pos in zip(wolves, hexes, strict=True)]
    assert has_stayed == [False] * 3 + [True] * 4
    assert all(can_enter(wolf, position_of(wolf)) for wolf in wolves)


def test_play_goes_on_from_an_old_save_in_which_a_monster_shares_the_partys_hex(mod):
    game = arena(mod, hero="forager")
    esper.add_component(put_monster("boar", EAST), here())
    assert len(uses_of(heroes()[0], "snare")) == 18
    game.play_bot("careful", 6)
    assert resource(Today).day > 1
