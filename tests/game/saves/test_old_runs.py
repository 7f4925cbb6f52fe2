"""A run of release 0.1.0 or 0.2.0 goes on as a chain of legs. Rare cases are made by editing a copy of a fixture."""

import gzip
import json
import re
from base64 import b64decode, b64encode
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
from components.expedition.entries import HintRule
from components.messages import ReloadRules
from game import Game
from game.saves.migrations import from_version_1
from game.saves.migrations.from_version_2 import fields_by_entity, hexes_by_entity, remove_entity
from game.saves.packing import pack, unpack
from game.saves.save_file import read_save
from systems import has_resource, resource, rules, terrain_at
from systems.actors import rule_of
from systems.core.tiles import Tiles
from systems.expedition import beacons, days_until_blight, here, is_blighted, monsters, next_beacon, stores, veins
from systems.expedition.expedition_plugin import ENTRIES, TABLES
from systems.expedition.rules.queries import party_state
from tests.support.marks import slow_after

HERE = Path(__file__).parent
UNFINISHED = [
    *(f"0.1.0/{name}" for name in ("road", "fight", "site", "seasons")),
    *(f"0.2.0/{name}" for name in ("road", "fight", "night", "site", "boon", "map", "storms")),
]
EVERY_SAVE = sorted(
    f"{path.parent.name.removeprefix('release-')}/{path.name.removesuffix('.json.gz')}"
    for path in HERE.glob("release-*/*.json.gz")
)


def save_bytes(fixture):
    return gzip.decompress((HERE / f"release-{fixture}.json.gz").read_bytes())


def version_2_data(fixture):
    outer = json.loads(save_bytes(fixture))
    if outer["version"] == 2:
        return unpack(b64decode(outer["game"]))
    data = from_version_1.read(outer)
    from_version_1.upgrade(data)
    return data


def clocks_shown(fixture):
    """Returns the days that the old release showed on each unlit beacon's clock."""
    release, name = fixture.split("/")
    rows = json.loads((HERE / f"release-{release}/facts.json").read_text())[name]["run"]["beacons"]
    if release == "0.1.0":
        return {HexPos(q, r): days for q, r, lit, days in rows if not lit}
    return {HexPos(*pos): days for pos, lit, days in rows if not lit}


@pytest.fixture
def released_save(mod):
    return lambda fixture: mod(save_bytes(fixture), "released.json")


@pytest.fixture
def write_version_2(mod):
    """Writes data as a save of version 2."""

    def write(data):
        outer = {"format": "hexfarer-save", "version": 2, "game": b64encode(pack(data)).decode()}
        return mod(json.dumps(outer), "edited.json")

    return write


def add_component(data, entity, name, **fields):
    data["state"]["components"].append([{"type": name, "fields": fields}, [entity]])


def base_rules_file(data, table):
    return next(sheet for sheet in data["mods"][0]["sheets"] if table in sheet)


@pytest.mark.slow
@pytest.mark.parametrize("fixture", UNFINISHED)
def test_the_beacon_with_the_shortest_clock_comes_first_and_its_vein_arrives_on_that_day(released_save, fixture):
    game = Game.load(released_save(fixture))
    clocks = clocks_shown(fixture)
    unlit = [pos for pos, beacon in beacons() if not beacon.lit]
    assert [clocks[pos] for pos in unlit] == sorted(clocks.values())
    assert [beacon.number for _, beacon in beacons()] == list(range(party_state().legs))
    assert [beacon.lit for _, beacon in beacons()] == sorted((beacon.lit for _, beacon in beacons()), reverse=True)
    assert days_until_blight(unlit[0]) == clocks[unlit[0]]

    # Nothing but the vein may end this run, and the land must not change under it.
    calm = rules().document | {"change": {}, "blight": rules().document["blight"] | {"damage": 0}}
    game.play(ReloadRules(calm), *[Choose("leave")] * has_resource(Encounter))
    for _ in range(clocks[unlit[0]]):
        assert not has_resource(Ending)
        stores().supplies = 9
        for monster in monsters():
            esper.delete_entity(monster, immediate=True)
        game.play(EndDay())
    assert resource(Ending).cause == "blight"


@pytest.mark.parametrize("fixture", slow_after(1, [*UNFINISHED, "0.2.0/finished"]))
def test_the_same_hexes_are_blighted_and_the_land_stays_as_it_was(released_save, fixture):
    data = version_2_data(fixture)
    tiles = data["state"]["tiles"]
    hexes = {entity: HexPos(*pos) for entity, pos in hexes_by_entity(data).items()}
    stained = {hexes[tile] for tile, coat in fields_by_entity(data, "coat").items() if coat["strength"]}
    terrains = {
        hexes[tile]: tiles["terrains"][number] for tile, number in zip(tiles["entity"], tiles["terrain"], strict=True)
    }

    Game.load(released_save(fixture))
    of_veins = {pos for vein in veins().values() for pos in vein.behind}
    assert set(filter(is_blighted, terrains)) == stained | (of_veins & terrains.keys())
    assert [coat for _, coat in esper.get_component(Coat) if coat.strength] == []
    assert resource(Fog).stays_lifted
    assert resource(Fog).in_view == resource(Fog).known
    assert {pos: terrain_at(pos) for pos in terrains} == terrains


@pytest.mark.slow
def test_a_used_site_keeps_its_pennant(released_save):
    data = version_2_data("0.2.0/storms")
    pennants = [tile for tile, coat in fields_by_entity(data, "coat").items() if not coat["strength"]]
    Game.load(released_save("0.2.0/storms"))
    assert pennants
    assert sorted(tile for tile, _ in esper.get_component(Coat)) == sorted(pennants)


def test_a_won_run_has_no_blight_left(released_save):
    Game.load(released_save("0.1.0/finished"))
    assert not any(map(is_blighted, resource(Tiles).at))
    assert veins() == {}
    assert [coat for _, coat in esper.get_component(Coat) if coat.strength] == []


@pytest.mark.slow
@pytest.mark.parametrize("fixture", ["0.2.0/night", "0.2.0/boon", "0.1.0/road", "0.1.0/fight"])
def test_the_first_beacon_has_one_guardian_whether_it_was_known_or_not(released_save, fixture):
    Game.load(released_save(fixture))
    posts = [pos for _, (pos, _) in esper.get_components(HexPos, Guardian)]
    assert posts.count(next_beacon()) == 1
    assert sum(pos.distance(next_beacon()) <= 3 for pos in posts) == 1


def night_with_its_guardian_slain():
    data = version_2_data("0.2.0/night")
    (warden,) = (entity for entity, kind in fields_by_entity(data, "kind").items() if kind["id"] == "warden")
    remove_entity(data, warden)
    return data


@pytest.mark.slow
def test_a_guardian_that_was_slain_does_not_return(write_version_2):
    Game.load(write_version_2(night_with_its_guardian_slain()))
    assert next_beacon() not in monsters().values()


@pytest.mark.slow
@pytest.mark.parametrize(("rite", "lit"), [("pyre", 0), (None, 1)])
def test_a_party_that_stood_on_its_beacon_goes_on_from_there(write_version_2, rite, lit):
    data = night_with_its_guardian_slain()
    (party,) = fields_by_entity(data, "party")
    (place,) = (value for value, owners in data["state"]["components"] if "hex" in value and party in owners)
    place["hex"] = [17, -7]
    next(iter(fields_by_entity(data, "beacon").values()))["rite"] = rite
    game = Game.load(write_version_2(data))
    assert (here(), sum(beacon.lit for _, beacon in beacons())) == (HexPos(17, -7), lit)
    assert [vein.target for vein in veins().values()].count(next_beacon()) == 1
    if rite:
        assert days_until_blight(here()) == clocks_shown("0.2.0/night")[here()]
        game.play_bot("careful", most=6)
        assert beacons()[0][1].lit


def test_a_living_root_is_a_plain_monster_and_a_torn_one_is_gone(write_version_2):
    data = version_2_data("0.2.0/road")
    torn = data["state"]["next_entity"]
    data["state"]["next_entity"] += 1
    data["state"]["entities"] = np.append(data["state"]["entities"], torn)
    data["state"]["components"].append([{"hex": [20, -18]}, [torn]])
    add_component(data, torn, "root", wakes=900)
    living = min(fields_by_entity(data, "root"))
    fields_by_entity(data, "marker")[living]["prop"] = "root_awake"
    add_component(data, living, "winded")
    game = Game.load(write_version_2(data))
    assert (game.notes, esper.entity_exists(torn)) == ([], False)
    assert esper.component_for_entity(living, Marker) == Marker("root")
    assert "set back" not in rule_of(living).text


def test_queued_commands_are_carried_out_or_dropped(write_version_2):
    data = version_2_data("0.2.0/road")
    data["queued"] = [
        {"type": "hurry", "fields": {}},
        {"type": "take_seed", "fields": {"seed": "pass", "instead_of": "crag"}},
        {"type": "plant", "fields": {"seed": "hill", "pos": {"hex": [8, 0]}, "sure": {"tuple": []}}},
        {"type": "walk_to", "fields": {"goal": {"hex": [7, -1]}, "focus": 1}},
        {"type": "end_day", "fields": {}},
    ]
    game = Game.load(write_version_2(data))
    assert (game.notes, here(), resource(Today).day) == ([], HexPos(7, -1), 6)
    assert stores().seeds == ["crag", "hill", "ember", "crag", "pass"]


@pytest.mark.parametrize("fixture", EVERY_SAVE)
def test_no_copy_of_the_rules_has_a_deleted_key(released_save, fixture):
    save = read_save(released_save(fixture))
    sheets = [sheet for stored in save.mods for sheet in stored.sheets]
    for document in (save.state.rules, save.state.retired, save.log.origin.rules, *sheets):
        for name, model in TABLES.items():
            assert document.get(name, {}).keys() <= model.model_fields.keys()
        for name in ("difficulty", "rite"):
            assert all(entry.keys() <= ENTRIES[name].model_fields.keys() for entry in document.get(name, {}).values())
        assert document.get("hint", {}) == {}
        assert not re.search(r'"seeds": [23]', json.dumps(document))


def test_the_rules_gain_what_a_leg_needs(released_save):
    Game.load(released_save("0.2.0/road"))
    leg = rules().table(LegRule)
    assert (leg.village_site, leg.groups, leg.groups_added) == ("village", 0, 0)
    assert rules().table(BlightRule).prop == "root_awake"
    assert rules().entries(SeedRule)["ember"].burns_back == 3
    assert rules().entries(BoonRule)["deep_pouch"].gain.seeds == 1
    leads = [rules().entries(DifficultyRule)[level].lead for level in ("easy", "normal", "hard")]
    assert leads == sorted(set(leads))


@pytest.mark.slow
@pytest.mark.parametrize("mods", [[], ["harsh"]])
def test_a_key_that_was_left_out_keeps_its_old_default_even_under_one_more_mod(write_version_2, mods):
    data = version_2_data("0.2.0/road")
    for document in (data["state"]["rules"], base_rules_file(data, "day")):
        del document["day"]["eats"], document["beacons"]["nearest"], document["difficulty"]["easy"]["monsters"]
    for document in (data["state"]["rules"], base_rules_file(data, "monster")):
        del document["monster"]["wolf"]["attack"]
    Game.load(write_version_2(data), mods)
    assert (rules().table(DayRule).eats, rules().table(BeaconRule).nearest) == (1, 20)
    assert rules().entries(DifficultyRule)["easy"].monsters == 0.012
    assert rules().entries(MonsterRule)["wolf"].attack == 3


def test_a_stored_mod_loses_the_deleted_keys_and_keeps_its_own(write_version_2):
    data = version_2_data("0.2.0/road")
    sheet = {
        "blight": {"speed": 2},
        "leg": {"greaves": 2},
        "class": {"climber": {"movement": "swift"}},
        "hint": {"dig": {"when": "root", "text": "Dig."}, "rest": {"when": "tired", "text": "Rest."}},
    }
    data["mods"].append({"id": "own", "name": "own", "sheets": [sheet]})
    merged = data["state"]["rules"]
    merged["leg"] = dict(sheet["leg"])
    merged["class"]["climber"]["movement"] = "swift"
    merged["hint"].update(sheet["hint"])
    path = write_version_2(data)
    assert read_save(path).mods[1].sheets[0]["blight"] == {}
    game = Game.load(path)
    assert game.notes == ['The mod "own" is not loaded. Its rules stay as they were saved.']
    assert list(rules().entries(HintRule)) == ["rest"]
    assert rules().document["@leg"] == {"greaves": 2}
    assert rules().document["class"]["climber"]["@movement"] == "swift"


@pytest.mark.slow
def test_the_same_rules_begin_a_new_run(released_save):
    game = Game.load(released_save("0.2.0/road"))
    game.new_game_with_same_rules("expedition", game.setup_commands(), {}, "7")
    assert days_until_blight(next_beacon())
