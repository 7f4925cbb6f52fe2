"""`uv run python -m tests.benchmarks.balance [GAMES [ROW]...]`: the figures of docs/balance.md, on seeds 1 and up."""

import os
import sys
from collections import Counter
from pathlib import Path
from statistics import median

from components.errors import suggestion
from game.cli.simulate_command import SimulationOptions, simulate_games

MODS = Path(__file__).with_name("balance_mods")
PARTY = ("knight", "ranger", "scout")
OTHER_CLASSES = ("climber", "forager", "scholar")
WORLDS = ("archipelago", "classic", "earth", "harsh", "island", "life", "mars", "nile", "volcanic")
OTHER_MODS = ("seasons", "storms", "survival", "wildfire")


def series(*mods, **options):
    paths = (str(MODS / mod) if (MODS / mod).exists() else mod for mod in (*mods, "tallies"))
    return [SimulationOptions(mods=tuple(paths), **options)]


def swaps(new):
    """Returns three series of games, in each of which the class `new` replaces another hero of the usual party."""
    parties = [tuple(new if hero == old else hero for hero in PARTY) for old in PARTY]
    return [swapped for party in parties for swapped in series(party=party)]


# If a row has several series of games, they share its seeds. The careful bot plays, unless the row names another bot.
ROWS = {
    "normal": series(),
    **{name: series(difficulty=name) for name in ("easy", "hard")},
    **{name: series(bot=name) for name in ("beeline", "random", "random-planter")},
    **{name: series(f"{name}.toml") for name in ("no-seeds", "no-moves", "no-boons")},
    **{new: swaps(new) for new in OTHER_CLASSES},
    **{name: series(name) for name in (*WORLDS, *OTHER_MODS)},
}


def total(outcomes, table):
    return sum((Counter(outcome.mattered.get(table, {})) for outcome in outcomes), Counter())


def shares(counts):
    return ", ".join(f"{key} {count / counts.total():.0%}" for key, count in counts.most_common())


def about_days(outcomes):
    text = f"days: median {median(outcome.days for outcome in outcomes):g}"
    won = [outcome for outcome in outcomes if outcome.won]
    if not won:
        return text
    spare = median(int(days) for days in total(won, "days to spare").elements())
    return f"{text}; in wins {median(outcome.days for outcome in won):g}, with {spare:g} to spare at a beacon"


def about_defeats(outcomes):
    defeats = Counter()
    for outcome in outcomes:
        if not outcome.won:
            # A bot that is stuck never ends its run, so its leg is not counted.
            leg = next(iter(total([outcome], "lost in leg")), "?")
            defeats[f"{outcome.cause} in leg {leg}"] += 1
    return f"defeats: {', '.join(f'{cause}: {count}' for cause, count in sorted(defeats.items())) or 'none'}"


def about_villages(outcomes):
    """A village whose leg was lost while it still stood counts neither way."""
    fates = total(outcomes, "village")
    decided = fates["saved"] + fates["lost"]
    return f"villages saved: {fates['saved']} of {decided}, or {fates['saved'] / len(outcomes):.1f} a game"


def about_use(outcomes, table, title):
    counts = total(outcomes, table)
    return f"{title}: {counts.total() / len(outcomes):.1f} a game ({shares(counts) or 'none'})"


def report(name, games):
    row = ROWS[name]
    seeds = [str(seed) for seed in range(1, games + 1)]
    parts = [simulate_games(part, seeds[turn :: len(row)], os.cpu_count()) for turn, part in enumerate(row)]
    outcomes = [outcome for part in parts for outcome in part]
    wins = sum(outcome.won for outcome in outcomes)
    lines = [
        f"{name}: {wins} of {games} won ({wins / games:.0%})",
        about_days(outcomes),
        about_defeats(outcomes),
        about_villages(outcomes),
        about_use(outcomes, "seed", "plantings"),
        about_use(outcomes, "hero's move", "heroes' moves"),
    ]
    if len(row) > 1:
        for old, part in zip(PARTY, parts, strict=True):
            lines.append(f"in place of the {old}: {sum(outcome.won for outcome in part)} of {len(part)} won")
    return "\n  ".join(lines)


def main(games="300", *names):
    if not games.isdecimal() or not int(games):
        sys.exit(f"{__doc__}\nThe rows are: {' '.join(ROWS)}")
    for name in names:
        if name not in ROWS:
            sys.exit(f'There is no row "{name}". {suggestion(name, ROWS)}')
    for name in names or ROWS:
        print(report(name, int(games)), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
