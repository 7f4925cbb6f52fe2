"""The effects of a combat move that force an actor to another hex: being pushed or pulled, and retreating."""

from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import esper
from pydantic import Field

from components import Cell, HexPos, reachable
from components.actors import Collided, Effect, Foreseen, Hit, Mover
from systems import emit, is_known, rules
from systems.actors.actions import ActionContext
from systems.actors.health import WOUND_WORTH, describe_wounds, health_share, worth_of_wounds, wound
from systems.actors.movement import can_enter, move_to
from systems.actors.queries import actors_at, body_of, position_of, stat

# An actor's `costs` table can let it walk on ground that is normally impassable. If a step there costs the actor this
# many movement points or more, a push still treats the ground as an obstacle.
_MIN_COST_THAT_STOPS_A_PUSH = 5


class PushResult(NamedTuple):
    """The predicted result of a push, as `PushEffect.trace_push` returns it."""

    path: list[HexPos]
    """The hexes that the target moves through, without the hex that it starts on."""
    obstacle: HexPos | None = None
    """The hex whose ground or occupant the target collides with, or None if there is no collision."""
    wounds: int = 0
    """The wounds that the collision causes."""


class PushEffect(Effect):
    """The effect keys `push` and `bump`, which move a combat move's target away from the attacker or towards it."""

    needs = Mover
    push: int = Field(
        0,
        ge=-6,
        le=6,
        description="In a combat move, the target is pushed this many hexes away from the attacker or, below 0, pulled "
        "towards the attacker. A target that is pushed into hazardous ground takes that ground's `hazard` in wounds.",
    )
    bump: int = Field(
        0, ge=0, le=1000, description="If `push` drives the target into another actor, both take this many wounds."
    )

    def inflict(self, hit: Hit) -> None:
        """Moves the hit's target, and inflicts the wounds of any collision."""
        # This push was aimed at `hit.pos`. It does nothing if an earlier push has moved the target off that hex.
        if position_of(hit.target) != hit.pos:
            return
        context = ActionContext()
        push = self.trace_push(hit, context)
        planned_path, obstacle, wounds = push
        # `trace_push` knows only the actors in `hit.taken`. Any other actor in the way, such as one hidden by fog, cuts
        # the push short without a collision.
        path = list(takewhile(lambda pos: can_enter(hit.target, pos), planned_path))
        if path and health_share(hit.target):
            move_to(hit.target, path[-1])
        if path != planned_path:
            return
        if obstacle and wounds:
            emit(Collided(hit.target, obstacle))
        wound(hit.target, wounds, hit.cause)
        bumped = actors_at().get(obstacle) if obstacle and obstacle in hit.taken and self.bump else None
        if bumped:
            wound(bumped, wounds, hit.cause)
            next_hit = chained_hit(hit, bumped, push, context)
            if next_hit:
                self.inflict(next_hit)

    def in_vain(self, target: int) -> str | None:
        """Returns a message for the player if the target's stat "footing" exceeds the push distance, or else None."""
        return "It cannot be moved." if stat(target, "footing") > abs(self.push) else None

    def describe(self) -> str:
        """Returns a text such as "pushed 2"."""
        text = f"{self._verb} {abs(self.push)}"
        return f"{text} (into another: {describe_wounds(self.bump)} each)" if self.bump else text

    def foresee(self, hit: Hit, turn_worth: float) -> Foreseen:
        """Predicts the target's path and wounds, without moving the target."""
        context = ActionContext(hit.faction)
        path, obstacle, wounds = self.trace_push(hit, context)
        text = f"{self._verb} {len(path)}" if path else ""
        worth = worth_of_wounds(hit.target, wounds)
        if obstacle in hit.taken and self.bump:
            text = f"{self._verb} into another for {describe_wounds(wounds)} each"
            worth -= WOUND_WORTH * wounds
        elif obstacle and wounds:
            hazard = _describe_hazard(context.land.cell_at(obstacle)).lower()
            text = f"{self._verb} into {hazard} for {describe_wounds(wounds)}"
        return Foreseen(text, worth, wounds, tuple(path))

    def trace_push(self, hit: Hit, context: ActionContext) -> PushResult:
        """Returns where the push would take the hit's target, and what the target would collide with."""
        if hit.origin is None or hit.pos is None or hit.origin == hit.pos:
            return PushResult([])
        distance = max(0, abs(self.push) + round(_pusher_stat(hit, "force", context)))
        line_end = hit.pos + (hit.pos - hit.origin) * distance if self.push > 0 else hit.origin
        costs = context.land.step_cost(hit.target)
        force = distance * hit.times if self.push else 0
        max_steps = force - context.stat(hit.target, "footing", 0, hit.pos)
        if max_steps < 0:
            return PushResult([])
        path: list[HexPos] = []
        previous = hit.pos
        for pos in hit.pos.line_to(line_end)[1 : force + 1]:
            if not is_known(pos, hit.faction):
                break
            if pos in hit.taken and self.bump:
                return _collision(path, pos, self.bump, hit, context)
            cost = costs.step(previous, pos)
            hazard = max(0, round(context.stat(hit.target, "hazard", 0, pos)))
            is_passable = context.land.cell_at(pos).passable(rules())
            if cost is None or (not is_passable and cost >= _MIN_COST_THAT_STOPS_A_PUSH):
                return _collision(path, pos, hazard, hit, context)
            if pos == hit.origin or pos in hit.taken or len(path) + 1 > max_steps:
                break
            path.append(pos)
            previous = pos
            if hazard and is_passable:
                return _collision(path, pos, hazard, hit, context)
            if context.land.is_trap(pos):
                break
        return PushResult(path)

    @property
    def _verb(self) -> str:
        return "pushed" if self.push > 0 else "pulled"


def _collision(path: list[HexPos], obstacle: HexPos, wounds: int, hit: Hit, context: ActionContext) -> PushResult:
    """Returns the result of a push that ends in a collision. The pusher's stat "impact" makes any harm worse."""
    if wounds:
        wounds += round(_pusher_stat(hit, "impact", context))
    return PushResult(path, obstacle, max(0, wounds))


def chained_hit(hit: Hit, bumped: int, push: PushResult, context: ActionContext) -> Hit | None:
    """Returns the hit that passes a push on to the actor that was bumped, if the pusher has the stat "chains"."""
    if hit.pos is None or not _pusher_stat(hit, "chains", context):
        return None
    landing = push.path[-1] if push.path else hit.pos
    taken = tuple(landing if pos == push.obstacle else pos for pos in hit.taken)
    return replace(hit, target=bumped, pos=push.obstacle, taken=taken)


def _pusher_stat(hit: Hit, name: str, context: ActionContext) -> float:
    if hit.source is None or hit.origin is None or not esper.entity_exists(hit.source):
        return 0
    return context.stat(body_of(hit.source), name, 0, hit.origin)


def _describe_hazard(cell: Cell) -> str:
    """Returns the words that follow "pushed into", such as "burning ground" or "the lake"."""
    for state, rule in cell.state_rules(rules()).items():
        if rule.on_rest:
            return f"{rules().state.name_of(state)} ground"
    return "harm" if cell.passable(rules()) else f"the {rules().terrain.name_of(cell.terrain)}"


class RetreatEffect(Effect):
    """The effect key `retreat`, which makes a combat move's target run from the attacker, or the other way round."""

    needs = Mover
    retreat: int = Field(
        0,
        ge=0,
        le=12,
        description="In a combat move, the target runs from the attacker, as far as this many movement points allow. "
        "To make the attacker run from the target instead, put this key in the move's `afterwards` table.",
    )

    def inflict(self, hit: Hit) -> None:
        """Moves the hit's target to the hex that `find_refuge` chooses."""
        refuge = self.find_refuge(hit, ActionContext())
        if refuge and not can_enter(hit.target, refuge):
            # An actor that was not in `hit.taken` stands on the chosen hex, so choose again with all actors' hexes.
            refuge = self.find_refuge(replace(hit, taken=tuple(actors_at())), ActionContext())
        if refuge:
            move_to(hit.target, refuge)

    def describe(self) -> str:
        """Returns the text "it runs off"."""
        return "it runs off"

    def foresee(self, hit: Hit, turn_worth: float) -> Foreseen:
        """Predicts the hex that the target would run to, without moving the target."""
        refuge = self.find_refuge(hit, ActionContext(hit.faction))
        return Foreseen(self.describe(), path=(refuge,)) if refuge else Foreseen("it has nowhere to run")

    def find_refuge(self, hit: Hit, context: ActionContext) -> HexPos | None:
        """Returns the hex furthest from the attacker that the target can run to, or None if it is best off staying."""
        if hit.origin is None or hit.pos is None:
            return None
        costs = context.land.step_cost(hit.target)
        occupied = {hit.origin, *hit.taken}

        def cost_if_free(pos: HexPos) -> float | None:
            return costs.wary(pos) if is_known(pos, hit.faction) and pos not in occupied else None

        reachable_hexes = reachable(hit.pos, self.retreat, cost_if_free, costs.crossing)
        furthest = max(reachable_hexes, key=hit.origin.distance)
        return furthest if furthest != hit.pos else None
