"""Throughout whole runs, the screen is brief, hides nothing, labels the right figure, and keeps still for aiming."""

import math
import random
from itertools import combinations

import esper
import numpy as np
import pytest

from components import BODY, Badge, Camera, Countdown, Ending, Ghost, Hover, NewGame, Rect, Shown
from components.expedition import Act, EndDay, ItemRule, MonsterRule, Muster, Plant, SeedRule, WalkTo
from systems import has_resource, resource, rules, surface
from systems.actors import position_of
from systems.expedition import here, stores, the_party
from tests.support.commands import bot_named
from tests.support.meadow import EAST, health, health_of, put_monster
from tests.support.run_state import gear, known_monsters
from tests.support.screen_words import tooltip_line_count, words_on_screen
from tests.support.stage import Stage, skip_drawing_land, viewpoint

# The camera keeps the monsters within this many hexes of the party in view.
NEAR = 4
# Each run is a first run, so the hints count too. The random bot also wanders into events.
RUNS = [
    ("5", (1024, 640), "careful"),
    ("8", (1280, 720), "careful"),
    ("2", (1920, 1080), "careful"),
    ("11", (1024, 640), "careful"),
    ("4", (1024, 640), "random"),
]


def wait_for_camera(stage):
    """Waits until the camera rests. The steps are short, so that the notices of the last command are still showing."""
    for _ in range(40):
        stage.frame(0.5)
        camera = resource(Camera)
        if camera.goal is None and camera.zoom == camera.goal_zoom:
            break
    stage.frame(0)


def near_monsters():
    return {monster: pos for monster, pos in known_monsters().items() if pos.distance(here()) <= NEAR}


def look_around(stage, rng):
    """Points at a monster, a near hex, a button or any pixel, and sometimes selects a seed or a hero's move."""
    near_hex = rng.choice(here().spiral(3))
    on_map = stage.point_of(rng.choice([*near_monsters().values(), near_hex]))
    on_panel = rng.choice(stage.hotspots.spots).area.middle
    anywhere = [rng.uniform(0, side) for side in stage.size]
    stage.move_pointer(*rng.choice([on_map, on_map, on_panel, anywhere]))
    if rng.random() < 0.3 and not stage.dialog():
        stage.press(rng.choice(["P", "Tab"]))
    stage.frame(0.5)


def assert_view_is_clear(stage):
    shown = resource(Shown)
    figures = [shown.figures[entity] for entity in (the_party(), *near_monsters())]
    hovered = resource(Hover).pos
    hovered_areas = [resource(Camera).middle_of_hex(surface(hovered))] if hovered else []
    clocks = [area for label, area in shown.labels if isinstance(label, Countdown)]
    covers = [*clocks, *stage.panel_areas()]

    assert all(map(Rect(0, 0, *stage.size).contains, figures + covers))
    assert not any(cover.overlaps(figure) for cover in covers for figure in figures)
    assert not any(panel.overlaps(area) for panel in stage.panel_areas() for area in hovered_areas)
    assert not any(first.overlaps(second) for first, second in combinations(covers, 2))
    assert shown.truncated_texts == []
    assert tooltip_line_count() <= 3, stage.tooltip()


def owner_of(stage, area):
    """Returns the entity to which a player would give a label: that of the nearest figure or ghost."""
    camera = resource(Camera)
    bodies = [(entity, figure.middle) for entity, figure in resource(Shown).figures.items()]
    for ghost in stage.shapes(Ghost):
        bodies.append((ghost.entity, camera.area_in_pixels(BODY.shifted(*surface(ghost.place))).middle))
    entity, _ = min(bodies, key=lambda body: math.dist(body[1], area.middle))
    return entity


def badges():
    return [(label, area) for label, area in resource(Shown).labels if isinstance(label, Badge)]


def assert_health_is_under_the_right_monsters(stage):
    labelled = {owner_of(stage, area): int(badge.text) for badge, area in badges() if "icon_health" in badge.icons}
    assert labelled == {monster: health_of(monster) for monster in labelled}
    assert set(near_monsters()) <= set(labelled)


def promised_wounds(stage, at_night):
    """Returns the wounds that the labels promise for the aimed command or for the night, keyed by their figure."""
    wounds = {}
    for badge, area in badges():
        if ("icon_night" in badge.icons) != at_night or "icon_movement" in badge.icons:
            continue
        if badge.text[:1] in ("−", "+"):
            wounds[owner_of(stage, area)] = -int(badge.text.replace("−", "-"))
        elif "icon_skull" in badge.icons:
            wounds[owner_of(stage, area)] = all_health()[owner_of(stage, area)]
    return wounds


def all_health():
    return {the_party(): sum(health())} | {monster: health_of(monster) for monster in known_monsters()}


def play_and_check_promises(stage, command):
    """Plays a command, and checks that each figure took the wounds that had been written on it. Returns their count."""
    is_night = command == EndDay()
    promised = promised_wounds(stage, is_night)
    before = all_health()
    stage.leave_window()
    stage.game.send(command)
    stage.do(dt=0.5)
    if not isinstance(command, Act | Plant | EndDay):
        return 0
    after = all_health()
    taken = {unit: health - after.get(unit, 0) for unit, health in before.items() if health != after.get(unit, 0)}
    assert promised == taken
    return len(promised)


def watch_run(stage, bot, rng):
    """Plays a run, and checks the screen before each command. Returns the counts of words and of checked wounds."""
    word_counts = []
    promises = 0
    while not has_resource(Ending):
        wait_for_camera(stage)
        resting = viewpoint()
        command = bot()
        for point in (lambda: look_around(stage, rng), lambda command=command: stage.aim(command)):
            point()
            assert viewpoint() == resting
            assert_view_is_clear(stage)
            word_counts.append(len(words_on_screen(stage)))
            if not stage.dialog():
                assert_health_is_under_the_right_monsters(stage)
        promises += play_and_check_promises(stage, command)
    return word_counts, promises


@pytest.mark.slow
def test_the_screen_is_clear_true_and_brief_in_every_position_of_whole_runs(window, monkeypatch):
    skip_drawing_land(monkeypatch)
    word_counts = []
    promises = 0
    for seed, size, bot in RUNS:
        stage = Stage(window, size, first=NewGame("expedition", seed), hints_seen=())
        counts, checked = watch_run(stage, bot_named(bot), random.Random(seed))
        word_counts += counts
        promises += checked
        stage.host.close()
    print(len(word_counts), "screens. Words at the 50th, 95th and 100th percentile:")
    print(np.percentile(word_counts, [50, 95, 100]))
    assert len(word_counts) > 500
    assert promises > 100
    assert np.percentile(word_counts, 95) <= 60


@pytest.mark.parametrize("classes", [("knight", "ranger", "scout"), ("climber", "forager", "scholar")])
def test_no_button_and_no_monster_of_the_base_game_has_a_tooltip_of_more_than_three_lines(window, classes, monkeypatch):
    skip_drawing_land(monkeypatch)
    stage = Stage(window, first=NewGame("expedition", "3", (Muster(classes),)))
    stores().seeds = list(rules().entries(SeedRule))
    gear()[:] = [item for item, rule in rules().entries(ItemRule).items() if not rule.actions]
    stage.rest()
    too_long = []
    points = [spot.area.middle for spot in stage.hotspots.spots if spot.hint]
    for point in [*points, *(area.middle for _, area in resource(Shown).labels)]:
        stage.move_pointer(*point)
        too_long += stage.tooltip() if tooltip_line_count() > 3 else []
    for kind in rules().entries(MonsterRule):
        monster = put_monster(kind, EAST)
        stage.point_at(position_of(monster))
        assert rules().entries(MonsterRule).name_of(kind) in stage.tooltip()
        too_long += stage.tooltip() if tooltip_line_count() > 3 else resource(Shown).truncated_texts
        stage.leave_window()
        esper.delete_entity(monster, immediate=True)
        stage.play(WalkTo(here()))
    assert len(points) > 30
    assert too_long == []
