"""What things are: plain data, with no esper calls, no arcade and no files.

These names are part of the interface that plugins use: see docs/extending.md.
"""

from components.grid import HexPos, Layout, field_of_view, find_path, reachable
from components.messages import (
    Beat,
    Checkpoint,
    Command,
    LookChanged,
    Notice,
    RulesChanged,
    Start,
    TerrainChanged,
    TileGrown,
    TileRemoved,
    TurnEnded,
)
from components.rules import Chance, Color, Entry, Table, TerrainId
from components.saving import saved_as
from components.ui.looks import Coat, Line, Marker, Tag, Tint, Wash
from components.ui.view_state import Hover
from components.ui.widgets import Button, Icon, Label, Panel, column, row
from components.world.editing import PassTurn
from components.world.tile_parts import River, Site, Sprite, Terrain
from components.world.world_state import Fog, Home

__all__ = [
    "Beat",
    "Button",
    "Chance",
    "Checkpoint",
    "Coat",
    "Color",
    "Command",
    "Entry",
    "Fog",
    "HexPos",
    "Home",
    "Hover",
    "Icon",
    "Label",
    "Layout",
    "Line",
    "LookChanged",
    "Marker",
    "Notice",
    "Panel",
    "PassTurn",
    "River",
    "RulesChanged",
    "Site",
    "Sprite",
    "Start",
    "Table",
    "Tag",
    "Terrain",
    "TerrainChanged",
    "TerrainId",
    "TileGrown",
    "TileRemoved",
    "Tint",
    "TurnEnded",
    "Wash",
    "column",
    "field_of_view",
    "find_path",
    "reachable",
    "row",
    "saved_as",
]
