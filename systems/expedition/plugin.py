from components.expedition import party
from components.expedition.party import PartyRule, WalkTo
from components.world import Fog
from systems import App
from systems.expedition.follow import FollowSystem
from systems.expedition.movement import MovementSystem
from systems.expedition.preview import Preview, PreviewSystem, route_shapes, route_tooltip, status
from systems.expedition.sight import SightSystem
from systems.expedition.start import StartSystem


def build(app: App) -> None:
    app.declare(party)
    app.add_table("party", PartyRule)
    if app.mode != "expedition":
        return
    app.add_resource(Fog())
    app.add_system(StartSystem())
    app.add_system(MovementSystem())
    app.add_system(SightSystem())
    app.bind_key("walk", "Click", "Walk there", on_tile=WalkTo)

    app.add_resource(Preview())
    app.add_system(PreviewSystem(), "picking", after="PickingSystem")
    app.add_system(FollowSystem(), "input", before="CameraSystem")
    app.add_overlay(route_shapes)
    app.add_tooltip(route_tooltip)
    app.add_status(status)
