from components import sandbox
from components.editor import TOOLS, Hand
from components.sandbox import EditorRule, GrowFrontier, History, Journal, PassTurn, Redo, Undo
from components.world import Landmarks
from systems import App
from systems.sandbox import hand, hud, marks, tools
from systems.sandbox.history import HistorySystem
from systems.sandbox.painting import PaintingSystem
from systems.sandbox.placing import PlacingSystem
from systems.sandbox.regrowth import RegrowthSystem
from systems.sandbox.spawning import SpawningSystem
from systems.sandbox.turns import TurnSystem


def build(app: App) -> None:
    app.declare(sandbox)
    app.add_table("editor", EditorRule)
    if app.mode != "sandbox":
        return
    for value in (Journal(), History(), Landmarks()):
        app.add_resource(value)
    for system in (HistorySystem, SpawningSystem, PaintingSystem, PlacingSystem, RegrowthSystem, TurnSystem):
        app.add_system(system())

    app.bind_key("use tool", "Click Enter", "Use the tool", on_tile=hand.use, anywhere=True)
    app.bind_key("stroke", "", "Go on with a stroke", on_tile=hand.drag, anywhere=True)
    app.bind_key("pick up", "RightClick", "Take up a tile's terrain", on_tile=hand.pick_up)
    for number, tool in enumerate(TOOLS, 1):
        app.bind_key(f"tool {tool}", str(number), f"Tool: {tool}")
    app.bind_key("smaller brush", "[", "Smaller brush")
    app.bind_key("larger brush", "]", "Larger brush")
    app.bind_key("previous entry", ",", "Previous in the palette")
    app.bind_key("next entry", ".", "Next in the palette")
    app.bind_key("undo", "Ctrl+Z", "Undo", command=Undo())
    app.bind_key("redo", "Ctrl+Y", "Redo", command=Redo())
    app.bind_key("pass turn", "Space", "Let a turn pass (for mods)", command=PassTurn())
    app.bind_key("play", "T", "Play from here", button="Play")
    app.bind_key("export", "E", "Export the map", button="Export")
    app.bind_key("open", "O", "Open a map", button="Open")
    app.bind_key("grow frontier", "G", "Grow the whole frontier", command=GrowFrontier(), button="Grow all")
    if app.has_window:
        app.add_resource(Hand(), saved=False)
        app.add_system(tools.ToolSystem(), "input", after="CursorSystem")
        app.add_panel(hud.panel)
        app.add_overlay(marks.shapes)
