"""The plugin "screens": the title screen and its moving background, the pause menu, and the Saves and Settings menus.

The menus only send requests, such as `LoadGame`. The `Host` carries the requests out.
"""

import math
from dataclasses import dataclass

import esper

from components import Command, HexPos, Home, Layout, Notice, RulesChanged
from components.errors import UserError
from components.resources import Seed
from components.ui.camera import Camera
from components.ui.settings import Settings
from components.ui.view_state import Clock, Worlds
from components.ui.widgets import (
    Back,
    Button,
    ChangeSetting,
    Gap,
    Label,
    NewGame,
    Open,
    Panel,
    Row,
    ToTitle,
    button,
    column,
    row,
)
from game.mods.mod import installed_mods
from game.saves.save_file import SaveEntry, list_saves
from game.spec import EDITOR_MODE, TITLE_MODE, WORLD_VIEW_MODE, current_spec
from game.window.dialogs import (
    BACK_BUTTON,
    BackToEditor,
    LoadGame,
    PageData,
    Quit,
    dialog,
    export_page,
    list_map_files,
    message_page,
    open_map_page,
)
from game.window.mods_page import mods_page, read_world_mods, refresh_mods, trust_page
from systems import App, emit, has_resource, inbox, open_land, request_tiles, resource, rules, send, set_resource
from systems.core.registries import Displays
from systems.generation.endless import EndlessWorld
from systems.view.presentation import paged

_SAVES_PER_PAGE = 7
# The title screen shows the game's name in a smaller font if any word of the name has more letters than this.
_MAX_BANNER_WORD_LENGTH = 8
_ON_OFF_LABELS: dict[object, str] = {False: "Off", True: "On"}
_VOLUME_LABELS: dict[object, str] = {0: "Off", 0.25: "25%", 0.5: "50%", 0.75: "75%", 1: "100%"}
_SCALE_LABELS: dict[object, str] = {0.75: "75%", 1: "100%", 1.125: "112%", 1.25: "125%", 1.5: "150%"}

_BACKDROP_RADIUS = 10
_BACKDROP_ZOOM = 0.3
_BACKDROP_RINGS_PER_SECOND = 4
# Behind the title screen, the camera moves in a circle of this radius, in world pixels. Circling limits how much land
# is ever generated.
_ORBIT_RADIUS = 1500
_ORBIT_SECONDS = 240
# In a finite world with fewer hexes than this, the title screen's camera stands still, or it would leave the world.
_SMALL_WORLD_HEXES = 1000
# The title screen's menu is on the left, so the land behind it is shifted right by this fraction of the window's width.
_BACKDROP_SHIFT = 0.14


def build(app: App) -> None:
    """Adds the menu pages: the title screen and its background in the title mode, and the pause menu in other modes."""
    app.add_resource(PageData())
    app.add_resource(Worlds())
    app.add_page("saves", saves_page)
    app.add_page("settings", settings_page)
    app.add_page("message", message_page)
    app.bind_key("screenshot", "F12", "Save a screenshot", always=True)
    if app.mode == TITLE_MODE:
        app.add_page("title", title_page)
        app.add_page("mods", mods_page)
        app.add_page("trust", trust_page)
        app.add_system(BackdropSystem())
        app.add_system(DriftSystem(), "input", after="CameraSystem")
    else:
        app.add_page("menu", pause_page)
        app.add_page("open", open_map_page)
        app.add_page("export", export_page)
        app.bind_key("save", "Ctrl+S", "Save now", always=True)


def refresh_page(page_name: str | None) -> None:
    """Reads from the disk whatever a menu page lists: saves, maps, mods or worlds.

    It is called when that page opens.
    """
    if page_name in ("title", "saves"):
        resource(PageData).saves = list_saves()
    elif page_name == "open":
        resource(PageData).maps = list_map_files()
    elif page_name == "mods":
        refresh_mods()
    elif any(page.name == page_name and page.sets_up for page in resource(Displays).page_list):
        worlds = read_world_mods(installed_mods())
        resource(Worlds).offered = {name: (world.name, world.header.description) for name, world in worlds.items()}


def title_page() -> Panel:
    data = resource(PageData)
    spec = current_spec()
    longest_word = max(map(len, spec.name.split()), default=0)
    latest_save = next((save for save in data.saves if not save.finished), None)
    content = column(
        Label(spec.name, "banner" if longest_word <= _MAX_BANNER_WORD_LENGTH else "headline"),
        Label(spec.tagline, "story") if spec.tagline else None,
        *(status_line() for status_line in resource(Displays).status),
        Gap(0, 10),
        _continue_button(latest_save) if latest_save else None,
        *(_start_button(mode, text) for mode, text in data.mode_titles.items()),
        button("Sandbox and map editor", NewGame(EDITOR_MODE)),
        button("See the world", NewGame(WORLD_VIEW_MODE)),
        button("Saves", Open("saves")),
        button("Mods", Open("mods")),
        button("Settings", Open("settings")),
        button("Quit", Quit()),
    )
    return Panel(content, "left", 310, filled=True, modal="title")


def _continue_button(save: SaveEntry) -> Button:
    caption = Label(save.caption, "small", "quiet", lines=2)
    return Button(column(Label("Continue", "heading"), caption, dense=True), LoadGame(save.path))


def _start_button(mode: str, text: str) -> Button:
    """Returns the button that starts a game mode. The button opens the mode's setup menu, if the mode has one."""
    setup_pages = [page.name for page in resource(Displays).page_list if page.sets_up == mode]
    return button(text, Open(setup_pages[-1]) if setup_pages else NewGame(mode))


def pause_page() -> Panel:
    data = resource(PageData)
    mode_title = data.mode_titles[data.new_game_mode]
    seed = resource(Seed).text
    about_saving = "Nothing is saved here." if data.is_world_view else "The game saves itself."
    return dialog(
        "pause",
        300,
        Label("Paused", "title"),
        Label(f"World code {seed}. {about_saving}", "quiet", lines=3),
        Gap(0, 2),
        button("Resume", Back(), "Escape"),
        button("Back to the editor", BackToEditor()) if data.has_paused_editor else None,
        button("See the world", NewGame(WORLD_VIEW_MODE, seed)) if data.is_editor else None,
        _start_button(data.new_game_mode, mode_title if mode_title.startswith("New") else "New game"),
        button("Saves", Open("saves")),
        button("Keys", Open("keys")),
        button("Settings", Open("settings")),
        button("To the title", ToTitle()),
        button("Quit", Quit()),
    )


def saves_page() -> Panel:
    shown_saves, pager = paged(resource(PageData).saves, _SAVES_PER_PAGE)
    placeholder = None if shown_saves else "None yet. Every game saves itself here."
    buttons = map(_load_button, shown_saves)
    return dialog("saves", 640, Label("Saves", "title"), *buttons, placeholder, pager, BACK_BUTTON)


def _load_button(save: SaveEntry) -> Button:
    heading = row(Label(save.caption, "heading", "text", lines=1), Gap(), Label(save.when, "quiet", lines=1))
    return Button(column(heading, Label(save.details, "small", "quiet", lines=1), dense=True), LoadGame(save.path))


def settings_page() -> Panel:
    reset_hints = button("Show hints again", ChangeSetting("hints_seen", ())) if resource(Settings).hints_seen else None
    return dialog(
        "settings",
        540,
        Label("Settings", "title"),
        _setting_row("Volume", "volume", _VOLUME_LABELS),
        _setting_row("Full screen", "full_screen", _ON_OFF_LABELS),
        _setting_row("Interface scale", "interface_scale", _SCALE_LABELS),
        Label("The interface grows only as far as the window has room for.", "small", "quiet"),
        _setting_row("Reduced motion", "reduced_motion", _ON_OFF_LABELS),
        _setting_row("Hexes", "orientation", {"pointy": "Pointy", "flat": "Flat"}),
        _setting_row("Find the hex under the mouse by", "picker", {"rounding": "Rounding", "table": "Table"}),
        Label("Both ways find the same hex. F3 shows how each does it.", "small", "quiet"),
        Gap(0, 4),
        row(button("Keys", Open("keys")), reset_hints),
        BACK_BUTTON,
    )


def _setting_row(caption: str, setting: str, labels: dict[object, str]) -> Row:
    """Returns a row with one button for each value of a setting. `labels` maps each value to its button's text."""
    current = getattr(resource(Settings), setting)
    buttons = (
        Button(Label(text), ChangeSetting(setting, value), selected=value == current) for value, text in labels.items()
    )
    return row(caption, Gap(), *buttons)


@dataclass(frozen=True)
class FindLand(Command):
    """A command to find open land, over which the title screen's background camera starts."""


@dataclass(frozen=True)
class Spread(Command):
    """A command to generate the tiles within `radius` hexes of `center`, for the title screen's background."""

    center: HexPos
    radius: int


class DriftSystem(esper.Processor):
    """Moves the camera slowly over the land behind the title screen, and requests the tiles that come into view.

    Reads the Clock. Writes the Camera, FindLand and Spread.
    """

    def __init__(self) -> None:
        self._last_spread: Spread | None = None
        self._frame_count = 0

    def process(self, dt: float) -> None:
        camera = resource(Camera)
        clock = resource(Clock)
        camera.zoom = _BACKDROP_ZOOM * camera.window_scale
        camera.goal_zoom = camera.zoom
        self._frame_count += 1
        # Generating land takes a moment, so it starts on the second frame, after the first frame has shown the menu.
        if self._frame_count == 2:
            send(FindLand())
        if self._frame_count <= 2:
            clock.stay_awake()
        # Home is set once BackdropSystem has found land. Until then, the camera has nowhere to go.
        if not has_resource(Home):
            return
        reduced_motion = resource(Settings).reduced_motion
        is_camera_still = reduced_motion or _is_small_world()
        angle = 0 if is_camera_still else math.tau * clock.now / _ORBIT_SECONDS
        layout = resource(Layout)
        home_x, home_y = layout.center(resource(Home).pos)
        x = home_x + _ORBIT_RADIUS * math.sin(angle)
        y = home_y + _ORBIT_RADIUS * (1 - math.cos(angle))
        camera.x = x - _BACKDROP_SHIFT * camera.width / camera.zoom
        camera.y = y
        grown_radius = min(_BACKDROP_RADIUS, 1 + int(clock.now * _BACKDROP_RINGS_PER_SECOND))
        spread = Spread(layout.pick(x, y), _BACKDROP_RADIUS if reduced_motion else grown_radius)
        if spread != self._last_spread:
            send(spread)
            self._last_spread = spread
        # To save power, the title screen stops redrawing by itself after a quarter of the camera's circle. In a small
        # world, where the camera stands still, it stops once all the land has appeared.
        active_seconds = _BACKDROP_RADIUS / _BACKDROP_RINGS_PER_SECOND if _is_small_world() else _ORBIT_SECONDS / 4
        clock.stay_awake(0.1 if clock.now < active_seconds and not reduced_motion else 0)


class BackdropSystem(esper.Processor):
    """Generates the land behind the title. Reads FindLand, RulesChanged and Spread. Writes Home and TilesWanted."""

    def process(self, dt: float) -> None:
        may_grow_now = bool(inbox(RulesChanged)) and not has_resource(Home)
        if inbox(FindLand) or may_grow_now:
            _find_land()
        for spread in inbox(Spread):
            request_tiles(spread.center.spiral(spread.radius))


def _find_land() -> None:
    """Sets Home. If this seed's world cannot grow, the title says why, and goes without land behind it."""
    try:
        resource(EndlessWorld).check()
    except UserError as error:
        emit(Notice(str(error)))
        return
    origin = HexPos(0, 0)
    set_resource(Home(origin if _is_small_world() else next(open_land(), origin)))


def _is_small_world() -> bool:
    return rules().world.is_finite and rules().world.hex_count < _SMALL_WORLD_HEXES
