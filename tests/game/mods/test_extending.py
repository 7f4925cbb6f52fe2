"""What a mod's Python can do, how its mistakes are reported, and the bundled examples."""

import ast
import re
import subprocess
import sys
from importlib import import_module
from textwrap import dedent

import esper
import pytest

from components import HexPos, Home, Menu, PassTurn, Sprite, States, UserError
from components.sandbox import Grow
from game import Game
from systems import is_settled, move_cost_at, resource, rules, stream, terrain_at, tile_at
from systems.actors import moves_of, units_of
from tests.api_reference import PUBLIC_PACKAGES, ROOT
from tests.support.application import saved_sandbox_in_a_window
from tests.support.commands import reloading
from tests.support.desk import Desk, notices
from tests.support.engine_state import (
    press_without_waiting,
    recent_messages,
    running_systems,
    system_durations,
    waiting_commands,
)
from tests.support.mod_loading import ASSETS

LEGEND = {"f": "forest", "g": "grass", "c": "cinders", "s": "shallows", "i": "ice", "r": "frost", "w": "swamp"}
PRELUDE = "from dataclasses import *\nimport esper\nfrom components import *\nfrom systems import *\n"
ENGINE_SYSTEMS = {
    "LandSystem",
    "GroundSystem",
    "StrandingSystem",
    "ConditionSystem",
    "CountdownSystem",
    "DeliverySystem",
    "RulesSystem",
    "LayingSystem",
    "GenerationSystem",
    "CollectionSystem",
    "SightSystem",
    "HealthSystem",
    "EffectSystem",
    "StageSystem",
    "DeathSystem",
    "FogSystem",
    "FactionSightSystem",
    "NewTurnSystem",
    "SideSystem",
    "WalkingSystem",
    "TileRequestSystem",
    "SpawnPointSystem",
    "JournalSystem",
}
# Most of the time of `check` goes on the roads in its sample of the world.
NO_ROADS = 'mod.replaces = ["rivers", "road"]\n'
TWO_SYSTEMS = """
class A(esper.Processor):
    def process(self, dt): pass
class B(A): pass
def build(app):
"""


@pytest.fixture
def plugin(mod):
    """Writes a mod whose plugin.py has the usual imports and then some code, and returns the mod's folder."""

    def write(code, name="m"):
        return mod(PRELUDE + dedent(code), f"{name}/plugin.py").parent

    return write


def imports_from_the_game(path):
    """Returns the module and the name of everything that a file imports from Hexfarer's packages."""
    imports = []
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and re.match(r"(game|systems|components)\b", node.module or ""):
            imports += [(node.module, alias.name) for alias in node.names]
    return imports


def assert_public(imports):
    for module, name in imports:
        assert module in PUBLIC_PACKAGES
        assert name in import_module(module).__all__


def run_pytest(folder):
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", folder.name], cwd=folder.parent, capture_output=True, text=True
    )
    assert "1 passed" in done.stdout, done.stdout


@pytest.mark.slow
def test_new_mod_writes_a_system_whose_test_passes(hexfarer, tmp_path):
    assert hexfarer("new-mod", "mine", "--system").code == 0
    run_pytest(tmp_path / "mine")
    assert "sapling" in (tmp_path / "mine/hexfarer.schema.json").read_text()


@pytest.mark.parametrize("path", sorted(ASSETS.glob("*/*/**/*.py")), ids=lambda path: str(path.relative_to(ASSETS)))
def test_examples_and_templates_use_only_public_names(path):
    assert_public(imports_from_the_game(path))


def test_the_expedition_uses_only_public_names_of_the_engine():
    imports = []
    for path in ROOT.glob("[cs]*/expedition/**/*.py"):
        imports += imports_from_the_game(path)
    from_the_engine = [(module, name) for module, name in imports if not re.match(r"\w+\.expedition", module)]
    assert len(from_the_engine) > 500
    assert_public(from_the_engine)


def test_deleting_an_entity_twice_does_no_harm(plugin):
    code = in_a_system("e = esper.create_entity(); esper.delete_entity(e); esper.delete_entity(e, immediate=True)")
    game = Game(1, [plugin(code)], "sandbox")
    before = set(esper.get_entities())
    game.play(PassTurn(), PassTurn())
    assert set(esper.get_entities()) == before


def test_systems_are_ordered_replaced_and_removed_by_name(plugin):
    build = """
    app.add_system(A(), before="SpawningSystem", after="B")
    app.add_system(B())
    app.remove_system("PaintingSystem")
    app.replace_system("TurnSystem", type("C", (A,), {})())
"""
    game = Game(1, [plugin(TWO_SYSTEMS + build)], "sandbox")
    order = running_systems(game)
    assert order.index("B") < order.index("A") < order.index("SpawningSystem")
    assert "PaintingSystem" not in order
    game.play(PassTurn())
    # The system that replaced TurnSystem does nothing, so no event follows the command.
    assert recent_messages()[-1] == PassTurn()


@pytest.mark.parametrize(
    ("build", "message"),
    [
        ('app.add_system(A(), after="B"); app.add_system(B(), after="A")', "A after B after A"),
        ('app.add_system(A(), after="GenerationSytem")', 'A names "GenerationSytem".*Did you mean "GenerationSystem"'),
        ('app.add_system(A(), after="GenerationSystem")', "GenerationSystem cannot run before A"),
        ('app.add_system(A(), "rule")', 'Did you mean "rules"'),
        ("app.add_system(A)", "pass an instance"),
        ("app.add_system(A()); app.add_system(A())", "Two systems are named A"),
        ('app.remove_system("Nothing")', r'"m" failed in .*plugin.py, line 10: .*"Nothing"'),
        ('app.bind_key("x", "Spacebar", "")', 'Did you mean "Space"'),
        ('app.add_table("x", Entry); app.add_table("x", Table)', "already"),
        ('app.add_table("x", dict)', "subclass of components.Table"),
        ('app.add_keys("terrain", Entry)', 'key "name" already'),
        ("1 / 0", "line 10: ZeroDivisionError"),
        ("oops(", "plugin.py, line 10: SyntaxError"),
    ],
)
def test_a_mistake_in_build_is_an_error_that_names_it(plugin, build, message):
    with pytest.raises(UserError, match=message):
        Game(1, [plugin(f"{TWO_SYSTEMS}    {build}")], "sandbox")


def test_every_system_gets_each_event_once_and_in_order_before_the_next_command(plugin):
    code = """
    @dataclass
    class Heard:
        by: dict
    class Early(esper.Processor):
        def process(self, dt):
            resource(Heard).by.setdefault(type(self).__name__, []).extend(inbox(int))
    class Speaker(Early):
        def process(self, dt):
            super().process(dt)
            for _ in inbox(PassTurn):
                emit(1), emit(2)
            if 1 in inbox(int):
                emit(3)
    class Late(Early): pass
    class Drawing(Early): pass
    class Listening(Early): pass
    def build(app):
        app.add_resource(Heard({}))
        phases = ("rules", "rules", "generation", "render", "input")
        for system, phase in zip((Early, Speaker, Late, Drawing, Listening), phases):
            app.add_system(system(), phase)
    """
    desk = Desk([plugin(code)])
    desk.game.play(PassTurn(), PassTurn())
    desk.wait()
    assert list(resource(desk.game.mod("m").Heard).by.values()) == [[1, 2, 3, 1, 2, 3]] * 5


def test_a_mods_key_is_listed_sends_its_command_and_a_clash_is_reported(plugin, mod, hexfarer):
    folder = plugin('def build(app):\n    app.bind_key("wait", "g", "Wait a while", command=PassTurn())')
    desk = Desk([folder])
    desk.press("G")
    assert desk.commands == [PassTurn()]
    resource(Menu).pages = ["keys"]
    assert "Wait a while" in desk.texts()
    report = hexfarer("check", "--run-code", folder, mod(NO_ROADS)).out
    assert '"wait" takes the key G from "grow frontier"' in report


def test_a_mods_own_keys_are_checked_layered_and_reloaded(mod):
    with pytest.raises(UserError, match=r'(?s)flammability: expected 1 or less.*Did you mean "turns"'):
        Game(1, ["wildfire", mod("terrain.grass.flammability = 2\nwildfire.turn = 1")], "sandbox")
    game = Game.from_picture("g", LEGEND, ["wildfire"])
    game.play(reloading("wildfire", mod("wildfire.turns = 7.0")))
    assert rules().table(game.mod("wildfire").WildfireRule).turns == 7


def test_a_stream_goes_on_where_it_stood_and_no_other_shifts_it():
    Game(1, mode="sandbox")
    alone = [stream("a").randrange(10**30) for _ in range(3)]
    Game(1, mode="sandbox")
    for number in alone:
        stream("b").random()
        assert stream("a").randrange(10**30) == number
    assert len(set(alone)) == 3


def test_several_games_in_one_process_stay_apart():
    burning = Game.from_picture("f f", LEGEND, ["wildfire"])
    other = Game.from_picture("f f", LEGEND, ["wildfire"])
    burning.send(burning.mod("wildfire").Ignite(HexPos(0, 0)))
    other.play(*[PassTurn()] * 6)
    burning.play(PassTurn(), PassTurn())
    assert burning.picture(LEGEND)[0] == "c"
    assert other.picture(LEGEND) == "f f"


def test_code_runs_only_when_its_mod_is_named(plugin, mod, hexfarer, tmp_path):
    ran = tmp_path / "ran"
    code = f"""
    open({str(ran)!r}, "w").close()
    class Own(Table):
        size: int = 1
    def build(app):
        app.add_table("own", Own)
    """
    folder = plugin(code, "home/mods/coded")
    mod(NO_ROADS + "own.size = 2\nterrain.grass.move_cots = 2", "home/mods/coded/rules.toml")
    unchecked = hexfarer("check", "coded")
    assert unchecked.code == 0
    assert re.search(r'Unchecked keys\n.*move_cots \(or did you mean "move_cost"\?\)\n.*: own\n', unchecked.out)
    assert "holds code" in hexfarer("map", "--mod", mod('mod.requires = ["coded"]'), "-o", "m.csv").err
    assert not ran.exists()
    assert "move_cots: unknown key" in hexfarer("check", "--run-code", folder).err
    assert ran.exists()


def test_an_exception_in_a_system_pauses_play_names_the_place_and_keeps_the_save(plugin):
    code = """
    class Faulty(esper.Processor):
        def process(self, dt):
            if inbox(TurnEnded):
                set_terrain(HexPos(0, 0), "forrest")
    def build(app):
        app.add_system(Faulty())
    """
    session, save = saved_sandbox_in_a_window("classic", plugin(code))
    good = save.read_bytes()
    session.game.send(PassTurn())
    session.game.send(Grow(HexPos(0, 0)))
    for _ in range(9):
        session.frame(30)
    (problem,) = notices().problems.values()
    assert re.search(r'"m" failed in .*plugin.py, line 9', problem)
    assert waiting_commands() == [Grow(HexPos(0, 0))]
    session.save()
    assert save.read_bytes() == good


def test_the_inspector_shows_systems_entities_and_messages_and_steps_play():
    desk = Desk(["wildfire"])
    home = resource(Home).pos
    desk.point_at(home)
    # F4 opens the inspector, F7 pauses the game, and F8 lets it take one step.
    desk.press("F4")
    desk.press("F7")
    desk.game.send(Grow(home))
    desk.wait()
    assert tile_at(home + HexPos(1, 0)) is None
    assert Grow(home) not in recent_messages()

    press_without_waiting("F8")
    desk.wait()
    assert Grow(home) in recent_messages()
    assert not is_settled()
    shown = " | ".join(desk.texts())
    assert re.search("InputSystem.*PickingSystem.*WildfireSystem.*GenerationSystem", shown)
    for part in ("7 tiles", "Wild 7", f"Terrain(id={terrain_at(home)!r})", "6 × TileGrown", "is paused"):
        assert part in shown
    assert min(system_durations()) > 0


def test_wildfire_burns_a_wood_to_cinders_and_stops_at_grass(mod):
    certain_fire_and_ash = mod("terrain.forest.flammability = 1\nchange.ashfall.chance = 1")
    game = Game.from_picture("f f g f", LEGEND, ["wildfire", certain_fire_and_ash])
    ignite = game.mod("wildfire").Ignite
    game.play(ignite(HexPos(0, 0)), ignite(HexPos(2, 0)), PassTurn())
    alight = [pos for _, (pos, _) in esper.get_components(HexPos, States)]
    assert sorted(alight) == [HexPos(0, 0), HexPos(1, 0)]
    game.play(PassTurn(), PassTurn())
    assert game.picture(LEGEND) == "c c g f"
    assert esper.component_for_entity(tile_at(HexPos(0, 0)), Sprite).props == ("snag", "snag")
    assert [states.ids for _, states in esper.get_component(States)] == [("ash",)] * 2


def test_seasons_change_terrain_and_costs_and_come_round_again():
    game = Game.from_picture("g s w", LEGEND, ["seasons"])
    year = []
    for turns in (0, 13, 5, 5):
        game.play(*[PassTurn()] * turns)
        year.append((game.picture(LEGEND), move_cost_at(HexPos(1, 0)), move_cost_at(HexPos(2, 0))))
    assert year == [("g s w", None, 2), ("r i w", 1, 3), ("g s w", None, 4), ("g s w", None, 2)]


@pytest.mark.parametrize("mode", ["skirmish", "expedition", "sandbox"])
def test_skirmish_is_a_whole_other_game_on_a_finite_board(mode, tmp_path, hexfarer):
    desk = Desk(["skirmish"], mode, seed=3)
    game = desk.game
    own_systems = {"SetupSystem", "BattleSystem", "UnitOrderSystem", "UndoStepSystem", "UndoRecordingSystem"}
    assert set(running_systems(game)) - ENGINE_SYSTEMS == own_systems
    ((start, knight),) = units_of("blue").items()
    goal = list(moves_of(knight))[-1]
    for pos in (start, goal):
        desk.click_hex(pos)
    assert units_of("blue") == {goal: knight}
    assert len(esper.get_component(Sprite)) == 91
    save = game.save(tmp_path / "s.json")
    assert hexfarer("replay", save, "--mod", "skirmish").code == 0
    assert set(running_systems(Game.load(save))) == ENGINE_SYSTEMS


def in_a_system(line):
    """Returns the code of a mod with one system, which runs this line at the end of each turn."""
    return f"""class S(esper.Processor):
    def process(self, dt):
        if inbox(TurnEnded):
            {line}
def build(app): app.add_system(S())"""


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (in_a_system("send(PassTurn())"), "line 8: .*cannot send a command"),
        (in_a_system("Tint((255, 0, 0))"), "line 8: .*is not a colour"),
        (in_a_system("emit(Checkpoint)"), r"emit\(Checkpoint\(\)\)"),
        (in_a_system('Panel(Label(""), "topright")'), 'Did you mean "top-right"'),
        (
            "from components.actors import *\n"
            + in_a_system(
                "set_resource(Fog(known=None)); esper.create_entity(HexPos(0, 0), Explorer(), Vision(1)); emit(1)"
            ),
            '"m" may have left the world',
        ),
        (in_a_system("esper.clear_database()"), "line 8: .*would delete the game"),
        (in_a_system('esper.switch_world("mine")'), "line 8: .*one world"),
        (in_a_system("esper.add_processor(S())"), "line 8: .*Use app.add_system"),
        (in_a_system("esper.delete_entity(1)"), '"m" failed .*line 8: .*would delete the game'),
        (in_a_system('esper.create_entity(resource(Home).pos, Terrain("forest"))'), "line 8: .*has a tile already"),
        (
            in_a_system('esper.add_component(esper.create_entity(HexPos(9, 9)), Terrain("x"))'),
            'line 8: .*no terrain "x"',
        ),
        ('def build(app): esper.set_handler("lit", lambda: None)', "line 5: .*Use emit"),
        (in_a_system("rules().table(Entry)"), "not declared with app.add_table"),
        pytest.param(in_a_system("emit(TurnEnded())"), "never settles", marks=pytest.mark.slow),
        (in_a_system("pass").replace(", dt", ""), r"needs the method process\(self, dt\)"),
        (in_a_system("pass").replace("app.add_system", "esper.add_processor"), "Use app.add_system"),
        ("def build(app): rules()", "No game is running"),
    ],
)
def test_a_newcomers_mistakes_are_named(plugin, code, message):
    with pytest.raises(UserError, match=message):
        Game(1, [plugin(code)], "sandbox").play(PassTurn())


def test_an_attribute_that_is_no_field_is_saved_too(plugin, tmp_path):
    folder = plugin("@dataclass\nclass C:\n    n = 0\ndef build(app): app.add_resource(C())")
    game = Game(1, [folder], "sandbox")
    resource(game.mod("m").C).n += 2
    loaded = Game.load(game.save(tmp_path / "s.json"), [folder])
    assert resource(loaded.mod("m").C).n == 2


@pytest.mark.parametrize(("removed", "stages"), [("", 1), ("first", 1), ("second", 1), ("first second", 0)])
def test_a_stage_that_two_plugins_declare_stays_in_its_place_until_both_are_removed(mod, removed, stages):
    code = f"""
    import esper
    from systems.actors import in_stage
    seen = []
    class Watcher(esper.Processor):
        def process(self, dt):
            seen.extend(name for name in ("tide", "rest") if in_stage(name))
    def build(app):
        app.add_plugin("first", lambda app: app.add_stage("tide", before="rest"))
        app.add_plugin("second", lambda app: app.add_stage("tide"))
        app.add_system(Watcher())
        for name in "{removed}".split():
            app.remove_plugin(name)
    """
    game = Game(1, [mod(code, "tides/plugin.py").parent], "sandbox")
    game.play(PassTurn())
    assert game.mod("tides").seen == ["tide"] * stages + ["rest"]
