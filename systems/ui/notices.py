"""Lines that pass, and problems that stay."""

import esper

from components import Notice
from components.ui.theme import Theme
from components.ui.view_state import Clock, Hotspots, Notices
from components.ui.widgets import NOTICE_LAYER, PROBLEM_LAYER, Anchor, Label, Panel, column
from systems import inbox, resource
from systems.core.telling import tell

_MOST_NOTICES = 4
_MOST_PROBLEM_LINES = 8


class NoticeSystem(esper.Processor):
    """Reads Notice events. Writes Notices."""

    def process(self, dt: float) -> None:
        for notice in inbox(Notice):
            tell(str(notice.text))
        if faults := resource(Theme).faults:
            resource(Notices).problems["Something is drawn with a name that the theme lacks."] = "\n".join(
                sorted(faults)
            )
        board, now = resource(Notices), resource(Clock).now
        board.passing = {text: until for text, until in board.passing.items() if until > now}


def notices() -> Panel | None:
    lines = list(resource(Notices).passing)[-_MOST_NOTICES:]
    if not lines:
        return None
    content = column(*(Label(line, lines=5) for line in lines), align="center")
    anchor: Anchor = "bottom" if resource(Hotspots).modal else "top"
    return Panel(content, anchor, max_width=440, solid=False, layer=NOTICE_LAYER, last=True)


def problems() -> Panel | None:
    parts: list[Label] = []
    for title, text in resource(Notices).problems.items():
        lines = text.splitlines()
        parts.append(Label(title, "heading", "danger"))
        parts += [Label(line[:500]) for line in lines[:_MOST_PROBLEM_LINES]]
        if len(lines) > _MOST_PROBLEM_LINES:
            parts.append(Label(f"and {len(lines) - _MOST_PROBLEM_LINES} more lines", "quiet"))
    return Panel(column(*parts), "center", max_width=720, solid=False, layer=PROBLEM_LAYER) if parts else None
