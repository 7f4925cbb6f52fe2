"""Reads and writes map files in the test's own process.

`hexfarer map` can only turn one file into another, so a fault that its reader and its writer share would go unseen.
These functions show a map as a game receives it, and export maps that no file gave.
"""

from pathlib import Path
from typing import NamedTuple

from components import Command
from game.maps import map_files
from game.maps.map_array import array_of_drawn_map
from game.maps.poster_layout import PosterLayout
from game.maps.tiled import tiled_import
from game.mods.loading import load_mods
from game.mods.media import load_theme
from game.terminal import without_progress
from systems.view.media import Pictures

BASE_RULES = load_mods().rules


class ImportedMap(NamedTuple):
    """What the game found in a map file."""

    # The command that lays it. Its `tiles`, `sites`, `rivers`, `roads` and `states` are pairs of a hex and a value.
    drawn: Command
    # The warnings that the player is shown.
    notes: list[str]
    seed: str | None
    orientation: str | None
    # The files that were read, which an export must not overwrite.
    inputs: list[Path]

    @property
    def terrains(self):
        """The id of the terrain on each hex."""
        return dict(self.drawn.tiles)


def import_map(path, rules=BASE_RULES, max_tiles=None):
    """Reads a map as `--map` does. `max_tiles` lowers the number of tiles that a game takes."""
    reader = map_files.read_map(Path(path), rules)
    drawn = reader.to_command(max_tiles) if max_tiles else reader.to_command()
    return ImportedMap(drawn, reader.notes, reader.seed, reader.orientation, reader.inputs)


def open_map(path, rules=BASE_RULES):
    """Returns the command that `--map` sends for a map file. Pass it to `Game` in `setup`."""
    return import_map(path, rules).drawn


def export_map(path, drawn, rules=BASE_RULES, seed="1"):
    """Writes a map's command to a file with flat hexes, as the editor's export does, and returns the path."""
    land = array_of_drawn_map(drawn, rules, seed, "")
    map_files.write_map(land, path, "flat", Pictures({}), without_progress)
    return path


def poster_layout_of(path, mod, orientation, hex_size):
    """Returns where the poster of a map file has each hex and each name."""
    loaded = load_mods([mod])
    land = array_of_drawn_map(open_map(path, loaded.rules), loaded.rules, "", path.name)
    return PosterLayout(land, orientation, hex_size, loaded.pictures, load_theme())


def limit_map_size(monkeypatch, byte_count):
    monkeypatch.setattr(map_files, "MAX_MAP_BYTES", byte_count)


def limit_tiled_layers(monkeypatch, cell_count):
    monkeypatch.setattr(tiled_import, "MAX_LAYER_CELLS", cell_count)
