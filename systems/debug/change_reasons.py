"""Why each change does or does not fire on one hex."""

from collections.abc import Iterator

import numpy as np

from components import HexPos, Turn
from components.rules import ChangeRule
from systems.core.resources import resource, rules
from systems.terrain.changes import change_chances, evaluate_change, in_period, roll_for_change
from systems.terrain.forecast import coming_change_at, protected_hexes
from systems.terrain.places import join_with_or, place_conditions
from systems.terrain.queries import in_world, is_known
from systems.terrain.tile_grid import current_tile_grid, read_land


def verdicts(pos: HexPos) -> Iterator[tuple[str, str]]:
    """Each change of play, with what it does here at this turn's end."""
    winner, _ = coming_change_at(pos) or (None, None)
    for name, rule in rules().change.items():
        if not rule.at_birth:
            yield name, "fires this turn" if name == winner else _why_not(name, rule, pos, winner)


def _why_not(name: str, rule: ChangeRule, pos: HexPos, winner: str | None) -> str:
    turn, land, middle = resource(Turn).number, read_land([pos], rule.furthest), (rule.furthest,) * 2
    if rule.during is not None and not in_period(rules(), rule.during, turn):
        return f"only during {join_with_or(rule.during)}"
    if rule.on is not None and not land.matches(*rule.on)[middle]:
        return f"needs to be on {join_with_or(rule.on)}"
    if current_tile_grid().backdrop and any(
        in_world(near) and not is_known(near) for near in pos.spiral(rule.furthest)
    ):
        return "looks at land that you have not seen"
    for wanted, holds in place_conditions(rule, land):
        if not holds[middle]:
            return f"needs {wanted}"
    chance = float(np.mean(change_chances(land, rule, np.array([land.codes[middle]]))))
    if roll_for_change(land.seed, name, turn, np.array([pos.q]), np.array([pos.r]))[0] >= chance:
        return f"suits, but its {100 * chance:.3g}% chance fails"
    only_here = np.pad([[True]], rule.furthest)
    if winner and len(evaluate_change(name, land, only_here, turn, protected_hexes()).qs):
        return f"loses to {winner}, written later"
    if len(evaluate_change(name, land, only_here, turn, sparing=False).qs):
        return "would close ground that must stay open"
    return "would leave it as it is"
