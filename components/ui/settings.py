"""What the player has chosen. It lasts from one game to the next.
The shape of assets/theme.toml."""

import re
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from components.errors import UserError, suggestion
from components.grid import Orientation
from components.ui.bindings import parse_keys

Picker = Literal["rounding", "table"]


def _keys(keys: str) -> str:
    try:
        return " ".join(parse_keys(keys))
    except UserError as error:
        raise ValueError(str(error).rstrip(".")) from None


class Record(BaseModel, extra="forbid", frozen=True):
    """One of the player's best games."""

    score: int
    seed: str
    text: str = ""
    world: str = ""
    difficulty: str = ""


class Settings(BaseModel, extra="forbid", frozen=True):
    orientation: Orientation = "pointy"
    picker: Picker = "rounding"
    volume: float = Field(default=0.5, ge=0, le=1)
    full_screen: bool = False
    interface_scale: float = Field(default=1, ge=0.75, le=2)
    reduced_motion: bool = False
    # The mods that are switched on, in order, and those whose code the player has agreed to run.
    mods: tuple[str, ...] = ()
    trusted: tuple[str, ...] = ()
    hints_seen: tuple[str, ...] = ()
    records: tuple[Record, ...] = ()
    keys: dict[str, Annotated[str, AfterValidator(_keys)]] = {}


Rgba = tuple[int, int, int, int]
HEX_COLOR = "#([0-9a-fA-F]{3}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})"


def _hex_color(color: str) -> str:
    if not re.fullmatch(HEX_COLOR, color):
        raise ValueError('expected a colour such as "#3a8f5c"')
    return color


class TextStyle(BaseModel, extra="forbid", frozen=True):
    font: str
    size: int = Field(ge=4, le=200)
    color: str


class Spacing(BaseModel, extra="forbid", frozen=True):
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
    colors: dict[str, Annotated[str, AfterValidator(_hex_color)]]
    text: dict[str, TextStyle]
    spacing: Spacing
    # Names that a mod asked for in vain. They are found only while drawing, which goes on with a stand-in.
    faults: set[str] = set()

    def style(self, name: str) -> TextStyle:
        if name not in self.text:
            self.faults.add(f'"{name}" is not a text style of the theme. {suggestion(name, self.text)}')
        return self.text.get(name) or self.text["body"]

    def rgba(self, color: str) -> Rgba:
        """A colour by its name here, or by its hex digits."""
        if color not in self.colors and not color.startswith("#"):
            self.faults.add(f'"{color}" is not a colour of the theme. {suggestion(color, self.colors)}')
            color = "danger"
        return parse_color(self.colors.get(color, color))


@lru_cache(maxsize=1024)
def parse_color(color: str) -> Rgba:
    """
    >>> parse_color("#ff8000"), parse_color("#f80")
    ((255, 128, 0, 255), (255, 136, 0, 255))
    """
    digits = color[1:] if len(color) > 4 else "".join(digit * 2 for digit in color[1:])
    red, green, blue, alpha = bytes.fromhex(digits.ljust(8, "f"))
    return red, green, blue, alpha
