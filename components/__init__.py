"""What things are: plain data, with no esper calls, no arcade and no files.

These names are part of the interface that plugins use: see docs/extending.md.
"""

from components.actors import Health
from components.errors import UserError
from components.grid import HexPos, Layout, field_of_view, find_path, reachable
from components.messages import (
    Beat,
    Checkpoint,
    Command,
    LookChanged,
    Notice,
    RulesChanged,
    Stage,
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
from components.world.world_state import Ending, Fog, Home, Seed

__all__ = [
    "Beat", "Button", "Chance", "Checkpoint", "Coat", "Color", "Command", "Ending", "Entry", "Fog", "Health", "HexPos",
    "Home", "Hover", "Icon", "Label", "Layout", "Line", "LookChanged", "Marker", "Notice", "Panel", "PassTurn", "River",
    "RulesChanged", "Seed", "Site", "Sprite", "Stage", "Start", "Table", "Tag", "Terrain", "TerrainChanged",
    "TerrainId", "TileGrown", "TileRemoved", "Tint", "TurnEnded", "UserError", "Wash", "column", "field_of_view",
    "find_path", "reachable", "row", "saved_as",
]  # fmt: skip
