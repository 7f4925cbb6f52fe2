from components.ui.menu import END_PAGE
from systems import App
from systems.ui.end_page import EndPageSystem, end_page, way_back
from systems.ui.minimap import MinimapSystem
from systems.ui.place_names import NameSystem
from systems.ui.toolbar import status, toolbar
from systems.ui.tooltip import tile_facts, tooltip


def build(app: App) -> None:
    if app.mode == "title":
        return
    app.add_system(EndPageSystem(), "render")
    app.add_page(END_PAGE, end_page)
    names = NameSystem()
    app.add_system(names, "render")
    app.add_overlay(names.shapes)
    for panel in (status, tooltip, toolbar, way_back):
        app.add_panel(panel)


def build_minimap(app: App) -> None:
    app.require_plugins("ui")
    if app.mode != "title":
        minimap = MinimapSystem()
        app.add_system(minimap, "render")
        app.add_panel(minimap.panel)


def build_tile_facts(app: App) -> None:
    app.require_plugins("ui")
    app.add_tooltip(tile_facts)
