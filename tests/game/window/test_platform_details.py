"""Tests three self-contained parts directly: the quoting of printed commands, the first window size, and Mac keys.

Most of their cases belong to systems on which the tests do not run.
"""

import re
import subprocess
import sys
from importlib.metadata import distribution
from types import SimpleNamespace

import pytest

from game.terminal import shell_command
from game.window.platforms import MacOS, Windows
from tests.support.platforms import NOT_ON_WINDOWS


@NOT_ON_WINDOWS
def test_a_posix_shell_reads_back_every_word():
    words = ["my saves/it's.hexsave", "$HOME `x` 100%", ""]
    printed = subprocess.check_output(shell_command("printf", r"%s\n", *words), shell=True, text=True)
    assert printed.splitlines() == words


@pytest.mark.parametrize(
    ("word", "for_cmd", "for_powershell"),
    [
        (r"C:\Users\Jörg\run-1.hexsave", r"C:\Users\Jörg\run-1.hexsave", None),
        (r"C:\Users\Ann O'Neil\mods", '''"C:\\Users\\Ann O'Neil\\mods"''', None),
        ("R&D,(2);@x", '"R&D,(2);@x"', None),
        ("my mod\\", r'"my mod\\"', None),
        ("-a.b", '"-a.b"', None),
        ("", '""', None),
        ("$cash`", '"$cash`"', '"`$cash``"'),
        ("a %TEMP%", '"a "^%TEMP^%', '"a %TEMP%"'),
    ],
)
def test_on_windows_a_command_suits_both_shells_or_has_a_line_for_each(monkeypatch, word, for_cmd, for_powershell):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        lines = shell_command("hexfarer", "--mod", word).splitlines()
    expected = [f"hexfarer --mod {for_cmd}"]
    if for_powershell:
        expected.append(f"  or, in PowerShell: hexfarer --mod {for_powershell}")
    assert lines == expected


def test_powershell_is_told_that_a_quoted_path_is_a_program(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        lines = shell_command(r"C:\My games\pen-console.exe", "check").splitlines()
    assert lines[1] == r'  or, in PowerShell: & "C:\My games\pen-console.exe" check'


@pytest.mark.parametrize(
    ("platform", "size", "scale", "opens_at"),
    [
        (Windows, (1920, 1080), 1.5, (1152, 608)),
        (Windows, (1366, 768), 1, (1229, 651)),
        (Windows, (3840, 2160), 2, (1280, 720)),
        (MacOS, (1280, 800), 2, (1152, 680)),
    ],
)
def test_the_window_and_its_title_bar_take_at_most_nine_tenths_of_the_desktop(platform, size, scale, opens_at):
    width, height = size
    screen = SimpleNamespace(width=width, height=height, get_scale=lambda: scale)
    assert platform(None, None).initial_window_size(screen) == opens_at


def test_a_macs_key_codes_are_those_that_pyglet_lists():
    source = distribution("pyglet").locate_file("pyglet/libs/darwin/quartzkey.py").read_text()
    signs = {"MINUS": "-", "EQUALS": "+", "LEFTBRACKET": "[", "RIGHTBRACKET": "]"}
    signs |= {"SEMICOLON": ";", "COMMA": ",", "PERIOD": ".", "SLASH": "/"}
    listed = re.findall(rf"^QZ_(\w|{'|'.join(signs)}) *= *(0x\w+)", source, re.MULTILINE)
    assert MacOS.us_key_names == {int(code, 16): signs.get(name, name.upper()) for name, code in listed}
