"""The rule tables for actors: combat moves (`[action.ID]`), kinds of actor, and status conditions."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator
from pydantic_core import PydanticCustomError

from components.actors.parts import Health, Mover, Vision
from components.rules import PAIR, AnimationId, Entry, PlaceTest, PropId, Text, Word, name_in, whole_range
from components.rules.values import STAT, ChanceEffects, Effects, by_type
from components.ui.looks import Marker

ActionId = Annotated[str, name_in("action")]
"""The type of a key that must name an `[action.ID]` table."""
_Cost = Annotated[float, Field(ge=1, le=1000)]
Costs = dict[Word, _Cost]
"""The type of a key that gives movement costs by terrain id, tag, site or tile state: `{ mountain = 3 }`."""
MoveCosts = dict[Word, Annotated[_Cost | Literal[False], by_type(_Cost, bool=Literal[False])]]
"""The type of the key `move_costs`, in which false closes a kind of ground: `{ wooded = 3, swamp = false }`."""


def _reject_quoted_number(name: object) -> object:
    """Gives a helpful error if a key that takes a stat's name or a number holds a number in quotes, such as "2"."""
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
    """A combat move, such as an attack, that a hero, a monster or any other unit can make.

    A move with `power` always succeeds. A move with a `skill` is rolled: it has a number of dice `slots`, each of which
    passes or fails by chance. The keys `range`, `power`, `slots` and `need` may name a stat, such as "attack", in place
    of a number.
    """

    text: Text = Field(
        "", description="A few words for the player, added to the move's automatically written description."
    )
    prop: PropId | None = Field(None, description="The prop that serves as the move's icon.")
    animation: AnimationId | None = Field(
        None,
        description='The animation that plays. If left out, it is "melee" against an adjacent target, and '
        'otherwise "ranged".',
    )
    target: Literal["enemy", "self", "hex"] = Field(
        "enemy",
        description='What the move aims at. A "hex" must be free and passable. Monsters never aim at a hex.',
    )
    range: _Reach = Field(
        1, description="The maximum distance to the target, or [minimum, maximum]. The target must also be in sight."
    )
    stands: PlaceTest | None = Field(
        None, description="A place test (`on`, `beside`, `near`...) that the actor's own hex must pass."
    )
    hurt_to: _SmallNumber | None = Field(
        None, description="The actor can make the move only when it is hurt, and has this much health or less."
    )
    idle: bool = Field(
        False,
        description="If true, a monster makes this move only when it has no other move to make that night, apart from "
        "moves that wound the monster itself.",
    )
    above: bool = Field(False, description="The actor must stand on higher ground than the target.")
    charge: bool = Field(False, description="The actor first runs up to the target, along a straight and open line.")
    power: _NumberOrStat | None = Field(
        None,
        description="Makes the move succeed without a roll, and applies the effects in `each` this many times. If "
        "it names a stat, the actor's own value is used.",
    )
    skill: _StatName | None = Field(
        None,
        description="The actor's stat that gives each dice slot's chance to pass. With this key the move is "
        "rolled, unless it has `power` and no `slots`.",
    )
    slots: _NumberOrStat = Field(
        3,
        description="How many dice slots are rolled. This key overrides `power`. If it names a stat, the actor's "
        "own value is used.",
    )
    more_slots: _SmallNumber = Field(
        0, description="A number that is added to the move's `power`, or to its dice `slots` if it is rolled."
    )
    bonus: dict[Word, Annotated[int, Field(ge=-6, le=6)]] = Field(
        {},
        description="Extra `power` or dice `slots` when the actor's hex has this terrain, tag, site or tile "
        "state: `{ high = 1 }`.",
    )
    pack: _SmallNumber = Field(
        0,
        description="Extra `power` or dice `slots` for each ally of the actor's own kind that stands beside the "
        "target.",
    )
    need: _NumberOrStat = Field(
        1,
        description="How many dice slots must pass for the roll to succeed. If it names a stat, the target's "
        "value is used.",
    )
    aimed: bool = Field(
        True,
        description="Whether height, armour and cover affect the move. Higher ground adds 1 to `power` or "
        "`slots`, and the target's armour is subtracted. The target's cover takes 1 `power` off a "
        "ranged move, or lowers each dice slot's chance in a roll.",
    )
    sheltered: bool = Field(
        False, description="Adds the cover of the actor's own hex to each dice slot's chance to pass."
    )
    each: Effects = Field(
        _NO_EFFECTS,
        description="Effects on the target, applied once for each point of power or each dice slot that passes.",
    )
    success: Effects = Field(_NO_EFFECTS, description="Effects on the target, applied once if the move succeeds.")
    failure: Effects = Field(_NO_EFFECTS, description="Effects on the actor, if too few dice slots pass.")
    afterwards: Effects = Field(_NO_EFFECTS, description="Effects on the actor, after the move has succeeded.")

    @property
    def is_rolled(self) -> bool:
        """Returns whether dice decide this combat move. A move that is not rolled always succeeds.

        A move is rolled if it names a `skill`, and either has no fixed `power` or sets `slots`, its number of dice.
        """
        return self.skill is not None and (self.power is None or "slots" in self.model_fields_set)

    @model_validator(mode="after")
    def _check_keys_agree(self, info: ValidationInfo) -> Self:
        # Validation has no context for rules that were checked before. Some of their keys may have been dropped since,
        # because a mod removed the entries that the keys named, so the checks below could fail wrongly.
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

    `rule_of(goat).bite` then reads the key `bite` of `[beast.goat]`.
    """

    prop: PropId | None = Field(None, description="The prop that shows the actor on the map.")
    health: int = Field(4, ge=1, le=1000, description="The actor's health at full strength.")
    movement: int = Field(3, ge=0, le=20, description="The movement points that the actor gets each turn.")
    sight: int = Field(4, ge=0, le=12, description="The actor's sight radius, in hexes.")
    costs: Costs = Field(
        {},
        description="The most movement points that the actor pays to enter a hex with this terrain, tag, site or "
        "tile state, even if the hex is impassable.",
    )
    move_costs: MoveCosts = Field(
        {},
        description="What the actor pays to enter a hex with this terrain, tag, site or tile state, in place of the "
        "terrain's own cost. `false` closes the hex to the actor. If several words fit a hex, a tag gives way to any "
        "other word, and then the highest cost counts.",
    )
    actions: list[ActionId] = Field(
        [], description="The actor's combat moves. A monster makes the first one that it can."
    )
    armor: int = Field(
        0,
        ge=-6,
        le=6,
        description="Subtracted from the `power` or dice `slots` of each `aimed` move against the actor, but "
        "never taking them below 1.",
    )

    def components(self) -> list[object]:
        """Returns the components that `spawn` gives a new actor: `Health`, `Mover`, `Vision` and a `Marker`."""
        # A marker without a prop is drawn as a dot.
        marker = Marker(self.prop) if self.prop else Marker("", "danger")
        mover = Mover(self.movement, dict(self.costs))
        # A subclass from an older mod may have a key of this name that means something else.
        if type(self).model_fields["move_costs"].annotation == ActorRule.model_fields["move_costs"].annotation:
            mover.move_costs = {word: cost or None for word, cost in self.move_costs.items()}
        return [Health(self.health, self.health), mover, Vision(self.sight), marker]


class Protection(Entry):
    """The base class for entries that the key `unless` may name, such as status conditions.

    An actor is protected while the entry is one of its perks (see `perks_of`), or one of its group's.
    """


class ConditionRule(Protection):
    """A status effect, such as a fever, that stays on an actor or a party for some turns.

    Conditions do not stack. If an actor gets a condition that it already has, the duration starts again.
    """

    turns: int = Field(3, ge=1, le=1000, description="How many turns the condition lasts.")
    each_turn: ChanceEffects | None = Field(
        None, description="Effects on the actor at the end of each turn while the condition lasts."
    )
    movement: int = Field(0, ge=-20, le=20, description="Added to the actor's movement points in each turn.")
