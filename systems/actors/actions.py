"""Actions: who can make which move against whom, at what odds, and making it."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import esper

from components import Health, HexPos
from components.actors import (
    Acted,
    ActionRule,
    ApplyEffects,
    Check,
    Effects,
    Faction,
    Foreseen,
    Hit,
    Kind,
    Mover,
    Spent,
    Use,
)
from systems import emit, is_known, rules, stream, suits_at, tile_at, words_at
from systems.actors.applying import TURN_WORTH, taken_by
from systems.actors.modifiers import perks_of, stat
from systems.actors.movement import StepCost, can_enter, is_trap, move_to
from systems.actors.roster import body_of, kind_name, position_of, rule_of
from systems.actors.vision import in_line_of_sight
from systems.core.pondering import pondered

# Where each actor stands, or would.
Places = Mapping[int, HexPos]
_LEAST_CHANCE = 0.05


class Result(NamedTuple):
    """One way that a roll can fall. `worth` is in coins, to the actor's side."""

    chance: float
    wounds: int
    worth: float


@pondered
def actions_of(actor: int) -> list[str]:
    """Its own entry's, then those of its group's gear and conditions, and last the group's common ones."""
    body = body_of(actor)
    lent = [rule for kind, rule in perks_of(body) if kind.table != esper.component_for_entity(actor, Kind).table]
    entries = [rule_of(actor), *lent, *([rule_of(body)] if body != actor else [])]
    named = dict.fromkeys(action for entry in entries for action in getattr(entry, "actions", ()))
    return [action for action in named if action in rules().entries(ActionRule)]


def places_now() -> dict[int, HexPos]:
    return {entity: pos for entity, (pos, _) in sorted(esper.get_components(HexPos, Mover))}


@pondered
def range_of(actor: int, action: str) -> range:
    rule = rules().entries(ActionRule)[action]
    if rule.target == "self":
        return range(1)
    least, most = rule.range if isinstance(rule.range, list) else (1, round(_number(actor, rule.range)))
    return range(least, most + 1)


def uses_of(actor: int, action: str, places: Places | None = None) -> list[Use]:
    """Each way in which it could make this move, the nearest target first."""
    places = places_now() if places is None else places
    origin, reach = places[body_of(actor)], range_of(actor, action)
    on_hex = rules().entries(ActionRule)[action].target == "hex"
    hexes = (
        origin.spiral(reach.stop - 1)
        if on_hex
        else sorted(set(places.values()), key=lambda pos: (origin.distance(pos), pos))
    )
    attempts = (attempt(actor, action, pos, places) for pos in hexes if origin.distance(pos) in reach)
    return [use for use in attempts if isinstance(use, Use)]


def attempt(actor: int, action: str, pos: HexPos, places: Places | None = None, allies: int | None = None) -> Use | str:
    """The move against what is on `pos`, or else why it cannot be made.

    `allies` count for its `pack`. Unless it is given, they are all others of its kind and side beside the target.
    """
    rule, body = rules().entries(ActionRule)[action], body_of(actor)
    places = places_now() if places is None else places
    origin, reach = places[body], range_of(actor, action)
    pos = origin if rule.target == "self" else pos
    if isinstance(target := _target_on(pos, rule, body, places), str):
        return target
    if origin.distance(pos) not in reach:
        return "That is too near." if origin.distance(pos) < reach.start else "That is too far."
    if not in_line_of_sight(origin, pos):
        return "Something is in the way."
    if rule.stands and not suits_actor(action, origin):
        return "Not from this ground."
    if not is_hurt_enough(actor, rule):
        return f"It takes being hurt to {rule.hurt_to} health."
    if rule.above and stat(body, "height", at=origin) <= stat(target, "height", at=pos):
        return "It takes higher ground."
    taken = tuple(at for entity, at in places.items() if entity not in (body, target))
    if rule.charge and (origin := _run_up(body, origin, pos, taken)) == pos:
        return "There is no straight and open way there."
    if reason := _in_vain(action, body, target):
        return reason
    if allies is None:
        allies = _allies_beside(pos, actor, places) if rule.pack else 0
    return Use(actor, action, target, origin, pos, _check(actor, action, target, origin, pos, allies), taken)


def useful_focus(use: Use, focus: int) -> int:
    if use.check is None:
        return 0
    every_pass_counts = rules().entries(ActionRule)[use.action].each.given
    return max(0, min(focus, len(use.check.chances))) if every_pass_counts else use.check.useful_focus(focus)


def perform(use: Use, focus: int = 0, cause: str = "battle") -> None:
    """Roll for it, with so many slots made certain. Its effects follow in the next frame."""
    roll = use.check.roll(stream("actions"), focus) if use.check else None
    passes = sum(roll.slots) if roll else 0
    esper.add_component(use.actor, Spent())
    if rules().entries(ActionRule)[use.action].charge and position_of(use.actor) != use.origin:
        move_to(body_of(use.actor), use.origin)
    emit(Acted(use, roll, use.check is None or passes >= use.check.need))
    for effects, hit in _hits(use, passes, cause):
        emit(ApplyEffects(effects, hit.target, cause, hit))


def foreseen(use: Use, part: str, times: int = 1) -> list[tuple[Hit, Foreseen]]:
    """What its "each", "success", "failure" or "afterwards" would do."""
    effects, hit = getattr(rules().entries(ActionRule)[use.action], part), _hit(use, part, "", times)
    return [(hit, effect.foresee(hit, TURN_WORTH)) for effect in taken_by(effects, hit.target)]


@pondered
def results_of(use: Use, focus: int = 0) -> list[Result]:
    """For each number of passes, from none up."""

    own = body_of(use.actor), tile_at(use.pos)

    def total(effects: Effects, hit: Hit) -> tuple[int, float]:
        seen = [effect.foresee(hit, TURN_WORTH) for effect in taken_by(effects, hit.target)]
        own_side = hit.target in own
        return sum(each.wounds for each in seen) * (not own_side), sum(each.worth for each in seen) * (
            1 if own_side else -1
        )

    results, totals = [], dict[tuple[int, int], tuple[int, float]]()
    for passes, chance in enumerate(use.check.spread(focus) if use.check else [1.0]):
        wounds, worth = 0, 0.0
        for effects, hit in _hits(use, passes, ""):
            if (key := (id(effects), hit.times)) not in totals:
                totals[key] = total(effects, hit)
            wounds, worth = wounds + totals[key][0], worth + totals[key][1]
        results.append(Result(chance, wounds, worth))
    return results


@pondered
def expected_worth(use: Use, focus: int = 0) -> float:
    """What a bot on the actor's side would pay for it, in coins."""
    return sum(result.chance * result.worth for result in results_of(use, focus))


def _hits(use: Use, passes: int, cause: str) -> Iterator[tuple[Effects, Hit]]:
    rule, succeeded = rules().entries(ActionRule)[use.action], use.check is None or passes >= use.check.need
    for part, times in (
        ("each", passes),
        ("success", succeeded),
        ("afterwards", succeeded),
        ("failure", not succeeded),
    ):
        if times and (effects := getattr(rule, part)).given:
            yield effects, _hit(use, part, cause, int(times))


def _hit(use: Use, part: str, cause: str, times: int = 1) -> Hit:
    """What falls back on the actor comes from the target."""
    if part in ("afterwards", "failure"):
        return Hit(body_of(use.actor), cause, use.target, use.pos, use.origin, use.taken)
    return Hit(use.target, cause, use.actor, use.origin, use.pos, use.taken, times)


def _target_on(pos: HexPos, rule: ActionRule, body: int, places: Places) -> int | str:
    if rule.target == "self":
        return body
    there = [entity for entity, at in places.items() if at == pos]
    if rule.target == "hex":
        fit = not there and is_known(pos) and StepCost()(pos)
        return (fit and tile_at(pos)) or "It takes a free hex that can be walked on."
    side = esper.try_component(body, Faction)
    return next((each for each in there if esper.try_component(each, Faction) != side), "There is no enemy there.")


@pondered
def suits_actor(action: str, pos: HexPos) -> bool:
    test = rules().entries(ActionRule)[action].stands
    return test is None or suits_at(test, pos)


@pondered
def _in_vain(action: str, body: int, target: int) -> str | None:
    rule = rules().entries(ActionRule)[action]
    reasons = [effect.in_vain(target) for effects in (rule.each, rule.success) for effect in taken_by(effects, target)]
    if all(reasons) and (reasons or not any(taken_by(rule.afterwards, body))):
        return next(iter(reasons), None) or "That would do nothing."
    return None


def is_hurt_enough(actor: int, rule: ActionRule) -> bool:
    health = esper.try_component(actor, Health)
    return rule.hurt_to is None or (health is not None and health.current <= min(rule.hurt_to, health.most - 1))


def _allies_beside(pos: HexPos, actor: int, places: Places) -> int:
    own = esper.try_components(actor, Kind, Faction)
    beside = (other for other, at in places.items() if other != actor and at.distance(pos) == 1)
    return sum(esper.try_components(other, Kind, Faction) == own for other in beside) if own else 0


def _run_up(body: int, origin: HexPos, pos: HexPos, taken: tuple[HexPos, ...]) -> HexPos:
    """The hex beside the target at which a charge ends, or the target's own if there can be none."""
    line, ground, step = origin.line_to(pos)[:-1], StepCost.of(body), pos - origin
    is_open = all(can_enter(body, b, taken) and ground.step(a, b) and not is_trap(a) for a, b in pairwise(line))
    return line[-1] if is_open and 0 in (step.q, step.r, step.s) else pos


@pondered
def _check(actor: int, action: str, target: int, origin: HexPos, pos: HexPos, allies: int) -> Check | None:
    rule = rules().entries(ActionRule)[action]
    if rule.skill is None:
        return None
    body, chance = body_of(actor), _number(actor, rule.skill, origin)
    slots = _number(actor, rule.slots, origin) + rule.more_slots + rule.pack * allies
    slots += sum(bonus for word, bonus in rule.bonus.items() if word in words_at(origin))
    if rule.sheltered:
        chance += stat(body, "cover", at=origin)
    if rule.aimed and rule.target == "enemy":
        chance = max(min(chance, _LEAST_CHANCE), chance - stat(target, "cover", at=pos))
        slots += (stat(body, "height", at=origin) > stat(target, "height", at=pos)) - _number(target, "armor", pos)
    chances = (min(1.0, max(0.0, chance)),) * max(1, round(slots))
    # A move's own `need` may be put out of reach by taking slots off it, but no target is beyond every roll.
    need = max(
        1, rule.need if isinstance(rule.need, int) else min(len(chances), round(_number(target, rule.need, pos)))
    )
    return Check(kind_name(actor), chances, need, rule.skill, (actor,))


@pondered
def _number(entity: int, value: int | str, at: HexPos | None = None) -> float:
    """A stat starts from the key of that name in the entity's own entry."""
    if isinstance(value, int):
        return value
    return stat(entity, value, getattr(rule_of(entity), value, 0) if esper.has_component(entity, Kind) else 0, at)
