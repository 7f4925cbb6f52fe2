"""Gives each widget its place, in physical pixels from a panel's top left."""

import math
from bisect import bisect_right
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate, compress
from typing import NamedTuple

from PIL.ImageFont import FreeTypeFont

from components.ui.settings import Theme
from components.ui.widgets import Bitmap, Button, Column, Gap, Grid, Icon, Label, Meter, Row, Scene, Swatch, Widget
from systems.render.letters import Letters, letters_of
from systems.view.media import font_for

_SHARES = {"start": 0, "center": 0.5, "end": 1}
_SHRINKING = (1, 0.92, 0.85, 0.77)


class Piece(NamedTuple):
    """Something to paint. A Label here is one line. Pieces of a button that is not enabled are `faded`."""

    widget: Widget
    x: int
    y: int
    width: int
    height: int
    faded: bool = False
    face: FreeTypeFont | None = None
    is_cut: bool = False


@dataclass
class Block:
    width: int = 0
    height: int = 0
    pieces: list[Piece] = field(default_factory=list)

    def put(self, block: "Block", x: int, y: int, faded: bool = False) -> None:
        self.pieces += [Piece(p.widget, p.x + x, p.y + y, *p[3:5], p.faded or faded, *p[6:]) for p in block.pieces]
        self.width, self.height = max(self.width, x + block.width), max(self.height, y + block.height)


@dataclass(frozen=True)
class Typesetter:
    theme: Theme
    scale: float
    _laid_out: dict[tuple[int, int, bool], Block] = field(default_factory=dict, compare=False)

    def px(self, logical: float) -> int:
        return round(logical * self.scale)

    def lay_out(self, widget: Widget, room: int, fill: bool = False) -> Block:
        """`room` is the greatest width. With `fill`, what can stretch takes all of it."""
        # Rows measure their cells before placing them, which would double the work at each level.
        key = (id(widget), room, fill)
        if key not in self._laid_out:
            self._laid_out[key] = self._lay_out(widget, max(1, room), fill)
        return self._laid_out[key]

    def _lay_out(self, widget: Widget, room: int, fill: bool) -> Block:
        spacing = self.theme.spacing
        match widget:
            case Label():
                return self._text(widget, room)
            case Icon():
                return _leaf(widget, self.px(widget.size), self.px(widget.size))
            case Swatch():
                return _leaf(widget, *[self.px(widget.size or spacing.swatch)] * 2)
            case Scene():
                return _leaf(widget, room if fill else min(room, self.px(widget.width)), self.px(widget.height))
            case Meter():
                return _leaf(widget, room if fill else self.px(widget.width), self.px(spacing.meter))
            case Gap():
                return Block(self.px(widget.width), self.px(widget.height))
            case Bitmap():
                return _leaf(widget, widget.width, widget.height)
            case Button():
                across, down = (0, 0) if widget.bare else map(self.px, spacing.button_padding)
                across //= 2 if widget.tight else 1
                content = self.lay_out(widget.content, room - 2 * across, fill)
                block = _leaf(widget, room if fill else content.width + 2 * across, content.height + 2 * down)
                block.put(content, across, down, faded=not widget.enabled)
                return block
            case Row():
                gap = spacing.line_gap / 2 if widget.dense else spacing.gap
                return self._grid((widget.children,), room, fill, gap, 0)
            case Grid():
                return self._grid(widget.rows, room, fill, spacing.gap, 0 if widget.dense else spacing.line_gap)
            case Column():
                return self._column(widget, room, fill)

    def _text(self, label: Label, room: int) -> Block:
        style, block = self.theme.style(label.style), Block()
        for share in _SHRINKING:
            face = font_for(label.text, style.font, max(1, self.px(style.size * share)))
            lines = _wrap(label.text, face, room, label.lines)
            if not (is_cut := " ".join(line for line, _ in lines).split() != label.text.split()):
                break
        height = sum(face.getmetrics())
        for line, width in lines:
            piece = Piece(replace(label, text=line), 0, 0, width, height, face=face, is_cut=is_cut)
            block.put(Block(width, height, [piece]), 0, block.height)
        return block

    def _column(self, column: Column, room: int, fill: bool) -> Block:
        centred = column.align != "start"
        children = [
            self.lay_out(child, room, fill and not (centred and isinstance(child, Row))) for child in column.children
        ]
        block, y = Block(room if fill else max((child.width for child in children), default=0)), 0
        for child in children:
            block.put(child, round((block.width - child.width) * _SHARES[column.align]), y)
            y += child.height + self.px(0 if column.dense else self.theme.spacing.line_gap)
        return block

    def _grid(self, rows: tuple[tuple[Widget, ...], ...], room: int, fill: bool, gap: float, row_gap: float) -> Block:
        columns = list(zip(*rows, strict=True))
        spare = room - self.px(gap) * (len(columns) - 1)
        wanted = [max(self.lay_out(cell, room).width for cell in cells) for cells in columns]
        # What cannot wrap is served first.
        rigid = [all(_is_rigid(cell) for cell in cells) for cells in columns]
        if sum(compress(wanted, rigid)) > spare:
            # Even a short word shrinks, rather than run into its neighbour.
            rigid = [
                fixed and not (isinstance(cells[0], Label) and len(cells[0].text) > 3)
                for fixed, cells in zip(rigid, columns, strict=True)
            ]
        widths = _shared_out(wanted, rigid, spare)
        stretching = _stretching(columns) if fill else []
        if len(stretching) == len(columns):
            widths = [spare // len(columns)] * len(columns) if columns else []
        for place in stretching if (extra := spare - sum(widths)) > 0 else ():
            widths[place] += extra // len(stretching)
        block, y = Block(), 0
        for row in rows:
            cells = [self.lay_out(cell, widths[place], place in stretching) for place, cell in enumerate(row)]
            height, x = max((cell.height for cell in cells), default=0), 0
            if all(isinstance(cell, Gap) or (isinstance(cell, Button) and not cell.bare) for cell in row):
                cells = [_heightened(cell, height) for cell in cells]
            for cell, width in zip(cells, widths, strict=True):
                block.put(cell, x, y + (height - cell.height) // 2)
                x += width + self.px(gap)
            y += height + self.px(row_gap)
        return block


def _leaf(widget: Widget, width: int, height: int) -> Block:
    return Block(width, height, [Piece(widget, 0, 0, width, height)])


def _heightened(button: Block, height: int) -> Block:
    """Cards that stand side by side are equally tall."""
    return Block(
        button.width, height, [piece._replace(height=height) for piece in button.pieces[:1]] + button.pieces[1:]
    )


def _is_rigid(widget: Widget) -> bool:
    if isinstance(widget, Row):
        return all(map(_is_rigid, widget.children))
    if isinstance(widget, Button):
        return _is_rigid(widget.content)
    return len(widget.text) <= 8 if isinstance(widget, Label) else not isinstance(widget, Column | Grid)


def _stretching(columns: list[tuple[Widget, ...]]) -> list[int]:
    """Gaps take what is spare; without any, columns and meters do; without those, buttons."""
    for kinds in (Gap, Column | Meter, Button):
        if found := [place for place, cells in enumerate(columns) if isinstance(cells[0], kinds)]:
            return found
    return []


def _shared_out(wanted: list[int], rigid: list[bool], room: int) -> list[int]:
    """The rigid and the narrow get what they want, and the wide share the rest."""
    widths = list(wanted)
    room -= sum(compress(wanted, rigid))
    yielding = sorted((place for place, fixed in enumerate(rigid) if not fixed), key=wanted.__getitem__)
    for served, place in enumerate(yielding):
        widths[place] = max(1, min(wanted[place], room // (len(yielding) - served)))
        room -= widths[place]
    return widths


@lru_cache(maxsize=1024)
def _wrap(text: str, face: FreeTypeFont, room: int, most: int) -> list[tuple[str, int]]:
    """Lines with their widths. A word that is too long for a line is broken, and the last line may end in "…"."""
    lines, letters = list[str](), letters_of(face)
    for rest in text.splitlines() or [""]:
        while len(rest) > 1 and letters.width(rest) > room and len(lines) <= most:
            fits = _fitting(rest, letters, room)
            cut = space if (space := rest.rfind(" ", 0, fits + 1)) > 0 and len(lines) + 1 < most else fits
            lines.append(rest[:cut])
            rest = rest[cut:].lstrip(" ")
        lines.append(rest)
    if len(lines) > most:
        last = lines[most - 1]
        lines[most - 1 :] = [last[: _fitting(last, letters, room - letters["…"])].rstrip() + "…"]
    return [(line, math.ceil(letters.width(line))) for line in lines]


def _fitting(text: str, letters: Letters, room: float) -> int:
    """How many of its first characters fit: at least one."""
    return max(1, bisect_right(list(accumulate(map(letters.__getitem__, text))), room))
