from systems import App
from systems.generation import birth_pass, inside_pass, river_pass, road_pass, site_pass
from systems.generation.drawn_maps import LayingSystem
from systems.generation.generation_system import GenerationSystem
from systems.generation.journal import JournalSystem
from systems.generation.reloading import RulesSystem
from systems.generation.requests import TileRequestSystem
from systems.generation.spawn_points import SpawnPointSystem


def build(app: App) -> None:
    app.add_system(RulesSystem(), "rules")
    app.add_system(LayingSystem(), "generation")
    app.add_system(TileRequestSystem(), "generation", after="LayingSystem")
    app.add_system(SpawnPointSystem(), "generation", after="TileRequestSystem")
    app.add_system(JournalSystem(), "generation", after="SpawnPointSystem")
    app.add_system(GenerationSystem(), "generation", after="JournalSystem")
    app.add_pass("inside", inside_pass.place_inside_terrains, inside_pass.REACH)
    app.add_pass("rivers", river_pass.run_rivers, river_pass.reach)
    app.add_pass("changes", birth_pass.change_at_birth, birth_pass.reach)
    app.add_pass("sites", site_pass.place_sites, site_pass.reach)
    app.add_pass("roads", road_pass.lay_roads, road_pass.reach)
