"""`uv run python -m tests.benchmarks.balance [GAMES [ROW]...]`: the figures of docs/balance.md, on seeds 1 and up."""

import os
import sys
from collections import Counter
from pathlib import Path
from statistics import median

from game.cli.simulation import Series, play_all

MODS = Path(__file__).with_name("balance_mods")
PARTY, OTHERS = ("knight", "ranger", "scout"), ("climber", "forager", "scholar")
WORLDS = ("archipelago", "classic", "earth", "harsh", "island", "life", "mars", "nile", "volcanic")
WEATHERS = ("seasons", "storms", "wildfire")


def series(*mods, **options):
    own = (str(MODS / mod) if (MODS / mod).exists() else mod for mod in (*mods, "tallies"))
    return [Series(mods=tuple(own), **options)]


def swaps(new):
    return [each for old in PARTY for each in series(party=tuple(new if hero == old else hero for hero in PARTY))]


# A row's series take the seeds in turn.
ROWS = {
    "normal": series(),
    **{name: series(difficulty=name) for name in ("easy", "hard")},
    **{name: series(bot=name) for name in ("nearest-first", "random-planter", "random")},
    "no-rites": series("no-rites.toml"),
    "no-rites-or-seeds": series("no-rites.toml", "no-seeds.toml"),
    "no-moves": series("no-moves.toml"),
    **{new: swaps(new) for new in OTHERS},
    **{name: series(name) for name in (*WORLDS, *WEATHERS)},
}


def shares(counts):
    return ", ".join(f"{key} {count / counts.total():.1%}" for key, count in sorted(counts.items()) if count)


def total(outcomes, table):
    return sum((Counter(outcome.mattered.get(table, {})) for outcome in outcomes), Counter())


def about_wins(won):
    plantings, thirds = [total([each], "seed").total() for each in won], Counter()
    for each in won:
        for day, times in each.mattered.get("planted on", {}).items():
            thirds[1 + 3 * (int(day) - 1) // each.days] += times
    spare = median(int(days) for each in won for days in each.mattered["to spare"])
    events = median(total([each], "event").total() for each in won)
    yield f"the median win: {median(each.days for each in won):g} days, {spare:g} to spare, {events:g} events"
    yield f"plantings in a win: median {median(plantings):g}, ten or more in {sum(count >= 10 for count in plantings)}"
    yield f"by thirds of the run: {shares(thirds)}"


def main(games="300", *names):
    for name in names or ROWS:
        seeds, row = [str(seed) for seed in range(1, int(games) + 1)], ROWS[name]
        parts = [play_all(each, seeds[turn :: len(row)], os.cpu_count()) for turn, each in enumerate(row)]
        outcomes = [each for part in parts for each in part]
        won, defeats = [each for each in outcomes if each.won], Counter(each.cause for each in outcomes if not each.won)
        print(
            f"{name}: {len(won)} of {games} won ({len(won) / len(outcomes):.0%}). Defeats: {dict(defeats)}", flush=True
        )
        if len(row) > 1:
            print(f"  in place of {', '.join(PARTY)}: {[sum(each.won for each in part) for part in parts]}", flush=True)
        if name == "normal":
            usage = f"seeds: {shares(total(outcomes, 'seed'))}", f"heroes' moves: {shares(total(outcomes, 'heroes'))}"
            print(*(f"  {line}" for line in (*(about_wins(won) if won else ()), *usage)), sep="\n", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
