"""Writes the game's map into the user's folder."""

from datetime import datetime
from pathlib import Path

from components.ui.settings import Settings
from components.world.world_state import Seed
from game.maps.hex_map import drawn_map
from game.maps.map_files import write_map
from game.storage.files import make_folder, numbered
from game.storage.folders import user_folder
from game.terminal import without_progress
from systems import resource, rules
from systems.core.pictures import Pictures
from systems.generation.grids import as_it_stands


def export(suffix: str) -> Path:
    """Writes the current game's tiles under a name that is not taken."""
    names = numbered(user_folder("maps") / f"map-{datetime.now():%Y-%m-%d-%H%M%S}{suffix}")
    path = next(name for name in names if not name.exists())
    land = drawn_map(as_it_stands(), rules(), resource(Seed).text, f"Seed {resource(Seed).text[:40]}")
    make_folder(path.parent)
    write_map(land, path, resource(Settings).orientation, resource(Pictures), without_progress)
    return path
