"""The rule tables for the land: terrains, tile states, edges, terrain-change rules, periods, props and animations."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator
from pydantic_core import PydanticCustomError

from components.rules.values import (
    MAX_PLACE_TEST_RADIUS,
    PAIR,
    TERRAIN_KEY,
    TERRAIN_OR_TAG,
    Chance,
    ChanceEffects,
    Color,
    Entry,
    FieldId,
    Picture,
    PlaceTest,
    Range,
    Table,
    TerrainTag,
    Text,
    Weight,
    Word,
    by_type,
    expect_form,
    name_in,
)

# At most this fraction of a ground picture's width, and of its height, may lie outside the hex.
MAX_OVERHANG = 0.8
# The range of heights at which ground can be drawn, in steps above level ground.
MIN_HEIGHT = -2
MAX_HEIGHT = 6
MAX_SPACING = 24

TerrainId = Annotated[str, name_in("terrain")]
"""The type of a key that must name a `[terrain.ID]` table."""
Ground = Annotated[str, name_in(TERRAIN_OR_TAG)]
"""The type of a key that must be a terrain's id, or a tag that some terrain has."""
StateId = Annotated[str, name_in("state")]
"""The type of a key that must name a `[state.ID]` table."""
PropId = Annotated[str, name_in("prop")]
"""The type of a key that must name a `[prop.ID]` table."""
AnimationId = Annotated[str, name_in("animation")]
"""The type of a key that must name an `[animation.ID]` table."""
_PeriodId = Annotated[str, name_in("period")]
_Turns = Annotated[int, Field(ge=1, le=100_000)]
ExactCount = Annotated[int, Field(ge=0, le=1000)]


def _check_any_is_known(names: list[str], info: ValidationInfo) -> list[str]:
    """Rejects a list of terrain ids and tags if the rules know none of them."""
    # The list may name terrains of mods that are not loaded, so one known name is enough.
    if info.context is not None and info.context[TERRAIN_OR_TAG].isdisjoint(names):
        raise PydanticCustomError("unknown_name", "no such {table}", {"table": TERRAIN_OR_TAG})
    return names


_GroundList = Annotated[list[str], Field(min_length=1), AfterValidator(_check_any_is_known)]
Outcome = Annotated[str | list[str], by_type(Ground, list=_GroundList)]
"""The type of a key that says which terrain a hex becomes, such as `to` in a `[change.ID]` rule.

Its value is a terrain id, a tag, or a list of those.

`rules().outcome_terrains(value)` lists the terrains that a value can give.
"""


class Overhang(Table):
    """The parts of a ground picture that lie outside its hex, in pixels on each side."""

    top: float = Field(0, ge=0, description="Pixels above the hex.")
    bottom: float = Field(0, ge=0, description="Pixels below the hex.")
    left: float = Field(0, ge=0, description="Pixels to the left of the hex.")
    right: float = Field(0, ge=0, description="Pixels to the right of the hex.")

    @property
    def sides(self) -> tuple[float, float, float, float]:
        """Returns the four values in the order left, top, right, bottom."""
        return self.left, self.top, self.right, self.bottom

    def fits(self, size: tuple[int, int]) -> bool:
        """Returns whether the overhang leaves enough of a picture of this (width, height) to cover the hex itself."""
        width, height = size
        return max((self.left + self.right) / width, (self.top + self.bottom) / height) <= MAX_OVERHANG


class _GroundWithEffects(Entry):
    """The keys that terrains and tile states share."""

    on_enter: ChanceEffects | None = Field(None, description="Effects on any actor that steps onto the hex.")
    on_rest: ChanceEffects | None = Field(None, description="Effects on any actor that ends a turn on the hex.")


class TerrainRule(_GroundWithEffects):
    """A kind of ground, such as forest or ocean. A new terrain needs only a colour."""

    color: Color = Field(description="The ground's colour.")
    weight: Weight = Field(
        1,
        description="How often this terrain is picked, relative to the others that could grow on a hex. "
        "A typical base terrain has about 20.",
    )
    where: dict[FieldId, Range] = Field(
        {},
        description="The climate in which this terrain can grow, as a range for each climate field: "
        "`{ moisture = [0.0, 0.6] }`.",
    )
    never_beside: list[Ground] = Field(
        [], description="Terrain ids or tags beside which this terrain never grows. The ban works both ways."
    )
    change_chance: Chance | None = Field(
        None,
        description="The chance that a new tile which grows from a tile of this terrain gets a different terrain. "
        "Lower values make bigger patches. If left out, `generation.change_chance` applies.",
    )
    becomes: dict[TerrainId, Weight] = Field(
        {},
        description="Multiplies other terrains' weights when a new tile grows from this terrain and gets a "
        "different one. `{ forest = 3 }` triples the weight of forest.",
    )
    inside: list[Ground] | None = Field(
        None,
        description="Makes this terrain an enclave, like an oasis. It then appears only by replacing a tile whose six "
        "neighbours all have one of these ids or tags. Two enclaves are never side by side.",
    )
    chance: Chance = Field(0.05, description="With `inside`: the chance that this terrain replaces a suitable tile.")
    passable: bool = Field(True, description="Whether actors can walk on this terrain.")
    move_cost: float = Field(1, ge=1, le=1000, description="The movement points that it costs to enter a tile.")
    blocks_sight: bool = Field(False, description="Whether a tile of this terrain hides what lies behind it.")
    tags: list[TerrainTag] = Field(
        [], description='Labels such as "wooded", by which other rules can name several terrains at once.'
    )
    props: list[PropId] = Field(
        [], max_length=12, description="The props that stand on every tile. Repeat an id to get more of that prop."
    )
    rare_props: list[PropId] = Field(
        [], description="Rare props. One tile in three gets one of these in addition to `props`."
    )
    picture: Picture | None = Field(
        None, description="A PNG, JPEG or WebP file for the ground. It is stretched and cut to the hex."
    )
    pictures: list[Picture] = Field(
        [], max_length=64, description="Several ground pictures, in place of `picture`. Each hex picks one of them."
    )
    overhang: Overhang | None = Field(
        None,
        description="How far the ground pictures reach outside the hex. With this key, the pictures are drawn whole "
        "and not cut to the hex.",
    )
    tiled: list[str] = Field(
        [],
        description="The tiles that become this terrain when a Tiled map is opened. Each is a tileset's name and a "
        'tile\'s number, such as "ground:3".',
    )
    shore: Color | None = Field(
        None, description="For water: the colour of the foam that is drawn beside terrains that have no `shore`."
    )
    height: int | None = Field(
        None,
        ge=MIN_HEIGHT,
        le=MAX_HEIGHT,
        description="How many steps above level ground the tile is drawn. It has no effect on play. If left out, "
        "it is 0, or -1 for a terrain with a `shore`.",
    )

    @property
    def level(self) -> int:
        """Returns the height at which the terrain is drawn: `height`, or its default if that key is left out."""
        if self.height is not None:
            return self.height
        return -1 if self.shore else 0

    @property
    def ground_pictures(self) -> list[str]:
        """Returns the terrain's ground pictures, whether they were given as `picture` or as `pictures`."""
        if self.pictures:
            return self.pictures
        return [self.picture] if self.picture else []

    def hex_box(self, size: tuple[int, int]) -> tuple[float, float, float, float]:
        """For the engine's own use.

        Returns where the hex lies in a ground picture of this (width, height), as left, top, right and bottom.
        """
        width, height = size
        # The overhang may no longer fit if the picture was replaced by a smaller one after the game was saved.
        if self.overhang is None or not self.overhang.fits(size):
            return 0, 0, width, height
        left, top, right, bottom = self.overhang.sides
        return left, top, width - right, height - bottom

    def matches(self, own_id: str, names: list[str]) -> bool:
        """Returns whether `names` has this terrain's id or one of its tags. The caller passes the id as `own_id`."""
        return any(name == own_id or name in self.tags for name in names)


class StateRule(_GroundWithEffects):
    """A tile state, such as burning or flooded, that lies on a tile on top of its terrain.

    A tile may have several states. If two of them set the same key, such as `move_cost`, the state that is defined last
    wins.
    """

    text: Text = Field("", description="A few words for the tooltip that say what the state does.")
    color: Color | None = Field(None, description="A colour that stains the tile and the props on it.")
    stain: Chance = Field(0.55, description="How strongly `color` stains the tile.")
    props: list[PropId] = Field([], max_length=12, description="Props that the state adds to the tile.")
    passable: bool | None = Field(
        None,
        description="Overrides the terrain's `passable`. With `false`, no actor can enter the hex, whatever its "
        "own `costs` say.",
    )
    move_cost: float | None = Field(
        None,
        ge=1,
        le=1000,
        description="Overrides the terrain's `move_cost`, even for actors that have their own `costs`.",
    )
    blocks_sight: bool | None = Field(None, description="Overrides the terrain's `blocks_sight`.")
    traps: bool = Field(
        False, description="Makes the hex a trap. Monsters do not avoid it, and their walk ends when they enter it."
    )
    lasts: _Turns | None = Field(
        None,
        description="The number of turns after which the state ends. A `[change]` rule that sets the state can "
        "override this with its own `lasts`.",
    )
    leaves: Outcome | None = Field(
        None,
        description="The terrain that the tile becomes when the state expires. Write it like the key `to` of a "
        "`[change]` rule.",
    )


class EdgeRule(Entry):
    """A feature on the edge between two tiles, such as a cliff or a hedge. It appears where the tiles match `between`.

    If several edge rules fit the same two tiles, the rule that is defined last wins.
    """

    between: Annotated[list[Word], expect_form(list, 'two words, such as ["high", "water"]', 2), PAIR] = Field(
        description="Two names, each a terrain, tag, site or tile state. One tile must have the first, and its "
        "neighbour the second."
    )
    chance: Chance = Field(1, description="The chance that two suitable tiles get this edge between them.")
    passable: bool = Field(True, description="Whether actors can cross the edge.")
    move_cost: float = Field(0, ge=0, le=1000, description="Extra movement points for a step across the edge.")
    blocks_sight: bool = Field(False, description="Whether the edge hides what lies behind it.")
    color: Color = Field("#9a8b7a", description="The colour of the ridge that is drawn along the edge.")
    prop: PropId | None = Field(None, description="A prop that stands along the edge.")


class ChangeRule(PlaceTest, Entry):
    """A rule that changes the terrain or the tile states of suitable hexes when a turn ends, such as a spreading fire.

    All `[change]` rules test the land as it was before any of them fired in this turn. If several fire on one hex, the
    rule that is defined last wins.
    """

    of_wild_land: ClassVar[bool] = False
    """False, because a `[change]` rule may look for things that newly generated land lacks, such as a fire."""

    to: Outcome | None = Field(
        None,
        description="The new terrain. For a tag, it is the terrain with the greatest `weight` that has the tag and "
        "fits the climate. A list is tried in order. If nothing fits, the first terrain named is used.",
    )
    set: StateId | None = Field(None, description='A tile state, such as "burning", that the hex gains.')
    clear: StateId | None = Field(None, description="A tile state that the hex loses.")
    chance: Chance = Field(1, description="The chance that the change fires, for each suitable hex in each turn.")
    chance_from: Annotated[str, name_in(TERRAIN_KEY)] | None = Field(
        None,
        description="The name of a numeric key that a mod's code adds to `[terrain.ID]`. "
        "The chance is multiplied by that key's value for the hex's terrain.",
    )
    during: list[_PeriodId] | None = Field(
        None, description="The change fires only during one of these `[period]` entries, such as a season."
    )
    lasts: Annotated[_Turns | str, by_type(_Turns, str=_PeriodId)] | None = Field(
        None,
        description="Makes the change temporary. After this many turns, or when the `[period]` with this id ends, "
        "the hex goes back to what it was, unless something else has changed it permanently since.",
    )
    at_birth: bool = Field(
        False, description="Makes the change fire once, while the world is generated, and never during play."
    )
    spacing: int = Field(
        1,
        ge=1,
        le=MAX_SPACING,
        description="The minimum distance between two hexes that the change fires on, at birth or in one turn. "
        f"Without `at_birth`, it may be at most {MAX_PLACE_TEST_RADIUS}.",
    )
    count: ExactCount | None = Field(
        None,
        description="With `at_birth`, in a finite world: the change fires on exactly so many hexes, which are spread "
        "out. It takes the place of `chance`.",
    )
    after: Annotated[str, name_in("change")] | None = Field(
        None,
        description="With `at_birth`: another such change. This change reads the land as that one and the "
        "rest of its round left it.",
    )
    text: Text = Field("", description="A message for the player, shown when the change fires on known land.")
    animation: AnimationId | None = Field(
        None, description='The animation that plays on each changed hex in view. If left out, it is "change".'
    )

    @model_validator(mode="after")
    def _check_keys_agree(self) -> Self:
        if not (self.to or self.set or self.clear):
            raise ValueError("it changes nothing: give it `to`, `set` or `clear`")
        if self.set and self.set == self.clear:
            raise ValueError("`set` and `clear` name the same state")
        keys_for_play = {"during", "lasts", "text", "animation"} & self.model_fields_set
        if self.at_birth and keys_for_play:
            raise ValueError(f"`{min(keys_for_play)}` has no effect with `at_birth`, which comes before any turn")
        if not self.at_birth and (self.count is not None or self.after):
            raise ValueError(f"`{'after' if self.after else 'count'}` works only with `at_birth = true`")
        if not self.at_birth and self.spacing > MAX_PLACE_TEST_RADIUS:
            raise ValueError(f"without `at_birth`, `spacing` may be at most {MAX_PLACE_TEST_RADIUS}")
        return self

    @property
    def reach(self) -> int:
        """Returns how many hexes away the change looks: to its rivals within `spacing`, and at their surroundings."""
        return self.furthest + self.spacing - 1


class PeriodRule(Entry):
    """A span of turns that recurs in a cycle, such as a season. Turns count from 1."""

    every: _Turns = Field(description="The length of the whole cycle, in turns.")
    turns: Annotated[list[_Turns], PAIR] = Field(
        description="The period's first and last turn within the cycle. With [11, 2], it starts in turn 11 and "
        "ends in turn 2 of the next cycle."
    )

    @model_validator(mode="after")
    def _check_turns_fit_cycle(self) -> Self:
        if len(self.turns) != 2:
            raise ValueError("`turns` takes its first turn and its last, such as [14, 18]")
        first, last = self.turns
        if first > self.every:
            raise ValueError(f"it starts in turn {first}, but the count starts again after {self.every}")
        if last - first >= self.every:
            raise ValueError(f"it has {last - first + 1} turns, but comes every {self.every}")
        return self

    def turns_to_end(self, turn: int) -> int:
        """Returns how many turns remain until the period next ends, counting both `turn` and the period's last turn."""
        _, last = self.turns
        return (last - turn) % self.every + 1

    def holds(self, turn: int) -> bool:
        """Returns whether a turn lies in this period.

        >>> [turn for turn in range(1, 9) if PeriodRule(every=4, turns=[4, 1]).holds(turn)]
        [1, 4, 5, 8]
        """
        first, last = self.turns
        return (turn - first) % self.every <= (last - first) % self.every


class PropRule(Table):
    """A prop: a drawing that stands on the map, such as a tree, a village or a unit."""

    pictures: list[Picture] = Field(
        [], max_length=16, description="PNG, JPEG or WebP files. Each place where the prop stands picks one of them."
    )
    frames: list[Picture] = Field(
        [],
        max_length=64,
        description="Pictures of one size that are shown in turn, over and over, in place of `pictures`. They stop "
        "while the window rests.",
    )
    fps: float = Field(6, gt=0, le=60, description="How many of the `frames` are shown in a second.")
    size: float = Field(0.4, gt=0, le=1.5, description="The prop's width, as a fraction of a hex's width.")
    foot: Chance = Field(
        0.15, description="Where the prop touches the ground, as a fraction of the picture's height from the bottom."
    )
    spread: Chance = Field(0.75, description="How far from the tile's centre the prop may stand. 1 is the tile's edge.")
    flat: bool = Field(
        False,
        description="Set this for a picture that is drawn from above. A marker with this picture is centred on "
        "its place, and on an edge it is turned to lie along the edge.",
    )
    tinted: bool = Field(
        False,
        description="Tints a grey picture with the ground's colour. The grey #c0c0c0 becomes exactly that colour.",
    )
    motion: Literal["wave", "flicker", "sway"] | None = Field(
        None, description="An idle animation for the prop on a tile. Moving props are drawn over still ones."
    )

    @model_validator(mode="after")
    def _check_has_pictures(self) -> Self:
        if not self.frames and "pictures" not in self.model_fields_set:
            raise ValueError("it has nothing to show: give it `pictures` or `frames`")
        return self

    @property
    def still_pictures(self) -> list[str]:
        """For the engine's own use. Returns the pictures for a place where the prop does not move, such as a panel."""
        return self.frames[:1] or self.pictures


class AnimationRule(Table):
    """An animation with a sound. A combat move, a `[change]` rule or a seed card names it in its key `animation`.

    The animation's parts, such as the lunge, the missile and the burst, play in the order of the keys below, and any
    part may be left out.
    """

    sound: str = Field("", description="The name of a file in a `sounds` folder, without its suffix.")
    lunge: bool = Field(False, description="For a combat move: the actor darts at the target and back.")
    missile: PropId | None = Field(
        None, description="For a combat move: a prop that flies from the actor to the target. Draw it pointing right."
    )
    arc: float = Field(0.2, ge=0, le=3, description="How high the missile flies, in hexes.")
    burst: PropId | None = Field(
        None, description="A prop that bursts from the place as particles. A combat move that misses has no burst."
    )
    count: int = Field(8, ge=1, le=40, description="The number of particles in the burst.")
    size: float = Field(0.5, gt=0, le=8, description="The size of each particle, as a multiple of the prop's own size.")
    spread: float = Field(0.5, ge=0, le=8, description="How far the particles fly outwards, in hexes.")
    rise: float = Field(0.3, ge=-8, le=8, description="How far the particles rise as they fly, in hexes.")
    ring: float = Field(0, ge=0, le=30, description="The radius to which a ring of light expands, in hexes.")
    color: Color = Field("#ffffff", description="The colour of the ring. It also tints the particles.")
    shake: bool = Field(False, description="Shakes the figure that stands on the place.")
    seconds: float = Field(0.6, gt=0, le=5, description="How long the particles and the ring last.")
