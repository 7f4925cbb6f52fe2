"""The engine's interface for plugins: `App`, messages, resources, and the functions that read and change the land.

Built-in plugins and mods both import from this package. Most of its functions need a running game, so call them from a
system and not from a plugin's `build`. The exceptions say so in their descriptions.

Importing this package wraps esper's functions, so that plain esper calls can create, change and delete tiles.
"""

from systems.core import hooks
from systems.core.app import App
from systems.core.messages import emit, hold_beats, inbox, is_settled, send
from systems.core.randomness import draw_weighted, hex_rolls, seeded_random, stream
from systems.core.resources import (
    cached,
    cached_until_change,
    has_resource,
    remove_resource,
    resource,
    rules,
    set_resource,
    try_resource,
)
from systems.core.sides import current_side, defeat, is_defeated, side_entity, sides
from systems.core.tiles import Tiles, neighbor_tiles, tile_at
from systems.core.turns import end_turn, in_stage
from systems.core.undo import can_undo, mark_revealed
from systems.generation.site_pass import site_name
from systems.terrain.cell_grid import LandSnapshot
from systems.terrain.changes import ChangeBatch
from systems.terrain.land import HexBlock, Land
from systems.terrain.places import describe_place, suits
from systems.terrain.tile_access import (
    add_tile,
    cell_at,
    grow_tile,
    in_world,
    is_known,
    move_cost_at,
    open_land,
    remove_tile,
    request_tiles,
    set_cells,
    set_state,
    set_terrain,
    set_terrains,
    site_at,
    terrain_at,
    terrain_rule_at,
    words_at,
)
from systems.terrain.tile_grid import changes_around, coming_changes, edge_between, is_during, read_land, suits_at
from systems.view.presentation import (
    animate,
    drawn_at,
    float_text,
    key_button,
    key_label,
    paged,
    shows_details,
    sound,
    tell,
    view_as,
)
from systems.view.relief import surface
from systems.view.seat import select_unit, selected_unit, side_at_screen
from systems.view.viewer import viewed_faction, viewer_knows, viewer_sees

__all__ = [
    "App",
    "ChangeBatch",
    "HexBlock",
    "Land",
    "LandSnapshot",
    "Tiles",
    "add_tile",
    "animate",
    "cached",
    "cached_until_change",
    "can_undo",
    "cell_at",
    "changes_around",
    "coming_changes",
    "current_side",
    "defeat",
    "describe_place",
    "draw_weighted",
    "drawn_at",
    "edge_between",
    "emit",
    "end_turn",
    "float_text",
    "grow_tile",
    "has_resource",
    "hex_rolls",
    "hold_beats",
    "in_stage",
    "in_world",
    "inbox",
    "is_defeated",
    "is_during",
    "is_known",
    "is_settled",
    "key_button",
    "key_label",
    "mark_revealed",
    "move_cost_at",
    "neighbor_tiles",
    "open_land",
    "paged",
    "read_land",
    "remove_resource",
    "remove_tile",
    "request_tiles",
    "resource",
    "rules",
    "seeded_random",
    "select_unit",
    "selected_unit",
    "send",
    "set_cells",
    "set_resource",
    "set_state",
    "set_terrain",
    "set_terrains",
    "shows_details",
    "side_at_screen",
    "side_entity",
    "sides",
    "site_at",
    "site_name",
    "sound",
    "stream",
    "suits",
    "suits_at",
    "surface",
    "tell",
    "terrain_at",
    "terrain_rule_at",
    "tile_at",
    "try_resource",
    "view_as",
    "viewed_faction",
    "viewer_knows",
    "viewer_sees",
    "words_at",
]

hooks.install()
