from components.ui.view_state import Hover
from systems import App
from systems.picking.picking_system import PickingSystem


def build(app: App) -> None:
    app.add_resource(Hover())
    app.add_system(PickingSystem(), "picking")
