"""The heroes' combat moves, and what follows any move: the line in the log, the loot and the alarm."""

import esper

from components import HexPos
from components.actors import Acted, ActionRule, Damaged, Died, Hunting, Kind, Spent, Use
from components.expedition import Act, AllStrike, FightRule, Happened, Monster, Slain
from components.expedition.events import FightBegan
from components.expedition.run_state import Engaged, Roused
from systems import emit, inbox, is_known, rules
from systems.actors import (
    TURN_WORTH,
    actions_of,
    applicable_effects,
    attempt,
    kind_name,
    perform,
    position_of,
    rule_of,
    signed,
    standing,
    triggered_effects,
    useful_focus,
)
from systems.expedition.rules.encounters import is_visited, visit_at
from systems.expedition.rules.queries import heroes, known_monsters, party_mover, party_stat, refuses, stores, the_party
from systems.expedition.rules.what_if import WhatIf


class FightSystem(esper.Processor):
    """Carries out the heroes' combat moves. Each living hero has one a day, and any move ends the day's walking.

    Reads Act and AllStrike. Writes the heroes' moves, the party's movement points and its Focus.
    """

    def process(self, dt: float) -> None:
        for act in inbox(Act):
            use = attempt_hero_move(act.hero, act.action, act.pos, WhatIf())
            if isinstance(use, str):
                refuses(use)
            elif not refuses():
                _perform_hero_moves([use], act.focus)
        for order in inbox(AllStrike):
            uses = plan_all_strikes(order.pos, WhatIf())
            if not uses:
                refuses("Nobody can strike there." if ready_heroes() else "Every hero has acted.")
            elif not refuses():
                _perform_hero_moves(uses, order.focus)


def ready_heroes() -> list[int]:
    """Returns the living heroes who have not made their combat move today."""
    return [hero for hero in standing(the_party()) if not esper.has_component(hero, Spent)]


def attempt_hero_move(hero_index: int, action: str, pos: HexPos, what_if: WhatIf) -> Use | str:
    """Checks a hero's combat move against a hex, without making the move.

    Returns the move as a `Use` if it is possible, and otherwise a sentence that says why it is not.
    """
    hero = heroes()[hero_index] if 0 <= hero_index < len(heroes()) else None
    if hero is None or hero not in standing(the_party()) or action not in actions_of(hero):
        return "No standing hero has that move."
    if hero not in ready_heroes():
        return "That hero has acted today."
    return attempt(hero, action, pos, what_if.places, what_if)


def plan_all_strikes(pos: HexPos, what_if: WhatIf) -> list[Use]:
    """Returns the strikes that the heroes would make at the monster on a hex, without making them.

    Once the strikes are certain to kill the monster, the remaining heroes are left out, and so keep their combat move.
    """
    strike = rules().table(FightRule).strike or ""
    trial = what_if.copy()
    uses = []
    for hero_index in range(len(heroes())):
        use = attempt_hero_move(hero_index, strike, pos, what_if)
        # A rolled strike may miss, so every hero makes one even if the earlier strikes would probably be enough.
        if isinstance(use, Use) and (use.check or trial.places.get(use.target) == pos):
            uses.append(use)
            trial.perform(use)
    return uses


def _perform_hero_moves(uses: list[Use], focus: int) -> None:
    """Makes the heroes' combat moves in order, with up to `focus` Focus points in all, and ends today's walking."""
    party_mover().points = 0
    party_mover().rested = False
    for use in uses:
        spent = useful_focus(use, min(focus, stores().focus))
        focus -= spent
        stores().focus -= spent
        perform(use, spent, "heroes")


class AftermathSystem(esper.Processor):
    """Reports each combat move in the message log, marks the monsters that have fought, and collects loot from kills.

    Reads Acted, Damaged and Died. Writes Engaged, Hunting, the Stores, `Visited.owed`, FightBegan and Slain.
    """

    def process(self, dt: float) -> None:
        for acted in inbox(Acted):
            emit(Happened(f"{describe_actor_and_move(acted.use)}: {_describe_outcome(acted)}.", is_routine=True))
            if acted.use.target == the_party():
                _mark_engaged(acted.use.actor)
        for damaged in inbox(Damaged):
            if damaged.cause == "heroes":
                _mark_engaged(damaged.entity)
        for died in inbox(Died):
            if esper.has_component(died.entity, Monster):
                _resolve_death(died.entity)


def describe_actor_and_move(use: Use) -> str:
    return f"{kind_name(use.actor)}, {rules().entries(ActionRule).name_of(use.action).lower()}"


def _describe_outcome(acted: Acted) -> str:
    """Returns the results of a combat move as text for the message log, or "nothing happens"."""
    use = acted.use
    passes = sum(acted.roll.slots) if acted.roll else use.power
    results = []
    for effects, hit in triggered_effects(use, passes, ""):
        results += [effect.foresee(hit, TURN_WORTH) for effect in applicable_effects(effects, hit.target)]
    return ", ".join(result.text for result in results if result.text) or "nothing happens"


def _mark_engaged(entity: int) -> None:
    """Marks a monster as having fought the party, and emits FightBegan the first time. Other entities are ignored."""
    if esper.has_component(entity, Monster) and not esper.has_component(entity, Engaged):
        esper.add_component(entity, Engaged())
        emit(FightBegan(esper.component_for_entity(entity, Kind).id))


def _resolve_death(monster: int) -> None:
    """Gives the party a dead monster's loot, and alerts the monsters nearby.

    If a choice in an encounter spawned the monster, the site now owes the party that choice's prize.
    """
    pos = position_of(monster)
    roused = esper.try_component(monster, Roused)
    if roused and is_visited(roused.site):
        visit_at(roused.site).owed = roused.choice
    if is_known(pos):
        _collect_loot(monster)
    emit(Slain(esper.component_for_entity(monster, Kind).id, pos))
    # The monsters nearby begin to hunt, so that the party cannot pick off a group one by one.
    for other, other_pos in known_monsters().items():
        if other_pos.distance(pos) <= rules().table(FightRule).alarm:
            esper.add_component(other, Hunting())


def _collect_loot(monster: int) -> None:
    """Gives the party a dead monster's gold, any gold that it stole, and its meat, and logs the kill."""
    rule = rule_of(monster)
    gold = rule.gold + esper.component_for_entity(monster, Monster).level if rule.gold else 0
    engaged = esper.try_component(monster, Engaged)
    if engaged:
        gold += engaged.loot
    meat = party_stat("meat", rule.meat)
    stores().gold += gold
    stores().supplies += meat
    loot = ", ".join(signed(amount, name) for amount, name in ((gold, "gold"), (meat, "supplies")) if amount)
    emit(Happened(f"{kind_name(monster)} slain: {loot}." if loot else f"{kind_name(monster)} slain.", is_routine=True))
