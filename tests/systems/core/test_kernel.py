"""The kernel runs with any of the plugins removed, knows which stage is running, and has one cache."""

from itertools import combinations
from pathlib import Path
from random import Random

import esper
import pytest

from components import Camera, HexPos, Hovered, NewGame, PassTurn, Rules, SpawnPoint, Terrain, ToTitle, Turn, UserError
from game import Game
from systems import Tiles, cached, end_turn, resource, set_terrain, terrain_at, tile_at
from tests.support.commands import reloading
from tests.support.desk import VIEW
from tests.support.marks import slow_after
from tests.support.probes import folders_of_running_code, plugin_warnings, removed_plugins
from tests.support.stage import Stage

PLUGINS = ("actors", "land", "ui", "debug", "sandbox", "expedition")
OPTIONAL_PARTS = ("minimap", "tile facts", "changes", "ground effects")
KERNEL_FOLDERS = {"core", "input", "picking", "generation", "render"}
MINIMAL = Path(__file__).parents[3] / "assets/mods/minimal/plugin.py"
ORIGIN = HexPos(0, 0)


@pytest.fixture
def without(mod):
    """Returns a function that writes a mod which removes the named plugins."""

    def write(*plugins):
        code = f"def build(app):\n    for name in {plugins!r}:\n        app.remove_plugin(name)"
        return mod(code, "less/plugin.py").parent

    return write


@pytest.mark.slow
@pytest.mark.parametrize("removed", [*((name,) for name in (*PLUGINS, *OPTIONAL_PARTS)), PLUGINS], ids=" ".join)
def test_the_game_runs_in_the_window_with_a_plugin_removed(window, without, removed, capsys):
    stage = Stage(window, mods=[without(*removed)], first=NewGame("sandbox", "3"))
    for mode in ("sandbox", "expedition"):
        stage.host.begin(NewGame(mode, "3"))
        assert folders_of_running_code(stage.host.game).isdisjoint(removed)
        far = HexPos(40, 0)
        tile = esper.create_entity(far, Terrain("forest"))
        stage.move_pointer(640, 360)
        stage.click(at=(700, 360))
        stage.press("G", "Space", "X", "F4", "F4", "N", "J", "Escape", "F1", "Escape")
        assert not stage.problems()
        assert "Traceback" not in capsys.readouterr().err
        saved = Game.load(stage.host.game.save())
        assert tile_at(far) == tile
        assert terrain_at(far) == "forest"
        assert set(removed) <= removed_plugins(saved)
    stage.host.begin(ToTitle())
    stage.rest()


@pytest.mark.parametrize("count", slow_after(1, reversed(range(len(PLUGINS) + 1))))
def test_every_combination_of_plugins_starts_and_passes_a_turn(without, count):
    for removed in combinations(PLUGINS, count):
        with Game(1, [without(*removed)], "sandbox") as game:
            end_turn()
            game.settle()
            assert resource(Turn) == Turn(2)
            assert folders_of_running_code(game).isdisjoint(removed)


def test_a_plugin_goes_with_the_plugins_that_it_requires(without):
    assert "expedition" in removed_plugins(Game(1, [without("actors")]))
    assert "minimap" in removed_plugins(Game(1, [without("ui")], view=VIEW))


def test_a_warning_names_the_mod_that_indirectly_removes_the_modes_plugin(without):
    (warning,) = plugin_warnings(Game(1, [without("land")]))
    assert '"less" removes "land". Without it, "expedition" cannot run' in warning
    assert plugin_warnings(Game(1, [without("land", "expedition")])) == []
    assert plugin_warnings(Game(1, [without("land")], "sandbox")) == []


@pytest.mark.parametrize("name", ["core", "input", "picking", "generation", "render", "menus"])
def test_the_kernel_cannot_be_removed(without, name):
    with pytest.raises(UserError, match="part of the kernel"):
        Game(1, [without(name)])


def test_a_mod_is_told_that_a_plugin_which_it_requires_is_gone(without, mod):
    needy = mod('def build(app): app.require_plugins("land")', "needy/plugin.py").parent
    with pytest.raises(UserError, match='"needy" needs the plugin "land"'):
        Game(1, [without("land"), needy])
    assert "needy" in removed_plugins(Game(1, [needy, without("land")]))


def spawn_points():
    return {pos: spawn_point for _, (pos, spawn_point) in esper.get_components(HexPos, SpawnPoint)}


def test_minimal_is_the_kernel_alone_and_a_click_grows_a_tile(window, hexfarer):
    assert len(MINIMAL.read_text("utf-8").splitlines()) < 80
    stage = Stage(window, mods=["minimal"], first=NewGame("minimal", "1"))
    assert folders_of_running_code(stage.host.game) == KERNEL_FOLDERS
    assert list(resource(Tiles).at) == [ORIGIN]
    assert set(spawn_points()) == set(ORIGIN.neighbors())
    for pos in (HexPos(1, 0), HexPos(3, 0), ORIGIN):
        stage.click(at=stage.point_of(pos))
    assert list(resource(Tiles).at) == [ORIGIN, HexPos(1, 0)]
    assert len(spawn_points()) == 8
    assert esper.get_component(Hovered) == [(tile_at(ORIGIN), Hovered())]
    assert hexfarer("replay", stage.host.game.save(), "--mod", "minimal").code == 0


def test_in_minimal_half_of_the_tiles_differ_from_their_parents():
    game = Game(1, ["minimal"])
    rng = Random(1)
    changes = 0
    for _ in range(600):
        pos, spawn_point = rng.choice(sorted(spawn_points().items()))
        game.play(game.mod("minimal").Grow(pos))
        changes += terrain_at(pos) != terrain_at(spawn_point.parent)
    assert 260 < changes < 340


# This mod records the Turn in every frame, and asks for another end of the turn as soon as one has begun.
# Once a test has set `last_stage`, the mod ends the game in that stage.
TURN_WATCHER = """
import esper
from components import Ending, Turn, TurnEnded
from systems import end_turn, inbox, resource, set_resource

seen = []
last_stage = None

class WatchSystem(esper.Processor):
    def process(self, dt):
        seen.append(resource(Turn))
        if inbox(TurnEnded):
            end_turn()
        if last_stage and resource(Turn).stage == last_stage:
            set_resource(Ending("won", ""))

def build(app):
    app.add_system(WatchSystem())
"""


def turns_seen(mod, last_stage=None):
    """Passes a turn, and returns each different value of Turn that a system saw meanwhile."""
    game = Game(1, [mod(TURN_WATCHER, "watcher/plugin.py").parent], "sandbox")
    watcher = game.mod("watcher")
    watcher.last_stage = last_stage
    watcher.seen.clear()
    game.play(PassTurn())
    return list(dict.fromkeys(watcher.seen))


def test_the_turn_says_which_stage_is_running(mod):
    assert turns_seen(mod) == [Turn(1, True), Turn(1, True, "rest"), Turn(1, True, "land"), Turn(2, True)]
    assert resource(Turn) == Turn(2)


def test_a_game_that_ends_during_a_stage_is_no_longer_in_that_stage(mod):
    turns_seen(mod, last_stage="rest")
    assert resource(Turn) == Turn(1)


def test_a_cached_answer_lasts_until_its_tiles_or_its_rules_change_and_belongs_to_one_game():
    asked = []

    @cached(Rules, Tiles)
    def terrain_of(pos):
        asked.append(pos)
        return terrain_at(pos)

    first = Game.from_picture("g", {"g": "grass"})
    assert terrain_of(ORIGIN) == "grass"
    assert terrain_of(ORIGIN) == "grass"
    assert len(asked) == 1
    Game.from_picture("s", {"s": "snow"})
    assert terrain_of(ORIGIN) == "snow"
    first.activate()
    assert terrain_of(ORIGIN) == "grass"
    assert len(asked) == 2
    set_terrain(ORIGIN, "forest")
    assert terrain_of(ORIGIN) == "forest"
    assert len(asked) == 3
    first.play(reloading())
    assert terrain_of(pos=ORIGIN) == "forest"
    assert terrain_of(pos=ORIGIN) == "forest"
    assert len(asked) == 4


def test_the_cache_refuses_what_could_change_unnoticed():
    Game(1, mode="sandbox")
    with pytest.raises(TypeError, match="return a tuple"):
        cached(Rules)(lambda: [1])()
    with pytest.raises(TypeError, match="Terrain is none"):
        cached(Terrain)(lambda: 1)()
    with pytest.raises(TypeError, match="Camera can change unnoticed"):
        cached(Camera)
    with pytest.raises(TypeError, match="Name what the answers depend on"):
        cached(lambda: 1)
