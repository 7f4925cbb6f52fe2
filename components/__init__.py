"""What things are: plain data, with no esper calls, no arcade and no files.

These names are part of the interface that plugins use: see docs/extending.md.
"""

from components.actors import Health
from components.errors import UserError
from components.grid import Corner, Edge, HexPos, Layout, Place, field_of_view, find_path, reachable
from components.messages import (
    Beat,
    Checkpoint,
    Command,
    FloatingText,
    LandChanged,
    LookChanged,
    Notice,
    RulesChanged,
    Sound,
    Stage,
    Start,
    TerrainChanged,
    Tick,
    TileGrown,
    TileRemoved,
    TurnEnded,
)
from components.rules import Chance, Color, Document, Entry, PlaceTest, Rules, Table, TerrainId
from components.rules.world_rules import PropId
from components.saving import saved_as
from components.ui.camera import Camera
from components.ui.looks import Bar, Border, Coat, Figure, HealthBar, Line, Marker, Shape, Tag, Tint, Wash
from components.ui.menu import Back, Menu, NewGame, Open, PlayAgain, ToTitle
from components.ui.view_state import Clock, Controls, Hover
from components.ui.widgets import Button, Gap, Icon, Label, Meter, Panel, Swatch, Widget, button, column, row, table
from components.world.editing import PassTurn
from components.world.tile_parts import River, Road, Site, Sprite, States, Terrain
from components.world.world_state import Caption, Ending, Fog, Home, Landmarks, Seed, Ticks, Turn

__all__ = [
    "Back",
    "Bar",
    "Beat",
    "Border",
    "Button",
    "Camera",
    "Caption",
    "Chance",
    "Checkpoint",
    "Clock",
    "Coat",
    "Color",
    "Command",
    "Controls",
    "Corner",
    "Document",
    "Edge",
    "Ending",
    "Entry",
    "Figure",
    "FloatingText",
    "Fog",
    "Gap",
    "Health",
    "HealthBar",
    "HexPos",
    "Home",
    "Hover",
    "Icon",
    "Label",
    "LandChanged",
    "Landmarks",
    "Layout",
    "Line",
    "LookChanged",
    "Marker",
    "Menu",
    "Meter",
    "NewGame",
    "Notice",
    "Open",
    "Panel",
    "PassTurn",
    "Place",
    "PlaceTest",
    "PlayAgain",
    "PropId",
    "River",
    "Road",
    "Rules",
    "RulesChanged",
    "Seed",
    "Shape",
    "Site",
    "Sound",
    "Sprite",
    "Stage",
    "Start",
    "States",
    "Swatch",
    "Table",
    "Tag",
    "Terrain",
    "TerrainChanged",
    "TerrainId",
    "Tick",
    "Ticks",
    "TileGrown",
    "TileRemoved",
    "Tint",
    "ToTitle",
    "Turn",
    "TurnEnded",
    "UserError",
    "Wash",
    "Widget",
    "button",
    "column",
    "field_of_view",
    "find_path",
    "reachable",
    "row",
    "saved_as",
    "table",
]
