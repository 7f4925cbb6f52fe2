"""What a planting or a fire would come to. The preview shows these figures, and the careful bot goes by them."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from components import HexPos, Turn
from components.expedition import Beacon, SeedRule
from components.expedition.run_state import BURNING, Blight
from components.world.cell import NOTHING, Cell
from systems import is_known, resource, rules, suits
from systems.actors.cost_fields import UNIT, Field, box_around
from systems.core.tiles import cell_at, supposing
from systems.expedition.days import usual_movement
from systems.expedition.outlook import Cells, Outlook, outlook
from systems.expedition.rites import rite_is_met, rite_of
from systems.expedition.seeds.hand import sown
from systems.expedition.seeds.planting import Sowing
from systems.land.board import Area
from systems.land.changes import TIMED_OUT, fired, rules_in_force, winners
from systems.land.tile_board import board

# A state, such as fire, is judged by what it has done after so many nights.
NIGHTS = 5
# A way that costs more than this counts as none.
_FAR = 999


class Span(NamedTuple):
    """A change in days, with the worst and the best of luck. More is better for the party."""

    worst: float
    best: float


@dataclass(frozen=True)
class Prospect:
    """`cells` has all that each hex may become. `most` is the land if every toss passes, before it answers."""

    cells: Mapping[HexPos, Collection[Cell]]
    most: Cells

    def way_to(self, goal: HexPos) -> Span:
        """The days saved on the walk there."""
        view = outlook()
        now, least, most = (min(view.exit_towards(goal, walk)[1], _FAR) for walk in (view.from_party, *self._walks))
        return Span((now - most) / usual_movement(), (now - least) / usual_movement())

    def clocks(self) -> dict[HexPos, Span]:
        """The days by which the Blight comes later to each unlit beacon."""
        view = outlook()
        fields = (view.blight, *self._extremes(view.creep_of, view.blight_over, view.blight))
        now, least, most = ([min(view.at(each, pos), _FAR) for pos in view.goals] for each in fields)
        days = ((np.subtract(costs, now) * UNIT / resource(Blight).pace).tolist() for costs in (least, most))
        return dict(zip(view.goals, map(Span, *days), strict=True))

    def answers(self) -> dict[str, list[HexPos]]:
        """Each change of the land that would come to suit some known hexes, with those."""
        changes = {name: rule for name, rule in rules().change.items() if rule.chance and not rule.at_birth}
        margin = 2 * max([0, *(rule.furthest for rule in changes.values())])
        before, after = (_window(outlook(), self.most, cells, margin) for cells in ({}, self.most))
        found = {name: suits(rule, after, after.tiles) & ~suits(rule, before) for name, rule in changes.items()}
        return {name: after.hexes(where) for name, where in found.items() if where.any()}

    @cached_property
    def _walks(self) -> list[Field]:
        view = outlook()
        return self._extremes(view.step_of, view.walk_over, view.from_party)

    def _extremes(
        self, cost: Callable[[Cell, HexPos], int], spread: Callable[[Cells], Field], now: Field
    ) -> list[Field]:
        """Costs only add up, so the cheapest cell on every hex is the one extreme, and the dearest the other."""
        costs = {pos: {cost(cell, pos): cell for cell in cells} for pos, cells in self.cells.items()}
        least, most = ({pos: cells[pick(cells)] for pos, cells in costs.items()} for pick in (min, max))
        if all(cells.keys() == {cost(_as_known(pos), pos)} for pos, cells in costs.items()) and not rules().edge:
            return [now, now]
        return [cheapest := spread(least), cheapest if least == most else spread(most)]


def of_planting(sowing: Sowing) -> Prospect:
    prospect = as_planted(sowing)
    if not rules().entries(SeedRule)[sowing.seed].set:
        return prospect
    sure = {pos: cell for pos, cell in prospect.most.items() if sowing.odds.get(pos) == 1}
    return _after_some_nights(prospect.most, sure)


def as_planted(sowing: Sowing) -> Prospect:
    """Before the land has answered."""
    terrains = sowing.palette or (None,)
    cells: dict[HexPos, list[Cell]] = {}
    for pos, chance in (sowing.odds | dict.fromkeys(sowing.beyond, 0.0)).items():
        if is_known(pos):
            cells[pos] = [sown(sowing.seed, cell_at(pos), terrains[0]), *[cell_at(pos)] * (chance < 1)]
        elif sowing.palette:
            cells[pos] = [sown(sowing.seed, NOTHING, terrain) for terrain in terrains[: 1 if chance == 1 else None]]
    return Prospect(cells, {pos: options[0] for pos, options in cells.items()})


def of_burning(pos: HexPos) -> Prospect:
    lasts = rules().state[BURNING].lasts
    lit = {pos: cell_at(pos).with_state(BURNING, True, lasts and resource(Turn).number + lasts - 1)}
    return _after_some_nights(lit, lit)


def odds_of_meeting(pos: HexPos, beacon: Beacon, sowing: Sowing, prospect: Prospect) -> float:
    """That a beacon's rite holds once this is planted."""
    reach, odds = rite.furthest if (rite := rite_of(beacon)) else 0, 0.0
    tosses = [near for near in sowing.tosses if near.distance(pos) <= reach and is_known(near)]
    unknown = {near: NOTHING for near in pos.spiral(reach) if not is_known(near)}
    # Only the tosses that change what the rite asks about can matter.
    asked = {*rite.words_named} if rite else set()
    tosses = [near for near in tosses if asked & (cell_at(near).words(rules()) ^ prospect.most[near].words(rules()))]
    for passes in product((True, False), repeat=len(tosses)):
        failed = [near for near, passed in zip(tosses, passes, strict=True) if not passed]
        with supposing(unknown | {near: cell for near, cell in prospect.most.items() if near not in failed}):
            chance = math.prod(1 - sowing.odds[near] if near in failed else sowing.odds[near] for near in tosses)
            odds += chance * rite_is_met(pos, beacon)
    return round(odds, 9)


def _as_known(pos: HexPos) -> Cell:
    return cell_at(pos) if is_known(pos) else NOTHING


def _after_some_nights(most: Cells, least: Cells) -> Prospect:
    if not most:
        return Prospect({}, {})
    untouched = _aged(most, {})
    outcomes = [_aged(most, cells) for cells in ([most] if most == least else [most, least])]
    differs = np.logical_or.reduce([land.codes != untouched.codes for land in outcomes])
    cells = {
        pos: [land.legend.cells[land.codes[pos - land.corner]] for land in outcomes] for pos in untouched.hexes(differs)
    }
    return Prospect(cells, most)


def _aged(around: Collection[HexPos], cells: Cells) -> Area:
    land = _window(outlook(), around, cells, NIGHTS + 1)
    inner = np.pad(np.ones((land.shape[0] - 2, land.shape[1] - 2), bool), 1)
    for turn in range(resource(Turn).number, resource(Turn).number + NIGHTS):
        codes, present = land.codes.copy(), np.unique(land.codes)
        possible = (
            name
            for name, rule in rules_in_force(rules(), turn).items()
            if all(land.legend.matching(*words)[present].any() for words, _ in rule.words_needed)
        )
        names = (TIMED_OUT, *possible)
        for firing in winners([fired(name, land, land.tiles & inner, turn) for name in names]):
            codes[firing.qs - land.corner.q, firing.rs - land.corner.r] = firing.codes
        land = Area(land.seed, land.legend, land.corner, codes, land.climate)
    return land


def _window(view: Outlook, around: Collection[HexPos], cells: Cells, margin: int) -> Area:
    """The known land near some hexes, with these cells laid on it."""
    corner, shape = box_around(list(around) or [view.start], margin)
    whole, low = view.with_cells(cells), HexPos(*map(max, corner, view.corner))
    (left, bottom), (right, top) = low - view.corner, corner + HexPos(*shape) - view.corner
    codes = whole.codes[left:right, bottom:top]
    return Area(whole.seed, whole.legend, low, codes, board().read(low, codes.shape).climate)
