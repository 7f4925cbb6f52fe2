"""A run of release 0.1.0 or 0.2.0 goes on as a chain of legs. Rare cases are made by editing a copy of a fixture."""

import json
import re
from pathlib import Path

import esper
import numpy as np
import pytest

from components import Coat, Ending, Fog, HexPos, Marker
from components.expedition import (
    BeaconRule,
    BlightRule,
    BoonRule,
    Choose,
    DayRule,
    DifficultyRule,
    Encounter,
    EndDay,
    Guardian,
    LegRule,
    MonsterRule,
    SeedRule,
    Today,
)
from game import Game
from systems import Tiles, has_resource, resource, rules, terrain_at
from systems.actors import rule_of
from systems.expedition import beacons, days_until_blight, here, is_blighted, monsters, next_beacon, stores, veins
from tests.support.marks import slow_after
from tests.support.run_state import party_state
from tests.support.saves import OldSave, reloading_rules

HERE = Path(__file__).parent
UNFINISHED = [
    *(f"0.1.0/{name}" for name in ("road", "fight", "site", "seasons")),
    *(f"0.2.0/{name}" for name in ("road", "fight", "night", "site", "boon", "map", "storms")),
]


def clocks_shown(save_name):
    """Returns the days that the old release showed on each unlit beacon's clock."""
    release, name = save_name.split("/")
    rows = json.loads((HERE / f"release-{release}/facts.json").read_text())[name]["run"]["beacons"]
    if release == "0.1.0":
        return {HexPos(q, r): days for q, r, lit, days in rows if not lit}
    return {HexPos(*pos): days for pos, lit, days in rows if not lit}


@pytest.mark.slow
@pytest.mark.parametrize("save_name", UNFINISHED)
def test_the_beacon_with_the_shortest_clock_comes_first_and_its_vein_arrives_on_that_day(released_save, save_name):
    game = Game.load(released_save(save_name))
    clocks = clocks_shown(save_name)
    unlit = [pos for pos, beacon in beacons() if not beacon.lit]
    are_lit = [beacon.lit for _, beacon in beacons()]
    assert [clocks[pos] for pos in unlit] == sorted(clocks.values())
    assert [beacon.number for _, beacon in beacons()] == list(range(party_state().legs))
    assert are_lit == sorted(are_lit, reverse=True)
    assert days_until_blight(unlit[0]) == clocks[unlit[0]]

    # Nothing but the vein may end this run, and the land must not change under it.
    harmless_blight = rules().document["blight"] | {"damage": 0}
    game.play(reloading_rules(change={}, blight=harmless_blight))
    if has_resource(Encounter):
        game.play(Choose("leave"))
    for _ in range(clocks[unlit[0]]):
        assert not has_resource(Ending)
        stores().supplies = 9
        for monster in monsters():
            esper.delete_entity(monster, immediate=True)
        game.play(EndDay())
    assert resource(Ending).cause == "blight"


@pytest.mark.parametrize("save_name", slow_after(1, [*UNFINISHED, "0.2.0/finished"]))
def test_the_same_hexes_are_blighted_and_the_land_stays_as_it_was(released_save, save_name):
    old = OldSave(save_name)
    positions = old.positions()
    stained = {positions[tile] for tile, coat in old.components("coat").items() if coat["strength"]}
    terrains = old.terrains()

    Game.load(released_save(save_name))
    of_veins = {pos for vein in veins().values() for pos in vein.behind}
    assert set(filter(is_blighted, terrains)) == stained | (of_veins & terrains.keys())
    assert [coat for _, coat in esper.get_component(Coat) if coat.strength] == []
    assert resource(Fog).stays_lifted
    assert resource(Fog).in_view == resource(Fog).known
    assert {pos: terrain_at(pos) for pos in terrains} == terrains


@pytest.mark.slow
def test_a_used_site_keeps_its_pennant(released_save):
    old = OldSave("0.2.0/storms")
    pennants = [tile for tile, coat in old.components("coat").items() if not coat["strength"]]
    Game.load(released_save("0.2.0/storms"))
    assert pennants
    assert sorted(tile for tile, _ in esper.get_component(Coat)) == sorted(pennants)


def test_a_won_run_has_no_blight_left(released_save):
    Game.load(released_save("0.1.0/finished"))
    assert not any(map(is_blighted, resource(Tiles).at))
    assert veins() == {}
    assert [coat for _, coat in esper.get_component(Coat) if coat.strength] == []


@pytest.mark.slow
@pytest.mark.parametrize("save_name", ["0.2.0/night", "0.2.0/boon", "0.1.0/road", "0.1.0/fight"])
def test_the_first_beacon_has_one_guardian_whether_it_was_known_or_not(released_save, save_name):
    Game.load(released_save(save_name))
    posts = [pos for _, (pos, _) in esper.get_components(HexPos, Guardian)]
    assert posts.count(next_beacon()) == 1
    assert sum(pos.distance(next_beacon()) <= 3 for pos in posts) == 1


def night_with_its_guardian_slain():
    old = OldSave("0.2.0/night")
    (warden,) = (entity for entity, kind in old.components("kind").items() if kind["id"] == "warden")
    old.remove_entity(warden)
    return old


@pytest.mark.slow
def test_a_guardian_that_was_slain_does_not_return(tmp_path):
    Game.load(night_with_its_guardian_slain().write(tmp_path))
    assert next_beacon() not in monsters().values()


@pytest.mark.slow
@pytest.mark.parametrize(("rite", "lit"), [("pyre", 0), (None, 1)])
def test_a_party_that_stood_on_its_beacon_goes_on_from_there(tmp_path, rite, lit):
    old = night_with_its_guardian_slain()
    (party,) = old.components("party")
    (place,) = (value for value, owners in old.state["components"] if "hex" in value and party in owners)
    place["hex"] = [17, -7]
    first_beacon = next(iter(old.components("beacon").values()))
    first_beacon["rite"] = rite
    game = Game.load(old.write(tmp_path))
    assert here() == HexPos(17, -7)
    assert sum(beacon.lit for _, beacon in beacons()) == lit
    assert [vein.target for vein in veins().values()].count(next_beacon()) == 1
    if rite:
        assert days_until_blight(here()) == clocks_shown("0.2.0/night")[here()]
        game.play_bot("careful", most=6)
        assert beacons()[0][1].lit


def test_a_living_root_is_a_plain_monster_and_a_torn_one_is_gone(tmp_path):
    old = OldSave("0.2.0/road")
    torn = old.state["next_entity"]
    old.state["next_entity"] += 1
    old.state["entities"] = np.append(old.state["entities"], torn)
    old.state["components"].append([{"hex": [20, -18]}, [torn]])
    old.add_component(torn, "root", wakes=900)
    living = min(old.components("root"))
    old.components("marker")[living]["prop"] = "root_awake"
    old.add_component(living, "winded")
    game = Game.load(old.write(tmp_path))
    assert game.notes == []
    assert not esper.entity_exists(torn)
    assert esper.component_for_entity(living, Marker) == Marker("root")
    assert "set back" not in rule_of(living).text


def test_queued_commands_are_carried_out_or_dropped(tmp_path):
    old = OldSave("0.2.0/road")
    old.data["queued"] = [
        {"type": "hurry", "fields": {}},
        {"type": "take_seed", "fields": {"seed": "pass", "instead_of": "crag"}},
        {"type": "plant", "fields": {"seed": "hill", "pos": {"hex": [8, 0]}, "sure": {"tuple": []}}},
        {"type": "walk_to", "fields": {"goal": {"hex": [7, -1]}, "focus": 1}},
        {"type": "end_day", "fields": {}},
    ]
    game = Game.load(old.write(tmp_path))
    assert game.notes == []
    assert here() == HexPos(7, -1)
    assert resource(Today).day == 6
    assert stores().seeds == ["crag", "hill", "ember", "crag", "pass"]


def test_the_rules_gain_what_a_leg_needs(released_save):
    Game.load(released_save("0.2.0/road"))
    leg = rules().table(LegRule)
    assert leg.village_site == "village"
    assert leg.groups == 0
    assert leg.groups_added == 0
    assert rules().table(BlightRule).prop == "root_awake"
    assert rules().entries(SeedRule)["ember"].burns_back == 3
    assert rules().entries(BoonRule)["deep_pouch"].gain.seeds == 1
    leads = [rules().entries(DifficultyRule)[level].lead for level in ("easy", "normal", "hard")]
    assert leads == sorted(set(leads))


@pytest.mark.slow
@pytest.mark.parametrize("mods", [[], ["harsh"]])
def test_a_key_that_was_left_out_keeps_its_old_default_even_under_one_more_mod(tmp_path, mods):
    old = OldSave("0.2.0/road")
    for day in old.copies_of_table("day"):
        del day["eats"]
    for beacon_rule in old.copies_of_table("beacons"):
        del beacon_rule["nearest"]
    for difficulties in old.copies_of_table("difficulty"):
        del difficulties["easy"]["monsters"]
    for monster_rules in old.copies_of_table("monster"):
        del monster_rules["wolf"]["attack"]
    Game.load(old.write(tmp_path), mods)
    assert rules().table(DayRule).eats == 1
    assert rules().table(BeaconRule).nearest == 20
    assert rules().entries(DifficultyRule)["easy"].monsters == 0.012
    assert rules().entries(MonsterRule)["wolf"].attack == 3


def test_a_saves_own_rules_keep_a_tag_with_a_comma(tmp_path):
    old = OldSave("0.2.0/road")
    for terrains in old.copies_of_table("terrain"):
        terrains["grass"]["tags"].append("land, open")
    # One more mod makes the game merge the save's rules files again.
    Game.load(old.write(tmp_path), ["harsh"])
    assert rules().terrain["grass"].tags[-1] == "land, open"


@pytest.mark.parametrize("save_name", ["0.1.0/fight", "0.2.0/fight"])
def test_an_old_saves_rules_have_every_icon_that_the_interface_draws(released_save, save_name):
    source = "".join(path.read_text("utf-8") for path in (HERE.parents[2] / "systems").rglob("*.py"))
    drawn = set(re.findall(r'"(icon_[a-z]+|pointer)"', source))
    Game.load(released_save(save_name))
    assert {"icon_skull", "pointer"} <= drawn <= rules().prop.keys()


@pytest.mark.slow
def test_the_same_rules_begin_a_new_run(released_save):
    game = Game.load(released_save("0.2.0/road"))
    game.new_game_with_same_rules("expedition", game.setup_commands(), {}, "7")
    assert days_until_blight(next_beacon())
