"""Panels, their widgets, and the built-in actions of their buttons, as plain data.

A plugin describes its panel afresh in each frame, and the renderer repaints the panel only if it has changed. Sizes are
in pixels, before the interface is scaled. A colour is "#rrggbb", "#rrggbbaa" or a name from the theme.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from components.errors import suggestion
from components.grid import HexPos, Place
from components.messages import Command
from components.ui.looks import Line

Align = Literal["start", "center", "end"]
Anchor = Literal["top-left", "top", "top-right", "left", "center", "right", "bottom-left", "bottom", "bottom-right"]
"""The corner or side of the window at which a `Panel` stands."""
_ANCHORS = get_args(Anchor)

# The topmost values of Panel.layer, from back to front. Modal panels are drawn above error messages ("problems"),
# because an error message stays on the screen and must never cover a modal panel's buttons.
PROBLEM_LAYER = 6
MODAL_DRAW_LAYER = 7
NOTICE_LAYER = 8
QUESTION_LAYER = 9

END_PAGE = "end"
"""The name of the menu page that opens when a game gets its `Ending`. Add a page of this name to replace it."""


@dataclass(frozen=True)
class Label:
    """A widget that shows text. The text wraps where the panel would otherwise grow too wide."""

    text: str
    style: str = "body"
    """A text style of the theme: body, quiet, small, heading, title, story, figure, headline or banner."""
    color: str | None = None
    """A colour to use in place of the style's own."""
    lines: int = 12
    """The maximum number of lines. Text that does not fit gets a smaller font, and is then cut short."""
    caret: int | None = None
    """If set, a caret is drawn after this many characters. `TextField` uses it."""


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
    """A widget that shows a small illustration of `width` by `height` pixels: props standing on ground under a sky."""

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
    loss: float = 0
    """How much of `value` a previewed action would take away. That part of the bar is drawn pale."""


@dataclass(frozen=True)
class HexPatch:
    """A widget that shows a small shape of hexes, such as the piece of land that a card would place."""

    hexes: Sequence[HexPos]
    """The hexes that are filled, as offsets from the middle. The middle hex is marked with a dot."""
    color: str
    size: int = 54
    """The widget's width and height in pixels."""

    def __post_init__(self) -> None:
        # A panel must be hashable, and functions such as `spiral` return a list.
        object.__setattr__(self, "hexes", tuple(self.hexes))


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
    """What a click on the bitmap does. It takes the same values as `Button.action`."""


@dataclass(frozen=True)
class Button:
    """A widget that makes any other widget clickable. For plain text, `button(text, action)` is shorter."""

    content: Widget
    action: object
    """What a click does.

    A `Command` is sent, and is the only kind of action that goes into the save. The name of a key binding does what its
    key does. `Open`, `Back`, `NewGame`, `PlayAgain` and `ToTitle` change the menu page or the game. Any other frozen
    value is left for a system of your own, which finds it with `resource(Controls).asked(Kind)`. A tuple of several
    actions performs them in order.
    """
    enabled: bool = True
    """If false, the button is faded and does nothing."""
    selected: bool = False
    """If true, the button is highlighted, as the current one of several choices."""
    hint: str | None = None
    """Text that replaces the tooltip at the bottom left of the window while the pointer is on the button."""
    key: str | None = None
    """The key that presses this button in the front modal panel. It may be a name given to `app.bind_panel_key`."""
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


Widget = Label | Icon | Swatch | Scene | Meter | HexPatch | Gap | Bitmap | Button | Row | Column | Grid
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
    """If false, the panel moves aside so as not to cover the hovered hex. A notice avoids figures and buttons instead.

    The panel still takes any click that lands on it.
    """
    layer: int = 0
    """The panel's priority. A panel is hidden while one on a higher layer overlaps it.

    If the panels at one anchor are too tall to fit, those on layers below 0 are left out, the lowest layer first.
    """
    drop: int = 0
    """Extra space above the panel, in pixels."""
    last: bool = False
    """If true, the panel is stacked after all other panels with the same anchor, no matter when it was added."""
    first: object = None
    """For a modal panel: the action of the button that has the keyboard focus when the panel opens."""
    otherwise: object = None
    """For a modal panel: the action of any click or key that no button takes."""
    outside: object = None
    """For a modal panel: the action of a click outside it, in place of `otherwise`."""
    marks: tuple[Line, ...] = field(default=(), compare=False)
    """Lines over a bitmap in the panel, such as the minimap, in pixels from the bitmap's bottom left.

    Changing these lines does not repaint the panel, so they are cheap to update in each frame.
    """
    opaque: bool = False
    """For a modal panel: if true, the map, the other panels and notices are hidden, even under an open menu page."""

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

    If a `key` is given, the button shows it, and that key presses the button on a menu page or in a modal panel.
    """
    key_label = Label(short_key_name(key), "key") if key else None
    return Button(row(Label(text, lines=1), Gap(), key_label), action, selected=selected, enabled=enabled, key=key)


def short_key_name(key: str) -> str:
    """Returns a key's name as it is shown on screen, such as "Esc" for "Escape"."""
    return key.replace("Escape", "Esc").replace("RightClick", "Right click")


def _as_widgets(children: tuple[Widget | str | None, ...]) -> tuple[Widget, ...]:
    return tuple(child if isinstance(child, Widget) else Label(str(child)) for child in children if child is not None)


# The button actions below control menu pages, settings and games. Unlike commands, they are not part of play and are
# never saved.


@dataclass(frozen=True)
class Open:
    """An action for a button or a key. It opens the menu page that `app.add_page` added under the name `page`."""

    page: str
    subject: object = None
    """Any value, which the menu page reads as `resource(Menu).subject`. A hex, edge or corner stays highlighted."""


@dataclass(frozen=True)
class Back:
    """An action for a button or a key. It closes the menu page in front."""


@dataclass(frozen=True)
class EditText:
    """The action of the button that is a panel's text field. Enter in the field asks for the action `on_enter`."""

    on_enter: object


@dataclass(frozen=True)
class ScrollPage:
    """A button's action that scrolls the front menu page, so that its list starts with the item at the index `to`."""

    to: int


@dataclass(frozen=True)
class ChangeSetting:
    """A button's action that sets the field of `Settings` that is named `setting` to `value`."""

    setting: str
    value: object


@dataclass(frozen=True)
class RebindKey:
    """A button's action that waits for the player's next key press, and assigns that key to the named key binding."""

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
    """The id of a mod whose world the new game uses (a key of `Worlds.offered`), or None for the usual world."""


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
    """A button's action that starts a game on the editor's map, with the editor's rules. The editor stays open."""

    tiles: Command
    """The LayTiles command that puts the map into the new game."""
