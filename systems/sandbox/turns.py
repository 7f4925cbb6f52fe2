"""The passing of turns, with its keys and its panel, which the editor and the world view share."""

import esper

from components.messages import PassTurn
from components.resources import Seed, Turn
from components.ui.input import Bindings
from components.ui.settings import Theme
from components.ui.view_state import Clock, Controls, Menu, Playback
from components.ui.widgets import Gap, Label, Panel, Widget, column, row
from systems import App, end_turn, inbox, key_button, resource, send
from systems.core.messages import MessageQueue

_SECONDS_PER_AUTO_TURN = 0.3


def bind_turn_keys(app: App) -> None:
    app.bind_key("pass turn", "Space", "Let a turn pass", command=PassTurn())
    app.bind_key("run turns", "R", "Let turns run by themselves, or stop them")


class TurnSystem(esper.Processor):
    """Ends the turn on the command `PassTurn`."""

    def process(self, dt: float) -> None:
        if inbox(PassTurn):
            end_turn()


class AutoTurnSystem(esper.Processor):
    """Sends `PassTurn` a few times a second while the "Run turns" button is on, once each turn has ended."""

    def __init__(self) -> None:
        self._next_turn_at = 0.0

    def process(self, dt: float) -> None:
        controls = resource(Controls)
        # Undo, redo and passing a turn by hand all stop the automatic turns. After an undo, another turn would at once
        # clear the redo stack.
        if any(map(controls.pressed, ("undo", "redo", "pass turn"))):
            controls.switched_on.discard("run turns")
        if "run turns" not in controls.switched_on or resource(Menu).front or not resource(Playback).running:
            return
        clock = resource(Clock)
        clock.stay_awake()
        queue = resource(MessageQueue)
        if queue.settled and not queue.commands and clock.now >= self._next_turn_at:
            self._next_turn_at = clock.now + _SECONDS_PER_AUTO_TURN
            send(PassTurn())


def turns_panel(*more: Widget | None) -> Panel:
    """Returns the panel with the turn number, the buttons that let turns pass, and below them the widgets `more`.

    The panel stands under the minimap, on the right, to leave room on the left for tooltips under the tools panel.
    """
    switched_on = resource(Controls).switched_on
    is_running = "run turns" in switched_on
    changes_button = None
    if "coming changes" in resource(Bindings).by_name:
        changes_button = key_button("coming changes", "Show changes", selected="coming changes" in switched_on)
    content = column(
        row(
            Label(f"Turn {resource(Turn).number:,}", "heading", lines=1),
            Gap(),
            Label(f"World {resource(Seed).text}", "small", "quiet", lines=1),
        ),
        key_button("pass turn", "Pass a turn"),
        key_button("run turns", "Stop" if is_running else "Run turns", selected=is_running),
        changes_button,
        *more,
    )
    spacing = resource(Theme).spacing
    minimap_panel_width = round(spacing.minimap[0] + 2 * spacing.padding)
    return Panel(content, "top-right", minimap_panel_width, filled=True, last=True)
