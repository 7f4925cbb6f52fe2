"""The tables that shape the world. Their descriptions are the reference and the editors' hints.
The tables that make the land act: changes, periods, states, and what lies between hexes."""

from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator
from pydantic_core import PydanticCustomError

from components.rules.art_rules import AnimationId, Overhang, PropId
from components.rules.effects import ChanceEffects
from components.rules.values import (
    PAIR,
    TERRAIN_KEY,
    TERRAIN_OR_TAG,
    Chance,
    Color,
    Entry,
    FieldId,
    Picture,
    PlaceTest,
    Range,
    Tag,
    Text,
    Weight,
    Word,
    by_type,
    name_in,
    shaped,
    terrain_or_tag,
)

TerrainId = Annotated[str, name_in("terrain")]
Ground = Annotated[str, terrain_or_tag]
# Ground is drawn between these heights, in steps above the plain.
LOWEST_LEVEL = -2
HIGHEST_LEVEL = 6


class ActingGround(Entry):
    on_enter: ChanceEffects | None = Field(None, description="What it does to whoever steps on it.")
    on_rest: ChanceEffects | None = Field(None, description="What it does to whoever ends a turn on it.")


class TerrainRule(ActingGround):
    """A kind of ground. A new one needs only a colour."""

    color: Color = Field(description="The ground's colour.")
    weight: Weight = Field(1, description="How often it is drawn among those that fit. Base terrains have about 20.")
    where: dict[FieldId, Range] = Field({}, description="For each field, the values at which it can grow.")
    never_beside: list[Ground] = Field([], description="Terrain ids or tags that it never touches. It works both ways.")
    change_chance: Chance | None = Field(
        None,
        description="Its children's chance of change. Lower makes bigger clumps. Left out: the general one.",
    )
    becomes: dict[TerrainId, Weight] = Field(
        {}, description="Multiplies these terrains' weights when its child changes."
    )
    inside: list[Ground] | None = Field(
        None,
        description="It never grows from a parent, but replaces a tile whose six neighbours all have "
        "one of these ids or tags. Two such tiles are never side by side.",
    )
    chance: Chance = Field(0.05, description="With `inside`: how often it takes such a place.")
    passable: bool = Field(True, description="Whether it can be walked on.")
    move_cost: float = Field(1, ge=1, le=1000, description="Movement points to enter it.")
    blocks_sight: bool = Field(False, description="Whether it hides what lies behind it.")
    tags: list[Tag] = Field([], description="Words by which rivers, sites and other content find it.")
    props: list[PropId] = Field([], max_length=12, description="What stands on every tile. Repeat one to get more.")
    rare_props: list[PropId] = Field([], description="One tile in three gets one of these as well.")
    picture: Picture | None = Field(
        None, description="A PNG, JPEG or WebP file for the ground. It is stretched and cut to the hex."
    )
    pictures: list[Picture] = Field(
        [], max_length=64, description="In place of `picture`: variants of the ground, of which each hex picks one."
    )
    overhang: Overhang | None = Field(
        None,
        description="The parts of its pictures that stand outside the hex. With it, they are drawn whole, not cut.",
    )
    tiled: list[str] = Field(
        [], description='The tiles of Tiled maps that open as this terrain, such as "ground:3": a tileset and a number.'
    )
    shore: Color | None = Field(None, description="The foam drawn where it meets a terrain that has no `shore`.")
    height: int | None = Field(
        None,
        ge=LOWEST_LEVEL,
        le=HIGHEST_LEVEL,
        description="How many steps above the plain it is drawn. Left out: 0 or, with a `shore`, -1.",
    )

    @property
    def level(self) -> int:
        """The height at which it is drawn."""
        return -bool(self.shore) if self.height is None else self.height

    @property
    def ground_pictures(self) -> list[str]:
        """Its pictures, by whichever key."""
        return self.pictures or ([self.picture] if self.picture else [])

    def hex_box(self, size: tuple[int, int]) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of the hex, in a ground picture of this size."""
        # A saved game's picture may have been swapped for a smaller one.
        left, top, right, bottom = self.overhang.sides if self.overhang and self.overhang.fits(size) else (0, 0, 0, 0)
        return left, top, size[0] - right, size[1] - bottom

    def matches(self, own_id: str, names: list[str]) -> bool:
        """Whether one of `names` is this terrain's id or one of its tags."""
        return any(name == own_id or name in self.tags for name in names)


StateId = Annotated[str, name_in("state")]
PeriodId = Annotated[str, name_in("period")]
Turns = Annotated[int, Field(ge=1, le=100_000)]


def _some_ground(names: list[str], info: ValidationInfo) -> list[str]:
    if info.context is not None and info.context[TERRAIN_OR_TAG].isdisjoint(names):
        raise PydanticCustomError("unknown_name", "no such {table}", {"table": TERRAIN_OR_TAG})
    return names


# A list may name what only another mod brings, so one known name is enough.
_Grounds = Annotated[list[str], Field(min_length=1), AfterValidator(_some_ground)]
Outcome = Annotated[str | list[str], by_type(Ground, list=_Grounds)]


class ChangeRule(PlaceTest, Entry):
    """At a turn's end, all rules read the land as it stood. Of several that fire on one hex, the last written wins."""

    of_wild_land: ClassVar[bool] = False

    to: Outcome | None = Field(
        None,
        description="The new terrain. A tag stands for its heaviest terrain that fits the climate. "
        "A list is tried in turn. If nothing fits, it is the first terrain named.",
    )
    set: StateId | None = Field(None, description="The hex gets this state.")
    clear: StateId | None = Field(None, description="The hex loses this state.")
    chance: Chance = Field(1, description="That it fires, on each hex that suits and in each turn.")
    chance_from: Annotated[str, name_in(TERRAIN_KEY)] | None = Field(
        None, description="A number that a mod's code adds to `[terrain.ID]`. It multiplies the chance."
    )
    during: list[PeriodId] | None = Field(None, description="It fires only in one of these periods.")
    lasts: Annotated[Turns | str, by_type(Turns, str=PeriodId)] | None = Field(
        None,
        description="After so many turns, or once this period is over, the hex goes back to what it was, "
        "unless something else has changed it since.",
    )
    at_birth: bool = Field(False, description="It fires once, as the endless world is made, and not in play.")
    text: Text = Field("", description="What the player reads when it fires on known land.")
    animation: AnimationId | None = Field(None, description='On each hex in view. Left out: "change".')

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if not (self.to or self.set or self.clear):
            raise ValueError("it changes nothing: give it `to`, `set` or `clear`")
        if self.set and self.set == self.clear:
            raise ValueError("`set` and `clear` name the same state")
        if self.at_birth and (idle := {"during", "lasts", "text", "animation"} & self.model_fields_set):
            raise ValueError(f"`{min(idle)}` has no effect with `at_birth`, which comes before any turn")
        return self


class PeriodRule(Entry):
    """Turns that come round again. Turns count from 1."""

    every: Turns = Field(description="After so many turns, the count starts again.")
    turns: Annotated[list[Turns], PAIR] = Field(
        description="Its first and its last. [11, 2] runs on into the next round."
    )

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if len(self.turns) != 2:
            raise ValueError("`turns` takes its first turn and its last, such as [14, 18]")
        first, last = self.turns
        if first > self.every:
            raise ValueError(f"it starts in turn {first}, but the count starts again after {self.every}")
        if last - first >= self.every:
            raise ValueError(f"it has {last - first + 1} turns, but comes every {self.every}")
        return self

    def turns_to_end(self, turn: int) -> int:
        """How many turns, this one included, until it has next come to an end."""
        return (self.turns[1] - turn) % self.every + 1

    def holds(self, turn: int) -> bool:
        """
        >>> [turn for turn in range(1, 9) if PeriodRule(every=4, turns=[4, 1]).holds(turn)]
        [1, 4, 5, 8]
        """
        first, last = self.turns
        return (turn - first) % self.every <= (last - first) % self.every


class StateRule(ActingGround):
    """It lies on a tile, whatever the terrain. A tile may have several: where they disagree, the last written wins."""

    text: Text = Field("", description="A few words on what it does, for the player.")
    color: Color | None = Field(None, description="Stains the tile and what stands on it.")
    stain: Chance = Field(0.55, description="How strongly.")
    props: list[PropId] = Field([], max_length=12, description="What it stands on the tile.")
    passable: bool | None = Field(None, description="In place of the terrain's. No perk opens what a state closes.")
    move_cost: float | None = Field(None, ge=1, le=1000, description="In place of the terrain's, for everyone.")
    blocks_sight: bool | None = Field(None, description="In place of the terrain's.")
    traps: bool = Field(False, description="Monsters do not see it coming, and entering it ends their walk.")
    lasts: Turns | None = Field(None, description="It ends after so many turns, unless a change gives its own `lasts`.")
    leaves: Outcome | None = Field(None, description="The terrain once its time is up, written like a change's `to`.")


class EdgeRule(Entry):
    """It lies between two tiles, and follows from their words. Of several on one edge, the last written wins."""

    between: Annotated[list[Word], shaped(list, 'two words, such as ["high", "water"]', 2), PAIR] = Field(
        description="Two words: one for each side."
    )
    chance: Chance = Field(1, description="How often such an edge has it.")
    passable: bool = Field(True, description="Whether it can be crossed.")
    move_cost: float = Field(0, ge=0, le=1000, description="Added to a step across it.")
    blocks_sight: bool = Field(False, description="Whether it hides what lies behind it.")
    color: Color = Field("#9a8b7a", description="That of the ridge drawn along it.")
    prop: PropId | None = Field(None, description="It stands along that.")
