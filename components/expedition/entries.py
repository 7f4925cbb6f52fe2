"""The expedition's entries: classes, gear, monsters, seeds and events."""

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
    """What a class, an item, a boon or a condition does for the whole party."""

    text: Text = Field("", description="What it does, for the player.")
    prop: PropId | None = Field(None, description="Its drawing.")
    costs: Costs = Field({}, description="Hexes with these words cost no more than this, even if impassable.")
    sight: SmallBonus = Field(0, description="Hexes of sight.")
    night_sight: SmallBonus = Field(0, description="Hexes of sight, at night only.")
    movement_slots: SmallBonus = Field(0, description="Slots in the morning's roll.")
    forage: Bonus = Field(0, description="Supplies, where camping finds any.")
    camp_heals: Bonus = Field(0, description="Health, in camp.")
    meat: Bonus = Field(0, description="Supplies, from each monster slain.")
    strike_slots: SmallBonus = Field(0, description="Wounds, or slots, in the strike of the mightiest hero.")
    armor: SmallBonus = Field(
        0, description="Wounds, or slots, taken off each blow of a monster's. One always remains."
    )
    stealthy: SmallBonus = Field(0, description="Hexes taken off monsters' sight.")
    blight_ward: Bonus = Field(0, description="Taken off the Blight's damage.")
    most_focus: SmallBonus = Field(0, description="Room for Focus.")
    most_seeds: SmallBonus = Field(0, description="Seeds dealt in each leg.")
    plant_reach: SmallBonus = Field(0, description="Hexes of reach in planting.")
    toss: SkillBonus = Field(0, description="Added to the chance of each hex of a seed's shape.")
    actions: list[ActionId] = Field([], description="Moves: a class's for that hero, and an item's for all.")
    sows: dict[SeedId, StateId] = Field({}, description="The land that this seed grows gets this state too.")
    skills: dict[Skill, SkillBonus] = Field({}, description="Added to every hero's chances.")


class LastingPerks(Perks, Entry):
    """The perks of a class, an item or a boon. A condition has `movement` in every game already."""

    movement: SmallBonus = Field(0, description="Movement points a day.")


class ClassRule(LastingPerks):
    """A kind of hero. Its perks hold while it stands."""

    health: Positive = Field(8, description="At full strength.")
    might: Chance = Field(0.5, description="The chance of each slot, in feats of strength.")
    wits: Chance = Field(0.5, description="In riddles.")
    stealth: Chance = Field(0.5, description="In hiding and stealing.")
    seed: SeedId | None = Field(None, description="A seed that the first leg always deals.")

    def components(self) -> list[object]:
        return [Health(self.health, self.health)]


class ConditionKeys(Perks):
    might: SkillBonus = Field(0, description="Added to every hero's.")
    wits: SkillBonus = Field(0, description="The same.")
    stealth: SkillBonus = Field(0, description="The same.")
    attack: SmallBonus = Field(0, description="Wounds, or slots, in a monster's moves.")


class ItemRule(LastingPerks):
    """A piece of gear. The party has each at most once."""

    weight: Weight = Field(1, description="How often it is the one on offer. With 0, only by name.")


class BoonRule(LastingPerks):
    """A saved village gives one, and a lit beacon offers a choice. The party keeps them."""

    weight: Weight = Field(1, description="How often it is offered.")
    gain: Effects = Field(Effects.model_construct(), description="What happens on taking it.")
    worth: float = Field(10, ge=0, le=1000, description="What a bot would pay for it, in coins.")


class RiteRule(PlaceTest, Entry):
    """A beacon has one, and cannot be lit until this test of its place holds. It gets none that holds at the start."""

    text: Text = Field("", description="What it asks for, in a few words. Left out: made from the test.")
    seed: SeedId = Field(description="The seed that can meet it. A party that stands on the beacon is given it.")
    weight: Weight = Field(1, description="How often a beacon has it.")
    of_wild_land: ClassVar[bool] = False

    @model_validator(mode="after")
    def _makes_sense(self, info: ValidationInfo) -> Self:
        if info.context is not None and not self.words_named:
            raise ValueError("it asks for nothing: give it `beside`, `near` or `far_from`")
        return self


class MonsterRule(PlaceTest, ActorRule):
    """A kind of monster. It keeps still until it sees the party, and then hunts it. Its health is that at level 0.

    It appears where its test of a place holds. Without `on`, that is on any passable ground.
    """

    text: Text = Field("", description="A line about it, in its tooltip.")
    weight: Weight = Field(1, description="How often, among those that suit. With 0, only by name.")
    beyond: Count = Field(0, description="It appears no nearer to the start than this.")
    attack: int = Field(2, ge=1, le=10, description="The wounds of its blow and of most moves, or their slots.")
    aim: Chance = Field(0.5, description="The chance of each slot, in a move that is rolled.")
    alertness: int = Field(2, ge=1, le=8, description="Slots that must pass to feint at it, or to hide from it.")
    band: int = Field(1, ge=1, le=4, description="The least number of its kind in a group.")
    surrounds: Outcome | None = Field(None, description="As a guardian, it has two hexes of this terrain beside it.")
    arena: Outcome | None = Field(
        None, description="Its own hex, and the other open ones beside it, turn to this, if it is passable."
    )
    escort: list[Annotated[str, name_in("monster")]] = Field([], description="As a guardian, it has these beside it.")
    fears: SeedId | None = Field(
        None,
        description="As a guardian, its leg deals this seed and names it as its weakness. Its moves must make it so.",
    )
    gold: Count = Field(0, description="Its loot.")
    meat: Count = Field(0, description="Supplies from it.")


class SeedRule(Entry):
    """It grows land in its dealt shape, whatever the climate. One that can grow nothing in a world is not dealt."""

    text: Text = Field("", description="What it is for.")
    price: Text = Field("", description="What it costs the player to have it there.")
    prop: PropId | None = Field(None, description="Its drawing.")
    weight: Weight = Field(1, description="How often a leg deals it. With 0, only by name.")
    grows: list[Ground] = Field([], description="It grows the first terrain that has one of these words.")
    but: list[Ground] = Field([], description="Except these, unless that leaves none.")
    set: StateId | None = Field(None, description="Each hex gets this state too. Without `grows`, it gets only that.")
    spares: list[Word] = Field([], description="It does not take on hexes with these words.")
    wounds: Count = Field(0, description="For each monster that stands where it grows.")
    burns_back: int = Field(
        0, ge=0, le=20, description="On a vein's head, it turns so many of its hexes to clean land."
    )
    animation: AnimationId | None = Field(None, description='On each hex that it grows. Left out: "plant".')

    @model_validator(mode="after")
    def _makes_sense(self, info: ValidationInfo) -> Self:
        if info.context is not None and not {"grows", "set"} & self.model_fields_set:
            raise ValueError("it changes nothing: give it `grows` or `set`")
        return self


def starts_fight(effects: Table) -> bool:
    """Whether they start a fight."""
    return bool(getattr(effects, "monster", None) or getattr(effects, "ambush", False))


class Choice(Table):
    """One thing to do at an event. Leaving is always offered too."""

    text: Text = Field(description="What the button says.")
    price: dict[Literal["gold", "supplies", "focus"], Positive] = Field({}, description="Paid first, whatever comes.")
    skill: Skill | None = Field(None, description="The hero who is best at it rolls. Left out: it just succeeds.")
    slots: int = Field(3, ge=1, le=8, description="Slots rolled.")
    need: int = Field(2, ge=1, le=8, description="How many must pass.")
    success: Effects = Field(Effects.model_construct(), description="If they do.")
    failure: Effects = Field(Effects.model_construct(), description="If not.")
    victory: Effects = Field(Effects.model_construct(), description="On slaying a monster that this choice roused.")
    stay: bool = Field(False, description="The event goes on afterwards. Otherwise the site is used up.")
    once: bool = Field(False, description="With `stay`: it can be chosen only once at each site.")

    @model_validator(mode="after")
    def _makes_sense(self, info: ValidationInfo) -> Self:
        # Without a context, keys may have been dropped because a mod removed what they named.
        if info.context is None:
            return self
        if self.skill is None and (idle := {"slots", "need", "failure"} & self.model_fields_set):
            raise ValueError(f"`{min(idle)}` has no effect without a `skill`")
        if self.once and not self.stay:
            raise ValueError("`once` has no effect without `stay`")
        if "victory" in self.model_fields_set and not (starts_fight(self.success) or starts_fight(self.failure)):
            raise ValueError("`victory` has no effect unless `success` or `failure` has a `monster` or an `ambush`")
        if self.need > self.slots:
            raise ValueError(f"it needs {self.need} of only {self.slots} slots")
        return self


class EventRule(PlaceTest, Entry):
    """What the party finds at a site. Each site draws one of the events that name it and suit its place."""

    at: list[Annotated[str, name_in("site")]] = Field(description="The sites at which it can happen.")
    weight: Weight = Field(1, description="How often, among those.")
    text: Text = Field("", description="The scene.")
    scene: list[PropId] = Field([], max_length=4, description="What its picture shows. Left out: the site.")
    choice: dict[Id, Choice] = Field(
        min_length=1, max_length=6, description="Each is a table: `[event.ID.choice.NAME]`."
    )


class SiteKeys(Table):
    text: Text = Field("", description="What the tooltip promises.")
    scenery: bool = Field(False, description="It has an event only where a leg chooses it, close to the way.")
    spawns_every: Count = Field(0, description="Turns between the monsters that it spawns, until it is used up.")
    reward: Effects | None = Field(None, description="On lighting a beacon, from each known one that is not blighted.")
    used_prop: PropId | None = Field(None, description="Stands beside it once it is used up.")


class EditorKeys(Table):
    beacon_prop: PropId | None = Field(None, description="On each beacon.")


class HintRule(Table):
    """Advice for a first run. Each is shown until the player has acted on it, or dismisses it."""

    when: Literal[
        "start", "walked", "tired", "site", "monster", "hungry", "blight", "night", "seed", "answer", "rite", "planted"
    ] = Field(description="The situation.")
    until: Literal["walked", "planted", "answered", "fought"] | None = Field(
        None, description="It is a lesson, and stays until the player has done this. Left out: it stays for the day."
    )
    icon: PropId | None = Field(None, description="Its picture.")
    text: Text = Field(description="The advice.")
