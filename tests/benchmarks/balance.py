"""`uv run python -m tests.benchmarks.balance [GAMES [ROW]...]`: the figures of docs/balance.md, on seeds 1 and up.

A name that ends in "-", such as `level-`, stands for every row that begins with it.
"""

import os
import sys
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from components.errors import suggestion
from components.expedition import BoonRule, ClassRule, LevelRule
from game.cli.simulate_command import SimulationOptions, simulate_games
from game.mods.loading import load_mods

TALLIES = str(Path(__file__).with_name("balance_tallies"))
RULES = load_mods().rules
BOONS = RULES.entries(BoonRule)
PARTIES = ("climber ranger scout", "knight forager scout", "knight ranger scholar", "climber forager scholar")
WORLDS = ("archipelago", "classic", "earth", "harsh", "island", "kingdom", "life", "mars", "nile", "volcanic")
OTHER_MODS = ("seasons", "storms", "survival", "wildfire")

# Each of these mods takes one rule out of the base game.
WITHOUT = {
    "boons": 'mod.replaces = ["boon"]',
    "seeds": 'mod.replaces = ["seed"]',
    "moves": "\n".join(f"class.{name}.actions = []" for name in RULES.entries(ClassRule)),
    "villages": "leg.villages = 0",
    "groups": "leg = { groups = 0, groups_added = 0 }",
    "escorts": "monster = { warden.escort = [], briar_hart.escort = [], colossus.escort = [] }",
    "events": "leg.events = 0",
    "hazards": "ground.hazard = { water = 0, burning = 0, peak = 0 }",
    "height": "ground.vantage = { lookout = 0, high = 0, peak = 0 }",
    "fast-woods": "ground.blight.wooded = 1",
    "spreading-fire": "change.fire_spreads.chance = 0",
    "beacon-healing": "beacons.heals = 0",
    "mending": "action.mend.stands.on = ['deep']",
    "weaknesses": "action = { wilt.stands.on = ['deep'], crumble.stands.on = ['deep'] }",
    "alarm": "fight.alarm = 0",
    "shapes": "shaping.toss = 1",
}


@dataclass
class Row:
    """One series of games. `toml` is the text of a mod. The careful bot plays, unless `options` name another."""

    options: dict = field(default_factory=dict)
    toml: str = ""
    mod: str | None = None


def only_boons(*kept):
    """Returns a row in which villages and beacons can give only these boons."""
    return Row(toml="\n".join(f"boon.{boon}.weight = 0" for boon in BOONS if boon not in kept))


ROWS = {
    "normal": Row(),
    **{name: Row({"difficulty": name}) for name in ("easy", "hard")},
    **{name: Row({"bot": name}) for name in ("off-line", "random-planter", "beeline", "random")},
    **{f"level-{level}": Row({"level": level}) for level in range(1, len(RULES.entries(LevelRule)) + 1)},
    **{f"no-{rule}": Row(toml=toml) for rule, toml in WITHOUT.items()},
    **{f"boon-{boon}": only_boons(boon) for boon in BOONS},
    **{f"pair-{boon}-{other}": only_boons(boon, other) for boon, rule in BOONS.items() for other in rule.pairs_with},
    **{f"party-{'-'.join(party.split())}": Row({"party": tuple(party.split())}) for party in PARTIES},
    **{f"mod-{name}": Row(mod=name) for name in (*WORLDS, *OTHER_MODS)},
}


def play(row, games):
    with TemporaryDirectory() as folder:
        changes = Path(folder) / "changes.toml"
        changes.write_text(row.toml or 'mod.name = "No changes"', "utf-8")
        mods = (*filter(None, [row.mod]), str(changes), TALLIES)
        seeds = [str(seed) for seed in range(1, games + 1)]
        return simulate_games(SimulationOptions(mods=mods, **row.options), seeds, os.cpu_count())


def total(outcomes, table):
    return sum((Counter(outcome.mattered.get(table, {})) for outcome in outcomes), Counter())


def shares(counts, whole=None):
    """Lists each count as a share of `whole`, which is the sum of the counts unless it is given."""
    whole = whole or counts.total()
    return ", ".join(f"{key} {count / whole:.0%}" for key, count in sorted(counts.items())) or "none"


def summary(name, outcomes):
    won = [outcome for outcome in outcomes if outcome.won]
    days = f" in a median of {median(outcome.days for outcome in won):g} days" if won else ""
    lost = [outcome for outcome in outcomes if not outcome.won]
    causes = ", ".join(f"{cause} {count}" for cause, count in Counter(outcome.cause for outcome in lost).most_common())
    legs = ", ".join(f"leg {leg}: {count}" for leg, count in sorted(total(lost, "lost in leg").items()))
    return f"{name}: {len(won)} of {len(outcomes)} won ({len(won) / len(outcomes):.0%}){days}. Lost: {causes}; {legs}"


def details(outcomes):
    plantings = total(outcomes, "seed")
    dealt = total(outcomes, "dealt")
    planted = total(outcomes, "dealt and planted")
    yield f"villages saved in a leg: {shares(total(outcomes, 'villages saved'))}"
    yield f"days to spare at a beacon: a median of {median(map(int, total(outcomes, 'days to spare').elements())):g}"
    yield f"days: {shares(total(outcomes, 'days'))}"
    yield f"boons: {total(outcomes, 'boon held').total() / len(outcomes):.1f} a game"
    yield "heroes' moves: " + shares(total(outcomes, "hero's move"))
    yield f"plantings: {plantings.total() / len(outcomes):.1f} a game"
    yield f"  all: {shares(total(outcomes, 'use'), plantings.total())}"
    for seed in dealt:
        uses = shares(total(outcomes, f"use of {seed}"), plantings[seed])
        yield f"  {seed}: planted in {planted[seed] / dealt[seed]:.0%} of the legs that deal it; {uses}"


def rows_named(name):
    names = [row for row in ROWS if row == name or (name.endswith("-") and row.startswith(name))]
    return names or sys.exit(f'There is no row "{name}". {suggestion(name, ROWS)}')


def main(games="200", *names):
    if not games.isdecimal() or not int(games):
        sys.exit(f"{__doc__}\nThe rows are: {' '.join(ROWS)}")
    for name in list(chain.from_iterable(map(rows_named, names))) or ROWS:
        outcomes = play(ROWS[name], int(games))
        lines = [summary(name, outcomes), *(details(outcomes) if name == "normal" else ())]
        print("\n  ".join(lines), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
