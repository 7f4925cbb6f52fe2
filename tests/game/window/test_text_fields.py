"""Editing in the text fields for a world's code and for a site's name."""

import numpy as np
import pytest

from components import Home, Menu, Seed, Site, TextField
from components.sandbox import Paint, PlaceSite
from components.ui.input import EditKey, TextTyped
from systems import resource
from tests.support.application import SANDBOX
from tests.support.editor import components_by_hex
from tests.support.stage import Stage

KEYS = ("Left", "Right", "Home", "End", "Backspace", "Delete")


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["abc", "Left", "x"], "abx|c"),
        (["abc", "Home", "Left", "Backspace", "Delete"], "|bc"),
        (["abc", "Home", "Right", "End", "Right", "Delete", "Backspace"], "ab|"),
        (["Zu\u0308r", "Left", "Left"], "Z|u\u0308r"),
        (["Zu\u0308", "Backspace"], "Z|"),
        (["one\r\ntwo\tsix\n"], "one two six|"),
        (["123456789", "Home", "abcdef"], "abc|123456789"),
    ],
)
def test_a_field_is_edited_at_its_caret(steps, expected):
    field = TextField(max_length=12)
    field.apply(EditKey(step) if step in KEYS else TextTyped(step) for step in steps)
    assert f"{field.text[: field.caret]}|{field.text[field.caret :]}" == expected


@pytest.fixture
def new_run(window):
    stage = Stage(window)
    stage.click_button("New run")
    stage.rest()
    return stage


def test_after_typing_the_arrows_move_the_caret_and_enter_sets_out_with_the_last_letter(new_run):
    new_run.type("mor")
    new_run.press("Left", "Left", "Right")
    with new_run.at_once():
        new_run.type("o")
        new_run.press("Enter")
    assert resource(Seed).text == "moor"


def test_outside_the_field_the_arrows_still_move_among_the_buttons(new_run):
    new_run.type("moor")
    new_run.press("Down", "Left", "Enter")
    assert resource(Menu).pages == ["title"]


def test_enter_in_the_field_does_not_set_out_with_half_a_party(new_run):
    new_run.click_button("Scout")
    new_run.type("moor")
    new_run.press("Enter")
    assert resource(Menu).front == "new run"


def open_name_page(window):
    stage = Stage(window, (1024, 640), first=SANDBOX)
    home = resource(Home).pos
    stage.play(Paint(home, "grass", 3), PlaceSite(home, "village"))
    stage.press("M")
    stage.click_hex(home)
    stage.rest()
    return stage


def test_a_name_can_be_mended_in_its_middle_as_soon_as_its_page_opens(window):
    stage = open_name_page(window)
    (before,) = components_by_hex(Site).values()
    stage.press("Left")
    stage.type("-")
    stage.press("Enter")
    (after,) = components_by_hex(Site).values()
    assert after.name == f"{before.name[:-1]}-{before.name[-1]}"


@pytest.mark.pixels
@pytest.mark.parametrize(("name", "lines_apart"), [("Oakham", 0), ("Oakham upon the water " * 4 + "end", 1)])
def test_the_caret_is_drawn_in_its_place_and_moves_no_letter(window, name, lines_apart):
    stage = open_name_page(window)
    stage.click_button("Clear")
    stage.type(name)
    stage.rest()
    at_end = np.asarray(stage.picture())
    stage.press("Home")
    stage.rest()
    left, bottom, right, top = map(int, stage.hotspots.text_field.area)
    changed = np.flipud((np.asarray(stage.picture()) != at_end).any(axis=2))
    rows, columns = np.nonzero(changed[bottom:top, left:right])
    assert 2 <= len(set(columns)) <= 4
    assert np.ptp(rows) // 20 == lines_apart


def test_the_key_that_opens_a_page_is_not_typed_into_its_field(window, mod):
    code = """
        import esper
        from components import Back, Controls, Open, Panel, TextField
        from systems import resource

        class TypingSystem(esper.Processor):
            def process(self, dt):
                resource(TextField).apply(resource(Controls).text_edits)

        def build(app):
            app.add_resource(TextField(20), saved=False)
            app.add_system(TypingSystem(), "picking")
            app.add_page("sign", lambda: Panel(resource(TextField).widget(Back()), "center", filled=True))
            app.bind_key("sign", "Y", "Sign", command=Open("sign"))
    """
    stage = Stage(window, mods=[mod(code, "signing/plugin.py").parent], first=SANDBOX)
    for letter in "yoy":
        with stage.at_once():
            stage.hold_key(letter.upper())
            stage.type(letter)
            stage.release_key(letter.upper())
    assert resource(TextField).text == "oy"
    stage.close()
