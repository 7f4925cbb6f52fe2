"""What happens. These names are the interface that plugins use, built-in or not: see docs/extending.md."""

from systems.core.app import App
from systems.core.chance import hex_rolls, stream
from systems.core.mail import emit, inbox, send
from systems.core.relief import surface
from systems.core.resources import has_resource, remove_resource, resource, rules, set_resource, try_resource
from systems.core.telling import drawn_at, sound
from systems.core.tiles import (
    add_tile,
    in_world,
    is_known,
    move_cost_at,
    neighbor_tiles,
    remove_tile,
    request_tiles,
    set_terrain,
    set_terrains,
    terrain_at,
    terrain_rule_at,
    tile_at,
    words_at,
)
from systems.generation.grids import site_at
from systems.generation.land import Land
from systems.generation.open_land import open_land
from systems.generation.places import suits
from systems.land.edges import edge_between
from systems.land.forecast import is_during, set_state
from systems.land.tile_board import read_land, suits_at

__all__ = [
    "App",
    "Land",
    "add_tile",
    "drawn_at",
    "edge_between",
    "emit",
    "has_resource",
    "hex_rolls",
    "in_world",
    "inbox",
    "is_during",
    "is_known",
    "move_cost_at",
    "neighbor_tiles",
    "open_land",
    "read_land",
    "remove_resource",
    "remove_tile",
    "request_tiles",
    "resource",
    "rules",
    "send",
    "set_resource",
    "set_state",
    "set_terrain",
    "set_terrains",
    "site_at",
    "sound",
    "stream",
    "suits",
    "suits_at",
    "surface",
    "terrain_at",
    "terrain_rule_at",
    "tile_at",
    "try_resource",
    "words_at",
]  # fmt: skip
