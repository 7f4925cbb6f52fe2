"""Positions in which a preview could easily differ from play. test_previews.py searches for more of them."""

import esper
import pytest

from components import Ending, Fog, HexPos
from components.actors import Conditions
from components.expedition import Act, EndDay, Plant, Today, WalkTo
from systems import is_known, resource, set_state, terrain_at, words_at
from systems.actors import position_of
from systems.expedition import beacons, days_until_blight, here, next_beacon, stores, the_party
from tests.support.meadow import (
    EAST,
    arena,
    health,
    health_of,
    lay,
    put_monster,
    put_site,
    put_vein,
    set_health,
    stand_on,
)
from tests.support.run_state import choose_for_event, chronicle_lines, preview, previewed_clocks

SWAMP = 'terrain.swamp = { color = "#666", weight = 0 }\n'


def test_a_shove_that_slays_a_wolf_still_hurts_the_wolf_behind_it(mod):
    game = arena(mod, hero="knight")
    wolves = [put_monster("wolf", EAST * steps, health=1) for steps in (1, 2)]
    shove = Act(0, "shove", here() + EAST)
    assert preview(shove).after.monsters == {}
    game.play(shove)
    assert list(map(health_of, wolves)) == [0, 0]


def test_a_lure_into_a_boar_with_2_health_shows_the_boars_death(mod):
    game = arena(mod, hero="scout")
    bandit = put_monster("bandit", EAST * 3, health=5)
    boar = put_monster("boar", EAST * 2, health=2)
    lure = Act(0, "lure", position_of(bandit))
    after = preview(lure).after
    assert after.health[bandit] == 3
    assert after.health[boar] == 0
    assert list(after.monsters) == [bandit]
    game.play(lure)
    assert health_of(bandit) == 3
    assert health_of(boar) == 0


@pytest.mark.parametrize("left", [5, 0])
def test_laying_a_snare_shows_its_wounds_and_that_it_holds_the_monster(mod, left):
    game = arena(mod, hero="forager")
    wolf = put_monster("wolf", EAST * 4, health=left + 4)
    snare = Act(0, "snare", here() + EAST * 2)
    night = preview(snare).night
    _, path = night.paths[0]
    assert night.health[wolf] == left
    assert path[-1] == snare.pos
    assert night.uses == []
    game.play(snare, EndDay())
    assert health_of(wolf) == left
    assert health() == [10] * 3
    assert "snare" not in words_at(snare.pos)


def test_turning_the_ground_under_a_guardian_shows_its_wounds_and_leaves_the_beacons_hex_as_it_is(mod):
    game = arena(mod, SWAMP + 'beacons.guardians = ["colossus"]\nmonster.colossus.escort = []', hero="scholar")
    beacon = next_beacon()
    stand_on(game, beacon - EAST * 2)
    upturn = Act(0, "upturn", beacon)
    after = preview(upturn).after
    (colossus,) = after.monsters
    assert after.health[colossus] == 11
    assert after.land.cells == {}
    game.play(upturn)
    assert health_of(colossus) == 11
    assert terrain_at(beacon) == "grass"


def test_a_blow_that_misses_after_a_throw_is_not_in_the_forecast(mod):
    game = arena(mod)
    start = here()
    put_monster("warden", EAST, health=20)
    put_monster("bandit", HexPos(1, 1), health=20)
    night = preview().night
    assert [use.action for use in night.uses] == ["sweep"]
    assert night.total_health(the_party()) == 27
    game.play(EndDay())
    assert here() == start - EAST * 2
    assert sum(health()) == 27
    assert "Bandits, sling: out of reach." in chronicle_lines()


@pytest.mark.parametrize("cause", ["hunger", "poison", "fever", "blight", "burning"])
def test_the_forecast_says_that_the_run_ends_tonight_whatever_the_cause(mod, cause):
    game = arena(mod, "condition.fever.each_turn.health = -1", mods=["survival"])
    set_health(0, 1, 0)
    assert not preview().night.is_lost
    if cause == "hunger":
        stores().supplies = 0
    elif cause in ("poison", "fever"):
        esper.add_component(the_party(), Conditions({cause: 1}))
    elif cause == "blight":
        set_state([here()], "blighted")
    else:
        set_state([here()], "burning")
    assert preview().night.is_lost
    game.play(EndDay())
    assert resource(Ending).cause == cause


def test_the_forecast_counts_the_meat_of_a_monster_that_is_slain_today(mod):
    game = arena(mod, "monster.boar.meat = 2\ndifficulty.normal.supplies = 0", mods=["survival"])
    boar = put_monster("boar", EAST, health=1)
    strike = Act(0, "strike", position_of(boar))
    assert preview(strike).night.total_health(the_party()) == 30
    game.play(strike, EndDay())
    assert sum(health()) == 30


def test_land_that_a_thrown_party_sees_is_revealed_only_in_the_morning(mod):
    game = arena(mod, "party.sight = 1\nshaping.plant_reach = 1")
    start = here()
    resource(Fog).known = set(start.spiral(2))
    resource(Fog).in_view = set(start.spiral(2))
    put_monster("warden", EAST, health=20)
    put_monster("boar", HexPos(-2, 2), health=20)
    night = preview().night
    promised = (night.here, night.total_health(the_party()))
    game.play(EndDay())
    assert (here(), sum(health())) == promised
    assert here() == start - EAST * 2
    assert all(map(is_known, here().spiral(2)))


def test_a_party_that_is_thrown_onto_the_beacon_lights_it_when_the_night_is_over(mod):
    game = arena(mod)
    stand_on(game, next_beacon() + EAST)
    put_monster("boar", EAST * 2)
    put_monster("bandit", HexPos(-1, 2))
    assert preview().night.total_health(the_party()) == 30 - 3 - 2
    game.play(EndDay())
    assert beacons()[0][1].lit
    assert resource(Today).day == 2
    assert "Bandits, sling: 2 wounds." in chronicle_lines()


def test_a_party_whose_climber_falls_tonight_is_thrown_against_a_peak_and_not_onto_it(mod):
    game = arena(mod, hero="climber")
    start = here()
    lay(game, "wall", [start - EAST])
    put_monster("warden", EAST)
    set_health(3, 2, 2)
    night = preview().night
    promised = (night.here, night.total_health(the_party()))
    game.play(EndDay())
    assert promised == (here(), sum(health())) == (start, 2)


def test_the_forecast_counts_a_wood_that_burns_down_ahead_of_a_vein(mod):
    game = arena(mod, "shaping.toss = 0")
    line = [here() + HexPos(q, 2) for q in range(-4, 2)]
    vein = put_vein(line)
    lay(game, "wood", [line[3], line[5]])
    stores().seeds = ["ember"]
    ember = Plant("ember", line[3])
    promised = previewed_clocks(preview(ember).night)[vein]
    game.play(ember, EndDay())
    assert promised == days_until_blight(line[-1]) == 4


def test_the_forecast_shows_where_a_monster_that_the_land_strands_scrambles_to(mod):
    game = arena(mod, 'change.sinking = { on = ["hill"], to = "pond" }\nmonster.wolf.movement = 0')
    wolf = put_monster("wolf", EAST * 3)
    lay(game, "hill", [position_of(wolf)])
    promised = preview().night.places[wolf]
    game.play(EndDay())
    assert promised == position_of(wolf) != here() + EAST * 3


def test_a_monster_picks_the_same_path_round_harm_whether_or_not_it_has_just_been_hurt(mod):
    game = arena(mod, "monster.troll.movement = 9\nstate.thorny.on_enter.wounds = 2", hero="ranger")
    troll = put_monster("troll", EAST * 3, health=4)
    lay(game, "pond", [here() + HexPos(2, r) for r in (-2, -1, 1, 2)])
    set_state([here() + EAST * 2], "thorny")
    shot = Act(0, "shoot", position_of(troll))
    promised = preview(shot).night.health[troll]
    game.play(shot, EndDay())
    assert health_of(troll) == promised


@pytest.mark.parametrize("effect", ["success.movement = -3", "power = 3, each.movement = -1"])
def test_a_monster_that_a_mods_move_slows_is_slow_in_the_forecast_too(mod, effect):
    game = arena(mod, f'action.trip = {{ range = 4, {effect} }}\nclass.plain.actions = ["trip"]')
    wolf = put_monster("wolf", EAST * 4)
    trip = Act(0, "trip", position_of(wolf))
    promised = preview(trip).night.places[wolf]
    game.play(trip, EndDay())
    assert promised == position_of(wolf) == here() + EAST * 3


def test_a_monster_sees_further_in_the_forecast_of_a_walk_on_which_the_stealthy_hero_falls(mod):
    game = arena(mod, "class.ranger.stealthy = 1\nstate.thorny.on_enter.health = -1\nmonster.wolf.sight = 3", "ranger")
    wolf = put_monster("wolf", EAST * 4)
    set_state([here() + EAST], "thorny")
    set_health(1, 10, 10)
    walk = WalkTo(here() + EAST)
    promised = preview(walk).night.places[wolf]
    game.play(walk, EndDay())
    assert promised == position_of(wolf) == here() + EAST


@pytest.mark.parametrize("stop", ["event", "beacon"])
def test_a_walk_and_its_preview_end_at_an_event_or_on_the_beacon(mod, stop):
    game = arena(mod)
    if stop == "beacon":
        stand_on(game, next_beacon() - EAST * 2)
    else:
        choose_for_event(put_site("ruin", EAST * 2))
    start = here()
    walk = WalkTo(start + EAST * 4)
    assert preview(walk).after.here == start + EAST * 2
    game.play(walk)
    assert here() == start + EAST * 2


def test_a_party_on_a_beacon_that_waits_for_its_rite_is_shown_the_night(mod):
    game = arena(mod, 'rite.pond = { beside = ["water"], seed = "moat" }')
    stand_on(game, next_beacon())
    put_monster("troll", EAST)
    promised = preview().night.total_health(the_party())
    game.play(EndDay())
    assert promised == sum(health()) == 28
