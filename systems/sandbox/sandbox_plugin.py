"""The plugin "sandbox": its systems and keys, and the passing of turns in the editor."""

import esper

from components import sandbox
from components.features import Landmarks
from components.messages import PassTurn
from components.resources import Journal
from components.sandbox import TOOLS, EditorRule, GrowFrontier, History, NameDraft, Redo, ToolSelection, Undo
from components.ui.view_state import Clock, Controls, Menu, Playback
from systems import App, end_turn, inbox, resource, send
from systems.core.change_log import ChangeLog
from systems.core.messages import MessageQueue
from systems.sandbox.editing import (
    PaintingSystem,
    PlacingSystem,
    RegrowthSystem,
    RenamingSystem,
    RoadSystem,
    SpawningSystem,
)
from systems.sandbox.editor_view import editor_overlay, name_page, tools_panel, turns_panel
from systems.sandbox.history import HistorySystem
from systems.sandbox.tools import NAME_PAGE, NameTypingSystem, ToolSystem, drag_tool, pick_terrain, use_tool

_SECONDS_PER_AUTO_TURN = 0.3
# These keys select the editor's tools, in the order of TOOLS. The key 8 is kept free for the tool that places a game's
# own first kind of mark (see `app.add_mark`).
_TOOL_KEYS = "123456790M"


def build(app: App) -> None:
    app.declare(sandbox)
    app.add_table("editor", EditorRule)
    if app.mode != "sandbox":
        return
    # Other modes ignore clicks for a moment after the screen changes, to prevent accidents. The editor does not,
    # because a drag sends many commands in quick succession and every edit can be undone.
    app.play.reaction_time = None
    app.add_resource(Journal())
    app.add_resource(History())
    app.add_resource(ChangeLog())
    app.add_resource(Landmarks())
    app.add_system(HistorySystem(), after="RulesSystem")
    for system in (
        SpawningSystem,
        PaintingSystem,
        PlacingSystem,
        RenamingSystem,
        RoadSystem,
        RegrowthSystem,
        TurnSystem,
    ):
        app.add_system(system(), after="HistorySystem")

    _bind_keys(app)
    if app.has_window:
        app.add_resource(ToolSelection(), saved=False)
        app.add_resource(NameDraft(), saved=False)
        app.add_system(ToolSystem(), "input", after="CursorSystem")
        app.add_system(AutoTurnSystem(), "input", after="ToolSystem")
        app.add_system(NameTypingSystem(), "input", after="ToolSystem")
        app.add_page(NAME_PAGE, name_page)
        app.add_panel(tools_panel)
        app.add_panel(turns_panel)
        app.add_overlay(editor_overlay)


def _bind_keys(app: App) -> None:
    app.bind_key("use tool", "Click Enter", "Use the tool", on_tile=use_tool, anywhere=True)
    app.bind_key("stroke", "", "Go on with a stroke", on_tile=drag_tool, anywhere=True)
    app.bind_key("pick up", "RightClick", "Take up a tile's terrain", on_tile=pick_terrain)
    for tool, key in zip(TOOLS, _TOOL_KEYS, strict=True):
        app.bind_key(f"tool {tool}", key, f"Tool: {tool}")
    app.bind_key("remove roads", "Delete Backspace", "Remove or lay roads")
    app.bind_key("smaller brush", "[", "Smaller brush")
    app.bind_key("larger brush", "]", "Larger brush")
    app.bind_key("previous entry", ",", "Previous in the palette")
    app.bind_key("next entry", ".", "Next in the palette")
    app.bind_key("undo", "Ctrl+Z", "Undo", command=Undo())
    app.bind_key("redo", "Ctrl+Y Ctrl+Shift+Z", "Redo", command=Redo())
    app.bind_key("pass turn", "Space", "Let a turn pass", command=PassTurn())
    app.bind_key("run turns", "R", "Let turns run by themselves, or stop them")
    app.bind_key("play", "T", "Play from here", button="Play")
    app.bind_key("export", "E", "Export the map", button="Export")
    app.bind_key("open", "O", "Open a map", button="Open")
    app.bind_key("grow frontier", "G", "Grow the whole frontier", command=GrowFrontier(), button="Grow all")


class TurnSystem(esper.Processor):
    """Ends the turn on the command `PassTurn`."""

    def process(self, dt: float) -> None:
        if inbox(PassTurn):
            end_turn()


class AutoTurnSystem(esper.Processor):
    """Sends `PassTurn` a few times a second while the editor's "Run turns" button is on, once each turn has ended."""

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
