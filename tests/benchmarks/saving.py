"""What saving costs the player: a save's size, its time to open, and the worst frame while it is written."""

import gc
import random
from statistics import median
from time import perf_counter

from components.messages import ReloadRules
from components.sandbox import Fill, GrowFrontier, Paint
from components.ui.settings import Settings
from components.ui.widgets import NewGame
from game import Game
from game.mods.loading import load_mods
from game.storage import user_folder
from game.window import autosave
from game.window.host import Host
from systems import resource, rules
from systems.core.tiles import Tiles
from tests.benchmarks import frames
from tests.benchmarks.measuring import Figure, milliseconds


class WornSandbox(frames.Ours):
    """A sandbox that was grown ring by ring, and then given 3,500 dabs, five fills and three changes of rules."""

    def __init__(self, tiles):
        self.host = Host(Settings(volume=0))
        rng = random.Random(tiles)
        self.host.begin(NewGame("sandbox", "3"))
        game = self.host.game
        game.reschedule(view=False)
        game.play(*[GrowFrontier()] * round((tiles / 3) ** 0.5))
        hexes = sorted(resource(Tiles).at)
        terrains = list(rules().terrain)
        # The dabs keep to one half, so that the other stays as it grew.
        dabbed = hexes[: len(hexes) // 2]
        game.play(*(Paint(rng.choice(dabbed), rng.choice(terrains), 8) for _ in range(3000)))
        game.play(*(Fill(rng.choice(dabbed), rng.choice(terrains)) for _ in range(5)))
        for weight in range(3):
            edit = user_folder("edit.toml")
            edit.write_text(f"terrain.grass.weight = {20 + weight}")
            game.play(ReloadRules(load_mods([edit]).rules.document))
        game.save()
        game.play(*(Paint(rng.choice(dabbed), rng.choice(terrains), 8) for _ in range(500)))
        game.reschedule(view=True)
        self._pans = frames.pans()


def opening(path):
    # Otherwise every second load pays for a full collection, and that is always the same side's.
    gc.collect()
    return milliseconds(lambda: Game.load(path).close())


def worst_frames(side, rounds=9):
    """Returns the typical worst frame during a save, the same without a save, and the seconds of the longest save."""
    saver = side.host.session.autosave
    with_save = []
    without = []
    took = []
    for _ in range(rounds):
        saver._is_forced = True
        start = perf_counter()
        times = [milliseconds(side.panning_frame)]
        while saver._pending:
            times.append(milliseconds(side.panning_frame))
        took.append(perf_counter() - start)
        with_save.append(max(times))
        without.append(max(milliseconds(side.panning_frame) for _ in times))
    return median(with_save), median(without), max(took)


def saving():
    usual = autosave.SECONDS_BETWEEN
    autosave.SECONDS_BETWEEN = 1e9
    for tiles in (12_000, 120_000):
        sides = {"sandbox": WornSandbox(tiles), "expedition": frames.Ours(tiles)}
        paths = [side.host.game.save() for side in sides.values()]
        sides["sandbox"].host.game.activate()
        size = paths[0].stat().st_size / len(resource(Tiles).at)
        yield Figure(f"A worn sandbox of {tiles:,} tiles: a tile in its save, against 100 bytes", size, 100, 1, "B")
        times = [[opening(path) for path in paths] for _ in range(5)]
        yield Figure("Opening it, against an expedition of its size", *map(median, zip(*times, strict=True)), 1.5)
        for mode, side in sides.items():
            for _ in range(frames.FRAMES_PER_CIRCLE):
                side.panning_frame()
            worst, usual_worst, took = worst_frames(side)
            yield Figure(f"The {mode}'s worst frame during an autosave, against none", worst, usual_worst, 2)
            yield Figure("From a command to the disk at worst, against 3 s", usual + took, 3, 1, "s")
            side.host.close()
    autosave.SECONDS_BETWEEN = usual
