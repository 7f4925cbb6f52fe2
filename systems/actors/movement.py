"""What a step costs, and taking one."""

import math
from collections.abc import Callable, Collection, Container, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Self

import esper

from components import HexPos, Rules, reachable
from components.actors import Explorer, Moved, Mover, Spent
from components.cell import Cell, Cells
from components.grid import flood
from components.grid.paths import Crossing
from systems import cached, edge_between, emit, in_world, rules, tile_at
from systems.actors.applying import worth_of
from systems.actors.modifiers import perks_of, stat
from systems.actors.roster import actors_at, is_occupied, members, position_of
from systems.terrain.queries import adjusted_cost, cell_at

# A route gives up this many movement points to be spared harm of one coin, and expects to rest on this share of it.
_DETOUR_PER_COIN = 2
_RESTING_SHARE = 0.35
_MAX_SEARCHED = 5000


CostTables = tuple[tuple[tuple[str, float], ...], ...]


@cached(Rules)
def _cost_function(tables: CostTables) -> Callable[[Cell, bool], float | None]:
    """What entering a cell costs, by road or not. Walkers with the same tables share the function and its answers."""
    in_force = rules()

    @cache
    def cost_of(cell: Cell, by_road: bool) -> float | None:
        words = cell.words(in_force)
        least = min((cost for table in tables for word, cost in table if word in words), default=None)
        return cell.cost(in_force, least, by_road=by_road)

    return cost_of


class StepCost:
    """What steps cost whoever has these tables of `costs`. Make one afresh for each search.

    Called with a hex, it gives the least that entering costs. `crossing(a, b)` adds what depends on the way in, and
    is None where the rules have nothing between hexes. Together they are what `find_path` takes.
    With `cells`, it answers for land in which those hexes have changed.
    """

    def __init__(
        self, tables: Sequence[Mapping[str, float]] = (), walker: int | None = None, cells: Cells | None = None
    ) -> None:
        self.tables, self._walker, self._rules = tables, walker, rules()
        self._cost_of = _cost_function(tuple(tuple(table.items()) for table in tables if table))
        # A search asks about each hex from all its sides.
        self._cells = changed = cells or {}
        self._cell_at = cache(lambda pos: changed.get(pos) or cell_at(pos))
        self._harms: dict[Cell, float] = {}

    @classmethod
    def of(cls, entity: int) -> Self:
        perks = [getattr(rule, "costs", {}) for _, rule in perks_of(entity)]
        return cls([esper.component_for_entity(entity, Mover).costs, *perks], entity)

    def __call__(self, pos: HexPos) -> float | None:
        return adjusted_cost(pos, self.cost_of_cell(self._cell_at(pos)))

    @property
    def crossing(self) -> Crossing | None:
        return self._crossing if self._rules.edge or self._rules.road else None

    def step(self, a: HexPos, b: HexPos) -> float | None:
        """The whole cost of a step between neighbours."""
        entering, crossing = self(b), self._crossing(a, b)
        return None if entering is None or crossing is None else entering + crossing

    def wary(self, pos: HexPos) -> float | None:
        """For choosing routes: the cost of entering, and more for the harm that the ground would do."""
        cell = self._cell_at(pos)
        cost = adjusted_cost(pos, self.cost_of_cell(cell))
        return cost and cost + self.harm(cell)

    def cost_of_cell(self, cell: Cell, by_road: bool = True) -> float | None:
        cell = cell._replace(timers=(), reverts=()) if cell.timers or cell.reverts else cell
        return self._cost_of(cell, by_road)

    def joining_road(self, cell: Cell) -> float | None:
        """A road is cheap only along it. This is what entering its hex from the side adds."""
        along, across = self.cost_of_cell(cell), self.cost_of_cell(cell, by_road=False)
        return across and along and across - along

    def harm(self, cell: Cell) -> float:
        """In movement points."""
        if cell not in self._harms:
            coins = self.loss(cell, "on_enter") + _RESTING_SHARE * self.loss(cell, "on_rest")
            self._harms[cell] = _DETOUR_PER_COIN * coins
        return self._harms[cell]

    def loss(self, cell: Cell, key: str) -> float:
        """What the walker would pay, in coins, to be spared the ground's "on_enter" or "on_rest"."""
        if self._walker is None or not cell.effects(self._rules, key):
            return 0
        hidden = [name for name, state in cell.state_rules(self._rules).items() if state.traps]
        hidden = [] if hidden and esper.has_component(self._walker, Explorer) else hidden
        seen = (effects for name, effects in cell.effects(self._rules, key) if name not in hidden)
        return max(0, -math.fsum(worth_of(effects, self._walker) for effects in seen))

    def _crossing(self, a: HexPos, b: HexPos) -> float | None:
        extra: float | None = 0
        if self._rules.road and (cell := self._cell_at(b)).road and not self._cell_at(a).road:
            extra = self.joining_road(cell)
        if extra is not None and self._rules.edge and (name := edge_between(a, b, self._cells)):
            edge = self._rules.edge[name]
            # A state that the walker has a cost for also opens the closed edges round its hex.
            across = edge.move_cost if edge.passable else self._least(self._cell_at(a).states + self._cell_at(b).states)
            return None if across is None else extra + across
        return extra

    def _least(self, words: Collection[str]) -> float | None:
        return min((table[word] for table in self.tables for word in words if word in table), default=None)


def step_cost(entity: int, pos: HexPos, came_from: HexPos | None = None) -> float | None:
    cost = StepCost.of(entity)
    return cost(pos) if came_from is None else cost.step(came_from, pos)


def refill(entity: int) -> None:
    """Give it a turn's movement, and its action back."""
    mover = esper.component_for_entity(entity, Mover)
    mover.points, mover.rested = max(0, stat(entity, "movement", mover.speed) + mover.carried), True
    mover.carried = 0
    for each in (entity, *members(entity)):
        esper.try_remove_component(each, Spent)


def can_enter(entity: int, pos: HexPos, taken: Container[HexPos] | None = None) -> bool:
    """Whether an actor may stand on a hex: the ground is open to it, and no other living actor is there.

    Every way of moving asks this. A preview passes the hexes that it supposes to be `taken` by the other actors.
    """
    is_taken = is_occupied(pos, but=entity) if taken is None else pos in taken
    return not is_taken and step_cost(entity, pos) is not None


def nearest_free_hex(
    entity: int,
    pos: HexPos,
    allowed: Callable[[HexPos], object],
    taken: Container[HexPos] | None = None,
    cells: Cells | None = None,
) -> HexPos | None:
    """The nearest allowed hex that an actor can enter. One beyond an impassable edge comes last.

    A preview passes the hexes that it supposes to be `taken`, and the `cells` that it supposes to have changed.
    """
    ground = StepCost(StepCost.of(entity).tables, entity, cells)

    def is_free(near: HexPos) -> bool:
        return not is_occupied(near, but=entity) if taken is None else near not in taken

    def has_no_barrier(a: HexPos, b: HexPos) -> bool:
        edge = edge_between(a, b, cells or {})
        return edge is None or rules().edge[edge].passable

    for can_cross in (has_no_barrier, None):
        for near in islice(flood(pos, in_world, can_cross), _MAX_SEARCHED):
            if allowed(near) and is_free(near) and ground(near) is not None:
                return near
    return None


def moves_of(entity: int) -> dict[HexPos, float]:
    """The tiles that its points pay the way to, round other actors, each with its cost."""
    ground = StepCost.of(entity)
    taken = actors_at()

    def cost(pos: HexPos) -> float | None:
        return ground(pos) if tile_at(pos) and pos not in taken else None

    return reachable(position_of(entity), esper.component_for_entity(entity, Mover).points, cost, ground.crossing)


def move_to(entity: int, pos: HexPos, cost: float = 0, *, arrived: bool = False) -> bool:
    """Move it, and take the cost from its points. If another actor stands there, nothing happens, and it returns False.

    The ground is not tested, so a game can have costs of its own. Ask `can_enter` for that.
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
