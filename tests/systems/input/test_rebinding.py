"""Key bindings that the player has changed."""

import pytest

from components import Back, Controls, HexPos, Menu, NewGame, Rect
from components.expedition import Camp, Choose, WalkTo
from components.expedition.view_state import RollReveal
from components.sandbox import Redo, Undo
from components.ui.input import Bindings, KeyDown, RawInput
from components.ui.view_state import Hotspot, Hotspots
from components.ui.widgets import RebindKey
from game.toml_files import load_settings
from systems import resource
from systems.core.messages import MessageQueue
from systems.expedition.rules.encounters import options
from systems.expedition.view.cards import encounter_panel
from tests.support.desk import Desk
from tests.support.stage import Stage, put_event
from tests.support.user import texts

RUN = NewGame("expedition", "3")
ONE_EVENT = """
mod.replaces = ["event"]
party = { focus = 2, most_focus = 4 }
event.riddle = { at = ["ruin"], choice.guess = { text = "Guess", skill = "wits", success.health = 1 } }
"""


def meet_an_event(stage):
    """Walks the party to an event, and returns the event's first choice, which needs a roll."""
    stage.play(WalkTo(put_event("ruin", HexPos(1, 0))))
    return options()[0]


def asked_by(desk, *events):
    """Feeds raw events to the game, and returns the actions that they ask for."""
    resource(RawInput).events += events
    asked = []
    while resource(RawInput).events:
        desk.game.step()
        asked += [intent.action for intent in resource(Controls).intents]
    return asked


def actions_on_screen():
    return {spot.action for spot in resource(Hotspots).spots}


@pytest.mark.slow
def test_an_encounters_keys_can_be_changed_and_its_panel_shows_them(window, mod):
    stage = Stage(window, mods=[mod(ONE_EVENT)], first=RUN)
    stage.press("F1", "PageDown")
    for name, key in (("option 1", "C"), ("spend focus", "2")):
        stage.click(RebindKey(name))
        stage.press(key)
    assert load_settings().keys == {"option 1": "C", "spend focus": "2"}
    stage.click(Back())
    assert resource(Bindings).for_key("C").command == Camp()
    first = meet_an_event(stage)
    shown = texts(encounter_panel())
    assert shown[shown.index(first.text) - 1] == "C"
    assert (shown.count("2"), "1" in shown, "F" in shown) == (1, False, False)
    stage.press("1", "F")
    assert (resource(RollReveal).focus, type(resource(MessageQueue).command_log[-1])) == (0, WalkTo)
    stage.press("2", "C")
    assert resource(MessageQueue).command_log[-1] == Choose(first.key, 1)


def test_keys_chosen_for_the_map_still_work_in_an_encounter(window, mod):
    mod('keys = { camp = "1", rotate = "F" }', "home/settings.toml")
    stage = Stage(window, mods=[mod(ONE_EVENT)], first=RUN)
    first = meet_an_event(stage)
    stage.press("F", "1")
    assert resource(MessageQueue).command_log[-1] == Choose(first.key, 1)


def test_the_keys_page_offers_every_key_and_scrolls_with_the_players_own_key(window, mod):
    mod('keys = { "more entries" = "N" }', "home/settings.toml")
    stage = Stage(window, size=(1024, 640))
    stage.press("F1", "PageDown")
    assert resource(Menu).scroll == 0
    offered = actions_on_screen()
    for _ in range(2):
        stage.press("N")
        offered |= actions_on_screen()
    bindings = resource(Bindings)
    wanted = {
        RebindKey(binding.name) for binding in (*bindings.of_other_modes, *bindings.by_name.values()) if binding.keys
    }
    assert wanted <= offered


@pytest.mark.parametrize(("takes_text", "asked"), [(False, ["go"]), (True, [])])
def test_a_letter_chosen_for_panels_only_types_where_there_is_a_text_field(takes_text, asked):
    desk = Desk(keys={"press button": "K"})
    hotspots = resource(Hotspots)
    hotspots.spots = [Hotspot(Rect(0, 0, 9, 9), "go")]
    hotspots.modal = "page"
    hotspots.takes_text = takes_text
    assert asked_by(desk, KeyDown("Enter"), KeyDown("K")) == asked


def test_shift_makes_another_chord_only_where_one_is_bound():
    desk = Desk(keys={"undo": "Ctrl+U"})
    desk.do(KeyDown("U", ctrl=True, shift=True), KeyDown("Z", ctrl=True, shift=True))
    assert desk.commands == [Undo(), Redo()]


def test_only_the_cursor_keys_go_by_their_position_on_the_keyboard():
    keys = KeyDown("I", place="G"), KeyDown("Z", place="W"), KeyDown("X", place="A")
    assert asked_by(Desk(), *keys) == ["cursor up", "explain"]


def test_the_keys_in_settings_of_release_0_1_0_keep_their_meaning(mod, pytestconfig):
    mod((pytestconfig.rootpath / "tests/game/saves/release-0.1.0/settings.toml").read_text(), "home/settings.toml")
    keys = load_settings().keys
    assert asked_by(Desk(mode="expedition", keys=keys), *map(KeyDown, "CKJ")) == ["camp", "walk"]
    assert asked_by(Desk(keys=keys), KeyDown("Z", ctrl=True), KeyDown("U", ctrl=True)) == ["undo"]


def test_the_menu_can_be_moved_off_escape_which_still_closes_it(window, mod):
    mod('keys = { menu = "F9" }', "home/settings.toml")
    stage = Stage(window, first=RUN)
    opened = []
    for key in ("Escape", "F9", "F9", "F9", "Escape"):
        stage.press(key)
        opened.append(resource(Menu).front is not None)
    assert opened == [False, True, False, True, False]
