"""Plans the monsters' night, and forecasts all that the night will bring. Nothing here changes the game.

The forecast and the real monsters follow the same plan, so the forecast is exact wherever nothing is rolled.
"""

from heapq import heappop, heappush

import esper

from components import HexPos
from components.actors import ActionRule, ConditionRule, Hit, Mover, Use, Vision
from components.expedition import DayRule, FightRule, Fooled, Guardian, Intent
from components.expedition.run_state import BLIGHTED
from systems import changes_around, rules, tile_at
from systems.actors import action_range, attempt, nearest_free_hex
from systems.expedition.rules.queries import here
from systems.expedition.rules.veins import blight_damage, veins
from systems.expedition.rules.what_if import WhatIf

# The steps of a walk, without the hex on which it begins.
Steps = tuple[HexPos, ...]
# A monster counts a harmful hex as costing this much more. The amount ignores how bad the harm is, since that depends
# on the monster's health, which may differ between a preview and the real night.
_HARM_PENALTY = 4
# Changes of the land are forecast within this many hexes of the party and of the veins' lines.
_LAND_FORECAST_MARGIN = 14


def forecast_night(today: WhatIf) -> WhatIf:
    """Returns a copy of `today` on which the night has passed. It goes through the stages of a real night in order."""
    night = today.copy()
    night.uses = []
    night.paths = []
    for monster, intent in plan_monsters(night).items():
        for planned in intent.uses:
            use = None if night.is_lost else recheck_move(night, monster, planned.action)
            if use:
                night.perform(use)
    for stage in (_forecast_veins, _forecast_hunger, _forecast_exposure, _forecast_rest, _forecast_land):
        if not night.is_lost:
            stage(night)
    return night


def plan_monsters(night: WhatIf) -> dict[int, Intent]:
    """Returns each monster's walk and moves for tonight.

    The walks are carried out on `night`, so that each monster plans round those before it. The moves are not.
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


def recheck_move(night: WhatIf, monster: int, action: str) -> Use | None:
    """Returns a monster's move against the party as things stand now, or None if the move cannot be made.

    A planned move can fail because an earlier move has pushed the party out of its range.
    """
    if monster not in night.places:
        return None
    use = attempt(monster, action, night.here, night.places, night)
    return use if isinstance(use, Use) else None


def is_attack(use: Use) -> bool:
    """Returns whether a monster's move is aimed at anyone but the monster itself."""
    return use.target != use.actor


def _find_hunters(night: WhatIf) -> set[int]:
    """Returns the monsters that see the party, are hurt or hunted last night, and the monsters near those."""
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
    """Returns whether a monster ignores the party. A wound ends that, unless the monster is fooled `for_good`."""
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

    The monster picks the first of its attacks that it can reach a hex for, and takes the cheapest path there.
    If it cannot attack, it walks as near to the party as it can.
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
    """Returns a monster's attacks, followed by every move that it can make on itself, since those are free.

    A move that is marked `idle` is kept only if the monster has nothing else to do.
    """
    self_moves = (recheck_move(night, monster, action) for action in _actions_aimed_at(night, monster, "self"))
    uses = [*attacks, *filter(None, self_moves)]
    non_idle = [use for use in uses if not rules().entries(ActionRule)[use.action].idle]
    return non_idle or uses


def _actions_aimed_at(night: WhatIf, monster: int, target: str) -> list[str]:
    """Returns the ids of a monster's moves that have this kind of `target`, with `fight.blow` as the last resort."""
    entries = rules().entries(ActionRule)
    actions = dict.fromkeys([*night.actions[monster], rules().table(FightRule).blow])
    return [action for action in actions if action and action in entries and entries[action].target == target]


def _forecast_veins(night: WhatIf) -> None:
    night.advance_veins(1)


def _forecast_hunger(night: WhatIf) -> None:
    rule = rules().table(DayRule)
    if night.supplies < rule.eats:
        night.change_health(night.party, -rule.hunger)
    night.supplies = max(0, night.supplies - rule.eats)


def _forecast_exposure(night: WhatIf) -> None:
    if BLIGHTED in night.land.cell_at(night.here).states:
        ward = night.stat(night.party, "blight_ward", 0, night.here)
        night.wound(night.party, blight_damage(ward))


def _forecast_rest(night: WhatIf) -> None:
    """Counts the conditions down, applies their `each_turn` effects, and then applies the ground's `on_rest`."""
    old_places = dict(night.places)
    old_conditions = dict(night.conditions)
    for unit in old_places:
        night.conditions[unit] = {name: turns - 1 for name, turns in old_conditions[unit].items() if turns > 1}
    for unit in old_places:
        for condition in old_conditions[unit]:
            effects = rules().entries(ConditionRule)[condition].each_turn
            if effects:
                night.apply(effects, Hit(unit))
    for unit in old_places:
        if unit in night.places:
            night.apply_ground_effects(unit, "on_rest")
    night.resolve_displacements(old_places)


def _forecast_land(night: WhatIf) -> None:
    """Applies the land's changes, such as spreading fire. A unit whose hex becomes impassable moves to a free hex."""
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
