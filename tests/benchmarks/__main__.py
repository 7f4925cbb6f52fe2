import platform
import sys

from tests.benchmarks import frames, geometry, sizes
from tests.benchmarks.measuring import own_screen_and_home

GROUPS = {
    "frames": frames.frames,
    "walking": frames.walking,
    "memory": sizes.memory,
    "terrain": sizes.terrain,
    "geometry": geometry.geometry,
    "launch": frames.launch,
    "files": sizes.files,
    "idle": frames.idle,
}

if __name__ == "__main__":
    with own_screen_and_home():
        print(f"{platform.machine()}, Python {platform.python_version()}, {frames.window().ctx.info.RENDERER}\n")
        print("| Work | Ours | Other | Ratio | Target |\n|---|---|---|---|---|")
        for name in sys.argv[1:] or GROUPS:
            for figure in GROUPS[name]():
                print(figure, flush=True)
