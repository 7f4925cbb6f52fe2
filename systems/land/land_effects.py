"""The effect that changes the hex under its target."""

from pydantic import Field

from components import HexPos
from components.actors import Effect, Foreseen, Hit
from components.rules import ChangeRule
from components.rules.land_rules import Outcome, StateId
from components.world.cell import Cell
from systems import rules, set_terrains
from systems.actors import position_of
from systems.core.pondering import pondered
from systems.core.tiles import set_traces
from systems.land.forecast import traces_in
from systems.land.land_system import outcome_now


class LandEffect(Effect):
    to: Outcome | None = Field(
        None, description="The hex under the target turns to this, as by a change's `to`, unless that is impassable."
    )
    set: StateId | None = Field(None, description="That hex gets this state.")
    clear: StateId | None = Field(None, description="That hex loses this state.")

    def apply(self, target: int) -> None:
        if cell := self._outcome(pos := position_of(target)):
            set_terrains([pos], cell.terrain)
            set_traces({pos: traces_in(cell)})

    def foresee(self, hit: Hit, turn_worth: float) -> Foreseen:
        cell = self._outcome(hit.pos or position_of(hit.target))
        return Foreseen(self.model_copy(update={"to": self.to and cell.terrain}).describe() if cell else "")

    def in_vain(self, target: int) -> str | None:
        return None if self._outcome(position_of(target)) else "That would not change the ground."

    def describe(self) -> str:
        turns = [f"the ground turns {self.to if isinstance(self.to, str) else self.to[0]}"] if self.to else []
        return ", ".join([*turns, *([f"{rules().state.name_of(self.set).lower()} on the hex"] if self.set else [])])

    def _outcome(self, pos: HexPos) -> Cell | None:
        return _outcome_of(tuple(self.to) if isinstance(self.to, list) else self.to, self.set, self.clear, pos)


@pondered
def _outcome_of(to: str | tuple[str, ...] | None, state: str | None, clear: str | None, pos: HexPos) -> Cell | None:
    rule = ChangeRule.model_construct(to=list(to) if isinstance(to, tuple) else to, set=state, clear=clear)
    return outcome_now(rule, pos)
