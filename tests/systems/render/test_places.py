"""Checks the markers, shapes, clicks and sounds that a mod can put on hexes, edges and corners."""

import math
from io import BytesIO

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
from components.messages import LayTiles
from components.ui.input import PointerMoved
from components.ui.view_state import Notices
from systems import drawn_at, emit, resource, set_resource
from tests.support.desk import Desk, to_screen
from tests.support.marks import slow_after
from tests.support.stage import Stage

pytestmark = pytest.mark.pixels

MIDDLE, RED, BLUE = HexPos(0, 0), (255, 0, 0), (0, 0, 255)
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
    picture = BytesIO()
    Image.new("RGBA", (100, 10), "white").save(picture, "PNG")
    mod(picture.getvalue(), "own/plank.png")
    mod(
        f'world.orientation = "{request.param}"\nprop.plank = {{ pictures = ["plank.png"], flat = true }}', "own/r.toml"
    )
    tiles = LayTiles(tuple((pos, "grass") for pos in MIDDLE.spiral(2)))
    made = Stage(window, mods=[mod(SHAPES, "own/plugin.py").parent], first=NewGame("sandbox", "1", (tiles,)))
    made.shapes = made.host.game.mod("own").shapes
    made.rest()
    yield made
    made.host.close()


def points_with_color(stage, color):
    """Draws a frame, and returns the world points of the pixels that have this colour."""
    stage.do()
    rows, columns = np.nonzero((np.abs(np.asarray(stage.picture(), int) - color) < 12).all(axis=2))
    return np.array(resource(Camera).to_world(columns + 0.5, stage.size[1] - rows - 0.5)).T


def test_markers_and_tints_are_drawn_on_their_edges_and_corners(stage):
    layout = resource(Layout)
    for look in (Marker("plank", "#f00"), Marker("", "#f00"), Tint("#f00", 1)):
        for place in (*MIDDLE.edges()[:3], MIDDLE.corners()[0]):
            entity = esper.create_entity(place, look)
            red = points_with_color(stage, RED)
            assert math.dist(red.mean(axis=0), layout.point(place)) < 5
            if place in MIDDLE.edges():
                along = np.subtract(*layout.edge_ends(place))
                longest = np.linalg.svd(red - red.mean(axis=0), full_matrices=False)[2][0]
                assert abs(longest @ along) / np.hypot(*along) > 0.99
            esper.delete_entity(entity, immediate=True)


def test_two_borders_that_touch_both_show_each_on_its_own_side(stage):
    west, east = [HexPos(-1, 0), MIDDLE], [HexPos(1, 0)]
    stage.shapes += [Border(west, "#f00"), Border(east, "#00f")]
    for color, hexes in ((RED, west), (BLUE, east)):
        drawn = points_with_color(stage, color)
        assert {resource(Layout).pick(*point) for point in drawn} == set(hexes)
        for edge in (edge for pos in hexes for edge in pos.edges()):
            gap = np.hypot(*(drawn - resource(Layout).point(edge)).T).min()
            assert (gap < 15) == (not set(edge.hexes) <= set(hexes))


@pytest.mark.parametrize("count", slow_after(1, [5, 2, 12]))
@pytest.mark.parametrize("landmark", slow_after(1, [True, False]))
def test_all_who_share_a_hex_can_be_seen_on_it(stage, count, landmark):
    esper.create_entity(MIDDLE if landmark else HexPos(2, 0), Marker("watchtower", landmark=True))
    colors = [(255, 0, 20 * number) for number in range(count)]
    for color in colors:
        esper.create_entity(MIDDLE, Marker("", "#{:02x}{:02x}{:02x}".format(*color)))
    seen = [points_with_color(stage, color) for color in colors]
    assert min(map(len, seen)) > 0.8 * max(map(len, seen)) > 30
    assert {resource(Layout).pick(*points.mean(axis=0)) for points in seen} == {MIDDLE}


def test_a_health_bar_is_as_long_as_the_health_and_goes_with_its_marker(stage):
    unit = esper.create_entity(MIDDLE, Marker("scout"), health := Health(8, 8), HealthBar("#00f"))
    full = points_with_color(stage, BLUE)
    health.current = 4
    assert 0.5 <= np.ptp(points_with_color(stage, BLUE)[:, 0]) / np.ptp(full[:, 0]) < 0.62
    esper.add_component(unit, HexPos(1, 0))
    stage.rest()
    assert resource(Layout).pick(*points_with_color(stage, BLUE).mean(axis=0)) == HexPos(1, 0)


def test_a_marker_glides_at_its_speed_and_a_misspelt_prop_is_pointed_out(stage):
    unit = esper.create_entity(MIDDLE, Marker("scuot", speed=1))
    stage.host.frame(0.25)
    esper.add_component(unit, HexPos(1, 0))
    stage.host.frame(0.25)
    assert drawn_at(unit) == pytest.approx(resource(Layout).to_pixels(0.25, 0))
    assert 'Did you mean "scout"' in " ".join(resource(Notices).short_lived)


def test_floating_text_rises_and_goes_and_tells_nothing_of_what_is_out_of_sight(stage):
    emit(FloatingText(MIDDLE.corners()[0], "█████", "#f00"))
    first, later = (points_with_color(stage, RED)[:, 1].mean() for _ in range(2))
    assert resource(Layout).point(MIDDLE.corners()[0])[1] - 20 < first < later
    stage.rest()
    assert not len(points_with_color(stage, RED))
    set_resource(Fog({MIDDLE}, set()))
    emit(FloatingText(MIDDLE, "█████", "#f00"))
    assert not len(points_with_color(stage, RED))


def test_a_click_takes_the_nearest_of_what_its_binding_takes_and_the_hover_agrees(mod):
    desk = Desk([mod(CLICKS, "hits/plugin.py").parent])
    home, hit, layout = resource(Home).pos, desk.game.mod("hits").Hit, resource(Layout)
    for place in (home, *home.edges(), *home.corners()):
        x, y = to_screen(*layout.point(place))
        desk.do(PointerMoved(x + 3, y - 2))
        assert place == resource(Hover).target and place in (home, resource(Hover).edge, resource(Hover).corner)
        desk.click(x + 3, y - 2)
        assert desk.commands[-1] == hit(place)
    desk.click(*to_screen(*np.average([layout.point(home), layout.point(place)], 0, [2, 1])), "RightClick")
    desk.click(*desk.screen_point(home + HexPos(3, 0)))
    assert desk.commands[13:] == [hit(place)]


def sound_file(seconds=0.2, **options):
    soundfile.write(data := BytesIO(), np.full((int(44100 * seconds), 2), 0.5), 44100, **options)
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
    stage, played = Stage(window, mods=[mod("", "noisy/rules.toml").parent], first=NewGame("sandbox", "1")), []
    monkeypatch.setattr("pyglet.media.StaticSource.play", lambda source: played.append(source.duration))
    emit(Sound("bell"))
    stage.do()
    assert played == [pytest.approx(0.2, abs=0.06)]
    stage.host.close()


@pytest.mark.slow
def test_a_single_file_has_the_sounds_beside_it_and_check_names_one_that_is_missing(mod, hexfarer):
    mod(sound_file(format="WAV"), "sounds/zap.wav")
    told = hexfarer("check", mod('animation.melee.sound = "zap"\nanimation.harm.sound = "zapp"')).out
    assert (told.count('no folder "sounds"'), 'Did you mean "zap"?' in " ".join(told.split())) == (1, True)


@pytest.mark.slow
def test_a_sound_that_cannot_play_is_named_and_the_game_goes_on(window, mod, hexfarer):
    mod(b"RIFF and no more", "noisy/sounds/bell.wav")
    mod(sound_file(61, format="FLAC"), "noisy/sounds/song.flac")
    stage = Stage(window, mods=[folder := mod("", "noisy/rules.toml").parent], first=NewGame("sandbox", "1"))
    for name in ("bell", "song", "bel"):
        emit(Sound(name))
    stage.do()
    told, checked = " ".join(resource(Notices).short_lived), hexfarer("check", folder)
    assert 'Did you mean "bell"' in told and checked.code == 0
    for text in (told, checked.out):
        assert "bell.wav: is damaged" in text and "song.flac: is longer than 60 seconds" in text
    stage.host.close()
