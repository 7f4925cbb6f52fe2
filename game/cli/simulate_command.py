"""`hexfarer simulate`: has bots play whole games without a window, and reports how they went."""

import json
import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from multiprocessing import parent_process
from pathlib import Path
from statistics import median
from threading import Thread
from typing import Any
from urllib.parse import quote

import esper

from components import Command, Start, Ticks, Turn
from components.errors import UserError
from components.resources import Playtest
from game.bots import bot_named
from game.game import Game
from game.mods.loading import LoadedMods, load_mods, read_rules, set_up_mods
from game.mods.mod_code import source_location
from game.mods.rules_warnings import startup_warnings
from game.saves.save_file import ReplayOrigin
from game.seeds import parse_typed_seed
from game.spec import HEXFARER, GameSpec, set_current_spec
from game.storage.files import make_folder
from game.terminal import say, warn, with_progress
from systems import inbox, resource, rules, try_resource
from systems.core.registries import PlayRegistry

MOST_GAMES = 100_000
STUCK = "stuck"
# Windows cannot wait for more.
_MOST_WORKERS = 61 if sys.platform == "win32" else 256


@dataclass(frozen=True)
class SimulationOptions:
    bot: str | None = None
    difficulty: str | None = None
    party: tuple[str, ...] = ()
    mods: tuple[str, ...] = ()
    record: Path | None = None
    mode: str | None = None
    spec: GameSpec = HEXFARER


@dataclass(frozen=True)
class GameResult:
    """`mattered` counts, by table and entry, how often each made a difference. `days` are in the game's `unit`."""

    won: bool
    days: int
    cause: str
    mattered: dict[str, dict[str, int]]
    score: int
    bot: str
    unit: str


class TallySystem(esper.Processor):
    """Reads each kind of event that plugins asked to have counted. Only bots' games have it."""

    def __init__(self) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()

    def process(self, dt: float) -> None:
        for kind, count in resource(PlayRegistry).tallies:
            for pair in chain.from_iterable(filter(None, map(count, inbox(kind)))):
                if not (isinstance(pair, tuple | list) and len(pair) == 2):
                    raise UserError(f"The tally in {source_location(count)} must return a list of (table, id) pairs.")
                self.counts[str(pair[0]), str(pair[1])] += 1

    def by_table(self, tables: Sequence[str]) -> dict[str, dict[str, int]]:
        found = {table: dict.fromkeys(rules().named(table), 0) for table in tables}
        for (table, key), times in sorted(self.counts.items()):
            found.setdefault(table, {})[key] = times
        return found


def simulate(series: SimulationOptions, games: int, first: str, jobs: int | None, as_json: bool) -> None:
    if not 1 <= games <= MOST_GAMES:
        raise UserError(f"The number of games must be from 1 to {MOST_GAMES:,}, not {games}.")
    for warning in startup_warnings(load_mods(series.mods)):
        warn(warning)
    if series.record:
        make_folder(series.record)
    seeds = _counted_from(parse_typed_seed(first), games)
    if not first.strip():
        warn(f"The first seed is {seeds[0]}.")
    report = summary(outcomes := simulate_games(series, seeds, jobs or os.cpu_count() or 1))
    say(json.dumps(report) if as_json else _as_text(report, outcomes[0].bot, outcomes[0].unit))


def _counted_from(first: str, games: int) -> list[str]:
    """
    >>> _counted_from("9", 2), _counted_from("moor", 2)
    (['9', '10'], ['moor', 'moor-2'])
    """
    if re.fullmatch(r"-?[0-9]{1,100}", first):
        return [str(int(first) + count) for count in range(games)]
    return [first, *(f"{first}-{number}" for number in range(2, games + 1))]


def simulate_games(series: SimulationOptions, seeds: Sequence[str], jobs: int) -> list[GameResult]:
    """In the order of the seeds, however many processes share the work."""
    _loadout.cache_clear()
    if jobs == 1 or len(seeds) < 2 * jobs:
        return [simulate_game(series, seed) for seed in with_progress(seeds, "Playing")]
    pool = ProcessPoolExecutor(min(jobs, _MOST_WORKERS), initializer=_follow_parent)
    try:
        games = [pool.submit(simulate_game, series, seed) for seed in seeds]
        return [game.result() for game in with_progress(games, "Playing")]
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """However the program ends, its workers end too."""

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()


def simulate_game(series: SimulationOptions, seed: str) -> GameResult:
    try:
        return _play(series, seed)
    except UserError as error:
        # A plain one, since it may have to cross to another process.
        raise UserError(f"Seed {seed}: {error}") from None


def _play(series: SimulationOptions, seed: str) -> GameResult:
    set_current_spec(series.spec)
    # The rules are read once. The systems and resources must be new for each game.
    recipe = set_up_mods(series.mods, series.mode, {})
    loadout = replace(_loadout(series.spec.command, series.mode, series.mods), mod_setup=recipe)
    loadout.app.add_system(tally := TallySystem(), "generation")
    with Game.unstarted(loadout, ReplayOrigin(seed=seed, rules=loadout.rules.document)) as game:
        bot, playtest = bot_named(series.bot), try_resource(Playtest) or _plain_playtest()
        game.play(*playtest.setup(series.difficulty, series.party), Start())
        ending = game.play_bot(bot)
        if series.record:
            game.save(series.record / f"{quote(bot, safe='')}-{quote(seed, safe='')[:100]}.json")
        cause, mattered = ending.cause if ending else STUCK, tally.by_table(playtest.tables)
        return GameResult(
            cause == "won", playtest.turn(), cause, mattered, ending.score if ending else 0, bot, playtest.unit
        )


@lru_cache(maxsize=1)
def _loadout(command: str, mode: str | None, mods: tuple[str, ...]) -> LoadedMods:
    return read_rules(set_up_mods(mods, mode, {}))


def _plain_playtest() -> Playtest:
    def setup(difficulty: str | None, party: Sequence[str]) -> list[Command]:
        if difficulty or party:
            raise UserError("This mode takes no --difficulty or --party.")
        return []

    if ticks := try_resource(Ticks):
        return Playtest(setup, lambda: ticks.count, unit="ticks")
    return Playtest(setup, lambda: resource(Turn).number)


def summary(outcomes: list[GameResult]) -> dict[str, Any]:
    won = sorted(outcome.days for outcome in outcomes if outcome.won)
    mattered: dict[str, dict[str, Counter[str]]] = {}
    for outcome in outcomes:
        for table, counts in outcome.mattered.items():
            for key, times in counts.items():
                tally = mattered.setdefault(table, {}).setdefault(key, Counter())
                tally.update(games=int(times > 0), wins=int(times > 0 and outcome.won), times=times)
    return {
        "games": len(outcomes),
        "wins": len(won),
        "median_days": median(outcome.days for outcome in outcomes),
        "median_score": median(outcome.score for outcome in outcomes),
        "won_days": {"least": won[0], "median": median(won), "most": won[-1]} if won else None,
        "defeats": dict(Counter(outcome.cause for outcome in outcomes if not outcome.won).most_common()),
        "mattered": mattered,
    }


def _as_text(report: dict[str, Any], bot: str, unit: str) -> str:
    games, wins = report["games"], report["wins"]
    lines = [
        f"The {bot} bot won {wins} of {games} games ({wins / games:.0%}).",
        f"The median game took {report['median_days']:g} {unit}.",
    ]
    if report["median_score"]:
        lines.append(f"The median score was {report['median_score']:,.0f}.")
    if wins:
        took = "Won games took {least} to {most} {unit}, with a median of {median:g}."
        lines.append(took.format(**report["won_days"], unit=unit))
    if report["defeats"]:
        causes = (f"{cause} {count} ({count / (games - wins):.0%})" for cause, count in report["defeats"].items())
        lines.append(f"Defeats: {', '.join(causes)}.")
    for table, entries in report["mattered"].items():
        width = max(len(table), *map(len, entries), 0)
        lines += ["", f"{table:{width}}  mattered in  times a game  those games won"]
        for key, tally in entries.items():
            line = f"{key:{width}}  {tally['games'] / games:11.0%}"
            if tally["games"]:
                line += f"  {tally['times'] / tally['games']:12.1f}  {tally['wins'] / tally['games']:15.0%}"
            lines.append(line)
    return "\n".join(lines)
