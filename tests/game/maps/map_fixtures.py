"""What the tests of map files share: the base rules, the XML of a layer, and a way to run the real Tiled."""

import os
import subprocess
from pathlib import Path

from game.maps.map_files import read_map
from game.mods.loading import load_mods
from tests.support.screen import need

RULES = load_mods().rules
TERRAINS = ["grass", "ocean", "desert", "snow"]


def run_tiled(*command):
    need({"tiled": "tiled", "tmxrasterizer": "tiled"}, {})
    home = os.environ["HEXFARER_HOME"]
    env = os.environ | {
        "QT_QPA_PLATFORM": "offscreen",
        "XDG_CONFIG_HOME": home,
        "XDG_DATA_HOME": home,
        "LC_ALL": "C.UTF-8",
    }
    subprocess.run(list(map(str, command)), env=env, check=True, capture_output=True)


def open_map(path):
    """Returns the LayTiles command of a map file, read under the base rules."""
    return read_map(Path(path), RULES).to_command()


def layer(gids, size=(3, 2), more=""):
    """Returns the XML of a tile layer. `more` is added to its attributes."""
    data = f'<data encoding="csv">{",".join(map(str, gids))}</data>'
    return f'<layer name="a" width="{size[0]}" height="{size[1]}" {more}>{data}</layer>'
