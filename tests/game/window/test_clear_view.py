"""Throughout a whole run, no panel or tag hides what the player needs to see."""

import random
from itertools import combinations

import pytest

from components import Camera, Ending, NewGame, Rect, Shown
from components.expedition.view_state import Aim
from game.bots import new_bot
from systems import has_resource, resource, set_resource
from systems.expedition import here, the_party
from systems.expedition.rules.queries import known_monsters
from systems.expedition.view.framing import MONSTER_FRAMING_DISTANCE
from systems.render.overlay_system import hovered_area
from tests.support.stage import Stage, skip_drawing_land


def settle(stage):
    """Runs frames until the camera has come to rest."""
    for frame in range(20):
        stage.host.frame(2)
        if frame and resource(Camera).goal is None:
            return


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "size"), [("5", (1024, 640)), ("8", (1280, 720))])
def test_no_tag_or_panel_hides_a_figure_or_the_hovered_hex_and_no_text_is_cut(window, seed, size, monkeypatch):
    skip_drawing_land(monkeypatch)
    stage = Stage(window, size, first=NewGame("expedition", seed))
    rng = random.Random(seed)
    bot = new_bot("careful")
    screen = Rect(0, 0, *size)
    positions = 0
    fights = 0
    while not has_resource(Ending):
        stage.host.game.send(bot())
        stage.do(dt=2)
        settle(stage)
        monsters = {
            monster: pos
            for monster, pos in known_monsters().items()
            if pos.distance(here()) <= MONSTER_FRAMING_DISTANCE
        }
        pointed = stage.point_of(rng.choice([*monsters.values(), rng.choice(here().spiral(3))]))
        anywhere = rng.uniform(0, size[0]), rng.uniform(0, size[1])
        stage.hover(*rng.choice([pointed, pointed, anywhere]))
        if rng.random() < 0.3 and not stage.hotspots.modal:
            stage.press(rng.choice(["P", "Tab"]))
        settle(stage)

        shown = resource(Shown)
        where = f"position {positions}"
        figures = [shown.figures[entity] for entity in (the_party(), *monsters)]
        covers = [*shown.tags, *(area for area, hidden in stage.hotspots.panels if not hidden)]
        assert all(map(screen.contains, figures + covers)), where
        assert not any(cover.overlaps(area) for cover in covers for area in figures + hovered_area()), where
        assert not any(a.overlaps(b) for a, b in combinations(covers, 2)), where
        # Every monster has a tag, except on the end screen, which shows none.
        assert len(shown.tags) >= len(monsters) or has_resource(Ending), where
        assert shown.truncated_texts == [], where
        set_resource(Aim())
        positions += 1
        fights += bool(monsters)
    assert positions > 50
    assert fights > 10
