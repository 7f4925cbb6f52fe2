"""The commands that the game prints can be pasted into a shell as they are."""

import subprocess
import sys

import pytest

from game.terminal import shell_command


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
    second = [f"  or, in PowerShell: hexfarer --mod {for_powershell}"] if for_powershell else []
    assert lines == [f"hexfarer --mod {for_cmd}", *second]
