"""Checks raised tiles and animations, by reading back the pixels that the renderer has drawn."""

import random
from itertools import pairwise

import numpy as np
import pytest

from components import Animate, Camera, Decal, HexPos, Home, Hover, PassTurn
from components.expedition import Act, Plant
from components.sandbox import GrowFrontier, Paint
from systems import emit, resource, terrain_at
from systems.expedition import here, stores
from systems.render.animations import burst_batches
from systems.render.atlas import UV_COLUMNS, sprite_catalog
from tests.support.desk import VIEW, Desk
from tests.support.marks import slow_after
from tests.support.meadow import put_monster
from tests.support.rendering import desk_without_panels, read_pixels, record_sounds, remove_overlays
from tests.support.stage import skip_drawing_land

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


def record_frames(desk, window, frames):
    pictures = []
    for _ in range(frames):
        desk.game.step(0.05)
        pictures.append(read_pixels(window))
    return pictures


@pytest.mark.parametrize("picker", slow_after(1, ["rounding", "table"]))
@pytest.mark.parametrize("orientation", slow_after(1, ["flat", "pointy"]))
def test_the_picked_tile_is_the_one_drawn_under_the_pointer_at_any_height(
    window, mod, monkeypatch, orientation, picker
):
    desk = desk_without_panels(mod(LEVELS), orientation=orientation, picker=picker, reduced_motion=True)
    remove_overlays()
    desk.game.play(*[GrowFrontier()] * 6)
    desk.wait(0.2)
    picture = read_pixels(window)
    skip_drawing_land(monkeypatch)

    rng = random.Random(1)
    sides_picked = 0
    for _ in range(400):
        x, y = rng.randrange(400, 880), rng.randrange(160, 560)
        strongest_channels = np.unique(picture[y - 2 : y + 3, x - 2 : x + 3].argmax(axis=2))
        # Pixels near the boundary of two tiles are skipped, because they blend both colours.
        if len(strongest_channels) > 1:
            continue
        hue = ("red", "green", "blue")[strongest_channels[0]]
        is_side = picture[y, x].max() <= 220
        # A reddish side may be the earth under any tile.
        if is_side and hue == "red":
            continue
        desk.move_pointer(x + 0.5, y + 0.5)
        assert terrain_at(resource(Hover).pos) == hue, (x, y)
        sides_picked += is_side
    assert sides_picked > 3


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
    if reduced:
        assert changing == 0
    else:
        assert changing >= 12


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
def test_a_mods_change_and_move_get_their_animations_and_sounds_from_toml(window, mod, monkeypatch):
    heard = record_sounds(monkeypatch)
    desk = Desk([mod(GLITTER)], view=VIEW)
    desk.game.play(PassTurn())
    desk.wait(0.2)
    catalog = sprite_catalog()
    scale = resource(Camera).scale
    (particles,) = burst_batches(scale)
    coin = catalog.atlas(scale).uv_rects(np.array(catalog.prop_variants["icon_gold"]))
    assert np.allclose(particles.rows[:, UV_COLUMNS], coin)
    assert "gain" in heard

    desk = Desk([mod(GLITTER)], "expedition", 3, VIEW)
    put_monster("troll", HexPos(1, 0), health=20)
    desk.game.play(Act(1, "shoot", here() + HexPos(1, 0), 2))
    assert [decal.prop for decal in desk.shapes(Decal)] == ["sword"]
    assert "threat" in heard
    # The hit is heard only when the missile lands.
    assert "hit" not in heard
    desk.wait(0.5)
    assert "hit" in heard

    emit(Animate("glittre", here()))
    desk.do()
    assert 'Did you mean "glitter"?' in " ".join(desk.notices())
