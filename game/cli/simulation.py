"""Has bots play whole games without a window."""

import os
import sys
from collections.abc import Generator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from multiprocessing import parent_process
from pathlib import Path
from threading import Thread
from urllib.parse import quote

from components import Start
from components.errors import UserError, suggestion
from components.playtest import Outcome, Playtest
from game.game import Game
from game.mods.loading import Loadout, load, prepare
from game.saves.save_file import Origin
from systems import try_resource

MOST_COMMANDS = 5000
STUCK = "stuck"
# Windows cannot wait for more.
_MOST_WORKERS = 61 if sys.platform == "win32" else 256


@dataclass(frozen=True)
class Series:
    bot: str = "careful"
    difficulty: str | None = None
    party: tuple[str, ...] = ()
    mods: tuple[str, ...] = ()
    record: Path | None = None


def play_all(series: Series, seeds: Sequence[str], jobs: int) -> Generator[Outcome, None, None]:
    """In the order of the seeds, however many processes share the work."""
    _loadout.cache_clear()
    if jobs == 1 or len(seeds) < 2 * jobs:
        yield from map(partial(play_one, series), seeds)
        return
    pool = ProcessPoolExecutor(min(jobs, _MOST_WORKERS), initializer=_follow_parent)
    try:
        yield from pool.map(partial(play_one, series), seeds)
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """However the program ends, its workers end too."""

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()


def play_one(series: Series, seed: str) -> Outcome:
    try:
        return _play(series, seed)
    except UserError as error:
        # A plain one, since it may have to cross to another process.
        raise UserError(f"Seed {seed}: {error}") from None


def _play(series: Series, seed: str) -> Outcome:
    # The rules are read once. The systems and resources must be new for each game.
    loadout = replace(_loadout(series.mods), recipe=prepare(series.mods, "expedition", {}))
    with Game.unstarted(loadout, Origin(seed=seed, rules=loadout.rules.document)) as game:
        playtest = try_resource(Playtest)
        if playtest is None:
            raise UserError("These mods switch the expedition off, so there is nothing for the bots to play.")
        if series.bot not in playtest.bots:
            raise UserError(f'There is no bot "{series.bot}". {suggestion(series.bot, playtest.bots)}')
        game.play(*playtest.setup(series.difficulty, series.party), Start())
        bot = playtest.bots[series.bot]()
        for _ in range(MOST_COMMANDS):
            if playtest.outcome():
                break
            game.play(bot())
        if series.record:
            game.save(series.record / f"{series.bot}-{quote(seed, safe='')[:100]}.json")
        return playtest.outcome() or Outcome(False, 0, STUCK, {})


@lru_cache(maxsize=1)
def _loadout(mods: tuple[str, ...]) -> Loadout:
    return load(mods)
