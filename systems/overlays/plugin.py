from systems import App
from systems.overlays import construction, picking


def build(app: App) -> None:
    app.bind_key("construction", "F2", "Show how a hex is constructed")
    app.add_overlay(construction.shapes)
    app.add_panel(construction.panel)
    app.bind_key("picking", "F3", "Show how a pixel is picked")
    app.add_overlay(picking.shapes)
    app.add_panel(picking.panel)
