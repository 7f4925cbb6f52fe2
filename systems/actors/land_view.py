"""A view of the land in which some hexes are replaced, to preview a change."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from components import HexPos, PlaceTest, Rules
from components.cell import Cell, Cells
from systems import cached, is_known, rules, suits_at
from systems.actors.queries import faction_of
from systems.actors.step_costs import StepCost
from systems.actors.vision import has_known_clear_line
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
