"""Writes Tiled's files as a person would, and runs the real Tiled."""

import os
import subprocess
from pathlib import Path

from game.maps.map_files import read_map
from game.mods.loading import load_mods
from tests.support.screen import need

RULES = load_mods().rules
KINDS = ["grass", "ocean", "desert", "snow"]


def tiled(*command):
    need({"tiled": "tiled", "tmxrasterizer": "tiled"}, {})
    home = os.environ["HEXFARER_HOME"]
    env = os.environ | {
        "QT_QPA_PLATFORM": "offscreen",
        "XDG_CONFIG_HOME": home,
        "XDG_DATA_HOME": home,
        "LC_ALL": "C.UTF-8",
    }
    subprocess.run(list(map(str, command)), env=env, check=True, capture_output=True)


def opened(path):
    return read_map(Path(path), RULES).command()


def layer(gids, size=(3, 2), more=""):
    data = f'<data encoding="csv">{",".join(map(str, gids))}</data>'
    return f'<layer name="a" width="{size[0]}" height="{size[1]}" {more}>{data}</layer>'
