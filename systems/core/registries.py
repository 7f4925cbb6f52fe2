"""The resources in which the App keeps what plugins have added."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from components import HexPos, Stage
from components.playtest import Bot
from components.rules import Rules
from components.ui.looks import Shape
from components.ui.menu import Back, Menu
from components.ui.widgets import Panel, Widget
from systems.core.resources import resource

if TYPE_CHECKING:
    from systems.terrain.land import Land


@dataclass(frozen=True)
class GenerationPass:
    run: Callable[["Land"], None]
    reach: Callable[[Rules], int]


@dataclass
class GenerationPasses:
    """What follows the terrain pass, by name, in order."""

    by_name: dict[str, GenerationPass] = field(default_factory=dict)


@dataclass(eq=False)
class ModDisplay:
    """A mod's overlay, panel, page, tooltip or status line. Once it has failed, it shows nothing."""

    mod: str
    kind: str
    describe: Callable[..., Any]
    shown: object = None
    error: BaseException | None = None

    def __call__(self, *arguments: object) -> Any:
        if self.error is None:
            try:
                self.shown = list(self.describe()) if self.kind == "overlay" else self.describe(*arguments)
                return self.shown
            except (Exception, SystemExit) as error:
                self.error = error
        return () if self.kind == "overlay" else None


class Page(NamedTuple):
    name: str
    describe: Callable[[], Panel | None]
    # The mode whose button opens this page, in place of beginning a game.
    sets_up: str | None


@dataclass
class Displays:
    """The functions that the view calls each frame to learn what to show."""

    overlays: list[Callable[[], Iterable[Shape]]] = field(default_factory=list)
    panels: list[Callable[[], Panel | None]] = field(default_factory=list)
    tooltip: list[Callable[[HexPos], Widget | str | None]] = field(default_factory=list)
    status: list[Callable[[], Widget | str | None]] = field(default_factory=list)
    page_list: list[Page] = field(default_factory=list)

    of_mods: list[ModDisplay] = field(default_factory=list)

    @property
    def pages(self) -> dict[str, Callable[[], Panel | None]]:
        """Of two with one name, the later."""
        return {page.name: page.describe for page in self.page_list}

    def visible_panels(self, above: int) -> list[Panel]:
        """A page takes all input. If it says so itself, as the menus do, it hides the panels up to this layer too."""
        panels, front = [panel for describe in self.panels if (panel := describe())], resource(Menu).front
        if not (front and front in self.pages and (page := self.pages[front]())):
            return panels
        if page.modal:
            return [*(panel for panel in panels if panel.layer > above), page]
        return [*panels, replace(page, modal=front, outside=Back())]


@dataclass
class PlayRegistry:
    """The plugins' say in costs and stats, the stages of a turn's end in order, the pace of ticks, and the bots."""

    costs: list[Callable[[HexPos, float], float | None]] = field(default_factory=list)
    stats: dict[str, list[Callable[[int, HexPos, float], float]]] = field(default_factory=dict)
    # Each gives hexes whose ground no change may make impassable.
    kept_open: list[Callable[[], Iterable[HexPos]]] = field(default_factory=list)
    # Each stage once for each plugin that has declared it.
    declared_stages: list[Stage] = field(default_factory=list)
    # The seconds for which input gives no command after a walk, a turn or a page. With None, it always gives one.
    reaction_time: float | None = 0.3
    # What the player reads for a turn.
    turn_word: str = "turn"
    # The last counts. With none, the game is not in real time.
    tick_rates: list[Callable[[], float]] = field(default_factory=list)
    bots: list[tuple[str, Bot | type]] = field(default_factory=list)
    tallies: list[tuple[type, Callable[[Any], Iterable[tuple[str, str]]]]] = field(default_factory=list)

    @property
    def stages(self) -> list[str]:
        return list(dict.fromkeys(stage.name for stage in self.declared_stages))


@dataclass
class SavedClasses:
    """The classes that a save may hold, each with its name in it, and the resources that it leaves out."""

    names: dict[type, str] = field(default_factory=dict)
    unsaved: set[type] = field(default_factory=set)
