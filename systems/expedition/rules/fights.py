"""Combat: the heroes' moves by day, the monsters' plan for the night, and the loot and the alarm after a kill.

The preview of the night and the real monsters use the same plan, so the preview is exact unless dice are rolled.
"""

from dataclasses import replace
from heapq import heappop, heappush

import esper

from components import Ending, HexPos
from components.actors import Acted, ActionRule, Damaged, Died, Hunting, Kind, Mover, Spent, Use, Vision
from components.expedition import Act, AllStrike, FightRule, Fooled, Guardian, Happened, Intent, Monster, Slain
from components.expedition.events import FightBegan, MonstersStep
from components.expedition.run_state import Engaged, Roused
from systems import emit, has_resource, in_stage, inbox, is_known, rules
from systems.actors import (
    TURN_WORTH,
    WoundEffect,
    action_range,
    actions_of,
    applicable_effects,
    attempt,
    kind_name,
    move_to,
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
from systems.expedition.rules.what_if import WhatIf, finish_night

# The steps of a walk, without the hex on which it begins.
Steps = tuple[HexPos, ...]
# In choosing a path, a monster treats a harmful hex as costing this many more movement points. The penalty is fixed,
# because one that depended on the monster's health could give different paths in the preview and in the real night.
_HARM_PENALTY = 4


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


class MonsterSystem(esper.Processor):
    """Carries out the monsters' plan for the night, one step or attack at a time. All walk before any attacks.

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
    """Stores a monster's plan for tonight, updates whether it hunts, and counts down its time of being fooled."""
    # `carried` holds movement points that effects gave or took today. Tonight's plan includes them, so they are reset.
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
    """Moves the earliest-spawned monster that is still walking by one hex. Returns False if all have arrived."""
    for monster, intent in sorted(esper.get_component(Intent)):
        if intent.path:
            has_moved = move_to(monster, intent.path[0])
            rest_of_path = intent.path[1:] if has_moved else ()
            _set_intent(monster, replace(intent, path=rest_of_path))
            return True
    return False


def _make_next_move() -> bool:
    """Carries out the next combat move of the earliest-spawned monster that has one. Returns False if none is left."""
    intents = esper.get_component(Intent)
    if not intents:
        return False
    monster, intent = min(intents)
    planned = intent.uses[0]
    _set_intent(monster, replace(intent, uses=intent.uses[1:]))
    use = _recheck_move(WhatIf(), monster, planned.action)
    if use:
        perform(use, cause="monsters")
    elif is_attack(planned):
        emit(Happened(f"{_describe_actor_and_move(planned)}: out of reach.", is_routine=True))
    return True


def _set_intent(monster: int, intent: Intent) -> None:
    """Stores what a monster has yet to do tonight. A monster that has finished loses its Intent."""
    if intent.path or intent.uses:
        esper.add_component(monster, intent)
    else:
        esper.try_remove_component(monster, Intent)


def forecast_night(today: WhatIf) -> WhatIf:
    """Returns a copy of `today` on which the monsters have acted and the rest of the night has passed."""
    night = today.copy()
    night.uses = []
    night.paths = []
    for monster, intent in plan_monsters(night).items():
        for planned in intent.uses:
            use = None if night.is_lost else _recheck_move(night, monster, planned.action)
            if use:
                night.perform(use)
    finish_night(night, today.total_health(today.party))
    return night


def plan_monsters(night: WhatIf) -> dict[int, Intent]:
    """Returns each monster's walk and combat moves for tonight, keyed by entity.

    The walks are applied to `night`, a copy of the game, so that each monster sees where the earlier ones have ended
    up. The combat moves are only planned, and are not applied.
    """
    night.hunting = _find_hunters(night)
    intents = {}
    for monster in night.monsters:
        path, attack = _plan_approach(night, monster) if monster in night.hunting else ((), None)
        night.walk(monster, path)
        uses = [attack] if attack else []
        if monster in night.places and not _is_fooled(night, monster):
            uses = _add_moves_on_self(night, monster, uses)
        intents[monster] = Intent(path, tuple(uses), monster in night.hunting)
    return intents


def _recheck_move(night: WhatIf, monster: int, action: str) -> Use | None:
    """Returns a monster's planned combat move as it would be made now, or None if it is no longer possible.

    A planned move can fail because an earlier move has pushed the party out of its range.
    """
    if monster not in night.places:
        return None
    use = attempt(monster, action, night.here, night.places, night)
    return use if isinstance(use, Use) else None


def is_attack(use: Use) -> bool:
    """Returns whether a monster's combat move targets someone else, unlike a move such as healing itself."""
    return use.target != use.actor


def _find_hunters(night: WhatIf) -> set[int]:
    """Returns the monsters that hunt the party tonight.

    A monster hunts if it sees the party, is hurt or was hunting already, or if it is near such a monster. Monsters that
    are fooled or very far from the party never hunt.
    """
    rule = rules().table(FightRule)
    active = {}
    for monster, pos in night.monsters.items():
        if pos.distance(night.here) <= rule.forgotten_beyond and not _is_fooled(night, monster):
            active[monster] = pos
    alerted_hexes = [pos for monster, pos in active.items() if _is_alerted(night, monster)]
    hunters = set()
    for monster, pos in active.items():
        if any(pos.distance(alerted) <= rule.alarm for alerted in alerted_hexes):
            hunters.add(monster)
    return hunters


def _is_alerted(night: WhatIf, monster: int) -> bool:
    return monster in night.hunting or _is_hurt(night, monster) or _sees_party(night, monster)


def _is_hurt(night: WhatIf, monster: int) -> bool:
    health = night.health_of(monster)
    return health is not None and health.current < health.most


def _is_fooled(night: WhatIf, monster: int) -> bool:
    """Returns whether a monster has been fooled into ignoring the party.

    A hurt monster is no longer fooled, unless its `Fooled` component has `for_good` set.
    """
    if monster not in night.fooled:
        return False
    fooled = esper.try_component(monster, Fooled)
    return (fooled is not None and fooled.for_good) or not _is_hurt(night, monster)


def _sees_party(night: WhatIf, monster: int) -> bool:
    pos = night.places[monster]
    sight = night.stat(monster, "sight", esper.component_for_entity(monster, Vision).radius, pos)
    return pos.distance(night.here) <= max(1, sight) and night.land.in_line_of_sight(pos, night.here)


def _plan_approach(night: WhatIf, monster: int) -> tuple[Steps, Use | None]:
    """Returns a hunting monster's walk, and the attack that it makes afterwards.

    The monster tries its attacks in order, and picks the first that it can make from some hex within tonight's walk. It
    takes the cheapest path to such a hex. If no attack is possible, it walks as near to the party as it can, and the
    attack is None.
    """
    paths = _find_paths(night, monster)
    party_pos = night.here
    for action in _actions_aimed_at(night, monster, "enemy"):
        distances = action_range(monster, action)
        is_charge = rules().entries(ActionRule)[action].charge
        for end, path in paths.items():
            # A charge takes the place of walking, so a monster can charge only from where it stands.
            if end.distance(party_pos) not in distances or (is_charge and path):
                continue
            use = attempt(monster, action, party_pos, night.places | {monster: end}, night)
            if isinstance(use, Use):
                return _stop_at_trap(night, path, use)
    nearest = min(paths, key=party_pos.distance)
    return _stop_at_trap(night, paths[nearest], None)


def _stop_at_trap(night: WhatIf, path: Steps, attack: Use | None) -> tuple[Steps, Use | None]:
    """Cuts a monster's walk short at the first trap, and cancels its attack. Monsters cannot see traps."""
    for steps, pos in enumerate(path, 1):
        if night.land.is_trap(pos):
            return path[:steps], None
    return path, attack


def _find_paths(night: WhatIf, monster: int) -> dict[HexPos, Steps]:
    """Returns a path to each hex that a monster can reach tonight, the cheapest and least harmful first."""
    start = night.places[monster]
    mover = esper.component_for_entity(monster, Mover)
    points = night.stat(monster, "movement", mover.speed, start) + night.carried[monster]
    if not mover.speed or esper.has_component(monster, Guardian):
        points = 0
    blocked = {*night.places.values(), night.beacon}
    paths: dict[HexPos, Steps] = {}
    # This is Dijkstra's search. Paths are ranked by their cost with penalties, but only the real cost uses up points.
    frontier: list[tuple[float, float, HexPos, Steps]] = [(0, 0, start, ())]
    while frontier:
        rank, spent, pos, path = heappop(frontier)
        if pos in paths:
            continue
        paths[pos] = path
        if spent + 1 > points:
            continue
        for near, cost, harm in night.land.exits(monster, pos):
            if spent + cost <= points and near not in paths and near not in blocked:
                penalized_cost = cost + (_HARM_PENALTY if harm else 0)
                heappush(frontier, (rank + penalized_cost, spent + cost, near, (*path, near)))
    return paths


def _add_moves_on_self(night: WhatIf, monster: int, attacks: list[Use]) -> list[Use]:
    """Returns a monster's attacks, followed by each possible combat move that targets itself, such as healing.

    Moves on itself do not use up the monster's attack. A move whose rule sets `idle` is kept only if the monster has
    nothing else to do. Wounding itself does not count, or the party could win by waiting while a guardian crumbled.
    """
    entries = rules().entries(ActionRule)
    self_moves = (_recheck_move(night, monster, action) for action in _actions_aimed_at(night, monster, "self"))
    uses = [*attacks, *filter(None, self_moves)]
    non_idle = [use for use in uses if not entries[use.action].idle]
    is_busy = any(is_attack(use) or not entries[use.action].success.find(WoundEffect) for use in non_idle)
    return non_idle if is_busy else uses


def _actions_aimed_at(night: WhatIf, monster: int, target: str) -> list[str]:
    """Returns the ids of a monster's combat moves that have the given `target`, which is "enemy" or "self".

    The default attack, `fight.blow`, is considered after the monster's own moves.
    """
    entries = rules().entries(ActionRule)
    actions = dict.fromkeys([*night.actions[monster], rules().table(FightRule).blow])
    return [action for action in actions if action and action in entries and entries[action].target == target]


class AftermathSystem(esper.Processor):
    """Reports each combat move in the message log, marks the monsters that have fought, and collects loot from kills.

    Reads Acted, Damaged and Died. Writes Engaged, Hunting, the Stores, `Visited.owed`, FightBegan and Slain.
    """

    def process(self, dt: float) -> None:
        for acted in inbox(Acted):
            emit(Happened(f"{_describe_actor_and_move(acted.use)}: {_describe_outcome(acted)}.", is_routine=True))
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
