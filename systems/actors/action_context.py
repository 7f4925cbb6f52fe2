"""The questions that an action asks about the game. A preview answers them for a game state that does not exist yet."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import esper

from components import Health, HexPos, PlaceTest
from components.actors import Effect
from components.cell import Cell, Cells
from components.grid.sight import has_clear_line
from systems import is_known, rules, suits_at
from systems.actors.movement import StepCost
from systems.actors.queries import stat
from systems.actors.vision import sight_blockers
from systems.terrain.tile_access import cell_at


class Exit(NamedTuple):
    """A possible step to a neighbouring hex, as `LandView.exits` returns it."""

    pos: HexPos
    """The hex that the step leads to."""
    cost: float
    """The movement points that the step costs."""
    harm: float
    """The movement points that the walker would spend on a detour to avoid the harmful effects of that hex."""


class LandView:
    """A read-only view of the land, in which some hexes can be replaced to preview a change.

    `LandView()` shows the land as it is, and `with_cells` gives a view in which some hexes differ. A view caches its
    answers, so make a new one whenever the game may have changed.

    `cells` are the replaced hexes. `parent` is the view that this one was derived from, whose cached answers are
    reused for hexes away from the change.
    """

    def __init__(self, cells: Cells | None = None, parent: "LandView | None" = None) -> None:
        self.cells = cells or {}
        """The hexes that differ from the real land, each with the `Cell` that replaces it."""
        self._parent = parent
        changed_hexes = [pos for pos, cell in self.cells.items() if parent and parent.cells.get(pos) != cell]
        self._near_change = {near for pos in changed_hexes for near in (pos, *pos.neighbors())}
        # These `costs` tables replace the real ones of the actors that `without_costs` was called for.
        self._cost_tables: dict[int, Sequence[Mapping[str, float]]] = parent._cost_tables if parent else {}
        self._cell_cache = dict(self.cells)
        self._sight_cache: dict[tuple[HexPos, HexPos], bool] = {}
        self._place_test_cache: dict[tuple[int, HexPos], bool] = {}
        self._step_cost_cache: dict[int, StepCost] = {}
        self._exit_cache: dict[tuple[int, HexPos], list[Exit]] = {}

    def with_cells(self, cells: Cells) -> "LandView":
        """Returns a new view in which these hexes are replaced as well. This view stays as it is."""
        return LandView({**self.cells, **cells}, self)

    def without_costs(self, entity: int, lost: Mapping[str, float]) -> "LandView":
        """Returns a view of the same land in which an actor lacks the `costs` table `lost`.

        For example, a party loses the cheap mountain steps of its climber when the climber dies.
        """
        tables = list(self.step_cost(entity).tables)
        tables.remove(lost)
        view = LandView(self.cells)
        view._cost_tables = {**self._cost_tables, entity: tables}
        return view

    def cell_at(self, pos: HexPos) -> Cell:
        """Returns the `Cell` of a hex in this view."""
        if pos not in self._cell_cache:
            self._cell_cache[pos] = self._parent.cell_at(pos) if self._parent else cell_at(pos)
        return self._cell_cache[pos]

    def in_line_of_sight(self, a: HexPos, b: HexPos) -> bool:
        """Returns whether no hex or edge blocks sight between two hexes. Their distance does not matter."""
        if (a, b) not in self._sight_cache:
            self._sight_cache[a, b] = has_clear_line(a, b, *sight_blockers(self.cells))
        return self._sight_cache[a, b]

    def suits(self, test: PlaceTest, pos: HexPos) -> bool:
        """Returns whether a hex passes a `PlaceTest` in this view."""
        key = (id(test), pos)
        if key not in self._place_test_cache:
            self._place_test_cache[key] = suits_at(test, pos, self.cells)
        return self._place_test_cache[key]

    def step_cost(self, entity: int) -> StepCost:
        """Returns an actor's movement costs in this view."""
        if entity not in self._step_cost_cache:
            tables = self._cost_tables.get(entity) or StepCost.of(entity).tables
            self._step_cost_cache[entity] = StepCost(tables, entity, self.cells)
        return self._step_cost_cache[entity]

    def exits(self, entity: int, pos: HexPos) -> list[Exit]:
        """Returns the steps that an actor could take from a hex onto known land. Other actors are ignored."""
        if self._parent and pos not in self._near_change:
            return self._parent.exits(entity, pos)
        if (entity, pos) not in self._exit_cache:
            costs = self.step_cost(entity)
            exits = []
            for neighbor in filter(is_known, pos.neighbors()):
                cost = costs.step(pos, neighbor)
                if cost:
                    exits.append(Exit(neighbor, cost, costs.harm_penalty(self.cell_at(neighbor))))
            self._exit_cache[entity, pos] = exits
        return self._exit_cache[entity, pos]

    def is_trap(self, pos: HexPos) -> bool:
        """Returns whether a hex has a state with `traps = true`. A push or a monster's walk ends on such a hex."""
        return any(state.traps for state in self.cell_at(pos).state_rules(rules()).values())


class ActionContext:
    """The source of the land, stats and health that `attempt` and `uses_of` check an action against.

    This class answers for the game as it is now. To preview several actions in a row, write a subclass that answers
    for the state after the earlier actions, and pass an instance to `attempt`.
    """

    def __init__(self) -> None:
        self.land = LandView()
        """The land. To preview a change of the land, replace it with `land.with_cells(cells)`."""

    def stat(self, entity: int, name: str, base: float, at: HexPos) -> float:
        """Returns an entity's stat on the hex `at`, as the function `stat` does."""
        return stat(entity, name, base, at)

    def health_of(self, entity: int) -> Health | None:
        """Returns an entity's `Health`, or None if it has none."""
        return esper.try_component(entity, Health)

    def why_in_vain(self, effect: Effect, target: int) -> str | None:
        """Returns the reason why an effect would do nothing to a target, or None if it would do something."""
        return effect.in_vain(target)
