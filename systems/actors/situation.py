"""What a move needs to know about the game. A preview asks the same questions about a game that is yet to come."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import esper

from components import Health, HexPos, PlaceTest
from components.actors import Effect
from components.cell import Cell, Cells
from components.grid.sight import has_clear_line
from systems import is_known, rules, suits_at
from systems.actors.modifiers import stat
from systems.actors.movement import StepCost
from systems.actors.vision import sight_blockers
from systems.terrain.queries import cell_at


class Exit(NamedTuple):
    """A step to a neighbour. `harm` is the movement that the walker would give to be spared what the ground does."""

    pos: HexPos
    cost: float
    harm: float


class LandView:
    """The game's land, with `cells` in place of some hexes. It caches its answers, so make one for each question."""

    def __init__(self, cells: Cells | None = None, before: "LandView | None" = None) -> None:
        self.cells = cells or {}
        # The view that this one was changed from answers for the hexes that the change is not near.
        self._before = before
        changed = [pos for pos, cell in self.cells.items() if before and before.cells.get(pos) != cell]
        self._near_change = {near for pos in changed for near in (pos, *pos.neighbors())}
        self._read = dict(self.cells)
        self._clear_lines: dict[tuple[HexPos, HexPos], bool] = {}
        self._suits: dict[tuple[int, HexPos], bool] = {}
        # The tables of `costs` of those actors that have lost one.
        self._cost_tables: dict[int, Sequence[Mapping[str, float]]] = before._cost_tables if before else {}
        self._step_costs: dict[int, StepCost] = {}
        self._exits: dict[tuple[int, HexPos], list[Exit]] = {}

    def changed(self, cells: Cells) -> "LandView":
        return LandView({**self.cells, **cells}, self)

    def without_costs(self, entity: int, lost: Mapping[str, float]) -> "LandView":
        """The same land for an actor that has lost a table of `costs`, as a party does when its climber falls."""
        tables = list(self.step_cost(entity).tables)
        tables.remove(lost)
        view = LandView(self.cells)
        view._cost_tables = {**self._cost_tables, entity: tables}
        return view

    def cell_at(self, pos: HexPos) -> Cell:
        if pos not in self._read:
            self._read[pos] = self._before.cell_at(pos) if self._before else cell_at(pos)
        return self._read[pos]

    def in_line_of_sight(self, a: HexPos, b: HexPos) -> bool:
        if (a, b) not in self._clear_lines:
            self._clear_lines[a, b] = has_clear_line(a, b, *sight_blockers(self.cells))
        return self._clear_lines[a, b]

    def suits(self, test: PlaceTest, pos: HexPos) -> bool:
        key = (id(test), pos)
        if key not in self._suits:
            self._suits[key] = suits_at(test, pos, self.cells)
        return self._suits[key]

    def step_cost(self, entity: int) -> StepCost:
        if entity not in self._step_costs:
            tables = self._cost_tables.get(entity) or StepCost.of(entity).tables
            self._step_costs[entity] = StepCost(tables, entity, self.cells)
        return self._step_costs[entity]

    def exits(self, entity: int, pos: HexPos) -> list[Exit]:
        """The steps onto known land that an actor could take from a hex, if nobody stood in its way."""
        if self._before and pos not in self._near_change:
            return self._before.exits(entity, pos)
        if (entity, pos) not in self._exits:
            ground = self.step_cost(entity)
            costs = {near: ground.step(pos, near) for near in pos.neighbors() if is_known(near)}
            self._exits[entity, pos] = [
                Exit(near, cost, ground.harm(self.cell_at(near))) for near, cost in costs.items() if cost
            ]
        return self._exits[entity, pos]

    def is_trap(self, pos: HexPos) -> bool:
        return any(state.traps for state in self.cell_at(pos).state_rules(rules()).values())


class ActionContext:
    """Answers for the game as it stands. To preview several moves in a row, subclass it and pass it to `attempt`."""

    def __init__(self) -> None:
        self.land = LandView()

    def stat(self, entity: int, name: str, base: float, at: HexPos) -> float:
        return stat(entity, name, base, at)

    def health_of(self, entity: int) -> Health | None:
        return esper.try_component(entity, Health)

    def why_in_vain(self, effect: Effect, target: int) -> str | None:
        return effect.in_vain(target)
