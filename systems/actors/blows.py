"""The effects that fights are made of: wounds, pushes, and running off."""

from dataclasses import replace
from itertools import takewhile

from pydantic import Field

from components import HexPos, reachable
from components.actors import Effect, Foreseen, Hit, Mover
from systems import is_known, rules
from systems.actors.applying import LIFE_WORTH
from systems.actors.health import health_share, health_worth, healths, hurt
from systems.actors.modifiers import stat
from systems.actors.movement import can_enter, move_to
from systems.actors.roster import actors_at, members, position_of
from systems.actors.situation import ActionContext
from systems.terrain.queries import cell_at

# In coins: what a bot would pay for one wound on a lone enemy.
WOUND_WORTH = 2
# Impassable ground that costs an actor this much can be scrambled over, but not landed on.
_TOO_ROUGH = 5


class WoundEffect(Effect):
    wounds: int = Field(0, ge=0, le=1000, description="Health lost. In a party, the healthiest hero loses it.")

    def inflict(self, hit: Hit) -> None:
        wound(hit.target, self.wounds * hit.times, hit.cause)

    def describe(self) -> str:
        return _wounds_in_words(self.wounds)

    def worth(self, target: int, turn_worth: float) -> float:
        return _wounds_worth(target, self.wounds)

    def in_vain(self, target: int) -> str | None:
        return None if healths(target) else "There is nobody to wound."

    def foresee(self, hit: Hit, turn_worth: float) -> Foreseen:
        wounds = self.wounds * hit.times
        return Foreseen(_wounds_in_words(wounds), _wounds_worth(hit.target, wounds), wounds)


class PushEffect(Effect):
    needs = Mover
    push: int = Field(
        0,
        ge=-6,
        le=6,
        description="In an action: hexes away from the actor or, below 0, towards it. "
        "The target suffers the `hazard` of the ground that stops it.",
    )
    bump: int = Field(0, ge=0, le=1000, description="With `push`: wounds for it and for whoever it is pushed into.")

    def inflict(self, hit: Hit) -> None:
        # Of two pushes that were planned together, the first has moved the target out of the other's way.
        if position_of(hit.target) != hit.pos:
            return
        planned, stop, wounds = self.course(hit, ActionContext())
        # An actor that the preview could not see stops the push short.
        path = list(takewhile(lambda pos: can_enter(hit.target, pos), planned))
        if path and health_share(hit.target):
            move_to(hit.target, path[-1])
        if path != planned:
            return
        bumped = actors_at().get(stop) if stop and stop in hit.taken and self.bump else None
        if bumped:
            wound(bumped, wounds, hit.cause)
        wound(hit.target, wounds, hit.cause)

    def in_vain(self, target: int) -> str | None:
        return "It cannot be moved." if stat(target, "footing") > abs(self.push) else None

    def describe(self) -> str:
        bump = f" (into another: {_wounds_in_words(self.bump)} each)" * bool(self.bump)
        return f"{'pushed' if self.push > 0 else 'pulled'} {abs(self.push)}{bump}"

    def foresee(self, hit: Hit, turn_worth: float) -> Foreseen:
        path, stop, wounds = self.course(hit, ActionContext())
        verb = "pushed" if self.push > 0 else "pulled"
        text = f"{verb} {len(path)}" if path else ""
        worth = _wounds_worth(hit.target, wounds)
        if stop in hit.taken and self.bump:
            text, worth = f"{verb} into another for {_wounds_in_words(wounds)} each", worth - WOUND_WORTH * wounds
        elif stop and wounds:
            text = f"{verb} into {_danger_at(stop)} for {_wounds_in_words(wounds)}"
        return Foreseen(text, worth, wounds, tuple(path))

    def course(self, hit: Hit, situation: ActionContext) -> tuple[list[HexPos], HexPos | None, int]:
        """The hexes that the target passes, the hex whose hazard or occupant hurts it, and the wounds."""
        if hit.origin is None or hit.pos is None or hit.origin == hit.pos:
            return [], None, 0
        end = hit.pos + (hit.pos - hit.origin) * self.push if self.push > 0 else hit.origin
        ground = situation.land.step_cost(hit.target)
        path = [hit.pos]
        furthest = abs(self.push) * hit.times - situation.stat(hit.target, "footing", 0, hit.pos)
        if furthest < 0:
            return [], None, 0
        for pos in hit.pos.line_to(end)[1 : abs(self.push) * hit.times + 1]:
            if not is_known(pos):
                break
            if pos in hit.taken and self.bump:
                return path[1:], pos, self.bump
            cost = ground.step(path[-1], pos)
            hazard = max(0, round(situation.stat(hit.target, "hazard", 0, pos)))
            afloat = not situation.land.cell_at(pos).passable(rules())
            if cost is None or (afloat and cost >= _TOO_ROUGH):
                return path[1:], pos, hazard
            if pos == hit.origin or pos in hit.taken or len(path) > furthest:
                break
            path.append(pos)
            if hazard and not afloat:
                return path[1:], pos, hazard
            if situation.land.is_trap(pos):
                break
        return path[1:], None, 0


class RetreatEffect(Effect):
    needs = Mover
    retreat: int = Field(
        0, ge=0, le=12, description="In an action: it runs so far from the other. Put it in `afterwards` for the actor."
    )

    def inflict(self, hit: Hit) -> None:
        refuge = self.refuge(hit, ActionContext())
        if refuge and not can_enter(hit.target, refuge):
            # An actor that the preview could not see stands there, or has come there since.
            refuge = self.refuge(replace(hit, taken=tuple(actors_at())), ActionContext())
        if refuge:
            move_to(hit.target, refuge)

    def describe(self) -> str:
        return "it runs off"

    def foresee(self, hit: Hit, turn_worth: float) -> Foreseen:
        refuge = self.refuge(hit, ActionContext())
        return Foreseen(self.describe(), path=(refuge,)) if refuge else Foreseen("it has nowhere to run")

    def refuge(self, hit: Hit, situation: ActionContext) -> HexPos | None:
        if hit.origin is None or hit.pos is None:
            return None
        ground = situation.land.step_cost(hit.target)
        threat = hit.origin
        taken = {hit.origin, *hit.taken}
        ways = reachable(
            hit.pos,
            self.retreat,
            lambda pos: ground.wary(pos) if is_known(pos) and pos not in taken else None,
            ground.crossing,
        )
        return refuge if (refuge := max(ways, key=threat.distance)) != hit.pos else None


def _danger_at(pos: HexPos) -> str:
    cell = cell_at(pos)
    states = [f"{rules().state.name_of(key)} ground" for key, rule in cell.state_rules(rules()).items() if rule.on_rest]
    return [*states, "harm" if cell.passable(rules()) else f"the {rules().terrain.name_of(cell.terrain)}"][0].lower()


def wound(target: int, amount: int, cause: str) -> None:
    """In a group, the healthiest member takes all the wounds."""
    if found := healths(target):
        hurt(max(found, key=lambda pair: pair[1].current)[0], amount, cause)


def _wounds_worth(target: int, amount: int) -> float:
    left = max((health.current for _, health in healths(target)), default=0) if amount else 0
    if not (left and members(target)):
        return -WOUND_WORTH * min(amount, left)
    return -min(amount, left) * health_worth(target) - LIFE_WORTH * (amount >= left)


def _wounds_in_words(amount: int) -> str:
    return f"{amount} wound{'s' * (amount != 1)}"
