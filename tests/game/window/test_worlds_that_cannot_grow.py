"""Valid rules may still fail to make a world, as when a `count` cannot be met. The window says so, and goes on."""

import pytest

from components import NewGame, Seed, Turn, UserError
from game import Game
from game.spec import WORLD_VIEW_MODE
from systems import Tiles, resource, rules
from tests.support.application import EXPEDITION, SANDBOX, Application, save_captions

WORLD_VIEW = NewGame(WORLD_VIEW_MODE, "3")
COMPLAINT = "site.tower: `count` is 3"


def towers_on(ground):
    return f'world.radius = 20\n[site.tower]\nprop = "watchtower"\non = ["{ground}"]\ncount = 3\n'


MET = towers_on("land")
UNMET = towers_on("scorched")


def test_the_title_says_why_it_has_no_land_and_grows_some_once_the_rules_are_mended(mod):
    application = Application([mod(UNMET)])
    application.wait()
    application.move_pointer(900, 400)
    assert COMPLAINT in "".join(application.notices())
    assert not resource(Tiles).at
    application.wait(30, fps=2)
    assert not application.host.is_awake

    mod(MET)
    application.reload_mods()
    application.wait()
    assert resource(Tiles).at


@pytest.mark.parametrize("buttons", [("New run", "Set out"), ("Sandbox and map editor",), ("See the world",)])
def test_a_game_does_not_start_and_the_title_says_why(mod, buttons):
    application = Application([mod(UNMET)])
    application.wait(30, fps=2)
    for text in buttons:
        application.click_button(text)
    assert application.mode == "title"
    assert COMPLAINT in application.text()
    assert save_captions() == []


@pytest.mark.parametrize("mode", ["expedition", "sandbox", "world"])
def test_the_command_line_says_why_before_it_opens_a_window(mod, hexfarer, mode):
    result = hexfarer("--mode", mode, "--mod", mod(UNMET))
    assert result.code != 0
    assert result.err.startswith(COMPLAINT)


@pytest.mark.parametrize("first", [EXPEDITION, SANDBOX, WORLD_VIEW], ids=lambda request: request.mode)
def test_hot_reload_keeps_the_last_rules_that_could_make_a_world(mod, first):
    application = Application([mod(MET)], first)
    mod(UNMET)
    application.reload_mods()
    assert COMPLAINT in "".join(application.problems().values())
    assert list(rules().site["tower"].on) == ["land"]
    application.press("Space", "X")
    application.point_at(next(iter(resource(Tiles).at)))
    assert resource(Turn).number == 2

    mod(towers_on("grass"))
    application.reload_mods()
    assert application.problems() == {}
    assert list(rules().site["tower"].on) == ["grass"]


def test_a_save_is_refused_and_kept_if_its_mod_can_no_longer_make_the_world(mod):
    with Game(3, [mod(MET)]) as game:
        save = game.save()
    saved_bytes = save.read_bytes()
    with pytest.raises(UserError, match=COMPLAINT):
        Game.load(save, [mod(UNMET)])
    assert save.read_bytes() == saved_bytes


def test_the_world_view_steps_past_a_seed_whose_world_cannot_grow(mod):
    # The site needs two deserts side by side, and the seed 9 deals the forest between them.
    picky = mod("""
        world = { size = [3, 1], deck = { forest = 1, desert = 2 } }
        [site.tower]
        prop = "watchtower"
        on = ["desert"]
        beside = ["desert"]
        count = 1
    """)
    application = Application([picky], NewGame(WORLD_VIEW_MODE, "8"))
    application.press("G")
    assert 'with the seed "9"' in "".join(application.problems().values())
    assert resource(Seed).text == "8"
    application.press("G")
    assert (resource(Seed).text, application.problems()) == ("10", {})
