"""Says what the generation passes did to a hex, for the debug overlay "explain"."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from components import HexPos, Rules
from components.rules import PlaceTest
from systems import cached, resource, rules, site_at
from systems.generation.change_pass import BirthRound, birth_rounds, run_birth_round
from systems.generation.deck import dealt_mask
from systems.generation.endless import EndlessWorld
from systems.terrain.cell_grid import BlockKey, LandSnapshot, block_corner, block_key
from systems.terrain.changes import change_chances, roll_for_change
from systems.terrain.land import HexBlock, Land
from systems.terrain.places import describe_place, join_with_or, place_conditions


class _History(NamedTuple):
    """How one block of the world was generated."""

    # The land as each generation pass found it, keyed by the name of the pass, in running order.
    before_passes: dict[str, Land]
    birth_rounds: list[BirthRound]


@cached(Rules, max_size=4)
def _history_of(key: BlockKey) -> _History:
    before_passes = resource(EndlessWorld).land_before_passes(block_corner(key))
    if "changes" not in before_passes:
        return _History(before_passes, [])
    land = before_passes["changes"]
    copy = land.part(land.corner, *land.shape)
    return _History(before_passes, [run_birth_round(copy, rule_ids) for rule_ids in birth_rounds(rules())])


def birth_verdicts(pos: HexPos) -> Iterator[tuple[str, str]]:
    """Yields each rule that bore on a hex while the world was generated, with what it did or why it did nothing.

    A rule that is meant for other ground is left out.
    """
    if not rules().world.holds(*pos):
        return
    # A world that is generated in one piece has only one history.
    history = _history_of((0, 0) if rules().whole_world_keys else block_key(pos))
    for birth_round in history.birth_rounds:
        land = birth_round.land_before
        for rule_id in birth_round.rule_ids:
            on = rules().change[rule_id].on
            if on is None or land.matches(*on)[pos - land.corner]:
                yield rule_id, _change_verdict(rule_id, birth_round, pos, history.before_passes["changes"])
    yield from _passage_verdict(history, pos)
    site = site_at(pos)
    if site and site in rules().site:
        yield site, _site_verdict(site)


def first_unmet_condition(test: PlaceTest, land: HexBlock, pos: HexPos) -> str | None:
    """Returns a phrase such as "needs water beside it", or None if the hex passes the place test."""
    for condition in place_conditions(test, land):
        if not condition.holds[pos - land.corner]:
            return f"needs {condition.text}"
    return None


def failed_chance(rule_id: str, land: LandSnapshot, pos: HexPos, turn: int) -> str | None:
    """Returns a `[change]` rule's chance on a hex, such as "20%", if its roll fails in this turn, and else None."""
    codes = np.array([land.codes[pos - land.corner]])
    chance = float(np.mean(change_chances(land, rules().change[rule_id], codes)))
    (roll,) = roll_for_change(land.seed, rule_id, turn, np.array([pos.q]), np.array([pos.r]))
    return f"{100 * chance:.3g}%" if roll >= chance else None


def _change_verdict(rule_id: str, birth_round: BirthRound, pos: HexPos, grown_land: Land) -> str:
    """Returns a phrase that says what an `at_birth` rule did to a hex, or why it did nothing."""
    rule = rules().change[rule_id]
    land = birth_round.land_before
    when = f', after "{rule.after}"' if rule.after else ""
    unmet = first_unmet_condition(rule, land, pos)
    if unmet:
        return f"{unmet}{when}"
    if dealt_mask(grown_land)[pos - grown_land.corner] and not (rule.set or rule.clear):
        return "cannot alter a dealt tile"
    winner = next((batch.rule for batch in birth_round.batches if pos in batch.hexes), None)
    if winner == rule_id:
        code = land.codes[pos - land.corner]
        among = f", as one of exactly {rule.count}" if rule.count else ""
        return f"fired on {land.cell_palette.cells[code].terrain}{when}{among}"
    if rule.count is not None:
        return f"suits, but is not among the {rule.count} chosen"
    chance = failed_chance(rule_id, land, pos, turn=0)
    if chance:
        return f"suits, but its {chance} chance failed"
    if winner:
        return f"lost to {winner}"
    return f"suits, but had a rival nearer than {rule.spacing}" if rule.spacing > 1 else "left it as it was"


def _passage_verdict(history: _History, pos: HexPos) -> Iterator[tuple[str, str]]:
    """Yields a verdict if the pass "passages" changed the hex."""
    names = list(history.before_passes)
    if "passages" not in names:
        return
    later_names = names[names.index("passages") + 1 :]
    after = history.before_passes[later_names[0]] if later_names else resource(EndlessWorld).land_at(pos)
    old_terrain = history.before_passes["passages"].terrain_at(pos)
    if after.terrain_at(pos) != old_terrain:
        yield "connected", f"cut a passage through {old_terrain}, to join all {join_with_or(rules().world.connected)}"


def _site_verdict(site: str) -> str:
    rule = rules().site[site]
    among = f"one of exactly {rule.count}" if rule.count else f"placed by a {100 * rule.chance:.3g}% chance"
    return f"{among}, on {', '.join(describe_place(rule)) or 'any ground'}"
