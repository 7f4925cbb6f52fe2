"""Measures widgets, wraps their text, and gives each a position in physical pixels from its panel's top left."""

import math
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from components.ui.settings import Theme
from components.ui.widgets import (
    Bitmap,
    Button,
    Column,
    Gap,
    Grid,
    HexPatch,
    Icon,
    Label,
    Meter,
    Row,
    Scene,
    Swatch,
    Widget,
)
from systems.view.fonts import Font, font_for

# For each value of a column's `align`, this is the fraction of the spare width that goes to the left of a child.
_SPARE_WIDTH_SHARES = {"start": 0, "center": 0.5, "end": 1}
# Text that does not fit is tried at each of these fractions of its font size before it is truncated.
_FONT_SCALES = (1, 0.92, 0.85, 0.77)
# A label of up to this many characters keeps its full width when its row is too narrow.
_MAX_RIGID_LABEL_LENGTH = 8
# A label in the style "key" is drawn on a keycap, which is this much wider than its text.
_KEYCAP_PADDING = 9


class Leaf(NamedTuple):
    """The smallest unit of painting, with its position and size: a line of text, an icon or a button's frame."""

    widget: Widget
    x: int
    y: int
    width: int
    height: int
    # The content of a disabled button is faded.
    is_faded: bool = False
    # Only a line of text has a font, or can be truncated.
    font: Font | None = None
    is_truncated: bool = False


@dataclass
class WidgetLayout:
    """The size of a widget, and the pieces that make it up (lines of text, icons, frames), in painting order."""

    width: int = 0
    height: int = 0
    leaves: list[Leaf] = field(default_factory=list)

    def add(self, child: "WidgetLayout", left: int, top: int, faded: bool = False) -> None:
        """Copies the pieces of a child's layout into this layout at (`left`, `top`). This layout grows to fit."""
        for widget, x, y, width, height, is_faded, font, is_truncated in child.leaves:
            self.leaves.append(Leaf(widget, left + x, top + y, width, height, is_faded or faded, font, is_truncated))
        self.width = max(self.width, left + child.width)
        self.height = max(self.height, top + child.height)


class LayoutEngine:
    """Lays out the widgets of one panel, with one theme and at one scale."""

    def __init__(self, theme: Theme, scale: float) -> None:
        self.theme = theme
        self._scale = scale
        # A row lays out its cells twice: to measure them, and to place them. Without this cache, the work would
        # double with each level of nesting.
        self._layouts: dict[tuple[int, int, bool], WidgetLayout] = {}

    def px(self, length: float) -> int:
        """Converts a length in the theme's units to physical pixels."""
        return round(length * self._scale)

    def lay_out(self, widget: Widget, max_width: int, fill: bool = False) -> WidgetLayout:
        """Returns a widget's layout. With `fill`, a widget that can stretch takes all of `max_width`."""
        key = (id(widget), max_width, fill)
        if key not in self._layouts:
            self._layouts[key] = self._lay_out_uncached(widget, max(1, max_width), fill)
        return self._layouts[key]

    def _lay_out_uncached(self, widget: Widget, max_width: int, fill: bool) -> WidgetLayout:
        spacing = self.theme.spacing
        match widget:
            case Label():
                return self._lay_out_label(widget, max_width)
            case Icon() | HexPatch():
                return _single_leaf(widget, self.px(widget.size), self.px(widget.size))
            case Swatch():
                side = self.px(widget.size or spacing.swatch)
                return _single_leaf(widget, side, side)
            case Scene():
                width = max_width if fill else min(max_width, self.px(widget.width))
                return _single_leaf(widget, width, self.px(widget.height))
            case Meter():
                return _single_leaf(widget, max_width if fill else self.px(widget.width), self.px(spacing.meter))
            case Gap():
                return WidgetLayout(self.px(widget.width), self.px(widget.height))
            case Bitmap():
                return _single_leaf(widget, widget.width, widget.height)
            case Button():
                return self._lay_out_button(widget, max_width, fill)
            case Row():
                column_gap = spacing.line_gap / 2 if widget.dense else spacing.gap
                return self._lay_out_grid((widget.children,), max_width, fill, self.px(column_gap), row_gap=0)
            case Grid():
                row_gap = 0 if widget.dense else spacing.line_gap
                return self._lay_out_grid(widget.rows, max_width, fill, self.px(spacing.gap), self.px(row_gap))
            case Column():
                return self._lay_out_column(widget, max_width, fill)

    def _lay_out_label(self, label: Label, max_width: int) -> WidgetLayout:
        """Wraps a label's text. Text that needs too many lines gets a smaller font and, failing that, is cut short."""
        style = self.theme.style(label.style)
        for font_scale in _FONT_SCALES:
            font = font_for(label.text, style.font, max(1, self.px(style.size * font_scale)))
            lines = _wrap_text(label.text, font, max_width, label.lines)
            is_truncated = " ".join(lines).split() != label.text.split()
            if not is_truncated:
                break
        line_height = font.line_height
        layout = WidgetLayout()
        for line, caret in zip(lines, _carets_in_lines(label, lines), strict=True):
            width = _text_width(line, font) + (self.px(_KEYCAP_PADDING) if label.style == "key" else 0)
            part = replace(label, text=line, caret=caret)
            leaf = Leaf(part, 0, 0, width, line_height, font=font, is_truncated=is_truncated)
            layout.add(WidgetLayout(width, line_height, [leaf]), 0, layout.height)
        return layout

    def _lay_out_button(self, button: Button, max_width: int, fill: bool) -> WidgetLayout:
        padding_x, padding_y = (0, 0) if button.bare else map(self.px, self.theme.spacing.button_padding)
        if button.tight:
            padding_x //= 2
        content = self.lay_out(button.content, max_width - 2 * padding_x, fill)
        width = max_width if fill else content.width + 2 * padding_x
        layout = _single_leaf(button, width, content.height + 2 * padding_y)
        layout.add(content, padding_x, padding_y, faded=not button.enabled)
        return layout

    def _lay_out_column(self, column: Column, max_width: int, fill: bool) -> WidgetLayout:
        children = []
        for widget in column.children:
            # In a centred or right-aligned column, a row is not stretched, since a full-width row could not be aligned.
            keeps_own_width = column.align != "start" and isinstance(widget, Row)
            children.append(self.lay_out(widget, max_width, fill and not keeps_own_width))
        layout = WidgetLayout(max_width if fill else max((child.width for child in children), default=0))
        gap = 0 if column.dense else self.px(self.theme.spacing.line_gap)
        y = 0
        for child in children:
            layout.add(child, round((layout.width - child.width) * _SPARE_WIDTH_SHARES[column.align]), y)
            y += child.height + gap
        return layout

    def _lay_out_grid(
        self, rows: tuple[tuple[Widget, ...], ...], max_width: int, fill: bool, column_gap: int, row_gap: int
    ) -> WidgetLayout:
        """Lays out widgets as a table, with each cell centred vertically in its row. A `Row` is a table of one row."""
        columns = list(zip(*rows, strict=True))
        wanted_widths = [max(self.lay_out(cell, max_width).width for cell in cells) for cells in columns]
        stretching = _stretching_columns(columns) if fill else []
        widths = _column_widths(columns, wanted_widths, stretching, max_width - column_gap * (len(columns) - 1))
        layout = WidgetLayout()
        y = 0
        for row in rows:
            cells = [self.lay_out(widget, widths[index], index in stretching) for index, widget in enumerate(row)]
            height = max((cell.height for cell in cells), default=0)
            if all(map(_is_framed_button_or_gap, row)):
                cells = [_stretch_button(cell, height) for cell in cells]
            x = 0
            for cell, width in zip(cells, widths, strict=True):
                layout.add(cell, x, y + (height - cell.height) // 2)
                x += width + column_gap
            y += height + row_gap
        return layout


def _carets_in_lines(label: Label, lines: list[str]) -> list[int | None]:
    """Returns the caret's place in each line of a wrapped label. It is None in all lines but one."""
    carets: list[int | None] = [None] * len(lines)
    if label.caret is None:
        return carets
    start = 0
    for number, line in enumerate(lines):
        # Wrapping drops the spaces between two lines, so each line is looked up in the whole text.
        start = max(start, label.text.find(line, start))
        if label.caret <= start + len(line) or number == len(lines) - 1:
            carets[number] = min(max(0, label.caret - start), len(line))
            break
        start += len(line)
    return carets


def _single_leaf(widget: Widget, width: int, height: int) -> WidgetLayout:
    """Returns the layout of a widget that is painted as one piece, such as an icon."""
    return WidgetLayout(width, height, [Leaf(widget, 0, 0, width, height)])


def _is_framed_button_or_gap(widget: Widget) -> bool:
    return isinstance(widget, Gap) or (isinstance(widget, Button) and not widget.bare)


def _stretch_button(button: WidgetLayout, height: int) -> WidgetLayout:
    """Returns a copy of a button's layout with a taller frame, so that the buttons in one row are equally tall."""
    frame = [leaf._replace(height=height) for leaf in button.leaves[:1]]
    return WidgetLayout(button.width, height, frame + button.leaves[1:])


def _column_widths(
    columns: list[tuple[Widget, ...]], wanted: list[int], stretching: list[int], total: int
) -> list[int]:
    """Divides the width `total` among a grid's columns, given the width that each column wants.

    `stretching` has the indices of the columns that share any width that is left over.
    """
    if len(stretching) == len(columns):
        return [total // len(columns) for _ in columns]
    is_rigid = [all(map(_is_rigid, cells)) for cells in columns]
    if sum(compress(wanted, is_rigid)) > total:
        # Rigid columns normally keep their full width. If even they do not fit, those with labels of more than three
        # characters must shrink too, or the labels would run into their neighbours.
        for index, cells in enumerate(columns):
            if isinstance(cells[0], Label) and len(cells[0].text) > 3:
                is_rigid[index] = False

    # Rigid columns, which cannot wrap, get the width that they want. The other columns are then served from the
    # narrowest to the widest, and each gets at most an equal share of the width that remains.
    widths = list(wanted)
    remaining = total - sum(compress(wanted, is_rigid))
    flexible = [index for index, rigid in enumerate(is_rigid) if not rigid]
    for served, index in enumerate(sorted(flexible, key=wanted.__getitem__)):
        widths[index] = max(1, min(wanted[index], remaining // (len(flexible) - served)))
        remaining -= widths[index]
    for index in stretching:
        widths[index] += max(0, remaining) // len(stretching)
    return widths


def _is_rigid(widget: Widget) -> bool:
    """Returns whether a widget should keep its width, because it cannot wrap or is too short to wrap well."""
    if isinstance(widget, Row):
        return all(map(_is_rigid, widget.children))
    if isinstance(widget, Button):
        return _is_rigid(widget.content)
    if isinstance(widget, Label):
        return len(widget.text) <= _MAX_RIGID_LABEL_LENGTH
    return not isinstance(widget, Column | Grid)


def _stretching_columns(columns: list[tuple[Widget, ...]]) -> list[int]:
    """Returns the indices of a grid's columns that share its spare width.

    These are the columns that start with a `Gap`. If there are none, those that start with a `Column` or a `Meter`
    stretch, and failing that, those that start with a `Button`.
    """
    for widget_classes in (Gap, Column | Meter, Button):
        indices = [index for index, cells in enumerate(columns) if isinstance(cells[0], widget_classes)]
        if indices:
            return indices
    return []


@lru_cache(maxsize=2048)
def _text_width(text: str, font: Font) -> int:
    return math.ceil(font.width(text))


@lru_cache(maxsize=1024)
def _wrap_text(text: str, font: Font, max_width: int, max_lines: int) -> list[str]:
    """Breaks text into lines. A word that is wider than a line is split, and text that does not fit ends in "…"."""
    lines: list[str] = []
    for rest in text.splitlines() or [""]:
        while len(rest) > 1 and font.width(rest) > max_width and len(lines) <= max_lines:
            length = font.fitting_length(rest, max_width)
            last_space = rest.rfind(" ", 0, length + 1)
            is_last_line = len(lines) + 1 >= max_lines
            if last_space > 0 and not is_last_line:
                length = last_space
            lines.append(rest[:length])
            rest = rest[length:].lstrip(" ")
        lines.append(rest)
    if len(lines) > max_lines:
        last_line = lines[max_lines - 1]
        length = font.fitting_length(last_line, max_width - font.width("…"))
        lines[max_lines - 1 :] = [last_line[:length].rstrip() + "…"]
    return lines
