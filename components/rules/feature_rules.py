"""What lies on the land besides its terrain: rivers, sites and roads."""

from typing import Annotated

from pydantic import Field

from components.rules.place_test import FieldId, PlaceTest, Word
from components.rules.values import Chance, Color, Entry, Table, Text, name_in, shaped
from components.rules.world_rules import Ground, PropId

NameParts = Annotated[
    list[Annotated[Text, Field(max_length=20)]],
    Field(min_length=1, max_length=500),
    shaped(list, 'a list within the list, such as [["Ash", "Elm"], ["ford", "ton"]]'),
]


class RiverRule(Table):
    """Rivers run downhill, until they meet water or end in a pond. They widen as they join."""

    height: dict[FieldId, Annotated[float, Field(ge=-100, le=100)]] = Field(
        {}, description="The fields that add up to the height, each with its factor. None: no rivers."
    )
    seek: int = Field(
        0,
        ge=0,
        le=60,
        description="A river takes a low way to a sea or a lake within so many steps, and a spring with none stays "
        "dry. With 0, it takes the steepest way, and often ends in a pond.",
    )
    rise_on: list[Ground] = Field([], description="Terrain ids or tags on which a river can rise.")
    end_in: list[Ground] = Field([], description="Terrain ids or tags that swallow a river.")
    chance: Chance = Field(0.03, description="How often such a tile has a spring.")
    min_length: int = Field(5, ge=1, le=60, description="A spring whose river would be shorter stays dry.")
    max_length: int = Field(28, ge=1, le=60, description="A river ends in a pond after this many steps.")
    avoid: list[Ground] = Field([], description="Terrain ids or tags that no river runs over.")
    move_cost: float = Field(0, ge=0, le=1000, description="Added on entering a river's hex.")
    color: Color = Field("#4a9fd0", description="The water's colour.")


class SiteRule(PlaceTest, Entry):
    """A place of interest. A tile has one at most. Without `on`, it stands on any passable ground."""

    prop: PropId | None = Field(None, description="Its drawing.")
    color: Color = Field("#f4efe2", description="Its dot on maps, and from far away.")
    chance: Chance = Field(0.01, description="How often a tile that suits is a candidate.")
    spacing: int = Field(6, ge=1, le=24, description="The least distance between two of this kind.")
    likes: dict[Word, Annotated[float, Field(gt=0, le=1000)]] = Field(
        {}, description="Multiplies the chance where a neighbour has this word. Such a place wins over others near it."
    )
    names: list[NameParts] = Field(
        [], max_length=4, description="Lists of parts. Each site's name joins one from each, picked by the seed."
    )


class RoadRule(Entry):
    """A kind of road. It joins neighbouring sites by cheap ground."""

    connects: list[Annotated[str, name_in("site")]] = Field([], description="The kinds of site that it joins.")
    reach: int = Field(14, ge=1, le=30, description="Sites further apart than this are not joined.")
    move_cost: float = Field(1, ge=1, le=1000, description="Along it, whatever the ground. It bridges rivers.")
    color: Color = Field("#c9a66b", description="Its surface.")
