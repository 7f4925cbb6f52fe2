"""`hexfarer simulate`: lets a bot play whole games without a window, and reports how they went."""

import json
import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache
from multiprocessing import parent_process
from pathlib import Path
from statistics import median
from threading import Thread
from typing import Any
from urllib.parse import quote

import esper

from components import Command, Start, Ticks, Turn
from components.errors import UserError
from components.playtest import Playtest
from game.game import Game
from game.mods.loading import LoadedMods, load_mods, set_up_mods
from game.mods.mod_code import source_location
from game.mods.rules_warnings import startup_warnings
from game.saves.save_file import ReplayOrigin
from game.spec import HEXFARER, GameSpec, parse_typed_seed, set_current_spec
from game.storage import make_folder
from game.terminal import say, warn, with_progress
from systems import inbox, resource, rules, sides, try_resource
from systems.core.bots import resolve_bot_name
from systems.core.registries import PlayRegistry

# A simulated game is reported with this cause of defeat if it has not ended when the bot reaches its command limit.
STUCK = "stuck"
_MAX_GAMES = 100_000
# On Windows, a process pool cannot have more than 61 workers.
_MAX_WORKERS = 61 if sys.platform == "win32" else 256


@dataclass(frozen=True)
class SimulationOptions:
    """The settings that all the games of a simulation share."""

    bot: str | None = None
    difficulty: str | None = None
    party: tuple[str, ...] = ()
    mods: tuple[str, ...] = ()
    # If this folder is given, each game is saved into it.
    record: Path | None = None
    mode: str | None = None
    spec: GameSpec = HEXFARER
    level: int = 0


@dataclass(frozen=True)
class GameResult:
    """The outcome of one simulated game."""

    won: bool
    # The length of the game. It is measured in `unit`, which may be days, turns or ticks.
    days: int
    cause: str
    # How often each entry of the rules (such as an item or a monster) was used, keyed by table name and then by id.
    mattered: dict[str, dict[str, int]]
    score: int
    bot: str
    unit: str
    # The ids of the game's sides, and the id of the one that won.
    sides: tuple[str, ...] = ()
    winner: str | None = None


class TallySystem(esper.Processor):
    """Counts how often each entry of the rules, such as an item, is used. The system runs only in simulated games.

    Reads each `event_type` that was given to `app.add_tally`.
    """

    def __init__(self) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()

    def process(self, dt: float) -> None:
        for event_type, tally in resource(PlayRegistry).tallies:
            events: Sequence[Any] = inbox(event_type)
            for event in events:
                for pair in tally(event) or ():
                    if not (isinstance(pair, tuple | list) and len(pair) == 2):
                        raise UserError(
                            f"The tally in {source_location(tally)} must return a list of (table, id) pairs."
                        )
                    table, entry = pair
                    self.counts[str(table), str(entry)] += 1

    def counts_by_table(self, tables: Sequence[str]) -> dict[str, dict[str, int]]:
        """Returns the usage counts, keyed by rules table and then by entry id.

        The tables named in `tables` list all their entries, including those that were never used.
        """
        by_table = {table: dict.fromkeys(rules().named(table), 0) for table in tables}
        for (table, entry), count in sorted(self.counts.items()):
            by_table.setdefault(table, {})[entry] = count
        return by_table


def simulate(options: SimulationOptions, games: int, first_seed: str, jobs: int | None, as_json: bool) -> None:
    """Lets a bot play `games` games on consecutive world seeds, and prints a report as text or as JSON."""
    if not 1 <= games <= _MAX_GAMES:
        raise UserError(f"The number of games must be from 1 to {_MAX_GAMES:,}, not {games}.")
    for warning in startup_warnings(load_mods(options.mods)):
        warn(warning)
    if options.record:
        make_folder(options.record)
    seeds = _consecutive_seeds(parse_typed_seed(first_seed), games)
    if not first_seed.strip():
        warn(f"The first seed is {seeds[0]}.")
    results = simulate_games(options, seeds, jobs or os.cpu_count() or 1)
    report = _build_report(results)
    say(json.dumps(report) if as_json else _format_report(report, results[0].bot, results[0].unit))


def _consecutive_seeds(first: str, count: int) -> list[str]:
    """Returns `count` seeds that count up from the first.

    >>> _consecutive_seeds("9", 2), _consecutive_seeds("moor", 2)
    (['9', '10'], ['moor', 'moor-2'])
    """
    if re.fullmatch(r"-?[0-9]{1,100}", first):
        return [str(int(first) + offset) for offset in range(count)]
    return [first, *(f"{first}-{number}" for number in range(2, count + 1))]


def simulate_games(options: SimulationOptions, seeds: Sequence[str], jobs: int) -> list[GameResult]:
    """Plays one game for each seed, in up to `jobs` processes. The results are in the order of the seeds."""
    _load_mods_cached.cache_clear()
    if jobs == 1 or len(seeds) < 2 * jobs:
        return [simulate_game(options, seed) for seed in with_progress(seeds, "Playing")]
    pool = ProcessPoolExecutor(min(jobs, _MAX_WORKERS), initializer=_exit_with_parent_process)
    try:
        futures = [pool.submit(simulate_game, options, seed) for seed in seeds]
        return [future.result() for future in with_progress(futures, "Playing")]
    finally:
        pool.shutdown(cancel_futures=True)


def _exit_with_parent_process() -> None:
    """Makes this worker process exit when the main process ends, even if the main process is killed."""

    def wait_and_exit() -> None:
        parent = parent_process()
        if parent:
            parent.join()
            os._exit(1)

    Thread(target=wait_and_exit, daemon=True).start()


def simulate_game(options: SimulationOptions, seed: str) -> GameResult:
    """Lets the bot play one game on this world seed, and returns the outcome. An error's message names the seed."""
    try:
        return _play_game(options, seed)
    except UserError as error:
        # The error is re-raised as a plain UserError, because a worker process must pickle it for the main process, and
        # some subclasses of UserError cannot be unpickled.
        raise UserError(f"Seed {seed}: {error}") from None


def _play_game(options: SimulationOptions, seed: str) -> GameResult:
    """Sets up a game on this world seed, lets the bot play it to the end, and saves it if `options.record` is set."""
    set_current_spec(options.spec)
    # The rules are read only once, but each game needs new instances of the systems and resources.
    mod_setup = set_up_mods(options.mods, options.mode, {})
    loaded = replace(_load_mods_cached(options.spec.command, options.mode, options.mods), mod_setup=mod_setup)
    tally = TallySystem()
    loaded.app.add_system(tally, "generation")
    with Game.unstarted(loaded, ReplayOrigin(seed=seed, rules=loaded.rules.document)) as game:
        bot = resolve_bot_name(options.bot)
        playtest = try_resource(Playtest) or _default_playtest()
        game.play(*playtest.setup(options.difficulty, options.party, options.level), Start())
        ending = game.play_bot(bot)
        if options.record:
            game.save(options.record / f"{quote(bot, safe='')}-{quote(seed, safe='')[:100]}.json")
        cause = ending.cause if ending else STUCK
        return GameResult(
            won=cause == "won",
            days=playtest.turn(),
            cause=cause,
            mattered=tally.counts_by_table(playtest.tables),
            score=ending.score if ending else 0,
            bot=bot,
            unit=playtest.unit,
            sides=tuple(side.id for side in sides()),
            winner=ending.winner if ending else None,
        )


@lru_cache(maxsize=1)
def _load_mods_cached(command: str, mode: str | None, mods: tuple[str, ...]) -> LoadedMods:
    """Loads the mods once for all simulated games.

    `command`, the game's shell command, is only a cache key, which keeps the rules of different `GameSpec`s apart.
    """
    return load_mods(mods, mode)


def _default_playtest() -> Playtest:
    """Returns the simulation settings for a game mode that defines no Playtest resource.

    A game's length is then measured in ticks if the game runs in real time, and otherwise in turns.
    """

    def setup(difficulty: str | None, party: Sequence[str], level: int) -> list[Command]:
        if difficulty or party or level:
            raise UserError("This mode takes no --difficulty, --party or --level.")
        return []

    ticks = try_resource(Ticks)
    if ticks:
        return Playtest(setup, lambda: ticks.count, unit="ticks")
    return Playtest(setup, lambda: resource(Turn).number)


def _build_report(results: list[GameResult]) -> dict[str, Any]:
    """Returns the statistics of all the games, as --json prints them. Users' scripts depend on these keys."""
    win_lengths = sorted(result.days for result in results if result.won)
    won_days = (
        {"least": win_lengths[0], "median": median(win_lengths), "most": win_lengths[-1]} if win_lengths else None
    )
    defeats = Counter(result.cause for result in results if not result.won)
    mattered: dict[str, dict[str, Counter[str]]] = {}
    for result in results:
        for table, counts in result.mattered.items():
            for entry, times in counts.items():
                totals = mattered.setdefault(table, {}).setdefault(entry, Counter())
                totals.update(games=int(times > 0), wins=int(times > 0 and result.won), times=times)
    report = {
        "games": len(results),
        "wins": len(win_lengths),
        "median_days": median(result.days for result in results),
        "median_score": median(result.score for result in results),
        "won_days": won_days,
        "defeats": dict(defeats.most_common()),
        "mattered": mattered,
    }
    wins_by_side = Counter({side: 0 for result in results for side in result.sides})
    wins_by_side.update(result.winner for result in results if result.winner is not None)
    if wins_by_side:
        report["sides"] = dict(wins_by_side)
    return report


def _describe_outcomes(report: dict[str, Any], bot: str) -> str:
    """Returns the report's first line, which says how often the bot won, or how often each side did."""
    games = report["games"]
    if "sides" not in report:
        return f"The {bot} bot won {report['wins']} of {games} games ({report['wins'] / games:.0%})."
    wins = [f"{side} {count} ({count / games:.0%})" for side, count in report["sides"].items()]
    undecided = games - sum(report["sides"].values())
    if undecided:
        wins.append(f"no winner {undecided} ({undecided / games:.0%})")
    return f"The {bot} bot played every side in {games} games. Wins: {', '.join(wins)}."


def _format_report(report: dict[str, Any], bot: str, unit: str) -> str:
    """Returns a simulation's statistics as text: a summary, and then how often each entry of the rules was used."""
    games = report["games"]
    wins = report["wins"]
    lines = [
        _describe_outcomes(report, bot),
        f"The median game took {report['median_days']:g} {unit}.",
    ]
    if report["median_score"]:
        lines.append(f"The median score was {report['median_score']:,.0f}.")
    if wins:
        template = "Won games took {least} to {most} {unit}, with a median of {median:g}."
        lines.append(template.format(**report["won_days"], unit=unit))
    if report["defeats"]:
        has_sides = "sides" in report
        total = games if has_sides else games - wins
        causes = (f"{cause} {count} ({count / total:.0%})" for cause, count in report["defeats"].items())
        heading = "Other endings" if has_sides else "Defeats"
        lines.append(f"{heading}: {', '.join(causes)}.")
    for table, entries in report["mattered"].items():
        name_width = max(map(len, [table, *entries]))
        lines += ["", f"{table:{name_width}}  mattered in  times a game  those games won"]
        for entry, totals in entries.items():
            line = f"{entry:{name_width}}  {totals['games'] / games:11.0%}"
            if totals["games"]:
                line += f"  {totals['times'] / totals['games']:12.1f}  {totals['wins'] / totals['games']:15.0%}"
            lines.append(line)
    return "\n".join(lines)
