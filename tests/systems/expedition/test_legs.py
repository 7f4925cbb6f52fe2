"""Legs: how they are laid out, what a lit beacon brings, and how a run ends."""

import math
import re

import esper
import pytest

from components import Ending, Fog, Health, HexPos, NewGame, Open, Seed, Settings, Site, ToTitle, UserError
from components.expedition import BeaconRule, EndDay, Guardian, RunEnded, TakeBoon, Today, Vein, WalkTo
from game import Game
from systems import emit, has_resource, resource, rules, terrain_at, terrain_rule_at
from systems.actors import hurt, rule_of
from systems.expedition import (
    beacons,
    boons,
    days_until_blight,
    here,
    heroes,
    monsters,
    next_beacon,
    stores,
    the_party,
    veins,
    villages,
)
from tests.support.legs import check_leg, check_run
from tests.support.marks import slow_after
from tests.support.meadow import (
    EAST,
    arena,
    health,
    health_of,
    kind_of,
    lay,
    plant,
    put_monster,
    reach_beacon,
    set_health,
    stand_on,
)
from tests.support.run_state import chronicle_lines, gear, party_mover, party_state, place_vein
from tests.support.stage import Stage
from tests.support.user import texts

NEAR = "beacons.nearest = 6\nbeacons.furthest = 7\n"
# These seeds make it hard to place an event or enough groups, to avoid a shortcut, or to time a village's vein.
HARD_SEEDS = [28, 35, 43, 265, 359]


@pytest.mark.parametrize("seed", slow_after(1, [*range(1, 22), *HARD_SEEDS]))
def test_all_three_legs_are_as_designed_and_the_party_can_get_in_front_of_every_vein(seed):
    reports = check_run(seed)
    assert [report.faults for report in reports] == [[], [], []]


def test_a_leg_gets_no_extra_day_where_its_lines_can_be_blocked_without_one(mod):
    for lead in (-1, 0):
        leg = "leg = { villages = 2, fight_days = 2, village_lead = 1 }"
        arena(mod, f"{leg}\ndifficulty.normal.lead = {lead}", has_veins=True)
        # The party walks four hexes a day, and the last step onto the beacon is free.
        days_of_walking = math.ceil((here().distance(next_beacon()) - 1) / 4)
        due = days_of_walking + 2 - lead
        assert [days_until_blight(vein.target) for vein in veins().values()] == [due, due - 1, due - 1]


def test_a_leg_gets_extra_days_where_no_line_could_be_blocked_otherwise(mod):
    arena(mod, NEAR + "leg.fight_days = 2\ndifficulty.normal.lead = 2", has_veins=True)
    report = check_leg(0, old_events=set(), seconds=0)
    assert report.extra_days > 0
    assert not any("planted in time" in fault for fault in report.faults)


@pytest.mark.slow
def test_the_check_of_legs_notices_a_vein_that_nobody_can_get_in_front_of():
    Game(1)
    entity, vein = next(iter(veins().items()))
    place_vein(entity, Vein(vein.line, len(vein.line) - 3))
    faults = " ".join(check_leg(0, old_events=set(), seconds=0).faults)
    assert "planted in time" in faults
    assert "clock is off" in faults


def test_a_lit_beacon_heals_revives_and_gives_a_fresh_day_and_the_next_leg_starts_there(mod):
    game = arena(mod, NEAR)
    beacon = next_beacon()
    set_health(10, 0, 5)
    stand_on(game, beacon - EAST * 4)
    plant(game, "hill", here())
    game.play(WalkTo(beacon - EAST), WalkTo(beacon))
    assert health() == [10, 3, 8]
    assert here() == beacon
    assert resource(Today).day == 1
    assert party_mover().points == 4
    assert not resource(Today).planted
    assert len(stores().seeds) == 4
    assert [vein.target for vein in veins().values()] == [next_beacon()]
    assert beacon.distance(next_beacon()) in (6, 7)


def test_the_last_beacon_wins_the_run(mod):
    game = arena(mod, NEAR + "beacons.count = 3")
    for _ in range(3):
        assert not has_resource(Ending)
        reach_beacon(game)
    assert resource(Ending).cause == "won"
    assert next_beacon() is None
    assert len(beacons()) == 3


def test_a_lit_beacon_drives_off_the_monsters_near_it(mod):
    game = arena(mod, "beacons.scatters = 3")
    stand_on(game, next_beacon() - EAST)
    near = put_monster("wolf", EAST * 4)
    far = put_monster("wolf", EAST * 5)
    game.play(WalkTo(next_beacon()))
    assert health_of(near) == 0
    assert health_of(far) == 4


def guardians_of_a_run(mod, seed):
    """Returns each guardian's kind, in the order of the legs, with the health that its level adds."""
    game = Game(seed, [mod("fight = { guardian_level_health = 4, level_health = 0 }\nleg.villages = 0")])
    found = {}
    while next_beacon():
        ((guardian, _),) = esper.get_component(Guardian)
        max_health = esper.component_for_entity(guardian, Health).most
        found[kind_of(guardian)] = max_health - rule_of(guardian).health
        hurt(guardian, 99, "heroes")
        reach_beacon(game)
    return found


@pytest.mark.slow
def test_the_guardians_come_in_a_random_order_and_each_is_stronger(mod):
    runs = [guardians_of_a_run(mod, seed) for seed in (1, 2)]
    assert all(run.keys() == set(rules().table(BeaconRule).guardians) for run in runs)
    assert all(list(run.values()) == [0, 4, 8] for run in runs)
    assert len(set(map(tuple, runs))) > 1


def test_a_lit_beacon_offers_three_boons_of_which_one_is_taken(mod):
    offered = "".join(f"boon.{name} = {{ sight = 1, gain.gold = 10 }}\n" for name in "abcd")
    game = arena(mod, NEAR + "beacons.boons = 3\n" + offered)
    reach_beacon(game)
    first, second, _ = stores().boons
    game.play(TakeBoon(second), TakeBoon(first))
    assert boons() == [second]
    assert stores().gold == 10
    game = Game.load(game.save())
    reach_beacon(game)
    assert len(stores().boons) == 3
    assert second not in stores().boons
    game.play(EndDay())
    assert len(stores().boons) == 3
    assert boons() == [second]


def test_a_village_that_stands_gives_the_boon_that_it_showed_and_on_the_last_leg_shows_none(mod):
    game = Game(1, [mod("beacons = { count = 2, guardians = [] }")])
    lost, saved = villages().values()
    assert None not in (lost.boon, saved.boon)
    lost.fate = "lost"
    reach_beacon(game)
    assert boons() == [saved.boon]
    assert [village.boon for village in villages().values() if village.fate == "threatened"] == [None, None]


def test_with_only_impassable_terrain_an_expedition_is_refused_but_the_sandbox_works(mod):
    rock = mod('mod.replaces = ["terrain"]\nterrain.rock = { color = "#888", passable = false }')
    with pytest.raises(UserError, match="no terrain is passable"):
        Game(1, [rock])
    Game(1, [rock], "sandbox")
    assert terrain_at(HexPos(0, 0)) == "rock"


@pytest.mark.slow
def test_a_world_of_nine_tenths_water_gets_a_boat(mod):
    wet = mod("field.elevation = { range = [0, 0.335], middle = 0.5, scale = 96, detail = 5, origin = [0, 1] }")
    far = mod("beacons = { nearest = 50, furthest = 56 }\nleg.villages = 0", "far.toml")
    Game(3, [wet, far])
    assert terrain_rule_at(here()).passable
    assert terrain_rule_at(next_beacon()).passable
    assert gear() == ["boat"]


def test_a_world_without_room_for_another_leg_ends_in_a_win(mod):
    game = arena(mod, NEAR + "item.boat.remove = true")
    beacon = next_beacon()
    lay(game, "pond", beacon.ring(1))
    reach_beacon(game)
    assert resource(Ending).cause == "won"
    assert party_state().legs == 1
    assert monsters() == {}


def test_the_chronicle_and_the_ending_name_the_same_cause(mod):
    game = arena(mod)
    hurt(the_party(), 99, "hunger")
    game.settle()
    assert chronicle_lines()[-2:] == ["Plain has starved.", "The last hero has starved."]


SCORE = """
difficulty.normal.score = 2
party.gold = 5
leg.villages = 2
score = { beacon = 300, win = 600, hero = 60, spare_day = 25, saved_site = 150, gold = 2, tiles_per_point = 4 }
"""


@pytest.mark.parametrize(("cause", "bonus"), [("won", 600), ("blight", 0)])
def test_the_score_counts_beacons_villages_days_to_spare_heroes_land_gold_and_a_win(mod, cause, bonus):
    game = arena(mod, SCORE, has_veins=True)
    spare = days_until_blight(next_beacon())
    reach_beacon(game)
    hurt(heroes()[0], 99, "mishap")
    emit(RunEnded(cause, ""))
    game.settle()
    land = len(resource(Fog).known) // 4
    assert resource(Ending).score == 2 * (300 + 2 * 150 + 25 * spare + 2 * 60 + land + 5 * 2 + bonus)


@pytest.mark.slow
def test_the_new_run_page_offers_the_worlds_and_keeps_the_best_runs_with_their_seeds(window):
    stage = Stage(window)
    stage.click(Open("new run"))
    stage.click_button("Mars")
    stage.type("77")
    stage.click(NewGame)
    assert "regolith" in rules().terrain
    assert party_state().first_run

    emit(RunEnded("won", "Won."))
    stage.do()
    score = resource(Ending).score
    stage.press("Space")
    stage.click(ToTitle())
    stage.click(Open("new run"))
    (record_button,) = [button for button in stage.buttons() if re.search(r"\b77\b", " ".join(texts(button)))]
    stage.click_on(record_button)
    stage.click(NewGame)
    assert "regolith" in rules().terrain
    assert resource(Seed).text == "77"
    assert not party_state().first_run

    # The program reads the records from the settings file when it starts again.
    Stage(window)
    (record,) = resource(Settings).records
    assert record.seed == "77"
    assert record.world == "mars"
    assert record.score == score


@pytest.mark.slow
@pytest.mark.parametrize("seed", [3017, 1, 2, 3, 4])
def test_each_leg_deals_the_seed_that_its_guardian_fears_and_repeats_no_nearby_name(seed):
    game = Game(seed)
    for _ in range(3):
        (guardian,) = (monster for monster, pos in monsters().items() if pos == next_beacon())
        assert rule_of(guardian).fears in stores().seeds
        nearby = [site for _, (pos, site) in esper.get_components(HexPos, Site) if pos.distance(here()) < 12]
        names = [site.name for site in nearby if site.name]
        names += [village.name for village in villages().values()]
        assert len(names) == len(set(names))
        esper.delete_entity(guardian, immediate=True)
        reach_beacon(game)
