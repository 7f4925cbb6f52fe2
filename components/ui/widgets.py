"""Panels, their widgets, and the built-in actions of their buttons, as plain data.

A plugin describes its panel afresh in each frame, and the renderer paints it again only if the description differs.
Sizes are in pixels, before the interface is scaled. A colour is "#rrggbb", "#rrggbbaa" or a name from the theme.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from components.errors import suggestion
from components.grid import Place
from components.messages import Command
from components.ui.looks import Line

Align = Literal["start", "center", "end"]
Anchor = Literal["top-left", "top", "top-right", "left", "center", "right", "bottom-left", "bottom", "bottom-right"]
"""The corner or side of the window at which a `Panel` stands."""
_ANCHORS = get_args(Anchor)

# The top layers in drawing order, from back to front. Modal panels are drawn above problems (error messages), because
# a problem stays on the screen and must never cover their buttons.
PROBLEM_LAYER = 6
MODAL_DRAW_LAYER = 7
NOTICE_LAYER = 8
QUESTION_LAYER = 9

END_PAGE = "end"
"""The name of the page that opens when a game gets its `Ending`. Add a page of this name to replace the usual one."""


@dataclass(frozen=True)
class Label:
    """A widget that shows text. The text wraps where the panel would otherwise grow too wide."""

    text: str
    style: str = "body"
    """A text style of the theme: body, quiet, small, heading, title, story, figure, headline or banner."""
    color: str | None = None
    """A colour to use in place of the style's own."""
    lines: int = 12
    """The maximum number of lines. Longer text is first set smaller, and then cut short."""


@dataclass(frozen=True)
class Icon:
    """A widget that shows the first picture of a `[prop.ID]`, `size` pixels across."""

    prop: str | None
    size: int = 22
    turn: int = 0
    """The rotation, in degrees counter-clockwise."""
    dim: bool = False
    """If true, the icon is drawn faded."""


@dataclass(frozen=True)
class Swatch:
    """A widget that shows a sample of a colour or a terrain, as in a palette or a legend."""

    color: str
    size: int | None = None
    """The size in pixels, or None for the theme's."""
    prop: str | None = None
    """The id of a prop that is drawn on the swatch."""
    selected: bool = False
    """If true, the swatch is highlighted."""
    ground: str | None = None
    """One of a terrain's `ground_pictures`, which is drawn under the prop."""


@dataclass(frozen=True)
class Scene:
    """A widget that shows a little landscape for a card, `width` by `height` pixels: ground under a sky, with props."""

    color: str
    """The colour of the ground."""
    props: tuple[str, ...]
    """The ids of the props that stand in front."""
    behind: tuple[str, ...]
    """The ids of the props that stand further back, and are drawn smaller."""
    width: int
    height: int


@dataclass(frozen=True)
class Meter:
    """A widget that shows a progress bar, `width` pixels long. It is full when `value` reaches `most`."""

    value: float
    most: float
    color: str
    width: int = 80


@dataclass(frozen=True)
class Gap:
    """A widget that is empty space. In a row of a `filled` panel, it stretches to take all the spare width."""

    width: int = 0
    height: int = 0


@dataclass(frozen=True)
class Bitmap:
    """A widget that shows raw RGB pixels, listed from the top left. Each one is a physical pixel of the screen."""

    pixels: bytes
    width: int
    height: int
    action: object = None
    """The action of a click on the bitmap."""


@dataclass(frozen=True)
class Button:
    """A widget that makes any other widget clickable. For plain text, `button(text, action)` is shorter."""

    content: Widget
    action: object
    """What a click does.

    A `Command` is sent, and is the only kind of action that goes into the save. The name of a key binding does what
    its key does. `Open`, `Back`, `NewGame`, `PlayAgain` and `ToTitle` change the page or the game. A view system can
    find any other frozen value with `resource(Controls).asked(Kind)`. A tuple of these does each in turn.
    """
    enabled: bool = True
    """If false, the button is faded and does nothing."""
    selected: bool = False
    """If true, the button is highlighted, as the current one of several choices."""
    hint: str | None = None
    """Text that takes the tooltip's place, at the bottom left, while the pointer is on the button."""
    key: str | None = None
    """A key, or a name given to `app.bind_panel_key`, that presses the button while it is in the front modal panel."""
    bare: bool = False
    """If true, the button has no frame and no padding."""
    tight: bool = False
    """If true, the button has less padding at its sides."""

    def __post_init__(self) -> None:
        if not isinstance(self.content, Widget):
            raise TypeError(f"A Button holds a widget, not {self.content!r}. For plain text, use button(text, action).")


@dataclass(frozen=True)
class Row:
    """A widget that lays out its children from left to right, with smaller gaps if `dense`. Build one with `row`."""

    children: tuple[Widget, ...]
    dense: bool = False


@dataclass(frozen=True)
class Column:
    """A widget that lays out its children from top to bottom, with no gaps if `dense`. Build one with `column`."""

    children: tuple[Widget, ...]
    align: Align = "start"
    """Where narrower children stand: "start" (left), "center" or "end" (right)."""
    dense: bool = False


@dataclass(frozen=True)
class Grid:
    """A widget whose rows of cells line up in columns, with no gaps between rows if `dense`. Build one with `table`."""

    rows: tuple[tuple[Widget, ...], ...]
    dense: bool = False


Widget = Label | Icon | Swatch | Scene | Meter | Gap | Bitmap | Button | Row | Column | Grid
"""Anything that a `Panel` can hold. Widgets are frozen values, so build new ones in each frame."""


@dataclass(frozen=True)
class Panel:
    """A box of widgets over the map. A function given to `app.add_panel` or `app.add_page` returns one in each frame.

    The panel is painted again only when it differs from the last frame's.

        def score_panel() -> Panel:
            return Panel(column(Label("Score", "title"), str(resource(Score).points)), "top-right")
    """

    content: Widget
    anchor: Anchor
    """Where in the window the panel stands. Panels with the same anchor stack in the order in which they were added."""
    max_width: int = 340
    """The width in pixels at which text wraps."""
    filled: bool = False
    """If true, the panel is always `max_width` wide, and its buttons stretch."""
    modal: str | None = None
    """Any name here makes the panel modal: it takes all input, and the arrow keys move among its buttons.

    If several panels are modal, the last one wins.
    """
    beside: Place | None = None
    """A place on the map next to which the panel stands, instead of at its anchor."""
    solid: bool = True
    """If false, the panel moves out of the way of the hovered hex or, if it is a notice, of figures and buttons.

    It still takes any click that lands on it.
    """
    layer: int = 0
    """The panel's priority. A panel is hidden while one on a higher layer overlaps it.

    Panels on layers below 0 are also dropped from a stack that has grown too tall, the lowest layer first.
    """
    drop: int = 0
    """Extra space above the panel, in pixels."""
    last: bool = False
    """If true, the panel goes at the end of its anchor's stack, no matter when it was added."""
    first: object = None
    """For a modal panel: the action of the button that has the keyboard focus when the panel opens."""
    otherwise: object = None
    """For a modal panel: the action of any click or key that no button takes."""
    outside: object = None
    """For a modal panel: the action of a click outside it, in place of `otherwise`."""
    takes_text: bool = False
    """Set this if the panel has a text field. Keys that type a character then do nothing else."""
    marks: tuple[Line, ...] = field(default=(), compare=False)
    """Lines over a bitmap in the panel, such as the minimap, in pixels from the bitmap's bottom left.

    Changing them does not repaint the panel.
    """

    def __post_init__(self) -> None:
        if self.anchor not in _ANCHORS:
            raise ValueError(f'"{self.anchor}" is not an anchor. {suggestion(self.anchor, _ANCHORS)}')
        if not isinstance(self.content, Widget):
            raise TypeError(f"A panel holds a widget, such as Label(text) or column(...), not {self.content!r}")


def row(*children: Widget | str | None, dense: bool = False) -> Row:
    """Returns a `Row` of widgets, from left to right. A string becomes a `Label`, and None is left out."""
    return Row(_as_widgets(children), dense)


def column(*children: Widget | str | None, align: Align = "start", dense: bool = False) -> Column:
    """Returns a `Column` of widgets, from top to bottom. A string becomes a `Label`, and None is left out."""
    return Column(_as_widgets(children), align, dense)


def table(cells: Sequence[Widget], columns: int) -> Grid:
    """Returns a `Grid` that lays out `cells` row by row, with `columns` cells in each row."""
    missing = -len(cells) % columns
    padded = (*cells, *[Gap()] * missing)
    return Grid(tuple(padded[start : start + columns] for start in range(0, len(padded), columns)))


def fact_table(*pairs: tuple[str, Widget | str]) -> Grid:
    """Returns a grid of two columns, with each pair's name on the left and its value on the right."""
    return Grid(tuple(_as_widgets((Label(name, "quiet"), value)) for name, value in pairs))


def button(text: str, action: object, key: str | None = None, enabled: bool = True, selected: bool = False) -> Button:
    """Returns a `Button` with one line of text. `Button` explains the other arguments.

    If a `key` is given, the button shows it, and that key presses the button on a page or in a modal panel.
    """
    key_label = Label(key.replace("Escape", "Esc"), "key") if key else None
    return Button(row(Label(text, lines=1), Gap(), key_label), action, selected=selected, enabled=enabled, key=key)


def _as_widgets(children: tuple[Widget | str | None, ...]) -> tuple[Widget, ...]:
    return tuple(child if isinstance(child, Widget) else Label(str(child)) for child in children if child is not None)


# The actions below control pages, settings and games. Unlike commands, they are not part of play and are never saved.


@dataclass(frozen=True)
class Open:
    """An action for a button or a key. It opens the page that was added with `app.add_page` under the name `page`."""

    page: str
    subject: object = None
    """Any value, which the page can read as `resource(Menu).subject`. If it is a place, that place stays lit."""


@dataclass(frozen=True)
class Back:
    """An action for a button or a key. It closes the page in front."""


@dataclass(frozen=True)
class ScrollPage:
    """The action that makes the front page show its items from the index `to` onwards."""

    to: int


@dataclass(frozen=True)
class ChangeSetting:
    """The action that gives a new value to the field of the Settings that is named `setting`."""

    setting: str
    value: object


@dataclass(frozen=True)
class RebindKey:
    """The action that assigns the next key which the player presses to the named binding."""

    binding: str


@dataclass(frozen=True)
class NewGame:
    """An action for a button or a key. It saves the current game, and begins a new one in the game mode `mode`."""

    mode: str
    seed: str | None = None
    """The new game's seed, or None for a random one."""
    setup: tuple[Command, ...] = ()
    """Commands that the new game gets before `Start`, such as the player's choice of difficulty."""
    world: str | None = None
    """A key of `Worlds.offered`, to play on the world of that mod."""


@dataclass(frozen=True)
class PlayAgain:
    """An action for a button or a key. It saves this game, and begins another with the same mode, rules and setup."""

    same_seed: bool = False
    """If false, the new game gets a random seed."""


@dataclass(frozen=True)
class ToTitle:
    """An action for a button or a key. It saves the current game, and goes to the title screen."""


@dataclass(frozen=True)
class PlayMap:
    """The action that starts a game on the editor's map, with the editor's rules. The editor stays open behind it."""

    tiles: Command
    """The LayTiles command that puts the map into the new game."""
