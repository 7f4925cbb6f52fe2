"""The rules from which an actor is spawned, and those of what may befall it."""

from typing import Annotated

from pydantic import Field

from components.actors.action_rules import ActionId
from components.actors.actor_parts import Health, Mover, Vision
from components.rules import Entry
from components.rules.effects import ChanceEffects
from components.rules.place_test import Word
from components.rules.world_rules import PropId
from components.ui.looks import Marker

Costs = dict[Word, Annotated[float, Field(ge=1, le=1000)]]


class ActorRule(Entry):
    """A kind of unit."""

    prop: PropId | None = Field(None, description="Its drawing.")
    health: int = Field(4, ge=1, le=1000, description="At full strength.")
    movement: int = Field(3, ge=0, le=20, description="Movement points a turn.")
    sight: int = Field(4, ge=0, le=12, description="How many hexes it sees.")
    costs: Costs = Field({}, description="Hexes with these words cost no more than this, even if impassable.")
    actions: list[ActionId] = Field([], description="Its moves. A monster makes the first that it can.")
    armor: int = Field(
        0, ge=-6, le=6, description="Power, or slots, taken off each aimed move against it. One always remains."
    )

    def components(self) -> list[object]:
        look = Marker(self.prop or "", "#ffffff" if self.prop else "danger")
        return [Health(self.health, self.health), Mover(self.movement, dict(self.costs)), Vision(self.sight), look]


class ConditionRule(Entry):
    """It lies on an actor or a party for some turns. It counts once: catching it again starts its turns anew."""

    turns: int = Field(3, ge=1, le=1000, description="How many turns' ends it lasts.")
    each_turn: ChanceEffects | None = Field(None, description="What happens at each of them.")
    movement: int = Field(0, ge=-20, le=20, description="Movement points a turn.")
