"""Defines `GameSpec`, which describes a game that is built on the engine.

This module also validates the ids of game modes, and normalizes world seeds. It must import nothing slow, because
`--help` imports it.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from random import randrange
from unicodedata import normalize

# Every game has these two modes.
EDITOR_MODE = "sandbox"
TITLE_MODE = "title"
# Every game also has the world view. A game or a mod may have a mode "world" of its own, so the window's buttons use an
# id with a space, which nobody can declare. "world" means the world view only where it means nothing else.
WORLD_VIEW_MODE = "world view"
WORLD_VIEW_ALIAS = "world"
# A mode's id and a game's shell command must match this pattern, because both are used in file and folder names.
SAFE_NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}"
_RANDOM_SEED_LIMIT = 1_000_000


@dataclass(frozen=True)
class GameSpec:
    """Describes a game of your own: its name, its command, its modes, and the package with its code and rules.

    Pass it to `run` to get the game's command line and window, or to `Game` to play the game in a test.
    `hexfarer new-game` writes a spec like this one into the package's `__init__.py`:

        SPEC = GameSpec("Pen", "pen", modes={"chase": "New game"}, package=__name__, tagline="Catch the boar.")
    """

    name: str
    """The game's name, which the title screen and the window's title bar show."""

    command: str
    """The shell command that starts the game, as in `[project.scripts]` of its `pyproject.toml`.

    It may have up to 64 ASCII letters, digits and the signs `-_.`. The command also names the player's folders for
    settings and saves. For the command `pen`, the environment variable `PEN_HOME` moves those folders. A save records
    the command, and a game with a different command refuses to open that save.
    """

    modes: Mapping[str, str]
    """The ways to play: the id of each mode, with the text of its button on the title screen.

    An example is `{"duel": "Duel"}`. The first mode is the default. `build(app)` finds the chosen id in `app.mode`.
    Every game also has the modes `"sandbox"` (the editor) and `"title"`, which must not be listed here. It has
    the mode `"world"` too, which shows the generated world, unless a mode of that name is listed here.
    """

    package: str | None = None
    """The name of the Python package that holds the game. The package is loaded like a mod that is always on.

    One Python file at the top of the package defines `build(app)`. Tests and mods import the package's classes as
    usual, and each of its dataclasses can be saved. The package's TOML files and pictures are the game's rules, which
    are applied over the base terrains, sites and pictures. Its `theme.toml` overrides the default theme, key by key.
    Its folder `sounds/` holds the game's sounds, and its folder `mods/` holds the mods that come with the game.
    """

    tagline: str = ""
    """One line about the game, which the title screen and `--help` show."""

    builds_on: tuple[str, ...] = ()
    """The optional plugins that the game includes, together with their rules.

    With `("expedition",)`, your game starts as a copy of Hexfarer's own game, which your package can then change.
    In that case, list `"expedition"` in `modes` too.
    """

    def __post_init__(self) -> None:
        if not re.fullmatch(SAFE_NAME_PATTERN, self.command):
            raise ValueError(f"{self.command!r} cannot be a command: use the letters A to Z, digits, - and _")
        if not (isinstance(self.modes, Mapping) and self.modes):
            raise ValueError('a game needs a mode, such as modes={"play": "New game"}')
        for mode in self.modes:
            validate_mode_id(mode)


def validate_mode_id(mode: str) -> str:
    """Returns `mode` if a game or a mod may declare a mode with this id. Raises ValueError otherwise."""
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
"""The spec of Hexfarer itself, whose mode is the expedition. `Game` uses it unless you pass another spec."""

_current_spec = HEXFARER


def current_spec() -> GameSpec:
    """Returns the spec of the running program, or of the `Game` that was used last.

    The current spec decides which game's folders, mods and theme are used.
    """
    return _current_spec


def set_current_spec(spec: GameSpec) -> None:
    global _current_spec
    _current_spec = spec


def installed_version() -> str:
    """Returns the version of the installed project that provides the current game's command."""
    from importlib import metadata

    for entry_point in metadata.entry_points(group="console_scripts", name=current_spec().command):
        if entry_point.dist:
            return entry_point.dist.version
    return "(not installed)"


def normalize_seed(seed: int | str) -> str:
    """Returns a world seed as text in a standard form, so that equivalent spellings give the same world.

    Numbers lose their leading zeros and plus sign. Other text is converted to the Unicode form NFC.

    >>> [normalize_seed(seed) for seed in (7, "007", "+7", "-0", "moor")]
    ['7', '7', '7', '0', 'moor']
    """
    number = re.fullmatch(r"\s*([-+]?)0*([0-9]+)\s*", str(seed))
    if number:
        sign, digits = number.groups()
        return f"-{digits}" if sign == "-" and digits != "0" else digits
    # A command-line argument that is not valid UTF-8 contains surrogates, which could not be saved.
    return normalize("NFC", str(seed).encode(errors="backslashreplace").decode())


def seed_or_random(seed: str | None) -> str:
    """Returns the normalized world seed, or a random world seed if `seed` is None."""
    return normalize_seed(randrange(_RANDOM_SEED_LIMIT) if seed is None else seed)


def next_seed(seed: str) -> str:
    """Returns the world seed that follows a normalized one, by counting up the number at its end.

    >>> [next_seed(seed) for seed in ("7", "-1", "moor", "moor 9")]
    ['8', '0', 'moor 2', 'moor 10']
    """
    numbered = re.fullmatch(r"(.* |)(-?[0-9]{1,18})", seed)
    if numbered is None:
        return f"{seed} 2"
    words, number = numbered.groups()
    return f"{words}{int(number) + 1}"


def parse_typed_seed(text: str) -> str:
    """Returns the world seed that a person typed, without the spaces around it. Blank text gives a random seed.

    Do not use this function for a seed that was read from a save or a map. Stripping that seed's spaces would make it
    generate a different world.
    """
    return seed_or_random(text.strip() or None)
