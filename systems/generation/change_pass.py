"""The generation pass "changes", which applies each `[change]` rule that is marked `at_birth` once, as if in turn 0.

The rules run in rounds. A rule runs in the first round, or in the round that follows the rule which its `after` names.
All rules of one round read the land as the earlier rounds left it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from components import States
from components.rules import Rules
from systems.generation.deck import dealt_mask
from systems.terrain.cell_grid import LandSnapshot, snapshot_of
from systems.terrain.changes import ChangeBatch, evaluate_change, furthest_reach, resolve_conflicts, roll_for_change
from systems.terrain.land import Land, Mask
from systems.terrain.spacing import choose_exactly


class BirthRound(NamedTuple):
    """What one round of `at_birth` rules has done."""

    rule_ids: list[str]
    land_before: LandSnapshot
    batches: list[ChangeBatch]


def reach(rules: Rules) -> int:
    """Returns how many hexes away this pass looks. Each round builds on the last, so their distances add up."""
    return sum(furthest_reach(rules.change[rule_id] for rule_id in rule_ids) for rule_ids in birth_rounds(rules))


def birth_rounds(rules: Rules) -> Iterator[list[str]]:
    """Yields the ids of each round's rules. A rule is left out if its `after` does not lead back to the first round."""
    previous: list[str] | list[None] = [None]
    while True:
        previous = [rule_id for rule_id, rule in rules.change.items() if rule.at_birth and rule.after in previous]
        if not previous:
            return
        yield previous


def apply_birth_changes(land: Land) -> None:
    """Applies all rules that are marked `at_birth` to newly generated land."""
    for rule_ids in birth_rounds(land.rules):
        run_birth_round(land, rule_ids)


def run_birth_round(land: Land, rule_ids: list[str]) -> BirthRound:
    """Applies the rules of one round to the land, and returns what they did."""
    before = snapshot_of(land)
    dealt = dealt_mask(land)
    free = before.codes > 0
    batches = []
    # A rule with a `count` goes first and keeps its hexes, because its count would not be exact otherwise.
    for rule_id in sorted(rule_ids, key=lambda rule_id: land.rules.change[rule_id].count is None):
        rule = land.rules.change[rule_id]
        among = free if rule.set or rule.clear else free & ~dealt
        batch = evaluate_change(rule_id, before, among, turn=0)
        if rule.count is not None:
            chosen = _choose_counted(before, batch)
            batch = batch.only(chosen[batch.qs - land.corner.q, batch.rs - land.corner.r])
            free &= ~chosen
        batches.append(batch)
    batches = resolve_conflicts(batches)
    for batch in batches:
        _write(land, batch, dealt)
    return BirthRound(rule_ids, before, batches)


def _choose_counted(land: LandSnapshot, possible: ChangeBatch) -> Mask:
    """Returns a mask of the hexes on which a rule with a `count` fires, out of all those that it could change."""
    rule = land.rules.change[possible.rule]
    candidates = np.zeros(land.shape, bool)
    candidates[possible.qs - land.corner.q, possible.rs - land.corner.r] = True
    rolls = roll_for_change(land.seed, possible.rule, 0, *land.coordinates)
    return choose_exactly(land, f"change.{possible.rule}", rule, candidates, rolls, rule.count or 0, rule.spacing)


def _write(land: Land, batch: ChangeBatch, dealt: Mask) -> None:
    """Gives the hexes of a batch their new terrains and tile states. A dealt hex keeps its terrain."""
    for code in dict.fromkeys(batch.codes.tolist()):
        cell = batch.cells[code]
        group = batch.only(batch.codes == code)
        hexes = (group.qs - land.corner.q, group.rs - land.corner.r)
        land.terrain[hexes] = np.where(dealt[hexes], land.terrain[hexes], land.palette.index[cell.terrain])
        if cell.states:
            land.attached.setdefault(States, {}).update(dict.fromkeys(group.hexes, States(cell.states, cell.timers)))
        elif States in land.attached:
            for pos in group.hexes:
                land.attached[States].pop(pos, None)
