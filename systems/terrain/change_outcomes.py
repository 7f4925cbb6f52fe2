"""What a change makes of a cell. Each function takes arrays of codes, and works once for each kind among them."""

from collections.abc import Callable
from functools import partial

import numpy as np

from components.cell import Cell
from components.rules import ChangeRule
from systems.terrain.block import Floats
from systems.terrain.board import Codes, Legend

# A field's value at each of the hexes in question.
Climate = Callable[[str], Floats]
NEVER = 2**62


def changed(legend: Legend, rule: ChangeRule, codes: Codes, climate: Climate, turn: int) -> Codes:
    rules, lasts = legend.rules, rule.lasts
    if isinstance(lasts, str):
        # Like a change that brought it, its end is seen when the first turn after the period ends.
        lasts = rules.period[lasts].turns_to_end(turn) if lasts in rules.period else 1
    until = lasts and turn + lasts

    def with_states(cell: Cell) -> Cell:
        for state, held in ((rule.clear, False), (rule.set, True)):
            if state and (state in cell.states) != held:
                own = rules.state[state].lasts if held else None
                cell = cell.flipped(state, until) if until else cell.with_state(state, held, own and turn + own)
        return cell

    codes = legend.mapped(codes, with_states) if rule.set or rule.clear else codes
    return _with_terrain(legend, codes, rule.to, climate, until)


def due_turns(legend: Legend) -> np.ndarray:
    """For each code, the turn at whose end its first timer runs out."""

    def due(cell: Cell) -> int:
        return min((turn for _, turn in (*cell.timers, *cell.reverts) if cell.grown), default=NEVER)

    return legend.table("due", due, np.int64)


def timed_out(legend: Legend, codes: Codes, climate: Climate, turn: int) -> Codes:
    """What is left once all that ends with this turn is over."""
    if not (due_turns(legend)[codes] <= turn).any():
        return codes

    def ended(cell: Cell) -> Cell:
        states = set(cell.states)
        for state in (state for state, until in cell.timers if until <= turn):
            states ^= {state}
        return cell._replace(
            terrain=[cell.terrain, *(terrain for terrain, until in cell.reverts if until <= turn)][-1],
            reverts=tuple(step for step in cell.reverts if step[1] > turn),
            states=tuple(sorted(states)),
            timers=tuple(timer for timer in cell.timers if timer[1] > turn),
        )

    after = legend.mapped(codes, ended)
    for state, rule in legend.rules.state.items():
        if rule.leaves:
            had = legend.table(("state", state, None), lambda cell: state in cell.states)  # noqa: B023 - used at once
            gone = had[codes] & ~had[after]
            after = np.where(gone, _with_terrain(legend, after, rule.leaves, climate, None), after)
    return after


def with_ground_of(legend: Legend, codes: Codes, others: Codes) -> Codes:
    """The states of each of `codes`, on the terrain of each of `others`."""
    pairs = ((legend.cells[code], legend.cells[other]) for code, other in zip(codes, others, strict=True))
    cells = (cell._replace(terrain=other.terrain, reverts=other.reverts) for cell, other in pairs)
    return np.array(list(map(legend.code, cells)), np.intp)


def _with_terrain(
    legend: Legend, codes: Codes, to: str | list[str] | None, climate: Climate, until: int | None
) -> Codes:
    rules = legend.rules
    if not (terrains := rules.outcome_terrains(to)):
        return codes
    named = (each for name in ([to] if isinstance(to, str) else to or ()) for each in rules.terrains_named(name))
    first = next(each for each in named if each in terrains)
    picks = np.full(len(codes), terrains.index(first))
    for place, terrain in reversed(list(enumerate(terrains))) if len(terrains) > 1 else ():
        fits = np.ones(len(codes), bool)
        for name, (low, high) in rules.terrain[terrain].where.items():
            fits &= (climate(name) >= low) & (climate(name) <= high)
        picks[fits] = place

    after = codes.copy()
    for place in np.flatnonzero(np.bincount(picks)).tolist():
        after[picks == place] = legend.mapped(
            codes[picks == place], partial(Cell.with_terrain, terrain=terrains[place], until=until)
        )
    return after
