"""Works out a turn's changes from the land as it stands. The preview, play, `map` and `check` all ask here."""

from collections.abc import Collection, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from components import HexPos
from components.cell import Cell
from components.rules import ChangeRule, Rules
from systems.core.chance import hex_rolls
from systems.terrain.block import Floats, Ints, Mask
from systems.terrain.board import Area, Board, Box, Codes, Key, Legend
from systems.terrain.change_outcomes import changed, due_turns, timed_out, with_ground_of
from systems.terrain.places import suits

# The rule of a change that is only some timer running out.
TIMED_OUT = ""
# Chunks are worked on in squares of up to so many a side: large enough for numpy, and small enough for the cache.
_SQUARE = 4
# Where chunks have no more than so many of a word each, only the hexes around those are worked on.
_FEW = 4
_NO_HEXES = np.empty(0, np.int64)


class Firing(NamedTuple):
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

    def only(self, which: Mask | Codes) -> "Firing":
        return Firing(self.rule, self.qs[which], self.rs[which], self.codes[which], self.cells)


def in_period(rules: Rules, periods: Collection[str], turn: int) -> bool:
    return any(rules.period[name].holds(turn) for name in periods if name in rules.period)


def rules_in_force(rules: Rules, turn: int) -> dict[str, ChangeRule]:
    return {
        name: rule
        for name, rule in rules.change.items()
        if rule.chance and not rule.at_birth and (rule.during is None or in_period(rules, rule.during, turn))
    }


def changes_on(board: Board, turn: int, kept_open: Collection[HexPos] = ()) -> list[Firing]:
    """All that happens at the end of a turn. No hex is in two of them."""
    active = rules_in_force(board.legend.rules, turn)
    margin = max([0, *(rule.furthest for rule in active.values())])

    @cache
    def read(box: Box) -> tuple[Area, Mask]:
        area, inner = (
            board.read(box.widened(margin).low, box.widened(margin).shape),
            np.zeros(box.widened(margin).shape, bool),
        )
        inner[margin : margin + box.shape[0], margin : margin + box.shape[1]] = True
        return area, area.tiles & inner

    firings = []
    for name, rule in {TIMED_OUT: None, **active}.items():
        needs = [(board.legend.matching(*words), distance) for words, distance in rule.words_needed] if rule else []
        needs.append((board.legend.grown if rule else due_turns(board.legend) <= turn, 0))
        if parts := [fired(name, *read(box), turn, kept_open) for box in _where_possible(board, needs)]:
            qs, rs, codes = _columns(parts)
            # The boxes may overlap, and depend on what has been read before. Neither must show.
            distinct = np.unique(qs * 2**32 + rs, return_index=True)[1]
            firings.append(Firing(name, qs, rs, codes, board.legend.cells).only(distinct))
    return winners(firings)


def fired(
    name: str, area: Area, among: Mask, turn: int, kept_open: Collection[HexPos] = (), *, sparing: bool = True
) -> Firing:
    """Where one rule would change the land if it were the only one. It is `sparing` of sites and of `kept_open`."""
    legend, rule = area.legend, area.rules.change.get(name)
    places = np.flatnonzero(suits(rule, area, among) if rule else among & (due_turns(legend).take(area.codes) <= turn))
    qs, rs = np.divmod(places, area.shape[1])
    qs, rs, codes = qs + area.corner.q, rs + area.corner.r, area.codes.take(places)
    if rule and (rule.chance < 1 or rule.chance_from):
        lucky = np.flatnonzero(rolls_of(area.seed, name, turn, qs, rs) < chances(area, rule, codes))
        places, qs, rs, codes = places[lucky], qs[lucky], rs[lucky], codes[lucky]
    if not len(places):
        return Firing(name, _NO_HEXES, _NO_HEXES, _NO_HEXES, legend.cells)
    climate = cache(lambda field: area.climate[field].take(places))

    def closing(new: Codes) -> Mask:
        passable = legend.table("passable", lambda cell: cell.passable(legend.rules))
        closes: Mask = passable[codes] & ~passable[new] & sparing
        return closes & _kept(legend, codes, qs, rs, kept_open) if closes.any() else closes

    new = ended = timed_out(legend, codes, climate, turn)
    if ended is not codes and (closes := closing(ended)).any():
        # Ground that must stay open keeps its terrain, but its states still end.
        ended[closes] = with_ground_of(legend, ended[closes], codes[closes])
    if rule:
        new = changed(legend, rule, codes, climate, turn)
    wanted = new != codes
    if rule and ended is not codes:
        # A rule goes by the hex as it stood, but what it changes is what this turn's timers leave.
        new = changed(legend, rule, ended, climate, turn)
    return Firing(name, qs, rs, new, legend.cells).only(wanted & ~closing(new))


def _kept(legend: Legend, codes: Codes, qs: Ints, rs: Ints, kept_open: Collection[HexPos]) -> Mask:
    kept: Mask = legend.table("site", lambda cell: bool(cell.site))[codes]
    for pos in kept_open:
        kept |= (qs == pos.q) & (rs == pos.r)
    return kept


def rolls_of(seed: str, name: str, turn: int, qs: Ints, rs: Ints) -> Floats:
    return hex_rolls(seed, f"change {name} {turn}", qs, rs)


def chances(area: Area, rule: ChangeRule, codes: Codes) -> Floats | float:
    if rule.chance_from is None:
        return rule.chance
    factors = area.legend.table((rule.chance_from, None), partial(_factor, area.rules, rule.chance_from), np.float32)
    scaled: Floats = rule.chance * factors[codes]
    return scaled


def winners(firings: list[Firing]) -> list[Firing]:
    """Each hex stays only in the last that has it."""
    firings = [firing for firing in firings if len(firing.qs)]
    if len(firings) < 2:
        return firings
    hexes = np.concatenate([firing.qs * 2**32 + firing.rs for firing in firings])
    wins = np.zeros(len(hexes), bool)
    wins[len(hexes) - 1 - np.unique(hexes[::-1], return_index=True)[1]] = True
    shares = np.split(wins, np.cumsum([len(firing.qs) for firing in firings[:-1]]))
    return [firing.only(share) for firing, share in zip(firings, shares, strict=True) if share.any()]


def run_turn(board: Board, turn: int, kept_open: Collection[HexPos] = ()) -> list[Firing]:
    """Let a turn pass on a board that has no entities behind it."""
    if firings := changes_on(board, turn, kept_open):
        board.write(*_columns(firings))
    return firings


def _columns(firings: list[Firing]) -> tuple[Ints, Ints, Codes]:
    qs = np.concatenate([firing.qs for firing in firings])
    rs = np.concatenate([firing.rs for firing in firings])
    codes = np.concatenate([firing.codes for firing in firings])
    return qs, rs, codes


def _factor(rules: Rules, key: str, cell: Cell) -> float:
    return getattr(rules.terrain[cell.terrain], key, 0) if cell.terrain else 0


def _where_possible(board: Board, needs: list[tuple[Mask, int]]) -> Iterator[Box]:
    """Only the tiles near the rarest thing that a rule needs are looked at, so the size of the world does not count."""
    found = [(board.chunks_with(wanted), wanted, distance) for wanted, distance in needs]
    counts = [sum(sum(each.values()) for each in holders) for holders, _, _ in found]
    holders, wanted, distance = found[counts.index(min(counts))]
    keys, steps = set[Key]().union(*holders), (-1, 0, 1) if distance else (0,)

    def tiles_near(key: Key) -> dict[Key, Box]:
        near = ((key[0] + across, key[1] + up) for across in steps for up in steps)
        return {each: board.tile_boxes[each] for each in near if each in board.tile_boxes}

    if len(keys) <= _SQUARE or min(counts) <= _FEW * len(keys):
        for key in keys:
            if (tiles := tiles_near(key)) and (own := board.box_of(wanted, key)):
                yield from filter(None, [own.widened(distance).cut_to(Box.around(tiles.values()))])
        return
    squares: dict[Key, list[Box]] = {}
    for (column, row), box in {near: box for key in keys for near, box in tiles_near(key).items()}.items():
        squares.setdefault(((column + _SQUARE // 2) // _SQUARE, (row + _SQUARE // 2) // _SQUARE), []).append(box)
    yield from map(Box.around, squares.values())
