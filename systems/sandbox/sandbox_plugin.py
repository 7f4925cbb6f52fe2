from components import sandbox
from components.features import Landmarks
from components.resources import Journal
from components.sandbox import EditorRule, History, NameDraft, ToolSelection
from systems import App
from systems.sandbox import editor_overlay, editor_panel, name_page, tool_system
from systems.sandbox.editor_keys import bind_keys
from systems.sandbox.history import HistorySystem
from systems.sandbox.painting import PaintingSystem
from systems.sandbox.passing_turns import AutoTurnSystem, TurnSystem
from systems.sandbox.placing import PlacingSystem, RenamingSystem
from systems.sandbox.regrowth import RegrowthSystem
from systems.sandbox.road_laying import RoadSystem
from systems.sandbox.spawn_points import SpawningSystem


def build(app: App) -> None:
    app.declare(sandbox)
    app.add_table("editor", EditorRule)
    if app.mode != "sandbox":
        return
    # Strokes come faster than frames, and all that a command does here can be undone.
    app.play.reaction_time = None
    for value in (Journal(), History(), Landmarks()):
        app.add_resource(value)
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

    bind_keys(app)
    if app.has_window:
        app.add_resource(ToolSelection(), saved=False)
        app.add_resource(NameDraft(), saved=False)
        app.add_system(tool_system.ToolSystem(), "input", after="CursorSystem")
        app.add_system(AutoTurnSystem(), "input", after="ToolSystem")
        app.add_system(name_page.NameTypingSystem(), "input", after="ToolSystem")
        app.add_page(name_page.PAGE, name_page.page)
        app.add_panel(editor_panel.panel)
        app.add_panel(editor_panel.turns_panel)
        app.add_overlay(editor_overlay.shapes)
