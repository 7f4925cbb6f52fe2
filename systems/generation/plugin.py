from components import looks, messages, tile, world
from systems import App
from systems.generation import inside, rivers, sites
from systems.generation.laying import LayingSystem
from systems.generation.reloading import RulesSystem
from systems.generation.system import GenerationSystem


def build(app: App) -> None:
    app.declare(looks, messages, tile, world)
    app.add_system(RulesSystem(), "rules")
    app.add_system(LayingSystem(), "generation")
    app.add_system(GenerationSystem(), "generation")
    app.add_pass("inside", inside.place_inside_terrains, inside.REACH)
    app.add_pass("rivers", rivers.run_rivers, rivers.reach)
    app.add_pass("sites", sites.place_sites, sites.reach)
