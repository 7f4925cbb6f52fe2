"""What a mod can do to a run, and what it cannot break."""

import json
import random
from pathlib import Path

import esper
import pytest

from components import Badge, Ending, Fog, HexPos, Landmarks, Menu, Sprite, UserError, find_path
from components.actors import ActionRule
from components.expedition import Act, Choose, EndDay, Fooled, RiteRule, Today, WalkTo
from game import Game
from systems import has_resource, is_known, resource, rules, terrain_at, tile_at
from systems.actors import StepCost, attempt, describe, hurt, position_of, sight_of
from systems.expedition import beacons, here, heroes, monsters, next_beacon, options, stores, the_party
from tests.support.commands import bot_named, drawn_map, reloading
from tests.support.desk import Desk
from tests.support.marks import slow_after
from tests.support.meadow import (
    EAST,
    GARDEN,
    MEADOW,
    arena,
    health,
    lay,
    meadow,
    plant,
    put_monster,
    put_site,
    reach_beacon,
    reload_arena,
)
from tests.support.mod_loading import rules_of
from tests.support.probes import shuffle_systems
from tests.support.run_state import choose_for_event, gear, party_mover

STORMS = Path(__file__).parents[3] / "assets/mods/storms"
# This mod closes the ring of hexes at some radius. Fill in the radius with `format`.
WALL = """from components import HexPos
def build(app): app.adjust_cost(lambda pos, cost: None if pos.distance(HexPos(0, 0)) == {} else cost)"""
POND_RITE = 'rite.pond = { beside = ["water"], seed = "moat" }\n'


def simulate(hexfarer, *options):
    """Returns the report of `hexfarer simulate`. The games are played in this process."""
    result = hexfarer("simulate", *options, "--jobs", 1, "--json")
    assert result.code == 0
    return json.loads(result.out)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bot", "more", "seed"),
    [("careful", (), 0), ("beeline", ("--mod", "survival"), 1), ("beeline", (), 2), ("random", (), 3)],
)
def test_shuffling_the_systems_within_their_declared_order_changes_no_game(hexfarer, monkeypatch, mod, bot, more, seed):
    options = ("--games", 1, "--seed", seed, "--bot", bot, *more, "--mod", mod("beacons.count = 2"))
    usual = simulate(hexfarer, *options)
    shuffle_systems(monkeypatch, random.Random(seed))
    assert simulate(hexfarer, *options) == usual


def test_damage_with_a_mods_own_cause_is_a_defeat_by_that_cause(mod):
    game = meadow(mod)
    hurt(the_party(), 99, "plague")
    game.settle()
    assert resource(Ending).cause == "plague"
    assert resource(Ending).text == "The last hero has fallen to the plague."


def test_a_beacon_waits_for_its_rite_gives_the_seed_and_is_lit_the_moment_that_the_rite_is_met(mod):
    game = arena(mod, POND_RITE)
    stores().seeds = []
    reach_beacon(game)
    game.play(EndDay())
    assert not beacons()[0][1].lit
    assert stores().seeds == ["moat"]
    plant(game, "moat", here() + EAST)
    assert beacons()[0][1].lit


@pytest.mark.parametrize("rite", slow_after(1, rules_of().entries(RiteRule)))
def test_a_bot_meets_each_rite_that_a_mod_can_bring_in(mod, rite):
    with_rites = mod(MEADOW.replace('"rite", ', ""), "meadow.toml")
    game = Game(1, [with_rites, mod(GARDEN, "garden.toml"), mod(f"beacons.count = 1\nrite.{rite}.weight = 1")])
    assert beacons()[0][1].rite == rite
    assert game.play_bot("beeline").cause == "won"


def test_beacons_stand_inside_a_mods_wall_or_the_run_is_refused(mod):
    def walled(radius):
        wall = mod(WALL.format(radius), "wall/plugin.py").parent
        return Game(1, [mod(MEADOW), wall], setup=[drawn_map({}, landmarks=Landmarks(HexPos(0, 0)))])

    game = walled(9)
    for _ in range(3):
        reach_beacon(game)
    assert [pos.distance(HexPos(0, 0)) < 9 for pos, _ in beacons()] == [True] * 3
    with pytest.raises(UserError, match="too little ground"):
        walled(1)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_under_a_new_world_the_beacon_stays_and_can_still_be_reached(seed):
    save = Game(seed).save()
    beacon = next_beacon()
    Game.load(save, ["archipelago"])
    assert next_beacon() == beacon
    assert find_path(here(), beacon, StepCost.of(the_party()))


@pytest.mark.slow
@pytest.mark.parametrize(("boat", "given"), [("", ["boat"]), ("item.boat.remove = true", [])])
def test_new_rules_that_cut_the_beacon_off_leave_a_way_to_it(mod, tmp_path, boat, given):
    game = arena(mod, "beacons = { count = 1, nearest = 6, furthest = 6 }")
    lay(game, "sand", next_beacon().ring(2))
    flood = mod(f'terrain.sand = {{ passable = false, tags = ["water"] }}\n{boat}', "flood.toml")
    reload_arena(game, tmp_path, flood)
    assert gear() == given
    assert game.play_bot("beeline", 20).cause == "won"


def test_new_rules_leave_grown_land_and_the_beacon_standing_but_change_their_look(mod):
    game = meadow(mod)
    start = here()
    known = set(resource(Fog).known)
    before = beacons()
    new = mod('terrain.grass = { color = "#123", weight = 0 }\nterrain.sand.color = "#fe9"')
    game.play(reloading(mod(MEADOW, "meadow.toml"), new))
    game.play(WalkTo(max(start.ring(4), key=next_beacon().distance)))
    assert {terrain_at(pos) for pos in known} == {"grass"}
    assert beacons() == before
    assert esper.component_for_entity(tile_at(start), Sprite).color == "#123"
    assert {terrain_at(pos) for pos in resource(Fog).known - known} == {"sand"}


def at_the_vane(mod):
    """Returns a game in which the party has just reached the weather vane, an event of the mod `storms`."""
    game = arena(mod, "event.vane.weight = 1000000\nstorms = { chance = 0, damage = 1, radius = 1 }", mods=["storms"])
    ruin = put_site("ruin", EAST)
    choose_for_event(ruin)
    game.play(WalkTo(ruin))
    return game


def test_a_storm_from_an_event_shortens_sight_hurts_and_drifts_on(mod):
    game = at_the_vane(mod)
    assert describe(options()[0].choice.success)[-1] == "a storm gathers"
    game.play(Choose(".strip"), Choose("leave"))
    gear().clear()
    assert sight_of(the_party()) == 2
    game = Game.load(game.save(), [STORMS])
    game.play(EndDay(), EndDay(), EndDay())
    ((_, (pos, _)),) = esper.get_components(HexPos, game.mod("storms").Storm)
    assert health() == [8] * 3
    assert pos.distance(here()) == 3
    assert sight_of(the_party()) == 4
    assert len((STORMS / "plugin.py").read_text().splitlines()) < 90


def test_a_run_goes_on_without_the_mod_whose_effect_its_event_uses(mod):
    game = at_the_vane(mod)
    Game.load(game.save()).play(Choose(".strip"), Choose("leave"), EndDay())
    assert len(gear()) == 1
    assert health() == [10] * 3
    assert resource(Today).day == 2


@pytest.mark.slow
def test_simulate_counts_a_mods_own_things_and_defeats(hexfarer, mod):
    wild = mod("storms = { chance = 1, radius = 6, damage = 50 }")
    report = simulate(hexfarer, "--games", 2, "--mod", "storms", "--mod", wild)
    assert report["defeats"] == {"storm": 2}
    assert report["mattered"]["weather"]["storm"]["games"] == 2


@pytest.mark.slow
def test_simulate_counts_plantings_and_the_moves_of_heroes_and_monsters(hexfarer, mod):
    mattered = simulate(hexfarer, "--games", 2, "--mod", mod("beacons.count = 1"))["mattered"]
    actions = mattered["action"]
    assert actions.keys() == rules_of().entries(ActionRule).keys()
    assert actions["strike"]["times"] > 0
    assert sum(actions[key]["times"] for key in ("sweep", "spear", "gore", "quake")) > 0
    assert sum(seed["times"] for seed in mattered["seed"].values()) > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("counted", "told"), [("None", "won"), ('[("luck", 7)]', "luck"), ('("weather", "storm")', "plugin.py, line 2")]
)
def test_a_tally_may_count_nothing_or_numbers_and_a_wrong_one_is_named(hexfarer, mod, counted, told):
    code = f"from components import TurnEnded\ndef build(app): app.add_tally(TurnEnded, lambda event: {counted})"
    result = hexfarer("simulate", "--games", 1, "--bot", "random", "--mod", mod(code, "m/plugin.py").parent)
    assert told in result.out + result.err


STUN = """
import esper
from pydantic import Field
from components.actors import Effect
from components.expedition import Fooled

class Stun(Effect):
    stun: int = Field(0, ge=0)
    def apply(self, target): esper.add_component(target, Fooled(self.stun))
    def describe(self): return f"stunned for {self.stun}"
    def worth(self, target, turn_worth): return -20

def build(app): app.add_effect(Stun)
"""
FLASH = 'action.flash = { range = 3, success.stun = 2 }\nclass.plain.actions = ["flash"]'


def test_a_mods_move_can_have_a_mods_effect(mod):
    mod(STUN, "flash/plugin.py")
    game = arena(mod, mods=[mod(FLASH, "flash/rules.toml").parent])
    wolf = put_monster("wolf", EAST * 2, health=9)
    game.play(Act(0, "flash", position_of(wolf)), EndDay())
    assert esper.has_component(wolf, Fooled)
    assert health() == [10] * 3


def test_a_move_works_for_either_side(mod):
    arena(mod, 'class.own.actions = ["blow"]\nmonster.troll.actions = ["shoot"]', hero="own")
    troll = put_monster("troll", EAST * 3)
    boar = put_monster("boar", HexPos(0, 1))
    assert attempt(troll, "shoot", here()).power == 3
    assert attempt(heroes()[0], "blow", position_of(boar)).power == 2


@pytest.mark.parametrize("effects", ['success.to = "pond"', "success.gold = 3", 'target = "hex", success.wounds = 1'])
def test_a_move_that_could_do_nothing_is_refused(mod, effects):
    arena(mod, f"action.idle = {{ range = 2, {effects} }}")
    put_monster("wolf", EAST)
    for distance in (1, 2):
        refusal = attempt(heroes()[0], "idle", here() + EAST * distance)
        assert isinstance(refusal, str)


@pytest.mark.slow
@pytest.mark.parametrize("table", ["state", "monster", "action", "condition", "seed", "change", "class.knight"])
def test_a_run_goes_on_when_a_mod_takes_a_whole_table_away(mod, table):
    game = Game(1, [mod(f'mod.replaces = ["{table}"]')])
    while resource(Today).day < 5 and not has_resource(Ending):
        game.play_bot("careful", 1)
    assert resource(Today).day > 3
    assert "planted" in rules().state


def test_a_mod_can_put_stray_monsters_on_newly_seen_land(mod):
    arena(mod, "difficulty.normal.monsters = 0.2\nfight.safe_radius = 5")
    places = monsters().values()
    assert len(places) > 3
    assert all(is_known(pos) or any(map(is_known, pos.ring(1))) for pos in places)
    assert min(map(here().distance, places)) >= 5


def test_a_classs_card_is_made_from_its_rules(mod):
    desk = Desk([mod("class.scholar = { most_focus = 1, night_sight = 2, toss = 0.15 }")], "title")
    resource(Menu).pages.append("new run")
    desk.do()
    (perks,) = (text for text in desk.texts() if "+2 sight on dark days" in text)
    assert "+1 room for Focus" in perks


def test_a_mods_own_effect_is_shown_in_the_preview_and_used_by_the_careful_bot(mod):
    mod(STUN, "flash/plugin.py")
    desk = Desk([mod(MEADOW, "meadow.toml"), mod(FLASH, "flash/rules.toml").parent], "expedition")
    wolf = put_monster("wolf", EAST * 2, health=9)
    desk.game.play(WalkTo(here()))
    desk.press("Tab")
    desk.do()
    assert "stunned for 2" in [badge.text for badge in desk.shapes(Badge)]
    stores().seeds = []
    party_mover().points = 0
    party_mover().rested = False
    command = bot_named("careful")()
    desk.game.play(command)
    assert command.action == "flash"
    assert esper.has_component(wolf, Fooled)


@pytest.mark.slow
@pytest.mark.parametrize("world", ["classic", "mars"])
def test_survival_goes_with_a_world_that_lacks_some_of_its_tags(world):
    for mods in (["survival", world], [world, "survival"]):
        with Game(1, mods):
            assert stores().supplies > 0


@pytest.mark.slow
def test_the_careful_bot_does_not_wait_for_ever_before_a_group(hexfarer, mod):
    eased = mod("difficulty.normal = { lead = -12, health = 20 }\nshaping.most_seeds = 0\nbeacons.count = 1")
    report = simulate(hexfarer, "--games", 3, "--seed", 1, "--bot", "careful", "--mod", eased)
    assert report["wins"] == 3
