from components import Turn, messages, tile
from components.grid import borders
from components.ui import looks
from components.world import features, world_state
from systems import App
from systems.core.turns import NewTurnSystem, StageSystem


def build(app: App) -> None:
    app.declare(borders, features, looks, messages, tile, world_state)
    app.add_resource(Turn())
    app.add_system(StageSystem())
    app.add_system(NewTurnSystem(), "generation")
