"""The editor's two panels: its tools, and its turns."""

from components.resources import Seed, Turn
from components.rules import SiteRule
from components.sandbox import BRUSH_TOOLS, History, PickPaletteEntry, ToolSelection, tool_hints
from components.ui.bindings import Bindings
from components.ui.settings import Theme
from components.ui.view_state import Controls
from components.ui.widgets import Button, Gap, Label, Panel, Swatch, Widget, column, row, table
from systems import resource, rules
from systems.core.tiles import Tiles
from systems.sandbox.tool_commands import in_hand, palette, table_in_hand
from systems.view.buttons import key_button

_COLUMNS = 9
_MOST_SHOWN = 27
_SWATCH = 24


def panel() -> Panel:
    hand, history = resource(ToolSelection), resource(History)
    tools: list[Widget] = [
        key_button(f"tool {tool}", tool.capitalize(), selected=tool == hand.tool, hint=text)
        for tool, text in tool_hints(rules().schema).items()
    ]
    content = column(
        row(Label("Sandbox", "title"), Gap(), Label(f"Tiles: {len(resource(Tiles).at):,}", "quiet", lines=1)),
        row(
            key_button("undo", "Undo", enabled=bool(history.done)),
            key_button("redo", "Redo", enabled=bool(history.undone)),
        ),
        Gap(0, 2),
        table(tools, 3),
        row(Label(tool_hints(rules().schema)[hand.tool], "small", "quiet", lines=2), Gap(0, 32)),
        *_palette(),
        _tool_settings(),
    )
    return Panel(content, "top-left", 304, filled=True)


def turns_panel() -> Panel:
    """It goes under the minimap, so that a tall tooltip has room under the tools."""
    on, spacing = resource(Controls).switched_on, resource(Theme).spacing
    can_show_changes = "coming changes" in resource(Bindings).by_name
    content = column(
        row(
            Label(f"Turn {resource(Turn).number:,}", "heading", lines=1),
            Gap(),
            Label(f"Seed {resource(Seed).text}", "small", "quiet", lines=1),
        ),
        key_button("pass turn", "Pass a turn"),
        key_button("run turns", "Stop" if "run turns" in on else "Run turns", selected="run turns" in on),
        key_button("coming changes", "Show changes", selected="coming changes" in on) if can_show_changes else None,
    )
    return Panel(content, "top-right", round(spacing.minimap[0] + 2 * spacing.padding), filled=True, last=True)


def _tool_settings() -> Widget | None:
    hand = resource(ToolSelection)
    if hand.tool == "road":
        return row(
            key_button("tool road", "Lay", selected=not hand.removes_roads),
            key_button("remove roads", "Remove", selected=hand.removes_roads),
        )
    less, more = key_button("smaller brush", "Less"), key_button("larger brush", "More")
    return row(Label(f"Size {hand.radius + 1}"), Gap(), less, more) if hand.tool in BRUSH_TOOLS else None


def _palette() -> list[Widget]:
    keys, held = palette(), in_hand()
    if held not in keys or resource(ToolSelection).tool == "name" or (table_in_hand() == "road" and len(keys) == 1):
        return []
    entries, first = rules().named(table_in_hand()), keys.index(held) // _MOST_SHOWN * _MOST_SHOWN
    swatches: list[Widget] = []
    for key in keys[first : first + _MOST_SHOWN]:
        rule = entries[key]
        props = [rule.prop] if isinstance(rule, SiteRule) else getattr(rule, "props", [])
        color, prop = None if isinstance(rule, SiteRule) else rule.color, next(iter(props), None)
        swatch = Swatch(color or "button", _SWATCH, prop, key == held, next(iter(getattr(rule, "grounds", [])), None))
        swatches.append(Button(swatch, PickPaletteEntry(key), hint=entries.name_of(key), bare=True))
    turning = row(
        key_button("previous entry", "Back"),
        Label(entries.name_of(held), "heading", lines=1),
        Gap(),
        key_button("next entry", "Next"),
    )
    return [table(swatches, _COLUMNS), turning]
