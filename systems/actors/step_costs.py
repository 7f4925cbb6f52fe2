"""What an actor pays for a step, and how far it would walk to avoid harmful ground."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from typing import Self

import esper

from components import HexPos, Rules
from components.actors import Explorer, Mover
from components.cell import Cell, Cells
from components.grid.paths import Crossing
from systems import cached, edge_between, resource, rules
from systems.actors.effects import worth_of
from systems.actors.queries import perks_of
from systems.core.registries import PlayRegistry
from systems.terrain.tile_access import adjusted_cost, cell_at

# Pathfinding accepts a detour of this many movement points for each coin's worth of harm that the detour avoids.
_DETOUR_PER_COIN = 2
# Pathfinding assumes this chance that the walker ends a turn on any given hex, and suffers its `on_rest` effects.
_RESTING_CHANCE = 0.35

# A walker's tables of movement costs, turned into tuples such as (("wooded", 1),) so that they can be a cache key.
_HashableCostTables = tuple[tuple[tuple[str, float], ...], ...]


class StepCost:
    """The movement costs of one walking actor, in the form that `find_path` and `reachable` take.

        cost = StepCost.of(goat)
        path = find_path(start, goal, cost, cost.crossing)

    Calling the object with a hex returns the least that entering the hex costs, or None if the hex is impassable.
    `crossing` adds the part that depends on the direction of the step. `StepCost()` gives the plain costs, with no
    actor's discounts. The object caches the land, so make a new one for each search. For a single step, `step_cost` is
    simpler.

    `tables` are the walker's `costs` tables, each of which maps a terrain id, tag, site or state (such as "wooded") to
    the most that such a hex costs. `walker` is the entity whose `move_costs` apply, which `app.adjust_step` is told of,
    and for which the harm of ground such as fire is estimated. `cells` maps hexes to contents that replace the real
    ones, to preview a change to the land. `protections` replace the walker's real ones in the same way (see
    `prevented_by`).
    """

    def __init__(
        self,
        tables: Sequence[Mapping[str, float]] = (),
        walker: int | None = None,
        cells: Cells | None = None,
        protections: Collection[str] | None = None,
    ) -> None:
        self.tables = tables
        """The walker's tables of movement costs, such as `{"wooded": 1}`. The lowest cost that fits a hex is used."""
        self._walker = walker
        self._protections = protections
        self._rules = rules()
        mover = None if walker is None else esper.try_component(walker, Mover)
        own_costs = tuple(mover.move_costs.items()) if mover else ()
        self._cell_cost = _cell_cost_function(tuple(tuple(table.items()) for table in tables if table), own_costs)
        self._adjustments = [] if walker is None else resource(PlayRegistry).steps
        self._adjusted_steps: dict[HexPos, dict[HexPos, float]] = {}
        changed_cells = cells or {}
        self._changed_cells = changed_cells
        # Each hex's contents and cost are cached, because a path search asks about the hex from all six sides.
        self._cell_at = cache(lambda pos: changed_cells.get(pos) or cell_at(pos))
        self._ground_costs: dict[HexPos, float | None] = {}
        self._harm_by_cell: dict[Cell, float] = {}

    @classmethod
    def of(cls, entity: int, cells: Cells | None = None) -> Self:
        """Returns an actor's movement costs, including the discounts from its members, gear, traits and conditions."""
        perk_tables = [getattr(rule, "costs", {}) for _, rule in perks_of(entity)]
        return cls([esper.component_for_entity(entity, Mover).costs, *perk_tables], entity, cells)

    def __call__(self, pos: HexPos) -> float | None:
        """Returns the cost of entering a hex from its cheapest side, or None if the walker cannot enter the hex."""
        if self._adjustments:
            return min(self._adjusted_steps_into(pos).values(), default=None)
        return self._ground_cost(pos)

    @property
    def crossing(self) -> Crossing | None:
        """A function `(a, b)` that returns what a step costs extra for crossing an edge or for getting onto a road.

        The function returns None for an impassable edge, such as a cliff. The property is None if the rules have no
        edges or roads, and nothing was given to `app.adjust_step`.
        """
        if self._adjustments:
            return self._cost_above_cheapest_step
        return self._crossing_cost if self._rules.edge or self._rules.road else None

    def step(self, a: HexPos, b: HexPos) -> float | None:
        """Returns the whole cost of a step from `a` to its neighbour `b`, or None if the step is impossible."""
        entering = self._ground_cost(b)
        crossing = self._crossing_cost(a, b)
        if entering is None or crossing is None:
            return None
        cost: float | None = entering + crossing
        for adjust in self._adjustments:
            if cost is not None and self._walker is not None:
                cost = adjust(self._walker, a, b, cost)
        return None if cost is None else max(1, cost)

    def wary(self, pos: HexPos) -> float | None:
        """Returns the cost of entering a hex plus a penalty for harmful ground, or None if the hex is impassable.

        Search with it to find a route that goes round harm: `find_path(start, goal, cost.wary, cost.crossing)`.
        """
        cost = self(pos)
        return cost + self.harm_penalty(self._cell_at(pos)) if cost else cost

    def cost_of_cell(self, cell: Cell, by_road: bool = True) -> float | None:
        """Returns the cost of entering a hex that holds this `Cell`, or None if it is impassable.

        A `Cell` does not say which hex it is on, so `app.adjust_cost` and `app.adjust_step` are not applied. With
        `by_road=False`, the cell's road is ignored.
        """
        if cell.timers or cell.reverts:
            # A cell's countdowns to future terrain changes do not affect its cost. Dropping them lets more cells share
            # one entry of the cache.
            cell = cell._replace(timers=(), reverts=())
        return self._cell_cost(cell, by_road)

    def harm_penalty(self, cell: Cell) -> float:
        """Returns how many extra movement points the walker would spend to go round a hex's harm, such as fire."""
        if cell not in self._harm_by_cell:
            coins = self.expected_loss(cell, "on_enter") + _RESTING_CHANCE * self.expected_loss(cell, "on_rest")
            self._harm_by_cell[cell] = _DETOUR_PER_COIN * coins
        return self._harm_by_cell[cell]

    def expected_loss(self, cell: Cell, key: str) -> float:
        """Returns the harm, valued in coins, that the walker expects from a hex's effects, or 0 if they do no harm.

        `key` is "on_enter" for the effects of entering the hex, or "on_rest" for those of ending a turn there. Traps
        count only for the player's own actors, which have `Explorer`, since other actors do not know of them.
        """
        if self._walker is None or not cell.effects(self._rules, key):
            return 0
        knows_traps = esper.has_component(self._walker, Explorer)
        states = cell.state_rules(self._rules)
        hidden_traps = [name for name, state in states.items() if state.traps and not knows_traps]
        known_effects = (effects for name, effects in cell.effects(self._rules, key) if name not in hidden_traps)
        worths = (worth_of(effects, self._walker, protections=self._protections) for effects in known_effects)
        return max(0, -math.fsum(worths))

    def _ground_cost(self, pos: HexPos) -> float | None:
        if pos not in self._ground_costs:
            self._ground_costs[pos] = adjusted_cost(pos, self.cost_of_cell(self._cell_at(pos)))
        return self._ground_costs[pos]

    def _adjusted_steps_into(self, pos: HexPos) -> dict[HexPos, float]:
        """Returns the whole cost of each possible step onto a hex, keyed by the neighbour on which the step starts."""
        if pos not in self._adjusted_steps:
            costs = {neighbor: self.step(neighbor, pos) for neighbor in pos.neighbors()}
            self._adjusted_steps[pos] = {neighbor: cost for neighbor, cost in costs.items() if cost is not None}
        return self._adjusted_steps[pos]

    def _cost_above_cheapest_step(self, a: HexPos, b: HexPos) -> float | None:
        """Returns how much dearer the step from `a` is than the cheapest step onto `b`.

        Searches need an extra cost of 0 or more, whereas an adjustment may make a step cheaper than its ground.
        """
        costs = self._adjusted_steps_into(b)
        return costs[a] - min(costs.values()) if a in costs else None

    def _crossing_cost(self, a: HexPos, b: HexPos) -> float | None:
        """Returns a step's extra cost for crossing an edge or joining a road, or None if the step is impossible."""
        road_cost: float | None = 0
        if self._rules.road and self._cell_at(b).road and not self._cell_at(a).road:
            road_cost = self._cost_of_joining_road(self._cell_at(b))
        if road_cost is None or not self._rules.edge:
            return road_cost
        edge_id = edge_between(a, b, self._changed_cells)
        if not edge_id:
            return road_cost
        edge = self._rules.edge[edge_id]
        if edge.passable:
            return road_cost + edge.move_cost
        # The walker can still cross an impassable edge if the hex on either side has a tile state that the walker's
        # `costs` tables list. The crossing then costs what the table says.
        edge_cost = self._lowest_cost_for(self._cell_at(a).states + self._cell_at(b).states)
        return None if edge_cost is None else road_cost + edge_cost

    def _cost_of_joining_road(self, cell: Cell) -> float | None:
        """Returns the extra cost of stepping onto a road from the side. Only steps along a road get its discount."""
        along_road = self.cost_of_cell(cell)
        off_road = self.cost_of_cell(cell, by_road=False)
        if off_road is None or along_road is None:
            return None
        return off_road - along_road

    def _lowest_cost_for(self, words: Collection[str]) -> float | None:
        """Returns the lowest cost that the walker's tables give any of these tile states, or None if they list none."""
        return min((table[word] for table in self.tables for word in words if word in table), default=None)


@cached(Rules)
def _cell_cost_function(
    tables: _HashableCostTables, own_costs: tuple[tuple[str, float | None], ...]
) -> Callable[[Cell, bool], float | None]:
    """Returns a cached function for the cost of entering a cell. Walkers with equal tables share the one cache."""
    current_rules = rules()

    @cache
    def cell_cost(cell: Cell, by_road: bool) -> float | None:
        words = cell.words(current_rules)
        lowest_cost = min((cost for table in tables for word, cost in table if word in words), default=None)
        return cell.cost(current_rules, lowest_cost, by_road=by_road, own_costs=dict(own_costs))

    return cell_cost


def step_cost(entity: int, pos: HexPos, came_from: HexPos | None = None) -> float | None:
    """Returns the movement points that an actor pays to enter a hex, or None if the actor cannot enter the hex.

    The cost includes the terrain, tile states, rivers, the actor's `move_costs`, its discounts (from gear, for example)
    and every function given to `app.adjust_cost` or `app.adjust_step`. With `came_from`, the neighbouring hex that the
    step starts on, edges and roads count too. Without it, the result is the cost from the hex's cheapest side. For a
    path search, use `StepCost.of(entity)`.
    """
    cost = StepCost.of(entity)
    return cost(pos) if came_from is None else cost.step(came_from, pos)
