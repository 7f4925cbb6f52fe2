"""The resources in which the App keeps what plugins have added."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from components import HexPos
from components.rules import Rules
from components.ui.looks import Shape
from components.ui.menu import Menu
from components.ui.widgets import Panel, Widget
from systems.core.resources import resource

if TYPE_CHECKING:
    from systems.generation.land import Land


@dataclass(frozen=True)
class Pass:
    run: Callable[["Land"], None]
    reach: Callable[[Rules], int]


@dataclass
class Passes:
    """What follows the terrain pass, by name, in order."""

    by_name: dict[str, Pass] = field(default_factory=dict)


@dataclass(eq=False)
class ModDisplay:
    """A mod's overlay, panel, tooltip or status line. Once it has failed, it shows nothing."""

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


@dataclass
class Displays:
    """The functions that the view calls each frame to learn what to show."""

    overlays: list[Callable[[], Iterable[Shape]]] = field(default_factory=list)
    panels: list[Callable[[], Panel | None]] = field(default_factory=list)
    tooltip: list[Callable[[HexPos], Widget | str | None]] = field(default_factory=list)
    status: list[Callable[[], Widget | str | None]] = field(default_factory=list)
    pages: dict[str, Callable[[], Panel | None]] = field(default_factory=dict)

    of_mods: list[ModDisplay] = field(default_factory=list)

    def front_page(self) -> Panel | None:
        page = self.pages.get(resource(Menu).front or "")
        return page() if page else None


@dataclass
class PlayRules:
    """The plugins' say in costs and stats, the stages of a turn's end in order, and what `simulate` counts."""

    costs: list[Callable[[HexPos, float], float | None]] = field(default_factory=list)
    stats: dict[str, list[Callable[[int, HexPos, float], float]]] = field(default_factory=dict)
    # Each gives hexes whose ground no change may make impassable.
    kept_open: list[Callable[[], Iterable[HexPos]]] = field(default_factory=list)
    stages: list[str] = field(default_factory=list)
    tallies: list[tuple[type, Callable[[Any], Iterable[tuple[str, str]]]]] = field(default_factory=list)


@dataclass
class SavedClasses:
    """The classes that a save may hold, each with its name in it, and the resources that it leaves out."""

    names: dict[type, str] = field(default_factory=dict)
    unsaved: set[type] = field(default_factory=set)
