"""What a change makes of a cell. Each function takes arrays of codes, and works once for each kind among them.
Works out a turn's changes from the land as it stands. The preview, play, `map` and `check` all ask here."""

from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from components import HexPos
from components.cell import Cell
from components.rules import ChangeRule, Rules
from systems.core.randomness import hex_rolls
from systems.terrain.cell_grid import BlockKey, CellGrid, CellPalette, Codes, HexBounds, LandSnapshot
from systems.terrain.land import Floats, Ints, Mask
from systems.terrain.places import suits

# A field's value at each of the hexes in question.
Climate = Callable[[str], Floats]
NEVER = 2**62


def apply_change(legend: CellPalette, rule: ChangeRule, codes: Codes, climate: Climate, turn: int) -> Codes:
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


def due_turns(legend: CellPalette) -> np.ndarray:
    """For each code, the turn at whose end its first timer runs out."""

    def due(cell: Cell) -> int:
        return min((turn for _, turn in (*cell.timers, *cell.reverts) if cell.grown), default=NEVER)

    return legend.table("due", due, np.int64)


def timed_out(legend: CellPalette, codes: Codes, climate: Climate, turn: int) -> Codes:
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


def with_ground_of(legend: CellPalette, codes: Codes, others: Codes) -> Codes:
    """The states of each of `codes`, on the terrain of each of `others`."""
    pairs = ((legend.cells[code], legend.cells[other]) for code, other in zip(codes, others, strict=True))
    cells = (cell._replace(terrain=other.terrain, reverts=other.reverts) for cell, other in pairs)
    return np.array(list(map(legend.code, cells)), np.intp)


def _with_terrain(
    legend: CellPalette, codes: Codes, to: str | list[str] | None, climate: Climate, until: int | None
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


# The rule of a change that is only some timer running out.
TIMED_OUT = ""
# Chunks are worked on in squares of up to so many a side: large enough for numpy, and small enough for the cache.
_SQUARE = 4
# Where chunks have no more than so many of a word each, only the hexes around those are worked on.
_FEW = 4
_NO_HEXES = np.empty(0, np.int64)


class ChangeBatch(NamedTuple):
    """The hexes that one rule changes, and the code that each gets. `cells` has the cell for each code."""

    rule: str
    qs: Ints
    rs: Ints
    codes: Codes
    cells: list[Cell]

    @property
    def hexes(self) -> list[HexPos]:
        return list(map(HexPos, self.qs.tolist(), self.rs.tolist()))

    def by_cell(self) -> Iterator[tuple[Cell, list[HexPos]]]:
        """In the order of their first hexes, since a code's number depends on what was read before."""
        groups: dict[int, list[HexPos]] = {}
        for code, pos in zip(self.codes.tolist(), self.hexes, strict=True):
            groups.setdefault(code, []).append(pos)
        return ((self.cells[code], hexes) for code, hexes in groups.items())

    def only(self, which: Mask | Codes) -> "ChangeBatch":
        return ChangeBatch(self.rule, self.qs[which], self.rs[which], self.codes[which], self.cells)


def in_period(rules: Rules, periods: Collection[str], turn: int) -> bool:
    return any(rules.period[name].holds(turn) for name in periods if name in rules.period)


def active_change_rules(rules: Rules, turn: int) -> dict[str, ChangeRule]:
    return {
        name: rule
        for name, rule in rules.change.items()
        if rule.chance and not rule.at_birth and (rule.during is None or in_period(rules, rule.during, turn))
    }


def compute_changes(board: CellGrid, turn: int, protected: Collection[HexPos] = ()) -> list[ChangeBatch]:
    """All that happens at the end of a turn. No hex is in two of them."""
    active = active_change_rules(board.cell_palette.rules, turn)
    margin = max([0, *(rule.furthest for rule in active.values())])

    @cache
    def read(box: HexBounds) -> tuple[LandSnapshot, Mask]:
        area, inner = (
            board.read(box.widened(margin).low, box.widened(margin).shape),
            np.zeros(box.widened(margin).shape, bool),
        )
        inner[margin : margin + box.shape[0], margin : margin + box.shape[1]] = True
        return area, area.tiles & inner

    firings = []
    for name, rule in {TIMED_OUT: None, **active}.items():
        needs = (
            [(board.cell_palette.matching(*words), distance) for words, distance in rule.words_needed] if rule else []
        )
        needs.append((board.cell_palette.grown if rule else due_turns(board.cell_palette) <= turn, 0))
        if parts := [evaluate_change(name, *read(box), turn, protected) for box in _where_possible(board, needs)]:
            qs, rs, codes = _columns(parts)
            # The boxes may overlap, and depend on what has been read before. Neither must show.
            distinct = np.unique(qs * 2**32 + rs, return_index=True)[1]
            firings.append(ChangeBatch(name, qs, rs, codes, board.cell_palette.cells).only(distinct))
    return resolve_conflicts(firings)


def evaluate_change(
    name: str, area: LandSnapshot, among: Mask, turn: int, protected: Collection[HexPos] = (), *, sparing: bool = True
) -> ChangeBatch:
    """Where one rule would change the land if it were the only one. It is `sparing` of sites and of `protected`."""
    legend, rule = area.cell_palette, area.rules.change.get(name)
    places = np.flatnonzero(suits(rule, area, among) if rule else among & (due_turns(legend).take(area.codes) <= turn))
    qs, rs = np.divmod(places, area.shape[1])
    qs, rs, codes = qs + area.corner.q, rs + area.corner.r, area.codes.take(places)
    if rule and (rule.chance < 1 or rule.chance_from):
        lucky = np.flatnonzero(roll_for_change(area.seed, name, turn, qs, rs) < change_chances(area, rule, codes))
        places, qs, rs, codes = places[lucky], qs[lucky], rs[lucky], codes[lucky]
    if not len(places):
        return ChangeBatch(name, _NO_HEXES, _NO_HEXES, _NO_HEXES, legend.cells)
    climate = cache(lambda field: area.climate[field].take(places))

    def closing(new: Codes) -> Mask:
        passable = legend.table("passable", lambda cell: cell.passable(legend.rules))
        closes: Mask = passable[codes] & ~passable[new] & sparing
        return closes & _kept(legend, codes, qs, rs, protected) if closes.any() else closes

    new = ended = timed_out(legend, codes, climate, turn)
    if ended is not codes and (closes := closing(ended)).any():
        # Ground that must stay open keeps its terrain, but its states still end.
        ended[closes] = with_ground_of(legend, ended[closes], codes[closes])
    if rule:
        new = apply_change(legend, rule, codes, climate, turn)
    wanted = new != codes
    if rule and ended is not codes:
        # A rule goes by the hex as it stood, but what it changes is what this turn's timers leave.
        new = apply_change(legend, rule, ended, climate, turn)
    return ChangeBatch(name, qs, rs, new, legend.cells).only(wanted & ~closing(new))


def _kept(legend: CellPalette, codes: Codes, qs: Ints, rs: Ints, protected: Collection[HexPos]) -> Mask:
    kept: Mask = legend.table("site", lambda cell: bool(cell.site))[codes]
    for pos in protected:
        kept |= (qs == pos.q) & (rs == pos.r)
    return kept


def roll_for_change(seed: str, name: str, turn: int, qs: Ints, rs: Ints) -> Floats:
    return hex_rolls(seed, f"change {name} {turn}", qs, rs)


def change_chances(area: LandSnapshot, rule: ChangeRule, codes: Codes) -> Floats | float:
    if rule.chance_from is None:
        return rule.chance
    factors = area.cell_palette.table(
        (rule.chance_from, None), partial(_factor, area.rules, rule.chance_from), np.float32
    )
    scaled: Floats = rule.chance * factors[codes]
    return scaled


def resolve_conflicts(firings: list[ChangeBatch]) -> list[ChangeBatch]:
    """Each hex stays only in the last that has it."""
    firings = [firing for firing in firings if len(firing.qs)]
    if len(firings) < 2:
        return firings
    hexes = np.concatenate([firing.qs * 2**32 + firing.rs for firing in firings])
    wins = np.zeros(len(hexes), bool)
    wins[len(hexes) - 1 - np.unique(hexes[::-1], return_index=True)[1]] = True
    shares = np.split(wins, np.cumsum([len(firing.qs) for firing in firings[:-1]]))
    return [firing.only(share) for firing, share in zip(firings, shares, strict=True) if share.any()]


def run_land_turn(board: CellGrid, turn: int, protected: Collection[HexPos] = ()) -> list[ChangeBatch]:
    """Let a turn pass on a board that has no entities behind it."""
    if firings := compute_changes(board, turn, protected):
        board.write(*_columns(firings))
    return firings


def _columns(firings: list[ChangeBatch]) -> tuple[Ints, Ints, Codes]:
    qs = np.concatenate([firing.qs for firing in firings])
    rs = np.concatenate([firing.rs for firing in firings])
    codes = np.concatenate([firing.codes for firing in firings])
    return qs, rs, codes


def _factor(rules: Rules, key: str, cell: Cell) -> float:
    return getattr(rules.terrain[cell.terrain], key, 0) if cell.terrain else 0


def _where_possible(board: CellGrid, needs: list[tuple[Mask, int]]) -> Iterator[HexBounds]:
    """Only the tiles near the rarest thing that a rule needs are looked at, so the size of the world does not count."""
    found = [(board.chunks_with(wanted), wanted, distance) for wanted, distance in needs]
    counts = [sum(sum(each.values()) for each in holders) for holders, _, _ in found]
    holders, wanted, distance = found[counts.index(min(counts))]
    keys, steps = set[BlockKey]().union(*holders), (-1, 0, 1) if distance else (0,)

    def tiles_near(key: BlockKey) -> dict[BlockKey, HexBounds]:
        near = ((key[0] + across, key[1] + up) for across in steps for up in steps)
        return {each: board.tile_boxes[each] for each in near if each in board.tile_boxes}

    if len(keys) <= _SQUARE or min(counts) <= _FEW * len(keys):
        for key in keys:
            if (tiles := tiles_near(key)) and (own := board.box_of(wanted, key)):
                yield from filter(None, [own.widened(distance).cut_to(HexBounds.around(tiles.values()))])
        return
    squares: dict[BlockKey, list[HexBounds]] = {}
    for (column, row), box in {near: box for key in keys for near, box in tiles_near(key).items()}.items():
        squares.setdefault(((column + _SQUARE // 2) // _SQUARE, (row + _SQUARE // 2) // _SQUARE), []).append(box)
    yield from map(HexBounds.around, squares.values())
