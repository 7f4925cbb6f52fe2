"""The page that shows how a game ended, unless a plugin has replaced it."""

import esper

from components import Back, Ending, Gap, Label, Menu, Open, Panel, PlayAgain, ToTitle, button, column, row
from components.ui.menu import END_PAGE
from systems import has_resource, resource


class EndPageSystem(esper.Processor):
    """Reads the Ending. Opens the page once."""

    def __init__(self) -> None:
        self._opened = False

    def process(self, dt: float) -> None:
        if has_resource(Ending) and not self._opened and END_PAGE not in resource(Menu).pages:
            resource(Menu).pages.insert(0, END_PAGE)
        self._opened = has_resource(Ending)


def way_back() -> Panel | None:
    return Panel(button("Show the result", Open(END_PAGE)), "bottom") if has_resource(Ending) else None


def end_page() -> Panel | None:
    if not has_resource(Ending):
        return None
    ending = resource(Ending)
    won = ending.cause == "won"
    color = "accent" if won else "text" if ending.headline else "danger"
    content = column(
        Label(ending.headline or ("Victory" if won else "Game over"), "headline", color),
        Label(ending.text, "story"),
        Label(f"Score {ending.score:,}", "title", "accent") if ending.score else None,
        Gap(0, 4),
        row(button("Play again", PlayAgain()), button("Same seed", PlayAgain(same_seed=True))),
        row(button("The map", Back(), "Escape"), button("Title", ToTitle())),
    )
    return Panel(content, "center", 400, filled=True, modal=END_PAGE)
