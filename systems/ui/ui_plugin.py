from components.ui.menu import Menu
from components.ui.view_state import Notices
from systems import App
from systems.ui.keys_page import keys_page
from systems.ui.minimap import MinimapSystem
from systems.ui.notices import NoticeSystem, notices, problems
from systems.ui.paging import MenuSystem
from systems.ui.place_names import NameSystem
from systems.ui.toolbar import status, toolbar
from systems.ui.tooltip import hover_outline, tooltip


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
        minimap = MinimapSystem()
        app.add_system(minimap, "render")
        names = NameSystem()
        app.add_system(names, "render")
        app.add_overlay(names.shapes)
        app.add_overlay(hover_outline)
        for panel in (status, minimap.panel, tooltip, toolbar):
            app.add_panel(panel)
    app.add_panel(notices)
    app.add_panel(problems)
