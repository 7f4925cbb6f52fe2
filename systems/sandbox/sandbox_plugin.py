"""The plugin "sandbox": its systems and keys, and the passing of turns in the editor."""

import esper

from components import sandbox
from components.features import Landmarks
from components.messages import PassTurn
from components.resources import Journal
from components.sandbox import TOOLS, EditorRule, GrowFrontier, History, NameDraft, Redo, ToolSelection, Undo
from components.ui.view_state import Clock, Controls, Menu, Playback
from systems import App, end_turn, inbox, resource, send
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
# These keys select the tools, in the order of TOOLS. The 8 is left for the first kind of mark that a game adds.
_TOOL_KEYS = "123456790M"


def build(app: App) -> None:
    app.declare(sandbox)
    app.add_table("editor", EditorRule)
    if app.mode != "sandbox":
        return
    # Clicks need no pause between them here, because a drag sends many commands and every edit can be undone.
    app.play.reaction_time = None
    app.add_resource(Journal())
    app.add_resource(History())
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
    """While "run turns" is switched on, sends `PassTurn` a few times a second, whenever the last turn has finished."""

    def __init__(self) -> None:
        self._next_turn_at = 0.0

    def process(self, dt: float) -> None:
        controls = resource(Controls)
        # Undo and redo stop the automatic turns, because the next turn would at once wipe out the steps to redo.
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
