"""The frame that most pages share, and the page for a message that must be acknowledged."""

from dataclasses import replace

from components.ui.menu import Back, Menu
from components.ui.view_state import Clock
from components.ui.widgets import QUESTION_LAYER, Button, Gap, Label, Panel, Widget, button, column, row
from game.window.screens.requests import PageData
from systems import resource

BACK = button("Back", Back(), "Escape")
_MESSAGE_LINES = 10


def dialog(name: str, width: int, *lines: Widget | str | None, first: object = None) -> Panel:
    """A column in the middle of the window, which takes all input."""
    return Panel(column(*lines), "center", width, filled=True, modal=name, first=first)


def show_message(text: str, offer: Button | None = None) -> None:
    data, menu = resource(PageData), resource(Menu)
    data.message, data.offer = text, offer
    menu.pages = [*(page for page in menu.pages if page != "message"), "message"]
    resource(Clock).stay_awake()


def message_page() -> Panel:
    data = resource(PageData)
    lines = (Label(line, lines=8) for line in data.message.splitlines()[:_MESSAGE_LINES])
    panel = dialog("message", 640, *lines, Gap(0, 4), row(data.offer, BACK), first=Back())
    return replace(panel, layer=QUESTION_LAYER)
