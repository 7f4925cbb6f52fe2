"""What a mod can do to a run, and what it cannot break."""

import json
import random

import esper
import pytest

from components import Ending, Fog, HexPos, Home, Site, find_path
from components.errors import UserError
from components.expedition import Choose, Encounter, EndDay, WalkTo
from components.messages import LayTiles
from components.world.world_state import Landmarks
from game import Game
from game.cli.simulation import Series, play_one
from game.storage.folders import ASSETS
from systems import has_resource, move_cost_at, resource
from systems.actors import StepCost, describe, hurt
from systems.core.schedule import Schedule
from systems.expedition import beacons, here, monsters, options, stores, the_party
from tests.support.meadow import EAST, MEADOW, health, meadow, put_monster, put_site

WALL = """from components import HexPos
def build(app): app.adjust_cost(lambda pos, cost: None if pos.distance(HexPos(0, 0)) == {} else cost)"""


@pytest.mark.parametrize("seed", range(4))
def test_shuffling_the_systems_within_their_declared_order_changes_no_game(monkeypatch, seed):
    series, rng = Series("random" if seed == 3 else "careful"), random.Random(seed)
    usual, in_order = play_one(series, str(seed)), Schedule._sorted
    monkeypatch.setattr(Schedule, "_sorted", lambda self, slots: in_order(self, rng.sample(slots, len(slots))))
    shuffled = play_one(series, str(seed))
    assert (shuffled.days, shuffled.cause, shuffled.mattered["event"]) == (
        usual.days,
        usual.cause,
        usual.mattered["event"],
    )


def test_damage_with_a_mods_own_cause_is_a_defeat_by_that_cause(mod):
    game = meadow(mod)
    hurt(the_party(), 99, "plague")
    game.settle()
    assert (resource(Ending).cause, resource(Ending).text) == ("plague", "The last hero has fallen to the plague.")


def test_a_monster_that_something_else_kills_leaves_its_loot(mod):
    game = meadow(mod)
    hurt(put_monster("boar", EAST), 99, "lightning")
    game.settle()
    assert (monsters(), stores().supplies) == ({}, 52)


def test_beacons_stand_inside_a_mods_wall_or_the_run_is_refused(mod):
    def walled(radius):
        start = LayTiles((), landmarks=Landmarks(HexPos(0, 0)))
        return Game(
            1,
            [
                mod(MEADOW + "beacons = { nearest = 8, furthest = 10 }"),
                mod(WALL.format(radius), "wall/plugin.py").parent,
            ],
            setup=[start],
        )

    walled(22)
    assert [pos.distance(resource(Home).pos) < 22 for pos, _ in beacons()] == [True] * 3
    with pytest.raises(UserError, match="too little connected ground"):
        walled(4)


@pytest.mark.parametrize("seed", range(10))
def test_under_new_rules_every_beacon_of_a_run_can_still_be_reached(seed):
    Game.load(Game(seed).save(), ["archipelago"])
    assert len({pos for pos, _ in beacons()}) == 3
    for pos, _ in beacons():
        assert move_cost_at(pos) and pos.distance(here()) > 6
        assert find_path(here(), pos, StepCost.of(the_party()))


def test_new_colours_move_no_beacon(mod):
    save, before = Game(3).save(), beacons()
    Game.load(save, [mod('terrain.grass.color = "#123"')])
    assert beacons() == before


@pytest.mark.parametrize("depth", [33, 120])
def test_a_deep_u_of_grass_in_a_finite_world_plays(mod, depth):
    hexes = [HexPos(q, r) for q in (0, 4) for r in range(depth + 1)] + [HexPos(q, depth) for q in (1, 2, 3)]
    drawn = LayTiles(tuple((pos, "grass") for pos in hexes), landmarks=Landmarks(hexes[0], (("beacon", HexPos(4, 0)),)))
    game = Game(1, [mod('generation.beyond_map = "nothing"')], setup=[drawn])
    game.play(WalkTo(HexPos(0, 2)))
    assert (here(), beacons()[0][0]) == (HexPos(0, 2), HexPos(4, 0))


def test_a_storm_from_an_event_shortens_sight_hurts_and_drifts_on(mod):
    vane = "event.vane.weight = 1000000\nstorms.chance = 0"
    game = Game(1, [mod(MEADOW), "storms", mod(vane, "vane.toml")])
    game.play(WalkTo(put_site("ruin", EAST)))
    assert describe(options()[0].choice.success) == ["+8 gold", "a storm gathers"]
    game.play(Choose(".strip"), Choose("leave"))
    assert resource(Fog).in_view == set(here().spiral(2))
    game = Game.load(game.save(), ["storms"])
    game.play(EndDay(), EndDay(), EndDay())
    ((_, (pos, _)),) = esper.get_components(HexPos, game.mod("storms").Storm)
    assert (health(), pos.distance(here()), resource(Fog).in_view) == ([8] * 3, 3, set(here().spiral(4)))
    assert len((ASSETS / "mods" / "storms/plugin.py").read_text().splitlines()) < 90


def test_simulate_counts_a_mods_own_things_and_defeats(hexfarer, mod):
    wild = mod("storms = { chance = 1, radius = 6, damage = 5 }")
    report = json.loads(hexfarer("simulate", "--games", 2, "--mod", "storms", "--mod", wild, "--json").out)
    assert (report["defeats"], report["mattered"]["weather"]["storm"]["games"]) == ({"storm": 2}, 2)


@pytest.mark.parametrize(
    ("counted", "told"), [("None", "won"), ('[("luck", 7)]', "luck"), ('("weather", "storm")', "plugin.py, line 2")]
)
def test_a_tally_may_count_nothing_or_numbers_and_a_wrong_one_is_named(hexfarer, mod, counted, told):
    code = f"from components import TurnEnded\ndef build(app): app.add_tally(TurnEnded, lambda event: {counted})"
    result = hexfarer("simulate", "--games", 1, "--bot", "random", "--mod", mod(code, "m/plugin.py").parent)
    assert told in result.out + result.err


def test_a_run_on_a_drawn_map_without_a_start_begins_on_that_map():
    middle = HexPos(0, 0)
    Game(1, setup=[LayTiles(tuple((pos, "forest") for pos in middle.spiral(2)), ((middle, Site("village")),))])
    assert (here().distance(middle), has_resource(Encounter)) == (1, False)


def test_a_run_goes_on_without_the_mod_whose_effect_its_event_uses(mod):
    game = Game(1, [mod(MEADOW), "storms", mod("event.vane.weight = 1000000", "vane.toml")])
    game.play(WalkTo(put_site("ruin", EAST)))
    Game.load(game.save()).play(Choose(".strip"), Choose("leave"), EndDay())
    assert (stores().gold, health()) == (13, [10] * 3)
