"""The expedition's single tables: its numbers."""

from typing import Annotated

from pydantic import Field

from components.actors import Mover, Vision
from components.actors.action_rules import ActionId
from components.actors.actor_rules import Costs
from components.rules import Chance, Color, Entry, Table, Text, name_in
from components.rules.place_test import Word
from components.rules.world_rules import Ground, PropId

Count = Annotated[int, Field(ge=0, le=1000)]
Positive = Annotated[int, Field(ge=1, le=1000)]
Bonus = Annotated[int, Field(ge=-1000, le=1000)]
ItemId = Annotated[str, name_in("item")]
SeedId = Annotated[str, name_in("seed")]


class PartyRule(Table):
    """The party, and what it sets out with."""

    classes: list[Annotated[str, name_in("class")]] = Field([], description="The heroes, unless others are chosen.")
    size: int = Field(3, ge=1, le=5, description="How many heroes.")
    difficulty: Annotated[str, name_in("difficulty")] | None = Field(None, description="Unless another is chosen.")
    gold: Count = Field(6, description="At the start.")
    focus: Count = Field(2, description="At the start. One Focus makes one slot certain.")
    most_focus: int = Field(4, ge=0, le=12, description="The most that it can hold.")
    tiles_per_focus: Positive = Field(70, description="Newly seen tiles that bring back one Focus.")
    sight: int = Field(4, ge=1, le=12, description="How many hexes it sees by day.")
    best_chance: Chance = Field(0.95, description="No gear lifts a slot's chance above this.")
    costs: Costs = Field(
        {"planted": 6}, description="As a class's. This is what lets it scramble over its own planting."
    )
    actions: list[ActionId] = Field(["strike", "feint", "hide"], description="The moves that every hero has.")
    stand: PropId | None = Field(None, description="What the heroes stand on.")
    boat_stand: PropId | None = Field(None, description="The same, on ground that is otherwise impassable.")

    def components(self) -> list[object]:
        return [Vision(self.sight), Mover(0, dict(self.costs))]


class DayRule(Table):
    """A turn, by day or by night."""

    movement: Count = Field(3, description="Movement points that each morning brings for certain.")
    movement_slots: int = Field(3, ge=0, le=8, description="Each that passes brings one more.")
    movement_chance: Chance = Field(0.6, description="Of each such slot.")
    eats: Count = Field(1, description="Supplies eaten each turn.")
    hunger: Count = Field(2, description="Health that each hero loses on a turn without supplies.")
    camp_heals: Count = Field(1, description="Health that each hero regains in camp, if there is food.")
    days: Positive = Field(4, description="Turns of daylight in a row.")
    nights: Count = Field(2, description="Turns of night that follow them.")
    night_sight: Count = Field(2, description="Hexes of sight lost at night.")
    night_color: Color = Field("#8f9bd6", description="What the night multiplies colours by.")


class GroundRule(Table):
    """What ground means to the party, by its words: terrains, tags and states. All that a hex has are added up."""

    forage: dict[Word, Bonus] = Field({}, description="Supplies that camping finds. A hex feeds you once.")
    river_forage: Bonus = Field(1, description="More, on a river or a pond.")
    cover: dict[Word, Annotated[float, Field(ge=-1, le=1)]] = Field(
        {}, description="Taken off the aim of moves against whoever stands there, and added to hiding."
    )
    vantage: dict[Word, Annotated[int, Field(ge=-6, le=6)]] = Field(
        {}, description="Hexes of sight gained there. Whoever has more of it has the high ground."
    )
    hazard: dict[Word, Count] = Field({}, description="Wounds for whoever is pushed into it. The Blight adds its own.")
    blight: dict[Word, Annotated[float, Field(ge=0.1, le=50)]] = Field(
        {}, description="How long the Blight takes to cross it, against 1. These are multiplied."
    )


class BeaconRule(Table):
    """The beacons. They stand round the start, and are chosen from the land as it is."""

    count: int = Field(3, ge=1, le=6, description="Light them all to win.")
    nearest: int = Field(20, ge=2, le=60, description="The least distance between two.")
    furthest: int = Field(30, ge=2, le=60, description="The greatest, from one to its neighbour.")
    out: Annotated[list[Annotated[float, Field(ge=0.1, le=3)]], Field(min_length=2, max_length=2)] = Field(
        [0.55, 0.95], description="How far the first and the last stand from the start, as shares of `nearest`."
    )
    leg_cost: Positive = Field(42, description="Places are preferred whose route from the neighbour costs about this.")
    boons: int = Field(3, ge=0, le=4, description="How many a lit beacon offers, of which one is taken.")
    boat: ItemId | None = Field(
        None, description="Given at the start, where no route runs by land. Left out: such worlds are refused."
    )
    guardians: list[Annotated[str, name_in("monster")]] = Field(
        [], description="In the order in which the beacons are found. The last repeats."
    )
    holds: Count = Field(3, description="Turns for which a lit beacon holds the Blight back.")
    scatters: Count = Field(0, description="Lighting one drives off the monsters within so many hexes.")
    heals: Count = Field(3, description="Health for each hero on lighting one. A fallen hero returns with it, too.")
    prop: PropId | None = Field(None, description="Its drawing.")
    lit_prop: PropId | None = Field(None, description="Its drawing, once lit.")


class BlightRule(Table):
    """It spreads from the start and from its roots, from hex to neighbouring hex."""

    grace: Count = Field(4, description="Turns before it starts.")
    speed: float = Field(
        3, gt=0, le=20, description="Hexes of plain ground a turn, at most. The difficulty's `slack` may slow it."
    )
    days_to_spare: Count = Field(4, description="It reaches no beacon sooner than this after the best route does.")
    rough: Chance = Field(
        1, description="The share of the days lost to rough ground that it allows for. Planting must win the rest."
    )
    rally: float = Field(1, ge=1, le=5, description="Its pace is multiplied by this once all beacons but one are lit.")
    early_days: Count = Field(0, description="More days to spare, at each beacon but the last.")
    damage: Count = Field(2, description="Health that each hero loses on ending a turn in it.")
    root: Annotated[str, name_in("monster")] | None = Field(
        None, description="The monster that stands by each way between two beacons, as a further root. Left out: none."
    )
    root_distance: int = Field(7, ge=2, le=30, description="How far a root lies from the beacon that it threatens.")
    root_lead: Count = Field(0, description="By about so many days, the roots beat the Blight from the start.")
    root_setback: Count = Field(6, description="Tearing a root out sets its Blight back by so many days.")
    awake_prop: PropId | None = Field(None, description="A root's drawing, once it has woken.")
    color: Color = Field("#4a2560", description="What it makes of the ground.")
    stain: Chance = Field(0.8, description="How strongly.")
    props: list[PropId] = Field([], description="What it leaves standing there.")


class FightRule(Table):
    """Monsters on the map, and fighting them."""

    safe_radius: Count = Field(7, description="No monster starts this near the start.")
    spacing: Count = Field(4, description="No monster appears on new land nearer than this to another.")
    hexes_per_level: Positive = Field(22, description="Monsters gain a level for each so many hexes from the start.")
    level_health: Count = Field(1, description="Health that a level adds.")
    level_aim: Chance = Field(0.04, description="Aim that a level adds.")
    night_aim: Chance = Field(0.1, description="Aim that night adds.")
    night_boldness: int = Field(1, ge=0, le=6, description="Sight and movement that night adds.")
    company_beyond: Count = Field(
        16, description="Further than this from the start, monsters may come in mixed groups."
    )
    company: Chance = Field(0, description="The chance that one there has company: another kind, if one lives near.")
    alarm: Count = Field(0, description="Monsters within so many hexes of one that the heroes hurt join the fight.")
    strike: ActionId | None = Field("strike", description="The move that all heroes make at one click.")
    blow: ActionId | None = Field("blow", description="The move of a monster that can make none of its own.")
    strike_slots: int = Field(2, ge=1, le=4, description="Each hero's slots in a strike. Each that passes is a wound.")
    sneak_slots: int = Field(
        3, ge=1, le=8, description="Slots of stealth in hiding. The monster says how many must pass."
    )
    fooled_turns: Positive = Field(2, description="Turns for which a monster ignores a party that hid.")
    flee_slots: int = Field(
        2, ge=1, le=8, description="Slots of stealth in breaking away. Unless all pass, the monster gets a blow."
    )
    flee_drops: Count = Field(1, description="Supplies lost in breaking away.")
    forgotten_beyond: int = Field(12, ge=4, le=30, description="Monsters further from the party than this keep still.")
    lair_brood: Count = Field(2, description="A lair spawns no more while this many monsters are near it.")


class ShapingRule(Table):
    """The hand of seeds, planting and burning."""

    most_seeds: int = Field(4, ge=1, le=6, description="How many seeds the party can hold.")
    offer_every: list[Positive] = Field(
        [2, 3], description="Mornings from one offer of seeds to the next: one of these, by chance. Empty: none."
    )
    offer_size: int = Field(2, ge=1, le=3, description="Seeds in an offer, of which one is taken.")
    seed_food: Count = Field(
        0, description="Supplies from eating an offer in place of taking a seed. With 0, none can be."
    )
    plant_reach: int = Field(2, ge=0, le=6, description="How far from the party a seed can be planted.")
    toss: Chance = Field(0.5, description="The chance that each neighbour of that hex grows too.")
    seed_reach: int = Field(3, ge=1, le=10, description="How far a seed grows into the unknown.")
    burns: list[Ground] = Field([], description="What can be set alight, and what `change.fire_spreads` runs through.")
    fire_reach: int = Field(3, ge=1, le=10, description="How far from the party a fire can be lit.")
    fire_turns: Positive = Field(1, description="How long a hex burns.")
    leaves: list[Ground] = Field([], description="What is left: the first of these that some terrain has.")


class ScoreRule(Table):
    """Points at the end."""

    beacon: Count = Field(300, description="For each beacon lit.")
    win: Count = Field(600, description="For winning.")
    hero: Count = Field(60, description="For each hero standing.")
    spare_day: Count = Field(25, description="For each turn by which the last beacon beat the Blight.")
    saved_site: Count = Field(
        0, description="On winning, for each known site with a `reward` that the Blight has not taken."
    )
    gold: Count = Field(2, description="For each coin.")
    tiles_per_point: Positive = Field(4, description="Tiles seen that make one point.")


class DifficultyRule(Entry):
    """A difficulty."""

    text: Text = Field("", description="One line for the player.")
    supplies: Count = Field(12, description="At the start.")
    monsters: Chance = Field(0.012, description="The chance of a monster on each newly seen tile.")
    aim: float = Field(0, ge=-1, le=1, description="Added to every monster's aim.")
    slack: float = Field(1.4, ge=1, le=10, description="The Blight leaves time for this multiple of the best route.")
    score: float = Field(1, ge=0, le=100, description="Multiplies the score.")
