"""What the tests of map files share: a small map, the XML of a layer, and a way to run the real Tiled."""

import os
import subprocess

from PIL import ImageColor

from components import HexPos, Landmarks
from tests.support.commands import drawn_map
from tests.support.screen import need

FORMATS = ["tmx", "tmj", "csv"]
ROW = [HexPos(q, 0) for q in range(7)]
LAWN = drawn_map(dict.fromkeys(ROW, "grass"), landmarks=Landmarks(None, (), ROW[3]))
# These are the terrains of the four tiles in the tileset of the `draw` fixture.
TERRAINS = ["grass", "ocean", "desert", "snow"]


def run_tiled(*command):
    """Runs `tiled` or `tmxrasterizer` with no display, and with settings of its own."""
    need({"tiled": "tiled", "tmxrasterizer": "tiled"}, {})
    home = os.environ["HEXFARER_HOME"]
    env = os.environ | {
        "QT_QPA_PLATFORM": "offscreen",
        "XDG_CONFIG_HOME": home,
        "XDG_DATA_HOME": home,
        "LC_ALL": "C.UTF-8",
    }
    subprocess.run(list(map(str, command)), env=env, check=True, capture_output=True)


def as_written_and_as_tiled_saves_it(path):
    """Returns the path of a map and, unless it is a CSV file, the path of a copy that Tiled has saved."""
    if path.suffix == ".csv":
        return [path]
    run_tiled("tiled", "--export-map", "tmx", path, path.with_name("saved.tmx"))
    return [path, path.with_name("saved.tmx")]


def rgba(color):
    return ImageColor.getcolor(color, "RGBA")


def layer(gids, size=(3, 2), more=""):
    """Returns the XML of a tile layer. `more` is added to its attributes."""
    data = f'<data encoding="csv">{",".join(map(str, gids))}</data>'
    return f'<layer name="a" width="{size[0]}" height="{size[1]}" {more}>{data}</layer>'
