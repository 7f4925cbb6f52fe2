"""The party, and its walking."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from components.grid import HexPos
from components.messages import Beat, Command
from components.rules import Table, name_in


class PartyRule(Table):
    """The party on the map."""

    sight: int = Field(4, ge=1, le=20, description="How many hexes it sees.")
    prop: Annotated[str, name_in("prop")] | None = Field(None, description="Its drawing.")


@dataclass
class Party:
    """`route` is what is left of the walk that is under way."""

    route: tuple[HexPos, ...] = ()
    steps: int = 0


@dataclass(frozen=True)
class WalkTo(Command):
    goal: HexPos


@dataclass(frozen=True)
class NextStep(Beat):
    pass


@dataclass(frozen=True)
class PartyMoved:
    pos: HexPos
