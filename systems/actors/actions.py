"""Combat moves (`[action]` entries), such as attacks: finding their targets, predicting them and performing them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import esper

from components import Health, HexPos, Rules
from components.actors import (
    Acted,
    ActionRule,
    ApplyEffects,
    Check,
    Effect,
    Effects,
    Faction,
    Foreseen,
    Hit,
    Kind,
    Spent,
    Use,
)
from systems import cached, emit, is_known, rules, stream, tile_at
from systems.actors.effects import TURN_WORTH, applicable_effects
from systems.actors.fog import places_seen_by, remembered_cells
from systems.actors.land_view import LandView
from systems.actors.movement import move_to
from systems.actors.queries import body_of, faction_of, kind_name, members, perks_of, position_of, rule_of, stat
from systems.actors.step_costs import StepCost

# A mapping from every actor to its hex.
Places = Mapping[int, HexPos]
# The target's cover, such as trees, never lowers the chance that one of the attacker's dice passes below this.
_MIN_CHANCE_AGAINST_COVER = 0.05


class ActionContext:
    """The land, stats and health against which `attempt` and `uses_of` check whether a combat move is possible.

    This class reads the game as it is now. To preview several combat moves in a row, write a subclass that reports the
    game as the earlier moves would leave it, and pass an instance to `attempt`.

    With `faction`, land that has changed out of that faction's sight is read as the faction last saw it.
    """

    def __init__(self, faction: str | None = None) -> None:
        self.land = LandView(remembered_cells(faction))
        """A view of the map. To preview changed hexes, set this attribute to `land.with_cells(cells)`."""

    def perk_values(self, entity: int, key: str) -> list[Any]:
        """Returns the value of `key` in each of an entity's perks that sets it (see `perks_of`)."""
        return [vars(perk)[key] for _, perk in perks_of(entity) if perk and vars(perk).get(key)]

    def stat(self, entity: int, name: str, base: float, at: HexPos) -> float:
        """Returns the value that an entity's stat, such as "armor", would have if the entity stood on the hex `at`."""
        return stat(entity, name, base, at)

    def health_of(self, entity: int) -> Health | None:
        """Returns an entity's `Health`, or None if it has none."""
        return esper.try_component(entity, Health)

    def why_in_vain(self, effect: Effect, target: int) -> str | None:
        """Returns the reason why an effect would do nothing to a target, or None if it would do something."""
        return effect.in_vain(target)


class ActionResult(NamedTuple):
    """A possible outcome of a combat move, as `results_of` returns it."""

    chance: float
    """The probability of this outcome, from 0 to 1."""
    wounds: int
    """The wounds that the enemy takes."""
    worth: float
    """How good the outcome is for the side that makes the move, as a bot's estimate in coins."""


def actions_of(actor: int) -> list[str]:
    """Returns the ids of an actor's combat moves, which are `[action]` entries of the rules.

    The moves that the actor's own entry lists come first. Next are the moves that gear, traits and status conditions
    grant to the actor or its group (such as its party), and last the moves that the group's entry lists.
    """
    body = body_of(actor)
    own_table = esper.component_for_entity(actor, Kind).table
    entries = [rule_of(actor)]
    # `perks_of` lists a group's members as well as its gear. The members are skipped here, so that one hero cannot use
    # another hero's combat moves.
    entries += [rule for kind, rule in perks_of(body) if kind.table != own_table and _is_taught(actor, rule)]
    if body != actor:
        entries.append(rule_of(body))
    actions = dict.fromkeys(action for entry in entries for action in getattr(entry, "actions", ()))
    return [action for action in actions if action in rules().entries(ActionRule)]


def _is_taught(actor: int, perk: object) -> bool:
    """Returns whether an actor gets a perk's moves. With `taught_to`, only the group's best at that skill does."""
    skill = getattr(perk, "taught_to", None)
    if skill is None:
        return True
    return actor == max(members(body_of(actor)), key=lambda member: getattr(rule_of(member), skill), default=actor)


def action_range(actor: int, action: str) -> range:
    """Returns the distances, in hexes, at which an actor can use a combat move.

    For a move that the actor aims at itself (`target = "self"`), the only distance is 0.
    """
    rule = _action_rule(action)
    if rule.target == "self":
        return range(1)
    if isinstance(rule.range, list):
        nearest, furthest = rule.range
        return range(nearest, furthest + 1)
    if isinstance(rule.range, int):
        return range(1, rule.range + 1)
    return range(1, round(_number_or_stat(actor, rule.range, position_of(actor), ActionContext())) + 1)


def uses_of(actor: int, action: str, places: Places | None = None, context: ActionContext | None = None) -> list[Use]:
    """Returns a `Use` (a planned combat move) for every target that the move can reach now, the nearest target first.

    Enemies are the actors of another `Faction`. A faction with a fog of its own can aim only at those that it sees. To
    ask about an imagined situation, pass `places` (every actor's hex) or `context` (other land, stats or health). A
    simple bot is:

        uses = [use for action in actions_of(goat) for use in uses_of(goat, action)]
        if uses:
            perform(max(uses, key=expected_worth))
    """
    places = places_seen_by(faction_of(actor)) if places is None else places
    context = context or ActionContext(faction_of(actor))
    origin = places[body_of(actor)]
    distances = action_range(actor, action)
    aims_at_hex = _action_rule(action).target == "hex"
    hexes = origin.spiral(distances.stop - 1) if aims_at_hex else sorted(set(places.values()))
    in_range = sorted((pos for pos in hexes if origin.distance(pos) in distances), key=origin.distance)
    attempts = [attempt(actor, action, pos, places, context) for pos in in_range]
    return [use for use in attempts if isinstance(use, Use)]


def attempt(
    actor: int, action: str, pos: HexPos, places: Places | None = None, context: ActionContext | None = None
) -> Use | str:
    """Checks whether an actor can aim a combat move at the hex `pos`, and changes nothing.

    Returns a `Use` to pass to `perform`, or else a sentence for the player that says why the move is impossible. If the
    move rolls dice, `Use.check` describes the roll. Otherwise `Use.power` says how many times its effects apply.

    To ask about other positions than the current ones, pass `places`, a dict from every actor to its hex. To ask about
    other land, stats or health, pass an `ActionContext`.
    """
    places = places_seen_by(faction_of(actor)) if places is None else places
    context = context or ActionContext(faction_of(actor))
    rule = _action_rule(action)
    body = body_of(actor)
    origin = places[body]
    distances = action_range(actor, action)
    if rule.target == "self":
        pos = origin
    target = _find_target(pos, rule, body, places, context)
    if isinstance(target, str):
        return target
    if origin.distance(pos) not in distances:
        return "That is too near." if origin.distance(pos) < distances.start else "That is too far."
    if not context.land.in_line_of_sight(origin, pos, faction_of(body)):
        return "The land in between blocks the view."
    if rule.stands and not context.land.suits(rule.stands, origin):
        return "Not from this ground."
    if not _is_hurt_enough(context.health_of(actor), rule):
        return f"It takes being hurt to {rule.hurt_to} health."
    if rule.above and not _is_higher(body, origin, target, pos, context):
        return "It takes higher ground."
    taken = tuple(place for entity, place in places.items() if entity not in (body, target))
    if rule.charge:
        charge_end = _find_charge_end(body, origin, pos, taken, context)
        if charge_end is None:
            return "There is no straight and open way there."
        origin = charge_end
    reason = _why_useless(rule, body, target, context)
    if reason:
        return reason
    use = Use(actor, action, target, origin, pos, None, taken)
    if rule.is_rolled:
        return replace(use, check=_make_check(use, rule, places, context))
    if rule.power is not None:
        return Use(actor, action, target, origin, pos, None, taken, _certain_power(use, rule, places, context))
    return use


def perform(use: Use, focus: int = 0, cause: str = "battle") -> None:
    """Carries out a combat move: rolls its dice if it has any, tags the actor as `Spent`, and emits `Acted`.

    The move's effects are emitted as `ApplyEffects`, so they happen in the next frame. `focus` is the number of dice
    slots that pass without being rolled. `cause` labels the source of any harm, and is passed on in events such as
    `Damaged` and `Died`.
    """
    roll = use.check.roll(stream("actions"), focus) if use.check else None
    passes = sum(roll.slots) if roll else use.power
    esper.add_component(use.actor, Spent())
    if _action_rule(use.action).charge and position_of(use.actor) != use.origin:
        move_to(body_of(use.actor), use.origin)
    emit(Acted(use, roll, _succeeds(use, passes)))
    for effects, hit in triggered_effects(use, passes, cause):
        emit(ApplyEffects(effects, hit.target, cause, hit))


def useful_focus(use: Use, focus: int) -> int:
    """Returns how many of `focus` points are worth spending on a combat move, or 0 if the move rolls no dice.

    Each point of focus makes one dice slot pass without being rolled.
    """
    if use.check is None:
        return 0
    every_pass_counts = _action_rule(use.action).each.given
    if every_pass_counts:
        return max(0, min(focus, len(use.check.chances)))
    return use.check.useful_focus(focus)


def triggered_effects(
    use: Use, passes: int, cause: str, context: ActionContext | None = None
) -> Iterator[tuple[Effects, Hit]]:
    """Yields each table of effects that a combat move sets off, such as its `success` or its `failure` table.

    Each table comes with a `Hit`, which says whom the effects reach and how many times they apply. A move
    that succeeds also sets off the `move_bonus` of the attacker's perks, and the `on_attacked` of an enemy's perks.

    `passes` is the number of dice slots that passed or, for a move that rolls no dice, the move's power.
    """
    rule = _action_rule(use.action)
    successes = int(_succeeds(use, passes))
    times_by_part = {"each": passes, "success": successes, "afterwards": successes, "failure": 1 - successes}
    for part, times in times_by_part.items():
        effects = getattr(rule, part)
        if times and effects.given:
            yield effects, _make_hit(use, part, cause, times)
    if not successes:
        return
    context = context or ActionContext()
    for bonuses in context.perk_values(body_of(use.actor), "move_bonus"):
        if use.action in bonuses:
            yield bonuses[use.action], _make_hit(use, "success", cause, 1)
    if rule.target == "enemy":
        for effects in context.perk_values(use.target, "on_attacked"):
            yield effects, _make_hit(use, "afterwards", cause, 1)


def foreseen(use: Use, part: str, times: int = 1) -> list[tuple[Hit, Foreseen]]:
    """Predicts what one of a combat move's tables of effects would do, and changes nothing.

    `part` names the table: "each", "success", "failure" or "afterwards". `times` is how often "each" or "success"
    applies. The result has a pair for every effect in the table: the `Hit`, and the effect's prediction.
    """
    effects = getattr(_action_rule(use.action), part)
    hit = _make_hit(use, part, "", times)
    return [(hit, prediction) for prediction in _predict(effects, hit)]


def results_of(use: Use, focus: int = 0) -> list[ActionResult]:
    """Returns each possible outcome of a combat move, with its chance, the wounds dealt and its value to a bot.

    A move that rolls dice has one result for each number of dice slots that may pass, from 0 up. Any other move has a
    single result. `focus` is the number of dice slots that pass without being rolled.
    """
    chance_by_passes = dict(enumerate(use.check.spread(focus))) if use.check else {use.power: 1.0}
    # Most tables of effects occur in several outcomes, so each table's prediction is made only once.
    predictions: dict[tuple[int, int], tuple[int, float]] = {}
    results = []
    for passes, chance in chance_by_passes.items():
        total_wounds = 0
        total_worth = 0.0
        for effects, hit in triggered_effects(use, passes, ""):
            key = (id(effects), hit.times)
            if key not in predictions:
                predictions[key] = _predict_wounds_and_worth(use, effects, hit)
            wounds, worth = predictions[key]
            total_wounds += wounds
            total_worth += worth
        results.append(ActionResult(chance, total_wounds, total_worth))
    return results


def expected_worth(use: Use, focus: int = 0) -> float:
    """Returns the average value in coins of a combat move to the side that makes it. Bots choose moves by this."""
    return sum(result.chance * result.worth for result in results_of(use, focus))


@cached(Rules)
def _action_rule(action: str) -> ActionRule:
    return rules().entries(ActionRule)[action]


def _succeeds(use: Use, passes: int) -> bool:
    """Returns whether a combat move succeeds when `passes` of its dice pass. A move without dice always succeeds."""
    return use.check is None or passes >= use.check.need


def _make_hit(use: Use, part: str, cause: str, times: int) -> Hit:
    """Returns the `Hit` that says who receives the table of effects named `part` of a combat move, and from whom."""
    faction = faction_of(use.actor)
    if part in ("afterwards", "failure"):
        # The "afterwards" and "failure" effects apply to the attacker itself, so attacker and target swap roles.
        return Hit(body_of(use.actor), cause, use.target, use.pos, use.origin, use.taken, faction=faction)
    return Hit(use.target, cause, use.actor, use.origin, use.pos, use.taken, times, faction)


def _predict(effects: Effects, hit: Hit) -> list[Foreseen]:
    """Returns a prediction for each effect in a table that can apply to the hit's target, and changes nothing."""
    return [effect.foresee(hit, TURN_WORTH) for effect in applicable_effects(effects, hit.target)]


def _predict_wounds_and_worth(use: Use, effects: Effects, hit: Hit) -> tuple[int, float]:
    """Returns the wounds that a table of effects deals to the enemy, and its value in coins to the attacker's side."""
    predictions = _predict(effects, hit)
    worth_to_target = sum(prediction.worth for prediction in predictions)
    is_on_own_side = hit.target in (body_of(use.actor), tile_at(use.pos))
    if is_on_own_side:
        return 0, worth_to_target
    return sum(prediction.wounds for prediction in predictions), -worth_to_target


def _find_target(pos: HexPos, rule: ActionRule, body: int, places: Places, context: ActionContext) -> int | str:
    """Returns the actor or the tile that a combat move aimed at `pos` would affect, or else why there is none."""
    if rule.target == "self":
        return body
    occupants = [entity for entity, place in places.items() if place == pos]
    if rule.target == "hex":
        is_walkable = not occupants and is_known(pos, faction_of(body)) and StepCost(cells=context.land.cells)(pos)
        tile = tile_at(pos) if is_walkable else None
        return tile or "It takes a free hex that can be walked on."
    own_faction = esper.try_component(body, Faction)
    enemies = (occupant for occupant in occupants if esper.try_component(occupant, Faction) != own_faction)
    return next(enemies, "There is no enemy there.")


def _why_useless(rule: ActionRule, body: int, target: int, context: ActionContext) -> str | None:
    """Returns a sentence for the player that says why a combat move would do nothing, or None if it would work."""
    effects_on_target = [*applicable_effects(rule.each, target), *applicable_effects(rule.success, target)]
    if effects_on_target:
        reasons = [context.why_in_vain(effect, target) for effect in effects_on_target]
        return reasons[0] if all(reasons) else None
    affects_actor = any(applicable_effects(rule.afterwards, body))
    return None if affects_actor else "That would do nothing."


def _is_hurt_enough(health: Health | None, rule: ActionRule) -> bool:
    """Returns whether an actor meets a combat move's `hurt_to`: it must be hurt, with at most that much health."""
    if rule.hurt_to is None:
        return True
    return health is not None and health.current <= min(rule.hurt_to, health.most - 1)


def _is_higher(body: int, origin: HexPos, target: int, target_pos: HexPos, context: ActionContext) -> bool:
    """Returns whether the attacker `body`, on the hex `origin`, would stand on higher ground than its target."""
    return context.stat(body, "height", 0, origin) > context.stat(target, "height", 0, target_pos)


def _count_pack_beside(pos: HexPos, actor: int, places: Places) -> int:
    """Counts the allies of `actor` that stand next to a hex and are of its own kind, such as a wolf's packmates."""
    kind_and_faction = esper.try_components(actor, Kind, Faction)
    if not kind_and_faction:
        return 0
    neighbors = (other for other, place in places.items() if other != actor and place.distance(pos) == 1)
    return sum(esper.try_components(other, Kind, Faction) == kind_and_faction for other in neighbors)


def _find_charge_end(
    body: int, origin: HexPos, target_pos: HexPos, taken: tuple[HexPos, ...], context: ActionContext
) -> HexPos | None:
    """Returns the hex beside the target on which a charging attacker stops, or None if it has no straight, free run."""
    offset = target_pos - origin
    is_straight = 0 in (offset.q, offset.r, offset.s)
    if not is_straight:
        return None
    line = origin.line_to(target_pos)[:-1]
    costs = context.land.step_cost(body)
    for start, end in pairwise(line):
        if end in taken or not costs.step(start, end) or context.land.is_trap(start):
            return None
    return line[-1]


def _modified_strength(use: Use, rule: ActionRule, base: int | str, places: Places, context: ActionContext) -> float:
    """Returns a combat move's power, or its number of dice slots, after all modifiers.

    Allies beside the target, the attacker's ground and greater height add to `base`. The target's armour is subtracted.
    """
    strength = _number_or_stat(use.actor, base, use.origin, context) + rule.more_slots
    if rule.pack:
        strength += rule.pack * _count_pack_beside(use.pos, use.actor, places)
    if rule.bonus:
        words = context.land.cell_at(use.origin).words(rules())
        strength += sum(bonus for word, bonus in rule.bonus.items() if word in words)
    if rule.aimed and rule.target == "enemy":
        if _is_higher(body_of(use.actor), use.origin, use.target, use.pos, context):
            strength += 1
        strength -= _number_or_stat(use.target, "armor", use.pos, context)
    return strength


def _certain_power(use: Use, rule: ActionRule, places: Places, context: ActionContext) -> int:
    """Returns the power of a combat move that rolls no dice, which is how many times its `each` effects apply."""
    power = _modified_strength(use, rule, rule.power or 0, places, context)
    is_shot = rule.aimed and use.origin.distance(use.pos) > 1
    if is_shot and context.stat(use.target, "cover", 0, use.pos) > 0:
        power -= 1
    return max(1, round(power))


def _make_check(use: Use, rule: ActionRule, places: Places, context: ActionContext) -> Check:
    """Returns the dice roll for a combat move: how many dice slots, each slot's chance, and how many must pass."""
    chance = _number_or_stat(use.actor, rule.skill or 0, use.origin, context)
    if rule.sheltered:
        chance += context.stat(body_of(use.actor), "cover", 0, use.origin)
    if rule.aimed and rule.target == "enemy":
        min_chance = min(chance, _MIN_CHANCE_AGAINST_COVER)
        chance = max(min_chance, chance - context.stat(use.target, "cover", 0, use.pos))
    slots = max(1, round(_modified_strength(use, rule, rule.slots, places, context)))
    need = rule.need
    if isinstance(need, str):
        # `need` is how many dice slots must pass. If it comes from a stat of the target, it is capped at the number of
        # slots, so that no target is immune. A fixed number is not capped, so a move that has lost slots to armour may
        # be unable to succeed.
        need = min(slots, round(_number_or_stat(use.target, need, use.pos, context)))
    chances = (min(1.0, max(0.0, chance)),) * slots
    return Check(kind_name(use.actor), chances, max(1, need), rule.skill, (use.actor,))


def _number_or_stat(entity: int, value: int | str, at: HexPos, context: ActionContext) -> float:
    """Returns `value` if it is a number. If it is a stat's name, such as "attack", returns that stat of the entity.

    The stat's value before modifiers is the key of the same name in the entity's entry of the rules, or else 0.
    """
    if isinstance(value, int):
        return value
    base = getattr(rule_of(entity), value, 0) if esper.has_component(entity, Kind) else 0
    return context.stat(entity, value, base, at)
