"""What a player can work out: the ways of the party and of the Blight over known land, with a guess at the rest."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from itertools import pairwise, product

import numpy as np

from components import Fog, HexPos
from components.expedition import BlightRule
from components.expedition.run_state import Blight
from components.grid import DIRECTIONS
from components.world.cell import Cell
from systems import is_known, resource, rules, set_resource, try_resource
from systems.actors import StepCost
from systems.actors.cost_fields import (
    NEVER,
    UNIT,
    Field,
    box_around,
    crossings_in,
    downhill,
    in_units,
    spread,
    spread_from,
)
from systems.core.mail import Mail
from systems.core.pondering import pondered
from systems.core.registries import PlayRules
from systems.core.tiles import adjusted_cost
from systems.expedition.beacons import unlit_beacons
from systems.expedition.blight import blight_cost, blight_sources, dread_of_blight
from systems.expedition.party import here, the_party
from systems.land.board import Area
from systems.land.tile_board import board, columns_of

# What an unknown hex is taken to cost the party, and the Blight.
UNKNOWN_STEP, _UNKNOWN_CREEP = 1.65, 1.0
_MARGIN = 9
# The party's way is worked out afresh only so far round it. Beyond that, a planting changes nothing.
_NEAR = 9
# A way keeps off what the Blight would have taken by the time that the party came there, at this speed.
_HEXES_A_DAY = 2.2
Cells = Mapping[HexPos, Cell]


class Outlook:
    """A block round the party, the unlit beacons and the Blight's sources. Its unknown hexes have no words."""

    def __init__(self, basis: object, ground: StepCost) -> None:
        self.basis, self.ground, self.start, self.goals = basis, ground, here(), unlit_beacons()
        self.corner, shape = box_around([self.start, *self.goals, *blight_sources()], _MARGIN)
        whole, (qs, rs) = board().read(self.corner, shape), columns_of(_known_near(self.corner, shape))
        qs, rs = qs - self.corner.q, rs - self.corner.r
        inside = (qs >= 0) & (qs < shape[0]) & (rs >= 0) & (rs < shape[1])
        self.known = np.zeros(shape, bool)
        self.known[qs[inside], rs[inside]] = True
        self._beyond_world = whole.codes == 0
        self.land = Area(whole.seed, whole.legend, self.corner, whole.codes * self.known, whole.climate)
        q, r = self.start - self.corner
        self._near = np.s_[q - _NEAR : q + _NEAR + 1, r - _NEAR : r + _NEAR + 1]
        self._inside = np.s_[q - _NEAR + 1 : q + _NEAR, r - _NEAR + 1 : r + _NEAR]
        self._ways_to: dict[HexPos, Field] = {}

    def at(self, field: Field, pos: HexPos) -> float:
        """A field's value in movement points, or in hexes of plain ground."""
        return (field.item(*(pos - self.corner)) if self.land.holds(pos) else NEVER) / UNIT

    def with_cells(self, cells: Cells) -> Area:
        land, codes = self.land, self.land.codes.copy()
        for pos in filter(land.holds, cells):
            codes[pos - self.corner] = land.legend.code(cells[pos])
        return Area(land.seed, land.legend, self.corner, codes, land.climate)

    def step_of(self, cell: Cell, pos: HexPos | None = None) -> int:
        if not cell.terrain:
            return round(UNKNOWN_STEP * UNIT)
        cost = self.ground.of_cell(cell)
        cost = adjusted_cost(pos, cost) if pos else cost
        return in_units(cost and cost + self.ground.harm(cell))

    def creep_of(self, cell: Cell, pos: HexPos | None = None) -> int:
        return in_units(blight_cost(cell) if cell.terrain else _UNKNOWN_CREEP)

    @cached_property
    def steps(self) -> Field:
        """What each hex costs the party, with its harm and the Blight's."""
        steps = self._values(self.step_of)
        for pos in self.land.hexes(self.known) if resource(PlayRules).costs else ():
            steps[pos - self.corner] = self.step_of(self.land.legend.cells[self.land.codes[pos - self.corner]], pos)
        blight = resource(Blight)
        qs, rs = (along - at for along, at in zip(self.land.coordinates, self.start, strict=True))
        days = np.maximum(0, (abs(qs) + abs(rs) + abs(qs + rs)) / 2 / _HEXES_A_DAY + 1 - blight.wait)
        steps += (self.blight <= blight.level + days * blight.pace) * np.int32(dread_of_blight() * UNIT)
        return np.minimum(steps, NEVER)

    @cached_property
    def creeps(self) -> Field:
        """What each hex costs the Blight."""
        return self._values(self.creep_of)

    @cached_property
    def crossings(self) -> Field | None:
        return self._crossings_in(self.land)

    @cached_property
    def from_party(self) -> Field:
        return self.walk_over({})

    @cached_property
    def blight(self) -> Field:
        return self.blight_over({})

    def walk_over(self, cells: Cells) -> Field:
        """The cost of the party's best way to each hex near it, if these hexes were so."""
        differs = rules().edge or any(cell.road for cell in cells.values())
        crossings = self._crossings_in(self.with_cells(cells)) if cells and differs else self.crossings
        near, walk = self._near, np.full(self.known.shape, NEVER, np.int32)
        walk[self.start - self.corner] = 0
        steps = self._patched(self.steps, cells, self.step_of)[near]
        walk[near] = spread(walk[near], steps, crossings=None if crossings is None else crossings[:, *near])
        return walk

    def exit_towards(self, goal: HexPos, walk: Field) -> tuple[HexPos, float]:
        """Where the best way to `goal` leaves the hexes that a `walk_over` covers, and what all of that way costs."""
        if max(map(abs, goal - self.start)) <= _NEAR:
            return goal, self.at(walk, goal)
        whole = walk.astype(np.int64) + self.way_to(goal) - self.steps + self.steps[goal - self.corner]
        whole[walk >= NEVER] = whole[self._inside] = NEVER
        q, r = np.unravel_index(whole.argmin(), whole.shape)
        return self.corner + HexPos(int(q), int(r)), min(NEVER, whole.item(q, r)) / UNIT

    def blight_over(self, cells: Cells) -> Field:
        """When the Blight comes to each hex, if these hexes were so."""
        return spread(self._held, self._patched(self.creeps, cells, self.creep_of), self._soonest)

    def blight_without(self, root: HexPos) -> Field:
        """When it would come if this root were torn out."""
        setback = rules().table(BlightRule).root_setback * resource(Blight).pace
        sources = np.full(self.known.shape, NEVER, np.int32)
        for pos, level in blight_sources().items():
            sources[pos - self.corner] = min(NEVER, level + setback * (pos == root))
        return np.maximum(self.blight, spread(sources, self.creeps))

    def way_to(self, goal: HexPos) -> Field:
        """For each hex, the cost from entering it to reaching `goal`."""
        if goal not in self._ways_to:
            steps = self.steps.copy()
            steps[self.start - self.corner] = UNIT
            self._ways_to[goal] = spread_from(goal, self.corner, steps, crossings=self._leavings)
        return self._ways_to[goal]

    def route(self, way: Field) -> list[HexPos]:
        """From the party to the goal of a `way_to`, both included."""
        return list(downhill(way, self.corner, self.start, self._leavings))

    def movement_to(self, goal: HexPos) -> float:
        """What its best way there costs to walk, without what it gives up to keep out of harm."""
        way = self.way_to(goal)
        if way[self.start - self.corner] >= NEVER:
            return NEVER / UNIT
        steps = (self.ground.step(a, b) if is_known(b) else None for a, b in pairwise(self.route(way)))
        return sum(step or UNKNOWN_STEP for step in steps)

    def route_back(self, walk: Field, goal: HexPos) -> list[HexPos]:
        """From `goal` back to the party, down a `walk_over`."""
        return list(downhill(walk, self.corner, goal, self.crossings))

    def blight_route(self, goal: HexPos) -> list[HexPos]:
        """From `goal` back to where the Blight would come from."""
        return list(downhill(self.blight, self.corner, goal))

    @cached_property
    def _leavings(self) -> Field | None:
        """A way is spread from its goal, so each crossing is turned round: it is what leaving by that side adds."""
        if (crossings := self.crossings) is None:
            return None
        return np.stack([self.land.toward(crossings[(side + 3) % 6], step) for side, step in enumerate(DIRECTIONS)])

    @cached_property
    def _held(self) -> Field:
        """Where the Blight is seen to be, and its sources."""
        blight, held = resource(Blight), np.full(self.known.shape, NEVER, np.int32)
        q, r = (np.argwhere(blight.arrival <= blight.level) + (blight.corner - self.corner)).T
        inside = (q >= 0) & (q < held.shape[0]) & (r >= 0) & (r < held.shape[1])
        held[q[inside], r[inside]] = blight.level
        held[~self.known] = NEVER
        for pos, level in blight_sources().items():
            held[pos - self.corner] = min(held[pos - self.corner], level)
        return held

    @cached_property
    def _soonest(self) -> Field:
        """Known land that is still free cannot fall before tonight."""
        soonest: Field = np.where(self.known & (self._held == NEVER), resource(Blight).level + 1, 0).astype(np.int32)
        return soonest

    def _values(self, of: Callable[[Cell], int]) -> Field:
        values: Field = self.land.values(of, np.int32)
        values[self._beyond_world] = NEVER
        return values

    def _patched(self, costs: Field, cells: Cells, of: Callable[[Cell, HexPos], int]) -> Field:
        costs = costs.copy()
        for pos in filter(self.land.holds, cells):
            # What the Blight adds to a hex's cost stays.
            was = of(self.land.legend.cells[self.land.codes[pos - self.corner]], pos)
            costs[pos - self.corner] = min(NEVER, of(cells[pos], pos) + max(0, int(costs[pos - self.corner]) - was))
        return costs

    def _crossings_in(self, land: Area) -> Field | None:
        crossings = crossings_in(land, self.ground) if self.ground.crossing else None
        return crossings if crossings is not None and crossings.any() else None


def _known_near(corner: HexPos, shape: tuple[int, int]) -> Collection[HexPos]:
    """At least those in the block. It goes through the known hexes or the block's, whichever are fewer."""
    known = resource(Fog).known
    block = product(*(range(first, first + side) for first, side in zip(corner, shape, strict=True)))
    return known if len(known) < shape[0] * shape[1] else known.intersection(block)


@pondered
def outlook() -> Outlook:
    """As things stand. It is kept until they change."""
    ground, land, blight = StepCost.of(the_party()), board(), resource(Blight)
    changing: Sequence[object] = (here(), unlit_beacons(), blight_sources(), blight.level, len(resource(Fog).known))
    basis = (land, land.version, ground.tables, *changing, resource(PlayRules).costs and resource(Mail).deliveries)
    kept = try_resource(Outlook)
    if kept is None or kept.basis != basis:
        set_resource(kept := Outlook(basis, ground))
    return kept
