"""Saves of release 0.1.0 must open whole. Never regenerate them. facts.json has what that release saw."""

import json
from pathlib import Path
from zlib import crc32

import esper
import pytest

from components import Ending, Fog, HexPos, Landmarks, PassTurn, River, Site, States
from components.actors import Faction, Hunting, Mover
from components.expedition import AllStrike, Encounter, EndDay, Plant, Today
from components.sandbox import Redo, Undo
from game import Game
from systems import Tiles, current_side, has_resource, resource, rules, sides, terrain_at, try_resource
from systems.actors import actions_of, heal, hurt, step_cost
from systems.expedition import beacons, here, heroes, monsters, options, stores, the_party
from tests.support.commands import bot_named
from tests.support.facts import health_of, kind_of, load_as_saved, roused_monsters
from tests.support.marks import slow_after
from tests.support.run_state import gear, party_mover, party_state
from tests.support.saves import editing_version_1

RELEASE = Path(__file__).parent / "release-0.1.0"
FACTS = json.loads((RELEASE / "facts.json").read_text())


def land_checksum():
    """Returns the number of tiles and their checksum, in the form of this release's facts.json."""
    rows = []
    for pos, tile in sorted(resource(Tiles).at.items()):
        site = esper.try_component(tile, Site)
        river = esper.try_component(tile, River)
        site_id = site.id if site else None
        outflow = river.outflow if river else None
        rows.append((*pos, terrain_at(pos), site_id, outflow))
    return [len(rows), crc32(repr(rows).encode())]


def remove_monsters():
    for monster in monsters():
        esper.delete_entity(monster, immediate=True)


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


@pytest.mark.parametrize("name", slow_after(1, ["finished", "road", "fight", "site", "seasons"]))
def test_a_run_opens_whole_plays_to_an_end_and_replays_from_there(released_save, assert_replays, name):
    path = released_save(f"0.1.0/{name}")
    mods = [RELEASE / "mods/seasons"] if name == "seasons" else []
    before = path.read_bytes()
    expected = dict(FACTS[name]["run"])
    if name == "fight":
        # A fight is on the map now, with no panel of options.
        expected["options"] = None
    # The beacons' clocks are left out, since test_old_runs.py checks them.
    expected["beacons"] = [[q, r, lit] for q, r, lit, _ in expected["beacons"]]

    game = load_as_saved(path, mods)
    assert game.notes == []
    assert land_checksum() == FACTS[name]["land"]
    assert run_facts() == expected
    if mods:
        assert resource(game.mod("seasons").Calendar).turn == FACTS[name]["turn"]

    game = Game.load(game.save(), mods)
    assert game.notes == []
    assert run_facts() == expected

    game = Game.load(path, mods)
    assert game.notes == []
    assert game.play_bot("careful", most=1000)
    assert_replays(game.save(), mods)
    assert path.read_bytes() == before


@pytest.mark.slow
def test_a_run_with_gear_and_a_monster_upon_it_opens_and_plays_to_an_end(released_save):
    game = Game.load(released_save("0.1.0/ambush"))
    assert game.notes == []
    assert resource(Today).day == 6
    assert not has_resource(Encounter)
    assert gear() == ["waterskin"]
    assert [kind_of(monster) for monster, pos in monsters().items() if here().distance(pos) == 1] == ["wolf"]
    assert [health_of(hero) for hero in heroes()] == [9, 8, 3]
    assert game.play_bot("careful", most=1000)


def test_a_run_in_mid_fight_resumes_with_todays_actions(released_save):
    game = Game.load(released_save("0.1.0/fight"))
    wolf, pos = next(iter(monsters().items()))
    assert actions_of(heroes()[0])[0] == "shove"
    assert actions_of(wolf) == ["bolt", "pack"]
    assert health_of(wolf) == 1
    game.play(AllStrike(pos, 3))
    assert wolf not in monsters()


def test_a_monster_that_an_event_had_roused_steps_beside_the_party_and_its_victory_is_still_paid(released_save):
    game = Game.load(released_save("0.1.0/roused"))
    (monster,) = roused_monsters()
    assert game.notes == []
    assert monsters()[monster].distance(here()) == 1
    assert health_of(monster) == 2
    gold = stores().gold
    hurt(monster, 99, "heroes")
    game.settle()
    assert resource(Encounter).report[-1] == "The lair is cleared."
    assert stores().gold > gold + 2


def test_a_run_goes_on_planting_and_has_no_rites(released_save):
    game = Game.load(released_save("0.1.0/fight"))
    remove_monsters()
    assert [beacon.rite for _, beacon in beacons()] == [None] * 3
    lake = here() - HexPos(2, 0)
    stores().seeds = ["moat"]
    game.play(EndDay(), Plant("moat", lake))
    assert terrain_at(lake) == "shallows"
    assert step_cost(the_party(), lake) == 6


@pytest.mark.slow
def test_a_run_of_the_release_can_still_be_won_by_a_party_that_stays_fed_and_well(released_save):
    """The test feeds the party, since no bot minds food. The bot blocks no veins, so a win shows that time suffices."""
    endings = []
    for name in ("road", "site", "fight", "ambush"):
        game = Game.load(released_save(f"0.1.0/{name}"))
        bot = bot_named("beeline")
        for _ in range(1000):
            if not has_resource(Ending):
                stores().supplies = 9
                heal(the_party(), 9)
                game.play(bot())
        endings.append(resource(Ending).cause)
    assert "won" in endings


def test_a_sandbox_keeps_its_paint_sites_marks_and_every_undo_and_redo(released_save):
    facts = FACTS["sandbox"]
    saved_again = Game.load(released_save("0.1.0/sandbox")).save()
    game = Game.load(saved_again)
    assert game.notes == []
    assert land_checksum() == facts["land"]
    marks = resource(Landmarks)
    assert list(marks.start) == facts["start"]
    assert [list(pos) for pos in marks.of("beacon")] == facts["beacons"]
    for land in facts["redone"]:
        game.play(Redo())
        assert land_checksum() == land
    for land in facts["undone"]:
        game.play(Undo())
        assert land_checksum() == land


def test_a_sandbox_regrows_under_new_rules_as_it_would_have(released_save):
    Game.load(released_save("0.1.0/sandbox"), ["volcanic", "archipelago"])
    assert land_checksum() == FACTS["sandbox"]["regrown"]


def test_a_wildfire_burns_on(released_save):
    game = Game.load(released_save("0.1.0/wildfire"), [RELEASE / "mods/wildfire"])
    assert game.notes == []
    assert land_checksum() == FACTS["wildfire"]["land"]
    game.play(*[PassTurn()] * 4)
    assert land_checksum() == FACTS["wildfire"]["later"]


@pytest.mark.slow
@pytest.mark.parametrize("mods", [[], ["seasons"]])
def test_a_winter_thaws_on_its_day_with_todays_seasons_or_with_none(released_save, mods):
    released = load_as_saved(released_save("0.1.0/seasons"), [RELEASE / "mods/seasons"])
    game = load_as_saved(released_save("0.1.0/seasons"), mods)
    assert land_checksum() == FACTS["seasons"]["land"]
    frozen = [pos for pos in resource(Tiles).at if terrain_at(pos) in ("frost", "ice")]
    assert len(frozen) > 20

    def land_by_day(game):
        game.activate()
        stores().supplies = 50
        for _ in range(5):
            remove_monsters()
            game.play(EndDay())
            yield [terrain_at(pos) for pos in frozen]

    thaw = list(land_by_day(game))
    assert thaw == list(land_by_day(released))
    assert set(thaw[0]) <= {"frost", "ice"}
    assert set(thaw[-1]) <= {"grass", "shallows"}


def test_a_wildfire_burns_out_on_time_under_todays_rules(released_save, mod):
    game = Game.load(released_save("0.1.0/wildfire"), ["wildfire", mod("terrain.forest.flammability = 0")])
    alight = [pos for _, (pos, _) in esper.get_components(HexPos, States)]
    game.play(PassTurn())
    assert [pos for pos in alight if terrain_at(pos) == "cinders"] == [HexPos(0, 0)]
    game.play(PassTurn())
    assert {terrain_at(pos) for pos in alight} == {"cinders"}
    assert esper.get_component(States) == []


def test_a_mods_table_or_key_whose_name_the_base_game_has_taken_stays_the_mods(released_save, mod):
    path = released_save("0.1.0/wildfire")
    with editing_version_1(path) as game:
        saved_rules = game["state"]["rules"]
        saved_rules["change"] = {"coin": {"to": "grass"}}
        saved_rules["terrain"]["forest"]["on_enter"] = {"health": 3}
    Game.load(path)
    assert rules().change == {}
    assert rules().terrain["forest"].on_enter is None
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
    assert rules().entries(own.Coin)["coin"].to == "grass"
    assert rules().change == {}
    assert rules().terrain["forest"].own(own.Toll).on_enter == {"health": 3}


def test_a_skirmish_keeps_its_armies_and_is_fought_out(released_save):
    game = Game.load(released_save("0.1.0/skirmish"), ["skirmish"])
    facts = FACTS["skirmish"]
    units = [
        [*pos, side.id, kind_of(unit), health_of(unit), mover.points > 0]
        for unit, (pos, side, mover) in sorted(esper.get_components(HexPos, Faction, Mover))
    ]
    assert land_checksum() == facts["land"]
    assert units == facts["units"]
    assert [(side.id, side.bot) for side in sides()] == [("blue", None), ("red", "raider")]
    assert current_side().id == "blue"
    assert game.play_bot().text.endswith("soldier has fallen.")


def test_replay_says_that_a_save_is_of_an_older_version(released_save, hexfarer):
    result = hexfarer("replay", released_save("0.1.0/road"))
    assert result.code == 1
    assert "saved by an older Hexfarer (format 1)" in result.err


def test_a_damaged_save_of_version_1_is_refused(released_save, hexfarer):
    path = released_save("0.1.0/road")
    path.write_text(path.read_text().replace('"supplies":9', '"supplies":99'))
    assert "is damaged" in hexfarer("--load", path).err


@pytest.mark.parametrize(
    ("field", "note", "supplies"),
    [('"supplies":"17"', "converted to their new types: stores.supplies", 17), ('"food":17', "aside: stores.food", 0)],
)
def test_a_built_in_value_of_another_type_or_name_is_converted_or_named(released_save, field, note, supplies):
    path = released_save("0.1.0/road")
    with editing_version_1(path) as game:
        text = json.dumps(game, separators=(",", ":"))
        game.update(json.loads(text.replace('"supplies":9,"gold":5', f'{field},"gold":5')))
    assert note in Game.load(path).notes[0]
    assert stores().supplies == supplies
