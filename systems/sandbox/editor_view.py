"""The editor's interface: its panel of tools, the page for a site's name, and the brush and marks on the map."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from components import Figure, Hover, Layout, Shape, Tag, Wash
from components.features import MAX_NAME_LENGTH, Landmarks
from components.rules import SiteRule, TerrainRule
from components.sandbox import (
    BRUSH_TOOLS,
    ClearName,
    EditorRule,
    History,
    NameDraft,
    NameSite,
    PickPaletteEntry,
    ToolSelection,
    tool_hints,
)
from components.ui.widgets import Back, Button, Gap, Label, Panel, Swatch, Widget, button, column, row, table
from systems import cached_until_change, can_undo, key_button, resource, rules
from systems.core.tiles import Tiles
from systems.sandbox.tools import NAME_PAGE, palette_ids, palette_table, selected_entry

_TOOLS_PER_ROW = 3
_SWATCHES_PER_ROW = 9
_SWATCHES_PER_PAGE = 27
_SWATCH_SIZE = 24
_BRUSH_PREVIEW_STRENGTH = 0.55


@cached_until_change
def tools_panel() -> Panel:
    """Returns the main panel: undo and redo, the tools, and the selected tool's palette and options."""
    selection = resource(ToolSelection)
    history = resource(History)
    hints = tool_hints(rules().schema)
    tool_buttons = [
        replace(key_button(f"tool {tool}", tool.capitalize(), selected=tool == selection.tool, hint=hint), tight=True)
        for tool, hint in hints.items()
    ]
    content = column(
        row(Label("Sandbox", "title"), Gap(), Label(f"Tiles: {len(resource(Tiles).at):,}", "quiet", lines=1)),
        row(
            key_button("undo", "Undo", enabled=can_undo()),
            key_button("redo", "Redo", enabled=bool(history.undone)),
        ),
        Gap(0, 2),
        table(tool_buttons, _TOOLS_PER_ROW),
        row(Label(hints[selection.tool], "small", "quiet", lines=2), Gap(0, 32)),
        *_palette_widgets(selection),
        _tool_options(selection),
    )
    return Panel(content, "top-left", max_width=304, filled=True)


def _palette_widgets(selection: ToolSelection) -> list[Widget]:
    """Returns the palette's widgets: a grid of swatches that includes the selected one, and Back and Next buttons.

    The list is empty if the current tool offers nothing to choose from.
    """
    ids = palette_ids()
    selected = selected_entry()
    has_no_choice = selection.tool == "name" or (selection.tool == "road" and len(ids) == 1)
    if has_no_choice or selected not in ids:
        return []
    entries = rules().named(palette_table())
    page_start = ids.index(selected) // _SWATCHES_PER_PAGE * _SWATCHES_PER_PAGE
    swatch_buttons = []
    for entry_id in ids[page_start : page_start + _SWATCHES_PER_PAGE]:
        swatch = _palette_swatch(entries[entry_id], is_selected=entry_id == selected)
        swatch_buttons.append(Button(swatch, PickPaletteEntry(entry_id), hint=entries.name_of(entry_id), bare=True))
    stepper = row(
        key_button("previous entry", "Back"),
        Label(entries.name_of(selected), "heading", lines=1),
        Gap(),
        key_button("next entry", "Next"),
    )
    return [table(swatch_buttons, _SWATCHES_PER_ROW), stepper]


def _palette_swatch(rule: Any, is_selected: bool) -> Swatch:
    """Returns the small coloured picture that stands for a terrain, a site, a tile state or a road in the palette."""
    if isinstance(rule, SiteRule):
        return Swatch("button", _SWATCH_SIZE, rule.prop, is_selected)
    prop = next(iter(getattr(rule, "props", ())), None)
    ground = next(iter(rule.ground_pictures), None) if isinstance(rule, TerrainRule) else None
    return Swatch(rule.color or "button", _SWATCH_SIZE, prop, is_selected, ground)


def _tool_options(selection: ToolSelection) -> Widget | None:
    """Returns the selected tool's extra buttons (lay or remove roads, or the brush size), or None if it has none."""
    if selection.tool == "road":
        return row(
            key_button("tool road", "Lay", selected=not selection.removes_roads),
            key_button("remove roads", "Remove", selected=selection.removes_roads),
        )
    if selection.tool in BRUSH_TOOLS:
        size = Label(f"Size {selection.radius + 1}")
        return row(size, Gap(), key_button("smaller brush", "Less"), key_button("larger brush", "More"))
    return None


def name_page() -> Panel:
    """Returns the dialog in which the player types a site's name."""
    draft = resource(NameDraft)
    counter_color = "accent" if len(draft.name.text) >= MAX_NAME_LENGTH else "quiet"
    counter = Label(f"{len(draft.name.text)} of {MAX_NAME_LENGTH} characters", "small", counter_color)
    rename = (NameSite(draft.pos, draft.name.text), Back())
    text_field = draft.name.widget(on_enter=rename, lines=12)
    content = column(
        row(
            Label(rules().site.name_of(draft.site), "title", lines=1),
            Gap(),
            Label(f"{draft.pos.q}, {draft.pos.r}", "quiet"),
        ),
        text_field,
        row(Label("Type its name, or leave it without one.", "small", "quiet"), Gap(), counter),
        Gap(0, 4),
        row(
            button("Cancel", Back(), "Escape"),
            button("Clear", ClearName()),
            button("Rename", rename, selected=True),
        ),
    )
    return Panel(content, "center", max_width=460, filled=True, modal=NAME_PAGE, first=text_field.action)


@cached_until_change
def editor_overlay() -> Iterator[Shape]:
    """Yields a preview of the brush under the pointer, and a picture and a label for the start and each placed mark."""
    selection = resource(ToolSelection)
    hovered = resource(Hover).pos
    if hovered and selection.tool in BRUSH_TOOLS:
        color = rules().terrain[selection.terrain].color if selection.tool == "brush" else "danger"
        yield Wash(tuple(hovered.spiral(selection.radius)), color, _BRUSH_PREVIEW_STRENGTH)
    elif hovered and selection.tool == "road" and selection.road:
        color = "danger" if selection.removes_roads else rules().road[selection.road].color
        yield Wash((hovered,), color, _BRUSH_PREVIEW_STRENGTH)
    for pos, label in resource(Landmarks).numbered():
        # The label is "start", or a kind of mark followed by a number.
        kind, _, _ = label.rpartition(" ")
        mark = rules().schema.marks.get(kind)
        prop = mark.prop() if mark else rules().table(EditorRule).start_prop
        yield Figure(pos, prop or "")
        yield Tag(pos, label.capitalize(), "accent", drop=resource(Layout).height * 0.3)
