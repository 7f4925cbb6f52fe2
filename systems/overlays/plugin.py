from systems import App
from systems.overlays import construction, explanation, inspector, picking
from systems.overlays.diagrams import DiagramSystem


def build(app: App) -> None:
    app.add_system(DiagramSystem(), "input", after="InputSystem")
    app.bind_key("construction", "F2", "Show how a hex is constructed")
    app.add_overlay(construction.shapes)
    app.add_panel(construction.panel)
    app.bind_key("picking", "F3", "Show how a pixel is picked")
    app.add_overlay(picking.shapes)
    app.add_panel(picking.panel)
    app.bind_key("explain", "X", "Explain why a tile has its terrain")
    app.add_overlay(explanation.shapes)
    app.add_panel(explanation.panel)
    app.bind_key("inspector", "F4", "Inspect systems, entities and events")
    app.bind_key("pause", "F7", "Pause or resume play")
    app.bind_key("single step", "F8", "Run one frame of play, and pause")
    app.add_system(inspector.PlaybackSystem(), "input", after="InputSystem")
    readout = inspector.Readout()
    app.add_panel(readout.systems)
    app.add_panel(readout.world)
    app.add_panel(inspector.pause_sign)
