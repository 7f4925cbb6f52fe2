from components.ui.menu import END_PAGE, Menu
from components.ui.view_state import Notices
from systems import App
from systems.ui.end_page import EndPageSystem, end_page, way_back
from systems.ui.keys_page import keys_page
from systems.ui.minimap import MinimapSystem
from systems.ui.notices import NoticeSystem, notices, problems
from systems.ui.paging import MenuSystem
from systems.ui.place_names import NameSystem
from systems.ui.toolbar import status, toolbar
from systems.ui.tooltip import hover_outline, tile_facts, tooltip


def build(app: App) -> None:
    on_title = app.mode == "title"
    app.add_resource(Notices())
    app.add_resource(Menu(["title"] if on_title else []))
    app.add_system(MenuSystem(), "picking")
    app.add_system(NoticeSystem(), "render")
    app.add_page("keys", keys_page)
    app.bind_key("menu", "Escape", "Menu", button=None if on_title else "Menu", always=True)
    app.bind_key("keys", "F1", "This list", always=True)
    if not on_title:
        app.add_system(EndPageSystem(), "render")
        app.add_page(END_PAGE, end_page)
        names = NameSystem()
        app.add_system(names, "render")
        app.add_overlay(names.shapes)
        app.add_overlay(hover_outline)
        for panel in (status, tooltip, toolbar, way_back):
            app.add_panel(panel)
    app.add_panel(notices)
    app.add_panel(problems)


def build_minimap(app: App) -> None:
    if app.mode != "title":
        app.add_system(minimap := MinimapSystem(), "render")
        app.add_panel(minimap.panel)


def build_tile_facts(app: App) -> None:
    app.add_tooltip(tile_facts)
