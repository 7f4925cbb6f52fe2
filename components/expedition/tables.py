"""The models of the expedition's tables of numbers, such as `[party]` and `[day]`, and of its difficulties."""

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
MonsterId = Annotated[str, name_in("monster")]


class PartyRule(Table):
    """The party of heroes, and what it starts a run with."""

    classes: list[Annotated[str, name_in("class")]] = Field(
        [], description="The heroes' classes, unless the player chooses others."
    )
    size: int = Field(3, ge=1, le=5, description="The number of heroes in the party.")
    difficulty: Annotated[str, name_in("difficulty")] | None = Field(
        None, description="The difficulty, unless the player chooses another."
    )
    items: list[ItemId] = Field([], description="The gear that the party starts with.")
    gold: Count = Field(0, description="The gold that the party starts with.")
    focus: Count = Field(
        0, description="The Focus that the party starts with. Spending one Focus makes one dice slot of a roll pass."
    )
    most_focus: int = Field(0, ge=0, le=12, description="The most Focus that the party can hold.")
    tiles_per_focus: Positive = Field(
        70, description="The party regains one Focus each time it has seen this many new tiles."
    )
    sight: int = Field(4, ge=1, le=12, description="How many hexes the party sees by day.")
    best_chance: Chance = Field(
        0.95, description="Gear and other bonuses never raise a dice slot's chance to pass above this."
    )
    costs: Costs = Field(
        {"planted": 6},
        description="The most movement points that the party pays to enter a hex with this terrain, tag, site or "
        "tile state, even an impassable hex. The default lets the party cross the lakes and crags "
        "that it has planted.",
    )
    actions: list[ActionId] = Field(["strike"], description="The combat moves that every hero has.")
    stand: PropId | None = Field(None, description="The drawing of the base on which the heroes stand.")
    boat_stand: PropId | None = Field(None, description="The drawing that replaces `stand` on water.")

    def components(self) -> list[object]:
        """Returns the components that a new party gets from this table."""
        return [Vision(self.sight), Mover(0, dict(self.costs))]


class DayRule(Table):
    """The settings for a day, which is one turn: movement, food and darkness."""

    movement: Count = Field(4, description="The movement points that the party gets each morning.")
    movement_slots: int = Field(
        0,
        ge=0,
        le=8,
        description="The dice slots that are rolled each morning. Each slot that passes gives one more movement point.",
    )
    movement_chance: Chance = Field(0.6, description="The chance that each of the `movement_slots` passes.")
    eats: Count = Field(
        0, description="The supplies that the party eats each day. With 0, there is no hunger and no camping."
    )
    hunger: Count = Field(2, description="The health that each hero loses on a day without enough supplies.")
    camp_heals: Count = Field(1, description="The health that each hero regains in camp, if the party has food.")
    days: Positive = Field(
        4, description="The number of bright days in a row. `nights` dark days follow them, and then the cycle repeats."
    )
    nights: Count = Field(
        0, description="The number of dark days, on which the party sees less, that follow the bright `days`."
    )
    night_sight: Count = Field(2, description="The hexes of sight that the party loses on a dark day.")
    night_color: Color = Field("#8f9bd6", description="On a dark day, the map's colours are multiplied by this colour.")


class GroundRule(Table):
    """The effects of the ground on camping, fights and the veins of Blight.

    The tables below are keyed by terrain id, tag, site or tile state. If several keys match one hex, their values are
    added up.
    """

    forage: dict[Word, Bonus] = Field(
        {},
        description="The supplies that camping finds on a hex with this terrain, tag, site or tile state. Each "
        "hex can be foraged once.",
    )
    river_forage: Bonus = Field(1, description="The extra supplies that camping finds on a river or a pond.")
    cover: dict[Word, Annotated[float, Field(ge=-1, le=1)]] = Field(
        {},
        description="The cover that a hex gives. Any cover takes one wound off a ranged attack. If the attack is "
        "rolled, the cover is instead subtracted from each dice slot's chance.",
    )
    vantage: dict[Word, Annotated[int, Field(ge=-6, le=6)]] = Field(
        {},
        description="The height of a hex, which is added to the party's sight. An attack from higher ground does "
        "one more wound.",
    )
    hazard: dict[Word, Count] = Field(
        {},
        description="The wounds taken by an actor that is pushed into a hex with this terrain, tag, site or tile "
        "state.",
    )
    blight: dict[Word, Annotated[float, Field(ge=0.1, le=50)]] = Field(
        {},
        description="The nights that a vein of Blight needs to enter a hex with this terrain, tag, site or tile "
        "state. Several matching values are multiplied, not added. A hex that matches none takes one "
        "night.",
    )


class BeaconRule(Table):
    """The beacons. A beacon is the goal of one leg of the run, and is placed when that leg begins."""

    count: int = Field(3, ge=1, le=6, description="The number of beacons that must be lit to win.")
    nearest: int = Field(
        10, ge=2, le=60, description="The least distance from the start of a leg of the run to its beacon, in hexes."
    )
    furthest: int = Field(
        12, ge=2, le=60, description="The greatest distance from the start of a leg of the run to its beacon, in hexes."
    )
    boons: int = Field(
        3,
        ge=0,
        le=4,
        description="The number of boons (lasting bonuses) that a lit beacon offers. The player takes one.",
    )
    boat: ItemId | None = Field(
        None, description="The item that the party is given if it cannot reach a beacon by land."
    )
    guardians: list[MonsterId] = Field(
        [], description="The kinds of monster that guard beacons. Each beacon gets one, in a random order."
    )
    scatters: Count = Field(0, description="Lighting a beacon drives off the monsters within this many hexes.")
    heals: Count = Field(
        3, description="The health that each hero gains when a beacon is lit. A fallen hero returns with this much."
    )
    prop: PropId | None = Field(None, description="The drawing of an unlit beacon.")
    lit_prop: PropId | None = Field(None, description="The drawing of a lit beacon.")


class LegRule(Table):
    """The villages, monsters and site events of one leg of the run, which is the journey to one beacon."""

    fight_days: Count = Field(
        2,
        description="The days of fighting that are added to the party's walking time, when the game decides how "
        "soon the veins of Blight arrive.",
    )
    villages: int = Field(
        2,
        ge=0,
        le=2,
        description="The number of villages in a leg of the run. They lie on opposite sides of the party's route "
        "to the beacon, and a vein of Blight crawls toward each.",
    )
    village_distance: Annotated[list[Annotated[int, Field(ge=2, le=12)]], whole_range("[3, 4]"), PAIR] = Field(
        [3, 4],
        description="The least and the greatest distance in hexes between a village and the party's route to the "
        "beacon.",
    )
    village_lead: int = Field(
        0, ge=-20, le=20, description="The villages' veins arrive this many days before the beacon's vein does."
    )
    village_site: SiteId | None = Field(None, description="The site whose drawing and names the villages use.")
    groups: int = Field(1, ge=0, le=6, description="The number of groups of monsters in the first leg.")
    groups_added: int = Field(1, ge=0, le=3, description="Each leg has this many more groups than the leg before.")
    group_health: int = Field(
        8, ge=1, le=40, description="Monsters are added to a group until their total health reaches this."
    )
    events: int = Field(
        2,
        ge=0,
        le=4,
        description="In each leg of the run, at most this many `scenery` sites near the party's route are given a "
        "site event.",
    )
    event_site: SiteId | None = Field(
        None,
        description="The site that is placed beside the party's route to hold a site event, if no `scenery` site "
        "stands there.",
    )


class BlightRule(Table):
    """The veins of Blight, and the land that they leave behind. `ground.blight` sets the veins' speed."""

    damage: Count = Field(1, description="The wounds that the party takes for a night on blighted land.")
    prop: PropId | None = Field(None, description="The drawing at the head (the advancing end) of a vein of Blight.")
    color: Color = Field("#4a2560", description="The colour that tints blighted land.")
    stain: Chance = Field(0.8, description="How strongly `color` tints blighted land.")
    props: list[PropId] = Field([], description="The drawings that stand on blighted land.")


class FightRule(Table):
    """The settings for where monsters appear, how they behave, and how fights are resolved."""

    safe_radius: Count = Field(
        5, description="No monster is placed nearer than this many hexes to the start of a leg of the run."
    )
    spacing: Count = Field(
        4,
        description="A stray monster (see `difficulty.ID.monsters`) never appears nearer than this many hexes to "
        "another monster.",
    )
    hexes_per_level: Positive = Field(
        1000,
        description="A monster's level is its distance from the run's start divided by this, or the number of lit "
        "beacons if that is more.",
    )
    level_health: Count = Field(0, description="The health that each level adds to a monster.")
    guardian_level_health: Count = Field(
        0, description="The further health that each level adds to a beacon's guardian."
    )
    level_aim: Chance = Field(0.04, description="The `aim` that each level adds to a monster.")
    night_aim: Chance = Field(0.1, description="The `aim` that monsters gain on a dark day.")
    night_boldness: int = Field(
        1, ge=0, le=6, description="The sight and the movement that monsters gain on a dark day."
    )
    company_beyond: Count = Field(
        16, description="At this distance from the run's start or further, a group of monsters may have two kinds."
    )
    company: Chance = Field(
        0,
        description="The chance that a group of monsters at `company_beyond` or further has a second kind, if "
        "another kind lives nearby.",
    )
    alarm: Count = Field(
        0,
        description="When a monster hunts the party or is slain, the monsters within this many hexes of it hunt the "
        "party too.",
    )
    strike: ActionId | None = Field(
        "strike", description="The combat move that all heroes make when the player clicks a monster."
    )
    blow: ActionId | None = Field(
        "blow", description="The combat move that a monster makes if it can make none of its own."
    )
    strike_slots: int = Field(
        2, ge=1, le=4, description="The wounds of a hero's strike, or its dice slots if the strike is rolled."
    )
    sneak_slots: int = Field(
        3,
        ge=1,
        le=8,
        description="The dice slots that a hero rolls to hide. The monster's `alertness` says how many must pass.",
    )
    fooled_turns: Positive = Field(
        2, description="The number of days for which a monster ignores a party that has hidden."
    )
    forgotten_beyond: int = Field(
        12, ge=4, le=30, description="Monsters that are further than this from the party keep still."
    )
    lair_brood: Count = Field(
        2, description="A lair (a site with `spawns_every`) spawns no monster while this many monsters are near it."
    )


class ShapingRule(Table):
    """The settings for the party's hand of seed cards, for planting, and for fire."""

    most_seeds: int = Field(
        4,
        ge=0,
        le=6,
        description="The number of seed cards that are dealt in each leg of the run. They are all of different kinds.",
    )
    plant_reach: int = Field(2, ge=0, le=6, description="How many hexes from the party a seed can be planted.")
    toss: Chance = Field(
        0.5,
        description="A planted seed always covers its middle hex. This is the chance that it also covers each of "
        "the six neighbours.",
    )
    burns: list[Ground] = Field(
        [],
        description="The terrain ids or tags through which fire spreads. They become the key `on` of "
        "`[change.fire_spreads]`.",
    )
    fire_turns: Positive = Field(1, description="The number of turns for which a hex burns.")
    leaves: list[Ground] = Field(
        [],
        description="The terrain that a fire leaves behind, as terrain ids or tags. The first one that exists in "
        "the rules is used.",
    )


class ScoreRule(Table):
    """The points that make up the score at the end of a run."""

    beacon: Count = Field(300, description="The points for each lit beacon.")
    win: Count = Field(600, description="The points for winning.")
    level: Count = Field(0, description="The further points for winning, for each level of the ladder.")
    hero: Count = Field(60, description="The points for each hero who is still alive.")
    spare_day: Count = Field(
        25, description="The points for each day by which the party beat the vein of Blight to a beacon."
    )
    saved_site: Count = Field(0, description="The points for each saved village.")
    gold: Count = Field(2, description="The points for each coin.")
    tiles_per_point: Positive = Field(4, description="The party gets one point each time it has seen this many tiles.")


class DifficultyRule(Entry):
    """A level of difficulty that the player can choose."""

    text: Text = Field("", description="A line that describes this difficulty to the player.")
    lead: int = Field(
        2,
        ge=-20,
        le=20,
        description="The veins of Blight arrive this many days before a party that plants nothing could light the "
        "beacon. Lower is easier.",
    )
    health: int = Field(0, ge=-20, le=20, description="The health that is added to each hero.")
    supplies: Count = Field(0, description="The supplies that the party starts with.")
    monsters: Chance = Field(
        0,
        description="The chance that stray monsters appear on each newly seen tile, in addition to the groups "
        "that each leg of the run places.",
    )
    aim: float = Field(0, ge=-1, le=1, description="The amount that is added to every monster's `aim`.")
    score: float = Field(1, ge=0, le=100, description="The score is multiplied by this.")
