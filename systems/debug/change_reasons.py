"""Why each change does or does not fire on one hex."""

from collections.abc import Iterator

import numpy as np

from components import HexPos, Turn
from components.rules import ChangeRule
from systems.core.resources import resource, rules
from systems.terrain.changes import chances, fired, in_period, rolls_of
from systems.terrain.forecast import coming_at, kept_open
from systems.terrain.places import clauses, either
from systems.terrain.queries import in_world, is_known
from systems.terrain.tile_board import board, read_land


def verdicts(pos: HexPos) -> Iterator[tuple[str, str]]:
    """Each change of play, with what it does here at this turn's end."""
    winner, _ = coming_at(pos) or (None, None)
    for name, rule in rules().change.items():
        if not rule.at_birth:
            yield name, "fires this turn" if name == winner else _why_not(name, rule, pos, winner)


def _why_not(name: str, rule: ChangeRule, pos: HexPos, winner: str | None) -> str:
    turn, land, middle = resource(Turn).number, read_land([pos], rule.furthest), (rule.furthest,) * 2
    if rule.during is not None and not in_period(rules(), rule.during, turn):
        return f"only during {either(rule.during)}"
    if rule.on is not None and not land.matches(*rule.on)[middle]:
        return f"needs to be on {either(rule.on)}"
    if board().backdrop and any(in_world(near) and not is_known(near) for near in pos.spiral(rule.furthest)):
        return "looks at land that you have not seen"
    for wanted, holds in clauses(rule, land):
        if not holds[middle]:
            return f"needs {wanted}"
    chance = float(np.mean(chances(land, rule, np.array([land.codes[middle]]))))
    if rolls_of(land.seed, name, turn, np.array([pos.q]), np.array([pos.r]))[0] >= chance:
        return f"suits, but its {100 * chance:.3g}% chance fails"
    only_here = np.pad([[True]], rule.furthest)
    if winner and len(fired(name, land, only_here, turn, kept_open()).qs):
        return f"loses to {winner}, written later"
    if len(fired(name, land, only_here, turn, sparing=False).qs):
        return "would close ground that must stay open"
    return "would leave it as it is"
