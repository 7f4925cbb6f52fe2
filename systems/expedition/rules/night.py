"""What a night brings. The forecast plays it on a WhatIf, and the monsters follow the plan that is made here."""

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

Path = tuple[HexPos, ...]
# A monster walks so much further to avoid a harmful hex. Its wounds do not count, since a preview's may differ.
_DETOUR_ROUND_HARM = 4
# The land's changes are forecast within so many hexes of the party and the veins' lines.
_LAND_FORECAST_MARGIN = 14


def forecast_night(today: WhatIf) -> WhatIf:
    """A copy on which the day has ended. The steps follow the stages of a real night, in their order."""
    night = today.copy()
    night.uses = []
    night.paths = []
    for monster, intent in walk_monsters(night).items():
        for planned in intent.uses:
            use = None if night.is_lost else recheck_move(night, monster, planned.action)
            if use:
                night.perform(use)
    for stage in (_advance_veins, _eat, _expose, _rest, _change_land):
        if not night.is_lost:
            stage(night)
    return night


def walk_monsters(night: WhatIf) -> dict[int, Intent]:
    """Walks each monster in turn on this copy. Returns what each does, with the moves that it then means to make."""
    night.hunting = hunters(night)
    intents = {}
    for monster in night.monsters:
        path, attack = _approach(night, monster) if monster in night.hunting else ((), None)
        night.walk(monster, path)
        uses = [attack] if attack else []
        if monster in night.places and not _is_fooled(night, monster):
            uses = _with_own_moves(night, monster, uses)
        intents[monster] = Intent(path, tuple(uses), monster in night.hunting)
    return intents


def recheck_move(night: WhatIf, monster: int, action: str) -> Use | None:
    """A planned move as things stand when its turn comes. It fails if the party has been thrown out of range."""
    if monster not in night.places:
        return None
    use = attempt(monster, action, night.here, night.places, night)
    return use if isinstance(use, Use) else None


def hunters(what_if: WhatIf) -> set[int]:
    """The monsters that hunt tonight: those that see the party, are hurt or hunted last night, and their neighbours."""
    rule = rules().table(FightRule)
    awake = {
        monster: pos
        for monster, pos in what_if.monsters.items()
        if pos.distance(what_if.here) <= rule.forgotten_beyond and not _is_fooled(what_if, monster)
    }
    roused = [
        pos
        for monster, pos in awake.items()
        if monster in what_if.hunting or _is_hurt(what_if, monster) or _sees_party(what_if, monster)
    ]
    return {monster for monster, pos in awake.items() if any(pos.distance(other) <= rule.alarm for other in roused)}


def is_attack(use: Use) -> bool:
    return use.target != use.actor


def _is_hurt(what_if: WhatIf, monster: int) -> bool:
    health = what_if.health_of(monster)
    return health is not None and health.current < health.most


def _is_fooled(what_if: WhatIf, monster: int) -> bool:
    if monster not in what_if.fooled:
        return False
    fooled = esper.try_component(monster, Fooled)
    return (fooled is not None and fooled.for_good) or not _is_hurt(what_if, monster)


def _sees_party(what_if: WhatIf, monster: int) -> bool:
    pos = what_if.places[monster]
    sight = what_if.stat(monster, "sight", esper.component_for_entity(monster, Vision).radius, pos)
    return pos.distance(what_if.here) <= max(1, sight) and what_if.land.in_line_of_sight(pos, what_if.here)


def _approach(night: WhatIf, monster: int) -> tuple[Path, Use | None]:
    """The first of its attacks that it can make, by the cheapest path. Failing that, it comes as near as it can."""
    paths = _paths_of(night, monster)
    party = night.here
    for action in _moves_of(night, monster, "enemy"):
        reach = action_range(monster, action)
        charges = rules().entries(ActionRule)[action].charge
        for end, path in paths.items():
            # A charge is the monster's whole walk.
            if end.distance(party) not in reach or (charges and path):
                continue
            use = attempt(monster, action, party, night.places | {monster: end}, night)
            if isinstance(use, Use):
                return _until_trapped(night, path, use)
    return _until_trapped(night, paths[min(paths, key=party.distance)], None)


def _until_trapped(night: WhatIf, path: Path, attack: Use | None) -> tuple[Path, Use | None]:
    """A monster does not see a trap coming. The trap ends its walk, and holds it for the night."""
    for steps, pos in enumerate(path, 1):
        if night.land.is_trap(pos):
            return path[:steps], None
    return path, attack


def _paths_of(night: WhatIf, monster: int) -> dict[HexPos, Path]:
    """Each hex that the monster can reach tonight, round the others. The cheapest and least harmful come first."""
    start = night.places[monster]
    mover = esper.component_for_entity(monster, Mover)
    points = night.stat(monster, "movement", mover.speed, start) + night.carried[monster]
    if not mover.speed or esper.has_component(monster, Guardian):
        points = 0
    closed = {*night.places.values(), night.beacon}
    paths: dict[HexPos, Path] = {}
    frontier: list[tuple[float, float, HexPos, Path]] = [(0, 0, start, ())]
    while frontier:
        disliked, spent, pos, path = heappop(frontier)
        if pos in paths:
            continue
        paths[pos] = path
        for near, cost, harm in night.land.exits(monster, pos) if spent + 1 <= points else ():
            if spent + cost <= points and near not in paths and near not in closed:
                dislike = cost + (_DETOUR_ROUND_HARM if harm else 0)
                heappush(frontier, (disliked + dislike, spent + cost, near, (*path, near)))
    return paths


def _with_own_moves(night: WhatIf, monster: int, attacks: list[Use]) -> list[Use]:
    """A move on itself costs a monster nothing. An `idle` one is made only on a night without any other."""
    own = (recheck_move(night, monster, action) for action in _moves_of(night, monster, "self"))
    uses = [*attacks, *filter(None, own)]
    busy = [use for use in uses if not rules().entries(ActionRule)[use.action].idle]
    return busy or uses


def _moves_of(night: WhatIf, monster: int, target: str) -> list[str]:
    actions = rules().entries(ActionRule)
    named = dict.fromkeys([*night.actions[monster], rules().table(FightRule).blow])
    return [action for action in named if action and action in actions and actions[action].target == target]


def _advance_veins(night: WhatIf) -> None:
    night.advance_veins(1)


def _eat(night: WhatIf) -> None:
    rule = rules().table(DayRule)
    if night.supplies < rule.eats:
        night.change_health(night.party, -rule.hunger)
    night.supplies = max(0, night.supplies - rule.eats)


def _expose(night: WhatIf) -> None:
    if BLIGHTED in night.land.cell_at(night.here).states:
        night.wound(night.party, blight_damage(night.stat(night.party, "blight_ward", 0, night.here)))


def _rest(night: WhatIf) -> None:
    entries = rules().entries(ConditionRule)
    before = dict(night.places)
    held = dict(night.conditions)
    for body in before:
        night.conditions[body] = {name: left - 1 for name, left in held[body].items() if left > 1}
    for body in before:
        for condition in held[body]:
            effects = entries[condition].each_turn
            if effects:
                night.apply(effects, Hit(body))
    for body in before:
        if body in night.places:
            night.meet_ground(body, "on_rest")
    night.meet_new_ground(before)


def _change_land(night: WhatIf) -> None:
    """Fire spreads and dies down, which may change a vein's clock. Whoever the land strands scrambles to safety."""
    lines = [pos for vein in veins().values() for pos in vein.line]
    changes = changes_around([here(), *lines], _LAND_FORECAST_MARGIN, night.land.cells)
    if not changes:
        return
    night.change_land(changes)
    before = dict(night.places)
    for body, pos in before.items():
        if pos in changes and night.land.step_cost(body)(pos) is None:
            night.places[body] = nearest_free_hex(body, pos, tile_at, night.places.values(), night.land.cells) or pos
    night.meet_new_ground(before)
