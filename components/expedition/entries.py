"""The models of the expedition's named entries, such as `[monster.wolf]`, `[seed.ember]` and `[event.bell]`."""

from typing import ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from components import Chance, Entry, PlaceTest, PropId, Table
from components.actors import ActorRule, Effects
from components.expedition.perks import Skill
from components.expedition.tables import Count, MonsterId, Positive, SeedId, SiteId
from components.rules import AnimationId, Ground, Id, Outcome, StateId, Text, Weight, Word


class RiteRule(PlaceTest, Entry):
    """A demand on the land round a beacon, such as water nearby. The beacon cannot be lit until this rite is met.

    The demand is a place test (`beside`, `near` or `far_from`) on the beacon's hex. A beacon never gets a rite that its
    land already meets.
    """

    text: Text = Field(
        "", description="What the rite asks for, in a few words. By default, the text is generated from the place test."
    )
    seed: SeedId = Field(
        description="The seed card that can grow the land which the rite demands. The party is given this card "
        "when it stands on the beacon."
    )
    weight: Weight = Field(1, description="The relative chance that a beacon has this rite.")
    of_wild_land: ClassVar[bool] = False

    @model_validator(mode="after")
    def _check_has_a_demand(self, info: ValidationInfo) -> Self:
        if info.context is not None and not self.words_named:
            raise ValueError("it asks for nothing: give it `beside`, `near` or `far_from`")
        return self


class MonsterRule(PlaceTest, ActorRule):
    """A kind of monster. A monster keeps still until it sees the party, and then hunts the party.

    The monster appears on hexes that pass its place test (`on`, `beside`, `near`...). Without `on`, any passable ground
    will do. `health` is that of a monster of level 0.
    """

    text: Text = Field("", description="A line about the monster, for its tooltip.")
    weight: Weight = Field(
        1,
        description="The relative chance of this kind, among the kinds that suit a hex. With 0, it appears only "
        "where another rule names it.",
    )
    beyond: Count = Field(0, description="The monster appears at least this many hexes from the run's start.")
    attack: int = Field(
        2,
        ge=1,
        le=10,
        description="The wounds dealt by the monster's basic attack and most of its combat moves, or their dice "
        "slots if they are rolled.",
    )
    aim: Chance = Field(0.5, description="The chance that each dice slot passes in the monster's rolled combat moves.")
    alertness: int = Field(
        2,
        ge=1,
        le=8,
        description="The number of dice slots that a hero must pass to trick the monster or to hide from it.",
    )
    band: int = Field(1, ge=1, le=4, description="The least number of monsters of this kind in a group.")
    surrounds: Outcome | None = Field(
        None, description="When the monster guards a beacon, two hexes beside it turn to this terrain."
    )
    arena: Outcome | None = Field(
        None, description="When the monster guards a beacon, the other open hexes beside it turn to this terrain."
    )
    escort: list[MonsterId] = Field([], description="When the monster guards a beacon, these monsters stand beside it.")
    fears: SeedId | None = Field(
        None,
        description="When the monster guards a beacon, this seed card is dealt and shown as the monster's "
        "weakness. The key changes nothing in a fight, so also give the monster a combat move that "
        "the seed's land hinders.",
    )
    gold: Count = Field(0, description="The gold that the party gains by slaying the monster.")
    meat: Count = Field(0, description="The supplies that the party gains by slaying the monster.")


class SeedRule(Entry):
    """A kind of seed card. Planting a seed grows a small patch of land, whatever the climate.

    A seed that can grow nothing in the current world is never dealt.
    """

    text: Text = Field("", description="A line that tells the player what the seed is for.")
    price: Text = Field("", description="A line that tells the player the seed's drawback.")
    prop: PropId | None = Field(None, description="The seed's drawing.")
    weight: Weight = Field(
        1,
        description="The relative chance that this seed card is dealt in a leg of the run. With 0, it appears "
        "only where another rule names it.",
    )
    grows: list[Ground] = Field(
        [],
        description="The seed grows the first terrain that has one of these ids or tags, preferring terrains that "
        "also grow wild.",
    )
    but: list[Ground] = Field(
        [], description="Terrain ids or tags that `grows` skips, unless that would leave no terrain to grow."
    )
    set: StateId | None = Field(
        None, description="A tile state that each planted hex gets. Without `grows`, the terrain stays as it is."
    )
    spares: list[Word] = Field(
        [], description="The seed does not grow on hexes with these terrains, tags, sites or tile states."
    )
    wounds: Count = Field(0, description="The wounds taken by each monster that stands where the seed grows.")
    burns_back: int = Field(
        0,
        ge=0,
        le=20,
        description="When planted on the head of a vein of Blight, the seed turns this many of the vein's hexes "
        "back into clean land.",
    )
    animation: AnimationId | None = Field(
        None, description='The animation that plays on each planted hex. The default is "plant".'
    )

    @model_validator(mode="after")
    def _check_changes_land(self, info: ValidationInfo) -> Self:
        if info.context is not None and not {"grows", "set"} & self.model_fields_set:
            raise ValueError("it changes nothing: give it `grows` or `set`")
        return self


def starts_fight(effects: Table) -> bool:
    """Returns whether a table of effects spawns a monster, through its key `monster` or `ambush`."""
    return bool(getattr(effects, "monster", None) or getattr(effects, "ambush", False))


class Choice(Table):
    """One choice that a site event offers to the party. Every site event also lets the party leave."""

    text: Text = Field(description="The words on the choice's button.")
    price: dict[Literal["gold", "supplies", "focus"], Positive] = Field(
        {}, description="What the party pays first, whether or not the choice succeeds."
    )
    skill: Skill | None = Field(
        None,
        description="The skill that is rolled, by the hero who is best at it. Without a skill, the choice always "
        "succeeds.",
    )
    slots: int = Field(3, ge=1, le=8, description="The number of dice slots that are rolled.")
    need: int = Field(2, ge=1, le=8, description="The number of dice slots that must pass.")
    success: Effects = Field(Effects.model_construct(), description="The effects if the choice succeeds.")
    failure: Effects = Field(Effects.model_construct(), description="The effects if too few dice slots pass.")
    victory: Effects = Field(
        Effects.model_construct(),
        description="The effects that the party gets for killing a monster that this choice has spawned.",
    )
    stay: bool = Field(
        False, description="Whether the site event goes on after this choice. Otherwise the site is used up."
    )
    once: bool = Field(False, description="Whether the choice can be taken only once at each site. It needs `stay`.")

    @model_validator(mode="after")
    def _check_for_useless_keys(self, info: ValidationInfo) -> Self:
        # Validation has no context for rules that were checked before. Some of their keys may have been dropped since,
        # because a mod removed the entries that the keys named, so the checks below could fail wrongly.
        if info.context is None:
            return self
        roll_keys = {"slots", "need", "failure"} & self.model_fields_set
        if self.skill is None and roll_keys:
            raise ValueError(f"`{min(roll_keys)}` has no effect without a `skill`")
        if self.once and not self.stay:
            raise ValueError("`once` has no effect without `stay`")
        if "victory" in self.model_fields_set and not (starts_fight(self.success) or starts_fight(self.failure)):
            raise ValueError("`victory` has no effect unless `success` or `failure` has a `monster` or an `ambush`")
        if self.need > self.slots:
            raise ValueError(f"it needs {self.need} of only {self.slots} slots")
        return self


class EventRule(PlaceTest, Entry):
    """A site event: a scene with choices, which the party finds at a site such as a ruin.

    Each site gets one event at random, from those that list the site in `at` and whose place test (`on`, `beside`,
    `near`...) the site's hex passes.
    """

    at: list[SiteId] = Field(description="The sites at which the event can happen.")
    weight: Weight = Field(1, description="The relative chance of this event, among the events that suit a site.")
    text: Text = Field("", description="The words that describe the scene.")
    scene: list[PropId] = Field(
        [], max_length=4, description="The drawings in the event's picture. By default, the picture shows the site."
    )
    choice: dict[Id, Choice] = Field(
        min_length=1, max_length=6, description="The choices. Write each as a table, `[event.ID.choice.NAME]`."
    )


class SiteKeys(Table):
    """The TOML keys that the base game's plugin adds to each `[site.ID]` table, such as that of a village.

    `rules().site["village"].own(SiteKeys)` returns their values for one kind of site.
    """

    text: Text = Field("", description="A line for the tooltip, which says what the party can expect here.")
    scenery: bool = Field(
        False,
        description="Whether the site is mere decoration. It then has no site event, unless it lies near the "
        "party's route and is picked as one of `leg.events`.",
    )
    spawns_every: Count = Field(
        0,
        description="Makes the site a lair, which spawns a monster once in this many days, until the party has "
        "used up the site's event.",
    )
    reward: Effects | None = Field(
        None,
        description="The effects that each such site gives when a beacon is lit, if the site is known and not "
        "blighted.",
    )
    used_prop: PropId | None = Field(
        None, description="The drawing that stands beside the site once the party has used up its event."
    )


class EditorKeys(Table):
    """The keys that the expedition adds to `[editor]`."""

    beacon_prop: PropId | None = Field(None, description="The drawing that marks each beacon in the editor.")


class HintRule(Table):
    """A piece of advice for a first run. A hint is shown until the player acts on it or dismisses it."""

    when: Literal[
        "start",
        "walked",
        "tired",
        "site",
        "monster",
        "hunted",
        "crowded",
        "hungry",
        "blight",
        "night",
        "seed",
        "answer",
        "rite",
        "planted",
    ] = Field(
        description="The situation in which the hint appears. With `monster`, a hero can attack a monster. With "
        "`hunted`, a monster will attack tonight. With `crowded`, a hero can attack, but the camera is far out. "
        "With `seed`, a planting would gain days on a clock."
    )
    until: Literal["walked", "planted", "answered", "fought"] | None = Field(
        None,
        description="The hint stays on the screen until the player has done this. Without this key, the hint "
        "stays for one day.",
    )
    icon: PropId | None = Field(None, description="The hint's picture.")
    text: Text = Field(description="The advice.")
