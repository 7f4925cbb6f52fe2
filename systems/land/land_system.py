"""Makes the land's changes happen to the game's tiles."""

from collections.abc import Iterable

import esper
import numpy as np

from components import HexPos, LandChanged, Notice, TileGrown, Turn
from components.cell import Cell
from components.features import Changed
from components.rules import ChangeRule
from systems import emit, in_stage, inbox, is_known, read_land, resource, rules, set_terrains
from systems.terrain.cell_grid import group_by_block
from systems.terrain.changes import ChangeBatch, active_change_rules, apply_change, evaluate_change, resolve_conflicts
from systems.terrain.editing import set_traces, traces_for_cell
from systems.terrain.forecast import coming_changes, protected_hexes
from systems.terrain.land import coordinate_arrays
from systems.terrain.queries import cell_at
from systems.terrain.tile_grid import read_land_with


class LandSystem(esper.Processor):
    """Reads the stage "land" and TileGrown. Writes tiles and LandChanged."""

    def process(self, dt: float) -> None:
        if not inbox(object):
            return
        turn = resource(Turn).number
        if in_stage("land"):
            firings = coming_changes()
            _apply(firings, turn)
            for firing in (firing for firing in firings if firing.rule):
                emit(event := LandChanged(firing.rule, tuple(firing.hexes)))
                if (text := rules().change[firing.rule].text) and any(map(is_known, event.hexes)):
                    emit(Notice(text))
        if grown := [event.pos for event in inbox(TileGrown)]:
            _apply(_missed_by(grown, turn - 1), turn - 1)


def outcome_now(rule: ChangeRule, pos: HexPos, cell: Cell) -> Cell | None:
    """What a change would make of this cell on this hex at once. None if it would leave it as it is, or close it."""
    land = read_land_with(pos, 0, {pos: cell})
    (code,) = apply_change(
        land.cell_palette, rule, land.codes[0], lambda name: land.climate[name][0], resource(Turn).number - 1
    )
    new = land.cell_palette.cells[code]
    return new if cell.grown and new != cell and new.passable(rules()) >= cell.passable(rules()) else None


def _missed_by(grown: list[HexPos], turn: int) -> list[ChangeBatch]:
    """A tile that grows in winter is born into it: it gets the changes that last as long as their period."""
    names = [name for name, rule in active_change_rules(rules(), turn).items() if isinstance(rule.lasts, str)]
    if not (turn and names):
        return []
    (qs, rs), firings = coordinate_arrays(grown), []
    for _, own in group_by_block(qs, rs):
        area = read_land([grown[place] for place in own], max(rules().change[name].furthest for name in names))
        new = np.zeros(area.shape, bool)
        new[qs[own] - area.corner.q, rs[own] - area.corner.r] = True
        firings += resolve_conflicts(
            [evaluate_change(name, area, new & area.tiles, turn, protected_hexes()) for name in names]
        )
    return firings


def _apply(firings: Iterable[ChangeBatch], turn: int) -> None:
    traces: dict[HexPos, tuple[object, ...]] = {}
    for firing in firings:
        for cell, hexes in firing.by_cell():
            # A passing change leaves a tile as wild as it was, so that the sandbox still regrows it.
            passing = {pos for pos in hexes if cell.reverts or (not firing.rule and cell_at(pos).reverts)}
            set_terrains([pos for pos in hexes if pos in passing], cell.terrain, by_growth=True)
            set_terrains([pos for pos in hexes if pos not in passing], cell.terrain)
            traces |= dict.fromkeys(hexes, (*traces_for_cell(cell), Changed(firing.rule, turn)))
    set_traces(traces)
