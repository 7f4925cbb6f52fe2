"""The interface as plain data. A panel is described afresh each frame, and painted only when it differs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Align = Literal["start", "center", "end"]
Anchor = Literal["top-left", "top", "top-right", "left", "center", "right", "bottom-left", "bottom", "bottom-right"]


@dataclass(frozen=True)
class Label:
    """Text in one of the theme's styles. It wraps where the panel would grow too wide."""

    text: str
    style: str = "body"
    color: str | None = None


@dataclass(frozen=True)
class Icon:
    """The first picture of a `[prop.ID]`."""

    prop: str
    size: int = 24


@dataclass(frozen=True)
class Swatch:
    color: str


@dataclass(frozen=True)
class Button:
    """`action` is a Command to send, or the name of a key binding to trigger."""

    content: Widget
    action: object
    selected: bool = False


@dataclass(frozen=True)
class Row:
    children: tuple[Widget, ...]


@dataclass(frozen=True)
class Column:
    children: tuple[Widget, ...]
    align: Align = "start"
    dense: bool = False


@dataclass(frozen=True)
class Grid:
    """Rows whose cells line up in columns."""

    rows: tuple[tuple[Widget, ...], ...]
    dense: bool = False


Widget = Label | Icon | Swatch | Button | Row | Column | Grid


@dataclass(frozen=True)
class Panel:
    """Panels with the same anchor stack, in the order added. The pointer passes through one not `solid`."""

    content: Widget
    anchor: Anchor
    max_width: int = 340
    solid: bool = True


def row(*children: Widget | str | None) -> Row:
    """A Row, with strings as labels and without the Nones."""
    return Row(_widgets(children))


def column(*children: Widget | str | None, align: Align = "start", dense: bool = False) -> Column:
    """A Column, with strings as labels and without the Nones."""
    return Column(_widgets(children), align, dense)


def facts(*pairs: tuple[str, Widget | str]) -> Grid:
    """Names on the left, values on the right."""
    return Grid(tuple(_widgets((Label(name, "quiet"), value)) for name, value in pairs))


def _widgets(children: tuple[Widget | str | None, ...]) -> tuple[Widget, ...]:
    return tuple(Label(child) if isinstance(child, str) else child for child in children if child is not None)
