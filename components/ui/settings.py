"""The models of the files that outlast a game: the player's settings and progress, and the theme."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, StrictInt

from components.errors import UserError, suggestion
from components.grid import Orientation
from components.ui.input import parse_keys

Rgba = tuple[int, int, int, int]


def _normalize_keys(keys: str) -> str:
    """Returns key names in their standard spelling. An unknown key raises ValueError, which pydantic can report."""
    try:
        return " ".join(parse_keys(keys))
    except UserError as error:
        raise ValueError(str(error).rstrip(".")) from None


class Record(BaseModel, extra="forbid", frozen=True):
    """An entry in the player's list of high scores, `Settings.records`."""

    score: int
    seed: str
    text: str = ""
    """A line that describes the game."""
    world: str = ""
    """The id of the mod on whose world the game was played, or ""."""
    difficulty: str = ""
    level: int = 0
    """The level on which the game was played, in a game that has levels."""


class Settings(BaseModel, extra="forbid", frozen=True):
    """A resource with the player's preferences, which last from one game to the next.

    Settings are frozen. To change one, pass a modified copy to `set_resource`, which the window then stores on disk:

        settings = resource(Settings)
        set_resource(settings.model_copy(update={"records": (*settings.records, record)}))
    """

    orientation: Orientation = "pointy"
    """Which way up hexes are shown, unless the world or the map has an orientation of its own."""
    picker: Literal["rounding", "table"] = "rounding"
    """How the hex under the mouse is found: with `Layout.pick`, or with a `TablePicker`."""
    volume: float = Field(default=0.5, ge=0, le=1)
    full_screen: bool = False
    interface_scale: float = Field(default=1, ge=0.75, le=2)
    """A factor for the size of panels and text."""
    reduced_motion: bool = False
    """If true, the player wants few moving things. Animations then play only their sound."""
    mods: tuple[str, ...] = ()
    """The mods that are switched on, in the order of loading."""
    trusted: tuple[str, ...] = ()
    """The mods whose Python code the player has agreed to run."""
    hints_seen: tuple[str, ...] = ()
    """The ids of the hints that have been shown, and so will not show again."""
    records: tuple[Record, ...] = ()
    """The player's high scores. Any game may keep its own here."""
    keys: dict[str, Annotated[str, AfterValidator(_normalize_keys)]] = {}
    """The player's own choice of keys, keyed by binding name. Each value lists key names, separated by spaces."""


class Progress(BaseModel, extra="forbid", frozen=True):
    """A resource with what the player has achieved over all games, as named whole numbers that only ever rise.

    Only a game in a window has this resource, so use it in panels and in systems of the phase "render", and never in
    the rules. Pass a raised copy to `set_resource`, and the window stores it as safely as a save:

        set_resource(resource(Progress).raised({"longest chase": 12}))
    """

    best: dict[str, StrictInt] = {}
    """The highest value so far for each name. A name that was never raised is missing."""

    def raised(self, values: Mapping[str, int]) -> "Progress":
        """Returns a copy that has each of these values, unless its own value of that name is higher.

        >>> Progress(best={"laps": 3}).raised({"laps": 2, "cups": 0}).best
        {'laps': 3, 'cups': 0}
        """
        best = dict(self.best)
        for name, value in values.items():
            best[name] = max(value, best.get(name, value))
        return Progress(best=best)


def _check_hex_color(color: str) -> str:
    if not re.fullmatch("#([0-9a-fA-F]{3}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})", color):
        raise ValueError('expected a colour such as "#3a8f5c"')
    return color


class TextStyle(BaseModel, extra="forbid", frozen=True):
    """An entry of the theme's table `[text]`, such as "body" or "title"."""

    font: str
    size: int = Field(ge=4, le=200)
    color: str


class Spacing(BaseModel, extra="forbid", frozen=True):
    """The theme's table `[spacing]`. Sizes are in pixels, before the camera's `interface_scale` is applied."""

    margin: int
    padding: int
    gap: int
    line_gap: int
    radius: int
    button_padding: tuple[int, int]
    swatch: int
    meter: int
    minimap: tuple[int, int]
    minimap_hex: float


class Theme(BaseModel, extra="forbid", frozen=True):
    """A resource with the interface's colours, text styles and spacing, as read from theme.toml."""

    colors: dict[str, Annotated[str, AfterValidator(_check_hex_color)]]
    text: dict[str, TextStyle]
    spacing: Spacing
    errors: set[str] = set()
    """A message for each unknown colour or style that code has asked for. The window shows them as errors."""

    def style(self, name: str) -> TextStyle:
        """Returns the named text style. For an unknown name, records an error and returns the style "body"."""
        if name not in self.text:
            self.errors.add(f'"{name}" is not a text style of the theme. {suggestion(name, self.text)}')
        return self.text.get(name) or self.text["body"]

    def rgba(self, color: str) -> Rgba:
        """Converts a theme colour's name, or "#rrggbb", to RGBA.

        For an unknown name, records an error and returns the colour "danger".
        """
        if color not in self.colors and not color.startswith("#"):
            self.errors.add(f'"{color}" is not a colour of the theme. {suggestion(color, self.colors)}')
            color = "danger"
        return parse_color(self.colors.get(color, color))


@lru_cache(maxsize=1024)
def parse_color(color: str) -> Rgba:
    """Converts "#rgb", "#rrggbb" or "#rrggbbaa" to four numbers from 0 to 255.

    >>> parse_color("#ff8000"), parse_color("#f80")
    ((255, 128, 0, 255), (255, 136, 0, 255))
    """
    digits = color[1:]
    if len(digits) <= 3:
        digits = "".join(digit * 2 for digit in digits)
    red, green, blue, alpha = bytes.fromhex(digits.ljust(8, "f"))
    return red, green, blue, alpha
