"""Throughout a whole run, no panel or tag hides what the player needs to see."""

import random
from itertools import combinations

import pytest

from components import Camera, Ending, Hover, NewGame, Rect, Shown
from systems import has_resource, resource, surface
from systems.expedition import here, the_party
from tests.support.commands import bot_named
from tests.support.run_state import known_monsters
from tests.support.stage import Stage, skip_drawing_land

# The camera keeps the monsters within this many hexes of the party in view.
NEAR = 4


def wait_for_camera(stage):
    stage.frame(2)
    for _ in range(19):
        stage.frame(2)
        if resource(Camera).goal is None:
            return


def near_monsters():
    return {monster: pos for monster, pos in known_monsters().items() if pos.distance(here()) <= NEAR}


def point_and_aim_at_random(stage, rng):
    """Points at a monster, a near hex or any pixel, and sometimes selects a seed or a hero's move."""
    near_hex = rng.choice(here().spiral(3))
    on_map = stage.point_of(rng.choice([*near_monsters().values(), near_hex]))
    anywhere = [rng.uniform(0, side) for side in stage.size]
    stage.move_pointer(*rng.choice([on_map, on_map, anywhere]))
    if rng.random() < 0.3 and not stage.dialog():
        stage.press(rng.choice(["P", "Tab"]))


def assert_view_is_clear(stage, where):
    shown = resource(Shown)
    monsters = near_monsters()
    figures = [shown.figures[entity] for entity in (the_party(), *monsters)]
    hovered = resource(Hover).pos
    hovered_areas = [resource(Camera).middle_of_hex(surface(hovered))] if hovered else []
    covers = [*shown.tags, *stage.panel_areas()]

    assert all(map(Rect(0, 0, *stage.size).contains, figures + covers)), where
    assert not any(cover.overlaps(area) for cover in covers for area in figures + hovered_areas), where
    assert not any(first.overlaps(second) for first, second in combinations(covers, 2)), where
    # Every monster has a tag, except on the end screen, which shows none.
    assert len(shown.tags) >= len(monsters) or has_resource(Ending), where
    assert shown.truncated_texts == [], where


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "size"), [("5", (1024, 640)), ("8", (1280, 720))])
def test_no_tag_or_panel_hides_a_figure_or_the_hovered_hex_and_no_text_is_cut(window, seed, size, monkeypatch):
    skip_drawing_land(monkeypatch)
    stage = Stage(window, size, first=NewGame("expedition", seed))
    rng = random.Random(seed)
    bot = bot_named("careful")
    positions = 0
    fights = 0
    while not has_resource(Ending):
        stage.game.send(bot())
        stage.do(dt=2)
        wait_for_camera(stage)
        point_and_aim_at_random(stage, rng)
        wait_for_camera(stage)
        assert_view_is_clear(stage, f"position {positions}")
        if not stage.dialog():
            # A right click puts down the selected seed or move.
            stage.press("RightClick")
        positions += 1
        fights += bool(near_monsters())
    assert positions > 50
    assert fights > 10
