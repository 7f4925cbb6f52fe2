"""Changes the game's tiles: by the `[change.ID]` rules at the end of each turn, and at once through `LandEffect`."""

from collections.abc import Iterable

import esper
import numpy as np
from pydantic import Field

from components import HexPos, LandChanged, Notice, TileGrown, Turn
from components.actors import Effect, Foreseen, Hit
from components.cell import Cell
from components.features import Changed
from components.rules import ChangeRule
from components.rules.land_rules import Outcome, StateId
from systems import emit, in_stage, inbox, is_known, read_land, resource, rules, set_terrains
from systems.actors import position_of
from systems.terrain.cell_grid import group_by_block
from systems.terrain.changes import ChangeBatch, active_change_rules, apply_change, evaluate_change, resolve_conflicts
from systems.terrain.editing import set_cells, set_traces, traces_for_cell
from systems.terrain.forecast import coming_changes, protected_hexes
from systems.terrain.land import coordinate_arrays
from systems.terrain.queries import cell_at
from systems.terrain.tile_grid import read_land_with


class LandSystem(esper.Processor):
    """Applies the change rules to the tiles in the stage "land", and emits `LandChanged` for each rule that fires.

    It also reads `TileGrown`, to give a new tile the changes of the current period, such as winter's snow.
    """

    def process(self, dt: float) -> None:
        if not inbox(object):
            return
        turn = resource(Turn).number
        if in_stage("land"):
            batches = coming_changes()
            _write_to_tiles(batches, turn)
            for batch in batches:
                # A batch with no rule only holds the hexes on which a temporary change has run out.
                if batch.rule:
                    _announce_change(batch)
        grown = [event.pos for event in inbox(TileGrown)]
        if grown:
            _write_to_tiles(_missed_seasonal_changes(grown, turn - 1), turn - 1)


def _announce_change(batch: ChangeBatch) -> None:
    hexes = tuple(batch.hexes)
    emit(LandChanged(batch.rule, hexes))
    text = rules().change[batch.rule].text
    if text and any(map(is_known, hexes)):
        emit(Notice(text))


def _missed_seasonal_changes(new_hexes: list[HexPos], last_turn: int) -> list[ChangeBatch]:
    """Returns what the rules that last for a whole period would have done to these new tiles in the last turn."""
    rule_ids = [name for name, rule in active_change_rules(rules(), last_turn).items() if isinstance(rule.lasts, str)]
    if last_turn == 0 or not rule_ids:
        return []
    margin = max(rules().change[rule_id].furthest for rule_id in rule_ids)
    qs, rs = coordinate_arrays(new_hexes)
    batches = []
    for _, indices in group_by_block(qs, rs):
        land = read_land([new_hexes[index] for index in indices], margin)
        is_new = np.zeros(land.shape, bool)
        is_new[qs[indices] - land.corner.q, rs[indices] - land.corner.r] = True
        is_new &= land.tiles
        candidates = [evaluate_change(rule_id, land, is_new, last_turn, protected_hexes()) for rule_id in rule_ids]
        batches += resolve_conflicts(candidates)
    return batches


def _write_to_tiles(batches: Iterable[ChangeBatch], turn: int) -> None:
    traces: dict[HexPos, tuple[object, ...]] = {}
    for batch in batches:
        for cell, hexes in batch.by_cell():
            # The start and the end of a temporary change count as growth. The tile then stays `Wild`, so that the
            # sandbox can still regrow it.
            is_timeout = not batch.rule
            temporary = {pos for pos in hexes if cell.reverts or (is_timeout and cell_at(pos).reverts)}
            set_terrains([pos for pos in hexes if pos in temporary], cell.terrain, by_growth=True)
            set_terrains([pos for pos in hexes if pos not in temporary], cell.terrain)
            traces |= dict.fromkeys(hexes, (*traces_for_cell(cell), Changed(batch.rule, turn)))
    set_traces(traces)


class LandEffect(Effect):
    """The effect behind the TOML keys `to`, `set` and `clear`. It changes the hex on which its target stands.

    Unlike a `[change.ID]` rule, it acts at once and not at the end of the turn. It never makes a passable hex
    impassable. For example, `LandEffect(set="burning").apply(entity)` sets fire to the hex under an entity.
    """

    to: Outcome | None = Field(
        None,
        description="The terrain that the target's hex turns into, written like a change's `to`. "
        "Nothing happens if that would make the hex impassable.",
    )
    set: StateId | None = Field(None, description="A state to add to the target's hex.")
    clear: StateId | None = Field(None, description="A state to remove from the target's hex.")

    def apply(self, target: int) -> None:
        """Changes the hex under the entity `target`."""
        pos = position_of(target)
        new_cell = self.outcome(pos, cell_at(pos))
        if new_cell:
            set_cells({pos: new_cell})

    def foresee(self, hit: Hit, turn_worth: float) -> Foreseen:
        """Returns a preview that names the terrain which the hex would get. Its text is empty if nothing changes."""
        pos = hit.pos or position_of(hit.target)
        new_cell = self.outcome(pos, cell_at(pos))
        if new_cell is None:
            return Foreseen("")
        resolved = self.model_copy(update={"to": new_cell.terrain}) if self.to else self
        return Foreseen(resolved.describe())

    def in_vain(self, target: int) -> str | None:
        """Returns a message for the player if the effect would not change the hex under `target`, and else None."""
        pos = position_of(target)
        return None if self.outcome(pos, cell_at(pos)) else "That would not change the ground."

    def describe(self) -> str:
        """Returns the effect in words, such as "the ground turns swamp". The key `clear` is not mentioned."""
        phrases = []
        if self.to:
            phrases.append(f"the ground turns {first_outcome(self.to)}")
        if self.set:
            phrases.append(f"{rules().state.name_of(self.set).lower()} on the hex")
        return ", ".join(phrases)

    def outcome(self, pos: HexPos, cell: Cell) -> Cell | None:
        """Returns what `cell` would become on the hex `pos`, without changing the game. Use it for previews.

        Returns None if the cell would stay the same, would become impassable, or has no tile yet. A hex that must
        stay passable, such as the start, keeps its terrain and only gains or loses the state.
        """
        terrain = None if pos in protected_hexes() else self.to
        rule = ChangeRule.model_construct(to=terrain, set=self.set, clear=self.clear)
        land = read_land_with(pos, 0, {pos: cell})
        last_turn = resource(Turn).number - 1
        (code,) = apply_change(land.cell_palette, rule, land.codes[0], lambda field: land.climate[field][0], last_turn)
        new_cell: Cell = land.cell_palette.cells[code]
        if not cell.grown or new_cell == cell or becomes_impassable(cell, new_cell):
            return None
        return new_cell


def first_outcome(to: Outcome) -> str:
    """Returns the terrain or tag that a change's `to` names, or the first of them if it is a list."""
    return to if isinstance(to, str) else to[0]


def becomes_impassable(old: Cell, new: Cell) -> bool:
    return old.passable(rules()) and not new.passable(rules())
