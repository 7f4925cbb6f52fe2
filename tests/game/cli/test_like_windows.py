"""What Windows does to a program, brought about on any system: no console, a code page, and files that are in use."""

import os
import stat
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from systems.render import speaker
from tests.support.screen import eventually

NO_CONSOLE = "import sys; sys.stdout = sys.stderr = sys.__stdout__ = sys.__stderr__ = None\n"
RUN = "from game.cli import main; main()"
# The window's background work fails as soon as the player has given a command, before any autosave is due.
CRASH_AFTER_A_COMMAND = """
from game.window.host import Host

def poll(host):
    if host.session.autosave.has_unsaved_changes:
        raise KeyError("the fault")

Host.poll = poll
import game.window.autosave; game.window.autosave.SECONDS_BETWEEN = 1000
"""
SANDBOX = ("--sandbox", "--seed", 1)


def start(screens, tmp_path, code, *arguments):
    screen = screens()
    screen.start(*arguments, log=tmp_path / "log", command=[sys.executable, "-c", NO_CONSOLE + code + RUN])
    return screen


def close_message(screen):
    """Waits for the message box, closes it, and returns the program's exit code."""
    eventually(lambda: "640x260" in (screen.find_window() or screen.xdotool("getwindowgeometry", screen.window)))
    eventually(lambda: len(set(screen.pixels()[:260, :640, 0].ravel())) > 5, "the message's text")
    screen.xdotool("mousemove", 100, 100)
    eventually(lambda: screen.game.poll() is not None, "the end", meanwhile=lambda: screen.xdotool("key", "Escape"))
    return screen.game.returncode


@pytest.mark.slow
def test_without_a_console_the_game_quits_cleanly_and_what_it_prints_is_in_a_log(screens, tmp_path, home):
    screen = start(screens, tmp_path, "", *SANDBOX)
    eventually(lambda: list(home.glob("saves/*.json")), "a save", meanwhile=lambda: screen.xdotool("key", "g"))
    screen.game.terminate()
    assert screen.game.wait() == 0
    assert "To continue: " in (home / "logs/output.txt").read_text()


@pytest.mark.slow
def test_without_a_console_a_crash_saves_the_game_and_shows_a_message_and_leaves_a_log(screens, tmp_path, home):
    screen = start(screens, tmp_path, CRASH_AFTER_A_COMMAND, *SANDBOX)
    (log,) = eventually(lambda: list(home.glob("logs/crash-*")), "a log", meanwhile=lambda: screen.xdotool("key", "g"))
    assert close_message(screen) == 1
    (save,) = home.glob("saves/*.json")
    assert "KeyError: 'the fault'" in log.read_text()
    assert save.name in log.read_text()


@pytest.mark.slow
def test_without_a_console_a_game_that_cannot_start_shows_why(screens, tmp_path):
    assert close_message(start(screens, tmp_path, "", "--load", "gone.json")) == 1


@pytest.mark.parametrize("can_log", [True, False])
def test_the_message_about_a_crash_names_the_log(hexfarer, monkeypatch, home, mod, can_log):
    if not can_log:
        mod("a file in the folder's place", "home/logs")
    shown = []
    monkeypatch.setattr(sys, "__stderr__", None)
    monkeypatch.setattr("game.window.message_box.show_message_box", lambda title, text: shown.append(text))
    monkeypatch.setattr("game.window.host.play_in_window", lambda *arguments: 1 / 0)
    assert hexfarer().code == 1
    (message,) = shown
    assert "ZeroDivisionError" in message
    assert message.endswith(str(next(home.glob("logs/crash-*"))) if can_log else "No log could be written.")


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path):
    command = [sys.executable, "-c", RUN, "map", "--radius", "0", "-o", "Карта.csv"]
    output = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert output.decode().startswith("Wrote Карта.csv: ")


def test_a_star_in_a_seed_does_not_become_a_files_name(hexfarer, mod, monkeypatch):
    mod("", "apple.toml")
    # typer expands the arguments if `os.name` says that this is Windows.
    monkeypatch.setattr("typer.core.os", type("os", (), vars(os) | {"name": "nt"}))
    assert 'of the seed "a*"' in hexfarer("map", "--seed", "a*", "--radius", 0, "-o", "map.csv").out


@pytest.mark.parametrize("refusals", [2, 1000])
def test_a_file_that_another_program_has_open_is_waited_for_and_then_named(hexfarer, mod, monkeypatch, refusals):
    target = mod("old", "map.csv")
    denied = PermissionError(13, "Access is denied")
    denied.winerror = 5
    outcomes = iter([denied] * refusals)
    replace = Path.replace

    def replace_unless_open(source, destination):
        for error in outcomes:
            raise error
        replace(source, destination)

    monkeypatch.setattr(Path, "replace", replace_unless_open)
    result = hexfarer("map", "--radius", 0, "-o", "map.csv")
    stays_open = refusals > 2
    assert ("map.csv: is open in another program" in result.err) == stays_open
    assert (target.read_text() == "old") == stays_open
    assert list(target.parent.iterdir()) == [target]


def test_a_read_only_file_is_kept_and_leaves_no_temporary_file(hexfarer, mod):
    target = mod("old", "map.csv")
    target.chmod(stat.S_IREAD)
    assert "map.csv: is read-only" in hexfarer("map", "--radius", 0, "-o", "map.csv").err
    assert target.read_text() == "old"
    assert list(target.parent.iterdir()) == [target]


def test_on_windows_sound_is_played_without_the_positions_that_crash_when_a_device_returns(monkeypatch):
    driver = SimpleNamespace(allow_3d=True)
    monkeypatch.setitem(sys.modules, "pyglet.media.drivers.xaudio2.interface", SimpleNamespace(XAudio2Driver=driver))
    monkeypatch.setattr(speaker, "sys", SimpleNamespace(platform="win32"))
    positions_while_playing = []
    speaker._play(SimpleNamespace(play=lambda: positions_while_playing.append(driver.allow_3d)))
    assert positions_while_playing == [False]
