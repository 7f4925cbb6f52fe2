"""`uv run python -m tests.benchmarks.soak [games|window]`: long runs that must neither crash nor grow."""

import gc
import os
import random
import resource as usage
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, product
from pathlib import Path

import esper

from components.menu import NewGame, ToTitle
from components.raw_input import ButtonDown, ButtonUp, PointerMoved, RawInput, Scrolled
from components.trial import Trial
from components.view import Settings
from game.folders import user_folder
from game.host import Host
from game.mods.mod import installed_mods
from game.simulation import STUCK, Series, play_one
from systems import resource, try_resource
from systems.frame.mail import Mail
from tests.benchmarks import frames
from tests.benchmarks.measuring import own_screen_and_home

GAMES, FRAMES = 2000, 20_000


def megabytes():
    """Resident now. Needs Linux's /proc."""
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * usage.getpagesize() / 1e6


def play_some(batch):
    series, seeds = batch
    causes = Counter(play_one(series, str(seed)).cause for seed in seeds)
    return causes, os.getpid(), megabytes(), len(esper.list_worlds())


def games():
    # Skirmish has no expedition for bots to play.
    mods = [(), *((name,) for name in installed_mods() if name != "skirmish")]
    kinds = cycle(Series(bot, mods=names) for bot, names in product(("careful", "beeline", "random"), mods))
    batches = [(next(kinds), range(first, first + 20)) for first in range(1000, 1000 + GAMES, 20)]
    causes, memory = Counter(), {}
    with ProcessPoolExecutor() as pool:
        for ended, process, size, worlds in pool.map(play_some, batches):
            causes += ended
            memory.setdefault(process, []).append(round(size))
            assert worlds == 1
    print(f"{causes.total()} games: {dict(causes)}")
    print(f"Megabytes of each process, every 200 games: {[sizes[::10] for sizes in memory.values()]}")
    assert not causes[STUCK]


def window():
    ctx, rng, edited = frames.window().ctx, random.Random(0), user_folder("edited.toml")
    edited.write_text("")
    host = Host(Settings(volume=0), [str(edited)])
    host.begin(ToTitle())
    for frame in range(FRAMES + 1):
        if frame % 250 == 0:
            # Each measurement is of the same scene.
            measuring = frame % 2500 == 0
            host.begin(
                NewGame("expedition", "1")
                if measuring
                else rng.choice([ToTitle(), NewGame("sandbox"), NewGame("expedition"), NewGame("expedition")])
            )
            trial = try_resource(Trial)
            bot = trial.bots["random"]() if trial else None
            if measuring:
                host.frame(0.1)
                size = megabytes()
                ctx.gc()
                made, freed = ctx.stats.texture
                print(
                    f"frame {frame}: {size:.0f} MB, {made - freed} textures, {len(esper.list_worlds())} worlds",
                    flush=True,
                )
        if frame % 100 == 0:
            edited.write_text(
                f'terrain.grass.color = "#{rng.randrange(1 << 24):06x}"\nterrain.forest.weight = {rng.randint(1, 50)}'
            )
        x, y = rng.uniform(400, 900), rng.uniform(200, 500)
        drag = [
            ButtonDown(x, y, "MiddleClick"),
            PointerMoved(x + rng.uniform(-30, 30), y + 20),
            ButtonUp(x, y + 20, "MiddleClick"),
        ]
        resource(RawInput).events += [Scrolled(x, y, rng.uniform(-6, 6))] if frame % 50 == 0 else drag
        if bot and resource(Mail).settled and not resource(Mail).commands and frame % 10 == 0:
            host.game.send(bot())
        host.tend()
        host.frame(0.1)
        ctx.finish()
        ctx.gc()
    host.close()


if __name__ == "__main__":
    with own_screen_and_home():
        for name in sys.argv[1:] or ("games", "window"):
            {"games": games, "window": window}[name]()
