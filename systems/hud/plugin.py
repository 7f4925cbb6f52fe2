from components.menu import Menu
from components.view import Notices
from systems import App
from systems.hud.keys import keys_page
from systems.hud.menu import MenuSystem
from systems.hud.minimap import MinimapSystem
from systems.hud.notices import NoticeSystem, notices, problems
from systems.hud.status import status
from systems.hud.toolbar import toolbar
from systems.hud.tooltip import hover_outline, tooltip


def build(app: App) -> None:
    on_title = app.mode == "title"
    app.add_resource(Notices())
    app.add_resource(Menu(["title"] if on_title else []))
    app.add_system(MenuSystem(always_open=on_title), "picking")
    app.add_system(NoticeSystem(), "render")
    app.add_page("keys", keys_page)
    app.bind_key("menu", "Escape", "Menu", button=None if on_title else "Menu", always=True)
    app.bind_key("keys", "F1", "This list", always=True)
    if not on_title:
        minimap = MinimapSystem()
        app.add_system(minimap, "render")
        app.add_overlay(hover_outline)
        for panel in (status, minimap.panel, tooltip, toolbar):
            app.add_panel(panel)
    app.add_panel(notices)
    app.add_panel(problems)
