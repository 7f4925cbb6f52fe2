"""The moves of a fight, as the rules write them.
The rules from which an actor is spawned, and those of what may befall it."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator
from pydantic_core import PydanticCustomError

from components.actors.parts import Health, Mover, Vision
from components.rules import Entry, PlaceTest, Text, name_in
from components.rules.art_rules import AnimationId, PropId
from components.rules.effects import ChanceEffects, Effects
from components.rules.values import PAIR, STAT, Word, by_type, whole_range
from components.ui.looks import Marker

ActionId = Annotated[str, name_in("action")]


def _no_number(name: object) -> object:
    if isinstance(name, str) and name[:1].isdigit():
        raise PydanticCustomError("expected", "a number without quotes, or for a range two, such as [2, 4]")
    return name


Stat = Annotated[str, BeforeValidator(_no_number), name_in(STAT)]
_Small = Annotated[int, Field(ge=0, le=12)]
_Number = Annotated[_Small | str, by_type(_Small, str=Stat)]
_Span = Annotated[list[_Small], whole_range("[2, 3]"), PAIR]
_NONE = Effects.model_construct()


class ActionRule(Entry):
    """A move of a hero, a monster or any unit. In place of a number, a key may name a stat, such as "attack"."""

    text: Text = Field("", description="A few words for the player, beside those that are made from the keys.")
    prop: PropId | None = Field(None, description="Its icon.")
    animation: AnimationId | None = Field(None, description='Left out: "melee" or, from further off, "ranged".')
    target: Literal["enemy", "self", "hex"] = Field(
        "enemy", description="A hex must be free, and fit to stand on. Monsters aim at none."
    )
    range: Annotated[_Small | list[_Small] | str, by_type(_Small, list=_Span, str=Stat)] = Field(
        1, description="The greatest distance, or the least and the greatest. The target must be in sight."
    )
    stands: PlaceTest | None = Field(None, description="A test of the actor's own place.")
    hurt_to: _Small | None = Field(None, description="Only for an actor that has been hurt to this health, or less.")
    idle: bool = Field(False, description="A monster makes it only on a night when it makes no other move.")
    above: bool = Field(False, description="Only from higher ground than the target's.")
    charge: bool = Field(False, description="The actor first runs up to the target, in a straight and open line.")
    power: _Number | None = Field(
        None, description="The move is certain, and `each` happens so many times. A stat is the actor's."
    )
    skill: Stat | None = Field(
        None, description="The actor's stat that is each slot's chance. The move is rolled, unless it has only `power`."
    )
    slots: _Number = Field(3, description="Slots rolled, in place of any `power`. A stat is the actor's.")
    more_slots: _Small = Field(0, description="Added to its power or its slots.")
    bonus: dict[Word, Annotated[int, Field(ge=-6, le=6)]] = Field(
        {}, description="Power or slots gained where the actor's hex has this word."
    )
    pack: _Small = Field(0, description="Power or slots gained for each other of its kind beside the target.")
    need: _Number = Field(1, description="Passes that make a roll a success. A stat is the target's.")
    aimed: bool = Field(
        True,
        description="Height adds one, and armour is taken off. Cover takes one off a shot, or spoils a roll's aim.",
    )
    sheltered: bool = Field(False, description="The actor's own cover is added to each slot's chance.")
    each: Effects = Field(_NONE, description="On the target, for each point of power or each slot that passes.")
    success: Effects = Field(_NONE, description="On the target, once. In a roll, enough slots must pass.")
    failure: Effects = Field(_NONE, description="On the actor, if too few slots pass.")
    afterwards: Effects = Field(_NONE, description="On the actor, after a success.")

    @property
    def is_rolled(self) -> bool:
        return self.skill is not None and (self.power is None or "slots" in self.model_fields_set)

    @model_validator(mode="after")
    def _makes_sense(self, info: ValidationInfo) -> Self:
        # Without a context, keys may have been dropped because a mod removed what they named.
        if info.context is None:
            return self
        if self.range == 0:
            raise ValueError('`range` is 0. For a move on the actor itself, write `target = "self"`')
        if isinstance(self.slots, int) and isinstance(self.need, int) and self.need > self.slots + self.more_slots:
            raise ValueError(f"it needs {self.need} of only {self.slots + self.more_slots} slots")
        needs_skill = {"slots", "need", "failure"}
        if self.power is None:
            needs_skill |= {"more_slots", "bonus", "pack", "each"}
        if self.skill is None and (idle := needs_skill & self.model_fields_set):
            remedy = "a `skill`" if min(idle) in ("slots", "need", "failure") else "a `skill` or `power`"
            raise ValueError(f"`{min(idle)}` has no effect without {remedy}")
        if not {"each", "success", "afterwards"} & self.model_fields_set:
            raise ValueError("it does nothing: give it `each`, `success` or `afterwards`")
        if self.target == "self" and (idle := {"range", "above", "charge"} & self.model_fields_set):
            raise ValueError(f'`{min(idle)}` has no effect with `target = "self"`')
        return self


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
