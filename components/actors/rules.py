"""The rule tables for actors: their actions, the kinds of actor, and conditions."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator
from pydantic_core import PydanticCustomError

from components.actors.parts import Health, Mover, Vision
from components.rules import PAIR, AnimationId, Entry, PlaceTest, PropId, Text, Word, name_in, whole_range
from components.rules.values import STAT, ChanceEffects, Effects, by_type
from components.ui.looks import Marker

ActionId = Annotated[str, name_in("action")]
"""The type of a key that must name an `[action.ID]` table."""
Costs = dict[Word, Annotated[float, Field(ge=1, le=1000)]]
"""The type of a key like an actor's `costs`, which gives a movement cost for each word: `{ mountain = 3 }`."""


def _reject_quoted_number(name: object) -> object:
    if isinstance(name, str) and name[:1].isdigit():
        raise PydanticCustomError("expected", "a number without quotes, or for a range two, such as [2, 4]")
    return name


_StatName = Annotated[str, BeforeValidator(_reject_quoted_number), name_in(STAT)]
_SmallNumber = Annotated[int, Field(ge=0, le=12)]
_NumberOrStat = Annotated[_SmallNumber | str, by_type(_SmallNumber, str=_StatName)]
_MinAndMax = Annotated[list[_SmallNumber], whole_range("[2, 3]"), PAIR]
_Reach = Annotated[_SmallNumber | list[_SmallNumber] | str, by_type(_SmallNumber, list=_MinAndMax, str=_StatName)]
_NO_EFFECTS = Effects.model_construct()

_KEYS_THAT_NEED_SKILL = {"slots", "need", "failure"}
_KEYS_THAT_NEED_SKILL_OR_POWER = {"more_slots", "bonus", "pack", "each"}


class ActionRule(Entry):
    """A move that a hero, a monster or any other unit can make, such as an attack.

    A move with `power` is certain. A move with a `skill` is rolled: each of its `slots` passes or fails by chance.
    The keys `range`, `power`, `slots` and `need` may name a stat, such as "attack", in place of a number.
    """

    text: Text = Field("", description="A few words for the player, added to the description that the keys generate.")
    prop: PropId | None = Field(None, description="The prop that serves as the move's icon.")
    animation: AnimationId | None = Field(
        None, description='The animation that plays. If left out, it is "melee", or "ranged" from further away.'
    )
    target: Literal["enemy", "self", "hex"] = Field(
        "enemy",
        description='What the move aims at. A "hex" must be free and passable. Monsters never aim at a hex.',
    )
    range: _Reach = Field(
        1, description="The maximum distance to the target, or [minimum, maximum]. The target must also be in sight."
    )
    stands: PlaceTest | None = Field(None, description="A test that the actor's own hex must pass.")
    hurt_to: _SmallNumber | None = Field(
        None, description="The actor can make the move only when it is hurt, and has this much health or less."
    )
    idle: bool = Field(False, description="A monster makes this move only on a night when it makes no other.")
    above: bool = Field(False, description="The actor must stand on higher ground than the target.")
    charge: bool = Field(False, description="The actor first runs up to the target, along a straight and open line.")
    power: _NumberOrStat | None = Field(
        None,
        description="Makes the move certain, and applies the effects in `each` this many times. "
        "A stat is read from the actor.",
    )
    skill: _StatName | None = Field(
        None,
        description="The actor's stat that gives each slot's chance to pass. It makes the move a roll, unless the move "
        "has `power` and no `slots`.",
    )
    slots: _NumberOrStat = Field(
        3, description="How many slots are rolled. It overrides `power`. A stat is read from the actor."
    )
    more_slots: _SmallNumber = Field(0, description="A number that is added to the move's power or slots.")
    bonus: dict[Word, Annotated[int, Field(ge=-6, le=6)]] = Field(
        {}, description="Extra power or slots when the actor's hex has a word: `{ high = 1 }`."
    )
    pack: _SmallNumber = Field(
        0, description="Extra power or slots for each ally of the actor's own kind that stands beside the target."
    )
    need: _NumberOrStat = Field(
        1, description="How many slots must pass for the roll to succeed. A stat is read from the target."
    )
    aimed: bool = Field(
        True,
        description="Whether height, armour and cover count. Higher ground adds one power or slot, and the target's "
        "armour is subtracted. Cover takes one power off a shot, or lowers each slot's chance in a roll.",
    )
    sheltered: bool = Field(False, description="Adds the actor's own cover to each slot's chance.")
    each: Effects = Field(
        _NO_EFFECTS, description="Effects on the target, applied once for each point of power or each slot that passes."
    )
    success: Effects = Field(_NO_EFFECTS, description="Effects on the target, applied once if the move succeeds.")
    failure: Effects = Field(_NO_EFFECTS, description="Effects on the actor, if too few slots pass.")
    afterwards: Effects = Field(_NO_EFFECTS, description="Effects on the actor, after the move has succeeded.")

    @property
    def is_rolled(self) -> bool:
        """Returns whether the move is decided by a `Check`, as opposed to being certain."""
        return self.skill is not None and (self.power is None or "slots" in self.model_fields_set)

    @model_validator(mode="after")
    def _check_keys_agree(self, info: ValidationInfo) -> Self:
        # Rules that are validated without a context may have lost keys, because a mod removed what those keys named.
        if info.context is None:
            return self
        given = self.model_fields_set
        if self.range == 0:
            raise ValueError('`range` is 0. For a move on the actor itself, write `target = "self"`')
        if isinstance(self.slots, int) and isinstance(self.need, int) and self.need > self.slots + self.more_slots:
            raise ValueError(f"it needs {self.need} of only {self.slots + self.more_slots} slots")
        if self.skill is None:
            useless = given & _KEYS_THAT_NEED_SKILL
            if self.power is None:
                useless |= given & _KEYS_THAT_NEED_SKILL_OR_POWER
            if useless:
                remedy = "a `skill`" if min(useless) in _KEYS_THAT_NEED_SKILL else "a `skill` or `power`"
                raise ValueError(f"`{min(useless)}` has no effect without {remedy}")
        if not given & {"each", "success", "afterwards"}:
            raise ValueError("it does nothing: give it `each`, `success` or `afterwards`")
        aiming_keys = given & {"range", "above", "charge"}
        if self.target == "self" and aiming_keys:
            raise ValueError(f'`{min(aiming_keys)}` has no effect with `target = "self"`')
        return self


class ActorRule(Entry):
    """The base class for a table of unit kinds. Subclass it, and pass the subclass to `app.add_entries`.

    The subclass may add keys of its own:

        class Beast(ActorRule):
            bite: int = 1

        app.add_entries("beast", Beast)  # in build
        goat = spawn(Beast, "goat", HexPos(2, 0))  # in a system, for [beast.goat]

    `rule_of(goat).bite` then reads that key.
    """

    prop: PropId | None = Field(None, description="The prop that shows the actor on the map.")
    health: int = Field(4, ge=1, le=1000, description="The actor's health at full strength.")
    movement: int = Field(3, ge=0, le=20, description="The movement points that the actor gets each turn.")
    sight: int = Field(4, ge=0, le=12, description="The actor's sight radius, in hexes.")
    costs: Costs = Field(
        {}, description="The most that the actor pays to enter a hex with each word, even if the terrain is impassable."
    )
    actions: list[ActionId] = Field([], description="The actor's moves. A monster makes the first one that it can.")
    armor: int = Field(
        0,
        ge=-6,
        le=6,
        description="Subtracted from the power or slots of each aimed move against the actor. At least one remains.",
    )

    def components(self) -> list[object]:
        """Returns the components that `spawn` gives a new actor: `Health`, `Mover`, `Vision` and a `Marker`."""
        # A marker without a prop is drawn as a dot.
        marker = Marker(self.prop) if self.prop else Marker("", "danger")
        return [Health(self.health, self.health), Mover(self.movement, dict(self.costs)), Vision(self.sight), marker]


class ConditionRule(Entry):
    """A status effect, such as a fever, that stays on an actor or a party for some turns.

    Conditions do not stack. Catching the same one again only restarts its turns.
    """

    turns: int = Field(3, ge=1, le=1000, description="How many turns the condition lasts.")
    each_turn: ChanceEffects | None = Field(None, description="Effects on the actor at the end of each of those turns.")
    movement: int = Field(0, ge=-20, le=20, description="Added to the actor's movement points in each turn.")
