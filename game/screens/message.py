"""A message that must be acknowledged."""

from components.menu import Back, Menu
from components.view import Clock
from components.widgets import Gap, Label, Panel, button, column, row
from game.screens.requests import Shelves
from systems import resource

_MESSAGE_LINES = 10


def show_message(text: str, offers: tuple[tuple[str, object], ...] = ()) -> None:
    """`offers` are further buttons, each as its text and its action."""
    shelves, menu = resource(Shelves), resource(Menu)
    shelves.message, shelves.offers = text, offers
    menu.pages = [*(page for page in menu.pages if page != "message"), "message"]
    resource(Clock).stay_awake()


def message_page() -> Panel:
    shelves = resource(Shelves)
    lines = (Label(line, lines=8) for line in shelves.message.splitlines()[:_MESSAGE_LINES])
    offers = (button(text, action) for text, action in shelves.offers)
    return Panel(
        column(*lines, Gap(0, 4), row(*offers, button("Back", Back(), "Escape"))),
        "center",
        640,
        filled=True,
        modal="message",
        first=Back(),
    )
