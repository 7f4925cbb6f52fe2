"""The models of the entries that give bonuses: hero classes, gear, boons, the ladder's levels and monsters' traits."""

from typing import Annotated, Literal

from pydantic import Field

from components import Chance, Entry, Health, PropId, Table
from components.actors import ActionId, Costs, Effects, Protection
from components.expedition.tables import Bonus, Positive, SeedId
from components.rules import StateId, Text, Weight, name_in

Skill = Literal["might", "wits", "stealth"]
SmallBonus = Annotated[int, Field(ge=-6, le=6)]
SkillBonus = Annotated[float, Field(ge=-1, le=1)]
TraitId = Annotated[str, name_in("trait")]


class Perks(Table):
    """The bonuses that a hero class, an item, a boon or a status condition gives to the whole party."""

    text: Text = Field("", description="A line that tells the player what this class, item, boon or condition does.")
    prop: PropId | None = Field(None, description="The drawing that represents this class, item, boon or condition.")
    costs: Costs = Field(
        {},
        description="The most movement points that the party pays to enter a hex with this terrain, tag, site or "
        "tile state, even an impassable hex.",
    )
    sight: SmallBonus = Field(0, description="Extra hexes of sight.")
    night_sight: SmallBonus = Field(0, description="Extra hexes of sight on dark days.")
    movement_slots: SmallBonus = Field(0, description="Extra dice slots in the morning's roll for movement.")
    forage: Bonus = Field(0, description="Extra supplies from camping, on a hex where camping finds any.")
    camp_heals: Bonus = Field(0, description="Extra health from camping.")
    meat: Bonus = Field(0, description="Extra supplies from each slain monster.")
    strike_slots: SmallBonus = Field(
        0,
        description="Extra wounds (or dice slots, if strikes are rolled) for the strike of the hero with the most "
        "`might`.",
    )
    armor: SmallBonus = Field(
        0,
        description="The wounds (or dice slots, if the attack is rolled) taken off each monster's attack. At "
        "least one always remains.",
    )
    stealthy: SmallBonus = Field(0, description="The hexes taken off every monster's sight.")
    blight_ward: Bonus = Field(0, description="The party takes this many fewer wounds for a night on blighted land.")
    most_focus: SmallBonus = Field(0, description="The party can hold this much more Focus.")
    most_seeds: SmallBonus = Field(0, description="Extra seed cards dealt in each leg of the run.")
    plant_reach: SmallBonus = Field(0, description="The party can plant seed cards this many hexes further away.")
    toss: SkillBonus = Field(
        0, description="Added to `shaping.toss`, so that each planted seed tends to cover more hexes."
    )
    actions: list[ActionId] = Field(
        [],
        description="Extra combat moves. A class gives them to its own hero. An item, a boon or a condition gives "
        "them to every hero.",
    )
    sows: dict[SeedId, StateId] = Field(
        {}, description="Maps a seed card's id to a tile state. The land that the seed grows also gets that state."
    )
    skills: dict[Skill, SkillBonus] = Field(
        {}, description="Added to every hero's chance to pass a dice slot in this skill."
    )


class SeedBonus(Table):
    """What a class, an item, a boon or a level adds to the numbers of one kind of seed."""

    wounds: Bonus = Field(0, description="Added to the seed's `wounds`.")
    burns_back: Bonus = Field(0, description="Added to the seed's `burns_back`.")


class LastingPerks(Perks, Entry):
    """The bonuses of a hero class, an item, a boon or a level: those of `Perks`, and some that conditions lack."""

    movement: SmallBonus = Field(0, description="Extra movement points each day.")
    taught_to: Skill | None = Field(
        None, description="If this is given, only the hero who is best at this skill gets the `actions`."
    )
    move_bonus: dict[ActionId, Effects] = Field(
        {},
        description="More effects on the target when a hero's move succeeds, by the move's id: "
        "`{ shoot = { push = 1, bump = 1 } }`. A move pushes only once, so use `force` to lengthen its own push.",
    )
    seed_bonus: dict[SeedId, SeedBonus] = Field(
        {}, description="What is added to a seed's numbers, by the seed's id: `{ ember = { wounds = 2 } }`."
    )
    force: SmallBonus = Field(0, description="The heroes' pushes and pulls go this many hexes further.")
    impact: SmallBonus = Field(0, description="Extra wounds when a hero pushes a monster into a hazard or a monster.")
    chains: bool = Field(
        False, description="If true, a hero's push that has `bump` is passed on to the monster that it bumps into."
    )
    each_leg: Effects | None = Field(
        None, description="Effects on the party when each leg begins. A boon also has them when it is taken."
    )
    on_plant: Effects | None = Field(None, description="Effects on the party whenever it plants a seed.")
    on_slay: Effects | None = Field(None, description="Effects on the party whenever a monster that it knows of dies.")
    on_attacked: Effects | None = Field(None, description="Effects on each monster whose move hits the party.")


class RunPerks(LastingPerks):
    """The keys that boons and levels share. Besides giving bonuses to the party, they can change monsters and legs."""

    monster_trait: TraitId | None = Field(None, description="Every monster but the guardians gets this trait.")
    guardian_trait: TraitId | None = Field(None, description="Every guardian gets this trait.")
    lead: SmallBonus = Field(0, description="Added to the difficulty's `lead` in each leg that begins afterwards.")
    groups: SmallBonus = Field(0, description="Extra groups of monsters in each leg that begins afterwards.")
    beacon_heals: Bonus = Field(0, description="Added to `beacons.heals`.")


class TraitRule(Entry):
    """A lasting change to monsters. A boon or a level gives it to them, with `monster_trait` or `guardian_trait`."""

    most_health: Bonus = Field(0, description="Added to the monster's health.")
    attack: SmallBonus = Field(0, description="Added to the monster's `attack`.")
    armor: SmallBonus = Field(0, description="Added to the monster's `armor`.")
    movement: SmallBonus = Field(0, description="Added to the monster's `movement`.")
    sight: SmallBonus = Field(0, description="Added to the monster's `sight`.")
    actions: list[ActionId] = Field([], description="Extra combat moves, which come after the monster's own.")


class ClassRule(LastingPerks, Protection):
    """A kind of hero. The party has the class's bonuses for as long as the hero is alive."""

    health: Positive = Field(8, description="The hero's full health.")
    might: Chance = Field(0.5, description="The chance that each dice slot passes in a test of strength.")
    wits: Chance = Field(0.5, description="The chance that each dice slot passes in a test of cleverness.")
    stealth: Chance = Field(0.5, description="The chance that each dice slot passes when hiding or stealing.")
    seed: SeedId | None = Field(
        None, description="A seed card that a party with this hero is always dealt in the first leg of the run."
    )

    def components(self) -> list[object]:
        """Returns the components that a new hero gets from this class."""
        return [Health(self.health, self.health)]


class ConditionKeys(Perks):
    """The keys that the expedition adds to `[condition.ID]`."""

    might: SkillBonus = Field(0, description="Added to every hero's `might`.")
    wits: SkillBonus = Field(0, description="Added to every hero's `wits`.")
    stealth: SkillBonus = Field(0, description="Added to every hero's `stealth`.")
    attack: SmallBonus = Field(0, description="Added to the `attack` of a monster that has the condition.")


class ItemRule(LastingPerks, Protection):
    """A piece of gear. The party can have only one of each item."""

    weight: Weight = Field(
        1,
        description="The relative chance that a site offers this item. With 0, it appears only where another rule "
        "names it.",
    )


class BoonRule(RunPerks, Protection):
    """A boon, which is a bonus for the rest of the run. A saved village gives one, and a lit beacon offers a choice."""

    weight: Weight = Field(1, description="The relative chance that this boon is offered.")
    gain: Effects = Field(
        Effects.model_construct(), description="The effects that happen once, when the boon is taken."
    )
    pairs_with: list[Annotated[str, name_in("boon")]] = Field(
        [],
        description="The boons with which this one is much stronger. A lit beacon offers one boon that completes "
        "a pair, if there is any, and the card says so. Name a pair in only one of its two boons.",
    )
    worth: float = Field(10, ge=0, le=1000, description="How much a bot values this boon, measured in gold coins.")


class LevelRule(RunPerks):
    """One level of the ladder, which adds one rule to a run. `text` states that rule in one line.

    The levels are numbered from 1, in the order in which the rules define them. A run on level 3 has the rules of the
    levels 1, 2 and 3.
    """

    text: Text = Field(description="The line that tells the player the level's rule.")
