from systems import App
from systems.overlays import construction, explanation, picking


def build(app: App) -> None:
    app.bind_key("construction", "F2", "Show how a hex is constructed")
    app.add_overlay(construction.shapes)
    app.add_panel(construction.panel)
    app.bind_key("picking", "F3", "Show how a pixel is picked")
    app.add_overlay(picking.shapes)
    app.add_panel(picking.panel)
    app.bind_key("explain", "X", "Explain why a tile has its terrain")
    app.add_overlay(explanation.shapes)
    app.add_panel(explanation.panel)
