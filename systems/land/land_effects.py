"""The effect that changes the hex under its target."""

from pydantic import Field

from components.actors import Effect
from components.rules import ChangeRule
from components.rules.land_rules import Outcome, StateId
from systems import rules, tile_at
from systems.actors import position_of
from systems.land.land_system import change_now


class LandEffect(Effect):
    to: Outcome | None = Field(None, description="The hex under the target turns to this, as by a change's `to`.")
    set: StateId | None = Field(None, description="That hex gets this state.")
    clear: StateId | None = Field(None, description="That hex loses this state.")

    def apply(self, target: int) -> None:
        if tile_at(pos := position_of(target)):
            change_now(ChangeRule.model_construct(**dict(self)), pos)

    def describe(self) -> str:
        turns = [f"the ground turns {self.to if isinstance(self.to, str) else self.to[0]}"] if self.to else []
        return ", ".join([*turns, *([f"{rules().state.name_of(self.set).lower()} on the hex"] if self.set else [])])
