"""Lines that pass, and problems that stay."""

import esper

from components import Notice
from components.ui.settings import Theme
from components.ui.view_state import Clock, Controls, Hotspots, Notices
from components.ui.widgets import NOTICE_LAYER, PROBLEM_LAYER, Anchor, Button, Label, Panel, column
from systems import inbox, resource
from systems.view.notifications import tell

_MOST_NOTICES = 4
_MOST_PROBLEM_LINES = 8
HIDE_PROBLEMS = "hide problems"


class NoticeSystem(esper.Processor):
    """Reads Notice events and Controls. Writes Notices."""

    def process(self, dt: float) -> None:
        for notice in inbox(Notice):
            tell(str(notice.text))
        if faults := resource(Theme).faults:
            resource(Notices).problems["Something is drawn with a name that the theme lacks."] = "\n".join(
                sorted(faults)
            )
        board, now = resource(Notices), resource(Clock).now
        board.passing = {text: until for text, until in board.passing.items() if until > now}
        if resource(Controls).pressed(HIDE_PROBLEMS):
            board.hidden = dict(board.problems)
        board.hidden = dict(board.hidden.items() & board.problems.items())


def notices() -> Panel | None:
    lines = list(resource(Notices).passing)[-_MOST_NOTICES:]
    if not lines:
        return None
    content = column(*(Label(line, lines=5) for line in lines), align="center")
    anchor: Anchor = "bottom" if resource(Hotspots).modal else "top"
    return Panel(content, anchor, max_width=440, solid=False, layer=NOTICE_LAYER, last=True)


def problems() -> Panel | None:
    parts: list[Label] = []
    board = resource(Notices)
    for title, text in board.problems.items():
        if title in board.hidden:
            continue
        lines = text.splitlines()
        parts.append(Label(title, "heading", "danger"))
        parts += [Label(line[:500]) for line in lines[:_MOST_PROBLEM_LINES]]
        if len(lines) > _MOST_PROBLEM_LINES:
            parts.append(Label(f"and {len(lines) - _MOST_PROBLEM_LINES} more lines", "quiet"))
    if not parts:
        return None
    # While a modal panel is open, only that panel's buttons can be pressed.
    hide = None if resource(Hotspots).modal else Button(Label("Hide", "small"), HIDE_PROBLEMS)
    content = column(*parts, hide)
    return Panel(content, "center", max_width=720, solid=False, layer=PROBLEM_LAYER)
