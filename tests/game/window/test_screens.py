"""Tests of every screen of the program, drawn in a window of the test's own process."""

import random
from itertools import combinations

import numpy as np
import pytest

from components import Back, Camera, HexPos, Home, Layout, Menu, NewGame, Open, Rect, Seed, ToTitle
from components.expedition import Camp, Plant, RunEnded, Today, WalkTo
from components.expedition.view_state import HintState, LookAt, PickClass, PickDifficulty
from components.sandbox import PickPaletteEntry
from components.ui.input import (
    KEY_NAMES,
    ButtonDown,
    ButtonUp,
    FocusLost,
    KeyDown,
    KeyUp,
    PointerLeft,
    PointerMoved,
    RawInput,
    Resized,
    Scrolled,
    TextTyped,
)
from components.ui.settings import parse_color
from components.ui.widgets import ChangeSetting, RebindKey
from game.mods.loading import load_mods
from game.mods.media import load_theme
from game.saves.save_file import list_saves, previous_save_path
from game.toml_files import load_settings
from game.window.dialogs import Export, LoadGame, OpenMap, PageData, Quit
from game.window.mods_page import MoveModUp, SwitchMod
from systems import Tiles, emit, has_resource, resource, rules, terrain_at
from systems.expedition import here, next_beacon, stores, veins
from systems.expedition.rules.queries import party_state
from tests.support.desk import commands_taken, notices
from tests.support.meadow import GARDEN, MEADOW, classes, put_monster
from tests.support.stage import Stage, long_names, tour

RUN = NewGame("expedition", "3")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "ratio", "long", "mods"),
    [
        ((1024, 640), 1, False, ["survival"]),
        ((1024, 640), 1, True, []),
        ((1280, 720), 2, True, ["survival"]),
        ((2560, 1440), 1, False, []),
    ],
)
def test_no_panel_is_cut_off_or_covers_another(window, mod, size, ratio, long, mods):
    long_name_mods = [mod(long_names(), "home/mods/long.toml")] if long else []
    stage = Stage(window, size, ratio, mods + long_name_mods)
    for screen in tour(stage):
        shown = [area for area, hidden in stage.hotspots.panels if not hidden]
        assert all(area.joined(Rect(0, 0, *stage.size)) == (0, 0, *stage.size) for area in shown), screen
        assert not any(a.overlaps(b) for a, b in combinations(shown, 2)), screen
        buttons = [spot.area for spot in stage.hotspots.spots if spot.action is not None]
        assert not any(a.overlaps(b) for a, b in combinations(buttons, 2)), screen
        if screen in ("village", "event"):
            # An event's card takes the right side, and the party and the clocks stay in sight on the other.
            assert len([area for area in shown if area.right < stage.size[0] / 3]) >= 2, screen
        if screen in ("first morning", "fight", "end", "sandbox", "brush", "state", "road"):
            assert len(shown) >= len(stage.hotspots.panels) - bool(
                has_resource(HintState) and resource(HintState).hint
            ), screen


def random_event(stage, rng, size):
    spots = stage.hotspots.spots
    x, y = (
        rng.choice(spots).area.middle
        if spots and rng.random() < 0.5
        else (rng.uniform(-9, size[0] + 9), rng.uniform(-9, size[1] + 9))
    )
    button, key = (
        rng.choice(["Click"] * 4 + ["RightClick", "MiddleClick"]),
        rng.choice([*KEY_NAMES[:-3], *["Enter", "Down", "1"] * 5]),
    )
    return rng.choices(
        [
            [PointerMoved(x, y)],
            [ButtonDown(x, y, button), ButtonUp(x, y, button)],
            [rng.choice([ButtonDown, ButtonUp])(x, y, button)],
            [KeyDown(key, rng.random() < 0.1), KeyUp(key)],
            [KeyDown(key)],
            [Scrolled(x, y, rng.uniform(-9, 9))],
            [TextTyped(rng.choice(["a", "é", "森", "\r", " "]))],
            [rng.choice([FocusLost(), PointerLeft()])],
            [Resized(rng.randint(1, size[0]), rng.randint(1, size[1]))],
        ],
        [20, 20, 5, 25, 2, 4, 3, 2, 0.1],
    )[0]


SCREENS = [
    *("title", "saves", "mods", "trust", "settings", "keys", "new run", "first morning", "village", "event", "fight"),
    *("planting", "pause", "end", "sandbox", "brush", "name", "road", "export", "open", "inspector"),
]


@pytest.mark.slow
@pytest.mark.parametrize("screen", SCREENS)
def test_five_thousand_random_events_raise_nothing(window, screen, monkeypatch, tmp_path):
    rng, size = random.Random(screen), (480, 300)
    monkeypatch.chdir(tmp_path)
    stage = Stage(window, size)
    assert screen in tour(stage)
    game = stage.host.game
    pages = list(resource(Menu).pages)
    events_sent = 0
    # Leaving for another game is slow, and would take the events away from this screen.
    monkeypatch.setattr(stage.host, "begin", lambda request: None)
    while events_sent < 5000:
        events = [event for _ in range(rng.choice([1, 2, 40, 90])) for event in random_event(stage, rng, size)]
        resource(RawInput).events += events
        events_sent += len(events)
        stage.host.frame(rng.choice([0, 0.016, 0.1]))
        if rng.random() < 0.3:
            resource(Menu).pages = list(pages)
    assert stage.host.game is game
    assert not notices().problems
    stage.host.close()


@pytest.mark.slow
def test_a_run_is_set_up_left_and_continued_and_destroys_no_other_save(window, home):
    stage = Stage(window)
    stage.click(Open("new run"))
    for pick in (PickClass("scout"), PickClass("scholar"), PickClass("forager"), PickDifficulty("hard")):
        stage.click(pick)
    stage.do(TextTyped("forêtt"), KeyDown("Backspace"))
    stage.click(NewGame)
    assert (classes(), party_state().difficulty) == (["ranger", "scholar", "forager"], "hard")
    assert resource(Seed).text == "forêt"
    stage.press("Space", "Escape")
    stage.click(ToTitle())
    stage.click(LoadGame)
    assert (resource(Seed).text, resource(Today).day) == ("forêt", 2)
    stage.host.begin(NewGame("expedition", "forêt"))
    stage.press("Space", "Escape")
    stage.click(Quit)
    assert stage.host.wants_to_quit
    assert len([path for path in (home / "saves").iterdir() if "previous" not in path.name]) == 2


@pytest.mark.slow
def test_a_damaged_save_offers_the_one_before_it(window):
    stage = Stage(window, first=RUN)
    stage.host.game.save()
    stage.press("Space")
    stage.host.begin(ToTitle())
    stage.do()
    save = resource(PageData).saves[0].path
    save.write_text("{")
    stage.click(LoadGame(save))
    assert "is damaged" in resource(PageData).message
    stage.click(LoadGame(previous_save_path(save)))
    assert (resource(Seed).text, save.read_text()) == ("3", "{")


def test_a_game_that_cannot_be_saved_does_not_quit_unasked(window, mod):
    mod("in the way", "home/saves")
    stage = Stage(window, first=RUN)
    stage.press("Space")
    stage.host.ask_to_quit()
    stage.do()
    assert not stage.host.wants_to_quit
    stage.click(Quit(anyway=True))
    assert stage.host.wants_to_quit


@pytest.mark.slow
def test_settings_and_keys_persist_and_take_effect(window):
    stage = Stage(window)
    stage.click(Open("settings"))
    changes = {"volume": 0, "interface_scale": 0.75, "reduced_motion": True, "orientation": "flat", "full_screen": True}
    for setting, value in changes.items():
        stage.click(ChangeSetting(setting, value))
    stage.click(Open("keys"))
    stage.click(RebindKey("camp"))
    stage.press("Space")
    assert {setting: getattr(load_settings(), setting) for setting in changes} == changes
    stage = Stage(window, first=RUN)
    stage.press("C", "Space")
    assert commands_taken() == [Camp()]
    assert (resource(Layout).orientation, resource(Camera).interface_scale) == ("flat", 0.75)


@pytest.mark.slow
def test_the_mods_page_switches_orders_shows_faults_and_asks_before_running_code(window, mod, tmp_path):
    mod("terrain.grass.move_cots = 2", "home/mods/broken.toml")
    mod(f"open({str(tmp_path / 'ran')!r}, 'w').close()\ndef build(app): pass", "home/mods/coded/plugin.py")
    stage = Stage(window)
    stage.click(Open("mods"))
    assert "move_cots" in next(entry.load_error for entry in resource(PageData).mods if entry.id == "broken")
    stage.find_and_click(SwitchMod("volcanic"))
    stage.find_and_click(SwitchMod("mars"))
    stage.find_and_click(MoveModUp("mars"))
    assert load_settings().mods == ("mars", "volcanic")
    assert 'removed by the mod "Mars"' in resource(PageData).mods_error
    stage.click(SwitchMod("volcanic"))
    stage.click(SwitchMod("coded"))
    assert (resource(Menu).front, load_settings().mods) == ("trust", ("mars",))
    stage.click(SwitchMod("coded", trusting=True))
    stage.click(Back())
    assert "regolith" in rules().terrain
    assert not (tmp_path / "ran").exists()
    stage.click(NewGame("sandbox"))
    assert (tmp_path / "ran").exists()


def test_a_mod_that_gained_code_since_it_was_switched_on_does_not_run(window, mod):
    mod('mods = ["later"]', "home/settings.toml")
    mod("raise SystemError\ndef build(app): pass", "home/mods/later/plugin.py")
    Stage(window, first=RUN)
    assert "holds code now" in " ".join(notices().short_lived)


def test_a_click_on_the_minimap_pans_there(window):
    stage = Stage(window, first=NewGame("sandbox", "3"))
    x, y = stage.spot("minimap")
    stage.click(at=(x + 26, y))
    stage.rest()
    assert resource(Layout).pick(resource(Camera).x, resource(Camera).y) == resource(Home).pos + HexPos(10, 0)
    assert commands_taken() == []


def test_the_expedition_has_no_minimap_and_a_click_on_a_clock_pans_to_its_target(window):
    stage = Stage(window, first=RUN)
    assert "minimap" not in stage.actions
    stage.click(LookAt(next_beacon()))
    stage.rest()
    assert resource(Layout).pick(resource(Camera).x, resource(Camera).y) == next_beacon()
    assert commands_taken() == []


def test_a_hint_shows_until_it_is_acted_on_and_never_again(window):
    stage = Stage(window, first=RUN)
    assert resource(HintState).hint == "goal"
    stage.press("D", "Enter")
    assert commands_taken() == [WalkTo(here())]
    Stage(window, first=RUN)
    assert resource(HintState).hint != "goal"


@pytest.mark.slow
def test_a_first_run_has_the_player_walk_plant_and_fight_once_each(window, mod):
    mods = [mod(MEADOW, "meadow.toml"), mod(GARDEN, "garden.toml")]
    stage = Stage(window, mods=mods, first=RUN)
    (vein,) = veins().values()
    bed = vein.ahead[-3]
    while here().distance(bed) > 2:
        stage.play(WalkTo(here().line_to(bed)[1]))
    assert resource(HintState).hint == "plant"
    stage.press("Space")
    assert resource(HintState).hint == "plant"
    stage.play(Plant(stores().seeds[0], bed))
    assert resource(HintState).hint != "plant"
    put_monster("troll", HexPos(1, 0), health=30)
    stage.press("Space")
    assert resource(HintState).hint == "monster"
    stage.press("E")
    assert {"goal", "plant", "monster"} <= set(load_settings().hints_seen)


def test_a_victory_shows_the_land_before_the_score_and_any_key_skips_to_it(window):
    stage = Stage(window, first=RUN)
    emit(RunEnded("won", "Done."))
    stage.do()
    assert not any(isinstance(action, ToTitle) for action in stage.actions)
    stage.press("Space")
    assert stage.spot(ToTitle)


def luminance(rgba):
    linear = [(value / 255 + 0.055) ** 2.4 / 1.055**2.4 for value in rgba[:3]]
    return float(np.dot(linear, [0.2126, 0.7152, 0.0722]))


def test_text_stands_out_from_its_panel():
    theme = load_theme()
    for ink in ("text", "quiet", "accent", "danger", "good", "focus", "blight"):
        for ground, min_contrast in (("panel", 4.5), ("button", 4.5), ("button_hover", 3)):
            assert (luminance(theme.rgba(ink)) + 0.05) / (luminance(theme.rgba(ground)) + 0.05) >= min_contrast, (
                ink,
                ground,
            )


def test_terrains_of_one_grey_differ_in_shape():
    for a, b in combinations(load_mods().rules.terrain.values(), 2):
        greys = [np.dot(parse_color(rule.color)[:3], [0.3, 0.59, 0.11]) for rule in (a, b)]
        assert abs(greys[0] - greys[1]) >= 18 or set(a.props) != set(b.props) or a.shore != b.shore, (a.color, b.color)


def test_a_map_is_drawn_exported_opened_and_played_and_the_work_is_kept(window, home, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    stage = Stage(window, first=NewGame("sandbox", "3"))
    first = resource(Home).pos
    stage.click(PickPaletteEntry("desert"))
    stage.press("]", "]", "Home", "D", "Enter", "7", "Enter", "8", "D", "D", "Enter", "E")
    stage.click(Export(".tmx"))
    stage.press("O")
    stage.click(OpenMap)
    assert len(resource(Tiles).at) == 19
    stage.click("play")
    assert (here(), next_beacon(), terrain_at(here())) == (first + HexPos(1, 0), first + HexPos(3, 0), "desert")
    assert [entry.caption for entry in list_saves()] == ["Sandbox, 19 tiles"]
