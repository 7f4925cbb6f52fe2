from game.window.screens import main_menus
from game.window.screens.backdrop import BackdropSystem
from game.window.screens.drift import DriftSystem
from game.window.screens.map_pages import export_page, open_page
from game.window.screens.message_page import message_page
from game.window.screens.mods_page import mods_page, trust_page
from game.window.screens.requests import PageData
from game.window.screens.saves_page import saves_page
from game.window.screens.settings_page import settings_page
from systems import App


def build(app: App) -> None:
    app.add_resource(PageData())
    app.add_page("saves", saves_page)
    app.add_page("settings", settings_page)
    app.add_page("message", message_page)
    app.bind_key("screenshot", "F12", "Save a screenshot", always=True)
    if app.mode == "title":
        app.add_page("title", main_menus.title)
        app.add_page("mods", mods_page)
        app.add_page("trust", trust_page)
        app.add_system(BackdropSystem())
        app.add_system(DriftSystem(), "input", after="CameraSystem")
    else:
        app.add_page("menu", main_menus.pause)
        app.add_page("open", open_page)
        app.add_page("export", export_page)
        app.bind_key("save", "Ctrl+S", "Save now", always=True)
