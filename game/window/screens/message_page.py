"""A message that must be acknowledged."""

from components.ui.menu import Back, Menu
from components.ui.view_state import Clock
from components.ui.widgets import Gap, Label, Panel, button, column, row
from game.window.screens.requests import PageData
from systems import resource

_MESSAGE_LINES = 10


def show_message(text: str, offers: tuple[tuple[str, object], ...] = ()) -> None:
    """`offers` are further buttons, each as its text and its action."""
    data, menu = resource(PageData), resource(Menu)
    data.message, data.offers = text, offers
    menu.pages = [*(page for page in menu.pages if page != "message"), "message"]
    resource(Clock).stay_awake()


def message_page() -> Panel:
    data = resource(PageData)
    lines = (Label(line, lines=8) for line in data.message.splitlines()[:_MESSAGE_LINES])
    offers = (button(text, action) for text, action in data.offers)
    return Panel(
        column(*lines, Gap(0, 4), row(*offers, button("Back", Back(), "Escape"))),
        "center",
        640,
        filled=True,
        modal="message",
        first=Back(),
    )
