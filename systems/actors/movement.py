"""Moves actors, and works out what their steps cost on the real land or on a preview of changed land."""

import math
from collections.abc import Callable, Collection, Container, Mapping, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple, Self

import esper
from pydantic import Field

from components import HexPos, PlaceTest, Rules
from components.actors import Effect, Explorer, Moved, Mover, Spent
from components.cell import Cell, Cells
from components.grid import flood
from components.grid.paths import Crossing
from systems import cached, edge_between, emit, in_world, is_known, resource, rules, suits_at
from systems.actors.effects import signed, worth_of
from systems.actors.queries import faction_of, is_occupied, members, perks_of, stat
from systems.actors.vision import has_known_clear_line
from systems.core.registries import PlayRegistry
from systems.core.turns import has_reached_stage
from systems.terrain.tile_access import adjusted_cost, cell_at

# Pathfinding accepts a detour of this many movement points for each coin's worth of harm that the detour avoids.
_DETOUR_PER_COIN = 2
# Pathfinding assumes this chance that the walker ends a turn on any given hex, and suffers its `on_rest` effects.
_RESTING_CHANCE = 0.35
# A bot values this many movement points as highly as one turn.
_POINTS_WORTH_A_TURN = 5
_MAX_HEXES_SEARCHED = 5000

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
        # Each hex's contents are cached, because a path search asks about the hex from all six sides.
        self._cell_at = cache(lambda pos: changed_cells.get(pos) or cell_at(pos))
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
        hidden_traps = [name for name, state in cell.state_rules(self._rules).items() if state.traps]
        if hidden_traps and esper.has_component(self._walker, Explorer):
            hidden_traps = []
        known_effects = (effects for name, effects in cell.effects(self._rules, key) if name not in hidden_traps)
        worths = (worth_of(effects, self._walker, protections=self._protections) for effects in known_effects)
        return max(0, -math.fsum(worths))

    def _ground_cost(self, pos: HexPos) -> float | None:
        return adjusted_cost(pos, self.cost_of_cell(self._cell_at(pos)))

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

    `cells` maps each replaced hex to its new contents. `parent` is the view from which this view was derived. The
    parent's cached answers are reused for hexes that are not beside a replaced hex.
    """

    def __init__(self, cells: Cells | None = None, parent: "LandView | None" = None) -> None:
        self.cells = cells or {}
        """The hexes that differ from the real land, each with the `Cell` that replaces it."""
        self._parent = parent
        # This holds, by actor, the movement cost tables that `without_costs` has put in place of the real ones.
        self._cost_tables: dict[int, Sequence[Mapping[str, float]]] = parent._cost_tables if parent else {}
        self._protections: dict[int, Collection[str]] = parent._protections if parent else {}
        self._cell_cache = dict(self.cells)
        self._sight_cache: dict[tuple[HexPos, HexPos, str | None], bool] = {}
        self._place_test_cache: dict[tuple[int, HexPos], bool] = {}
        self._step_cost_cache: dict[int, StepCost] = {}
        self._exit_cache: dict[tuple[int, HexPos], list[Exit]] = {}

    @cached_property
    def _near_change(self) -> set[HexPos]:
        """The hexes that differ from the parent's, and their neighbours."""
        old_cells = self._parent.cells if self._parent else {}
        changed_hexes = [pos for pos, cell in self.cells.items() if old_cells.get(pos) != cell]
        return {near for pos in changed_hexes for near in pos.spiral(1)}

    def with_cells(self, cells: Cells) -> "LandView":
        """Returns a new view of the land in which the hexes in `cells` are replaced too. This view is not changed."""
        return LandView({**self.cells, **cells}, self)

    def without_costs(self, entity: int, lost: Mapping[str, float]) -> "LandView":
        """Returns a view of the same land in which an actor has lost one of its tables of movement costs, `lost`.

        For example, a party loses the cheap mountain steps of its climber when the climber dies.
        """
        tables = list(self.step_cost(entity).tables)
        tables.remove(lost)
        view = self._without_caches()
        view._cost_tables[entity] = tables
        return view

    def with_protections(self, entity: int, protections: Collection[str]) -> "LandView":
        """Returns a view of the same land in which an actor has other protections (see `prevented_by`).

        For example, a soaked monster no longer goes round fire that has `unless = ["soaked"]`.
        """
        if not _has_ground_with_exceptions():
            return self
        view = self._without_caches()
        view._protections[entity] = protections
        return view

    def _without_caches(self) -> "LandView":
        view = LandView(self.cells)
        view._cost_tables = dict(self._cost_tables)
        view._protections = dict(self._protections)
        return view

    def cell_at(self, pos: HexPos) -> Cell:
        """Returns a hex's contents as a `Cell`: the replacement if this view has one, or else the real contents."""
        if pos not in self._cell_cache:
            self._cell_cache[pos] = self._parent.cell_at(pos) if self._parent else cell_at(pos)
        return self._cell_cache[pos]

    def in_line_of_sight(self, a: HexPos, b: HexPos, faction: str | None = None) -> bool:
        """Returns whether no hex or edge blocks sight between two hexes. Their distance does not matter.

        Between two known hexes, unknown land blocks sight, so that the answer gives none of that land away. If the
        factions have fogs of their own, name the `faction` that is looking.
        """
        if (a, b, faction) not in self._sight_cache:
            self._sight_cache[a, b, faction] = has_known_clear_line(a, b, self.cells, faction)
        return self._sight_cache[a, b, faction]

    def suits(self, test: PlaceTest, pos: HexPos) -> bool:
        """Returns whether a hex meets a `PlaceTest`'s conditions (`on`, `beside`, `near`...) in this view."""
        key = (id(test), pos)
        if key not in self._place_test_cache:
            self._place_test_cache[key] = suits_at(test, pos, self.cells)
        return self._place_test_cache[key]

    def step_cost(self, entity: int) -> StepCost:
        """Returns an actor's movement costs in this view."""
        if entity not in self._step_cost_cache:
            tables = self._cost_tables.get(entity) or StepCost.of(entity).tables
            self._step_cost_cache[entity] = StepCost(tables, entity, self.cells, self._protections.get(entity))
        return self._step_cost_cache[entity]

    def exits(self, entity: int, pos: HexPos) -> list[Exit]:
        """Returns the steps that an actor could take from a hex onto known land. Other actors are ignored."""
        if self._parent and pos not in self._near_change:
            return self._parent.exits(entity, pos)
        if (entity, pos) not in self._exit_cache:
            costs = self.step_cost(entity)
            exits = []
            faction = faction_of(entity)
            for neighbor in pos.neighbors():
                cost = costs.step(pos, neighbor) if is_known(neighbor, faction) else None
                if cost:
                    exits.append(Exit(neighbor, cost, costs.harm_penalty(self.cell_at(neighbor))))
            self._exit_cache[entity, pos] = exits
        return self._exit_cache[entity, pos]

    def is_trap(self, pos: HexPos) -> bool:
        """Returns whether a hex has a tile state with `traps = true`, which stops a push or a monster's walk."""
        return any(state.traps for state in self.cell_at(pos).state_rules(rules()).values())


@cached(Rules)
def _has_ground_with_exceptions() -> bool:
    """Returns whether any terrain or tile state uses `unless`. If none does, protections cannot change a route."""
    grounds = [*rules().terrain.values(), *rules().state.values()]
    return any(effects and effects.unless for ground in grounds for effects in (ground.on_enter, ground.on_rest))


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
