"""Prints messages, progress and shell commands to the terminal.

Messages may contain names from users' files, so they are always printed as plain text, never as markup or escape codes.
"""

import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO, TypeVar

from game.spec import current_spec

T = TypeVar("T")

# PyInstaller sets `sys.frozen` in a packaged game.
IS_PACKAGED: bool = getattr(sys, "frozen", False)
_PROGRESS_LINES_IN_LOG = 4


def say(text: str) -> None:
    _print_escaped(text, sys.stdout)


def warn(text: str) -> None:
    _print_escaped(text, sys.stderr)


def _print_escaped(text: str, stream: TextIO | None) -> None:
    """Prints text safely: control characters and characters that the stream cannot encode become backslash escapes."""
    # A worker process of a Windows program without a console has no streams.
    if stream is None:
        return
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda control: ascii(control[0])[1:-1], text)
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def count_of(count: int, singular: str, plural: str | None = None) -> str:
    """Returns a number with a noun in the right form.

    >>> count_of(1, "turn"), count_of(1200, "turn"), count_of(2, "hex", "hexes")
    ('1 turn', '1,200 turns', '2 hexes')
    """
    return f"1 {singular}" if count == 1 else f"{count:,} {plural or singular + 's'}"


def with_progress(steps: Sequence[T], title: str) -> Iterable[T]:
    """Yields each item of `steps` while showing a progress bar.

    If stderr is not a terminal, prints the percentage at 25%, 50%, 75% and 100% instead.
    """
    # The library rich is imported lazily, because importing it would slow the start of the windowed game.
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    if console.is_terminal:
        yield from track(steps, title, console=console, transient=True)
        return
    last_quarter = 0
    for done, step in enumerate(steps, 1):
        yield step
        quarter = _PROGRESS_LINES_IN_LOG * done // len(steps)
        if quarter > last_quarter:
            warn(f"{title}: {done / len(steps):.0%}")
        last_quarter = quarter


def without_progress(steps: Sequence[T], title: str) -> Iterable[T]:
    """Returns the steps unchanged. Pass this function in place of `with_progress` to show nothing."""
    return steps


def own_command() -> str:
    """Returns the word that starts this program in a shell. A packaged game is not on the path, so it is a path."""
    return sys.argv[0] if IS_PACKAGED else current_spec().command


def shell_command(*words: object) -> str:
    """Returns a command that the user can paste into this system's shell.

    On Windows the result has a second line for PowerShell, if PowerShell needs different quoting than cmd.
    """
    texts = [str(word) for word in words]
    if sys.platform != "win32":
        return shlex.join(texts)
    for_cmd = " ".join(map(_quote_for_cmd, texts))
    for_powershell = " ".join(map(_quote_for_powershell, texts))
    if for_powershell.startswith('"'):
        # PowerShell takes a quoted word for plain text, unless "&" says that it is a program.
        for_powershell = f"& {for_powershell}"
    return for_cmd if for_cmd == for_powershell else f"{for_cmd}\n  or, in PowerShell: {for_powershell}"


def _quote_for_cmd(word: str) -> str:
    # Windows' cmd.exe expands %NAME% even inside quotes. So the word is split at each percent sign, the parts are
    # quoted separately, and they are joined with an escaped percent sign.
    return "^%".join(map(_quote_for_windows, word.split("%"))) or '""'


def _quote_for_powershell(word: str) -> str:
    # PowerShell treats $, ` and typographic quotes as special even inside double quotes, so each gets a backtick.
    return _quote_for_windows(re.sub("[$`“”„]", r"`\g<0>", word)) or '""'


def _quote_for_windows(text: str) -> str:
    """Puts text in double quotes, unless it is a plain word, option or path."""
    if re.fullmatch(r"[-\w]*|[\w.\\/][-\w.:\\/]*", text):
        return text
    # For a Windows program, each quote inside the text must be doubled, and so must any backslashes before a quote.
    return '"' + re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", text) + '"'
