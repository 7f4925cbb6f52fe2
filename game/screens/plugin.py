from game.screens import menus
from game.screens.backdrop import BackdropSystem
from game.screens.drift import DriftSystem
from game.screens.maps import export_page, open_page
from game.screens.message import message_page
from game.screens.mods import mods_page, trust_page
from game.screens.requests import Shelves
from game.screens.saves import saves_page
from game.screens.settings import settings_page
from systems import App


def build(app: App) -> None:
    app.add_resource(Shelves())
    app.add_page("saves", saves_page)
    app.add_page("settings", settings_page)
    app.add_page("message", message_page)
    app.bind_key("screenshot", "F12", "Save a screenshot", always=True)
    if app.mode == "title":
        app.add_page("title", menus.title)
        app.add_page("mods", mods_page)
        app.add_page("trust", trust_page)
        app.add_system(BackdropSystem())
        app.add_system(DriftSystem(), "input", after="CameraSystem")
    else:
        app.add_page("menu", menus.pause)
        app.add_page("open", open_page)
        app.add_page("export", export_page)
        app.bind_key("save", "Ctrl+S", "Save now", always=True)
