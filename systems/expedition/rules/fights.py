"""Fights: the heroes' moves by day, the monsters' moves by night, and the loot and the alarm that follow a kill."""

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
from systems.expedition.rules.night import is_attack, plan_monsters, recheck_move
from systems.expedition.rules.queries import heroes, known_monsters, party_mover, party_stat, refuses, stores, the_party
from systems.expedition.rules.what_if import WhatIf


class FightSystem(esper.Processor):
    """Makes the heroes' moves. Each standing hero has one move a day, and any move ends the day's walking.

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
    """Returns the standing heroes who have not made their move today."""
    return [hero for hero in standing(the_party()) if not esper.has_component(hero, Spent)]


def attempt_hero_move(hero_index: int, action: str, pos: HexPos, what_if: WhatIf) -> Use | str:
    """Returns a hero's move against a hex, without making it. If the move cannot be made, returns the reason."""
    hero = heroes()[hero_index] if 0 <= hero_index < len(heroes()) else None
    if hero is None or hero not in standing(the_party()) or action not in actions_of(hero):
        return "No standing hero has that move."
    if hero not in ready_heroes():
        return "That hero has acted today."
    return attempt(hero, action, pos, what_if.places, what_if)


def plan_all_strikes(pos: HexPos, what_if: WhatIf) -> list[Use]:
    """Returns the heroes' strikes at the monster on a hex. Heroes who are not needed to fell it keep their move."""
    strike = rules().table(FightRule).strike or ""
    trial = what_if.copy()
    uses = []
    for hero_index in range(len(heroes())):
        use = attempt_hero_move(hero_index, strike, pos, what_if)
        # Rolled strikes may miss, so all of them are made even if the trial says that the monster is gone.
        if isinstance(use, Use) and (use.check or trial.places.get(use.target) == pos):
            uses.append(use)
            trial.perform(use)
    return uses


def _perform_hero_moves(uses: list[Use], focus: int) -> None:
    """Makes the moves in order, and spends up to `focus` on them altogether."""
    party_mover().points = 0
    party_mover().rested = False
    for use in uses:
        spent = useful_focus(use, min(focus, stores().focus))
        focus -= spent
        stores().focus -= spent
        perform(use, spent, "heroes")


class MonsterSystem(esper.Processor):
    """Carries out the monsters' plan for the night, one step or move on each beat. All walk before any attacks.

    Reads the stage "monsters", and MonstersStep. Writes the monsters' HexPos, Intent, Hunting, Fooled and moves.
    """

    def process(self, dt: float) -> None:
        if in_stage("monsters"):
            for monster, intent in plan_monsters(WhatIf()).items():
                _begin_monster_night(monster, intent)
        elif not inbox(MonstersStep) or has_resource(Ending):
            return
        if _take_next_step() or _make_next_move():
            emit(MonstersStep())


def _begin_monster_night(monster: int, intent: Intent) -> None:
    # The plan has already used the movement points that the monster gained or lost today.
    esper.component_for_entity(monster, Mover).carried = 0
    _set_intent(monster, intent)
    if intent.hunting:
        esper.add_component(monster, Hunting())
    else:
        esper.try_remove_component(monster, Hunting)
    fooled = esper.try_component(monster, Fooled)
    if fooled and not fooled.for_good:
        fooled.turns -= 1
        if intent.hunting or fooled.turns <= 0:
            esper.remove_component(monster, Fooled)


def _take_next_step() -> bool:
    """Has the oldest monster that is still walking take one step. Returns False if all have finished walking."""
    for monster, intent in sorted(esper.get_component(Intent)):
        if intent.path:
            has_moved = move_to(monster, intent.path[0])
            rest_of_path = intent.path[1:] if has_moved else ()
            _set_intent(monster, replace(intent, path=rest_of_path))
            return True
    return False


def _make_next_move() -> bool:
    """Has the oldest monster that has a move left make that move. Returns False if no monster has one."""
    intents = esper.get_component(Intent)
    if not intents:
        return False
    monster, intent = min(intents)
    planned = intent.uses[0]
    _set_intent(monster, replace(intent, uses=intent.uses[1:]))
    use = recheck_move(WhatIf(), monster, planned.action)
    if use:
        perform(use, cause="monsters")
    elif is_attack(planned):
        emit(Happened(f"{_describe_actor_and_move(planned)}: out of reach."))
    return True


def _set_intent(monster: int, intent: Intent) -> None:
    """Stores what a monster has yet to do tonight. A monster that has finished loses its Intent."""
    if intent.path or intent.uses:
        esper.add_component(monster, intent)
    else:
        esper.try_remove_component(monster, Intent)


class AftermathSystem(esper.Processor):
    """Tells of each move in the chronicle, notes which monsters have fought, and collects the loot of the slain.

    Reads Acted, Damaged and Died. Writes Engaged, Hunting, the Stores, `Visited.owed`, FightBegan and Slain.
    """

    def process(self, dt: float) -> None:
        for acted in inbox(Acted):
            emit(Happened(f"{_describe_actor_and_move(acted.use)}: {_describe_outcome(acted)}."))
            if acted.use.target == the_party():
                _mark_engaged(acted.use.actor)
        for damaged in inbox(Damaged):
            if damaged.cause == "heroes":
                _mark_engaged(damaged.entity)
        for died in inbox(Died):
            if esper.has_component(died.entity, Monster):
                _resolve_death(died.entity)


def _describe_actor_and_move(use: Use) -> str:
    return f"{kind_name(use.actor)}, {rules().entries(ActionRule).name_of(use.action).lower()}"


def _describe_outcome(acted: Acted) -> str:
    use = acted.use
    passes = sum(acted.roll.slots) if acted.roll else use.power
    results = foreseen(use, "each", passes) if passes else []
    effect_keys = ("success", "afterwards") if acted.succeeded else ("failure",)
    for key in effect_keys:
        results += foreseen(use, key)
    return ", ".join(result.text for _, result in results if result.text) or "nothing happens"


def _mark_engaged(entity: int) -> None:
    if esper.has_component(entity, Monster) and not esper.has_component(entity, Engaged):
        esper.add_component(entity, Engaged())
        emit(FightBegan(esper.component_for_entity(entity, Kind).id))


def _resolve_death(monster: int) -> None:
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
    rule = rule_of(monster)
    gold = rule.gold + esper.component_for_entity(monster, Monster).level if rule.gold else 0
    engaged = esper.try_component(monster, Engaged)
    if engaged:
        gold += engaged.loot
    meat = party_stat("meat", rule.meat)
    stores().gold += gold
    stores().supplies += meat
    loot = ", ".join(signed(amount, name) for amount, name in ((gold, "gold"), (meat, "supplies")) if amount)
    emit(Happened(f"{kind_name(monster)} slain: {loot}." if loot else f"{kind_name(monster)} slain."))
