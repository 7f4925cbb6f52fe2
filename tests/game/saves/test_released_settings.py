"""Tests the reader and the writer of settings.toml directly, on the files that old releases wrote."""

import shutil

from game.toml_files import load_settings, save_changed_settings
from tests.support.saves import SAVES


def install_settings_of(release, home):
    home.mkdir()
    shutil.copy(SAVES / f"release-{release}/settings.toml", home)


def test_the_settings_of_0_1_0_open_whole(home):
    install_settings_of("0.1.0", home)
    settings = load_settings()
    assert settings.orientation == "flat"
    assert settings.volume == 0.25
    assert settings.trusted == ("seasons",)
    assert settings.keys == {"camp": "K", "walk": "Click J", "undo": "Ctrl+U"}


def test_the_settings_of_0_2_0_open_whole_and_keep_their_best_runs_when_one_is_changed(home):
    install_settings_of("0.2.0", home)
    before = load_settings()
    assert before.volume == 0.75
    save_changed_settings(before, before.model_copy(update={"volume": 0}))

    settings = load_settings()
    assert settings.volume == 0
    assert settings.orientation == "flat"
    assert settings.interface_scale == 1.125
    assert settings.hints_seen == ("goal",)
    assert settings.mods == ("harsh", "storms")
    assert settings.trusted == ("storms",)
    assert settings.keys == {"end day": "N", "walk": "Click J"}
    assert [tuple(record.model_dump().values()) for record in settings.records] == [
        (785, "4", "lost on day 39", "", "normal", 0),
        (90, "Öre 7", "lost on day 13", "archipelago", "hard", 0),
    ]
