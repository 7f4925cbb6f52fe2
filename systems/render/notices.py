"""Shows notices, which disappear after a few seconds, and problems, which stay until they are fixed or hidden."""

import esper

from components import Notice
from components.ui.settings import Theme
from components.ui.view_state import Clock, Controls, Hotspots, Notices
from components.ui.widgets import NOTICE_LAYER, PROBLEM_LAYER, Anchor, Button, Label, Panel, column
from systems import inbox, resource
from systems.view.presentation import tell

HIDE_PROBLEMS = "hide problems"
_MAX_NOTICES = 4
_MAX_PROBLEM_LINES = 8
_MAX_PROBLEM_LINE_LENGTH = 500


class NoticeSystem(esper.Processor):
    """Adds `Notice` events to the `Notices` resource, drops expired notices, and hides problems on request."""

    def process(self, dt: float) -> None:
        for notice in inbox(Notice):
            tell(str(notice.text))
        notices = resource(Notices)
        theme_errors = resource(Theme).errors
        if theme_errors:
            notices.problems["Something is drawn with a name that the theme lacks."] = "\n".join(sorted(theme_errors))
        now = resource(Clock).now
        notices.short_lived = {text: expiry for text, expiry in notices.short_lived.items() if expiry > now}
        if resource(Controls).pressed(HIDE_PROBLEMS):
            notices.hidden = dict(notices.problems)
        # A hidden problem is shown again as soon as its text changes.
        notices.hidden = dict(notices.hidden.items() & notices.problems.items())


def notices_panel() -> Panel | None:
    lines = list(resource(Notices).short_lived)[-_MAX_NOTICES:]
    if not lines:
        return None
    content = column(*(Label(line, lines=5) for line in lines), align="center")
    anchor: Anchor = "bottom" if resource(Hotspots).modal else "top"
    return Panel(content, anchor, max_width=440, solid=False, layer=NOTICE_LAYER, last=True)


def problems_panel() -> Panel | None:
    notices = resource(Notices)
    labels: list[Label] = []
    for title, text in notices.problems.items():
        if title in notices.hidden:
            continue
        lines = text.splitlines()
        labels.append(Label(title, "heading", "danger"))
        labels += [Label(line[:_MAX_PROBLEM_LINE_LENGTH]) for line in lines[:_MAX_PROBLEM_LINES]]
        if len(lines) > _MAX_PROBLEM_LINES:
            labels.append(Label(f"and {len(lines) - _MAX_PROBLEM_LINES} more lines", "quiet"))
    if not labels:
        return None
    # While a modal panel is open, only that panel's buttons can be pressed.
    hide_button = None if resource(Hotspots).modal else Button(Label("Hide", "small"), HIDE_PROBLEMS)
    return Panel(column(*labels, hide_button), "center", max_width=720, solid=False, layer=PROBLEM_LAYER)
