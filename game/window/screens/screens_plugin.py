from components.ui.menu import Worlds
from game.mods.mod import installed_mods
from game.saves.slots import list_saves
from game.spec import TITLE_MODE
from game.window.screens.backdrop import BackdropSystem, DriftSystem
from game.window.screens.dialogs import message_page
from game.window.screens.main_menus import pause, saves_page, settings_page, title_page
from game.window.screens.map_pages import export_page, map_files, open_page
from game.window.screens.mods_page import mods_page, refresh_mods, trust_page, worlds_among
from game.window.screens.requests import PageData
from systems import App, resource
from systems.core.registries import Displays


def build(app: App) -> None:
    app.add_resource(PageData())
    app.add_resource(Worlds())
    app.add_page("saves", saves_page)
    app.add_page("settings", settings_page)
    app.add_page("message", message_page)
    app.bind_key("screenshot", "F12", "Save a screenshot", always=True)
    if app.mode == TITLE_MODE:
        app.add_page("title", title_page)
        app.add_page("mods", mods_page)
        app.add_page("trust", trust_page)
        app.add_system(BackdropSystem())
        app.add_system(DriftSystem(), "input", after="CameraSystem")
    else:
        app.add_page("menu", pause)
        app.add_page("open", open_page)
        app.add_page("export", export_page)
        app.bind_key("save", "Ctrl+S", "Save now", always=True)


def refresh_page(page: str | None) -> None:
    """Read from the disk what a page lists."""
    if page in ("title", "saves"):
        resource(PageData).saves = list_saves()
    elif page == "open":
        resource(PageData).maps = map_files()
    elif page == "mods":
        refresh_mods()
    elif any(each.name == page and each.sets_up for each in resource(Displays).page_list):
        layers = worlds_among(installed_mods())
        resource(Worlds).offered = {name: (layer.name, layer.header.description) for name, layer in layers.items()}
