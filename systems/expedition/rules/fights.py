"""The heroes' moves. Each standing hero has one a day, and any of them ends the day's walking.
The monsters carry out the night's plan: first each walks in turn, and then each makes its moves.
What follows from a move: the chronicle tells of it, and the slain leave their loot."""

from dataclasses import replace

import esper

from components import Ending, HexPos
from components.actors import Acted, ActionRule, Damaged, Died, Hunting, Kind, Mover, Spent, Use
from components.expedition import Act, AllStrike, FightRule, Fooled, Happened, Intent, Monster, Slain
from components.expedition.events import FightBegan, MonstersStep
from components.expedition.run_state import Engaged, Roused
from systems import emit, has_resource, in_stage, inbox, is_known, rules
from systems.actors import (
    actions_of,
    attempt,
    foreseen,
    kind_name,
    move_to,
    perform,
    position_of,
    rule_of,
    signed,
    standing,
    useful_focus,
)
from systems.expedition.rules.encounters import is_visited, visit_at
from systems.expedition.rules.night import is_attack, recheck_move, walk_monsters
from systems.expedition.rules.queries import heroes, known_monsters, party_mover, party_stat, refuses, stores, the_party
from systems.expedition.rules.what_if import WhatIf


class FightSystem(esper.Processor):
    """Reads Act and AllStrike. Writes the heroes' moves, the party's movement, and the Focus paid."""

    def process(self, dt: float) -> None:
        for act in inbox(Act):
            use = attempt_hero_move(act.hero, act.action, act.pos, WhatIf())
            if not refuses(use if isinstance(use, str) else None) and isinstance(use, Use):
                _make([use], act.focus)
        for order in inbox(AllStrike):
            uses = plan_all_strikes(order.pos, WhatIf())
            why_not = "Nobody can strike there." if ready_heroes() else "Every hero has acted."
            if not refuses(None if uses else why_not):
                _make(uses, order.focus)


def ready_heroes() -> list[int]:
    return [hero for hero in standing(the_party()) if not esper.has_component(hero, Spent)]


def attempt_hero_move(number: int, action: str, pos: HexPos, what_if: WhatIf) -> Use | str:
    """The move, or why it cannot be made."""
    hero = heroes()[number] if 0 <= number < len(heroes()) else None
    if hero is None or hero not in standing(the_party()) or action not in actions_of(hero):
        return "No standing hero has that move."
    if hero not in ready_heroes():
        return "That hero has acted today."
    return attempt(hero, action, pos, what_if.places, what_if)


def plan_all_strikes(pos: HexPos, what_if: WhatIf) -> list[Use]:
    """The strikes that fell the monster on a hex, or all that can be made. Heroes left over keep their move."""
    strike = rules().table(FightRule).strike or ""
    attempts = [attempt_hero_move(number, strike, pos, what_if) for number in range(len(heroes()))]
    trial = what_if.copy()
    uses = []
    for use in attempts:
        if isinstance(use, Use) and (use.check or trial.places.get(use.target) == pos):
            uses.append(use)
            trial.perform(use)
    return uses


def _make(uses: list[Use], focus: int) -> None:
    party_mover().points = 0
    party_mover().rested = False
    for use in uses:
        spent = useful_focus(use, min(focus, stores().focus))
        focus -= spent
        stores().focus -= spent
        perform(use, spent, "heroes")


class MonsterSystem(esper.Processor):
    """Reads the stage "monsters", and MonstersStep. Writes the monsters' HexPos, Intents and tags, and their moves."""

    def process(self, dt: float) -> None:
        if in_stage("monsters"):
            for monster, intent in walk_monsters(WhatIf()).items():
                _wake(monster, intent)
        elif not inbox(MonstersStep) or has_resource(Ending):
            return
        if _take_a_step() or _make_a_move():
            emit(MonstersStep())


def _wake(monster: int, intent: Intent) -> None:
    esper.component_for_entity(monster, Mover).carried = 0
    _keep_intent(monster, intent)
    if intent.hunting:
        esper.add_component(monster, Hunting())
    else:
        esper.try_remove_component(monster, Hunting)
    fooled = esper.try_component(monster, Fooled)
    if fooled and not fooled.for_good:
        fooled.turns -= 1
        if intent.hunting or fooled.turns <= 0:
            esper.remove_component(monster, Fooled)


def _take_a_step() -> bool:
    """Returns whether any monster had a step left to take."""
    for monster, intent in sorted(esper.get_component(Intent)):
        if intent.path:
            has_moved = move_to(monster, intent.path[0])
            _keep_intent(monster, replace(intent, path=intent.path[1:] if has_moved else ()))
            return True
    return False


def _make_a_move() -> bool:
    """Returns whether any monster had a move left to make."""
    for monster, intent in sorted(esper.get_component(Intent)):
        planned = intent.uses[0]
        _keep_intent(monster, replace(intent, uses=intent.uses[1:]))
        use = recheck_move(WhatIf(), monster, planned.action)
        if use:
            perform(use, cause="monsters")
        elif is_attack(planned):
            action = rules().entries(ActionRule).name_of(planned.action).lower()
            emit(Happened(f"{kind_name(monster)}, {action}: out of reach."))
        return True
    return False


def _keep_intent(monster: int, intent: Intent) -> None:
    if intent.path or intent.uses:
        esper.add_component(monster, intent)
    else:
        esper.try_remove_component(monster, Intent)


class AftermathSystem(esper.Processor):
    """Reads Acted, Damaged and Died. Writes Engaged, Hunting, the Stores, a site's debt, FightBegan and Slain."""

    def process(self, dt: float) -> None:
        for acted in inbox(Acted):
            emit(Happened(_in_words(acted)))
            if acted.use.target == the_party():
                _engage(acted.use.actor)
        for damaged in inbox(Damaged):
            if damaged.cause == "heroes":
                _engage(damaged.entity)
        for died in inbox(Died):
            if esper.has_component(died.entity, Monster):
                _loot(died.entity)
                _raise_alarm(position_of(died.entity))


def _raise_alarm(pos: HexPos) -> None:
    """The monsters near one that is slain hunt the party, so that a group cannot be picked off one by one."""
    for monster, at in known_monsters().items():
        if at.distance(pos) <= rules().table(FightRule).alarm:
            esper.add_component(monster, Hunting())


def _engage(entity: int) -> None:
    if esper.has_component(entity, Monster) and not esper.has_component(entity, Engaged):
        esper.add_component(entity, Engaged())
        emit(FightBegan(esper.component_for_entity(entity, Kind).id))


def _in_words(acted: Acted) -> str:
    use = acted.use
    passes = sum(acted.roll.slots) if acted.roll else use.power
    results = foreseen(use, "each", passes) if passes else []
    for part in ("success", "afterwards") if acted.succeeded else ("failure",):
        results += foreseen(use, part)
    told = ", ".join(result.text for _, result in results if result.text)
    action = rules().entries(ActionRule).name_of(use.action).lower()
    return f"{kind_name(use.actor)}, {action}: {told or 'nothing happens'}."


def _loot(monster: int) -> None:
    rule = rule_of(monster)
    pos = position_of(monster)
    roused = esper.try_component(monster, Roused)
    if roused and is_visited(roused.site):
        visit_at(roused.site).owed = roused.choice
    if is_known(pos):
        level = esper.component_for_entity(monster, Monster).level
        stolen = (esper.try_component(monster, Engaged) or Engaged()).loot
        gold = stolen + (rule.gold + level if rule.gold else 0)
        meat = party_stat("meat", rule.meat)
        stores().gold += gold
        stores().supplies += meat
        loot = ", ".join(signed(amount, what) for amount, what in ((gold, "gold"), (meat, "supplies")) if amount)
        emit(Happened(f"{kind_name(monster)} slain: {loot}." if loot else f"{kind_name(monster)} slain."))
    emit(Slain(esper.component_for_entity(monster, Kind).id, pos))
