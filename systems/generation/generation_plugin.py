from components import messages
from components.grid import borders
from components.ui import looks
from components.world import tile_parts, world_state
from systems import App
from systems.generation import inside_pass, river_pass, site_pass
from systems.generation.generation_system import GenerationSystem, LayingSystem
from systems.generation.reloading import RulesSystem


def build(app: App) -> None:
    app.declare(borders, looks, messages, tile_parts, world_state)
    app.add_system(RulesSystem(), "rules")
    app.add_system(LayingSystem(), "generation")
    app.add_system(GenerationSystem(), "generation", after="LayingSystem")
    app.add_pass("inside", inside_pass.place_inside_terrains, inside_pass.REACH)
    app.add_pass("rivers", river_pass.run_rivers, river_pass.reach)
    app.add_pass("sites", site_pass.place_sites, site_pass.reach)
