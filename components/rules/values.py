"""The building blocks of a rules table.
The one test of a place, as the rules write it. systems/terrain/places.py carries it out."""

import re
from collections.abc import Collection, Mapping
from functools import cache, cached_property
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationInfo,
    WrapValidator,
)
from pydantic_core import PydanticCustomError

# For each table, the names that may be referred to. Validation without it takes references on trust.
Names = Mapping[str, Collection[str]]
TERRAIN_OR_TAG = "terrain or tag"
WORD = "terrain, tag, site or state"
TERRAIN_KEY = "terrain key"
STAT = "stat"
# The kind of fault for which a mod is refused, but not the rules in a save: their game was played by them.
MOD_ONLY_ERROR = "slip"


Keys = TypeVar("Keys", bound="Table")


class Table(BaseModel):
    """Base of a TOML table's model: an unknown key is an error, and "2" is not a number."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True)

    def own(self, keys: type[Keys]) -> Keys:
        """This table or entry, typed as the keys that a plugin added with `app.add_keys`."""
        for table in (self, *vars(self).values()):
            if isinstance(table, keys):
                return table
        raise TypeError(f"{keys.__name__} was not added to this table with app.add_keys")


def _color(value: object) -> str:
    if not (isinstance(value, str) and re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", value)):
        raise PydanticCustomError("expected", 'a colour such as "#3a8f5c"')
    return value.lower()


def _range(value: object) -> object:
    match value:
        case [int() | float() as low, int() | float() as high] if low <= high:
            return value
    raise PydanticCustomError("expected", "two numbers with decimal points, the lower first, such as [0.2, 0.7]")


def _id(value: str) -> str:
    if not (value.isprintable() and value == value.strip() and 0 < len(value) <= 64):
        raise PydanticCustomError("expected", "a name of 1 to 64 visible characters")
    # Ids go into CSV files, and a spreadsheet would run or rewrite these.
    if re.match(r"[-=+@]|[\d\s.,:/%-]+$", value):
        raise PydanticCustomError("expected", "a name that is no number and does not start with = + - or @")
    return value


def _tag(value: str, info: ValidationInfo) -> str:
    if info.context is not None and "," in value:
        raise PydanticCustomError(MOD_ONLY_ERROR, "each tag in quotes of its own")
    return value


def _text(value: str) -> str:
    if re.search(r"[\x00-\x1f\x7f-\x9f]", value):
        raise PydanticCustomError("expected", "one line of text, without control characters")
    return value


def name_in(table: str) -> AfterValidator:
    """For `Annotated[str, name_in("terrain")]`: the string must be the id of an entry in that table."""

    def check(name: str, info: ValidationInfo) -> str:
        names: Names | None = info.context
        if names is not None and name not in names.get(table, ()):
            raise PydanticCustomError("unknown_name", "no such {table}", {"table": table})
        return name

    return AfterValidator(check)


def by_type(usual: Any, **others: Any) -> WrapValidator:
    """For a key with several forms, such as `dict=...`. A plain union would report a fault once for each form."""
    adapter = cache(lambda form: TypeAdapter(others.get(form, usual), config=ConfigDict(strict=True)))
    return WrapValidator(
        lambda value, _, info: adapter(type(value).__name__).validate_python(value, context=info.context)
    )


def shaped(kind: type, expected: str, length: int | None = None) -> BeforeValidator:
    """For a key whose form is easier shown than told."""

    def check(value: Any) -> Any:
        if isinstance(value, kind) and (length is None or len(value) == length):  # type: ignore[arg-type]
            return value
        raise PydanticCustomError("expected", "{form}", {"form": expected})

    return BeforeValidator(check)


def whole_range(example: str) -> BeforeValidator:
    def check(value: object) -> object:
        match value:
            case [int() as low, int() as high] if low <= high:
                return value
        raise PydanticCustomError("expected", f"two whole numbers, the lower first, such as {example}")

    return BeforeValidator(check)


terrain_or_tag = name_in(TERRAIN_OR_TAG)

Chance = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1_000_000)]
Color = Annotated[str, BeforeValidator(_color), Field(json_schema_extra={"format": "color"})]
PAIR = Field(json_schema_extra={"minItems": 2, "maxItems": 2})
Range = Annotated[list[Chance], BeforeValidator(_range), PAIR]
Id = Annotated[str, AfterValidator(_id)]
Tag = Annotated[Id, AfterValidator(_tag)]
Text = Annotated[str, Field(max_length=400), AfterValidator(_text)]
Picture = Annotated[str, name_in("picture")]


class Entry(Table):
    """Base of one entry among many, such as `[terrain.forest]`."""

    name: Annotated[Text, Field(max_length=80)] = Field(
        "", description="What the player reads. Left out: the id, with a capital letter."
    )


MAX_PLACE_TEST_RADIUS = 12

Word = Annotated[str, name_in(WORD)]
FieldId = Annotated[str, name_in("field")]
Distances = Annotated[
    dict[Word, Annotated[int, Field(ge=0, le=MAX_PLACE_TEST_RADIUS)]],
    shaped(dict, "words with distances, such as { river = 2 }"),
]
Counts = dict[Word, Annotated[list[Annotated[int, Field(ge=0, le=6)]], whole_range("[2, 6]"), PAIR]]


class PlaceTest(Table):
    """All that are given must hold. A word is a terrain's id or tag, a site's or a state's id, "river" or "road"."""

    # Whether it is asked of the land as it grows, so that `check` can tell that it never holds.
    of_wild_land: ClassVar[bool] = True

    on: list[Word] | None = Field(None, description="The hex has one of these words.")
    beside: Annotated[list[Word] | Counts, by_type(list[Word], dict=Counts)] | None = Field(
        None, description="Some neighbour has one of these words. As a table: how many neighbours have each."
    )
    near: Distances = Field({}, description="Each word is within so many hexes, this one included.")
    far_from: Distances = Field({}, description="None is within so many. With 0: it is not on this hex.")
    where: dict[FieldId, Range] = Field({}, description="For each climate field, the values that suit.")

    @cached_property
    def furthest(self) -> int:
        """How far from a hex the test looks."""
        return max([int(self.beside is not None), *self.near.values(), *self.far_from.values()])

    @property
    def words_named(self) -> set[str]:
        return {*(self.on or ()), *(self.beside or ()), *self.near, *self.far_from}

    @cached_property
    def words_needed(self) -> list[tuple[list[str], int]]:
        """Groups of words, each with a distance within which one of its words must stand."""
        needed = [] if self.on is None else [(self.on, 0)]
        if isinstance(self.beside, dict):
            needed += [([word], 1) for word, (least, _) in self.beside.items() if least]
        elif self.beside is not None:
            needed.append((self.beside, 1))
        return needed + [([word], distance) for word, distance in self.near.items()]
