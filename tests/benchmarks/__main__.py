"""Runs the benchmarks of docs/performance.md, and prints their figures as a table."""

import platform
import sys

from components.errors import suggestion
from game.cli import tune_memory
from tests.benchmarks import (
    changing,
    files,
    frames,
    geometry,
    memory,
    playing,
    previews,
    process,
    regrowing,
    saving,
    terrain,
)
from tests.benchmarks.measuring import own_screen_and_home

GROUPS = {
    "playing": playing.playing,
    "frames": frames.frames,
    "zooming": frames.zooming,
    "walking": frames.walking,
    "memory": memory.memory,
    "terrain": terrain.terrain,
    "changing": changing.changing,
    "previews": previews.previews,
    "regrowing": regrowing.regrowing,
    "geometry": geometry.geometry,
    "launch": process.launch,
    "files": files.files,
    "saving": saving.saving,
    "idle": process.idle,
}

if __name__ == "__main__":
    if {"-h", "--help"} & set(sys.argv):
        print(f"Name any of these groups, or none for all: {' '.join(GROUPS)}")
        sys.exit()
    unknown = [name for name in sys.argv[1:] if name not in GROUPS]
    if unknown:
        sys.exit(f'There is no group "{unknown[0]}". {suggestion(unknown[0], GROUPS)}')
    with own_screen_and_home():
        frames.window()
        # The program tunes the garbage collector when it starts. Here, both sides of each ratio gain by that.
        tune_memory()
        print(f"{platform.machine()}, Python {platform.python_version()}, {frames.window().ctx.info.RENDERER}\n")
        print("| Work | Ours | Other | Ratio | Target |\n|---|---|---|---|---|")
        for name in sys.argv[1:] or GROUPS:
            for figure in GROUPS[name]():
                print(figure, flush=True)
