"""The plugin "sandbox": the systems and keys of the map editor."""

from components import sandbox
from components.features import Landmarks
from components.resources import Journal
from components.sandbox import TOOLS, EditorRule, GrowFrontier, History, NameDraft, Redo, ToolSelection, Undo
from systems import App
from systems.core.change_log import ChangeLog
from systems.sandbox.editing import (
    PaintingSystem,
    PlacingSystem,
    RegrowthSystem,
    RenamingSystem,
    RoadSystem,
    SpawningSystem,
)
from systems.sandbox.editor_view import editor_overlay, name_page, tools_panel
from systems.sandbox.history import HistorySystem
from systems.sandbox.tools import NAME_PAGE, NameTypingSystem, ToolSystem, drag_tool, pick_terrain, use_tool
from systems.sandbox.turns import AutoTurnSystem, TurnSystem, bind_turn_keys, turns_panel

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
    bind_turn_keys(app)
    app.bind_key("play", "T", "Play from here", button="Play")
    app.bind_key("export", "E", "Export the map", button="Export")
    app.bind_key("open", "O", "Open a map", button="Open")
    app.bind_key("grow frontier", "G", "Grow the whole frontier", command=GrowFrontier(), button="Grow all")
