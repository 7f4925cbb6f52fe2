"""Two actors never share a hex, however they move."""

from collections import Counter
from random import Random

import esper
import pytest

from components import Ending, Fog, Health, HexPos
from components.actors import Mover
from components.expedition import Act, EndDay, Fooled, Today, WalkTo
from components.expedition.run_state import Chronicle
from components.expedition.run_view import Preview
from game import Game
from systems import has_resource, resource, set_terrain, set_terrains
from systems.actors import can_enter, hurt, move_to, position_of
from systems.core.bots import new_bot
from systems.core.mail import Mail
from systems.expedition import here, monsters, spawn_monster, the_party
from systems.expedition.fights.night import Night
from systems.expedition.party import party_mover
from systems.expedition.walking import known_route
from tests.support.meadow import EAST, garden, garden_desk, health, health_of, last_notice, put_monster

KINDS = ("wolf", "boar", "bandit", "scorpion", "lurker", "troll", "wraith")
CERTAIN = "blight.grace = 99\nclass.knight.might = 1\n" + "".join(
    f"monster.{kind}.aim = 1\n" for kind in (*KINDS, "warden")
)


def shared_hexes():
    counts = Counter()
    for actor, (pos, _) in esper.get_components(HexPos, Mover):
        life = esper.try_component(actor, Health)
        counts[pos] += life is None or life.current > 0
    return [pos for pos, count in counts.items() if count > 1]


def play_and_watch(game, command):
    """A save can be taken in any frame, so each of them is checked."""
    game.send(command)
    while resource(Mail).commands or not resource(Mail).settled:
        game.step()
        assert shared_hexes() == []


def hide(monster):
    resource(Fog).in_view.discard(position_of(monster))


@pytest.mark.parametrize(("bot_name", "seed"), [("careful", 24), ("careful", 14), ("beeline", 3), ("random", 5)])
def test_no_frame_of_a_bots_game_has_two_actors_on_a_hex(bot_name, seed):
    game = Game(seed)
    bot = new_bot(bot_name)
    for _ in range(1000):
        if not has_resource(Ending):
            play_and_watch(game, bot())
    assert has_resource(Ending)


@pytest.mark.parametrize("seed", range(6))
def test_nor_does_one_of_a_game_that_is_crowded_with_monsters(mod, seed):
    rng = Random(seed)
    heroes = "".join(f"class.{kind}.health = 900\n" for kind in ("knight", "ranger", "scout"))
    game = Game(seed, [mod(heroes)])
    bot = new_bot("careful" if seed == 0 else "random")
    for _ in range(30):
        while len(monsters()) < 14:
            monster = spawn_monster(rng.choice(KINDS), rng.choice(here().spiral(5)))
            if rng.random() < 0.3:
                esper.add_component(monster, Fooled(3))
            hurt(monster, health_of(monster) - 1 if rng.random() < 0.3 else 0, "mishap")
        game.settle()
        play_and_watch(game, bot())
    assert resource(Today).day > 2


def test_move_to_refuses_a_hex_on_which_another_actor_stands_unless_that_is_dead(mod):
    garden(mod)
    wolf = put_monster("wolf", EAST)
    start = here()
    assert not can_enter(the_party(), start + EAST)
    assert not move_to(the_party(), start + EAST, 1)
    assert (here(), party_mover().points) == (start, 4)
    hurt(wolf, 99, "heroes")
    assert move_to(the_party(), start + EAST, 1)


def test_a_monster_that_is_spawned_on_another_actor_appears_beside_it(mod):
    garden(mod)
    set_terrains(here().ring(1)[1:], "wall")
    assert position_of(spawn_monster("wolf", here())) == here().ring(1)[0]
    assert position_of(spawn_monster("wolf", here())).distance(here()) == 2


@pytest.mark.parametrize("kind", ["boar", "wolf", "bandit"])
def test_a_monster_in_view_does_not_charge_walk_or_run_onto_one_that_is_not(mod, kind):
    game = garden(mod, CERTAIN + "monster.troll.movement = 0")
    monster = put_monster(kind, EAST * 3, health=20)
    lurking = put_monster("troll", EAST)
    hide(lurking)
    intent = Night().forecast(here())[monster]
    assert intent.uses[0].origin == position_of(lurking)
    play_and_watch(game, EndDay())
    assert (position_of(lurking), health()) == (here() + EAST, [10, 10, 10])


def test_two_monsters_that_bolt_the_same_way_end_on_two_hexes(mod):
    game = garden(mod, CERTAIN)
    corridor = [here() + EAST * steps for steps in range(5)]
    rooms = [corridor[1], here() + HexPos(0, 1)]
    set_terrains([pos for pos in here().spiral(4) if pos not in (*corridor, *rooms, here() + HexPos(1, 1))], "pond")
    for room in rooms:
        hurt(put_monster("wolf", room - here()), 3, "mishap")
    game.settle()
    assert [use.action for intent in Night().forecast(here()).values() for use in intent.uses] == ["bolt", "bolt"]
    play_and_watch(game, EndDay())
    assert sorted(pos.distance(here()) for pos in monsters().values()) == [3, 4]


def unaware_in_a_corridor(steps):
    set_terrains([pos for pos in here().spiral(4) if pos.r != here().r], "pond")
    esper.add_component(put_monster("boar", EAST * steps), Fooled(5))
    return here()


@pytest.mark.parametrize(("points", "reached", "left"), [(2, 1, 1), (3, 3, 0), (4, 4, 0)])
def test_a_walk_passes_through_an_unaware_monster_or_stops_before_it(mod, points, reached, left):
    game = garden(mod, CERTAIN)
    start = unaware_in_a_corridor(2)
    party_mover().points = points
    play_and_watch(game, WalkTo(start + EAST * 4))
    assert (here(), party_mover().points, resource(Today).day) == (start + EAST * reached, left, 1)


def test_the_preview_of_such_a_walk_ends_its_day_before_the_monster(mod):
    desk = garden_desk(mod, CERTAIN)
    start = unaware_in_a_corridor(2)
    party_mover().points = 2
    desk.point_at(start + EAST * 4)
    assert (resource(Preview).days, resource(Preview).cost) == ((0, 1, 1, 1), 4)


def test_a_walk_to_an_unaware_monsters_own_hex_ends_beside_it(mod):
    game = garden(mod, CERTAIN)
    start = unaware_in_a_corridor(2)
    game.play(WalkTo(start + EAST * 2), WalkTo(start + EAST * 2))
    assert (here(), last_notice()) == (start + EAST, "A monster is in the way.")


def test_no_route_leads_through_an_unaware_monster_onto_a_hex_that_is_out_of_view(mod):
    game = garden(mod, CERTAIN)
    start = here()
    set_terrain(start + EAST, "wood")
    game.settle()
    esper.add_component(put_monster("boar", EAST), Fooled(5))
    put_monster("troll", EAST * 2)
    assert start + EAST not in known_route(start + EAST * 2)
    play_and_watch(game, WalkTo(start + EAST * 2))
    assert here() != start


def test_bandits_miss_a_party_that_has_been_thrown_out_of_their_reach(mod):
    game = garden(mod, CERTAIN)
    start = here()
    put_monster("warden", EAST, health=20)
    put_monster("bandit", HexPos(0, 1), health=20)
    assert len([use for intent in Night().forecast(start).values() for use in intent.uses]) == 2
    game.play(EndDay())
    assert here() == start - EAST * 2
    assert "Bandits, steal: out of reach." in resource(Chronicle).lines


def test_a_shove_that_slays_a_wolf_still_hurts_the_wolf_behind_it(mod):
    game = garden(mod, CERTAIN, classes=("knight", "plain", "plain"))
    wolves = [put_monster("wolf", EAST * steps, health=1) for steps in (1, 2)]
    game.play(Act(0, "shove", here() + EAST))
    assert list(map(health_of, wolves)) == [0, 0]


def test_whoever_the_land_strands_scrambles_to_a_hex_that_is_free(mod):
    game = garden(mod, CERTAIN + 'change.sinking = { on = ["hill"], to = "pond" }\nmonster.wolf.movement = 0')
    hexes = (here() + EAST * 3).spiral(1)
    wolves = [put_monster("wolf", pos - here()) for pos in hexes]
    set_terrains(hexes[:3], "hill")
    play_and_watch(game, EndDay())
    assert [position_of(wolf) == pos for wolf, pos in zip(wolves, hexes, strict=True)] == [False] * 3 + [True] * 4
    assert all(can_enter(wolf, position_of(wolf)) for wolf in wolves)
