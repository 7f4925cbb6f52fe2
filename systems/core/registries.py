"""The resources in which the `App` keeps what plugins have registered."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from components import HexPos, Stage
from components.playtest import Bot
from components.rules import Rules
from components.ui.looks import Shape
from components.ui.view_state import Menu
from components.ui.widgets import PROBLEM_LAYER, Back, Panel, Widget
from systems.core.resources import resource
from systems.core.values import is_immutable

if TYPE_CHECKING:
    from systems.terrain.land import Land


@dataclass(frozen=True)
class GenerationPass:
    """A step of world generation. `run` edits a block of hexes, and looks at most `reach(rules)` hexes away."""

    run: Callable[["Land"], None]
    reach: Callable[[Rules], int]


@dataclass
class GenerationPasses:
    """The steps of world generation that follow the base terrain, such as rivers and roads, in running order."""

    by_name: dict[str, GenerationPass] = field(default_factory=dict)


@dataclass(eq=False)
class ModDisplay:
    """A wrapper for a mod's function that returns an overlay, a panel, a menu page, a tooltip or a status line.

    Once the function has raised an exception, the wrapper stops calling it and shows nothing, so the game can go on.
    """

    mod: str
    kind: str
    describe: Callable[..., Any]
    # The last value that `describe` returned. If drawing a value fails, this field tells which mod supplied it.
    shown: object = None
    error: BaseException | None = None

    def __call__(self, *arguments: object) -> Any:
        if self.error is None:
            try:
                # An overlay is read into a list here, because a generator raises its errors only when it is read.
                self.shown = list(self.describe()) if self.kind == "overlay" else self.describe(*arguments)
                return self.shown
            except (Exception, SystemExit) as error:
                self.error = error
        return () if self.kind == "overlay" else None


class Page(NamedTuple):
    """A menu page that `App.add_page` has registered. `describe()` returns the page's panel."""

    name: str
    describe: Callable[[], Panel | None]
    # For a setup page, the id of a game mode. That mode's button on the title screen then opens this page, instead of
    # beginning a game at once. It is None for other pages.
    sets_up: str | None


@dataclass
class Displays:
    """The plugins' functions that return overlays, panels, menu pages and lines of text to show in the window."""

    overlays: list[Callable[[], Iterable[Shape]]] = field(default_factory=list)
    panels: list[Callable[[], Panel | None]] = field(default_factory=list)
    tooltip: list[Callable[[HexPos], Widget | str | None]] = field(default_factory=list)
    # Those of the tooltip's lines that are also shown for a tile that a faction's fog hides.
    tooltip_in_fog: list[Callable[[HexPos], Widget | str | None]] = field(default_factory=list)
    # The functions given to `App.summarize_tooltip`. Only the last one is used.
    tooltip_summaries: list[Callable[[HexPos], Widget | None]] = field(default_factory=list)
    status: list[Callable[[], Widget | str | None]] = field(default_factory=list)
    page_list: list[Page] = field(default_factory=list)
    # The display functions that come from mods are also listed here, so that the window can report their errors.
    mod_displays: list[ModDisplay] = field(default_factory=list)

    @property
    def pages(self) -> dict[str, Callable[[], Panel | None]]:
        """Returns each menu page's function, keyed by the page's name. Of two pages with one name, the later wins."""
        return {page.name: page.describe for page in self.page_list}

    def visible_panels(self, above: int) -> list[Panel]:
        """Returns the panels to show in this frame, followed by the open menu page, if there is one.

        If the page's own `Panel` sets `modal`, as the built-in menus do, the page hides every panel whose layer is
        `above` or lower. An `opaque` panel hides all but error messages, and a page that opens over it is opaque too.
        """
        all_panels = [describe() for describe in self.panels]
        panels = [panel for panel in all_panels if panel]
        page_name = resource(Menu).front
        page = self.pages[page_name]() if page_name and page_name in self.pages else None
        curtain = next((panel for panel in (*panels, page) if panel and panel.opaque), None)
        if curtain:
            front = page or curtain
            problems = [panel for panel in panels if panel.layer == PROBLEM_LAYER]
            return [*problems, replace(front, modal=front.modal or page_name, opaque=True)]
        if not page:
            return panels
        if page.modal:
            return [*(panel for panel in panels if panel.layer > above), page]
        return [*panels, replace(page, modal=page_name, outside=Back())]


@dataclass
class PlayRegistry:
    """The plugins' additions to a game's logic: adjustments to costs and stats, stages of a turn, timing and bots."""

    # `costs` holds the functions given to `App.adjust_cost`. `stats` holds those given to `App.adjust_stat`, keyed by
    # the name of the stat.
    costs: list[Callable[[HexPos, float], float | None]] = field(default_factory=list)
    stats: dict[str, list[Callable[[int, HexPos, float], float]]] = field(default_factory=dict)
    # The functions given to `App.adjust_step` and to `App.stop_moves_at`.
    steps: list[Callable[[int, HexPos, HexPos, float], float | None]] = field(default_factory=list)
    stops: list[Callable[[int], Iterable[HexPos]]] = field(default_factory=list)
    # Each of these functions returns hexes that no `[change]` rule may make impassable.
    kept_open: list[Callable[[], Iterable[HexPos]]] = field(default_factory=list)
    # The stages that run when a turn ends. A stage that several plugins have added is listed once for each of them.
    declared_stages: list[Stage] = field(default_factory=list)
    # For this many seconds after the screen has changed, clicks and keys send no command, because the player cannot
    # have reacted yet. None switches this delay off.
    reaction_time: float | None = 0.3
    # The word that on-screen text uses for a turn, such as "day".
    turn_word: str = "turn"
    # Functions that return a real-time game's ticks per second. Only the one added last is used. The list is empty in a
    # turn-based game.
    tick_rates: list[Callable[[], float]] = field(default_factory=list)
    bots: list[tuple[str, Bot | type]] = field(default_factory=list)
    # The arguments of each call to `App.add_tally`.
    tallies: list[tuple[type, Callable[[Any], Iterable[tuple[str, str]]]]] = field(default_factory=list)

    @property
    def stages(self) -> list[str]:
        """Returns the names of the stages that end a turn, in running order and without repeats."""
        return list(dict.fromkeys(stage.name for stage in self.declared_stages))


@dataclass
class SavedClasses:
    """The name under which a save stores each class that it may hold, and the resources that saves leave out."""

    names: dict[type, str] = field(default_factory=dict)
    unsaved: set[type] = field(default_factory=set)
    # The answers are kept here, and not in the module, so that a closed game's classes can be freed.
    is_immutable: Callable[[type], bool] = field(default_factory=lambda: cache(is_immutable))
