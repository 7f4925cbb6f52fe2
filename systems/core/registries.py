"""The resources in which the `App` keeps what plugins have registered."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from components import HexPos, Stage
from components.playtest import Bot
from components.rules import Rules
from components.ui.looks import Shape
from components.ui.view_state import Menu
from components.ui.widgets import Back, Panel, Widget
from systems.core.resources import resource

if TYPE_CHECKING:
    from systems.terrain.land import Land


@dataclass(frozen=True)
class GenerationPass:
    """A step of world generation. `run` changes a block of land, and looks at most `reach(rules)` hexes away."""

    run: Callable[["Land"], None]
    reach: Callable[[Rules], int]


@dataclass
class GenerationPasses:
    """The passes that run once the terrain has grown, in running order."""

    by_name: dict[str, GenerationPass] = field(default_factory=dict)


@dataclass(eq=False)
class ModDisplay:
    """A wrapper for a mod's overlay, panel, page, tooltip or status line, which shows nothing after its first error."""

    mod: str
    kind: str
    describe: Callable[..., Any]
    # The last result of `describe`. It helps to find the mod at fault when drawing that result fails.
    shown: object = None
    error: BaseException | None = None

    def __call__(self, *arguments: object) -> Any:
        if self.error is None:
            try:
                # An overlay may be a generator, whose errors appear only when it is read.
                self.shown = list(self.describe()) if self.kind == "overlay" else self.describe(*arguments)
                return self.shown
            except (Exception, SystemExit) as error:
                self.error = error
        return () if self.kind == "overlay" else None


class Page(NamedTuple):
    """A page that `App.add_page` has registered."""

    name: str
    describe: Callable[[], Panel | None]
    # The id of the mode whose button opens this page instead of beginning a game.
    sets_up: str | None


@dataclass
class Displays:
    """The functions that the view calls in every frame to learn what to show."""

    overlays: list[Callable[[], Iterable[Shape]]] = field(default_factory=list)
    panels: list[Callable[[], Panel | None]] = field(default_factory=list)
    tooltip: list[Callable[[HexPos], Widget | str | None]] = field(default_factory=list)
    status: list[Callable[[], Widget | str | None]] = field(default_factory=list)
    page_list: list[Page] = field(default_factory=list)
    # The functions above that come from mods are listed here too, so that the window can report their errors.
    mod_displays: list[ModDisplay] = field(default_factory=list)

    @property
    def pages(self) -> dict[str, Callable[[], Panel | None]]:
        """Returns the function of each page by name. If two pages share a name, the later page wins."""
        return {page.name: page.describe for page in self.page_list}

    def visible_panels(self, above: int) -> list[Panel]:
        """Returns this frame's panels, followed by the open page, if there is one.

        A page that sets `modal` itself, as the menus do, hides all panels except those on a layer higher than `above`.
        """
        all_panels = [describe() for describe in self.panels]
        panels = [panel for panel in all_panels if panel]
        page_name = resource(Menu).front
        page = self.pages[page_name]() if page_name and page_name in self.pages else None
        if not page:
            return panels
        if page.modal:
            return [*(panel for panel in panels if panel.layer > above), page]
        return [*panels, replace(page, modal=page_name, outside=Back())]


@dataclass
class PlayRegistry:
    """The plugins' additions to a game's logic: adjustments to costs and stats, stages of a turn, timing and bots."""

    # The functions given to `App.adjust_cost`, and to `App.adjust_stat` by the name of the stat.
    costs: list[Callable[[HexPos, float], float | None]] = field(default_factory=list)
    stats: dict[str, list[Callable[[int, HexPos, float], float]]] = field(default_factory=dict)
    # These functions return the hexes that no change of the land may make impassable.
    kept_open: list[Callable[[], Iterable[HexPos]]] = field(default_factory=list)
    # A stage is listed once for every plugin that has added it.
    declared_stages: list[Stage] = field(default_factory=list)
    # Input sends no command for this many seconds after the screen has changed. With None, it always sends them.
    reaction_time: float | None = 0.3
    # The word that the player reads for a turn.
    turn_word: str = "turn"
    # The last of these functions gives the ticks per second. The list is empty unless the game runs in real time.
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
