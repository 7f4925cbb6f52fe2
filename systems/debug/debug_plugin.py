"""The plugin "debug", which binds the keys for the diagrams, the explanations and the inspector."""

from systems import App
from systems.debug import diagrams, explanation, inspector
from systems.debug.diagrams import DiagramSystem
from systems.debug.inspector import PlaybackSystem


def build(app: App) -> None:
    if app.mode == "title":
        return
    app.add_system(DiagramSystem(), "input", after="InputSystem")
    app.bind_key("construction", "F2", "How a hex is built")
    app.add_overlay(diagrams.construction_shapes)
    app.add_panel(diagrams.construction_panel)

    app.bind_key("picking", "F3", "How a pixel is picked")
    app.add_overlay(diagrams.picking_shapes)
    app.add_panel(diagrams.picking_panel)

    app.bind_key("explain", "X", "Why a tile is as it is")
    app.add_overlay(explanation.parent_link)
    app.add_panel(explanation.terrain_panel)
    app.add_panel(explanation.changes_panel)

    app.bind_key("inspector", "F4", "Inspector", always=True)
    app.bind_key("pause", "F7", "Pause or resume play", always=True)
    app.bind_key("single step", "F8", "Run one frame of play", always=True)
    app.add_system(PlaybackSystem(), "input", after="InputSystem")
    app.add_panel(inspector.throttled(inspector.systems_panel))
    app.add_panel(inspector.throttled(inspector.world_panel))
    app.add_panel(inspector.pause_panel)
