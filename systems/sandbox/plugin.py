from components.sandbox import Grow, GrowFrontier
from systems import App
from systems.sandbox.hud import status
from systems.sandbox.spawning import SpawningSystem


def build(app: App) -> None:
    if app.mode != "sandbox":
        return
    app.add_system(SpawningSystem())
    app.bind_key("grow", "Click", "Grow a tile's neighbours", on_tile=Grow)
    app.bind_key("grow frontier", "G", "Grow the whole frontier", command=GrowFrontier(), button="Grow all")
    app.add_status(status)
