"""`uv run python -m tests.benchmarks.soak [games|window|turns]`: long runs that must neither crash nor grow."""

import ctypes
import gc
import os
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, product
from pathlib import Path
from random import Random

import esper

from components import PassTurn
from components.sandbox import GrowFrontier
from components.ui.input import ButtonDown, ButtonUp, PointerMoved, RawInput, Scrolled
from components.ui.settings import Settings
from components.ui.widgets import NewGame, ToTitle
from game import Game
from game.cli import tune_memory
from game.cli.simulate_command import STUCK, SimulationOptions, simulate_game
from game.mods.mod import installed_mods
from game.storage import user_folder
from game.window.host import Host
from systems import resource
from systems.core.bots import new_bot
from systems.core.messages import MessageQueue
from tests.benchmarks import frames
from tests.benchmarks.measuring import own_screen_and_home
from tests.support.weather import WEATHER

GAMES = 2000
PROCESSES = 2
GAMES_BETWEEN_LOOKS = 100
FRAMES = 20_000
FRAMES_BETWEEN_LOOKS = 2000
TURNS = 20_000
TURNS_BETWEEN_LOOKS = 2000
TURNS_BETWEEN_SAVES = 100
MAX_SLOWDOWN = 1.25
# The caches of text and geometry are bounded, but take a while to fill.
MAX_GROWTH = 1.05
MODS_WITHOUT_BOTS = ("herd", "minimal", "settlers")


def megabytes():
    """Returns the resident memory, after the allocator has given back its free pages. This needs Linux and glibc."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    return round(int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6, 1)


def assert_level(sizes):
    assert sizes[-1] <= MAX_GROWTH * sizes[0], f"memory rose from {sizes[0]} to {sizes[-1]} MB"


def play_share(seeds):
    """Plays one process's share of the games. Each has other rules than the last, so that leaked rules would add up."""
    rule_sets = [(), *((name,) for name in installed_mods() if name not in MODS_WITHOUT_BOTS)]
    kinds = cycle(product(("careful", "beeline", "random"), rule_sets))
    causes = Counter()
    sizes = []
    for played, (seed, (bot, mods)) in enumerate(zip(seeds, kinds, strict=False), 1):
        # Skirmish has a bot of its own.
        options = SimulationOptions(None if "skirmish" in mods else bot, mods=mods)
        cause = simulate_game(options, str(seed)).cause
        assert cause != STUCK, f"the {bot} bot got stuck on seed {seed}, with the mods {mods}"
        assert esper.list_worlds() == ["default"]
        causes[cause] += 1
        if played % GAMES_BETWEEN_LOOKS == 0:
            sizes.append(megabytes())
    return causes, sizes


def games():
    with ProcessPoolExecutor(PROCESSES) as pool:
        shares = list(
            pool.map(play_share, [range(1000 + first, 1000 + GAMES, PROCESSES) for first in range(PROCESSES)])
        )
    causes = sum((causes for causes, _ in shares), Counter())
    print(f"{causes.total()} games: {dict(causes)}")
    for _, sizes in shares:
        print(f"MB of one process, every {GAMES_BETWEEN_LOOKS} games: {sizes}")
        assert_level(sizes)


def window():
    ctx = frames.window().ctx
    rng = Random(0)
    edited = user_folder("edited.toml")
    edited.write_text("")
    host = Host(Settings(volume=0), [str(edited)])
    looks = []
    for frame in range(FRAMES):
        if frame % 250 == 0:
            seed = str(rng.randrange(10_000))
            host.begin(rng.choice([ToTitle(), NewGame("sandbox", seed), *[NewGame("expedition", seed)] * 2]))
            bot = new_bot("random") if host.game.loaded_mods.app.mode == "expedition" else None
        if frame % 100 == 0:
            color = rng.randrange(1 << 24)
            weight = rng.randint(1, 50)
            edited.write_text(f'terrain.grass.color = "#{color:06x}"\nterrain.forest.weight = {weight}')
        resource(RawInput).events += zooming(rng) if frame % 50 == 0 else dragging(rng)
        if bot and resource(MessageQueue).settled and not resource(MessageQueue).commands and frame % 10 == 0:
            host.game.send(bot())
        host.poll()
        host.frame(0.1)
        ctx.finish()
        ctx.gc()
        if (frame + 1) % FRAMES_BETWEEN_LOOKS == 0:
            looks.append(look_at_the_same_scene(host, ctx))
            print("After {} frames: {} MB, {} textures, {} worlds".format(frame + 1, *looks[-1]), flush=True)
    host.close()
    sizes, textures, worlds = zip(*looks, strict=True)
    assert_level(sizes)
    assert len(set(textures)) == len(set(worlds)) == 1


def zooming(rng):
    return [Scrolled(rng.uniform(400, 900), rng.uniform(200, 500), rng.uniform(-6, 6))]


def dragging(rng):
    x = rng.uniform(400, 900)
    y = rng.uniform(200, 500)
    far_x = x + rng.uniform(-30, 30)
    return [ButtonDown(x, y, "MiddleClick"), PointerMoved(far_x, y + 20), ButtonUp(far_x, y + 20, "MiddleClick")]


def look_at_the_same_scene(host, ctx):
    host.begin(NewGame("sandbox", "1"))
    resource(RawInput).events.append(PointerMoved(900, 400))
    for _ in range(3):
        host.frame(1)
    gc.collect()
    ctx.gc()
    ctx.finish()
    made, freed = ctx.stats.texture
    return megabytes(), made - freed, len(esper.list_worlds())


def turns():
    rules = user_folder("weather.toml")
    rules.write_text(WEATHER)
    game = Game(7, [rules], "sandbox")
    game.play(*[GrowFrontier()] * 18)
    sizes = []
    costs = []
    started = time.process_time()
    for turn in range(1, TURNS + 1):
        game.play(PassTurn())
        if turn % TURNS_BETWEEN_SAVES == 0:
            save = game.save()
        if turn % TURNS_BETWEEN_LOOKS == 0:
            costs.append((time.process_time() - started) / TURNS_BETWEEN_LOOKS * 1000)
            sizes.append(megabytes())
            print(f"After {turn} turns: {costs[-1]:.1f} ms a turn, {sizes[-1]} MB, {save.stat().st_size} bytes saved")
            started = time.process_time()
    assert_level(sizes)
    assert costs[-1] <= MAX_SLOWDOWN * costs[0]


PARTS = {"games": games, "window": window, "turns": turns}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    # The command `hexfarer` does this too.
    tune_memory()
    with own_screen_and_home():
        for name in sys.argv[1:] or PARTS:
            PARTS[name]()
