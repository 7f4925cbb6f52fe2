"""The expedition's single tables: its numbers."""

from typing import Annotated

from pydantic import Field

from components import Chance, Color, Entry, PropId, Table
from components.actors import ActionId, Costs, Mover, Vision
from components.rules import PAIR, Ground, Text, Word, name_in, whole_range

Count = Annotated[int, Field(ge=0, le=1000)]
Positive = Annotated[int, Field(ge=1, le=1000)]
Bonus = Annotated[int, Field(ge=-1000, le=1000)]
ItemId = Annotated[str, name_in("item")]
SeedId = Annotated[str, name_in("seed")]
SiteId = Annotated[str, name_in("site")]


class PartyRule(Table):
    """The party, and what it sets out with."""

    classes: list[Annotated[str, name_in("class")]] = Field([], description="The heroes, unless others are chosen.")
    size: int = Field(3, ge=1, le=5, description="How many heroes.")
    difficulty: Annotated[str, name_in("difficulty")] | None = Field(None, description="Unless another is chosen.")
    gold: Count = Field(0, description="At the start.")
    focus: Count = Field(0, description="At the start. One Focus makes one slot certain.")
    most_focus: int = Field(0, ge=0, le=12, description="The most that it can hold.")
    tiles_per_focus: Positive = Field(70, description="Newly seen tiles that bring back one Focus.")
    sight: int = Field(4, ge=1, le=12, description="How many hexes it sees by day.")
    best_chance: Chance = Field(0.95, description="No gear lifts a slot's chance above this.")
    costs: Costs = Field(
        {"planted": 6}, description="As a class's. This is what lets it scramble over its own planting."
    )
    actions: list[ActionId] = Field(["strike"], description="The moves that every hero has.")
    stand: PropId | None = Field(None, description="What the heroes stand on.")
    boat_stand: PropId | None = Field(None, description="The same, on ground that is otherwise impassable.")

    def components(self) -> list[object]:
        return [Vision(self.sight), Mover(0, dict(self.costs))]


class DayRule(Table):
    """A turn, by day or by night."""

    movement: Count = Field(4, description="Movement points that each morning brings for certain.")
    movement_slots: int = Field(0, ge=0, le=8, description="Rolled each morning. Each that passes brings one more.")
    movement_chance: Chance = Field(0.6, description="Of each such slot.")
    eats: Count = Field(0, description="Supplies eaten each turn. With 0, there is no hunger and no camping.")
    hunger: Count = Field(2, description="Health that each hero loses on a turn without supplies.")
    camp_heals: Count = Field(1, description="Health that each hero regains in camp, if there is food.")
    days: Positive = Field(4, description="Turns of daylight in a row.")
    nights: Count = Field(0, description="Dark days that follow them.")
    night_sight: Count = Field(2, description="Hexes of sight lost at night.")
    night_color: Color = Field("#8f9bd6", description="What the night multiplies colours by.")


class GroundRule(Table):
    """What ground means to the party, by its words: terrains, tags and states. All that a hex has are added up."""

    forage: dict[Word, Bonus] = Field({}, description="Supplies that camping finds. A hex feeds you once.")
    river_forage: Bonus = Field(1, description="More, on a river or a pond.")
    cover: dict[Word, Annotated[float, Field(ge=-1, le=1)]] = Field(
        {}, description="Any cover takes one wound off a shot. In a rolled move, it is taken off the aim."
    )
    vantage: dict[Word, Annotated[int, Field(ge=-6, le=6)]] = Field(
        {},
        description="Hexes of sight gained there. Whoever has more of it has the high ground, and does one more wound.",
    )
    hazard: dict[Word, Count] = Field({}, description="Wounds for whoever is pushed into it.")
    blight: dict[Word, Annotated[float, Field(ge=0.1, le=50)]] = Field(
        {}, description="Nights that a vein needs to enter it, against 1. These are multiplied."
    )


class BeaconRule(Table):
    """The beacons. Each is the goal of one leg, and is chosen from the land when that leg begins."""

    count: int = Field(3, ge=1, le=6, description="Light them all to win.")
    nearest: int = Field(10, ge=2, le=60, description="The least distance from a leg's start to its beacon.")
    furthest: int = Field(12, ge=2, le=60, description="The greatest.")
    boons: int = Field(3, ge=0, le=4, description="How many a lit beacon offers, of which one is taken.")
    boat: ItemId | None = Field(None, description="Given to the party where no way to a beacon runs by land.")
    guardians: list[Annotated[str, name_in("monster")]] = Field(
        [], description="Each beacon has one of these, in a random order."
    )
    scatters: Count = Field(0, description="Lighting one drives off the monsters within so many hexes.")
    heals: Count = Field(3, description="Health for each hero on lighting one. A fallen hero returns with it, too.")
    prop: PropId | None = Field(None, description="Its drawing.")
    lit_prop: PropId | None = Field(None, description="Its drawing, once lit.")


class LegRule(Table):
    """What lies between a leg's start and its beacon."""

    fight_days: Count = Field(
        2, description="The veins' timing allows the party so many days for fighting, on top of its walk."
    )
    villages: int = Field(2, ge=0, le=2, description="They lie on opposite sides of the way, each with a vein.")
    village_distance: Annotated[list[Annotated[int, Field(ge=2, le=12)]], whole_range("[3, 4]"), PAIR] = Field(
        [3, 4], description="How far off the way they lie."
    )
    village_site: SiteId | None = Field(None, description="They take their drawing and their names from this site.")
    groups: int = Field(1, ge=0, le=6, description="Groups of monsters in the first leg.")
    groups_added: int = Field(1, ge=0, le=3, description="Each leg has so many more than the last.")
    group_health: int = Field(8, ge=1, le=40, description="Monsters join a group until it has this much health.")
    events: int = Field(2, ge=0, le=4, description="At most so many `scenery` sites close to the way have an event.")
    event_site: SiteId | None = Field(None, description="It is placed by the way, if no such site stands there.")


class BlightRule(Table):
    """The veins, and the land that they leave behind. `ground.blight` sets their speed."""

    damage: Count = Field(1, description="Wounds for a night spent on blighted land.")
    prop: PropId | None = Field(None, description="The drawing of a vein's head.")
    color: Color = Field("#4a2560", description="What it makes of the ground.")
    stain: Chance = Field(0.8, description="How strongly.")
    props: list[PropId] = Field([], description="What it leaves standing there.")


class FightRule(Table):
    """Monsters on the map, and fighting them."""

    safe_radius: Count = Field(5, description="No monster is placed nearer than this to a leg's start.")
    spacing: Count = Field(4, description="No stray monster appears nearer than this to another.")
    hexes_per_level: Positive = Field(
        1000, description="Monsters gain a level with each leg or, if that is more, for so many hexes from the start."
    )
    level_health: Count = Field(0, description="Health that a level adds to every monster.")
    guardian_level_health: Count = Field(0, description="Health that a level adds to a guardian as well.")
    level_aim: Chance = Field(0.04, description="Aim that a level adds, in rolled moves.")
    night_aim: Chance = Field(0.1, description="Aim that a dark day adds.")
    night_boldness: int = Field(1, ge=0, le=6, description="Sight and movement that a dark day adds.")
    company_beyond: Count = Field(
        16, description="Further than this from the start, monsters may come in mixed groups."
    )
    company: Chance = Field(0, description="The chance that a group there has a second kind, if one lives near.")
    alarm: Count = Field(
        0, description="Monsters within so many hexes of one that hunts the party, or is slain, hunt it too."
    )
    strike: ActionId | None = Field("strike", description="The move that all heroes make at one click.")
    blow: ActionId | None = Field("blow", description="The move of a monster that can make none of its own.")
    strike_slots: int = Field(2, ge=1, le=4, description="The wounds of a hero's strike, or its slots.")
    sneak_slots: int = Field(
        3, ge=1, le=8, description="Slots of stealth in hiding. The monster says how many must pass."
    )
    fooled_turns: Positive = Field(2, description="Turns for which a monster ignores a party that hid.")
    forgotten_beyond: int = Field(12, ge=4, le=30, description="Monsters further from the party than this keep still.")
    lair_brood: Count = Field(2, description="A lair spawns no more while this many monsters are near it.")


class ShapingRule(Table):
    """The hand of seeds, planting and fire."""

    most_seeds: int = Field(4, ge=0, le=6, description="Each leg deals so many seeds, of different kinds.")
    plant_reach: int = Field(2, ge=0, le=6, description="How far from the party a seed can be planted.")
    toss: Chance = Field(0.5, description="The chance that a seed's shape has each of the six hexes round its middle.")
    burns: list[Ground] = Field([], description="What `change.fire_spreads` runs through.")
    fire_turns: Positive = Field(1, description="How long a hex burns.")
    leaves: list[Ground] = Field([], description="What fire leaves: the first of these that some terrain has.")


class ScoreRule(Table):
    """Points at the end."""

    beacon: Count = Field(300, description="For each beacon lit.")
    win: Count = Field(600, description="For winning.")
    hero: Count = Field(60, description="For each hero standing.")
    spare_day: Count = Field(25, description="For each day by which a beacon was lit before its vein came.")
    saved_site: Count = Field(0, description="For each village saved.")
    gold: Count = Field(2, description="For each coin.")
    tiles_per_point: Positive = Field(4, description="Tiles seen that make one point.")


class DifficultyRule(Entry):
    """A difficulty."""

    text: Text = Field("", description="One line for the player.")
    lead: int = Field(
        2,
        ge=-20,
        le=20,
        description="The veins come so many days before a party that plants nothing lights the beacon.",
    )
    health: int = Field(0, ge=-20, le=20, description="Added to each hero's health.")
    supplies: Count = Field(0, description="At the start.")
    monsters: Chance = Field(0, description="The chance of stray monsters on each newly seen tile, beside the groups.")
    aim: float = Field(0, ge=-1, le=1, description="Added to every monster's aim, in rolled moves.")
    score: float = Field(1, ge=0, le=100, description="Multiplies the score.")
