from components import sandbox
from components.sandbox import Grow, GrowFrontier, Journal, Paint, PassTurn
from systems import App
from systems.sandbox.hud import status
from systems.sandbox.painting import PaintingSystem
from systems.sandbox.regrowth import RegrowthSystem
from systems.sandbox.spawning import SpawningSystem
from systems.sandbox.turns import TurnSystem


def build(app: App) -> None:
    app.declare(sandbox)
    if app.mode != "sandbox":
        return
    app.add_resource(Journal())
    app.add_system(SpawningSystem())
    app.add_system(PaintingSystem())
    app.add_system(RegrowthSystem())
    app.add_system(TurnSystem())
    app.bind_key("grow", "Click Enter", "Grow a tile's neighbours", on_tile=Grow)
    app.bind_key("grow frontier", "G", "Grow the whole frontier", command=GrowFrontier(), button="Grow all")
    app.bind_key("paint", "P RightClick", "Paint a tile with the next terrain", on_tile=Paint)
    app.bind_key("pass turn", "Space", "Let a turn pass, for mods that count them", command=PassTurn())
    app.add_status(status)
