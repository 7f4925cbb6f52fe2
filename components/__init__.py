"""What things are: plain data, with no esper calls, no arcade and no files."""

from components.grid import HexPos
from components.looks import Marker, Tint
from components.messages import Beat, Command, Notice, RulesChanged, Started, TerrainChanged, TileGrown
from components.tile import River, Site, Sprite, Terrain

__all__ = [
    "Beat",
    "Command",
    "HexPos",
    "Marker",
    "Notice",
    "River",
    "RulesChanged",
    "Site",
    "Sprite",
    "Started",
    "Terrain",
    "TerrainChanged",
    "TileGrown",
    "Tint",
]
