"""The window's dialogs, which show a message, open a map or export a map.

This module also holds what all menu pages share: the requests that buttons send to the `Host` (such as `LoadGame`),
and the `PageData` resource.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from components import Command
from components.errors import UserError
from components.messages import LayTiles
from components.resources import Seed
from components.rules import Rules
from components.ui.settings import Settings
from components.ui.view_state import Clock, Menu, Notices
from components.ui.widgets import QUESTION_LAYER, Back, Button, Gap, Label, Open, Panel, Widget, button, column, row
from game.saves.save_file import SaveEntry
from game.storage import make_folder, numbered_paths, user_folder
from game.terminal import warn, without_progress
from systems import resource, rules
from systems.generation.generation_plugin import tiles_as_drawn_map
from systems.view.media import Pictures
from systems.view.presentation import paged, tell

BACK_BUTTON = button("Back", Back(), "Escape")
_MAX_MESSAGE_LINES = 10
_MAPS_PER_PAGE = 8
_MAX_SEED_LENGTH_IN_TITLE = 40
_OPENABLE_SUFFIXES = (".tmx", ".tmj", ".csv")
_EXPORT_FORMATS = {
    ".tmx": "For Tiled, as XML",
    ".tmj": "For Tiled, as JSON",
    ".csv": "For a spreadsheet",
    ".png": "As a plain picture",
}


@dataclass(frozen=True)
class LoadGame:
    """A request to continue a saved game.

    If `use_map_orientation` is true and the game was started from a map file, the window switches to that map's
    flat-topped or pointy-topped hexes.
    """

    path: Path
    use_map_orientation: bool = True


@dataclass(frozen=True)
class OpenMap:
    """A request to start a game of `mode` on a map file. If `mode` is None, the map opens in the editor.

    `seed` replaces the world seed that the file stores. If `use_map_orientation` is true, the window switches to the
    file's flat-topped or pointy-topped hexes, without storing that choice in the settings.
    """

    path: Path
    mode: str | None = None
    seed: str | None = None
    use_map_orientation: bool = True
    setup: tuple[Command, ...] = ()
    """Commands that the new game gets after its map and before `Start`."""


@dataclass(frozen=True)
class BackToEditor:
    """A request to end the play test of a map, and to resume the editor."""


@dataclass(frozen=True)
class Export:
    """A request to export the current map in the format that `suffix` names, such as ".csv".

    With `poster`, the map is painted as a large picture in the game's own art.
    """

    suffix: str
    poster: bool = False


@dataclass(frozen=True)
class Quit:
    """A request to save the game and quit. With `anyway`, the program quits even if the game cannot be saved."""

    anyway: bool = False


@dataclass(frozen=True)
class ModEntry:
    """The data that the Mods menu page shows about one mod."""

    id: str
    name: str
    description: str = ""
    has_code: bool = False
    bundled: bool = False
    has_modes: bool = False
    find_error: Callable[[], str | None] = lambda: None

    @cached_property
    def load_error(self) -> str | None:
        """The reason why the mod cannot be loaded, or None if it loads. Finding out is slow, so it is done lazily."""
        return self.find_error()


@dataclass
class PageData:
    """A resource with the data that the menu pages show. Each list is read from the disk when its menu page opens."""

    saves: list[SaveEntry] = field(default_factory=list)
    maps: list[Path] = field(default_factory=list)
    mods: list[ModEntry] = field(default_factory=list)
    mods_error: str | None = None
    """The reason why the enabled mods cannot all be loaded together. It is None or empty if they load."""
    mod_to_trust: str | None = None
    """The id of the mod whose Python code the player is being asked to allow, on the menu page "trust"."""
    has_paused_editor: bool = False
    is_editor: bool = False
    is_world_view: bool = False
    mode_titles: dict[str, str] = field(default_factory=dict)
    """The text of the button that starts each mode."""
    new_game_mode: str = ""
    """The mode that the pause menu's button for a new game starts."""
    message: str = ""
    """The text that the message dialog shows."""
    message_button: Button | None = None
    """An extra button that the message dialog shows beside "Back"."""


def dialog(name: str, width: int, *lines: Widget | str | None, first: object = None) -> Panel:
    """Returns a modal panel in the middle of the window. `first` is the action of the button that starts focused."""
    return Panel(column(*lines), "center", width, filled=True, modal=name, first=first)


def show_message(text: str, extra_button: Button | None = None) -> None:
    """Opens a dialog with a message, on top of any menu pages that are open."""
    data = resource(PageData)
    data.message = text
    data.message_button = extra_button
    menu = resource(Menu)
    other_pages = [page for page in menu.pages if page != "message"]
    menu.pages = [*other_pages, "message"]
    resource(Clock).stay_awake()


def message_page() -> Panel:
    """Returns the dialog that shows the text last passed to `show_message`."""
    data = resource(PageData)
    lines = (Label(line, lines=8) for line in data.message.splitlines()[:_MAX_MESSAGE_LINES])
    panel = dialog("message", 640, *lines, Gap(0, 4), row(data.message_button, BACK_BUTTON), first=Back())
    return replace(panel, layer=QUESTION_LAYER)


def list_map_files() -> list[Path]:
    """Returns the map files in the player's "maps" folder, followed by those in the current directory.

    The "maps" folder is sorted in reverse, because an export's name ends in its date and the newest should come first.
    """
    paths = [*sorted(user_folder("maps").glob("*.*"), reverse=True), *sorted(Path().glob("*.*"))]
    return [path for path in paths if path.suffix.lower() in _OPENABLE_SUFFIXES]


def open_map_page() -> Panel:
    shown_maps, pager = paged(resource(PageData).maps, _MAPS_PER_PAGE)
    explanation = f"From {user_folder('maps')} and the current folder. This sandbox stays among your saves."
    return dialog(
        "open",
        560,
        Label("Open a map", "title"),
        Label(explanation, "quiet", lines=3),
        *(Button(Label(path.name, lines=1), OpenMap(path), hint=str(path)) for path in shown_maps),
        None if shown_maps else "There is no .tmx, .tmj or .csv file there.",
        pager,
        button("Saved sandboxes and runs", Open("saves")),
        BACK_BUTTON,
    )


def export_page() -> Panel:
    return dialog(
        "export",
        440,
        Label("Export the map", "title"),
        Label(f"Into {user_folder('maps')}", "quiet", lines=3),
        *(button(f"{text} ({suffix})", Export(suffix)) for suffix, text in _EXPORT_FORMATS.items()),
        button("As a poster, with art and names (.png)", Export(".png", poster=True)),
        BACK_BUTTON,
    )


def new_export_path(prefix: str, suffix: str) -> Path:
    """Returns an unused path for an export, such as maps/map-2025-01-31-120000.csv, and creates the folder."""
    folder = user_folder("maps")
    make_folder(folder)
    candidates = numbered_paths(folder / f"{prefix}-{datetime.now():%Y-%m-%d-%H%M%S}{suffix}")
    return next(path for path in candidates if not path.exists())


def export_map(suffix: str) -> None:
    """Writes the current game's tiles to a new file of the format that `suffix` names, and tells the player where."""
    from game.maps.map_array import array_of_drawn_map
    from game.maps.map_files import write_map

    path = new_export_path("map", suffix)
    seed = resource(Seed).text
    land = array_of_drawn_map(tiles_as_drawn_map(), rules(), seed, _map_title(seed))
    warnings = write_map(land, path, resource(Settings).orientation, resource(Pictures), without_progress)
    _announce_export(path, warnings)


def _announce_export(path: Path, warnings: list[str]) -> None:
    """Says where an export is. Warnings take time to read, so they come in a dialog and not in a brief notice."""
    announce = show_message if warnings else tell
    announce("\n".join([f"Exported as {path}", *warnings]))


def _map_title(seed: str) -> str:
    return f"World {seed[:_MAX_SEED_LENGTH_IN_TITLE]}"


class PosterExport:
    """Paints a poster of the current game's tiles in a background thread, while the game goes on.

    Everything that the thread needs is read when the export is created, so the thread never touches the esper world.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._orientation = resource(Settings).orientation
        self._pictures = resource(Pictures)
        self._fraction_done = 0.0
        self._is_cancelled = False
        self._shown_notice = ""
        executor = ThreadPoolExecutor(1)
        self._future = executor.submit(self._paint, tiles_as_drawn_map(), rules(), resource(Seed).text)
        executor.shutdown(wait=False)

    def poll(self) -> bool:
        """Shows the progress as a notice, and returns whether the poster is finished. Raises if the export failed."""
        notices = resource(Notices).short_lived
        if self._future.done():
            notices.pop(self._shown_notice, None)
            _announce_export(self._path, self._future.result())
            return True
        notice = f"Painting the poster: {self._fraction_done:.0%}"
        if notice != self._shown_notice or notice not in notices:
            notices.pop(self._shown_notice, None)
            tell(notice)
            self._shown_notice = notice
        return False

    def stop(self) -> None:
        """Cancels the export and waits for its thread to end. An unfinished poster leaves no file."""
        self._is_cancelled = True
        error = self._future.exception()
        if error:
            warn(str(error))

    def _paint(self, tiles: LayTiles, game_rules: Rules, seed: str) -> list[str]:
        """Writes the poster, and returns any warnings about it."""
        from game.maps.map_array import array_of_drawn_map
        from game.maps.poster_file import write_poster

        land = array_of_drawn_map(tiles, game_rules, seed, _map_title(seed))
        return write_poster(land, self._path, self._orientation, None, self._pictures, self._track_progress).notes

    def _track_progress(self, steps: Sequence[Any], title: str) -> Iterator[Any]:
        """Yields each step of painting the poster, and records the progress. Raises UserError once `stop` is called."""
        for steps_done, step in enumerate(steps):
            if self._is_cancelled:
                raise UserError("The poster was not finished, since the game was closed.")
            self._fraction_done = steps_done / len(steps)
            yield step
