"""The examples of the guides for extenders do what the guides say."""

import os
import runpy
import subprocess
import sys
from inspect import signature

import esper
import pytest

import components
from components import Back, Camera, Ending, Fog, Health, HexPos, Marker, PassTurn, Tick, Undo
from components.actors import ApplyEffects, Mover
from game import Game
from systems import current_side, emit, request_tiles, resource, rules, set_terrain, surface, terrain_at, tile_at
from systems.actors import moves_of, position_of, sight_of, step_cost, units_of
from tests.support.desk import Desk
from tests.support.guides import DOCS, code_blocks, follow
from tests.support.worlds import world_of


@pytest.fixture
def written(tmp_path):
    """Follows a guide to its end, and returns the folder of one of the mods that it writes."""

    def write(page, mod_name):
        list(follow(page, tmp_path))
        return tmp_path / mod_name

    return write


def python(*arguments, cwd):
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(cwd), str(DOCS.parent)]),
        "PEN_HOME": str(cwd / "home"),
    }
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("page", "mod_name"), [("extending.md", "fire"), ("view.md", "towers"), ("expedition.md", "frostbite")]
)
def test_a_guides_own_test_passes(written, tmp_path, page, mod_name):
    names = runpy.run_path(str(written(page, mod_name) / f"test_{mod_name}.py"))
    (test,) = (value for name, value in names.items() if name.startswith("test_"))
    test(*[tmp_path] * len(signature(test).parameters))


@pytest.mark.parametrize(
    "page", ["extending.md", "view.md", "actors.md", "expedition.md", "own-game.md", "two-players.md"]
)
def test_a_guides_mod_loads_without_warnings_after_each_step_of_its_code(hexfarer, tmp_path, page):
    checks = [
        hexfarer("check", "--run-code", path.parent) for path in follow(page, tmp_path) if path.name == "plugin.py"
    ]
    assert checks
    for check in checks:
        assert check.code == 0 and "Warnings" not in check.out, check


def test_plain_esper_creates_changes_and_deletes_a_tile():
    (code,) = code_blocks("extending.md", "python", "Tiles are plain esper")
    game = Game.from_picture("g", {"g": "grass"})
    names = {"esper": esper} | vars(components)
    terrains = []
    for line in code.splitlines():
        exec(line, names)
        game.settle()
        terrains.append(tile_at(HexPos(3, 0)) and terrain_at(HexPos(3, 0)))
    assert terrains == ["grass", "forest", "forest", None]


def test_the_drought_dries_only_fertile_land_far_from_water(written):
    legend = {"w": "shallows", "g": "grass", "d": "desert"}
    game = Game.from_picture("w g g g g g g", legend, [written("extending.md", "drought")])
    game.play(*[PassTurn()] * 300)
    assert game.picture(legend) == "w g g g g d d"


def test_the_ore_pass_gives_each_tile_its_own_component(written):
    folder = written("extending.md", "ore")
    game = Game(1, [folder], "sandbox")
    ore = game.mod("ore").Ore
    deposits = sorted(world_of(folder).generate(HexPos(-70, -70), 140, 140).attached[ore])
    request_tiles(deposits)
    game.settle()
    assert {terrain_at(pos) for pos in deposits} == {"badlands"}
    assert len({id(esper.component_for_entity(tile_at(pos), ore)) for pos in deposits}) == len(deposits) > 10


def test_a_click_on_a_corner_opens_the_shop_which_builds_a_tower(written):
    desk = Desk([written("view.md", "towers")], "towers")
    towers = desk.game.mod("towers")
    corner = HexPos(1, 0).corners()[0]
    desk.click_hex(corner)
    _, buy, _ = towers.shop().content.children
    assert buy.action == (towers.BuildTower(corner), Back())

    desk.press("Escape")
    desk.game.play(towers.BuildTower(corner))
    assert towers.gold_line().children[1].text == "4 gold"
    assert set(next(towers.watched_land()).hexes) == set(corner.hexes)
    desk.press("H")
    assert resource(Camera).goal == surface(corner)


def test_the_wolf_comes_out_of_the_fog_and_eats_a_boar_that_waits(written):
    game = Game(1, [written("actors.md", "hunt")], "hunt")
    hunt = resource(game.mod("hunt").Hunt)
    assert position_of(hunt.wolf) not in resource(Fog).known
    game.play(PassTurn(), PassTurn())
    assert position_of(hunt.wolf) in resource(Fog).in_view
    assert esper.component_for_entity(hunt.boar, Health).current == 2
    game.play(PassTurn())
    assert resource(Ending).cause == "eaten"


def test_clicks_make_the_boar_walk_and_butt(written):
    desk = Desk([written("actors.md", "hunt")], "hunt")
    hunt = resource(desk.game.mod("hunt").Hunt)
    desk.press("Space")
    desk.click_hex(position_of(hunt.wolf))
    assert desk.notices()
    assert esper.component_for_entity(hunt.wolf, Health).current == 4

    desk.click_hex(HexPos(3, 0))
    assert position_of(hunt.boar) == HexPos(3, 0)
    desk.press("Space")
    desk.click_hex(position_of(hunt.wolf))
    assert esper.component_for_entity(hunt.wolf, Health).current == 2


def test_the_hunts_modifier_and_effect_work(written):
    game = Game(1, [written("actors.md", "hunt")], "hunt")
    hunt = game.mod("hunt")
    wolf = resource(hunt.Hunt).wolf
    sight_in_the_open = sight_of(wolf)
    set_terrain(position_of(wolf), "forest")
    assert sight_of(wolf) == sight_in_the_open - 2

    mover = esper.component_for_entity(wolf, Mover)
    mover.points = 2
    emit(ApplyEffects(rules().effects(hunt.Drain(drain=2)), wolf, "mud"))
    game.settle()
    assert mover.points == 0


def test_the_frostbite_tally_is_in_the_report(written, hexfarer, mod):
    cold_grass = mod('terrain.grass.tags = ["land", "open", "fertile", "cold"]')
    folder = written("expedition.md", "frostbite")
    report = hexfarer("simulate", "--games", 1, "--jobs", 1, "--bot", "random", "--mod", folder, "--mod", cold_grass)
    assert "weather" in report.out.lower() and "frostbite" in report.out


def test_the_race_can_be_won_and_lost_and_the_rival_runs_in_real_time(written):
    folder = written("own-game.md", "race")
    assert {Game(seed, [folder], "race").play_bot("eager").cause for seed in range(8)} == {"won", "outrun"}
    game = Game(1, [folder], "race")
    game.play(*[Tick()] * 300)
    assert resource(Ending).cause == "outrun"


@pytest.mark.slow
def test_the_tutorial_runs_after_each_step_and_ends_in_a_game_that_can_be_won(hexfarer, tmp_path):
    assert hexfarer("new-game", "pen").code == 0
    folder = tmp_path / "pen"
    assert "2 passed" in python("-m", "pytest", "-q", cwd=folder)
    checks = [
        python("-c", "import pen; pen.main()", "check", cwd=folder)
        for path in follow("tutorial.md", folder)
        if path.name == "plugin.py"
    ]
    assert len(checks) == 4
    assert all("No faults" in check and "Warnings" not in check for check in checks)
    assert "2 passed" in python("-m", "pytest", "-q", cwd=folder)


def test_a_flag_can_be_taken_back_but_not_past_a_dig(written):
    game = Game(1, [written("extending.md", "treasure")])
    treasure = game.mod("treasure")
    game.play(treasure.PlaceFlag(HexPos(1, 0)), treasure.Dig(HexPos(0, 0)), treasure.PlaceFlag(HexPos(2, 0)))
    game.play(Undo(), Undo())
    assert [pos for _, (pos, _) in esper.get_components(HexPos, Marker)] == [HexPos(1, 0)]


def test_two_people_play_claim_with_no_hand_over_until_one_has_a_line(written):
    desk = Desk([written("two-players.md", "claim")], "claim_two")
    for q in range(-2, 1):
        desk.click_hex(HexPos(q, 0))
        assert "Gold to play" in desk.texts()
        desk.click_hex(HexPos(q, 1))
    desk.click_hex(HexPos(1, 0))
    assert "Victory for White" in desk.texts()


def test_claims_bot_answers_a_click_and_simulate_reports_what_the_guide_shows(written, hexfarer):
    folder = written("two-players.md", "claim")
    desk = Desk([folder], "claim")
    desk.click_hex(HexPos(0, 0))
    desk.wait(2)
    assert sorted(desk.game.mod("claim").stones().values()) == ["gold", "white"]
    (session,) = code_blocks("two-players.md", "console", "A bot")
    report = hexfarer("simulate", "--mod", folder, "--games", 20, "--jobs", 1)
    assert session.splitlines()[1] in report.out


def test_a_raid_has_its_own_costs_and_is_played_to_an_end(written):
    folder = written("two-players.md", "raid")
    desk = Desk([folder], "raid")
    wolf = max(units_of("north").values())
    assert len(moves_of(wolf)) > 1
    wood, hill = HexPos(0, 0), HexPos(1, 0)
    set_terrain(wood, "forest")
    set_terrain(hill, "hills")
    set_terrain(HexPos(0, 1), "grass")
    assert step_cost(wolf, hill) is None
    assert (step_cost(wolf, wood, HexPos(0, 1)), step_cost(wolf, HexPos(0, 1), wood)) == (1, 2)
    desk.wait()
    desk.press("Space")
    desk.wait(10)
    assert (current_side().id, len(desk.commands) > 2) == ("north", True)
    assert all(Game(seed, [folder], "raid").play_bot().winner for seed in range(4))
