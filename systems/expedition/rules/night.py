"""The monsters' plan for the night, the system that carries it out, and the forecast of the whole night.

The forecast and the real monsters use the same plan, so the forecast is exact unless dice are rolled.
"""

from dataclasses import replace
from heapq import heappop, heappush

import esper

from components import Ending, HexPos
from components.actors import ActionRule, ConditionRule, Effects, Hit, Hunting, Mover, Use, Vision
from components.expedition import DayRule, FightRule, Fooled, Guardian, Happened, Intent
from components.expedition.events import MonstersStep
from components.expedition.run_state import BLIGHTED
from systems import changes_around, emit, has_resource, in_stage, inbox, rules, tile_at
from systems.actors import WoundEffect, action_range, attempt, move_to, nearest_free_hex, perform
from systems.expedition.rules.fights import describe_actor_and_move
from systems.expedition.rules.queries import here
from systems.expedition.rules.veins import blight_damage, veins
from systems.expedition.rules.what_if import WhatIf

# The steps of a walk, without the hex on which it begins.
Steps = tuple[HexPos, ...]
# In choosing a path, a monster treats a harmful hex as costing this many more movement points. The penalty is fixed,
# because one that depended on the monster's health could give different paths in the preview and in the real night.
_HARM_PENALTY = 4
# Tonight's terrain changes are predicted only within this many hexes of the party and of the Blight's paths.
_LAND_FORECAST_MARGIN = 14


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
        emit(Happened(f"{describe_actor_and_move(planned)}: out of reach.", is_routine=True))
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
    _finish_night(night, today.total_health(today.party))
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


def _finish_night(night: WhatIf, health_at_dusk: int) -> None:
    """Simulates on `night`, a copy of the game, all that happens after the monsters' attacks, in the real order.

    `health_at_dusk` is the party's health before those attacks.
    """
    health = _record_loss(night, "monsters", health_at_dusk)
    for cause, stage in (
        ("the Blight", _forecast_veins),
        ("hunger", _forecast_hunger),
        ("the Blight", _forecast_exposure),
        ("sickness or the ground", _forecast_rest),
        ("the ground", _forecast_land),
    ):
        if not night.is_lost:
            stage(night)
            health = _record_loss(night, cause, health)


def _record_loss(night: WhatIf, cause: str, health_before: int) -> int:
    """Puts down to `cause` any health that the party has lost since it had `health_before`. Returns its health now."""
    health = night.total_health(night.party)
    if health < health_before:
        night.party_losses += ((cause, health_before - health),)
    return health


def _forecast_veins(night: WhatIf) -> None:
    night.advance_veins(1)


def _forecast_hunger(night: WhatIf) -> None:
    """Simulates the party's nightly meal. The heroes lose health if there are too few supplies."""
    rule = rules().table(DayRule)
    if night.supplies < rule.eats:
        night.change_health(night.party, -rule.hunger)
    night.supplies = max(0, night.supplies - rule.eats)


def _forecast_exposure(night: WhatIf) -> None:
    """Simulates the wounds that the party takes if it spends the night on blighted land."""
    if BLIGHTED in night.land.cell_at(night.here).states:
        ward = night.stat(night.party, "blight_ward", 0, night.here)
        night.wound(night.party, blight_damage(ward))


def _forecast_rest(night: WhatIf) -> None:
    """Simulates the night's effects of status conditions (`each_turn`) and then of the ground (`on_rest`).

    Each status condition also loses one turn of its duration.
    """
    old_places = dict(night.places)
    entries = rules().entries(ConditionRule)
    of_conditions: list[tuple[int, Effects]] = []
    of_ground: list[tuple[int, Effects]] = []
    for unit in old_places:
        each_turn = filter(None, (entries[name].each_turn for name in night.conditions[unit]))
        of_conditions += [(unit, effects) for effects in night.unprevented(unit, list(each_turn))]
        of_ground += [(unit, effects) for effects in night.unprevented(unit, night.ground_effects(unit, "on_rest"))]
        night.conditions[unit] = {name: turns - 1 for name, turns in night.conditions[unit].items() if turns > 1}
    for unit, effects in of_conditions + of_ground:
        if unit in night.places:
            night.apply(effects, Hit(unit))
    night.resolve_displacements(old_places)


def _forecast_land(night: WhatIf) -> None:
    """Simulates tonight's terrain changes, such as spreading fire.

    If the hex of the party or of a monster becomes impassable, its occupant moves to the nearest free hex.
    """
    vein_hexes = [pos for vein in veins().values() for pos in vein.line]
    changes = changes_around([here(), *vein_hexes], _LAND_FORECAST_MARGIN, night.land.cells)
    if not changes:
        return
    night.change_land(changes)
    old_places = dict(night.places)
    for unit, pos in old_places.items():
        if pos in changes and night.land.step_cost(unit)(pos) is None:
            night.places[unit] = nearest_free_hex(unit, pos, tile_at, night.places.values(), night.land.cells) or pos
    night.resolve_displacements(old_places)
