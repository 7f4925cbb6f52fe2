"""Guards what keeps a frame cheap by counting work, not by timing it. The timings are in tests/benchmarks.

The calls that are counted here are private, so this file imports the renderer and the night's forecast directly.
"""

import sys

import pytest
from PIL.ImageFont import FreeTypeFont

from components import Camera, HexPos, Home
from components.expedition import AllStrike, EndDay, WalkTo
from components.sandbox import Grow, GrowFrontier, Paint, Undo
from systems import request_tiles, resource, tell
from systems.actors import LandView, step_costs
from systems.expedition import here
from systems.expedition.rules.walking import find_quickest_ways
from systems.expedition.view import preview
from systems.render.chunks import Chunk
from systems.render.map_painter import MapPainter
from tests.support.application import SANDBOX
from tests.support.desk import VIEW, Desk
from tests.support.meadow import garden_desk, put_monster
from tests.support.rendering import desk_without_panels, jump_to_zoom
from tests.support.stage import Stage


def record_calls(monkeypatch, owner, name, describe=lambda *arguments: arguments):
    """Returns a list that gets `describe(*arguments)` for each call of a function or method from now on."""
    calls = []
    original = getattr(owner, name)

    def recording(*arguments, **keywords):
        calls.append(describe(*arguments))
        return original(*arguments, **keywords)

    monkeypatch.setattr(owner, name, recording)
    return calls


def count_executed_lines(work):
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(before)
    return count


def lines_for_some_play(mode, far_radius):
    """Returns how many lines a pan and three commands execute, in a world that has two far patches of tiles."""
    desk = Desk(mode=mode, seed=3, view=VIEW, volume=0)
    home = resource(Home).pos
    # The first patch of tiles is larger than the window can show.
    request_tiles(HexPos(900, 900).spiral(70) + HexPos(-900, 900).spiral(far_radius))
    desk.wait(0.3)
    desk.point_at(home + HexPos(1, 0))
    commands_by_mode = {
        "expedition": [WalkTo(home + HexPos(2, 0)), EndDay(), WalkTo(home)],
        "sandbox": [Grow(home), Paint(home, "snow", 1), Undo()],
    }

    def play():
        desk.drag((600, 300), (640, 330))
        desk.game.play(*commands_by_mode[mode])
        desk.wait(0.3)

    return count_executed_lines(play)


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["expedition", "sandbox"])
def test_no_system_visits_all_tiles_in_a_frame(window, mode):
    # The first game fills caches that later games share.
    lines_for_some_play(mode, far_radius=0)
    in_small_world = lines_for_some_play(mode, far_radius=0)
    # This world has 19,000 tiles more.
    in_large_world = lines_for_some_play(mode, far_radius=80)
    assert abs(in_large_world - in_small_world) < 2000


def painted_size(painter, area):
    return area.right - area.left, area.top - area.bottom


def test_one_changed_tile_redraws_only_its_own_part_of_the_map(window, monkeypatch):
    desk = Desk(["classic"], view=VIEW, volume=0)
    desk.game.play(*[GrowFrontier()] * 30)
    jump_to_zoom(desk, 0.1)
    desk.wait(1.5)
    painted_sizes = record_calls(monkeypatch, MapPainter, "paint", painted_size)
    chunks_read = record_calls(monkeypatch, Chunk, "_derive_rows")

    desk.wait()
    assert painted_sizes == []
    assert chunks_read == []
    desk.drag((600, 300), (610, 300))
    assert painted_sizes == []
    desk.drag((600, 300), (640, 300))
    assert painted_sizes == [(50, 800)]

    painted_sizes.clear()
    chunks_read.clear()
    desk.game.play(Paint(HexPos(8, 8), None))
    desk.wait()
    assert len(chunks_read) == 1
    assert 0 < max(width * height for width, height in painted_sizes) < 1280 * 720 / 50


def test_a_zoom_stretches_the_last_picture_and_is_sharp_as_soon_as_it_stops(window, monkeypatch):
    desk = desk_without_panels(seed=3)
    desk.wait(1)
    camera = resource(Camera)
    painted_scales = record_calls(monkeypatch, MapPainter, "paint", lambda painter, area: painter._scale)
    for notches, max_paints in ((2, 0), (-4, 2)):
        painted_scales.clear()
        desk.scroll(640, 360, notches)
        while camera.zoom != camera.goal_zoom:
            desk.game.step()
        assert len(painted_scales) <= max_paints
        desk.game.step()
        assert painted_scales[-1] == camera.scale


def test_new_text_in_known_letters_asks_nothing_of_the_font(window, monkeypatch):
    stage = Stage(window, first=SANDBOX)
    tell("the quick brown fox jumps over a lazy dog")
    stage.do()
    measured = record_calls(monkeypatch, FreeTypeFont, "getlength")
    rasterised = record_calls(monkeypatch, FreeTypeFont, "getmask2")
    tell("a lazy fox jumps over the brown dog")
    stage.do()
    assert measured + rasterised == []
    tell("ǽ")
    stage.do()
    assert measured + rasterised


def test_a_route_search_works_out_the_cost_of_each_hex_once(mod, monkeypatch):
    garden_desk(mod)
    asked = record_calls(monkeypatch, step_costs, "adjusted_cost", lambda pos, cost: pos)
    goal = here() + HexPos(4, 0)
    assert goal in find_quickest_ways(here(), goal, LandView(), ()).times
    assert len(asked) == len(set(asked)) > 6


def test_the_night_is_forecast_once_for_a_command_and_not_for_a_still_frame(mod, monkeypatch):
    desk = garden_desk(mod)
    put_monster("troll", HexPos(1, 0), health=30)
    desk.do()
    forecasts = record_calls(monkeypatch, preview, "forecast_night")
    desk.game.play(AllStrike(here() + HexPos(1, 0)))
    desk.wait()
    assert len(forecasts) == 1
