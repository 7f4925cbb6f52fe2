"""The view reuses its work while nothing changes. These tests check that it does, and that nothing goes out of date."""

import sys
from collections import Counter
from contextlib import contextmanager
from itertools import count

import numpy as np
import pytest

from components import Camera, HexPos, Shown
from components.expedition import Choose, EndDay, Plant, WalkTo
from components.ui.input import KeyDown, KeyUp, PointerMoved, RawInput, Resized, Scrolled
from systems import resource
from systems.core.messages import MessageQueue
from systems.core.registries import Displays
from systems.core.resources import Cache, mark_changed
from systems.expedition import here, stores
from tests.support.desk import VIEW, Desk
from tests.support.meadow import put_monster
from tests.support.rendering import read_pixels
from tests.support.stage import put_event

EAST = HexPos(1, 0)
SILENT_MOD = """
from dataclasses import dataclass

import esper

from components import HexPos, Label, Panel, Tag
from systems import resource
from systems.expedition import stores


@dataclass
class Frames:
    count: int = 0


class CountSystem(esper.Processor):
    def process(self, dt):
        resource(Frames).count += 1
        stores().gold = 1000 + resource(Frames).count


def build(app):
    app.add_resource(Frames())
    app.add_system(CountSystem())
    app.add_panel(lambda: Panel(Label(f"Frame {resource(Frames).count}"), "right"))
    app.add_overlay(lambda: [Tag(HexPos(0, 0), f"Tag {resource(Frames).count}")])
"""


def expedition(*mods):
    return Desk(mods, "expedition", 7, VIEW, volume=0)


@contextmanager
def counted_calls():
    """Yields a counter of the Python functions that the `with` block calls, keyed by (module, function)."""
    calls = Counter()

    def record(frame, event, argument):
        if event == "call":
            calls[frame.f_globals["__name__"], frame.f_code.co_name] += 1

    before = sys.getprofile()
    sys.setprofile(record)
    try:
        yield calls
    finally:
        sys.setprofile(before)


@pytest.mark.parametrize("pan", [0, 3])
def test_a_frame_in_which_only_the_camera_or_an_animation_moves_describes_and_lays_out_nothing(window, pan):
    desk = expedition()
    put_monster("troll", EAST, health=30)
    desk.wait(1)
    desk.point_at(here() + EAST * -2)
    desk.wait(1)
    with counted_calls() as calls:
        for way in (1, -1, 1, -1):
            resource(Camera).pan(way * pan, 0)
            desk.frame(1 / 60)
    functions = {function for _, function in calls}
    assert "course_batches" in functions
    describing = {"party_panel", "hand_panel", "tile_summary", "preview_shapes", "forecast_night", "coming_changes"}
    building = {"lay_out", "_place_panels", "world_batch", "label_texture", "paint", "animated_decor", "upload_texture"}
    assert functions.isdisjoint(describing | building)
    own_calls = sum(times for (module, _), times in calls.items() if module.startswith(("systems", "components")))
    assert own_calls / 4 < 2000


def test_a_marker_that_hops_has_no_panel_described_again(window):
    desk = expedition()
    desk.game.send(WalkTo(here() + EAST))
    hopping_frames = 0
    for _ in range(20):
        deliveries = resource(MessageQueue).deliveries
        with counted_calls() as calls:
            desk.frame(1 / 60)
        functions = {function for _, function in calls}
        if "_step_towards" in functions and resource(MessageQueue).deliveries == deliveries:
            hopping_frames += 1
            assert "party_panel" not in functions
    assert hopping_frames > 3


def test_what_a_mods_system_changes_without_an_event_is_shown_in_the_same_frame(window, mod):
    desk = expedition(mod(SILENT_MOD, "silent/plugin.py").parent)
    for _ in range(3):
        desk.frame(1 / 60)
        number = stores().gold - 1000
        assert {f"Frame {number}", str(stores().gold)} <= set(desk.texts())
        assert f"Tag {number}" in [getattr(label, "text", None) for label, _ in resource(Shown).labels]


def play_a_little(desk, frames_per_step):
    """Hovers, plants, walks, ends days, fights, opens menus and moves the camera. Yields after every frame."""

    def frames(*events):
        resource(RawInput).events += events
        for _ in range(frames_per_step):
            desk.frame(0.08)
            yield

    def press(key):
        return frames(KeyDown(key), KeyUp(key))

    def point_at(pos):
        return frames(PointerMoved(*desk.point_of(pos)))

    def command(sent):
        desk.game.send(sent)
        yield from frames()
        while not resource(MessageQueue).settled:
            yield from frames()

    yield from point_at(here() + EAST * 2)
    yield from point_at(here() + EAST * 9)
    for key in ("I", "I", "1", "R", "W", "Escape", "V", "F1", "F1", "F5"):
        yield from press(key)
    yield from command(Plant(stores().seeds[0], here() + EAST * -2))
    yield from command(WalkTo(put_event("ruin", EAST)))
    yield from press("1")
    yield from frames()
    yield from frames()
    yield from command(Choose("leave"))
    put_monster("troll", EAST, health=30)
    yield from point_at(here() + EAST)
    for key in ("Tab", "Escape", "E", "U"):
        yield from press(key)
    yield from command(EndDay())
    yield from frames(Scrolled(640, 360, -3))
    yield from frames(Resized(1100, 700, 1))


def described():
    displays = resource(Displays)
    return repr([displays.visible_panels(5), [list(overlay()) for overlay in displays.overlays]])


def test_the_reused_panels_and_shapes_are_those_that_would_be_described_anew(window):
    seen = set()
    for _ in play_a_little(expedition(), frames_per_step=4):
        reused = described()
        mark_changed()
        assert reused == described()
        seen.add(reused)
    assert len(seen) > 20


@pytest.mark.slow
@pytest.mark.pixels
def test_every_frame_looks_as_it_would_if_nothing_were_reused(window):
    reusing = expedition()
    fresh = expedition()
    resource(Cache).has_mod_code = True
    plays = [(desk, play_a_little(desk, frames_per_step=6)) for desk in (reusing, fresh)]
    for frame in count():
        pictures = []
        for desk, play in plays:
            desk.game.activate()
            if next(play, "over") == "over":
                assert frame > 100
                return
            pictures.append(read_pixels(window))
        # The same point may be rounded differently in a batch that was built for an earlier camera.
        assert np.count_nonzero(np.abs(pictures[0] - pictures[1]) > 8) < 10, f"frame {frame}"
