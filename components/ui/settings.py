"""What the player has chosen. It lasts from one game to the next."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from components.errors import UserError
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
