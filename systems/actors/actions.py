"""Actions: who can make which move against whom, at what odds, and making it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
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
from systems import emit, is_known, rules, stream, tile_at
from systems.actors.applying import TURN_WORTH, applicable_effects
from systems.actors.modifiers import perks_of
from systems.actors.movement import StepCost, move_to
from systems.actors.roster import body_of, kind_name, position_of, rule_of
from systems.actors.situation import ActionContext

# Where each actor stands, or would.
Places = Mapping[int, HexPos]
_LEAST_CHANCE = 0.05


class Result(NamedTuple):
    """One way that a roll can fall. `worth` is in coins, to the actor's side."""

    chance: float
    wounds: int
    worth: float


def actions_of(actor: int) -> list[str]:
    """Its own entry's, then those of its group's gear and conditions, and last the group's common ones."""
    body = body_of(actor)
    lent = [rule for kind, rule in perks_of(body) if kind.table != esper.component_for_entity(actor, Kind).table]
    entries = [rule_of(actor), *lent, *([rule_of(body)] if body != actor else [])]
    named = dict.fromkeys(action for entry in entries for action in getattr(entry, "actions", ()))
    return [action for action in named if action in rules().entries(ActionRule)]


def places_now() -> dict[int, HexPos]:
    return {entity: pos for entity, (pos, _) in sorted(esper.get_components(HexPos, Mover))}


def action_range(actor: int, action: str) -> range:
    rule = rules().entries(ActionRule)[action]
    if rule.target == "self":
        return range(1)
    if isinstance(rule.range, list):
        return range(rule.range[0], rule.range[1] + 1)
    return range(1, round(_number(actor, rule.range, position_of(actor), ActionContext())) + 1)


def uses_of(actor: int, action: str, places: Places | None = None, situation: ActionContext | None = None) -> list[Use]:
    """Each way in which it could make this move, the nearest target first."""
    places = places_now() if places is None else places
    situation = situation or ActionContext()
    origin = places[body_of(actor)]
    reach = action_range(actor, action)
    if rules().entries(ActionRule)[action].target == "hex":
        hexes = origin.spiral(reach.stop - 1)
    else:
        hexes = sorted(set(places.values()), key=lambda pos: (origin.distance(pos), pos))
    in_range = [pos for pos in hexes if origin.distance(pos) in reach]
    attempts = [attempt(actor, action, pos, places, situation) for pos in in_range]
    return [use for use in attempts if isinstance(use, Use)]


def attempt(
    actor: int, action: str, pos: HexPos, places: Places | None = None, situation: ActionContext | None = None
) -> Use | str:
    """The move against what is on `pos`, or else why it cannot be made."""
    places = places_now() if places is None else places
    situation = situation or ActionContext()
    rule = rules().entries(ActionRule)[action]
    body = body_of(actor)
    origin = places[body]
    reach = action_range(actor, action)
    pos = origin if rule.target == "self" else pos
    target = _target_on(pos, rule, body, places, situation)
    if isinstance(target, str):
        return target
    if origin.distance(pos) not in reach:
        return "That is too near." if origin.distance(pos) < reach.start else "That is too far."
    if not situation.land.in_line_of_sight(origin, pos):
        return "Something is in the way."
    if rule.stands and not situation.land.suits(rule.stands, origin):
        return "Not from this ground."
    if not _is_hurt_enough(situation.health_of(actor), rule):
        return f"It takes being hurt to {rule.hurt_to} health."
    if rule.above and not _is_above(body, origin, target, pos, situation):
        return "It takes higher ground."
    taken = tuple(at for entity, at in places.items() if entity not in (body, target))
    if rule.charge:
        origin = _run_up(body, origin, pos, taken, situation)
        if origin == pos:
            return "There is no straight and open way there."
    reason = _why_in_vain(rule, body, target, situation)
    if reason:
        return reason
    use = Use(actor, action, target, origin, pos, taken=taken)
    if rule.is_rolled:
        return replace(use, check=_check(use, rule, places, situation))
    if rule.power is not None:
        return replace(use, power=_power(use, rule, places, situation))
    return use


def useful_focus(use: Use, focus: int) -> int:
    if use.check is None:
        return 0
    every_pass_counts = rules().entries(ActionRule)[use.action].each.given
    return max(0, min(focus, len(use.check.chances))) if every_pass_counts else use.check.useful_focus(focus)


def perform(use: Use, focus: int = 0, cause: str = "battle") -> None:
    """Make the move. If it is rolled, `focus` slots pass for certain. Its effects follow in the next frame."""
    roll = use.check.roll(stream("actions"), focus) if use.check else None
    passes = sum(roll.slots) if roll else use.power
    esper.add_component(use.actor, Spent())
    if rules().entries(ActionRule)[use.action].charge and position_of(use.actor) != use.origin:
        move_to(body_of(use.actor), use.origin)
    emit(Acted(use, roll, use.check is None or passes >= use.check.need))
    for effects, hit in triggered_effects(use, passes, cause):
        emit(ApplyEffects(effects, hit.target, cause, hit))


def foreseen(use: Use, part: str, times: int = 1) -> list[tuple[Hit, Foreseen]]:
    """What its "each", "success", "failure" or "afterwards" would do."""
    effects, hit = getattr(rules().entries(ActionRule)[use.action], part), _hit(use, part, "", times)
    return [(hit, effect.foresee(hit, TURN_WORTH)) for effect in applicable_effects(effects, hit.target)]


def results_of(use: Use, focus: int = 0) -> list[Result]:
    """For each number of passes, from none up. A certain move has one result."""

    own = body_of(use.actor), tile_at(use.pos)

    def total(effects: Effects, hit: Hit) -> tuple[int, float]:
        seen = [effect.foresee(hit, TURN_WORTH) for effect in applicable_effects(effects, hit.target)]
        own_side = hit.target in own
        return sum(each.wounds for each in seen) * (not own_side), sum(each.worth for each in seen) * (
            1 if own_side else -1
        )

    results, totals = [], dict[tuple[int, int], tuple[int, float]]()
    for passes, chance in enumerate(use.check.spread(focus)) if use.check else [(use.power, 1.0)]:
        wounds, worth = 0, 0.0
        for effects, hit in triggered_effects(use, passes, ""):
            if (key := (id(effects), hit.times)) not in totals:
                totals[key] = total(effects, hit)
            wounds, worth = wounds + totals[key][0], worth + totals[key][1]
        results.append(Result(chance, wounds, worth))
    return results


def expected_worth(use: Use, focus: int = 0) -> float:
    """What a bot on the actor's side would pay for it, in coins."""
    return sum(result.chance * result.worth for result in results_of(use, focus))


def triggered_effects(use: Use, passes: int, cause: str) -> Iterator[tuple[Effects, Hit]]:
    """Each table of effects that a move sets off with so many passes, or with so much power."""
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


def _target_on(pos: HexPos, rule: ActionRule, body: int, places: Places, situation: ActionContext) -> int | str:
    if rule.target == "self":
        return body
    there = [entity for entity, at in places.items() if at == pos]
    if rule.target == "hex":
        fit = not there and is_known(pos) and StepCost(cells=situation.land.cells)(pos)
        return (fit and tile_at(pos)) or "It takes a free hex that can be walked on."
    side = esper.try_component(body, Faction)
    return next((each for each in there if esper.try_component(each, Faction) != side), "There is no enemy there.")


def _why_in_vain(rule: ActionRule, body: int, target: int, situation: ActionContext) -> str | None:
    effects = [*applicable_effects(rule.each, target), *applicable_effects(rule.success, target)]
    reasons = [situation.why_in_vain(effect, target) for effect in effects]
    if all(reasons) and (reasons or not any(applicable_effects(rule.afterwards, body))):
        return next(iter(reasons), None) or "That would do nothing."
    return None


def _is_hurt_enough(health: Health | None, rule: ActionRule) -> bool:
    return rule.hurt_to is None or (health is not None and health.current <= min(rule.hurt_to, health.most - 1))


def _is_above(body: int, origin: HexPos, target: int, pos: HexPos, situation: ActionContext) -> bool:
    return situation.stat(body, "height", 0, origin) > situation.stat(target, "height", 0, pos)


def _allies_beside(pos: HexPos, actor: int, places: Places) -> int:
    own = esper.try_components(actor, Kind, Faction)
    beside = (other for other, at in places.items() if other != actor and at.distance(pos) == 1)
    return sum(esper.try_components(other, Kind, Faction) == own for other in beside) if own else 0


def _run_up(body: int, origin: HexPos, pos: HexPos, taken: tuple[HexPos, ...], situation: ActionContext) -> HexPos:
    """The hex beside the target at which a charge ends, or the target's own if there can be none."""
    line = origin.line_to(pos)[:-1]
    ground = situation.land.step_cost(body)
    way = pos - origin
    is_straight = 0 in (way.q, way.r, way.s)
    is_open = all(b not in taken and ground.step(a, b) and not situation.land.is_trap(a) for a, b in pairwise(line))
    return line[-1] if is_straight and is_open else pos


def _strength(use: Use, rule: ActionRule, base: int | str, places: Places, situation: ActionContext) -> float:
    """A move's power or its slots, with all that the ground, the pack and the target's armour add."""
    strength = _number(use.actor, base, use.origin, situation) + rule.more_slots
    if rule.pack:
        strength += rule.pack * _allies_beside(use.pos, use.actor, places)
    if rule.bonus:
        words = situation.land.cell_at(use.origin).words(rules())
        strength += sum(bonus for word, bonus in rule.bonus.items() if word in words)
    if rule.aimed and rule.target == "enemy":
        strength += _is_above(body_of(use.actor), use.origin, use.target, use.pos, situation)
        strength -= _number(use.target, "armor", use.pos, situation)
    return strength


def _power(use: Use, rule: ActionRule, places: Places, situation: ActionContext) -> int:
    power = _strength(use, rule, rule.power or 0, places, situation)
    is_shot = rule.aimed and use.origin.distance(use.pos) > 1
    if is_shot and situation.stat(use.target, "cover", 0, use.pos) > 0:
        power -= 1
    return max(1, round(power))


def _check(use: Use, rule: ActionRule, places: Places, situation: ActionContext) -> Check:
    chance = _number(use.actor, rule.skill or 0, use.origin, situation)
    if rule.sheltered:
        chance += situation.stat(body_of(use.actor), "cover", 0, use.origin)
    if rule.aimed and rule.target == "enemy":
        chance = max(min(chance, _LEAST_CHANCE), chance - situation.stat(use.target, "cover", 0, use.pos))
    slots = max(1, round(_strength(use, rule, rule.slots, places, situation)))
    need = rule.need
    # A move's own `need` may be put out of reach by taking slots off it, but no target is beyond every roll.
    if isinstance(need, str):
        need = min(slots, round(_number(use.target, need, use.pos, situation)))
    chances = (min(1.0, max(0.0, chance)),) * slots
    return Check(kind_name(use.actor), chances, max(1, need), rule.skill, (use.actor,))


def _number(entity: int, value: int | str, at: HexPos, situation: ActionContext) -> float:
    """A stat starts from the key of that name in the entity's own entry."""
    if isinstance(value, int):
        return value
    base = getattr(rule_of(entity), value, 0) if esper.has_component(entity, Kind) else 0
    return situation.stat(entity, value, base, at)
