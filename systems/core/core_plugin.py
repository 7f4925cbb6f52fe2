"""The plugin "core", which adds turns and lets saves hold the kernel's components."""

from components import Turn, features, messages, resources, tile
from components.grid import borders
from components.ui import looks
from systems import App
from systems.core.turns import NewTurnSystem, StageSystem


def build(app: App) -> None:
    app.declare(borders, features, looks, messages, resources, tile)
    app.add_resource(Turn())
    app.add_system(StageSystem())
    app.add_system(NewTurnSystem(), "generation")
