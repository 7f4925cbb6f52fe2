"""Nothing hides what the player needs to see, wherever a run leads."""

import random
from itertools import combinations

import pytest

from components import Camera, Ending
from components.expedition.view_state import Aim
from components.ui.camera import Rect
from components.ui.menu import NewGame
from components.ui.raw_input import PointerMoved
from components.ui.view_state import Hotspots, Shown
from game.bots import new_bot
from systems import has_resource, resource, set_resource
from systems.expedition import here, the_party
from systems.expedition.rules.queries import known_monsters
from systems.expedition.view.framing import MONSTER_FRAMING_DISTANCE
from systems.render.overlay_system import hovered_area
from systems.render.render_system import RenderSystem
from tests.support.stage import Stage


def settle(stage):
    """Until the camera has come to rest."""
    for frame in range(20):
        stage.host.frame(2)
        if frame and resource(Camera).goal is None:
            return


@pytest.mark.parametrize(("seed", "size"), [("5", (1024, 640)), ("8", (1280, 720))])
def test_no_tag_or_panel_hides_a_figure_or_the_hovered_hex_and_no_text_is_cut(window, seed, size, monkeypatch):
    # The land plays no part in this, and painting it would take most of the time.
    monkeypatch.setattr(RenderSystem, "process", lambda self, dt: None)
    stage, rng, positions, fights = Stage(window, size, first=NewGame("expedition", seed)), random.Random(seed), 0, 0
    bot, screen = new_bot("careful"), Rect(0, 0, *size)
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
        stage.do(PointerMoved(*rng.choice([pointed, pointed, anywhere])))
        if rng.random() < 0.3 and not resource(Hotspots).modal:
            stage.press(rng.choice(["P", "Tab"]))
        settle(stage)

        shown, where = resource(Shown), f"position {positions}"
        figures = [shown.figures[entity] for entity in (the_party(), *monsters)]
        covers = [*shown.tags, *(area for area, hidden in resource(Hotspots).panels if not hidden)]
        assert all(map(screen.contains, figures + covers)), where
        assert not any(cover.overlaps(area) for cover in covers for area in figures + hovered_area()), where
        assert not any(a.overlaps(b) for a, b in combinations(covers, 2)), where
        # An ending shows the land alone.
        assert len(shown.tags) >= len(monsters) or has_resource(Ending), where
        assert shown.cut == [], where
        set_resource(Aim())
        positions, fights = positions + 1, fights + bool(monsters)
    assert positions > 50
    assert fights > 10
