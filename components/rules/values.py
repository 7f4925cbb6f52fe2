"""The building blocks of rule tables: the base classes, the types for keys, place tests, and effects.

When files are loaded, pydantic's validation context is a `KnownNames`, and every id that a key refers to is checked
against it. Rules that were checked before are validated without a context, which skips those checks.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationInfo,
    WrapValidator,
    field_validator,
)
from pydantic_core import PydanticCustomError

from components.grid import HexPos

# The ids that rule keys may refer to, keyed by table name: {"terrain": {"forest", ...}, ...}.
KnownNames = Mapping[str, Collection[str]]
# These are extra keys of KnownNames, for groups of names that are not tables. Error messages show them as written, as
# in "no such terrain or tag".
TERRAIN_OR_TAG = "terrain or tag"
WORD = "terrain, tag, site or state"
TERRAIN_KEY = "terrain key"
STAT = "stat"
PROTECTION = "entry that protects"

# A validation error of this type makes a mod fail to load. In the rules stored in a save it is tolerated, because the
# saved game was already played with those rules.
MOD_ONLY_ERROR = "slip"
MAX_PLACE_TEST_RADIUS = 12
# These directions of `toward` follow the climate field ELEVATION. All other directions are compass points.
SLOPES = ("higher", "lower", "upstream")
ELEVATION = "elevation"

Keys = TypeVar("Keys", bound="Table")


class Table(BaseModel):
    """The base class for the pydantic model of a TOML table. Each field of a subclass is one key.

    Pass a subclass to `app.add_table`, `app.add_entries` or `app.add_keys`. Instances are frozen, and validation is
    strict: an unknown key is an error, and "2" is not a number.

        class Weather(Table):
            rain_chance: Chance = 0.2

        app.add_table("weather", Weather)  # in build
        rules().table(Weather).rain_chance  # in a system
    """

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True)

    def own(self, keys: type[Keys]) -> Keys:
        """Returns this table's values for the keys that were added with `app.add_keys(table, keys)`.

        Always read added keys this way, as in `terrain_rule_at(pos).own(Fuel).catches`. The result is typed, and it
        still has your values if the base game later gains a key of the same name.
        """
        for table in (self, *vars(self).values()):
            if isinstance(table, keys):
                return table
        raise TypeError(f"{keys.__name__} was not added to this table with app.add_keys")


def name_in(table: str) -> AfterValidator:
    """Returns a validator for a key that must be the id of an entry in `table`: `Annotated[str, name_in("site")]`."""

    def check(name: str, info: ValidationInfo) -> str:
        names: KnownNames | None = info.context
        if names is not None and name not in names.get(table, ()):
            raise PydanticCustomError("unknown_name", "no such {table}", {"table": table})
        return name

    return AfterValidator(check)


def whole_range(example: str) -> BeforeValidator:
    """Returns a validator for a key that takes two whole numbers, the lower first. The error message shows `example`.

    Write the key's type as `Annotated[list[int], whole_range("[3, 4]"), PAIR]`.
    """

    def check(value: object) -> object:
        match value:
            case [int() as low, int() as high] if low <= high:
                return value
        raise PydanticCustomError("expected", f"two whole numbers, the lower first, such as {example}")

    return BeforeValidator(check)


def by_type(usual: Any, **others: Any) -> WrapValidator:
    """Returns a validator for a key that accepts several types. The value's Python type picks which one is checked.

    `by_type(list[Word], dict=Counts)` checks a dict as `Counts`, and anything else as `list[Word]`. A plain union would
    report one wrong value several times, once for each type.
    """

    @cache
    def adapter_for(type_name: str) -> TypeAdapter[Any]:
        return TypeAdapter(others.get(type_name, usual), config=ConfigDict(strict=True))

    def check(value: Any, _handler: object, info: ValidationInfo) -> Any:
        return adapter_for(type(value).__name__).validate_python(value, context=info.context)

    return WrapValidator(check)


def expect_form(kind: type, expected: str, length: int | None = None) -> BeforeValidator:
    """Returns a validator that checks a value's type and length, and gives `expected` as its error message."""

    def check(value: Any) -> Any:
        if isinstance(value, kind) and (length is None or len(value) == length):  # type: ignore[arg-type]
            return value
        raise PydanticCustomError("expected", "{form}", {"form": expected})

    return BeforeValidator(check)


def _check_color(value: object) -> str:
    if not (isinstance(value, str) and re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", value)):
        raise PydanticCustomError("expected", 'a colour such as "#3a8f5c"')
    return value.lower()


def _check_range(value: object) -> object:
    match value:
        case [int() | float() as low, int() | float() as high] if low <= high:
            return value
    raise PydanticCustomError("expected", "two numbers with decimal points, the lower first, such as [0.2, 0.7]")


def _check_id(value: str) -> str:
    if not (value.isprintable() and value == value.strip() and 0 < len(value) <= 64):
        raise PydanticCustomError("expected", "a name of 1 to 64 visible characters")
    # Ids are exported to CSV files, and a spreadsheet would take such an id for a formula, a number or a date.
    if re.match(r"[-=+@]|[\d\s.,:/%-]+$", value):
        raise PydanticCustomError("expected", "a name that is no number and does not start with = + - or @")
    return value


def _check_tag(value: str, info: ValidationInfo) -> str:
    """Rejects a terrain tag with a comma in it, such as "wet, cold", which was surely meant as two tags."""
    if info.context is not None and "," in value:
        raise PydanticCustomError(MOD_ONLY_ERROR, "each tag in quotes of its own")
    return value


def _check_text(value: str) -> str:
    if re.search(r"[\x00-\x1f\x7f-\x9f]", value):
        raise PydanticCustomError("expected", "one line of text, without control characters")
    return value


Chance = Annotated[float, Field(ge=0, le=1)]
"""The type of a key that takes a probability or a fraction, from 0 to 1."""
Weight = Annotated[float, Field(ge=0, le=1_000_000)]
"""The type of a key that takes a weight for a random draw, from 0 to 1,000,000."""
Color = Annotated[str, BeforeValidator(_check_color), Field(json_schema_extra={"format": "color"})]
"""The type of a key that takes a colour, as "#rrggbb" or "#rgb"."""
Id = Annotated[str, AfterValidator(_check_id)]
"""The type of an entry's id: 1 to 64 visible characters. It may not be a number, or start with =, +, - or @."""
Text = Annotated[str, Field(max_length=400), AfterValidator(_check_text)]
"""The type of a key that takes one line for the player to read, of at most 400 characters."""
Word = Annotated[str, name_in(WORD)]
"""The type of a key that names something on a hex: a terrain, a tag, a site, a tile state, "river" or "road"."""
PAIR = Field(json_schema_extra={"minItems": 2, "maxItems": 2})
"""An annotation that tells text editors and the rules reference that a list has two items. See `whole_range`."""

Range = Annotated[list[Chance], BeforeValidator(_check_range), PAIR]
TerrainTag = Annotated[Id, AfterValidator(_check_tag)]
Picture = Annotated[str, name_in("picture")]
FieldId = Annotated[str, name_in("field")]


class Entry(Table):
    """The base class for the model of one entry among many, such as `[terrain.forest]`. It adds the key `name`.

    Pass a subclass to `app.add_entries`, and read the entries with `rules().entries(Model)`.
    """

    name: Annotated[Text, Field(max_length=80)] = Field(
        "", description="The name that players see. If left out, it is the id with a capital letter."
    )


_Distances = Annotated[
    dict[Word, Annotated[int, Field(ge=0, le=MAX_PLACE_TEST_RADIUS)]],
    expect_form(dict, "words with distances, such as { river = 2 }"),
]
_CountRange = Annotated[list[Annotated[int, Field(ge=0, le=6)]], whole_range("[2, 6]"), PAIR]
_NeighborCounts = dict[Word, _CountRange]
_WordList = Annotated[list[Word], Field(min_length=1)]
_WordSteps = dict[Word, Annotated[int, Field(ge=1, le=MAX_PLACE_TEST_RADIUS)]]
_Sought = Annotated[_WordList | _WordSteps, by_type(_WordList, dict=_WordSteps)] | None


class DirectedSearch(NamedTuple):
    """One condition of `toward`: a hex at most `distance` steps away in `direction` must have one of `words`."""

    direction: str
    words: list[str]
    distance: int


class Toward(Table):
    """What must lie in a direction from a hex, for the key `toward` of a place test.

    Each key takes a list of words, one of which the neighbour in that direction must have: `west = ["dune"]`. It also
    takes words with distances, each of which must occur within that many steps: `west = { peak = 6 }`.
    """

    north: _Sought = Field(None, description="Up the screen. On pointy hexes, either neighbour on that side counts.")
    northeast: _Sought = Field(None, description="Up and to the right.")
    east: _Sought = Field(None, description="To the right. On flat hexes, either neighbour on that side counts.")
    southeast: _Sought = Field(None, description="Down and to the right.")
    south: _Sought = Field(None, description="Down the screen. On pointy hexes, either neighbour on that side counts.")
    southwest: _Sought = Field(None, description="Down and to the left.")
    west: _Sought = Field(None, description="To the left. On flat hexes, either neighbour on that side counts.")
    northwest: _Sought = Field(None, description="Up and to the left.")
    higher: _Sought = Field(None, description="Any hex where the climate field `elevation` is greater than here.")
    lower: _Sought = Field(None, description="Any hex where the climate field `elevation` is less than here.")
    upstream: _Sought = Field(
        None, description="Any hex that drains to this one. A hex drains to its lowest neighbour, if that lies lower."
    )

    @field_validator(*SLOPES)
    @classmethod
    def _check_has_elevation(cls, sought: object, info: ValidationInfo) -> object:
        if info.context is not None and ELEVATION not in info.context["field"]:
            raise ValueError(f"a slope is read from the climate field `{ELEVATION}`, so add [field.{ELEVATION}]")
        return sought

    @cached_property
    def searches(self) -> list[DirectedSearch]:
        """Returns the conditions that this table sets."""
        searches = []
        for direction, sought in self.model_dump(exclude_none=True).items():
            if isinstance(sought, dict):
                searches += [DirectedSearch(direction, [word], distance) for word, distance in sought.items()]
            else:
                searches.append(DirectedSearch(direction, sought, 1))
        return searches


class PlaceTest(Table):
    """A set of conditions on a hex and its surroundings. A hex passes this place test if it meets all that are given.

    The keys name *words* to look for. A hex's words are its terrain's id and tags, the ids of its site and its tile
    states, and "river" or "road" if it has one. In Python, subclass `PlaceTest` to give your own table these keys, and
    run the test with `suits_at(test, pos)`.
    """

    of_wild_land: ClassVar[bool] = True
    """True if this place test is meant for newly generated land. `hexfarer check` then warns if no hex would pass."""

    on: list[Word] | None = Field(
        None, description="The hex itself must have at least one of these terrains, tags, sites or tile states."
    )
    beside: Annotated[list[Word] | _NeighborCounts, by_type(list[Word], dict=_NeighborCounts)] | None = Field(
        None,
        description="At least one of the six neighbours must have one of these terrains, tags, sites or tile "
        "states. A table gives counts instead: `{ wooded = [2, 6] }` needs 2 to 6 wooded neighbours.",
    )
    near: _Distances = Field(
        {},
        description="Each terrain, tag, site or tile state named here must occur within its distance: "
        "`{ river = 2 }`. The hex itself counts.",
    )
    far_from: _Distances = Field(
        {},
        description="No terrain, tag, site or tile state named here may occur within its distance. "
        "`{ water = 0 }` rules out water on the hex itself.",
    )
    toward: Toward | None = Field(
        None,
        description='What must lie in a compass direction, or up or down the slope: `{ west = ["dune"] }`.',
    )
    where: dict[FieldId, Range] = Field(
        {}, description="Each climate field must lie in its range at the hex: `{ elevation = [0.5, 1.0] }`."
    )

    @property
    def searches(self) -> list[DirectedSearch]:
        """For the engine's own use. Returns the conditions of `toward`."""
        return self.toward.searches if self.toward else []

    @cached_property
    def furthest(self) -> int:
        """Returns the distance to the furthest hex that this place test looks at."""
        distances = [0 if self.beside is None else 1, *self.near.values(), *self.far_from.values()]
        for search in self.searches:
            # Where a hex drains to depends on all of its neighbours, which lie one step further away.
            distances.append(search.distance + 1 if search.direction == "upstream" else search.distance)
        return max(distances)

    @property
    def words_named(self) -> set[str]:
        """Returns every terrain id, tag, site or tile state that this place test names."""
        sought = [word for search in self.searches for word in search.words]
        return {*(self.on or ()), *(self.beside or ()), *self.near, *self.far_from, *sought}

    @cached_property
    def words_needed(self) -> list[tuple[list[str], int]]:
        """For the engine's own use.

        Returns what a hex needs in order to pass, as pairs of (names of terrains, tags, sites or tile states,
        distance). For every pair, at least one of the names must occur within that distance of the hex.
        """
        needed = []
        if self.on is not None:
            needed.append((self.on, 0))
        if isinstance(self.beside, dict):
            needed += [([word], 1) for word, (min_count, _) in self.beside.items() if min_count]
        elif self.beside is not None:
            needed.append((self.beside, 1))
        needed += [([word], distance) for word, distance in self.near.items()]
        needed += [(search.words, search.distance) for search in self.searches]
        return needed


@dataclass(frozen=True)
class Hit:
    """The circumstances in which effects reach a target. `Effect.inflict` and `Effect.foresee` receive one.

    `source`, `origin`, `pos` and `taken` are filled in only when the effects come from an actor's combat move.
    """

    target: int
    """The entity that the effects apply to."""
    cause: str = "mishap"
    """A short label for the source of the effects, such as "battle" or the id of a terrain."""
    source: int | None = None
    """The entity from which the effects come."""
    origin: HexPos | None = None
    """The hex of the source."""
    pos: HexPos | None = None
    """The hex of the target."""
    taken: tuple[HexPos, ...] = ()
    """The hexes on which all other actors stand."""
    times: int = 1
    """How many times the effects apply, such as once for each point of a combat move's `power`."""
    faction: str | None = None
    """The faction that makes the combat move. A push or a retreat leads only onto land that this faction knows."""


@dataclass(frozen=True)
class Foreseen:
    """A prediction of what one effect would do. `Effect.foresee` returns it, for previews and for bots."""

    text: str
    """A few words for the preview."""
    worth: float = 0
    """How much a bot on the target's side values the effect, measured in gold coins. Harm is negative."""
    wounds: int = 0
    """How much health the target would lose."""
    path: tuple[HexPos, ...] = ()
    """The hexes along which the target would be moved."""


class Effect(Table):
    """The base class for one kind of effect. Subclass it, override `apply`, and pass the class to `app.add_effect`.

    The subclass's fields become keys of every `Effects` table. Each field needs a default. The effect happens in any
    table that gives at least one of these keys another value.

        class Drain(Effect):
            drain: int = Field(0, ge=0, description="Movement points lost.")

            def apply(self, target: int) -> None:
                esper.component_for_entity(target, Mover).points -= self.drain
    """

    needs: ClassVar[type | None] = None
    """A component class. If it is set, the effect skips any target that lacks this component."""

    def apply(self, target: int) -> None:
        """Carries out the effect once, on the entity `target`."""
        raise NotImplementedError(f"{type(self).__name__} needs the method apply(self, target)")

    def inflict(self, hit: Hit) -> None:
        """Calls `apply` `hit.times` times. Override this instead of `apply` if you need the cause or the attacker."""
        for _ in range(hit.times):
            self.apply(hit.target)

    def foresee(self, hit: Hit, turn_worth: float) -> Foreseen:
        """Predicts the effect without applying it, for a combat move's preview and for bots.

        The default uses `describe` and `worth`. Override this method if the effect wounds or moves its target, or
        depends on where the target stands.
        """
        text = self.describe()
        if hit.times > 1:
            text = f"{hit.times} × {text}"
        return Foreseen(text, self.worth(hit.target, turn_worth) * hit.times)

    def describe(self) -> str:
        """Returns a few words for a list of effects, such as "+2 gold"."""
        return ", ".join(f"{key} {value}" for key, value in self)

    def worth(self, target: int, turn_worth: float) -> float:
        """Returns how much a bot on the target's side values the effect, in gold coins. Harm is negative.

        `turn_worth` is the value of one turn in the same unit, for effects that gain or lose time.
        """
        return 0

    def in_vain(self, target: int) -> str | None:
        """Returns a sentence that says why the effect would do nothing to this target now, or None if it would work.

        If all of its effects would do nothing, the player cannot make a combat move, or take a site event's choice that
        has a price.
        """
        return None


EffectKind = TypeVar("EffectKind", bound=Effect)


class Effects(Table):
    """A table of things that happen to an actor, such as `{ health = -1, text = "A thorn pricks you." }`.

    Numbers may be negative, except where noted. In Python, give a field of your own table this type, and it accepts
    the keys of every effect that was added with `app.add_effect`. Emit `ApplyEffects` to make them happen.
    """

    text: Text = Field("", description="The text that the player reads after the effects have happened.")

    @cached_property
    def given(self) -> list[Effect]:
        """Returns the effects that this table sets, in the order in which their kinds were added to the app."""
        effects = []
        # `__added__` holds the Effect subclasses whose keys this table has. `_combined_model` in schema.py sets it.
        for kind in getattr(type(self), "__added__", ()):
            values = {key: getattr(self.own(kind), key) for key in kind.model_fields}
            defaults = {key: info.get_default(call_default_factory=True) for key, info in kind.model_fields.items()}
            if values != defaults:
                effects.append(kind.model_construct(**values))
        return effects

    def find(self, kind: type[EffectKind]) -> EffectKind | None:
        """Returns the effect of this class, or None if the table does not set it."""
        return next((effect for effect in self.given if isinstance(effect, kind)), None)


class ChanceEffects(Effects):
    """A table that takes all the keys of Effects, and also the chance that they happen and what prevents them.

    Effects that make sense only for the party, such as gaining gold, do nothing to other actors. If you use this type
    in a table of your own, call `roll_effects`, which honours `chance` and `unless`.
    """

    chance: Chance = Field(
        1, description="The probability that the effects happen. A party rolls once for all its heroes."
    )
    unless: list[Annotated[str, name_in(PROTECTION)]] = Field(
        [],
        description="The effects do not happen to an actor that has any of these status conditions. In the main "
        "game, the list can also name items, boons and the classes of living heroes.",
    )
