"""Guards what keeps a frame cheap by counting work, not by timing it. The timings are in tests/benchmarks."""

import sys

import pytest
from PIL.ImageFont import FreeTypeFont

from components import Camera, HexPos, Home, NewGame
from components.expedition import AllStrike, EndDay, WalkTo
from components.sandbox import Grow, GrowFrontier, Paint, Undo
from components.ui.input import PointerMoved
from systems import request_tiles, resource, tell
from systems.expedition import here
from systems.expedition.view import preview
from systems.render.chunks import Chunk
from systems.render.map_painter import MapPainter
from tests.support.desk import VIEW, Desk
from tests.support.meadow import garden_desk, put_monster
from tests.support.screen import eventually
from tests.support.stage import Stage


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


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["expedition", "sandbox"])
def test_no_system_visits_all_tiles_in_a_frame(window, mode):
    def work_in_a_world(far_away):
        desk = Desk(mode=mode, seed=3, view=VIEW, volume=0)
        home = resource(Home).pos
        # The first patch of tiles is larger than the window can show.
        request_tiles((HexPos(900, 900)).spiral(70) + HexPos(-900, 900).spiral(far_away))
        desk.wait(0.3)
        desk.point_at(home + HexPos(1, 0))

        def play():
            desk.drag((600, 300), (640, 330))
            walk = [WalkTo(home + HexPos(2, 0)), EndDay(), WalkTo(home)]
            desk.game.play(*walk if mode == "expedition" else [Grow(home), Paint(home, "snow", 1), Undo()])
            desk.wait(0.3)

        return count_executed_lines(play)

    work_in_a_world(0)
    # The second world has 19,000 tiles more.
    small, large = work_in_a_world(0), work_in_a_world(80)
    assert abs(large - small) < 2000


def test_one_changed_tile_redraws_only_its_own_part_of_the_map(window, monkeypatch):
    desk = Desk(["classic"], view=VIEW, volume=0)
    desk.game.play(*[GrowFrontier()] * 30)
    resource(Camera).zoom = resource(Camera).goal_zoom = 0.1
    desk.wait(1.5)
    painted, read = [], []
    paint, read_tiles = MapPainter.paint, Chunk._derive_rows
    monkeypatch.setattr(MapPainter, "paint", lambda self, area: (painted.append(area), paint(self, area)))
    monkeypatch.setattr(Chunk, "_derive_rows", lambda self: (read.append(self), read_tiles(self))[1])

    desk.wait()
    assert (painted, read) == ([], [])
    desk.drag((600, 300), (610, 300))
    assert painted == []
    desk.drag((600, 300), (640, 300))
    assert [(area.right - area.left, area.top - area.bottom) for area in painted] == [(50, 800)]
    painted.clear()
    read.clear()
    desk.game.play(Paint(HexPos(8, 8), None))
    desk.wait()
    assert len(read) == 1
    assert 0 < max((area.right - area.left) * (area.top - area.bottom) for area in painted) < 1280 * 720 / 50


def test_new_text_in_known_letters_asks_nothing_of_the_font(window, monkeypatch):
    stage, asked = Stage(window, first=NewGame("sandbox", "3")), []
    tell("the quick brown fox jumps over a lazy dog")
    stage.do()
    for name in ("getlength", "getmask2"):
        real = getattr(FreeTypeFont, name)
        monkeypatch.setattr(FreeTypeFont, name, lambda *args, real=real, **keys: asked.append(1) or real(*args, **keys))
    tell("a lazy fox jumps over the brown dog")
    stage.do()
    assert asked == []
    tell("ǽ")
    stage.do()
    assert asked


def test_the_night_is_forecast_once_for_a_command_and_not_for_a_still_frame(mod, monkeypatch):
    desk = garden_desk(mod)
    forecasts = []
    real = preview.forecast_night
    put_monster("troll", HexPos(1, 0), health=30)
    desk.do()
    monkeypatch.setattr(preview, "forecast_night", lambda what_if: forecasts.append(1) or real(what_if))
    desk.game.play(AllStrike(here() + HexPos(1, 0)))
    desk.wait()
    assert len(forecasts) == 1


def test_a_still_screen_lets_the_window_rest_and_input_wakes_it(window):
    stage = Stage(window, first=NewGame("expedition", "3"))
    stage.play(WalkTo(here() + HexPos(2, 0)))
    assert stage.host.is_awake
    for _ in range(3):
        stage.rest()
    assert not stage.host.is_awake
    stage.do(PointerMoved(500, 300), dt=0.01)
    assert stage.host.is_awake


@pytest.mark.slow
def test_a_resting_window_needs_frames_only_until_it_has_saved_and_its_notices_have_gone(window):
    stage = Stage(window, first=NewGame("sandbox", "3"))
    assert not stage.host.needs_idle_frames
    stage.press("G")
    assert stage.host.needs_idle_frames or stage.host.game.slot.path.exists()
    eventually(lambda: stage.do() or not stage.host.needs_idle_frames, "the save")
    assert stage.host.game.slot.path.exists()
    tell("Something")
    assert stage.host.needs_idle_frames
    stage.do(dt=10)
    assert not stage.host.needs_idle_frames
    assert Stage(window, mods=["wildfire"], first=NewGame("sandbox", "3")).host.needs_idle_frames
