"""A bot's map: the tiles that it has seen, and a guess at the rest."""

import numpy as np

from components import Fog, HexPos, Turn
from components.grid import DIRECTIONS
from systems import resource, rules
from systems.actors import StepCost
from systems.actors.cost_fields import NEVER, UNIT, Field, box_around, crossing_grid, downhill, spread_from
from systems.core.tiles import cell_at
from systems.expedition.party import here, the_party
from systems.land.tile_board import board

_UNKNOWN_COST = 1.9
_MARGIN = 16


class KnownMap:
    """The goal is where the compass points: it gives direction and distance."""

    def __init__(self) -> None:
        self._basis: object = None
        self._charted: set[HexPos] = set()
        self._corner, self._costs = HexPos(0, 0), np.empty((0, 0), np.int32)
        self._field: Field = self._costs
        self._crossings: Field | None = None

    def update(self, goal: HexPos, extra: dict[HexPos, float] | None = None) -> None:
        """`extra` is added to some hexes' costs, for today only."""
        fog, ground = resource(Fog), StepCost.of(the_party())
        # Where rules change the land, yesterday's chart is out of date.
        changing = any(not rule.at_birth for rule in rules().change.values()) or any(
            rule.lasts for rule in rules().state.values()
        )
        basis = (goal, list(filter(None, ground.tables)), changing and resource(Turn))
        if basis != self._basis or not all(map(self._holds, (here() + step * 4 for step in HexPos(0, 0).ring(1)))):
            self._basis, self._charted = basis, set()
            self._corner, shape = box_around([here(), goal], _MARGIN)
            self._costs = np.full(shape, _UNKNOWN_COST * UNIT, np.int32)
        from_memory = bool(self._charted)
        for pos in filter(self._holds, (fog.known - self._charted) | set(here().spiral(1))):
            step = ground(pos) if pos in fog.known else None
            self._costs[pos - self._corner] = (
                NEVER if step is None else (min(step, 6) + ground.harm(cell_at(pos))) * UNIT
            )
        self._charted = set(fog.known)
        costs = self._costs.copy()
        for pos in filter(self._holds, extra or {}):
            costs[pos - self._corner] += round((extra or {})[pos] * UNIT)
        costs[here() - self._corner] = UNIT
        self._crossings = self._known_crossings(ground)
        self._field = spread_from(goal, self._corner, np.minimum(costs, NEVER), crossings=self._crossings)
        # Land can close after it was charted, as when a mod thaws the ice.
        if from_memory and None in map(ground, self.way()):
            self._basis = None
            self.update(goal, extra)

    def cost_from(self, pos: HexPos) -> float:
        return self._field.item(*(pos - self._corner)) / UNIT if self._holds(pos) else NEVER / UNIT

    def way(self) -> list[HexPos]:
        """The known part of the best way, without the party's own hex."""
        known, way = resource(Fog).known, []
        for pos in downhill(self._field, self._corner, here(), self._crossings):
            if pos not in known:
                break
            way.append(pos)
        return way[1:]

    def _known_crossings(self, ground: StepCost) -> Field | None:
        """The field is spread from the goal, so each is turned round: it is what leaving by that side adds."""
        corner, shape = self._corner - HexPos(1, 1), (self._costs.shape[0] + 2, self._costs.shape[1] + 2)
        if (crossings := crossing_grid(corner, shape, ground)) is None:
            return None
        land = board().read(corner, shape)
        known = land.tiles
        turned = np.stack([land.toward(crossings[(side + 3) % 6], step) for side, step in enumerate(DIRECTIONS)])
        seen: Field = turned * (known | land.around(known))
        return seen[:, 1:-1, 1:-1]

    def _holds(self, pos: HexPos) -> bool:
        across, up = self._costs.shape
        return bool(0 <= pos[0] - self._corner.q < across and 0 <= pos[1] - self._corner.r < up)
