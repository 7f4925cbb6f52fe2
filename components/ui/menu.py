"""Pages over the map, and what their buttons ask of the program."""

from dataclasses import dataclass, field
from typing import Any

from components.messages import Command

# The page that opens when a game has its Ending.
END_PAGE = "end"


@dataclass
class Menu:
    """The open pages, by name. The last is in front."""

    pages: list[str] = field(default_factory=list)
    # The first entry shown, of a page with more than fit.
    scroll: int = 0
    # What the last page that had one was opened about.
    subject: Any = None

    @property
    def front(self) -> str | None:
        return self.pages[-1] if self.pages else None


@dataclass(frozen=True)
class Open:
    page: str
    subject: object = None


@dataclass(frozen=True)
class Back:
    pass


@dataclass(frozen=True)
class ScrollPage:
    to: int


@dataclass(frozen=True)
class ChangeSetting:
    """Change one setting."""

    setting: str
    value: object


@dataclass(frozen=True)
class RebindKey:
    binding: str


@dataclass(frozen=True)
class NewGame:
    """Save this game, and begin another. With no seed, it gets a random one. `world` is one of the `Worlds`."""

    mode: str
    seed: str | None = None
    setup: tuple[Command, ...] = ()
    world: str | None = None


@dataclass(frozen=True)
class PlayAgain:
    """Begin this game anew: in its mode, on its rules, and as it was set up."""

    same_seed: bool = False


@dataclass
class Worlds:
    """The installed mods that offer themselves as a world, each with its name and a line about it.

    They are read when a page that sets up a mode opens. `played` is the one that this game is on.
    """

    offered: dict[str, tuple[str, str]] = field(default_factory=dict)
    played: str | None = None


@dataclass(frozen=True)
class PlayMap:
    """Play on the editor's map, under its rules. The editor waits."""

    tiles: Command


@dataclass(frozen=True)
class ToTitle:
    pass
