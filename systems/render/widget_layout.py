"""Gives each widget its place, in physical pixels from a panel's top left."""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from PIL.ImageFont import FreeTypeFont

from components.theme import Theme
from components.widgets import Button, Column, Grid, Icon, Label, Row, Swatch, Widget
from systems.frame.pictures import font


class Piece(NamedTuple):
    """Something to paint. A Label here is one line."""

    widget: Widget
    x: int
    y: int
    width: int
    height: int


@dataclass
class Block:
    width: int = 0
    height: int = 0
    pieces: list[Piece] = field(default_factory=list)

    def put(self, block: "Block", x: int, y: int) -> None:
        self.pieces += [piece._replace(x=piece.x + x, y=piece.y + y) for piece in block.pieces]
        self.width, self.height = max(self.width, x + block.width), max(self.height, y + block.height)


@dataclass(frozen=True)
class Typesetter:
    theme: Theme
    scale: float

    def px(self, logical: float) -> int:
        return round(logical * self.scale)

    def font_of(self, label: Label) -> FreeTypeFont:
        style = self.theme.text[label.style]
        return font(style.font, self.px(style.size))

    def lay_out(self, widget: Widget, room: int) -> Block:
        """`room` is the greatest width. Text wraps to it."""
        spacing = self.theme.spacing
        match widget:
            case Label():
                return self._text(widget, room)
            case Icon():
                return _leaf(widget, self.px(widget.size), self.px(widget.size))
            case Swatch():
                return _leaf(widget, self.px(spacing.swatch), self.px(spacing.swatch))
            case Button():
                across, down = map(self.px, spacing.button_padding)
                content = self.lay_out(widget.content, room - 2 * across)
                block = _leaf(widget, content.width + 2 * across, content.height + 2 * down)
                block.put(content, across, down)
                return block
            case Row():
                return self._grid((widget.children,), room)
            case Grid():
                return self._grid(widget.rows, room, widget.dense)
            case Column():
                return self._column(widget, room)

    def _text(self, label: Label, room: int) -> Block:
        face = self.font_of(label)
        block = Block()
        for line, width in _wrap(label.text, face, room):
            block.put(_leaf(Label(line, label.style, label.color), width, sum(face.getmetrics())), 0, block.height)
        return block

    def _column(self, column: Column, room: int) -> Block:
        children = [self.lay_out(child, room) for child in column.children]
        block, y = Block(max((child.width for child in children), default=0)), 0
        for child in children:
            block.put(
                child,
                round((block.width - child.width) * {"start": 0, "center": 0.5, "end": 1}[column.align]),
                y,
            )
            y += child.height + self.px(0 if column.dense else self.theme.spacing.line_gap)
        return block

    def _grid(self, rows: tuple[tuple[Widget, ...], ...], room: int, dense: bool = False) -> Block:
        gap = self.px(self.theme.spacing.gap)
        wanted = [max(self.lay_out(cell, room).width for cell in cells) for cells in zip(*rows, strict=True)]
        widths = _shared_out(wanted, room - gap * (len(wanted) - 1))
        block, y = Block(), 0
        for row in rows:
            cells = [self.lay_out(cell, width) for cell, width in zip(row, widths, strict=True)]
            height, x = max((cell.height for cell in cells), default=0), 0
            for cell, width in zip(cells, widths, strict=True):
                block.put(cell, x, y + (height - cell.height) // 2)
                x += width + gap
            y += height + self.px(0 if dense else self.theme.spacing.line_gap)
        return block


def _leaf(widget: Widget, width: int, height: int) -> Block:
    return Block(width, height, [Piece(widget, 0, 0, width, height)])


def _shared_out(wanted: list[int], room: int) -> list[int]:
    """The narrow get what they want, and the wide share the rest."""
    widths = list(wanted)
    for served, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[index] = min(wanted[index], room // (len(wanted) - served))
        room -= widths[index]
    return widths


@lru_cache(maxsize=4096)
def _wrap(text: str, face: FreeTypeFont, room: int) -> list[tuple[str, int]]:
    """Lines with their widths. A word that is too long for a line is broken."""
    lines = []
    for rest in text.splitlines() or [""]:
        while len(rest) > 1 and face.getlength(rest) > room:
            fits = 1
            while face.getlength(rest[: fits + 1]) <= room:
                fits += 1
            cut = space if (space := rest.rfind(" ", 0, fits + 1)) > 0 else fits
            lines.append(rest[:cut])
            rest = rest[cut:].lstrip(" ")
        lines.append(rest)
    return [(line, math.ceil(face.getlength(line))) for line in lines]
