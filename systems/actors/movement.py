"""Puts actors on hexes, and gives and takes their movement points."""

from collections.abc import Callable, Container
from itertools import islice

import esper
from pydantic import Field

from components import HexPos
from components.actors import Effect, Explorer, Moved, Mover, Spent
from components.cell import Cells
from components.grid import flood
from systems import edge_between, emit, in_world, rules
from systems.actors.effects import signed
from systems.actors.queries import is_occupied, members, stat
from systems.actors.step_costs import StepCost, step_cost
from systems.core.turns import has_reached_stage

# A bot values this many movement points as highly as one turn.
_POINTS_WORTH_A_TURN = 5
_MAX_HEXES_SEARCHED = 5000


def refill(entity: int) -> None:
    """Starts an actor's turn: refills its movement points, and lets it and its members act again by removing `Spent`.

    The new points are the stat "movement" plus `Mover.carried`, a gain or loss that was put off until this turn. They
    replace any points that were left over.
    """
    mover = esper.component_for_entity(entity, Mover)
    mover.points = max(0, stat(entity, "movement", mover.speed) + mover.carried)
    mover.rested = True
    mover.carried = 0
    for actor in (entity, *members(entity)):
        esper.try_remove_component(actor, Spent)


def can_enter(entity: int, pos: HexPos, taken: Container[HexPos] | None = None) -> bool:
    """Returns whether an actor may stand on a hex: the ground is passable for it, and no other living actor is there.

    Walks, charges, pushes and retreats all make this test, so two actors never share a hex. A preview can pass `taken`,
    the hexes on which the other actors would stand, which is then used in place of their real positions.
    """
    return not _is_taken(pos, entity, taken) and step_cost(entity, pos) is not None


def nearest_free_hex(
    entity: int,
    pos: HexPos,
    allowed: Callable[[HexPos], object],
    taken: Container[HexPos] | None = None,
    cells: Cells | None = None,
) -> HexPos | None:
    """Returns the hex nearest to `pos` that an actor can enter and for which `allowed(hex)` is true, or else None.

    A hex beyond an impassable edge, such as a cliff, is chosen only if there is no other. To ask about an imagined
    situation, pass `taken`, the hexes on which the other actors would stand, and `cells`, the new contents of the hexes
    that would have changed.
    """
    entry_cost = StepCost.of(entity, cells)

    def has_no_barrier(a: HexPos, b: HexPos) -> bool:
        edge = edge_between(a, b, cells or {})
        return edge is None or rules().edge[edge].passable

    for can_cross in (has_no_barrier, None):
        for candidate in islice(flood(pos, in_world, can_cross), _MAX_HEXES_SEARCHED):
            if allowed(candidate) and not _is_taken(candidate, entity, taken) and entry_cost(candidate) is not None:
                return candidate
    return None


def _is_taken(pos: HexPos, entity: int, taken: Container[HexPos] | None) -> bool:
    """Returns whether another actor stands on `pos`. If `taken` is given, it replaces the actors' real hexes."""
    return is_occupied(pos, but=entity) if taken is None else pos in taken


def move_to(entity: int, pos: HexPos, cost: float = 0, *, arrived: bool = False) -> bool:
    """Puts an actor on a hex, takes `cost` from its movement points, emits `Moved` and returns True.

    If another actor stands on the hex, nothing happens and the result is False. This function does not check that the
    ground is passable, so that a game can have its own rules of movement: call `can_enter` first for the usual test.
    `arrived` is passed on in `Moved`, and says that the hex was the actor's goal.
    """
    came_from = esper.try_component(entity, HexPos)
    if pos != came_from and is_occupied(pos, but=entity):
        return False
    mover = esper.component_for_entity(entity, Mover)
    mover.points = max(0, mover.points - cost)
    mover.rested = False
    esper.add_component(entity, pos)
    emit(Moved(entity, pos, arrived, None if came_from == pos else came_from))
    return True


class MovementEffect(Effect):
    """The effect key `movement`, which gives or takes movement points. It applies only to a target with a `Mover`."""

    needs = Mover
    movement: int = Field(
        0,
        ge=-1000,
        le=1000,
        description="Movement points gained or, below 0, lost. If the turn is already over, they apply to the next.",
    )

    def apply(self, target: int) -> None:
        """Changes the target's movement points for this turn or, if its turn is over, for its next turn."""
        mover = esper.component_for_entity(target, Mover)
        # An actor that the player does not control, such as a monster, has 0 movement points while it waits for its
        # turn.
        is_between_turns = not mover.points and not esper.has_component(target, Explorer)
        if has_reached_stage("rest") or is_between_turns:
            mover.carried += self.movement
        else:
            mover.points = max(0, mover.points + self.movement)
            mover.rested = mover.rested and self.movement > 0

    def describe(self) -> str:
        """Returns a text such as "+2 movement"."""
        return signed(self.movement, "movement")

    def worth(self, target: int, turn_worth: float) -> float:
        """Returns a bot's value in coins for the movement points gained or lost. Five points are worth one turn."""
        return turn_worth * (self.movement / _POINTS_WORTH_A_TURN)
