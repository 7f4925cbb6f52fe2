"""What these pages' buttons ask of the Host, and what it has found out for them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from components.ui.widgets import Button
from game.saves.slots import SaveEntry


@dataclass(frozen=True)
class LoadGame:
    path: Path
    turns: bool = True


@dataclass(frozen=True)
class BackToEditor:
    pass


@dataclass(frozen=True)
class OpenMap:
    """Without a mode, it is edited. With `turns`, hexes are flat or pointy as in the file, for this run."""

    path: Path
    mode: str | None = None
    seed: str | None = None
    turns: bool = True


@dataclass(frozen=True)
class Export:
    suffix: str
    poster: bool = False


@dataclass(frozen=True)
class Quit:
    """`anyway` leaves a game that could not be saved."""

    anyway: bool = False


@dataclass(frozen=True)
class SwitchMod:
    """Switch a mod on or off. `trusting` says that the player has been told of its code."""

    mod: str
    trusting: bool = False


@dataclass(frozen=True)
class MoveModUp:
    """Move a mod one place earlier."""

    mod: str


@dataclass(frozen=True)
class ModEntry:
    id: str
    name: str
    description: str = ""
    has_code: bool = False
    bundled: bool = False
    find_fault: Callable[[], str | None] = lambda: None
    has_modes: bool = False

    @cached_property
    def fault(self) -> str | None:
        """Finding it means loading the mod, so that waits until the entry is shown."""
        return self.find_fault()


@dataclass
class PageData:
    """Read when their page opens."""

    saves: list[SaveEntry] = field(default_factory=list)
    maps: list[Path] = field(default_factory=list)
    mods: list[ModEntry] = field(default_factory=list)
    has_editor: bool = False
    # Each mode with its text, and the one that the pause menu offers.
    modes: dict[str, str] = field(default_factory=dict)
    mode: str = ""
    mods_error: str | None = None
    asking_about: str | None = None
    # A message that must be acknowledged, and the other thing that can be done about it.
    message: str = ""
    offer: Button | None = None
