"""Checks the markers, shapes, clicks and sounds that a mod can put on hexes, edges and corners."""

import math
from io import BytesIO
from unittest.mock import Mock

import esper
import numpy as np
import pytest
import soundfile
from PIL import Image

from components import (
    Border,
    Camera,
    FloatingText,
    Fog,
    Health,
    HealthBar,
    HexPos,
    Home,
    Hover,
    Layout,
    Marker,
    NewGame,
    Sound,
    Tint,
)
from systems import drawn_at, emit, resource, set_resource
from tests.support.application import SANDBOX
from tests.support.commands import drawn_map
from tests.support.desk import Desk
from tests.support.marks import slow_after
from tests.support.stage import Stage
from tests.support.user import to_screen

pytestmark = pytest.mark.pixels

MIDDLE = HexPos(0, 0)
RED = (255, 0, 0)
BLUE = (0, 0, 255)
PLANK = 'prop.plank = { pictures = ["plank.png"], flat = true }'
SHAPES = """
shapes = []
def build(app):
    app.remove_plugin("sandbox")
    app.add_overlay(lambda: shapes)
"""
CLICKS = """
from dataclasses import dataclass
from components import *
@dataclass(frozen=True)
class Hit(Command):
    place: Place
def build(app):
    app.unbind_key("use tool")
    app.bind_key("hit", "Click", "Hit", on_tile=Hit, on_edge=Hit, on_corner=Hit)
    app.bind_key("corner", "RightClick", "Hit a corner", on_corner=Hit)
"""


@pytest.fixture(params=slow_after(1, ["pointy", "flat"]))
def stage(window, mod, request):
    """A small lawn in the window. The mod "own" has the prop "plank", and draws whatever its list `shapes` holds."""
    folder = mod(SHAPES, "own/plugin.py").parent
    mod(f'world.orientation = "{request.param}"\n{PLANK}', "own/rules.toml")
    Image.new("RGBA", (100, 10), "white").save(folder / "plank.png")
    lawn = drawn_map(dict.fromkeys(MIDDLE.spiral(2), "grass"))
    stage = Stage(window, mods=[folder], first=NewGame("sandbox", "1", (lawn,)))
    stage.rest()
    yield stage
    stage.close()


def points_with_color(stage, color):
    """Draws a frame, and returns the world points of the pixels that have this colour."""
    stage.do()
    differences = np.abs(np.asarray(stage.picture(), int) - color)
    rows, columns = np.nonzero((differences < 12).all(axis=2))
    return np.array(resource(Camera).to_world(columns + 0.5, stage.size[1] - rows - 0.5)).T


def longest_axis(points):
    """Returns the unit vector along which the points are spread the furthest."""
    _, _, axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    return axes[0]


def hex_under(points):
    return resource(Layout).pick(*points.mean(axis=0))


def test_markers_and_tints_are_drawn_on_their_edges_and_corners(stage):
    layout = resource(Layout)
    for look in (Marker("plank", "#f00"), Marker("", "#f00"), Tint("#f00", 1)):
        for place in (*MIDDLE.edges()[:3], MIDDLE.corners()[0]):
            entity = esper.create_entity(place, look)
            red = points_with_color(stage, RED)
            assert math.dist(red.mean(axis=0), layout.point(place)) < 5
            if place in MIDDLE.edges():
                edge = np.subtract(*layout.edge_ends(place))
                cosine = abs(longest_axis(red) @ edge) / np.hypot(*edge)
                assert cosine > 0.99
            esper.delete_entity(entity, immediate=True)


def test_two_borders_that_touch_both_show_each_on_its_own_side(stage):
    west = [HexPos(-1, 0), MIDDLE]
    east = [HexPos(1, 0)]
    stage.game.mod("own").shapes += [Border(west, "#f00"), Border(east, "#00f")]
    for color, hexes in ((RED, west), (BLUE, east)):
        drawn = points_with_color(stage, color)
        assert {resource(Layout).pick(*point) for point in drawn} == set(hexes)
        for edge in (edge for pos in hexes for edge in pos.edges()):
            gap = np.hypot(*(drawn - resource(Layout).point(edge)).T).min()
            is_outer_edge = not set(edge.hexes) <= set(hexes)
            assert (gap < 15) == is_outer_edge


@pytest.mark.parametrize("count", slow_after(1, [5, 2, 12]))
@pytest.mark.parametrize("landmark", slow_after(1, [True, False]))
def test_all_who_share_a_hex_can_be_seen_on_it(stage, count, landmark):
    esper.create_entity(MIDDLE if landmark else HexPos(2, 0), Marker("watchtower", landmark=True))
    colors = [(255, 0, 20 * number) for number in range(count)]
    for color in colors:
        esper.create_entity(MIDDLE, Marker("", "#{:02x}{:02x}{:02x}".format(*color)))
    seen = [points_with_color(stage, color) for color in colors]
    pixel_counts = [len(points) for points in seen]
    assert min(pixel_counts) > 0.8 * max(pixel_counts) > 30
    assert set(map(hex_under, seen)) == {MIDDLE}


def test_a_health_bar_is_as_long_as_the_health_and_goes_with_its_marker(stage):
    health = Health(8, 8)
    unit = esper.create_entity(MIDDLE, Marker("scout"), health, HealthBar("#00f"))
    full_length = np.ptp(points_with_color(stage, BLUE)[:, 0])
    health.current = 4
    half_length = np.ptp(points_with_color(stage, BLUE)[:, 0])
    assert 0.5 <= half_length / full_length < 0.62
    esper.add_component(unit, HexPos(1, 0))
    stage.rest()
    assert hex_under(points_with_color(stage, BLUE)) == HexPos(1, 0)


def test_a_marker_glides_at_its_speed_and_a_misspelt_prop_is_pointed_out(stage):
    unit = esper.create_entity(MIDDLE, Marker("scuot", speed=1))
    stage.frame(0.25)
    esper.add_component(unit, HexPos(1, 0))
    stage.frame(0.25)
    assert drawn_at(unit) == pytest.approx(resource(Layout).to_pixels(0.25, 0))
    assert 'Did you mean "scout"' in " ".join(stage.notices())


def test_floating_text_rises_and_goes_and_tells_nothing_of_what_is_out_of_sight(stage):
    corner = MIDDLE.corners()[0]
    _, corner_y = resource(Layout).point(corner)
    emit(FloatingText(corner, "█████", "#f00"))
    first_y = points_with_color(stage, RED)[:, 1].mean()
    later_y = points_with_color(stage, RED)[:, 1].mean()
    assert corner_y - 20 < first_y < later_y
    stage.rest()
    assert len(points_with_color(stage, RED)) == 0
    set_resource(Fog({MIDDLE}, set()))
    emit(FloatingText(MIDDLE, "█████", "#f00"))
    assert len(points_with_color(stage, RED)) == 0


def test_a_click_takes_the_nearest_of_what_its_binding_takes_and_the_hover_agrees(mod):
    desk = Desk([mod(CLICKS, "hits/plugin.py").parent])
    hit = desk.game.mod("hits").Hit
    home = resource(Home).pos
    layout = resource(Layout)
    places = [home, *home.edges(), *home.corners()]
    for place in places:
        x, y = to_screen(*layout.point(place))
        desk.move_pointer(x + 3, y - 2)
        hover = resource(Hover)
        assert hover.target == place
        assert place in (home, hover.edge, hover.corner)
        desk.click_at(x + 3, y - 2)
        assert desk.commands[-1] == hit(place)

    # The right button takes only corners, even from a point that is nearer to the tile's centre.
    corner = places[-1]
    near_center = np.average([layout.point(home), layout.point(corner)], axis=0, weights=[2, 1])
    desk.click_at(*to_screen(*near_center), "RightClick")
    # A click far from any tile does nothing.
    desk.click_hex(home + HexPos(3, 0))
    assert desk.commands[len(places) :] == [hit(corner)]


def sound_file(seconds=0.2, **options):
    data = BytesIO()
    soundfile.write(data, np.full((int(44100 * seconds), 2), 0.5), 44100, **options)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "options"),
    slow_after(
        1,
        [
            ("bell.wav", {"format": "WAV", "subtype": "FLOAT"}),
            ("bell.WAV", {"format": "WAVEX", "subtype": "PCM_24"}),
            ("bell.ogg", {"format": "OGG"}),
            ("bell.flac", {"format": "FLAC"}),
            ("bell.mp3", {"format": "MP3"}),
        ],
    ),
)
def test_a_mods_sound_plays_as_people_save_it(window, mod, monkeypatch, name, options):
    mod(sound_file(**options), f"noisy/sounds/{name}")
    stage = Stage(window, mods=[mod("", "noisy/rules.toml").parent], first=SANDBOX)
    played = []
    monkeypatch.setattr("pyglet.media.StaticSource.play", lambda source: played.append(source.duration))
    emit(Sound("bell"))
    stage.do()
    assert played == [pytest.approx(0.2, abs=0.06)]
    stage.close()


def test_the_game_goes_on_when_the_sound_device_is_unplugged_and_sounds_again_when_it_is_back(window, monkeypatch):
    stage = Stage(window, first=SANDBOX)
    # This is how pyglet's driver for Windows fails without a device.
    play = Mock(side_effect=[AttributeError("'NoneType' object has no attribute 'CreateSourceVoice'"), None])
    monkeypatch.setattr("pyglet.media.StaticSource.play", play)
    for _ in range(2):
        emit(Sound("click"))
        stage.do()
    assert play.call_count == 2
    stage.close()


@pytest.mark.slow
def test_a_single_file_has_the_sounds_beside_it_and_check_names_one_that_is_missing(mod, hexfarer):
    mod(sound_file(format="WAV"), "sounds/zap.wav")
    report = hexfarer("check", mod('animation.melee.sound = "zap"\nanimation.harm.sound = "zapp"')).out
    assert report.count('no folder "sounds"') == 1
    assert 'Did you mean "zap"?' in " ".join(report.split())


@pytest.mark.slow
def test_a_sound_that_cannot_play_is_named_and_the_game_goes_on(window, mod, hexfarer):
    mod(b"RIFF and no more", "noisy/sounds/bell.wav")
    mod(sound_file(61, format="FLAC"), "noisy/sounds/song.flac")
    folder = mod("", "noisy/rules.toml").parent
    stage = Stage(window, mods=[folder], first=SANDBOX)
    for name in ("bell", "song", "bel"):
        emit(Sound(name))
    stage.do()
    notices = " ".join(stage.notices())
    assert 'Did you mean "bell"' in notices
    checked = hexfarer("check", folder)
    assert checked.code == 0
    for text in (notices, checked.out):
        assert "bell.wav: is damaged" in text
        assert "song.flac: is longer than 60 seconds" in text
    stage.close()
