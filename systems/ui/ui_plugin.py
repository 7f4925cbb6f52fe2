"""The plugins "ui", "tile facts" and "minimap", with the status panel, the toolbar and the game-over page."""

import esper

from components import Back, Ending, Menu, Open, PlayAgain, Side, ToTitle
from components.ui.input import Bindings
from components.ui.widgets import END_PAGE, Gap, Label, Panel, Row, button, column, row
from systems import (
    App,
    cached_until_change,
    has_resource,
    key_button,
    resource,
    sides,
)
from systems.core.registries import Displays
from systems.ui.minimap import MinimapSystem
from systems.ui.place_names import NameSystem
from systems.ui.tooltip import tile_facts, tooltip

_SIDEBAR_WIDTH = 244


def build(app: App) -> None:
    if app.mode == "title":
        return
    app.add_system(EndPageSystem(), "render")
    app.add_page(END_PAGE, end_page)
    place_names = NameSystem()
    app.add_system(place_names, "render")
    app.add_overlay(place_names.name_tags)
    for panel in (status_panel, tooltip, toolbar, show_result_button):
        app.add_panel(panel)


def build_minimap(app: App) -> None:
    """Builds the plugin "minimap", which shows a minimap in every mode except on the title screen."""
    app.require_plugins("ui")
    if app.mode != "title":
        minimap = MinimapSystem()
        app.add_system(minimap, "render")
        app.add_panel(minimap.panel)


def build_tile_facts(app: App) -> None:
    """Builds the plugin "tile facts", which adds a tile's movement cost, river, road and site to the tooltip."""
    app.require_plugins("ui")
    app.add_tooltip(tile_facts, in_fog=True)


def status_panel() -> Panel | None:
    """Returns the panel with the status lines that plugins have added, or None if there are none."""
    lines = column(*(status_line() for status_line in resource(Displays).status))
    return Panel(lines, "top-left", _SIDEBAR_WIDTH, last=True) if lines.children else None


@cached_until_change
def toolbar() -> Panel | None:
    """Returns a row of buttons, one for each key binding that has a `button` label, or None if no binding has one.

    The buttons run from right to left in the order of the bindings.
    """
    bindings = resource(Bindings).by_name.values()
    buttons = [key_button(binding.name, binding.button) for binding in bindings if binding.button]
    return Panel(Row(tuple(reversed(buttons))), "bottom-right", max_width=640, last=True) if buttons else None


class EndPageSystem(esper.Processor):
    """Opens the game-over page once, when the `Ending` resource appears."""

    def __init__(self) -> None:
        self._had_ended = False

    def process(self, dt: float) -> None:
        has_ended = has_resource(Ending)
        if has_ended and not self._had_ended and END_PAGE not in resource(Menu).pages:
            resource(Menu).pages.insert(0, END_PAGE)
        self._had_ended = has_ended


def end_page() -> Panel | None:
    """Returns the default game-over page, or None if the game has not ended. A plugin can replace this page."""
    if not has_resource(Ending):
        return None
    ending = resource(Ending)
    if ending.winner is not None:
        winner = next((side for side in sides() if side.id == ending.winner), Side(ending.winner, "accent"))
        headline = Label(ending.headline or f"Victory for {winner.name}", "headline", winner.color)
    elif ending.cause == "won":
        headline = Label(ending.headline or "Victory", "headline", "accent")
    elif ending.headline:
        headline = Label(ending.headline, "headline", "text")
    else:
        headline = Label("Game over", "headline", "danger")
    content = column(
        headline,
        Label(ending.text, "story"),
        Label(f"Score {ending.score:,}", "title", "accent") if ending.score else None,
        Gap(0, 4),
        row(button("Play again", PlayAgain()), button("Same world", PlayAgain(same_seed=True))),
        row(button("The map", Back(), "Escape"), button("Title", ToTitle())),
    )
    return Panel(content, "center", max_width=400, filled=True, modal=END_PAGE)


def show_result_button() -> Panel | None:
    """Returns a button that reopens the game-over page, for a player who has closed it to look at the map."""
    return Panel(button("Show the result", Open(END_PAGE)), "bottom") if has_resource(Ending) else None
