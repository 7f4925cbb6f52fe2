"""Computes how the land changes when a turn ends: by `[change]` rules, and by temporary changes that run out.

These functions work on a `CellGrid`, which has a cell code (the number of a kind of hex) for each hex, and they change
no entities. The game, its previews and the command-line tools `map` and `check` can therefore all use them.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from components import HexPos
from components.cell import Cell
from components.rules import ChangeRule, Rules
from systems.core.randomness import hex_rolls
from systems.terrain.cell_grid import BlockKey, CellGrid, CellPalette, Codes, HexBounds, LandSnapshot, pack_pairs
from systems.terrain.land import Floats, Ints, Mask, in_climate
from systems.terrain.places import suits
from systems.terrain.spacing import lowest_rolls_within

# This takes the place of a `[change]` rule's id for hexes that change only because a temporary terrain or tile state
# has run out.
TIMED_OUT = ""
# Blocks of hexes are processed in square groups with up to this many blocks a side. Such a group is large enough to
# make numpy efficient, and small enough to fit the CPU's cache.
_GROUP_SIZE = 4
# Something that a `[change]` rule looks for, such as fire, counts as rare if it covers at most this many hexes per
# block, averaged over the blocks where it occurs. The rule is then checked only close to those hexes.
_RARE_HEXES_PER_BLOCK = 4
_NO_HEXES = np.empty(0, np.int64)
_NO_TIMER = 2**62

# A function that takes the name of a climate field, and returns its values at the hexes that are being changed.
ClimateLookup = Callable[[str], Floats]


class ChangeBatch(NamedTuple):
    """All hexes that one `[change]` rule changes at the end of a turn, with what each of them becomes.

    `coming_changes` returns these. Most code needs only `rule`, `hexes` and `by_cell`.
    """

    rule: str
    """The id of the `[change]` rule, or `""` for hexes whose temporary terrain or tile state has run out."""
    qs: Ints
    """The q coordinates of the hexes, as an array."""
    rs: Ints
    """The r coordinates of the hexes, as an array."""
    codes: Codes
    """For each hex, the index in `cells` of the `Cell` that it becomes."""
    cells: list[Cell]
    """The `Cell`s that the numbers in `codes` are indices of. The list also has cells that this batch does not use."""

    @property
    def hexes(self) -> list[HexPos]:
        """Returns the hexes that change."""
        return list(map(HexPos, self.qs.tolist(), self.rs.tolist()))

    def by_cell(self) -> Iterator[tuple[Cell, list[HexPos]]]:
        """Groups the hexes by the `Cell` that they become, and returns (cell, hexes) pairs.

        The groups come in the order in which their first hexes appear in the batch.
        """
        # The groups are not sorted by cell code, because that would break replays: cells are numbered as they are first
        # seen, so the numbers depend on which land happened to be read earlier.
        hexes_by_code: dict[int, list[HexPos]] = {}
        for code, pos in zip(self.codes.tolist(), self.hexes, strict=True):
            hexes_by_code.setdefault(code, []).append(pos)
        return ((self.cells[code], hexes) for code, hexes in hexes_by_code.items())

    def only(self, which: Mask | Codes) -> "ChangeBatch":
        """Returns a batch with only some of the hexes. `which` is an array of booleans or of indices."""
        return ChangeBatch(self.rule, self.qs[which], self.rs[which], self.codes[which], self.cells)


class _Requirement(NamedTuple):
    """Something that a `[change]` rule needs near a hex in order to fire there, such as fire within 1 hex.

    `wanted` is True for each cell code that would do, and such a cell must lie within `distance` hexes.
    """

    wanted: Mask
    distance: int


def in_period(rules: Rules, periods: Collection[str], turn: int) -> bool:
    """Returns whether a turn lies in any of these `[period]`s, such as seasons. Unknown ids are ignored."""
    return any(rules.period[name].holds(turn) for name in periods if name in rules.period)


def active_change_rules(rules: Rules, turn: int) -> dict[str, ChangeRule]:
    """Returns the `[change]` rules that can fire at the end of this turn, keyed by id."""
    active = {}
    for name, rule in rules.change.items():
        can_ever_fire = rule.chance and not rule.at_birth
        if can_ever_fire and (rule.during is None or in_period(rules, rule.during, turn)):
            active[name] = rule
    return active


def furthest_reach(changes: Iterable[ChangeRule]) -> int:
    """Returns the greatest distance, in hexes, at which any of these `[change]` rules looks from a hex."""
    return max((change.reach for change in changes), default=0)


def reach_in_play(rules: Rules) -> int:
    """Returns the greatest distance, in hexes, at which a `[change]` rule looks from a hex when some turn ends."""
    return furthest_reach(change for change in rules.change.values() if not change.at_birth)


def run_land_turn(grid: CellGrid, turn: int, protected: Collection[HexPos] = ()) -> list[ChangeBatch]:
    """Applies one turn's terrain changes to a grid, and returns them. This is for simulations without tile entities."""
    batches = compute_changes(grid, turn, protected)
    if batches:
        grid.write(*_concatenate(batches))
    return batches


def compute_changes(grid: CellGrid, turn: int, protected: Collection[HexPos] = ()) -> list[ChangeBatch]:
    """Returns how the grid's hexes will change at the end of a turn, in one batch for each rule that fires.

    No hex is in two batches, and no hex in `protected` becomes impassable. The grid itself is not changed.
    """
    active_rules = active_change_rules(grid.cell_palette.rules, turn)
    margin = furthest_reach(active_rules.values())

    @cache
    def read_with_margin(bounds: HexBounds) -> tuple[LandSnapshot, Mask]:
        """Returns the land within `bounds` plus a margin, and a mask of the tiles that are not in the margin."""
        outer = bounds.widened(margin)
        land = grid.read(outer.low, outer.shape)
        return land, land.tiles & land.interior(margin)

    batches = []
    for name, rule in {TIMED_OUT: None, **active_rules}.items():
        regions = _regions_to_check(grid, _requirements(grid.cell_palette, rule, turn))
        parts = [evaluate_change(name, *read_with_margin(bounds), turn, protected) for bounds in regions]
        if parts:
            qs, rs, codes = _concatenate(parts)
            # The regions may overlap and come in any order, so the hexes are sorted and duplicates are dropped.
            _, distinct = np.unique(pack_pairs(qs, rs), return_index=True)
            batches.append(ChangeBatch(name, qs, rs, codes, grid.cell_palette.cells).only(distinct))
    return resolve_conflicts(batches)


def resolve_conflicts(batches: list[ChangeBatch]) -> list[ChangeBatch]:
    """Returns the batches with each hex kept only in the last batch that has it, so that the later rule wins.

    Batches that end up with no hexes are left out.
    """
    batches = [batch for batch in batches if len(batch.qs)]
    if len(batches) < 2:
        return batches
    hexes = np.concatenate([pack_pairs(batch.qs, batch.rs) for batch in batches])
    _, last_from_end = np.unique(hexes[::-1], return_index=True)
    is_last = np.zeros(len(hexes), bool)
    is_last[len(hexes) - 1 - last_from_end] = True
    kept_by_batch = np.split(is_last, np.cumsum([len(batch.qs) for batch in batches[:-1]]))
    return [batch.only(kept) for batch, kept in zip(batches, kept_by_batch, strict=True) if kept.any()]


def evaluate_change(
    name: str, land: LandSnapshot, among: Mask, turn: int, protected: Collection[HexPos] = (), *, protect: bool = True
) -> ChangeBatch:
    """Returns what the `[change]` rule `name` would do to the hexes in the mask `among`, ignoring all other rules.

    If `name` is TIMED_OUT, returns the effect of the temporary changes that run out in this turn. Hexes with a site,
    and those in `protected`, are never made impassable unless `protect` is False.
    """
    palette = land.cell_palette
    rule = land.rules.change.get(name)
    if rule:
        indices = _firing_indices(name, rule, land, among, turn)
    else:
        indices = np.flatnonzero(among & (_first_timer_turns(palette).take(land.codes) <= turn))
    if not len(indices):
        return ChangeBatch(name, _NO_HEXES, _NO_HEXES, _NO_HEXES, palette.cells)
    qs, rs = _coordinates_at(land, indices)
    old_codes = land.codes.take(indices)
    climate = cache(lambda field: land.climate[field].take(indices))

    def closes_protected_hex(codes: Codes) -> Mask:
        """Returns a mask of the protected hexes that would become impassable if they got these cell codes."""
        passable = palette.table("passable", lambda cell: cell.passable(palette.rules))
        closes: Mask = passable[old_codes] & ~passable[codes] & protect
        return closes & _is_protected(palette, old_codes, qs, rs, protected) if closes.any() else closes

    after_timers = _expire_timers(palette, old_codes, climate, turn)
    any_timer_expired = after_timers is not old_codes
    if any_timer_expired:
        closes = closes_protected_hex(after_timers)
        if closes.any():
            # Where an expiring timer would make a protected hex impassable, the hex keeps its current terrain. Its tile
            # states, such as burning, still end.
            after_timers[closes] = _with_terrain_of(palette, after_timers[closes], old_codes[closes])

    new_codes = apply_change(palette, rule, old_codes, climate, turn) if rule else after_timers
    has_effect = new_codes != old_codes
    if rule and any_timer_expired:
        # Whether the rule fires is judged on the hex as it was before this turn's timers ran out. The rule's result,
        # however, is applied on top of what those timers have done.
        new_codes = apply_change(palette, rule, after_timers, climate, turn)
    return ChangeBatch(name, qs, rs, new_codes, palette.cells).only(has_effect & ~closes_protected_hex(new_codes))


def roll_for_change(seed: str, name: str, turn: int, qs: Ints, rs: Ints) -> Floats:
    """Returns each hex's random number for one `[change]` rule and turn. A number below the rule's chance succeeds."""
    return hex_rolls(seed, f"change {name} {turn}", qs, rs)


def change_chances(land: LandSnapshot, rule: ChangeRule, codes: Codes) -> Floats | float:
    """Returns the probability that a `[change]` rule fires on each of the cells that `codes` stand for.

    That is `rule.chance`. If the rule's `chance_from` names a key of the terrains, it is multiplied by that key's
    value.
    """
    key = rule.chance_from
    if key is None:
        return rule.chance

    def factor(cell: Cell) -> float:
        return getattr(land.rules.terrain[cell.terrain], key, 0) if cell.terrain else 0

    chances: Floats = rule.chance * land.cell_palette.table((key, None), factor, np.float32)[codes]
    return chances


def _firing_indices(name: str, rule: ChangeRule, land: LandSnapshot, among: Mask, turn: int) -> Codes:
    """Returns the hexes on which a `[change]` rule fires, as indices into the flattened land.

    These hexes are in the mask `among`, meet the rule's conditions (`on`, `beside`, `near`...), pass its roll, and
    keep its `spacing`. For a rule with a `count`, the caller must still choose among them.
    """
    if rule.count is not None:
        return np.flatnonzero(suits(rule, land, among))
    if rule.spacing == 1:
        return _lucky_indices(name, rule, land, among, turn)
    # Hexes that have no tile yet are rivals too, so that exploring does not alter which hex wins.
    candidates = np.zeros(land.shape, bool)
    candidates.put(_lucky_indices(name, rule, land, land.codes > 0, turn), True)
    rolls = roll_for_change(land.seed, name, turn, *land.coordinates)
    return np.flatnonzero(lowest_rolls_within(land, candidates, rolls, rule.spacing - 1) & among)


def _lucky_indices(name: str, rule: ChangeRule, land: LandSnapshot, among: Mask, turn: int) -> Codes:
    """Returns the flat indices of the hexes in `among` that meet a `[change]` rule's conditions and pass its roll."""
    indices = np.flatnonzero(suits(rule, land, among))
    if rule.chance < 1 or rule.chance_from:
        rolls = roll_for_change(land.seed, name, turn, *_coordinates_at(land, indices))
        indices = indices[rolls < change_chances(land, rule, land.codes.take(indices))]
    return indices


def _coordinates_at(land: LandSnapshot, flat_indices: Codes) -> tuple[Ints, Ints]:
    """Returns the q and r coordinates of the hexes at these indices into the flattened land."""
    qs, rs = np.divmod(flat_indices, land.shape[1])
    return qs + land.corner.q, rs + land.corner.r


def _is_protected(palette: CellPalette, codes: Codes, qs: Ints, rs: Ints, protected: Collection[HexPos]) -> Mask:
    """Returns which of these hexes have a site or are among `protected`."""
    mask: Mask = palette.table("site", lambda cell: bool(cell.site))[codes]
    for pos in protected:
        mask |= (qs == pos.q) & (rs == pos.r)
    return mask


def _concatenate(batches: list[ChangeBatch]) -> tuple[Ints, Ints, Codes]:
    """Returns the q coordinates, the r coordinates and the new cell codes of all batches, as three joined arrays."""
    qs = np.concatenate([batch.qs for batch in batches])
    rs = np.concatenate([batch.rs for batch in batches])
    codes = np.concatenate([batch.codes for batch in batches])
    return qs, rs, codes


def _requirements(palette: CellPalette, rule: ChangeRule | None, turn: int) -> list[_Requirement]:
    """Returns what must lie on or near a hex for a `[change]` rule to fire there.

    With `rule=None`, returns what a temporary change needs in order to end: a timer on the hex that is due by `turn`.
    """
    if rule is None:
        return [_Requirement(_first_timer_turns(palette) <= turn, 0)]
    needed_words = [_Requirement(palette.matching(*words), distance) for words, distance in rule.words_needed]
    return [*needed_words, _Requirement(palette.grown, 0)]


def _regions_to_check(grid: CellGrid, requirements: list[_Requirement]) -> Iterator[HexBounds]:
    """Yields regions that cover every tile on which a `[change]` rule could fire, so that other land can be skipped.

    The regions surround the hexes that meet the rarest of the rule's requirements. For spreading fire, for example,
    they surround the burning hexes.
    """
    block_counts = [grid.count_by_block(requirement.wanted) for requirement in requirements]
    totals = [sum(sum(counts.values()) for counts in counts_by_code) for counts_by_code in block_counts]
    rarest = totals.index(min(totals))
    wanted, distance = requirements[rarest]
    keys = set[BlockKey]().union(*block_counts[rarest])

    if len(keys) <= _GROUP_SIZE or totals[rarest] <= _RARE_HEXES_PER_BLOCK * len(keys):
        # Few blocks or few hexes meet the requirement, so it is worth finding a tight region round them in each block.
        for key in keys:
            nearby_tiles = _tile_bounds_near(grid, key, distance)
            wanted_bounds = grid.bounds_of(wanted, key) if nearby_tiles else None
            if wanted_bounds:
                region = wanted_bounds.widened(distance).intersection(HexBounds.enclosing(nearby_tiles.values()))
                if region:
                    yield region
        return

    # The requirement is widespread, so all tiles near it are checked, in groups of neighbouring blocks.
    tile_bounds: dict[BlockKey, HexBounds] = {}
    for key in keys:
        tile_bounds |= _tile_bounds_near(grid, key, distance)
    groups: dict[tuple[int, int], list[HexBounds]] = {}
    for (column, row), bounds in tile_bounds.items():
        group = ((column + _GROUP_SIZE // 2) // _GROUP_SIZE, (row + _GROUP_SIZE // 2) // _GROUP_SIZE)
        groups.setdefault(group, []).append(bounds)
    yield from map(HexBounds.enclosing, groups.values())


def _tile_bounds_near(grid: CellGrid, key: BlockKey, distance: int) -> dict[BlockKey, HexBounds]:
    """Returns the bounds of the tiles in one block of hexes and, unless `distance` is 0, in the eight round it."""
    column, row = key
    steps = (-1, 0, 1) if distance else (0,)
    nearby_keys = ((column + column_step, row + row_step) for column_step in steps for row_step in steps)
    return {nearby: grid.tile_bounds[nearby] for nearby in nearby_keys if nearby in grid.tile_bounds}


def apply_change(palette: CellPalette, rule: ChangeRule, codes: Codes, climate: ClimateLookup, turn: int) -> Codes:
    """Applies a `[change]` rule to some cells as if at the end of `turn`, and returns the resulting cell codes."""
    rules = palette.rules
    duration = rule.lasts
    if isinstance(duration, str):
        # Here `lasts` names a `[period]`, such as winter. The change is undone at the end of the first turn after that
        # period.
        duration = rules.period[duration].turns_to_end(turn) if duration in rules.period else 1
    until = turn + duration if duration else None

    def change_states(cell: Cell) -> Cell:
        """Returns the cell without the tile state `rule.clear` and with `rule.set`, timed if they are temporary."""
        for state, held in ((rule.clear, False), (rule.set, True)):
            if not state or (state in cell.states) == held:
                continue
            if until:
                cell = cell.with_state_toggled(state, until)
            else:
                state_duration = rules.state[state].lasts if held else None
                cell = cell.with_state(state, held, turn + state_duration if state_duration else None)
        return cell

    if rule.set or rule.clear:
        codes = palette.map_cells(codes, change_states)
    return _change_terrain(palette, codes, rule.to, climate, until)


def _change_terrain(
    palette: CellPalette, codes: Codes, to: str | list[str] | None, climate: ClimateLookup, until: int | None
) -> Codes:
    """Gives these cells the terrain that `to` names, and returns their new cell codes.

    The terrain lasts until the end of the turn `until`, or for good if `until` is None.
    """
    terrains = palette.rules.outcome_terrains(to)
    if not (to and terrains):
        return codes
    choices = choose_by_climate(palette.rules, to, terrains, climate, len(codes))
    new_codes = codes.copy()
    for choice in np.flatnonzero(np.bincount(choices)).tolist():
        chosen = choices == choice
        with_terrain = partial(Cell.with_terrain, terrain=terrains[choice], until=until)
        new_codes[chosen] = palette.map_cells(codes[chosen], with_terrain)
    return new_codes


def choose_by_climate(
    rules: Rules, to: str | list[str], terrains: list[str], climate: ClimateLookup, hex_count: int
) -> Ints:
    """Returns, for each hex, the index of the first of `terrains` that fits its climate.

    A hex that none of them fits gets the first terrain that `to` names.
    """
    names = [to] if isinstance(to, str) else to
    named_terrains = (terrain for name in names for terrain in rules.terrains_named(name))
    default = next(terrain for terrain in named_terrains if terrain in terrains)
    choices = np.full(hex_count, terrains.index(default))
    if len(terrains) > 1:
        for index, terrain in reversed(list(enumerate(terrains))):
            where = rules.terrain[terrain].where
            fits = in_climate(where, {field: climate(field) for field in where}, choices.shape)
            choices[fits] = index
    return choices


def _first_timer_turns(palette: CellPalette) -> np.ndarray:
    """Returns a lookup array, indexed by cell code, of the turn in which each cell's earliest timer runs out.

    A timer ends a temporary terrain or tile state. A cell with no timer, or with no tile, gets the huge `_NO_TIMER`.
    """

    def first_timer_turn(cell: Cell) -> int:
        return min((turn for _, turn in (*cell.timers, *cell.reverts) if cell.grown), default=_NO_TIMER)

    return palette.table("due", first_timer_turn, np.int64)


def _expire_timers(palette: CellPalette, codes: Codes, climate: ClimateLookup, turn: int) -> Codes:
    """Ends the temporary terrains and tile states that run out in `turn`, and returns the resulting cell codes.

    If nothing runs out, this returns the same array object, `codes`, so that the caller can check for that with `is`.
    """
    if not (_first_timer_turns(palette)[codes] <= turn).any():
        return codes
    new_codes = palette.map_cells(codes, partial(_cell_after_timers, turn))
    for state, rule in palette.rules.state.items():
        if rule.leaves:
            has_state = palette.table(("state", state, None), partial(_has_state, state))
            state_ended = has_state[codes] & ~has_state[new_codes]
            left_behind = _change_terrain(palette, new_codes, rule.leaves, climate, None)
            new_codes = np.where(state_ended, left_behind, new_codes)
    return new_codes


def _cell_after_timers(turn: int, cell: Cell) -> Cell:
    """Returns a cell with those of its temporary changes undone that run out by the end of `turn`.

    An entry of `cell.timers` switches a tile state on or off, and one of `cell.reverts` restores an earlier terrain.
    """
    states = set(cell.states)
    for state, until in cell.timers:
        if until <= turn:
            states ^= {state}
    terrain = cell.terrain
    for earlier_terrain, until in cell.reverts:
        if until <= turn:
            terrain = earlier_terrain
    return cell._replace(
        terrain=terrain,
        reverts=tuple((earlier_terrain, until) for earlier_terrain, until in cell.reverts if until > turn),
        states=tuple(sorted(states)),
        timers=tuple((state, until) for state, until in cell.timers if until > turn),
    )


def _has_state(state: str, cell: Cell) -> bool:
    return state in cell.states


def _with_terrain_of(palette: CellPalette, codes: Codes, source_codes: Codes) -> Codes:
    """Gives each cell in `codes` the terrain of the matching cell in `source_codes`, and returns the new cell codes."""
    cells = []
    for code, source_code in zip(codes, source_codes, strict=True):
        source = palette.cells[source_code]
        cells.append(palette.cells[code]._replace(terrain=source.terrain, reverts=source.reverts))
    return palette.encode(cells)
