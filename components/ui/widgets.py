"""The interface as plain data. A panel is described afresh each frame, and painted only when it differs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from components.errors import suggestion
from components.grid import Place
from components.ui.looks import Line

Align = Literal["start", "center", "end"]
Anchor = Literal["top-left", "top", "top-right", "left", "center", "right", "bottom-left", "bottom", "bottom-right"]
_ANCHORS = get_args(Anchor)
# The top layers, from back to front. A problem stays on the screen, so it must never cover a modal panel's buttons.
PROBLEM_LAYER = 6
MODAL_DEPTH = 7
NOTICE_LAYER = 8
QUESTION_LAYER = 9


@dataclass(frozen=True)
class Label:
    """Text in one of the theme's styles. It wraps where the panel would grow too wide, up to `lines` lines.

    Text that would need more is set smaller, and only then cut short.
    """

    text: str
    style: str = "body"
    color: str | None = None
    lines: int = 12


@dataclass(frozen=True)
class Icon:
    """The first picture of a `[prop.ID]`, turned counter-clockwise by `turn` degrees."""

    prop: str | None
    size: int = 22
    turn: int = 0
    dim: bool = False


@dataclass(frozen=True)
class Swatch:
    color: str
    size: int | None = None
    prop: str | None = None
    selected: bool = False
    # A picture's key in the rules. It lies under the prop.
    ground: str | None = None


@dataclass(frozen=True)
class Scene:
    """A little landscape: ground of this colour under a sky, with props in front and smaller ones `behind`."""

    color: str
    props: tuple[str, ...]
    behind: tuple[str, ...]
    width: int
    height: int


@dataclass(frozen=True)
class Meter:
    value: float
    most: float
    color: str
    width: int = 80


@dataclass(frozen=True)
class Gap:
    """Empty space. In a row of a panel that is `filled`, it takes all that is spare."""

    width: int = 0
    height: int = 0


@dataclass(frozen=True)
class Bitmap:
    """RGB pixels from the top left, at the screen's own resolution."""

    pixels: bytes
    width: int
    height: int
    action: object = None


@dataclass(frozen=True)
class Button:
    """`action` is a Command to send, the name of a key binding, or any value that a view system looks for.
    A tuple of those does each in turn.

    `key`, which is a key or the name of a panel's key binding, works while the button is in the front modal panel.
    `hint` shows while the pointer is on it. A `bare` one has no frame, and a `tight` one has less room at its sides.
    """

    content: Widget
    action: object
    enabled: bool = True
    selected: bool = False
    hint: str | None = None
    key: str | None = None
    bare: bool = False
    tight: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.content, Widget):
            raise TypeError(f"A Button holds a widget, not {self.content!r}. For plain text, use button(text, action).")


@dataclass(frozen=True)
class Row:
    children: tuple[Widget, ...]
    dense: bool = False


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


Widget = Label | Icon | Swatch | Scene | Meter | Gap | Bitmap | Button | Row | Column | Grid


@dataclass(frozen=True)
class Panel:
    """Panels with the same anchor stack, in the order added. One gives way where a higher `layer` overlaps it.

    Those on a layer below 0 also leave a stack that has grown too tall, the lowest first.
    """

    content: Widget
    anchor: Anchor
    max_width: int = 340
    # It is `max_width` wide, and its buttons stretch.
    filled: bool = False
    # With a name here it takes all input, and the arrow keys move among its buttons. The last such panel wins.
    modal: str | None = None
    # It stands beside this place on the map, and not at its anchor.
    beside: Place | None = None
    # A panel that is not solid steps aside: a notice for figures and buttons, and any other for the hovered hex.
    # Wherever it is drawn, it still takes the click.
    solid: bool = True
    layer: int = 0
    # Space left above it.
    drop: int = 0
    # It goes at the end of its stack, whenever it was added.
    last: bool = False
    # The action of the button that has the keyboard at first, and of a click or key that nothing else takes.
    first: object = None
    otherwise: object = None
    # The action of a click beside a modal panel.
    outside: object = None
    # It has a text field, so keys that type something do nothing else.
    takes_text: bool = False
    # Drawn over its Bitmap, in that one's pixels from its bottom left. They change without repainting the panel.
    marks: tuple[Line, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        if self.anchor not in _ANCHORS:
            raise ValueError(f'"{self.anchor}" is not an anchor. {suggestion(self.anchor, _ANCHORS)}')
        if not isinstance(self.content, Widget):
            raise TypeError(f"A panel holds a widget, such as Label(text) or column(...), not {self.content!r}")


def row(*children: Widget | str | None, dense: bool = False) -> Row:
    """A Row, with strings as labels and without the Nones."""
    return Row(_widgets(children), dense)


def column(*children: Widget | str | None, align: Align = "start", dense: bool = False) -> Column:
    """A Column, with strings as labels and without the Nones."""
    return Column(_widgets(children), align, dense)


def fact_table(*pairs: tuple[str, Widget | str]) -> Grid:
    """Names on the left, values on the right."""
    return Grid(tuple(_widgets((Label(name, "quiet"), value)) for name, value in pairs))


def table(cells: Sequence[Widget], columns: int) -> Grid:
    """Cells in rows of so many."""
    padded = (*cells, *[Gap()] * (-len(cells) % columns))
    return Grid(tuple(padded[start : start + columns] for start in range(0, len(padded), columns)))


def button(text: str, action: object, key: str | None = None, enabled: bool = True, selected: bool = False) -> Button:
    """A plain one, which names its key."""
    key_label = Label(key.replace("Escape", "Esc"), "key") if key else None
    return Button(row(Label(text, lines=1), Gap(), key_label), action, selected=selected, enabled=enabled, key=key)


def _widgets(children: tuple[Widget | str | None, ...]) -> tuple[Widget, ...]:
    return tuple(child if isinstance(child, Widget) else Label(str(child)) for child in children if child is not None)
