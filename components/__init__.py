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
    LandChanged,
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
from components.rules import Chance, Color, Document, Entry, PlaceTest, Rules, Table, TerrainId
from components.saving import saved_as
from components.ui.looks import Coat, Line, Marker, Tag, Tint, Wash
from components.ui.view_state import Hover
from components.ui.widgets import Button, Icon, Label, Panel, column, row
from components.world.editing import PassTurn
from components.world.tile_parts import River, Road, Site, Sprite, States, Terrain
from components.world.world_state import Ending, Fog, Home, Seed, Turn

__all__ = [
    "Beat",
    "Button",
    "Chance",
    "Checkpoint",
    "Coat",
    "Color",
    "Command",
    "Document",
    "Ending",
    "Entry",
    "Fog",
    "Health",
    "HexPos",
    "Home",
    "Hover",
    "Icon",
    "Label",
    "LandChanged",
    "Layout",
    "Line",
    "LookChanged",
    "Marker",
    "Notice",
    "Panel",
    "PassTurn",
    "PlaceTest",
    "River",
    "Road",
    "Rules",
    "RulesChanged",
    "Seed",
    "Site",
    "Sprite",
    "Stage",
    "Start",
    "States",
    "Table",
    "Tag",
    "Terrain",
    "TerrainChanged",
    "TerrainId",
    "TileGrown",
    "TileRemoved",
    "Tint",
    "Turn",
    "TurnEnded",
    "UserError",
    "Wash",
    "column",
    "field_of_view",
    "find_path",
    "reachable",
    "row",
    "saved_as",
]  # fmt: skip
