"""The effect that changes the hex under its target."""

from pydantic import Field

from components import HexPos
from components.actors import Effect, Foreseen, Hit
from components.cell import Cell
from components.rules import ChangeRule
from components.rules.land_rules import Outcome, StateId
from systems import rules
from systems.actors import position_of
from systems.land.land_system import outcome_now
from systems.terrain.editing import set_cells
from systems.terrain.forecast import protected_hexes
from systems.terrain.queries import cell_at


class LandEffect(Effect):
    to: Outcome | None = Field(
        None, description="The hex under the target turns to this, as by a change's `to`, unless that is impassable."
    )
    set: StateId | None = Field(None, description="That hex gets this state.")
    clear: StateId | None = Field(None, description="That hex loses this state.")

    def apply(self, target: int) -> None:
        pos = position_of(target)
        cell = self.outcome(pos, cell_at(pos))
        if cell:
            set_cells({pos: cell})

    def foresee(self, hit: Hit, turn_worth: float) -> Foreseen:
        pos = hit.pos or position_of(hit.target)
        cell = self.outcome(pos, cell_at(pos))
        return Foreseen(self.model_copy(update={"to": self.to and cell.terrain}).describe() if cell else "")

    def in_vain(self, target: int) -> str | None:
        pos = position_of(target)
        return None if self.outcome(pos, cell_at(pos)) else "That would not change the ground."

    def describe(self) -> str:
        turns = [f"the ground turns {self.to if isinstance(self.to, str) else self.to[0]}"] if self.to else []
        return ", ".join([*turns, *([f"{rules().state.name_of(self.set).lower()} on the hex"] if self.set else [])])

    def outcome(self, pos: HexPos, cell: Cell) -> Cell | None:
        """What the effect makes of a cell, or None if it changes nothing. A hex that is kept open keeps its terrain."""
        terrain = None if pos in protected_hexes() else self.to
        return outcome_now(ChangeRule.model_construct(to=terrain, set=self.set, clear=self.clear), pos, cell)
