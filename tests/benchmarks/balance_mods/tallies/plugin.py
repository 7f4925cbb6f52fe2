"""What the balance table counts beyond the report of `simulate`. It changes nothing in play."""

import esper

from components.actors import Acted, MemberOf
from components.expedition import RunEnded
from systems.expedition import beacons, villages


def build(app):
    app.add_tally(RunEnded, count_run)
    app.add_tally(Acted, count_move)


def count_run(ended):
    lit = [beacon for _, beacon in beacons() if beacon.lit]
    counts = [("village", village.fate) for village in villages().values()]
    counts += [("days to spare", beacon.days_to_spare) for beacon in lit]
    if ended.cause != "won":
        counts.append(("lost in leg", len(lit) + 1))
    return counts


def count_move(acted):
    is_hero = esper.has_component(acted.use.actor, MemberOf)
    return [("hero's move", acted.use.action)] if is_hero else []
