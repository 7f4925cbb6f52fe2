"""The models of the expedition's named entries, such as `[class.knight]`, `[monster.wolf]` and `[seed.ember]`."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from components import Chance, Entry, Health, PlaceTest, PropId, Table
from components.actors import ActionId, ActorRule, Costs, Effects
from components.expedition.tables import Bonus, Count, Positive, SeedId
from components.rules import AnimationId, Ground, Id, Outcome, StateId, Text, Weight, Word, name_in

Skill = Literal["might", "wits", "stealth"]
SmallBonus = Annotated[int, Field(ge=-6, le=6)]
SkillBonus = Annotated[float, Field(ge=-1, le=1)]


class Perks(Table):
    """The bonuses that a class, an item, a boon or a condition gives to the whole party."""

    text: Text = Field("", description="A line that tells the player what this does.")
    prop: PropId | None = Field(None, description="The drawing that stands for this.")
    costs: Costs = Field(
        {}, description="The party pays at most this much to enter a hex with this word, even an impassable one."
    )
    sight: SmallBonus = Field(0, description="Extra hexes of sight.")
    night_sight: SmallBonus = Field(0, description="Extra hexes of sight on dark days.")
    movement_slots: SmallBonus = Field(0, description="Extra slots in the morning's roll for movement.")
    forage: Bonus = Field(0, description="Extra supplies from camping, on a hex where camping finds any.")
    camp_heals: Bonus = Field(0, description="Extra health from camping.")
    meat: Bonus = Field(0, description="Extra supplies from each slain monster.")
    strike_slots: SmallBonus = Field(
        0, description="Extra wounds, or slots, in the strike of the hero with the most `might`."
    )
    armor: SmallBonus = Field(
        0, description="The wounds, or slots, taken off each of a monster's attacks. One always remains."
    )
    stealthy: SmallBonus = Field(0, description="The hexes taken off every monster's sight.")
    blight_ward: Bonus = Field(0, description="The wounds taken off the damage of blighted land.")
    most_focus: SmallBonus = Field(0, description="The party can hold this much more Focus.")
    most_seeds: SmallBonus = Field(0, description="Extra seeds dealt in each leg.")
    plant_reach: SmallBonus = Field(0, description="Extra hexes of reach for planting.")
    toss: SkillBonus = Field(0, description="Added to `shaping.toss`, which makes the seeds' shapes larger.")
    actions: list[ActionId] = Field(
        [], description="Extra moves. A class gives them to its own hero, and anything else gives them to every hero."
    )
    sows: dict[SeedId, StateId] = Field({}, description="The land that this seed grows also gets this state.")
    skills: dict[Skill, SkillBonus] = Field({}, description="Added to every hero's chance in this skill.")


class LastingPerks(Perks, Entry):
    """The perks of a class, an item or a boon. They add `movement`, a key that conditions get from the engine."""

    movement: SmallBonus = Field(0, description="Extra movement points each day.")


class ClassRule(LastingPerks):
    """A kind of hero. The party has the class's perks for as long as the hero is standing."""

    health: Positive = Field(8, description="The hero's full health.")
    might: Chance = Field(0.5, description="The chance that each slot passes in a test of strength.")
    wits: Chance = Field(0.5, description="The chance that each slot passes in a test of cleverness.")
    stealth: Chance = Field(0.5, description="The chance that each slot passes when hiding or stealing.")
    seed: SeedId | None = Field(None, description="A seed that the first leg always deals to a party with this hero.")

    def components(self) -> list[object]:
        """Returns the components that a new hero gets from this class."""
        return [Health(self.health, self.health)]


class ConditionKeys(Perks):
    """The keys that the expedition adds to `[condition.ID]`."""

    might: SkillBonus = Field(0, description="Added to every hero's `might`.")
    wits: SkillBonus = Field(0, description="Added to every hero's `wits`.")
    stealth: SkillBonus = Field(0, description="Added to every hero's `stealth`.")
    attack: SmallBonus = Field(0, description="Added to the `attack` of a monster that has the condition.")


class ItemRule(LastingPerks):
    """A piece of gear. The party can have only one of each item."""

    weight: Weight = Field(
        1,
        description="The relative chance that a site offers this item. With 0, it comes only from a rule that names "
        "it.",
    )


class BoonRule(LastingPerks):
    """A bonus that lasts for the rest of the run. A saved village gives one, and a lit beacon offers a choice."""

    weight: Weight = Field(1, description="The relative chance that this boon is offered.")
    gain: Effects = Field(
        Effects.model_construct(), description="The effects that happen once, when the boon is taken."
    )
    worth: float = Field(10, ge=0, le=1000, description="The value that a bot puts on this boon, in coins.")


class RiteRule(PlaceTest, Entry):
    """A demand on the land round a beacon, which must be met before the beacon can be lit.

    The demand is a test of the beacon's hex. A beacon never gets a rite that is met from the start.
    """

    text: Text = Field(
        "", description="What the rite asks for, in a few words. By default, the words are made from the test."
    )
    seed: SeedId = Field(
        description="The seed that can meet the rite. The party is given this seed when it stands on the beacon."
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

    It appears on hexes that pass its test of a place. Without `on`, any passable ground will do. Its `health` is for
    level 0.
    """

    text: Text = Field("", description="A line about the monster, for its tooltip.")
    weight: Weight = Field(
        1,
        description="The relative chance of this kind, among the kinds that suit a hex. With 0, it comes only from a"
        " rule that names it.",
    )
    beyond: Count = Field(0, description="The monster appears no nearer than this to the run's start.")
    attack: int = Field(
        2,
        ge=1,
        le=10,
        description="The wounds of the monster's blow and of most of its moves, or their slots if they are rolled.",
    )
    aim: Chance = Field(0.5, description="The chance that each slot passes in the monster's rolled moves.")
    alertness: int = Field(
        2, ge=1, le=8, description="The number of slots that a hero must pass to trick the monster or to hide from it."
    )
    band: int = Field(1, ge=1, le=4, description="The least number of monsters of this kind in a group.")
    surrounds: Outcome | None = Field(
        None, description="When the monster guards a beacon, two hexes beside it turn to this terrain."
    )
    arena: Outcome | None = Field(
        None, description="When the monster guards a beacon, the other open hexes beside it turn to this terrain."
    )
    escort: list[Annotated[str, name_in("monster")]] = Field(
        [], description="When the monster guards a beacon, these monsters stand beside it."
    )
    fears: SeedId | None = Field(
        None,
        description="When the monster guards a beacon, this seed is dealt and shown as its weakness. Give the "
        "monster a move that makes the weakness real.",
    )
    gold: Count = Field(0, description="The gold that the party gains by slaying the monster.")
    meat: Count = Field(0, description="The supplies that the party gains by slaying the monster.")


class SeedRule(Entry):
    """A kind of seed. Planting a seed grows a small shape of land, whatever the climate.

    A seed that can grow nothing in the current world is never dealt.
    """

    text: Text = Field("", description="A line that tells the player what the seed is for.")
    price: Text = Field("", description="A line that tells the player the seed's drawback.")
    prop: PropId | None = Field(None, description="The seed's drawing.")
    weight: Weight = Field(
        1,
        description="The relative chance that a leg deals this seed. With 0, it comes only from a rule that names it.",
    )
    grows: list[Ground] = Field([], description="The seed grows the first terrain that has one of these words.")
    but: list[Ground] = Field(
        [], description="Terrains with these words are passed over, unless that would leave none."
    )
    set: StateId | None = Field(
        None, description="A state that each planted hex gets. Without `grows`, the terrain stays as it is."
    )
    spares: list[Word] = Field([], description="The seed does not grow on hexes with these words.")
    wounds: Count = Field(0, description="The wounds taken by each monster that stands where the seed grows.")
    burns_back: int = Field(
        0,
        ge=0,
        le=20,
        description="Planted on a vein's head, the seed turns this many of the vein's hexes back into clean land.",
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
    """Returns whether these effects bring out a monster."""
    return bool(getattr(effects, "monster", None) or getattr(effects, "ambush", False))


class Choice(Table):
    """One thing that the party can do at an event. The party can always leave, too."""

    text: Text = Field(description="The words on the choice's button.")
    price: dict[Literal["gold", "supplies", "focus"], Positive] = Field(
        {}, description="What the party pays first, whether or not the choice succeeds."
    )
    skill: Skill | None = Field(
        None,
        description="The skill that is rolled, by the hero who is best at it. Without a skill, the choice always "
        "succeeds.",
    )
    slots: int = Field(3, ge=1, le=8, description="The number of slots that are rolled.")
    need: int = Field(2, ge=1, le=8, description="The number of slots that must pass.")
    success: Effects = Field(Effects.model_construct(), description="The effects if the choice succeeds.")
    failure: Effects = Field(Effects.model_construct(), description="The effects if too few slots pass.")
    victory: Effects = Field(
        Effects.model_construct(), description="The effects of slaying a monster that this choice has brought out."
    )
    stay: bool = Field(False, description="Whether the event goes on after this choice. Otherwise the site is used up.")
    once: bool = Field(False, description="Whether the choice can be taken only once at each site. It needs `stay`.")

    @model_validator(mode="after")
    def _check_for_useless_keys(self, info: ValidationInfo) -> Self:
        # There is no context when keys have been dropped because a mod removed what they named. That is no error.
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
    """A scene with choices, which the party finds at a site.

    Each site draws one of the events that name the site in `at`, and whose test of a place holds there.
    """

    at: list[Annotated[str, name_in("site")]] = Field(description="The sites at which the event can happen.")
    weight: Weight = Field(1, description="The relative chance of this event, among the events that suit a site.")
    text: Text = Field("", description="The words that describe the scene.")
    scene: list[PropId] = Field(
        [], max_length=4, description="The drawings in the event's picture. By default, the picture shows the site."
    )
    choice: dict[Id, Choice] = Field(
        min_length=1, max_length=6, description="The choices. Write each as a table, `[event.ID.choice.NAME]`."
    )


class SiteKeys(Table):
    """The keys that the expedition adds to `[site.ID]`. Read them with `rules().site[id].own(SiteKeys)`."""

    text: Text = Field("", description="A line for the tooltip, which says what the party can expect here.")
    scenery: bool = Field(
        False,
        description="Whether the site is only scenery, unless a leg chooses it for an event because it is near the "
        "party's way.",
    )
    spawns_every: Count = Field(
        0, description="Makes the site a lair, which spawns a monster once in this many days until it is used up."
    )
    reward: Effects | None = Field(
        None,
        description="The effects that each such site gives when a beacon is lit, if the site is known and not "
        "blighted.",
    )
    used_prop: PropId | None = Field(None, description="The drawing that stands beside the site once it is used up.")


class EditorKeys(Table):
    """The keys that the expedition adds to `[editor]`."""

    beacon_prop: PropId | None = Field(None, description="The drawing that marks each beacon in the editor.")


class HintRule(Table):
    """A piece of advice for a first run. A hint is shown until the player acts on it or dismisses it."""

    when: Literal[
        "start", "walked", "tired", "site", "monster", "hungry", "blight", "night", "seed", "answer", "rite", "planted"
    ] = Field(description="The situation in which the hint appears.")
    until: Literal["walked", "planted", "answered", "fought"] | None = Field(
        None,
        description="Makes the hint a lesson, which stays until the player has done this. Otherwise the hint stays "
        "for one day.",
    )
    icon: PropId | None = Field(None, description="The hint's picture.")
    text: Text = Field(description="The advice.")
