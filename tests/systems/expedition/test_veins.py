"""The veins: their speed, their clocks, the land that they leave, and what stops them."""

import pytest

from components import Ending, HexPos
from components.expedition import Choose, EndDay, Today, WalkTo
from game import Game
from systems import has_resource, resource, set_state, terrain_at
from systems.actors import step_cost
from systems.expedition import days_until_blight, here, is_blighted, next_beacon, the_party, veins, villages
from tests.support.marks import slow_after
from tests.support.meadow import (
    EAST,
    arena,
    health,
    health_of,
    last_notice,
    lay,
    plant,
    put_monster,
    put_site,
    put_vein,
    reach_beacon,
)

PEACEFUL = "leg.groups = 0\nbeacons.guardians = []\nblight.damage = 0\n"


def line_past_party():
    """Returns seven hexes from west to east. The middle three are within the party's reach."""
    return [here() + HexPos(q, 2) for q in range(-4, 3)]


@pytest.mark.parametrize(("terrain", "nights"), [("grass", 6), ("hill", 9), ("pond", 12), ("wall", 12), ("wood", 3)])
def test_the_ground_sets_a_veins_speed_and_it_never_finds_a_way_round(mod, terrain, nights):
    game = arena(mod)
    line = line_past_party()
    put_vein(line)
    lay(game, terrain, line[1:])
    assert days_until_blight(line[-1]) == nights
    game.play(*[EndDay()] * (nights - 1))
    assert not is_blighted(line[-1])
    game.play(EndDay())
    assert set(filter(is_blighted, here().spiral(7))) == set(line)


@pytest.mark.parametrize("seed", slow_after(1, [1, 2]))
def test_each_hex_is_taken_exactly_when_its_clock_says_and_the_beacons_ends_the_run(mod, seed):
    game = Game(seed, [mod(PEACEFUL)])
    promised = {pos: days_until_blight(pos) for vein in veins().values() for pos in vein.line}
    assert days_until_blight(here()) is None
    while not has_resource(Ending):
        day = resource(Today).day
        game.play(EndDay())
        assert set(filter(is_blighted, promised)) == {pos for pos, nights in promised.items() if nights <= day}
    assert day == promised[next_beacon()]
    assert resource(Ending).cause == "blight"
    assert resource(Ending).text == "The Blight has taken the beacon, unlit."


def test_actors_never_stop_a_vein_and_a_night_on_its_land_wounds_only_the_party(mod):
    game = arena(mod, "monster.troll = { movement = 0, attack = 1 }")
    line = [here() + EAST * count for count in range(-3, 3)]
    put_vein(line)
    troll = put_monster("troll", -EAST * 2)
    game.play(EndDay(), EndDay())
    assert health() == [10] * 3
    assert health_of(troll) == 4
    assert is_blighted(line[2])
    game.play(EndDay(), EndDay())
    assert sum(health()) == 28
    assert step_cost(the_party(), line[2]) == 1


def test_a_ward_spares_the_party_the_blights_wound(mod):
    game = arena(mod, hero="forager")
    set_state([here()], "blighted")
    game.play(EndDay())
    assert health() == [10] * 3


@pytest.mark.parametrize(("seed", "gain"), [("moat", 3), ("crag", 3), ("hill", 2), ("pass", 0), ("larder", -1)])
def test_a_seed_across_three_hexes_of_a_line_moves_its_clock(mod, seed, gain):
    game = arena(mod, "shaping.toss = 1")
    line = line_past_party()
    put_vein(line)
    plant(game, seed, line[3])
    assert days_until_blight(line[-1]) == 6 + gain


def test_an_ember_burns_a_vein_back_three_hexes_to_clean_open_ground(mod):
    game = arena(mod, "shaping.toss = 0")
    line = line_past_party()
    lay(game, "wood", line[2:5])
    put_vein(line, head=4)
    plant(game, "ember", line[4])
    assert [is_blighted(pos) for pos in line[:5]] == [True, True, False, False, False]
    assert {terrain_at(pos) for pos in line[2:5]} == {"ash"}
    assert days_until_blight(line[-1]) == 5


def test_an_ember_holds_a_vein_that_is_too_short_back_for_the_difference(mod):
    game = arena(mod, "shaping.toss = 0")
    line = line_past_party()[1:]
    put_vein(line, head=1)
    plant(game, "ember", line[1])
    assert is_blighted(line[0])
    assert days_until_blight(line[-1]) == 4 + 3
    game.play(EndDay(), EndDay())
    assert not is_blighted(line[1])
    game.play(EndDay())
    assert is_blighted(line[1])


def test_only_an_ember_may_touch_a_vein_and_only_at_its_head(mod):
    game = arena(mod, "shaping.toss = 0")
    line = line_past_party()
    put_vein(line, head=4)
    for seed, pos in (("moat", line[4]), ("ember", line[3])):
        plant(game, seed, pos)
        assert last_notice() == "Nothing grows over the Blight."
        assert not resource(Today).planted


@pytest.mark.parametrize("nights", [2, -2])
def test_an_event_holds_the_veins_back_or_hurries_them(mod, nights):
    event = f"""
    mod.replaces = ["event"]
    site.ruin.scenery = false
    event.it = {{ at = ["ruin"], choice.go = {{ text = "Go", success.blight = {nights} }} }}
    """
    game = arena(mod, event)
    line = line_past_party()
    put_vein(line)
    game.play(WalkTo(put_site("ruin", EAST)), Choose(".go"))
    assert days_until_blight(line[-1]) == 6 + nights


def test_a_village_that_a_vein_reaches_is_lost_and_the_rest_withers_when_the_beacon_is_lit(mod):
    game = Game(1, [mod(PEACEFUL + "beacons.count = 1")])
    to_beacon, doomed, spared = veins().values()
    for vein in (to_beacon, spared):
        lay(game, "mountain", vein.ahead[:-1])
    game.play(*[EndDay()] * days_until_blight(doomed.target))
    assert villages()[doomed.target].fate == "lost"
    assert not has_resource(Ending)
    reach_beacon(game)
    assert villages()[doomed.target].fate == "lost"
    assert villages()[spared.target].fate == "saved"
    assert veins() == {}
    assert [pos for vein in (to_beacon, doomed, spared) for pos in vein.line if is_blighted(pos)] == [doomed.target]
