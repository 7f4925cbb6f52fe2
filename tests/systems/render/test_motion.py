"""Checks raised tiles and animations, by reading back the pixels that the renderer has drawn."""

import random
from itertools import pairwise

import numpy as np
import pytest

from components import Animate, Camera, Decal, HexPos, Home, Hover, PassTurn
from components.expedition import Act, Plant
from components.sandbox import GrowFrontier, Paint
from components.ui.input import PointerMoved, Scrolled
from components.ui.view_state import Notices
from game.mods.media import load_theme
from systems import emit, resource, terrain_at
from systems.expedition import here, stores
from systems.render.map_painter import MapPainter
from systems.render.speaker import SoundSystem
from systems.view.media import font_for, lacks_glyph, load_font
from tests.support.desk import VIEW, Desk
from tests.support.marks import slow_after
from tests.support.meadow import put_monster
from tests.support.rendering import (
    desk_without_panels,
    overlay_shapes,
    read_pixels,
    remove_overlays,
)

pytestmark = pytest.mark.pixels

# The side of a high tile keeps the hue of its top. Low sides are mostly earth, which is reddish.
LEVELS = """
mod.replaces = ["terrain", "field", "site", "change"]
[terrain]
red = { color = "#ff0000", height = -2 }
green = { color = "#00ff00" }
blue = { color = "#0000ff", height = 6 }
"""
GLITTER = """
animation.glitter = { burst = "icon_gold", count = 3, sound = "gain" }
animation.bolt = { missile = "sword", sound = "threat" }
change.gilding = { on = ["land"], set = "ash", animation = "glitter" }
action.shoot = { animation = "bolt", range = [1, 3] }
"""


@pytest.fixture
def heard(monkeypatch):
    """A list that collects the names of the sounds that would have been played."""
    names = []

    def listen(self, dt):
        names.extend(resource(Notices).sounds)
        resource(Notices).sounds.clear()

    monkeypatch.setattr(SoundSystem, "process", listen)
    return names


def record_frames(desk, window, frames):
    pictures = []
    for _ in range(frames):
        desk.game.step(0.05)
        pictures.append(read_pixels(window))
    return pictures


@pytest.mark.parametrize("picker", slow_after(1, ["rounding", "table"]))
@pytest.mark.parametrize("orientation", slow_after(1, ["flat", "pointy"]))
def test_the_picked_tile_is_the_one_drawn_under_the_pointer_at_any_height(window, mod, orientation, picker):
    desk, rng = (
        desk_without_panels(mod(LEVELS), orientation=orientation, picker=picker, reduced_motion=True),
        random.Random(1),
    )
    remove_overlays()
    desk.game.play(*[GrowFrontier()] * 6)
    desk.wait(0.2)
    picture, sides = read_pixels(window), 0
    desk.game.loaded_mods.app.remove_system("RenderSystem")
    desk.game.reschedule(view=True)
    for x, y in ((rng.randrange(400, 880), rng.randrange(160, 560)) for _ in range(400)):
        # Pixels near the boundary of two tiles are skipped, because they blend both colours.
        if len(hues := np.unique(picture[y - 2 : y + 3, x - 2 : x + 3].argmax(axis=2))) == 1:
            is_top = picture[y, x].max() > 220
            desk.do(PointerMoved(x + 0.5, y + 0.5))
            if is_top or hues[0]:
                assert terrain_at(resource(Hover).pos) == ("red", "green", "blue")[hues[0]], (x, y)
                sides += not is_top
    assert sides > 3


@pytest.mark.slow
@pytest.mark.parametrize("reduced", [False, True])
def test_children_flip_one_by_one_unless_motion_is_reduced(window, mod, reduced):
    desk = desk_without_panels(mod("shaping.toss = 1"), mode="expedition", seed=3, reduced_motion=reduced, volume=0)
    remove_overlays()
    stores().seeds = ["crag"]
    desk.wait(1)
    desk.game.play(Plant("crag", here() + HexPos(-1, 2)))
    assert stores().seeds == []
    frames = record_frames(desk, window, 26)
    changing = sum(np.abs(after - before).max() > 60 for before, after in pairwise(frames))
    assert changing == 0 if reduced else changing >= 12


@pytest.mark.slow
def test_water_moves_and_then_comes_to_rest(window):
    desk = desk_without_panels(seed=3, volume=0)
    desk.game.play(Paint(resource(Home).pos, "ocean", 1))
    desk.wait(1)
    first, *_, last = record_frames(desk, window, 6)
    assert (first != last).any()
    desk.wait(6)
    first, last = record_frames(desk, window, 2)
    assert (first == last).all()


@pytest.mark.slow
def test_a_mods_change_and_move_get_their_animations_and_sounds_from_toml(window, mod, heard):
    desk = Desk([mod(GLITTER)], view=VIEW)
    desk.game.play(PassTurn())
    desk.wait(0.2)
    assert ({decal.prop for decal in overlay_shapes(Decal)}, "gain" in heard) == ({"icon_gold"}, True)
    desk = Desk([mod(GLITTER)], "expedition", 3, VIEW)
    put_monster("troll", HexPos(1, 0), health=20)
    desk.game.play(Act(1, "shoot", here() + HexPos(1, 0), 2))
    assert ([decal.prop for decal in overlay_shapes(Decal)], "threat" in heard, "hit" in heard) == (
        ["sword"],
        True,
        False,
    )
    desk.wait(0.5)
    assert "hit" in heard
    emit(Animate("glittre", here()))
    desk.do()
    assert 'Did you mean "glitter"?' in " ".join(resource(Notices).short_lived)


def test_a_zoom_stretches_the_last_picture_and_is_sharp_as_soon_as_it_stops(window, monkeypatch):
    desk, painted, paint = desk_without_panels(seed=3), [], MapPainter.paint
    desk.wait(1)
    monkeypatch.setattr(MapPainter, "paint", lambda self, area: (painted.append(self._scale), paint(self, area)))
    for notches, most in ((2, 0), (-4, 2)):
        painted.clear()
        desk.do(Scrolled(640, 360, notches))
        while resource(Camera).zoom != resource(Camera).goal_zoom:
            desk.game.step()
        assert len(painted) <= most
        desk.game.step()
        assert painted[-1] == resource(Camera).scale


@pytest.mark.slow
def test_every_latin_greek_and_cyrillic_letter_that_liberation_has_can_be_set_in_every_style():
    letters = [chr(code) for code in (*range(0xC0, 0x530), *range(0x1E00, 0x2000)) if chr(code).isalpha()]
    letters = [letter for letter in letters if not lacks_glyph("Sans_Regular", letter)]
    assert len(letters) > 1300
    for name in {style.font for style in load_theme().text.values()}:
        assert font_for("Ærø Ωμέγα Жизнь", name, 16) is load_font(name, 16)
        faces = {letter: font_for(letter, name, 16) for letter in letters}
        assert all(bytes(face.getmask(letter)) != bytes(face.getmask("\U0010ffff")) for letter, face in faces.items())
