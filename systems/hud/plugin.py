from components.view import Notices
from systems import App
from systems.hud.keys import key_list, toolbar
from systems.hud.notices import NoticeSystem, notices, problems
from systems.hud.status import status
from systems.hud.tooltip import hover_outline, tooltip


def build(app: App) -> None:
    app.add_resource(Notices())
    app.add_system(NoticeSystem(), "render")
    app.bind_key("keys", "F1 ?", "This list", button="Keys")
    app.bind_key("save", "Ctrl+S", "Save now (it also saves by itself)")
    app.add_overlay(hover_outline)
    for panel in (status, tooltip, toolbar, notices, key_list, problems):
        app.add_panel(panel)
