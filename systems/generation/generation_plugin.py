"""The plugin "generation", which adds the systems that create tiles, and the built-in generation passes."""

from systems import App
from systems.generation import river_pass, road_pass, site_pass, terrain_passes
from systems.generation.bulk_tiles import LayingSystem, TileRequestSystem
from systems.generation.endless import RulesSystem
from systems.generation.generation_system import GenerationSystem
from systems.generation.journal import JournalSystem
from systems.generation.spawn_points import SpawnPointSystem


def build(app: App) -> None:
    app.add_system(RulesSystem(), "rules")
    app.add_system(LayingSystem(), "generation")
    app.add_system(TileRequestSystem(), "generation", after="LayingSystem")
    app.add_system(SpawnPointSystem(), "generation", after="TileRequestSystem")
    app.add_system(JournalSystem(), "generation", after="SpawnPointSystem")
    app.add_system(GenerationSystem(), "generation", after="JournalSystem")
    app.add_pass("inside", terrain_passes.place_inside_terrains, terrain_passes.INSIDE_REACH)
    app.add_pass("rivers", river_pass.place_rivers, river_pass.reach)
    app.add_pass("changes", terrain_passes.apply_birth_changes, terrain_passes.birth_changes_reach)
    app.add_pass("sites", site_pass.place_sites, site_pass.reach)
    app.add_pass("roads", road_pass.place_roads, road_pass.reach)
