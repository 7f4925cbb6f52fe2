"""What things are: plain data, with no esper calls, no arcade and no files.

These names are part of the interface that plugins use: see docs/extending.md.
"""

from components.grid import HexPos, Layout, field_of_view, find_path, reachable
from components.looks import Coat, Line, Marker, Tag, Tint, Wash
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
from components.sandbox import PassTurn
from components.tile import River, Site, Sprite, Terrain
from components.view import Hover
from components.widgets import Button, Icon, Label, Panel, column, row
from components.world import Fog, Home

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
]
