"""The resource `Progress` is stored as safely as a save."""

import json

import pytest

from components import Progress
from game.window import progress_store
from systems import resource, set_resource
from tests.support.application import Application

FILES = ("progress.json", "progress.backup.json")


@pytest.fixture(autouse=True)
def no_wait_between_syncs(monkeypatch):
    monkeypatch.setattr(progress_store, "SECONDS_BETWEEN_SYNCS", 0)


def achieve(application, **values):
    application.game.activate()
    set_resource(resource(Progress).raised(values))
    application.do()


def stored(path):
    return json.loads(path.read_text("utf-8"))["best"]


def problem(application):
    return "\n".join(application.problems().values())


def test_it_is_stored_at_once_and_apart_from_the_settings(home, mod, monkeypatch):
    monkeypatch.setattr(progress_store, "SECONDS_BETWEEN_SYNCS", 1000)
    application = Application()
    assert not list(home.glob("progress*"))
    mod("volume = loud", "home/settings.toml")
    achieve(application, cups=2)
    assert [stored(home / name) for name in FILES] == [{"cups": 2}] * 2


def test_a_value_never_falls(home):
    application = Application()
    achieve(application, cups=2, laps=1)
    set_resource(Progress(best={"cups": 1}))
    application.do()
    assert resource(Progress).best == stored(home / FILES[0]) == {"cups": 2, "laps": 1}


def test_two_windows_keep_each_others_values(home):
    first = Application()
    second = Application()
    achieve(first, cups=3, laps=1)
    achieve(second, cups=2, goals=5)
    first.poll()
    assert resource(Progress).best == stored(home / FILES[0]) == {"cups": 3, "laps": 1, "goals": 5}


def test_a_file_from_notepad_is_read_and_its_unknown_names_are_kept(home, mod):
    mod('\ufeff{\r\n"best": {"Öre": 4}\r\n}\r\n'.encode(), "home/progress.json")
    achieve(Application(), cups=1)
    assert stored(home / FILES[0]) == {"Öre": 4, "cups": 1}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", [b"", b'{"best": {"cups"', b'{"best": {"cups": "2"}}', b"[]", b"\xff\xfe{", b"null"])
def test_a_damaged_file_is_reported_and_left_alone_while_the_other_is_used(home, name, damage):
    achieve(Application(), cups=2)
    (home / name).write_bytes(damage)
    application = Application()
    achieve(application, laps=1)
    assert str(home / name) in problem(application)
    assert (home / name).read_bytes() == damage

    application = Application()
    assert resource(Progress).best == {"cups": 2, "laps": 1}
    (home / name).unlink()
    application.poll()
    assert stored(home / name) == {"cups": 2, "laps": 1}
    assert not application.problems()


def test_two_damaged_files_are_both_left_alone_and_the_game_does_not_quit_unasked(mod):
    paths = [mod("{", f"home/{name}") for name in FILES]
    application = Application()
    achieve(application, cups=1)
    application.click_close_box()
    assert not application.wants_to_quit
    assert "Your progress is not stored" in application.text()
    assert [path.read_text() for path in paths] == ["{", "{"]


def test_a_failed_write_is_reported_and_tried_again(home, mod):
    # Unlike a read-only folder, a file in the folder's place stops an administrator too.
    obstacle = mod("", "home")
    application = Application()
    achieve(application, cups=1)
    assert "keep trying" in problem(application)
    obstacle.unlink()
    application.poll()
    assert stored(home / FILES[0]) == {"cups": 1}
    assert not application.problems()
