"""The stack of open menu pages, and the actions with which buttons and keys control pages, settings and games.

Unlike commands, these actions are not part of play, and are never saved.
"""

from dataclasses import dataclass, field
from typing import Any

from components.messages import Command

END_PAGE = "end"
"""The name of the page that opens when a game gets its `Ending`. Add a page of this name to replace the usual one."""


@dataclass
class Menu:
    """A resource with the pages that are open. A page is a modal panel that was added with `app.add_page`."""

    pages: list[str] = field(default_factory=list)
    """The names of the open pages. The last one is in front."""
    scroll: int = 0
    """The index of the first item that shows, on a page with more items than fit."""
    subject: Any = None
    """The subject of the latest `Open` that had one, such as the place that was clicked."""

    @property
    def front(self) -> str | None:
        """Returns the name of the page in front, or None if no page is open."""
        return self.pages[-1] if self.pages else None


@dataclass(frozen=True)
class Open:
    """An action for a button or a key. It opens the page that was added with `app.add_page` under the name `page`."""

    page: str
    subject: object = None
    """Any value, which the page can read as `resource(Menu).subject`. If it is a place, that place stays lit."""


@dataclass(frozen=True)
class Back:
    """An action for a button or a key. It closes the page in front."""


@dataclass(frozen=True)
class ScrollPage:
    """The action that makes the front page show its items from the index `to` onwards."""

    to: int


@dataclass(frozen=True)
class ChangeSetting:
    """The action that gives a new value to the field of the Settings that is named `setting`."""

    setting: str
    value: object


@dataclass(frozen=True)
class RebindKey:
    """The action that assigns the next key which the player presses to the named binding."""

    binding: str


@dataclass(frozen=True)
class NewGame:
    """An action for a button or a key. It saves the current game, and begins a new one in the game mode `mode`."""

    mode: str
    seed: str | None = None
    """The new game's seed, or None for a random one."""
    setup: tuple[Command, ...] = ()
    """Commands that the new game gets before `Start`, such as the player's choice of difficulty."""
    world: str | None = None
    """A key of `Worlds.offered`, to play on the world of that mod."""


@dataclass(frozen=True)
class PlayAgain:
    """An action for a button or a key. It saves this game, and begins another with the same mode, rules and setup."""

    same_seed: bool = False
    """If false, the new game gets a random seed."""


@dataclass(frozen=True)
class ToTitle:
    """An action for a button or a key. It saves the current game, and goes to the title screen."""


@dataclass(frozen=True)
class PlayMap:
    """The action that starts a game on the editor's map, with the editor's rules. The editor stays open behind it."""

    tiles: Command
    """The LayTiles command that puts the map into the new game."""


@dataclass
class Worlds:
    """A resource that lists the installed mods which offer themselves as a world for `NewGame`.

    It is filled when a page that was added with `sets_up` opens.
    """

    offered: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The (name, description) of each world, by the id of its mod."""
    played: str | None = None
    """The id of the world on which the current game is played, if it is one of these."""
