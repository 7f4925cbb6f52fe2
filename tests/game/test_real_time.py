"""Games that run in real time: the rate of their ticks, and the example mod Herd."""

import esper
import pytest

from components import Clock, Ending, Health, HexPos, Tick, Ticks, Turn, UserError
from game import Game
from systems import resource, rules, set_resource, terrain_at
from tests.support.desk import Desk
from tests.support.limits import never_drop_ticks
from tests.support.saves import limit_command_log, logged_values

# This mod ticks 30 times a second, ends a turn at each tick, and counts in the view the turns that it sees end.
WATCHER = """
from dataclasses import dataclass, field
import esper
from components import *
from systems import *
@dataclass
class Seen:
    turns: int = 0
    speed: float = 30
class Ender(esper.Processor):
    def process(self, dt):
        if inbox(Tick):
            end_turn()
class Watcher(esper.Processor):
    def process(self, dt):
        resource(Seen).turns += len(inbox(TurnEnded))
def build(app):
    app.add_resource(Seen(), saved=False)
    app.add_tick(lambda: resource(Seen).speed)
    app.add_system(Ender())
    app.add_system(Watcher(), "render")
"""


@pytest.fixture(autouse=True)
def no_time_limit_for_ticks(monkeypatch):
    never_drop_ticks(monkeypatch)


@pytest.fixture
def desk(mod):
    return Desk([mod(WATCHER, "watch/plugin.py").parent])


def ticks_during(desk, seconds, fps=8):
    """Runs frames for this long, and returns how many ticks they took."""
    before = resource(Ticks).count
    desk.wait(seconds, fps)
    return resource(Ticks).count - before


def is_window_awake():
    return resource(Clock).awake_until > resource(Clock).now


def animals():
    return sorted(esper.get_components(HexPos, Health))


def terrains():
    return [terrain_at(pos) for pos in rules().world.hexes]


@pytest.mark.parametrize("fps", [4, 16, 128])
def test_ticks_keep_their_rate_at_any_frame_rate_and_the_view_misses_no_event(desk, fps):
    assert ticks_during(desk, 4, fps) in (120, 121)
    turns_ended = resource(Turn).number - 1
    assert turns_ended == resource(Ticks).count
    assert turns_ended == resource(desk.game.mod("watch").Seen).turns
    assert is_window_awake()


@pytest.mark.parametrize("cause", ["Escape", "F7", "speed", "ending"])
def test_time_stands_still_and_the_window_may_rest(desk, cause):
    if cause == "speed":
        resource(desk.game.mod("watch").Seen).speed = 0
    elif cause == "ending":
        set_resource(Ending("won", ""))
    else:
        desk.game.step()
        with desk.without_waiting():
            desk.press(cause)
        desk.read_queued_input()
    assert ticks_during(desk, 4) == 0
    assert not is_window_awake()


def test_time_stands_still_in_a_minimised_window_which_gets_one_frame_a_second(desk):
    assert ticks_during(desk, 4, fps=1) == 0


def test_the_herd_is_the_same_in_the_window_across_a_save_and_in_a_replay(hexfarer):
    desk = Desk(["herd"], "herd")
    desk.wait(12, fps=8)
    ticks = resource(Ticks).count
    in_window = animals(), terrains()
    save = desk.game.save()
    assert hexfarer("replay", save, "--mod", "herd").code == 0
    # After Start and the first Tick, the log stores all further ticks as one number.
    assert logged_values(save)[2:] == [ticks - 1]

    game = Game(1, ["herd"])
    game.play(*[Tick()] * 47)
    continued = Game.load(game.save(), ["herd"])
    continued.play(*[Tick()] * (ticks - 47))
    assert (animals(), terrains()) == in_window
    replayed = hexfarer("replay", continued.save(), "--mod", "herd")
    assert replayed.out == f"{ticks + 1} commands reach the saved state.\n"


def test_a_long_game_replays_from_where_its_log_was_cut(monkeypatch, hexfarer):
    limit_command_log(monkeypatch, 100)
    game = Game(1, ["herd"])
    for _ in range(4):
        game.play(*[Tick()] * 40)
        save = game.save()
    assert hexfarer("replay", save, "--mod", "herd").out == "The last 40 commands reach the saved state.\n"


def test_the_herd_grazes_its_land_bare_and_moves_on():
    game = Game(1, ["herd"])
    middle = HexPos(0, 0).spiral(1)
    game.play(*[Tick()] * 12)
    assert "grass" not in map(terrain_at, middle)
    assert "bare" in map(terrain_at, middle)
    game.play(*[Tick()] * 300)
    assert sum(pos in middle for _, (pos, _) in animals()) <= 2
    assert terrains().count("bare") > 30


@pytest.mark.parametrize("rate", [0, 1000])
def test_a_rate_is_checked(mod, rate):
    with pytest.raises(UserError, match="Ticks a second"):
        Game(1, [mod(f"def build(app): app.add_tick({rate})", "fast/plugin.py").parent])
