"""`hexfarer simulate`"""

import json
import os
import re
from collections import Counter
from statistics import median
from typing import Any

from components.errors import UserError
from game.cli.simulation import Outcome, Series, play_all
from game.mods.advice import warnings_about
from game.mods.loading import load
from game.seeds import typed_seed
from game.storage.files import make_folder
from game.terminal import say, warn, with_progress

MOST_GAMES = 100_000


def simulate(series: Series, games: int, first: str, jobs: int | None, as_json: bool) -> None:
    if not 1 <= games <= MOST_GAMES:
        raise UserError(f"The number of games must be from 1 to {MOST_GAMES:,}, not {games}.")
    for warning in warnings_about(load(series.mods)):
        warn(warning)
    if series.record:
        make_folder(series.record)
    seeds = _counted_from(typed_seed(first), games)
    if not first.strip():
        warn(f"The first seed is {seeds[0]}.")
    playing = play_all(series, seeds, jobs or os.cpu_count() or 1)
    report = summary([next(playing) for _ in with_progress(seeds, "Playing")])
    playing.close()
    say(json.dumps(report) if as_json else _as_text(report, series))


def _counted_from(first: str, games: int) -> list[str]:
    """
    >>> _counted_from("9", 2), _counted_from("moor", 2)
    (['9', '10'], ['moor', 'moor-2'])
    """
    if re.fullmatch(r"-?[0-9]{1,100}", first):
        return [str(int(first) + count) for count in range(games)]
    return [first, *(f"{first}-{number}" for number in range(2, games + 1))]


def summary(outcomes: list[Outcome]) -> dict[str, Any]:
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
        "won_days": {"least": won[0], "median": median(won), "most": won[-1]} if won else None,
        "defeats": dict(Counter(outcome.cause for outcome in outcomes if not outcome.won).most_common()),
        "mattered": mattered,
    }


def _as_text(report: dict[str, Any], series: Series) -> str:
    games, wins = report["games"], report["wins"]
    lines = [
        f"The {series.bot} bot won {wins} of {games} games ({wins / games:.0%}).",
        f"The median game took {report['median_days']:g} days.",
    ]
    if wins:
        lines.append("Won games took {least} to {most} days, with a median of {median:g}.".format(**report["won_days"]))
    if report["defeats"]:
        causes = (f"{cause} {count} ({count / (games - wins):.0%})" for cause, count in report["defeats"].items())
        lines.append(f"Defeats: {', '.join(causes)}.")
    for table, entries in report["mattered"].items():
        width = max(len(table), *map(len, entries), 0)
        lines += ["", f"{table:{width}}  mattered in  times a game  those games won"]
        for key, tally in entries.items():
            among = (
                f"{tally['times'] / tally['games']:12.1f}  {tally['wins'] / tally['games']:15.0%}"
                if tally["games"]
                else ""
            )
            lines.append(f"{key:{width}}  {tally['games'] / games:11.0%}  {among}".rstrip())
    return "\n".join(lines)
