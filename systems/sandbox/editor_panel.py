"""The editor's panel."""

from components.rules import SiteRule
from components.ui.editor_tools import DRAGGING_TOOLS, Hand, Take, tools_with
from components.ui.view_state import Controls
from components.ui.widgets import Button, Gap, Label, Panel, Swatch, Widget, column, row, table
from components.world.editing import History
from components.world.world_state import Seed, Turn
from systems import resource, rules
from systems.core.tiles import Tiles
from systems.sandbox.tool_commands import in_hand, palette, table_in_hand
from systems.ui.toolbar import key_button

_COLUMNS = 7
_MOST_SHOWN = 28
_SWATCH = 27


def panel() -> Panel:
    hand, history = resource(Hand), resource(History)
    tools: list[Widget] = [
        key_button(f"tool {tool}", tool.capitalize(), selected=tool == hand.tool, hint=text)
        for tool, text in tools_with(rules().schema).items()
    ]
    size = row(
        Label(f"Size {hand.radius + 1}"), Gap(), key_button("smaller brush", "Less"), key_button("larger brush", "More")
    )
    content = column(
        row(Label("Sandbox", "title"), Gap(), Label(f"Tiles: {len(resource(Tiles).at):,}", "quiet", lines=1)),
        table(tools, 3),
        row(Label(tools_with(rules().schema)[hand.tool], "small", "quiet", lines=2), Gap(0, 32)),
        *_palette(),
        size if hand.tool in DRAGGING_TOOLS else None,
        row(
            key_button("undo", "Undo", enabled=bool(history.done)),
            key_button("redo", "Redo", enabled=bool(history.undone)),
        ),
        _turns(),
        Label(f"Seed {resource(Seed).text}", "small", "quiet", lines=1),
    )
    return Panel(content, "top-left", 304, filled=True)


def _turns() -> Widget:
    on = resource(Controls).switched_on
    return column(
        row(Label(f"Turn {resource(Turn).number:,}", lines=1), Gap(), key_button("pass turn", "Pass")),
        row(
            key_button("run turns", "Stop" if "run turns" in on else "Run", selected="run turns" in on),
            key_button("coming changes", "Show next", selected="coming changes" in on),
        ),
    )


def _palette() -> list[Widget]:
    keys, held = palette(), in_hand()
    if held not in keys:
        return []
    entries, first = rules().named(table_in_hand()), keys.index(held) // _MOST_SHOWN * _MOST_SHOWN
    swatches: list[Widget] = []
    for key in keys[first : first + _MOST_SHOWN]:
        rule = entries[key]
        color, prop = (None, rule.prop) if isinstance(rule, SiteRule) else (rule.color, next(iter(rule.props), None))
        swatch = Swatch(color or "button", _SWATCH, prop, key == held)
        swatches.append(Button(swatch, Take(key), hint=entries.name_of(key), bare=True))
    turning = row(
        key_button("previous entry", "Back"),
        Label(entries.name_of(held), "heading", lines=1),
        Gap(),
        key_button("next entry", "Next"),
    )
    return [table(swatches, _COLUMNS), turning]
