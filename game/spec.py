"""What makes a game its own. This file imports nothing heavy, so that `--help` is quick."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

# The modes that every game has.
EDITOR_MODE, TITLE_MODE = "sandbox", "title"
# A mode begins the names of its saves, and a command is the name of their folder.
SAFE_NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}"


@dataclass(frozen=True)
class GameSpec:
    """`modes` has each one's text on the title, and the first is the usual one.

    `package` is the Python package with its `build(app)`, its rules and pictures, its theme.toml and its mods/.
    `builds_on` names the optional plugins that it wants, each with its rules.
    """

    name: str
    command: str
    modes: Mapping[str, str]
    package: str | None = None
    tagline: str = ""
    builds_on: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not re.fullmatch(SAFE_NAME_PATTERN, self.command):
            raise ValueError(f"{self.command!r} cannot be a command: use the letters A to Z, digits, - and _")
        if not (isinstance(self.modes, Mapping) and self.modes):
            raise ValueError('a game needs a mode, such as modes={"play": "New game"}')
        for mode in self.modes:
            checked_mode(mode)


def checked_mode(mode: str) -> str:
    if mode in (EDITOR_MODE, TITLE_MODE):
        raise ValueError(f'every game has the mode "{mode}" already')
    if not re.fullmatch(SAFE_NAME_PATTERN, mode):
        raise ValueError("a mode's id may have only the letters A to Z, digits, - and _")
    return mode


HEXFARER = GameSpec(
    name="Hexfarer",
    command="hexfarer",
    modes={"expedition": "New run"},
    tagline="Light the beacons before the Blight reaches them.",
    builds_on=("expedition",),
)
_current = HEXFARER


def current_spec() -> GameSpec:
    """That of the program, or of the `Game` that was used last. It says whose folders, mods and theme are meant."""
    return _current


def set_current_spec(spec: GameSpec) -> None:
    global _current
    _current = spec
