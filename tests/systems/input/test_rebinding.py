"""Key bindings that the player has changed."""

import pytest

from components import Back, HexPos, Menu
from components.expedition import Camp, Choose, WalkTo
from components.sandbox import Redo, Undo
from systems import resource
from systems.expedition import options
from tests.support.application import EXPEDITION, SANDBOX, Application, stored_settings
from tests.support.desk import Desk
from tests.support.stage import Stage, put_event, skip_drawing_land
from tests.support.user import texts

ONE_EVENT = """
mod.replaces = ["event"]
party = { focus = 2, most_focus = 4 }
event.riddle = { at = ["ruin"], choice.guess = { text = "Guess", skill = "wits", success.health = 1 } }
"""


@pytest.fixture(autouse=True)
def unpainted_land(monkeypatch):
    skip_drawing_land(monkeypatch)


def meet_an_event(stage):
    """Walks the party to an event, and returns the event's first choice, which needs a roll."""
    stage.play(WalkTo(put_event("ruin", HexPos(1, 0))))
    return options()[0]


def actions_of_keys(user, *keys):
    """Presses the keys in one go, and returns the actions that they ask for."""
    with user.without_waiting():
        user.press(*keys)
    return user.read_queued_input()


@pytest.mark.slow
def test_an_encounters_keys_can_be_changed_and_its_panel_shows_them(window, mod):
    stage = Stage(window, mods=[mod(ONE_EVENT)], first=EXPEDITION)
    stage.press("F1", "PageDown")
    for description, key in (("Encounter: option 1", "C"), ("Encounter: spend Focus", "2")):
        stage.click_button(description)
        stage.press(key)
    assert stored_settings().keys == {"option 1": "C", "spend focus": "2"}
    stage.click(Back())
    # On the map, C keeps its own meaning.
    stage.press("C")
    assert stage.commands == [Camp()]

    choice = meet_an_event(stage)
    card = stage.dialog()
    shown = texts(card)
    assert shown[shown.index(choice.text) - 1] == "C"
    assert shown.count("2") == 1
    assert "1" not in shown
    assert "F" not in shown

    stage.press("1", "F")
    assert stage.dialog() == card
    assert isinstance(stage.commands[-1], WalkTo)
    stage.press("2", "C")
    assert stage.commands[-1] == Choose(choice.key, 1)


def test_keys_chosen_for_the_map_still_work_in_an_encounter(window, mod):
    mod('keys = { camp = "1", rotate = "F" }', "home/settings.toml")
    stage = Stage(window, mods=[mod(ONE_EVENT)], first=EXPEDITION)
    choice = meet_an_event(stage)
    stage.press("F", "1")
    assert stage.commands[-1] == Choose(choice.key, 1)


def test_the_keys_page_offers_every_key_and_scrolls_with_the_players_own_key(window, mod):
    mod('keys = { "more entries" = "N" }', "home/settings.toml")
    stage = Stage(window, size=(1024, 640))
    stage.press("F1", "PageDown")
    assert resource(Menu).scroll == 0
    offered = stage.actions
    for _ in range(2):
        stage.press("N")
        offered += stage.actions
    assert stage.bindings_not_offered(offered) == set()


@pytest.mark.parametrize(("has_text_field", "actions"), [(False, ["go"]), (True, [])])
def test_a_letter_chosen_for_panels_only_types_where_there_is_a_text_field(has_text_field, actions):
    desk = Desk(keys={"press button": "K"})
    desk.put_dialog("go", has_text_field)
    assert actions_of_keys(desk, "Enter", "K") == actions


def test_shift_makes_another_chord_only_where_one_is_bound():
    desk = Desk(keys={"undo": "Ctrl+U"})
    desk.hold_key("U", ctrl=True, shift=True)
    desk.hold_key("Z", ctrl=True, shift=True)
    assert desk.commands == [Undo(), Redo()]


def test_only_the_cursor_keys_go_by_their_position_on_the_keyboard():
    desk = Desk()
    with desk.without_waiting():
        desk.hold_key("I", place="G")
        desk.hold_key("Z", place="W")
        desk.hold_key("X", place="A")
    assert desk.read_queued_input() == ["cursor up", "explain"]


def test_the_keys_in_settings_of_release_0_1_0_keep_their_meaning(mod, pytestconfig):
    mod((pytestconfig.rootpath / "tests/game/saves/release-0.1.0/settings.toml").read_text(), "home/settings.toml")
    assert actions_of_keys(Application(first=EXPEDITION), "C", "K", "J") == ["camp", "walk"]
    assert actions_of_keys(Application(first=SANDBOX), "Ctrl+Z", "Ctrl+U") == ["undo"]


def test_the_menu_can_be_moved_off_escape_which_still_closes_it(window, mod):
    mod('keys = { menu = "F9" }', "home/settings.toml")
    stage = Stage(window, first=EXPEDITION)
    for key, is_open in (("Escape", False), ("F9", True), ("F9", False), ("F9", True), ("Escape", False)):
        stage.press(key)
        assert (resource(Menu).front is not None) == is_open
