"""Saves of release 0.1.0 must open whole. Never regenerate them. facts.json has what that release saw."""

import gzip
import json
import re
import shutil
from dataclasses import fields, is_dataclass
from pathlib import Path
from zlib import crc32

import esper
import pytest

from components import Ending, Fog, Health, HexPos, Landmarks, PassTurn, River, Site, States
from components.actors import Faction, Hunting, Kind, Mover
from components.expedition import AllStrike, Encounter, EndDay, Plant, Today
from components.expedition.run_state import Roused
from components.sandbox import Redo, Undo
from components.saving import saved_names
from game import Game
from game.bots import new_bot
from game.cli.replay_command import replay
from game.mods.loading import load_mods
from game.saves.migrations import from_version_1
from game.saves.save_file import read_save
from game.saves.saved_rules import decoder_for
from game.toml_files import load_settings
from systems import has_resource, resource, rules, terrain_at, try_resource
from systems.actors import actions_of, heal, hurt, step_cost
from systems.core.tiles import Tiles
from systems.expedition import beacons, here, heroes, monsters, options, stores, the_party
from systems.expedition.rules.queries import gear, party_mover, party_state
from tests.support.facts import load_as_saved
from tests.support.marks import slow_after

RELEASE = Path(__file__).parent / "release-0.1.0"
FACTS = json.loads((RELEASE / "facts.json").read_text())


@pytest.fixture
def released_save(mod):
    return lambda name: mod(gzip.decompress((RELEASE / f"{name}.json.gz").read_bytes()), f"{name}.json")


def land_checksum():
    rows = []
    for pos, tile in sorted(resource(Tiles).at.items()):
        site, river = esper.try_component(tile, Site), esper.try_component(tile, River)
        rows.append((*pos, terrain_at(pos), site and site.id, river and river.outflow))
    return [len(rows), crc32(repr(rows).encode())]


def kind_of(entity):
    return esper.component_for_entity(entity, Kind).id


def health_of(entity):
    return esper.component_for_entity(entity, Health).current


def run_facts():
    ending = try_resource(Ending)
    return {
        "day": resource(Today).day,
        "pos": list(here()),
        "movement": party_mover().points,
        "walked": len(party_state().trail),
        "heroes": [[kind_of(hero), health_of(hero)] for hero in heroes()],
        "stores": [stores().supplies, stores().gold, stores().focus, gear(), stores().seeds],
        "known": len(resource(Fog).known),
        "beacons": [[*pos, beacon.lit] for pos, beacon in beacons()],
        "monsters": [
            [kind_of(monster), *pos, health_of(monster), esper.has_component(monster, Hunting)]
            for monster, pos in monsters().items()
        ],
        "options": [option.key for option in options()] if has_resource(Encounter) else None,
        "ending": [ending.cause, ending.score] if ending else None,
    }


def play_to_an_end(game):
    bot = new_bot("careful")
    for _ in range(1000):
        if not has_resource(Ending):
            game.play(bot())
    assert has_resource(Ending)


@pytest.mark.parametrize("name", slow_after(1, ["finished", "road", "fight", "site", "seasons"]))
def test_a_run_opens_whole_plays_to_an_end_and_replays_from_there(released_save, name):
    path, mods = released_save(name), [RELEASE / "mods/seasons"] * (name == "seasons")
    before = path.read_bytes()
    game = load_as_saved(path, mods)
    # A fight is on the map now, with no panel.
    facts = FACTS[name]["run"] | ({"options": None} if name == "fight" else {})
    # test_old_runs.py checks the clocks.
    facts["beacons"] = [[q, r, lit] for q, r, lit, _ in facts["beacons"]]
    assert (game.notes, land_checksum(), run_facts()) == ([], FACTS[name]["land"], facts)
    if mods:
        assert resource(game.mod("seasons").Calendar).turn == FACTS[name]["turn"]
    game = Game.load(game.save(), mods)
    assert (game.notes, run_facts()) == ([], facts)
    game = Game.load(path, mods)
    assert game.notes == []
    play_to_an_end(game)
    assert replay(game.save(), mods)[1] == []
    assert path.read_bytes() == before


@pytest.mark.slow
def test_a_run_with_gear_and_a_monster_upon_it_opens_and_plays_to_an_end(released_save):
    game = Game.load(released_save("ambush"))
    found = run_facts()
    assert (game.notes, found["day"], has_resource(Encounter), found["stores"][3]) == ([], 6, False, ["waterskin"])
    assert [kind for kind, q, r, *_ in found["monsters"] if here().distance(HexPos(q, r)) == 1] == ["wolf"]
    assert [health for _, health in found["heroes"]] == [9, 8, 3]
    play_to_an_end(game)


def test_a_run_in_mid_fight_resumes_with_todays_actions(released_save):
    game = Game.load(released_save("fight"))
    wolf, pos = next(iter(monsters().items()))
    assert (actions_of(heroes()[0])[0], actions_of(wolf), health_of(wolf)) == ("shove", ["bolt", "pack"], 1)
    game.play(AllStrike(pos, 3))
    assert wolf not in monsters()


def test_a_monster_that_an_event_had_roused_steps_beside_the_party_and_its_victory_is_still_paid(released_save):
    game = Game.load(released_save("roused"))
    ((monster, _),) = esper.get_component(Roused)
    assert (game.notes, monsters()[monster].distance(here()), health_of(monster)) == ([], 1, 2)
    gold = stores().gold
    hurt(monster, 99, "heroes")
    game.settle()
    assert (resource(Encounter).report[-1], stores().gold > gold + 2) == ("The lair is cleared.", True)


def test_a_run_goes_on_planting_and_has_no_rites(released_save):
    game = Game.load(released_save("fight"))
    for monster in monsters():
        esper.delete_entity(monster, immediate=True)
    assert [beacon.rite for _, beacon in beacons()] == [None] * 3
    lake = here() - HexPos(2, 0)
    stores().seeds = ["moat"]
    game.play(EndDay(), Plant("moat", lake))
    assert (terrain_at(lake), step_cost(the_party(), lake)) == ("shallows", 6)


@pytest.mark.slow
def test_a_run_of_the_release_can_still_be_won_by_a_party_that_stays_fed_and_well(released_save):
    """The test feeds the party, since no bot minds food. The bot blocks no veins, so a win shows that time suffices."""
    endings = []
    for name in ("road", "site", "fight", "ambush"):
        game = Game.load(released_save(name))
        bot = new_bot("beeline")
        for _ in range(1000):
            if not has_resource(Ending):
                stores().supplies = 9
                heal(the_party(), 9)
                game.play(bot())
        endings.append(resource(Ending).cause)
    assert "won" in endings


def test_a_sandbox_keeps_its_paint_sites_marks_and_every_undo_and_redo(released_save):
    facts, game = FACTS["sandbox"], Game.load(Game.load(released_save("sandbox")).save())
    marks = resource(Landmarks)
    assert (game.notes, land_checksum()) == ([], facts["land"])
    assert (list(marks.start), list(map(list, marks.of("beacon")))) == (facts["start"], facts["beacons"])
    assert [game.play(Redo()) or land_checksum() for _ in facts["redone"]] == facts["redone"]
    assert [game.play(Undo()) or land_checksum() for _ in facts["undone"]] == facts["undone"]


def test_a_sandbox_regrows_under_new_rules_as_it_would_have(released_save):
    Game.load(released_save("sandbox"), ["volcanic", "archipelago"])
    assert land_checksum() == FACTS["sandbox"]["regrown"]


def test_a_wildfire_burns_on(released_save):
    game = Game.load(released_save("wildfire"), [RELEASE / "mods/wildfire"])
    assert (game.notes, land_checksum()) == ([], FACTS["wildfire"]["land"])
    game.play(*[PassTurn()] * 4)
    assert land_checksum() == FACTS["wildfire"]["later"]


@pytest.mark.slow
@pytest.mark.parametrize("mods", [[], ["seasons"]])
def test_a_winter_thaws_on_its_day_with_todays_seasons_or_with_none(released_save, mods):
    released = load_as_saved(released_save("seasons"), [RELEASE / "mods/seasons"])
    game = load_as_saved(released_save("seasons"), mods)
    assert land_checksum() == FACTS["seasons"]["land"]
    frozen = [pos for pos in resource(Tiles).at if terrain_at(pos) in ("frost", "ice")]
    assert len(frozen) > 20

    def days(game):
        game.activate()
        stores().supplies = 50
        for _ in range(5):
            for monster in monsters():
                esper.delete_entity(monster, immediate=True)
            game.play(EndDay())
            yield [terrain_at(pos) for pos in frozen]

    thaw = list(days(game))
    assert thaw == list(days(released))
    assert set(thaw[0]) <= {"frost", "ice"}
    assert set(thaw[-1]) <= {"grass", "shallows"}


def test_a_wildfire_burns_out_on_time_under_todays_rules(released_save, mod):
    game = Game.load(released_save("wildfire"), ["wildfire", mod("terrain.forest.flammability = 0")])
    alight = [pos for _, (pos, _) in esper.get_components(HexPos, States)]
    game.play(PassTurn())
    assert [pos for pos in alight if terrain_at(pos) == "cinders"] == [HexPos(0, 0)]
    game.play(PassTurn())
    assert ({terrain_at(pos) for pos in alight}, esper.get_component(States)) == ({"cinders"}, [])


def test_a_mods_table_or_key_whose_name_the_base_game_has_taken_stays_the_mods(released_save, mod):
    path = released_save("wildfire")
    save = json.loads(path.read_text())
    saved = save["game"]["state"]["rules"]
    saved["change"], saved["terrain"]["forest"]["on_enter"] = {"coin": {"to": "grass"}}, {"health": 3}
    save["checksum"] = crc32(json.dumps(save["game"], separators=(",", ":")).encode())
    path.write_text(json.dumps(save))
    Game.load(path)
    assert (rules().change, rules().terrain["forest"].on_enter) == ({}, None)
    code = """
    from components import Entry, Table
    class Coin(Entry):
        to: str = ""
    class Toll(Table):
        on_enter: dict[str, int] = {}
    def build(app):
        app.add_entries("change", Coin)
        app.add_keys("terrain", Toll)
    """
    own = Game.load(path, [mod(code, "own/plugin.py").parent]).mod("own")
    assert (rules().entries(own.Coin)["coin"].to, rules().change) == ("grass", {})
    assert rules().terrain["forest"].own(own.Toll).on_enter == {"health": 3}


def test_a_skirmish_keeps_its_armies_and_is_fought_out(released_save):
    game, facts = Game.load(released_save("skirmish"), ["skirmish"]), FACTS["skirmish"]
    skirmish = game.mod("skirmish")
    units = [
        [*pos, side.id, kind_of(unit), health_of(unit), mover.points > 0]
        for unit, (pos, side, mover) in sorted(esper.get_components(HexPos, Faction, Mover))
    ]
    assert (land_checksum(), units) == (facts["land"], facts["units"])
    assert list(esper.component_for_entity(resource(skirmish.Battle).chosen, HexPos)) == facts["chosen"]
    game.play(*[skirmish.EndTurn()] * 40)
    assert resource(Ending).text == "Red wins."


def test_the_settings_open_whole(home):
    home.mkdir()
    shutil.copy(RELEASE / "settings.toml", home)
    settings = load_settings()
    assert (settings.orientation, settings.volume, settings.trusted) == ("flat", 0.25, ("seasons",))
    assert settings.keys == {"camp": "K", "walk": "Click J", "undo": "Ctrl+U"}


def test_replay_says_that_a_save_is_of_an_older_version(released_save, hexfarer):
    result = hexfarer("replay", released_save("road"))
    assert (result.code, "saved by an older Hexfarer (format 1)" in result.err) == (1, True)


def test_a_damaged_save_of_version_1_is_refused(released_save, hexfarer):
    path = released_save("road")
    path.write_text(path.read_text().replace('"supplies":9', '"supplies":99'))
    assert "is damaged" in hexfarer("--load", path).err


@pytest.mark.parametrize(
    ("field", "note", "supplies"),
    [('"supplies":"17"', "converted to their new types: stores.supplies", 17), ('"food":17', "aside: stores.food", 0)],
)
def test_a_built_in_value_of_another_type_or_name_is_converted_or_named(released_save, field, note, supplies):
    path = released_save("road")
    save = json.loads(path.read_text().replace('"supplies":9,"gold":5', f'{field},"gold":5'))
    save["checksum"] = crc32(json.dumps(save["game"], separators=(",", ":")).encode())
    path.write_text(json.dumps(save))
    assert (note in Game.load(path).notes[0], run_facts()["stores"][0]) == (True, supplies)


@pytest.mark.parametrize("turn", [None, 2.5])
def test_a_loosely_annotated_value_of_a_mod_that_was_since_edited_stays(released_save, turn):
    path = released_save("seasons")
    save = json.loads(path.read_text().replace(f'{{"turn":{FACTS["seasons"]["turn"]}', f'{{"turn":{json.dumps(turn)}'))
    save["game"]["mods"][0]["code"] = "other"
    save["checksum"] = crc32(json.dumps(save["game"], separators=(",", ":")).encode())
    path.write_text(json.dumps(save))
    loadout, save = load_mods([RELEASE / "mods/seasons"]), read_save(path)
    (data,) = (data for data, _ in save.state.components if data.get("type") == "seasons.Calendar")
    assert decoder_for(save, loadout).decode(data).turn == turn


def test_the_names_in_a_save_change_only_on_purpose(released_save):
    """If this fails after a renaming, keep the old name with saved_as, or write a migration."""
    kinds = {name: kind for kind, name in load_mods().app.saved_classes.names.items() if name.islower()}
    lines = [
        " ".join([name, *(saved_names(kind)[1].get(field.name, field.name) for field in fields(kind))])
        for name, kind in sorted(kinds.items())
        if is_dataclass(kind)
    ]
    assert lines == (RELEASE.parent / "saved-names.txt").read_text().splitlines()
    for name in FACTS:
        saved = {data.get("type", "") for data, _ in read_save(released_save(name)).state.components}
        assert all(kind in kinds or "." in kind for kind in saved - {""})


@pytest.mark.parametrize(
    ("name", "checksum"),
    [("ambush", 1973872157), ("road", 4049863885), ("seasons", 3948169061), ("wildfire", 3742444240)],
)
def test_the_migration_gives_the_rules_that_it_gave_in_release_0_2_0_whatever_todays_are(released_save, name, checksum):
    game = from_version_1.read(json.loads(released_save(name).read_text()))
    from_version_1.upgrade(game)
    assert crc32(json.dumps(game["state"]["rules"]).encode()) == checksum


def test_no_migration_reads_todays_classes_or_rules():
    imported = set()
    for path in Path(from_version_1.__file__).parent.glob("*.py"):
        imported.update(re.findall(r"^(?:from|import) ((?:game|systems|components|assets)\S*)", path.read_text(), re.M))
    own = {name for name in imported if name.startswith("game.saves.migrations")}
    assert imported - own == {"game.saves.packing"}
