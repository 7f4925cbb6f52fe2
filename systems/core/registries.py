"""The resources in which the App keeps what plugins have added."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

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


@dataclass
class Displays:
    """The functions that the view calls each frame to learn what to show."""

    overlays: list[Callable[[], Iterable[Shape]]] = field(default_factory=list)
    panels: list[Callable[[], Panel | None]] = field(default_factory=list)
    tooltip: list[Callable[[HexPos], Widget | str | None]] = field(default_factory=list)
    status: list[Callable[[], Widget | str | None]] = field(default_factory=list)
    pages: dict[str, Callable[[], Panel | None]] = field(default_factory=dict)

    def front_page(self) -> Panel | None:
        page = self.pages.get(resource(Menu).front or "")
        return page() if page else None


@dataclass
class Declared:
    """The classes that a save may hold, by their names in it, and the resources that it leaves out."""

    by_name: dict[str, type] = field(default_factory=dict)
    unsaved: set[type] = field(default_factory=set)
