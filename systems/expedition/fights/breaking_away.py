"""Stepping away from a monster that is beside the party."""

from collections.abc import Sequence
from itertools import pairwise

import esper

from components import HexPos
from components.actors import ActionRule, Check, Use
from components.expedition import FightRule, Fooled, Guardian, Happened, Rolled
from components.expedition.run_state import Winded
from systems import emit, rules, stream
from systems.actors import attempt, perform, stat
from systems.expedition.fights.hero_turn import seen_places
from systems.expedition.monsters import is_alert, monsters_in_view
from systems.expedition.party import party_state, stores, the_party
from systems.expedition.skills import best_check


def breaks_along(route: Sequence[HexPos]) -> list[tuple[int, HexPos]]:
    """Each monster that a walk breaks away from, with the hex that it does so from."""
    near, found = {each: at for each, at in monsters_in_view().items() if is_alert(each)}, []
    for a, b in pairwise(route) if near else ():
        left = [monster for monster, at in near.items() if at.distance(a) <= 1 < at.distance(b)]
        found += [(monster, a) for monster in left]
        near = {monster: at for monster, at in near.items() if monster not in winded_of(left)}
    return found


def winded_of(monsters: Sequence[int]) -> list[int]:
    """Those of them that need a night to pick up the trail. A guardian has none to lose."""
    return [monster for monster in monsters if not esper.has_component(monster, Guardian)]


def break_check(pos: HexPos) -> Check:
    slots = rules().table(FightRule).flee_slots
    return best_check("stealth", slots, slots, stat(the_party(), "cover", at=pos))


def parting_blow(monster: int, pos: HexPos) -> Use | None:
    """What it does to a party that fails to break away from `pos`."""
    action = rules().table(FightRule).blow or ""
    use = action in rules().entries(ActionRule) and attempt(monster, action, pos, seen_places(pos))
    return use if isinstance(use, Use) else None


def break_away(a: HexPos, b: HexPos) -> None:
    """Before the party steps from one to the other. One roll does for all whom it leaves."""
    if not (left := [monster for monster, _ in breaks_along([a, b])]):
        return
    check, party = break_check(a), party_state()
    focus = check.useful_focus(min(party.bid, stores().focus))
    drops = min(stores().supplies, rules().table(FightRule).flee_drops)
    party.bid, stores().focus, stores().supplies = party.bid - focus, stores().focus - focus, stores().supplies - drops
    roll = check.roll(stream("checks"), focus)
    emit(Rolled(roll, check.skill, check.rollers))
    dropped = f", and drop {drops} of your supplies" * bool(drops)
    emit(Happened(f"You {'slip' if all(roll.slots) else 'scramble'} away{dropped}."))
    for use in filter(None, (parting_blow(monster, a) for monster in left)) if not all(roll.slots) else ():
        perform(use, cause="monsters")
    for monster in winded_of(left):
        # A clean break ends the chase, which would else begin again each morning.
        esper.add_component(monster, Fooled(rules().table(FightRule).fooled_turns) if all(roll.slots) else Winded())
