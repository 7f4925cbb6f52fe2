"""Ticks, and the Herd example."""

import esper
import pytest

from components import Clock, Ending, Health, HexPos, Tick, Ticks, Turn, UserError
from components.ui.view_state import Playback
from game import Game
from game.cli.replay_command import replay
from game.saves import command_log
from game.saves.save_file import read_save
from systems import resource, rules, set_resource, terrain_at
from tests.support.desk import Desk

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
from systems.actors import end_turn
def build(app):
    app.add_resource(Seen(), saved=False)
    app.add_tick(lambda: resource(Seen).speed)
    app.add_system(Ender())
    app.add_system(Watcher(), "render")
"""


@pytest.fixture(autouse=True)
def no_time_limit_for_ticks(monkeypatch):
    """A busy machine must not change how many ticks fit a frame."""
    monkeypatch.setattr("systems.core.schedule._CATCH_UP_SECONDS", 999)


def run(desk, seconds, fps=8):
    for _ in range(seconds * fps):
        desk.game.step(1 / fps)
    return resource(Ticks).count


def scene():
    return sorted(esper.get_components(HexPos, Health)), [terrain_at(pos) for pos in rules().world.hexes]


@pytest.mark.parametrize("fps", [4, 16, 128])
def test_ticks_keep_their_rate_at_any_frame_rate_and_the_view_misses_no_event(mod, fps):
    desk = Desk([mod(WATCHER, "watch/plugin.py").parent])
    before = resource(Ticks).count
    assert run(desk, 4, fps) - before in (120, 121)
    assert resource(desk.game.mod("watch").Seen).turns == resource(Turn).number - 1 == resource(Ticks).count
    assert resource(Clock).awake_until > resource(Clock).now


@pytest.mark.parametrize("cause", ["menu", "speed", "ending", "F7", "minimised"])
def test_time_stands_still_and_the_window_may_rest(mod, cause):
    desk = Desk([mod(WATCHER, "watch/plugin.py").parent])
    if cause == "speed":
        resource(desk.game.mod("watch").Seen).speed = 0
    elif cause == "ending":
        set_resource(Ending("won", ""))
    elif cause != "minimised":
        desk.game.step()
        if cause == "menu":
            desk.press("Escape")
        else:
            resource(Playback).paused = True
    before = resource(Ticks).count
    assert run(desk, 4, 1 if cause == "minimised" else 8) == before
    assert cause == "minimised" or resource(Clock).awake_until < resource(Clock).now


def test_the_herd_is_the_same_in_the_window_across_a_save_and_in_a_replay(tmp_path):
    desk = Desk(["herd"], "herd")
    ticks, in_window = run(desk, 12), scene()
    assert replay(save := desk.game.save(), ["herd"])[1] == []
    assert read_save(save).log.commands[2:] == [ticks - 1], "the ticks after the first take one number"
    first = Game(1, ["herd"])
    first.play(*[Tick()] * 47)
    second = Game.load(first.save(), ["herd"])
    second.play(*[Tick()] * (ticks - 47))
    assert scene() == in_window
    assert replay(second.save(), ["herd"]) == (f"{ticks + 1} commands reach the saved state.", [])


def test_a_long_game_replays_from_where_its_log_was_cut(monkeypatch):
    monkeypatch.setattr(command_log, "MAX_LOG_VALUES", 100)
    game = Game(1, ["herd"])
    for _ in range(4):
        game.play(*[Tick()] * 40)
        save = game.save()
    assert replay(save, ["herd"]) == ("The last 40 commands reach the saved state.", [])


def test_the_herd_grazes_its_land_bare_and_moves_on():
    game, middle = Game(1, ["herd"]), HexPos(0, 0).spiral(1)
    game.play(*[Tick()] * 12)
    assert "grass" not in map(terrain_at, middle) and "bare" in map(terrain_at, middle)
    game.play(*[Tick()] * 300)
    assert sum(pos in middle for _, (pos, _) in scene()[0]) <= 2
    assert scene()[1].count("bare") > 30


@pytest.mark.parametrize("rate", [0, 1000])
def test_a_rate_is_checked(mod, rate):
    with pytest.raises(UserError, match="Ticks a second"):
        Game(1, [mod(f"def build(app): app.add_tick({rate})", "fast/plugin.py").parent])
