"""The shared parts of the window's pages: their buttons' requests, the data that they list, and a dialog frame."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from components.ui.view_state import Clock, Menu
from components.ui.widgets import QUESTION_LAYER, Back, Button, Gap, Label, Panel, Widget, button, column, row
from game.saves.slots import SaveEntry
from systems import resource

BACK_BUTTON = button("Back", Back(), "Escape")
_MAX_MESSAGE_LINES = 10


@dataclass(frozen=True)
class LoadGame:
    """A request to continue a save. With `use_map_orientation`, hexes become flat or pointy as in its drawn map."""

    path: Path
    use_map_orientation: bool = True


@dataclass(frozen=True)
class OpenMap:
    """A request to play a map file in a mode or, without a mode, to open it in the editor.

    `seed` replaces the map's own seed. With `use_map_orientation`, hexes become flat or pointy as in the file, until
    the program ends.
    """

    path: Path
    mode: str | None = None
    seed: str | None = None
    use_map_orientation: bool = True


@dataclass(frozen=True)
class BackToEditor:
    """A request to end the play test of a map, and to resume the editor."""


@dataclass(frozen=True)
class Export:
    """A request to write the current map to a file of the format that `suffix` names, or to paint a poster of it."""

    suffix: str
    poster: bool = False


@dataclass(frozen=True)
class Quit:
    """A request to save the game and quit. With `anyway`, the program quits even though saving has failed."""

    anyway: bool = False


@dataclass(frozen=True)
class ModEntry:
    """A row of the Mods page."""

    id: str
    name: str
    description: str = ""
    has_code: bool = False
    bundled: bool = False
    has_modes: bool = False
    find_error: Callable[[], str | None] = lambda: None

    @cached_property
    def fault(self) -> str | None:
        """The reason why the mod cannot be loaded, or None. Finding out means loading the mod, so it is done lazily."""
        return self.find_error()


@dataclass
class PageData:
    """A resource with what the window's pages show. Each list is read from the disk when its page opens."""

    saves: list[SaveEntry] = field(default_factory=list)
    maps: list[Path] = field(default_factory=list)
    mods: list[ModEntry] = field(default_factory=list)
    mods_error: str | None = None
    """The reason why the enabled mods cannot all be loaded together."""
    mod_to_trust: str | None = None
    """The mod with Python code that the page "trust" asks the player about."""
    has_paused_editor: bool = False
    mode_titles: dict[str, str] = field(default_factory=dict)
    """The text of the button that starts each mode."""
    new_game_mode: str = ""
    """The mode that the pause menu's button for a new game starts."""
    message: str = ""
    """The text of the page "message"."""
    message_button: Button | None = None
    """A button that the page "message" offers beside "Back"."""


def dialog(name: str, width: int, *lines: Widget | str | None, first: object = None) -> Panel:
    """Returns a modal panel in the middle of the window. `first` is the action of the button that starts focused."""
    return Panel(column(*lines), "center", width, filled=True, modal=name, first=first)


def show_message(text: str, extra_button: Button | None = None) -> None:
    """Opens a dialog with a message, on top of all other pages."""
    data = resource(PageData)
    data.message = text
    data.message_button = extra_button
    menu = resource(Menu)
    other_pages = [page for page in menu.pages if page != "message"]
    menu.pages = [*other_pages, "message"]
    resource(Clock).stay_awake()


def message_page() -> Panel:
    data = resource(PageData)
    lines = (Label(line, lines=8) for line in data.message.splitlines()[:_MAX_MESSAGE_LINES])
    panel = dialog("message", 640, *lines, Gap(0, 4), row(data.message_button, BACK_BUTTON), first=Back())
    return replace(panel, layer=QUESTION_LAYER)
