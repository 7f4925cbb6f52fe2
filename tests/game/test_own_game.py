"""The command `new-game`, and the game that it writes."""

import json
import re
import runpy
import sys
import tomllib
from importlib import import_module, metadata
from pathlib import Path
from types import SimpleNamespace

import esper
import numpy as np
import pytest

from components import Ending, Fog, Health, HexPos, Menu, NewGame, PassTurn, PlayAgain, Seed, Shown, ToTitle, UserError
from components.actors import Explorer, Faction, Mover
from components.sandbox import Paint, PlaceStart
from game import HEXFARER, Game, GameSpec, run
from systems import (
    Tiles,
    has_resource,
    is_known,
    remove_resource,
    resource,
    rules,
    set_resource,
    set_terrains,
    terrain_at,
    words_at,
)
from systems.actors import attempt, conditions_of, move_to, perform, position_of, refill, reveal, spawn
from tests.support.application import Application
from tests.support.desk import Desk
from tests.support.platforms import NOT_ON_WINDOWS
from tests.support.rendering import theme_rgb
from tests.support.run_state import party_state
from tests.support.screen import eventually
from tests.support.stage import Stage

ROOT = Path(__file__).parents[2]


@pytest.fixture
def tides(hexfarer, tmp_path, monkeypatch, capsys):
    """The game Tide Pool, fresh from `new-game`, with its spec, its command `run`, its package folder and its home."""
    assert hexfarer("new-game", "tide-pool").code == 0
    monkeypatch.syspath_prepend(tmp_path / "tide-pool")
    monkeypatch.setenv("TIDE_POOL_HOME", str(tmp_path / "tides home"))
    spec = import_module("tide_pool").SPEC

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["tide-pool", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            run(spec)
        return SimpleNamespace(code=ending.value.code, **capsys.readouterr()._asdict())

    yield SimpleNamespace(spec=spec, run=command, folder=tmp_path / "tide-pool/tide_pool", home=tmp_path / "tides home")
    for name in [name for name in sys.modules if name.startswith("tide_pool")]:
        del sys.modules[name]


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def tide_pool_plugin():
    return import_module("tide_pool.plugin")


def the_walker():
    """Returns the entity that the player moves in Tide Pool."""
    return resource(tide_pool_plugin().Hunt).walker


def give_walkers_the_skill_aim(tides):
    edit(tides.folder / "plugin.py", "class Walker(ActorRule):", "class Walker(ActorRule):\n    aim: float = 0")


def test_a_new_game_has_every_command_under_its_own_name(tides, tmp_path):
    usage = tides.run("--help").out + tides.run("simulate", "--help").out
    assert "Usage: tide-pool" in usage
    assert not re.search("hexfarer|new-game|--party|--level", usage, re.IGNORECASE)
    checked = tides.run("check").out
    assert "No faults in: the base game, Tide Pool." in checked
    assert "Warnings" not in checked
    assert "the whole world" in tides.run("map", "-o", "isle.csv").out
    report = tides.run("simulate", "--games", 4, "--jobs", 2, "--mode", "race", "--record", "games").out
    assert re.match(r"The greedy bot won \d of 4 games.*\n.* turns", report)
    assert [tides.run("replay", save).code for save in (tmp_path / "games").iterdir()] == [0] * 4
    assert "tide-pool --mod mine" in tides.run("new-mod", "mine").out
    edit(tmp_path / "mine/rules.toml", "# [level.race]\n# coins = 7", '[level.dash]\ncoins = 1\ncoin_prop = "rock"')
    edit(tmp_path / "mine/rules.toml", "[mod]", '[mod]\nmodes.dash = "A dash"')
    assert "won 2 of 2" in tides.run("simulate", "--games", 2, "--mod", "mine").out


def test_it_has_none_of_the_expedition_and_keeps_its_saves_to_itself(tides, mod, home):
    with Game(1, [mod("level.stroll.coins = 1")], spec=tides.spec) as game:
        assert len(tide_pool_plugin().coins()) == 1
        assert not {"monster", "score", "state", "item"} & rules().document.keys()
        save = game.save()
    assert save.parent == tides.home / "saves"
    assert not home.exists()
    assert Game.load(save, spec=tides.spec).notes[0].startswith('The mod "mod" is not loaded')
    with pytest.raises(UserError, match=r"save of another game.* tide-pool --load"):
        Game.load(save)
    hexfarers_save = Game(1, mode="sandbox").save()
    with pytest.raises(UserError, match=r"save of another game.* hexfarer --load"):
        Game.load(hexfarers_save, spec=tides.spec)


def test_a_save_opens_with_no_word_after_the_game_has_moved_and_takes_new_rules(tides, tmp_path, monkeypatch):
    save = Game(1, spec=tides.spec).save()
    moved = tides.folder.rename(tmp_path / "tide_pool")
    monkeypatch.setattr(sys.modules["tide_pool"], "__path__", [str(moved)])
    assert Game.load(save, spec=tides.spec).notes == []
    edit(moved / "rules.toml", "movement = 3", "movement = 4")
    assert "walker.scout.movement" in Game.load(save, spec=tides.spec).notes[0]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("rules.toml", "coins = 5", "coin = 5", r'rules.toml: level.stroll.coin: unknown key. Did you mean "coins"'),
        ("theme.toml", '"#f5c26b"', '"gold"', "theme.toml: colors.accent: expected a colour"),
        ("theme.toml", '"Vollkorn-Black Italic"', '"Gone.ttf"', "theme.toml: text.banner.font"),
        ("plugin.py", "app.add_bot(", 'app.bind_key("pause", "P", ""); app.add_bot(', '"pause" already'),
        ("plugin.py", "app.add_bot(", "app.add_robot(", r"Tide Pool failed in .*plugin.py, line \d+: AttributeError"),
        ("plugin.py", '    app.add_entries("level', '    if app.mode != "title": app.add_entries("level', '"title"'),
    ],
)
def test_check_names_a_mistake_in_the_games_own_files(tides, file, old, new, message):
    edit(tides.folder / file, old, new)
    result = tides.run("check")
    assert result.code == 1
    assert re.search(message, result.err)


def test_its_window_has_its_title_theme_mods_and_editor_and_plays_again(tides, window, mod):
    mod('mod.name = "Rich"\nlevel.stroll.coins = 9', "tide-pool/tide_pool/mods/rich.toml")
    stage = Stage(window, spec=tides.spec)
    assert stage.texts()[:4] == ["Tide Pool", "Find the coins before dark.", "A stroll", "A race"]
    assert theme_rgb("accent") == (0xF5, 0xC2, 0x6B)
    stage.click_button("Mods")
    assert "Rich" in stage.texts()
    assert "Earth" not in stage.texts()

    stage.press("Escape")
    stage.click_button("A race")
    assert not stage.notices()
    seed = resource(Seed).text
    stage.play_bot()
    # Escape puts the page with the result aside, and a click on the map brings it back.
    stage.press("Escape")
    assert stage.dialog() is None
    stage.click_hex(HexPos(0, 0))
    assert resource(Menu).pages == ["end"]
    stage.click(PlayAgain(same_seed=True))
    assert stage.mode == "race"
    assert resource(Seed).text == seed
    assert not has_resource(Ending)

    stage.begin(NewGame("sandbox", "1"))
    stage.press("G", "G", "T")
    drawn_terrain = terrain_at(HexPos(0, 0))
    assert stage.mode == "stroll"
    assert tide_pool_plugin().coins()
    stage.begin(PlayAgain())
    assert resource(Seed).text != "1"
    assert terrain_at(HexPos(0, 0)) == drawn_terrain
    stage.begin(ToTitle())
    assert not stage.problems()
    stage.close()


def test_a_game_can_build_on_the_expedition(tides):
    (tides.folder / "plugin.py").write_text("def build(app): pass")
    (tides.folder / "rules.toml").write_text("beacons.count = 2")
    spec = GameSpec("Two", "tide-pool", HEXFARER.modes, "tide_pool", builds_on=("expedition",))
    Game(1, spec=spec)
    assert party_state().legs == 2


@pytest.mark.parametrize(
    ("folder", "command", "package", "name"),
    [
        ("Fox & Geese", "Fox-Geese", "fox_geese", "Fox & Geese"),
        pytest.param('île "2"', "ile-2", "ile_2", 'Île "2"', marks=NOT_ON_WINDOWS),
        ("2048", "2048", "game_2048", "2048"),
        ("game", "game", "game_game", "Game"),
        ("a.b", "a.b", "a_b", "A.b"),
    ],
)
def test_any_folder_gives_a_command_and_a_package(hexfarer, tmp_path, folder, command, package, name):
    assert hexfarer("new-game", folder).code == 0
    project = tomllib.loads((tmp_path / folder / "pyproject.toml").read_text("utf-8"))["project"]
    assert project["scripts"] == {command: f"{package}:main"}
    spec = runpy.run_path(tmp_path / folder / package / "__init__.py")["SPEC"]
    assert spec.name == name
    assert spec.command == command


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["игра"], "cannot be a command"),
        (["numpy"], "that games need"),
        (["Hexfarer"], "that games need"),
        (["full"], "not an empty folder"),
        (["mine", "--engine", "nowhere"], "is not Hexfarer's folder"),
    ],
)
def test_a_refusal_writes_nothing(hexfarer, mod, tmp_path, arguments, cause):
    kept = mod("mine", "full/notes.txt")
    result = hexfarer("new-game", *arguments)
    assert result.code == 1
    assert cause in result.err
    assert sorted(tmp_path.rglob("*")) == [kept.parent, kept]


@pytest.mark.parametrize(
    ("direct_url", "wanted"),
    [
        ({"url": ROOT.as_uri(), "dir_info": {"editable": True}}, f"hexfarer @ {ROOT.as_uri()}"),
        (
            {"url": "https://example.com/h.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}, "subdirectory": "h"},
            "hexfarer @ git+https://example.com/h.git@abc#subdirectory=h",
        ),
        ({"url": (ROOT / "gone.whl").as_uri(), "archive_info": {}}, "is gone"),
        ({}, "did not note"),
    ],
)
def test_it_depends_on_hexfarer_as_that_was_installed_and_never_by_name(hexfarer, monkeypatch, direct_url, wanted):
    # An installer notes in the file direct_url.json where a package came from.
    distribution = SimpleNamespace(read_text=lambda file_name: json.dumps(direct_url))
    monkeypatch.setattr(metadata, "distributions", lambda name: [distribution])
    result = hexfarer("new-game", "mine")
    if result.code:
        assert wanted in result.err
        assert "--engine" in result.err
    else:
        project = tomllib.loads(Path("mine/pyproject.toml").read_text())["project"]
        assert project["dependencies"] == [wanted]


EFFECTS = """
state.marked = {}
condition.dazed = { turns = 2 }
terrain.hills.on_enter = { health = -1, movement = -1 }
walker.scout = { health = 9, aim = 1, actions = ["hit"] }
[action.hit]
skill = "aim"
slots = 1
each.wounds = 2
success = { push = 1, condition = "dazed", set = "marked", to = "desert" }
afterwards = { retreat = 1, cure = "dazed" }
"""


@pytest.mark.parametrize("own_line", ["", "app.add_effect(WoundEffect)"])
def test_every_effect_that_suits_any_actor_works_in_it(tides, mod, own_line):
    """Release 0.2.0 made a game add the built-in effects itself, so doing that must stay harmless."""
    plugin_file = tides.folder / "plugin.py"
    edit(plugin_file, "import move_to,", "import WoundEffect, move_to,")
    give_walkers_the_skill_aim(tides)
    edit(plugin_file, '    app.add_entries("level"', f'    {own_line}\n    app.add_entries("level"')
    game = Game(1, [mod(EFFECTS)], spec=tides.spec)
    plugin = tide_pool_plugin()
    walker = the_walker()
    set_terrains(rules().world.hexes, "grass")
    set_terrains([HexPos(0, 0)], "hills")
    move_to(walker, HexPos(0, 1))
    move_to(walker, HexPos(0, 0))
    refill(walker)
    game.settle()
    assert esper.component_for_entity(walker, Health).current == 8
    assert esper.component_for_entity(walker, Mover).points == 2

    rival = spawn(plugin.Walker, "scout", HexPos(1, 0), Faction("rivals"))
    perform(attempt(walker, "hit", HexPos(1, 0)))
    game.settle()
    assert esper.component_for_entity(rival, Health).current == 7
    assert conditions_of(rival) == {"dazed": 2}
    assert position_of(rival) == HexPos(2, 0)
    assert position_of(walker).distance(HexPos(1, 0)) == 2
    assert {"desert", "marked"} <= words_at(HexPos(1, 0))


def shown_picture(stage):
    for _ in range(2):
        stage.rest()
    return np.asarray(stage.picture(), int)


def share_that_differs(picture, other):
    return (picture != other).any(axis=2).mean()


@pytest.mark.pixels
def test_its_map_is_redrawn_however_its_fog_changes(tides, window):
    edit(tides.folder / "plugin.py", '("minimap", "changes")', '("changes",)')
    stage = Stage(window, (640, 400), first=NewGame("stroll", "1"), spec=tides.spec, reduced_motion=True)
    walker = the_walker()
    near = set(position_of(walker).spiral(1)) & resource(Tiles).at.keys()
    whole_map = shown_picture(stage)

    reveal(near)
    revealed = shown_picture(stage)
    assert set(filter(is_known, resource(Tiles).at)) == near
    assert walker in resource(Shown).figures
    assert share_that_differs(revealed, whole_map) > 0.1

    set_resource(Fog(set(resource(Tiles).at), set(resource(Tiles).at)))
    assert share_that_differs(shown_picture(stage), revealed) > 0.1

    resource(Fog).known = set(near)
    resource(Fog).in_view = set(near)
    stage.play(PassTurn())
    assert np.array_equal(shown_picture(stage), revealed)

    remove_resource(Fog)
    assert np.array_equal(shown_picture(stage), whole_map)


def test_an_explorer_lifts_a_fog_that_has_just_been_replaced(tides):
    game = Game(1, spec=tides.spec)
    walker = the_walker()
    esper.add_component(walker, Explorer())
    for _ in range(2):
        set_resource(Fog())
        game.step()
        game.settle()
        assert position_of(walker) in resource(Fog).in_view & resource(Fog).known


def test_reveal_hides_nothing_in_the_editor():
    game = Game(1, mode="sandbox")
    reveal({HexPos(40, 0)})
    game.settle()
    assert len(resource(Tiles).at) == 2
    assert all(map(is_known, resource(Tiles).at))


def test_it_says_what_the_ground_does_and_ends_when_that_kills_the_walker(tides, mod):
    sand = mod('terrain.desert.on_enter = { wounds = 2, text = "Hot sand." }')
    desk = Desk([sand], "stroll", spec=tides.spec)
    plugin = tide_pool_plugin()
    walker = the_walker()
    esper.add_component(walker, HexPos(0, 0))
    set_terrains(rules().world.hexes, "desert")
    desk.point_at(HexPos(1, 0))
    assert "Entering: 2 wounds" in desk.tooltip()
    desk.game.play(plugin.Walk(HexPos(1, 0)))
    assert "Hot sand. (2 wounds)" in desk.floating_texts()
    desk.game.play(plugin.Walk(HexPos(0, 0)))
    assert resource(Ending).cause == "fallen"
    assert list(plugin.reach()) == []


def test_it_begins_on_the_start_of_a_drawn_map(tides):
    editor = Application(first=NewGame("sandbox", "1"), spec=tides.spec)
    editor.play(Paint(HexPos(0, 0), "grass", 4), PlaceStart(HexPos(2, -3)))
    editor.press("T")
    assert position_of(the_walker()) == HexPos(2, -3)


def test_its_units_are_spawned_apart_and_gain_from_their_pack(tides, mod):
    give_walkers_the_skill_aim(tides)
    Game(1, [mod('action.bite = { skill = "aim", slots = 1, pack = 2, each.wounds = 1 }')], spec=tides.spec)
    plugin = tide_pool_plugin()
    prey = position_of(the_walker())
    wolves = [spawn(plugin.Walker, "scout", prey, Faction("wolves")) for _ in range(3)]
    assert sorted(position_of(wolf).distance(prey) for wolf in wolves) == [1, 1, 1]
    assert len(set(map(position_of, wolves))) == 3
    # The bite has one slot of its own, and two more for each of the other two wolves.
    assert len(attempt(wolves[0], "bite", prey).check.chances) == 1 + 2 * 2


def test_the_world_view_shows_and_regrows_a_games_own_world(tides):
    viewer = Application(spec=tides.spec)
    viewer.click_button("See the world")
    eventually(lambda: resource(Tiles).at, "the land", meanwhile=viewer.do)
    edit(tides.folder / "rules.toml", "grass = 27", "snow = 27")
    viewer.reload_mods()
    viewer.press("G", "Space")
    terrains = [terrain.id for terrain in resource(Tiles).terrains.values()]
    assert (len(terrains), terrains.count("snow")) == (61, 27)
    assert viewer.problems() == {}
    assert viewer.close() is None
