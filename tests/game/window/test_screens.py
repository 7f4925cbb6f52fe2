"""Tests of every screen of the program, drawn in a window of the test's own process."""

import random
from itertools import combinations

import numpy as np
import pytest
from PIL import ImageColor

from components import Back, Camera, Countdown, HexPos, Home, Layout, Menu, NewGame, Rect, Seed, Shown, ToTitle
from components.expedition import Camp, Plant, RunEnded, Today, WalkTo
from systems import Tiles, emit, resource, rules, terrain_at
from systems.expedition import here, next_beacon, stores, veins
from tests.support.application import EXPEDITION, SANDBOX, Application, save_captions, saves_captioned, stored_settings
from tests.support.desk import Desk
from tests.support.meadow import GARDEN, MEADOW, classes, put_monster
from tests.support.mod_loading import rules_of
from tests.support.random_input import queue_random_input
from tests.support.rendering import theme_rgb
from tests.support.run_state import party_state
from tests.support.stage import Stage, long_names, tour
from tests.support.user import texts


def shown_hint(user):
    """Returns the id of the tutorial hint that is on the screen, or None."""
    hints = rules().document.get("hint", {})
    shown = user.texts()
    return next((name for name, hint in hints.items() if hint["text"] in shown), None)


def any_overlap(areas):
    return any(first.overlaps(second) for first, second in combinations(areas, 2))


def hex_in_the_middle():
    camera = resource(Camera)
    return resource(Layout).pick(camera.x, camera.y)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "ratio", "has_long_names", "mods"),
    [
        ((1024, 640), 1, False, ["survival"]),
        ((1024, 640), 1, True, []),
        ((1280, 720), 2, True, ["survival"]),
        ((2560, 1440), 1, False, []),
    ],
)
def test_no_panel_is_cut_off_or_covers_another(window, mod, size, ratio, has_long_names, mods):
    long_name_mods = [mod(long_names(), "home/mods/long.toml")] if has_long_names else []
    stage = Stage(window, size, ratio, mods + long_name_mods)
    whole_window = Rect(0, 0, *stage.size)
    for screen in tour(stage):
        panels = stage.panel_areas()
        assert all(area.joined(whole_window) == whole_window for area in panels), screen
        assert not any_overlap(panels), screen
        assert not any_overlap([spot.area for spot in stage.hotspots.spots if spot.action is not None]), screen
        if screen in ("village", "event"):
            # An event's card takes the right side, and the party and the clocks stay in sight.
            clocks = [area for label, area in resource(Shown).labels if isinstance(label, Countdown)]
            assert any(area.right < whole_window.right / 3 for area in panels), screen
            assert len(clocks) == 3 and not any_overlap(clocks + panels), screen
        if screen in ("first morning", "fight", "end", "sandbox", "brush", "state", "road"):
            # On these screens, only a hint may push another panel out of sight.
            hidden_count = len(stage.hotspots.panels) - len(panels)
            assert hidden_count <= (1 if shown_hint(stage) else 0), screen


SCREENS = [
    *("title", "saves", "mods", "trust", "settings", "keys", "new run", "first morning", "village", "event", "fight"),
    *("planting", "pause", "end", "sandbox", "brush", "name", "road", "export", "open", "inspector"),
]


@pytest.mark.slow
@pytest.mark.parametrize("screen", SCREENS)
def test_five_thousand_random_events_raise_nothing(window, screen, monkeypatch, tmp_path):
    rng = random.Random(screen)
    monkeypatch.chdir(tmp_path)
    stage = Stage(window, (480, 300))
    # The operator `in` stops the tour at this screen.
    assert screen in tour(stage)
    game = stage.game
    pages = list(resource(Menu).pages)
    # Leaving for another game is slow, and would take the events away from this screen.
    monkeypatch.setattr(stage.host, "begin", lambda request: None)
    events_sent = 0
    while events_sent < 5000:
        for _ in range(rng.choice([1, 2, 40, 90])):
            events_sent += queue_random_input(stage, rng)
        stage.frame(rng.choice([0, 0.016, 0.1]))
        if rng.random() < 0.3:
            resource(Menu).pages = list(pages)
    assert stage.game is game
    assert not stage.problems()
    stage.close()


@pytest.mark.slow
def test_a_run_is_set_up_left_and_continued_and_destroys_no_other_save(window, home):
    stage = Stage(window)
    for text in ("New run", "Scout", "Scholar", "Forager", "Hard"):
        stage.click_button(text)
    with stage.at_once():
        stage.type("forêtt")
        stage.press("Backspace")
    stage.click_button("Set out")
    assert classes() == ["ranger", "scholar", "forager"]
    assert party_state().difficulty == "hard"
    assert resource(Seed).text == "forêt"

    stage.press("Space", "Escape")
    stage.click_button("To the title")
    stage.click_button("Continue")
    assert resource(Seed).text == "forêt"
    assert resource(Today).day == 2

    stage.begin(NewGame("expedition", "forêt"))
    stage.press("Space", "Escape")
    stage.click_button("Quit")
    assert stage.wants_to_quit
    assert len([path for path in (home / "saves").iterdir() if "previous" not in path.name]) == 2


@pytest.mark.slow
def test_a_damaged_save_offers_the_one_before_it(window):
    stage = Stage(window, first=EXPEDITION)
    stage.game.save()
    stage.press("Space")
    stage.begin(ToTitle())
    (save,) = saves_captioned("")
    save.write_text("{")
    stage.click_button("Continue")
    assert "is damaged" in stage.text()
    stage.click_button("Open the save before it")
    assert resource(Seed).text == "3"
    assert save.read_text() == "{"


def test_a_game_that_cannot_be_saved_does_not_quit_unasked(window, mod):
    mod("a file in the folder's place", "home/saves")
    stage = Stage(window, first=EXPEDITION)
    stage.press("Space")
    stage.click_close_box()
    stage.do()
    assert not stage.wants_to_quit
    stage.click_button("Quit without saving")
    assert stage.wants_to_quit


@pytest.mark.slow
def test_settings_and_keys_persist_and_take_effect(window):
    stage = Stage(window)
    stage.click_button("Settings")
    choices = {"Volume": "Off", "Interface scale": "75%", "Reduced motion": "On", "Hexes": "Flat", "Full screen": "On"}
    for caption, text in choices.items():
        stage.click_button(text, beside=caption)
    stage.click_button("Keys")
    stage.click_button("Survival: camp for a day")
    stage.press("Space")
    stored = {"volume": 0, "interface_scale": 0.75, "reduced_motion": True, "orientation": "flat", "full_screen": True}
    assert stored_settings().model_dump(include=set(stored)) == stored

    stage = Stage(window, first=EXPEDITION)
    stage.press("C", "Space")
    assert stage.commands == [Camp()]
    assert resource(Layout).orientation == "flat"
    assert resource(Camera).interface_scale == 0.75


@pytest.mark.slow
def test_the_mods_page_switches_orders_shows_faults_and_asks_before_running_code(window, mod, tmp_path):
    proof_of_running = tmp_path / "ran"
    mod("terrain.grass.move_cots = 2", "home/mods/broken.toml")
    mod(f"open({str(proof_of_running)!r}, 'w').close()\ndef build(app): pass", "home/mods/coded/plugin.py")
    stage = Stage(window)
    stage.click_button("Mods")
    assert "move_cots" in " ".join(texts(stage.button("broken")))

    stage.find_and_click("Volcanic")
    stage.find_and_click("Mars")
    stage.click_button("Up", beside="Mars")
    assert stored_settings().mods == ("mars", "volcanic")
    assert 'removed by the mod "Mars"' in stage.text()

    stage.click_button("Volcanic")
    stage.click_button("coded")
    assert resource(Menu).front == "trust"
    assert stored_settings().mods == ("mars",)
    stage.click_button("Run it")
    stage.click(Back())
    assert "regolith" in rules().terrain
    assert not proof_of_running.exists()
    stage.click_button("Sandbox and map editor")
    assert proof_of_running.exists()


def test_a_mod_that_gained_code_since_it_was_switched_on_does_not_run(mod):
    mod('mods = ["later"]', "home/settings.toml")
    mod("raise SystemError\ndef build(app): pass", "home/mods/later/plugin.py")
    application = Application(first=EXPEDITION)
    assert "holds code now" in " ".join(application.notices())


def test_a_click_on_the_minimap_pans_there(window):
    stage = Stage(window, first=SANDBOX)
    x, y = stage.spot("minimap")
    stage.click_at(x + 26, y)
    stage.rest()
    assert hex_in_the_middle() == resource(Home).pos + HexPos(10, 0)
    assert stage.commands == []


def test_the_expedition_has_no_minimap_and_its_clocks_stay_in_the_window_and_explain_themselves(window):
    stage = Stage(window, first=EXPEDITION)
    assert "minimap" not in stage.actions
    resource(Camera).pan(3000, 2000)
    stage.rest()
    clocks = [(label, area) for label, area in resource(Shown).labels if isinstance(label, Countdown)]
    assert len(clocks) == 3
    for clock, area in clocks:
        assert Rect(0, 0, *stage.size).contains(area)
        stage.move_pointer(*area.middle)
        assert stage.tooltip() == [clock.hint]


def test_a_hint_shows_until_it_is_acted_on_and_never_again():
    application = Application(first=EXPEDITION)
    assert shown_hint(application) == "goal"
    application.press("D", "Enter")
    assert application.commands == [WalkTo(here())]
    assert shown_hint(Application(first=EXPEDITION)) != "goal"


@pytest.mark.slow
def test_a_first_run_has_the_player_walk_plant_and_fight_once_each(window, mod):
    stage = Stage(window, mods=[mod(MEADOW, "meadow.toml"), mod(GARDEN, "garden.toml")], first=EXPEDITION)
    (vein,) = veins().values()
    target = vein.ahead[-3]
    while here().distance(target) > 2:
        stage.play(WalkTo(here().line_to(target)[1]))
    assert shown_hint(stage) == "plant"
    stage.press("Space")
    assert shown_hint(stage) == "plant"
    stage.play(Plant(stores().seeds[0], target))
    assert shown_hint(stage) != "plant"

    put_monster("troll", HexPos(1, 0), health=30)
    stage.press("Space")
    assert shown_hint(stage) == "monster"
    stage.press("E")
    assert {"goal", "plant", "monster"} <= set(stored_settings().hints_seen)


def test_a_victory_shows_the_land_before_the_score_and_any_key_skips_to_it(window):
    stage = Stage(window, first=EXPEDITION)
    emit(RunEnded("won", "Done."))
    stage.do()
    assert ToTitle() not in stage.actions
    stage.press("Space")
    assert ToTitle() in stage.actions


def luminance(color_name):
    """Returns the relative luminance of a colour of the theme, as WCAG defines it."""
    linear = [(value / 255 + 0.055) ** 2.4 / 1.055**2.4 for value in theme_rgb(color_name)]
    return float(np.dot(linear, [0.2126, 0.7152, 0.0722]))


def test_text_stands_out_from_its_panel():
    Desk()
    for text_color in ("text", "quiet", "accent", "danger", "good", "focus", "blight"):
        for background, min_contrast in (("panel", 4.5), ("button", 4.5), ("button_hover", 3)):
            contrast = (luminance(text_color) + 0.05) / (luminance(background) + 0.05)
            assert contrast >= min_contrast, (text_color, background)


def grey_of(terrain):
    return np.dot(ImageColor.getrgb(terrain.color)[:3], [0.3, 0.59, 0.11])


def test_terrains_of_one_grey_differ_in_shape():
    for first, second in combinations(rules_of().terrain.values(), 2):
        if abs(grey_of(first) - grey_of(second)) < 18:
            assert set(first.props) != set(second.props) or first.shore != second.shore, (first.color, second.color)


def test_a_map_is_drawn_exported_opened_and_played_and_the_work_is_kept(window, home, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    stage = Stage(window, first=SANDBOX)
    first = resource(Home).pos
    stage.click_on(next(button for button in stage.buttons() if button.hint == "Desert"))
    # These keys paint a patch, and put the start and a beacon on it.
    stage.press("]", "]", "Home", "D", "Enter", "7", "Enter", "8", "D", "D", "Enter")
    stage.press("E")
    stage.click_button("For Tiled, as XML (.tmx)")
    (exported,) = home.glob("maps/*.tmx")
    stage.press("O")
    stage.click_button(exported.name)
    assert len(resource(Tiles).at) == 19

    stage.click_button("Play")
    assert here() == first + HexPos(1, 0)
    assert next_beacon() == first + HexPos(3, 0)
    assert terrain_at(here()) == "desert"
    assert save_captions() == ["Sandbox, 19 tiles"]
