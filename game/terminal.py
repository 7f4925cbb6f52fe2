"""Speaking in the terminal. Names from users' files are printed as text, never as markup or escape codes."""

import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO, TypeVar

T = TypeVar("T")


def say(text: str) -> None:
    _print(text, sys.stdout)


def warn(text: str) -> None:
    _print(text, sys.stderr)


def shell_command(*words: object) -> str:
    """A command that can be pasted into this system's shell. Windows has two, which now and then need a line each."""
    if sys.platform != "win32":
        return shlex.join(map(str, words))
    for_cmd = " ".join("^%".join(map(_double_quoted, str(word).split("%"))) or '""' for word in words)
    for_powershell = " ".join(_double_quoted(re.sub("[$`“”„]", r"`\g<0>", str(word))) or '""' for word in words)
    return for_cmd if for_cmd == for_powershell else f"{for_cmd}\n  or, in PowerShell: {for_powershell}"


def with_progress(steps: Sequence[T], title: str) -> Iterable[T]:
    """A bar in a terminal; in a log, a line at each quarter."""
    # The window shows no bar, and would be slower to open.
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    if console.is_terminal:
        yield from track(steps, title, console=console, transient=True)
        return
    for done, step in enumerate(steps, 1):
        yield step
        if 4 * done // len(steps) > 4 * (done - 1) // len(steps):
            warn(f"{title}: {done / len(steps):.0%}")


def without_progress(steps: Sequence[T], title: str) -> Iterable[T]:
    return steps


def _double_quoted(text: str) -> str:
    if re.fullmatch(r"[-\w]*|[\w.\\/][-\w.:\\/]*", text):
        return text
    # A Windows program reads backslashes before a quote in pairs.
    return '"' + re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", text) + '"'


def _print(text: str, stream: TextIO) -> None:
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda code: ascii(code[0])[1:-1], text)
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
